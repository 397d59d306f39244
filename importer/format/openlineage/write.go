package openlineage

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"riffle/importer"
	"riffle/importer/sql/sqlimport"
	"riffle/model"
)

// recordWriter derives nodes and edges from an eventState.
type recordWriter struct {
	*eventState
	builder  *model.Builder
	datasets *datasetIndex
	jobs     map[entityRef]*jobSummary
	ownerIDs map[string]model.ID

	edgesIntoDropped map[endpoint][]endpoint
	edgesFromDropped map[edgeKey][]model.ID // the via jobs of each edge
}

type jobSummary struct {
	*entityState
	runIDs          []string
	lineageVersions []lineageVersion
	isParent        bool
	isAirflow       bool
}

func newRecordWriter(l *eventState, b *model.Builder) *recordWriter {
	w := &recordWriter{eventState: l, builder: b, jobs: map[entityRef]*jobSummary{}, ownerIDs: map[string]model.ID{}, edgesIntoDropped: map[endpoint][]endpoint{}, edgesFromDropped: map[edgeKey][]model.ID{}}
	for _, name := range slices.Collect(maps.Keys(l.Entities)) {
		if !name.isJob() {
			continue
		}
		l.applySuccessfulRuns(slices.Collect(maps.Values(l.Entities[name].Runs)))
		j := w.ensureJob(name)
		hasAirflowFacet := j.Facets["task"] != nil || j.Facets["dag"] != nil || j.Facets[tasksFacetKey] != nil
		j.isAirflow = j.isAirflow || hasAirflowFacet
		for _, link := range w.listJobLinks(name) {
			childJob, parentJob := w.ensureJob(link.From), w.ensureJob(link.To)
			if hasAirflowFacet && strings.HasPrefix(string(link.From), string(link.To)+".") { // a task and its DAG
				childJob.isAirflow, parentJob.isAirflow = true, true
			}
			parentJob.isParent = parentJob.isParent || link.Type == string(model.RelPartOf)
		}
	}
	w.datasets = newDatasetIndex(l, slices.DeleteFunc(slices.Sorted(maps.Keys(l.Entities)), entityRef.isJob))
	return w
}

func (w *recordWriter) ensureJob(name entityRef) *jobSummary {
	if w.jobs[name] == nil {
		t := w.ensureEntity(name)
		newest := t.sortRunIDs()
		w.jobs[name] = &jobSummary{entityState: t, runIDs: newest, lineageVersions: selectLineageVersions(t, newest)}
	}
	return w.jobs[name]
}

// resolveJobID returns a workflow ID for a job that contains other jobs and has no lineage of its own, and a job ID
// otherwise.
func (w *recordWriter) resolveJobID(name entityRef) model.ID {
	j, jobType := w.ensureJob(name), ""
	if f := j.Facets[jobTypeFacetKey]; f != nil {
		jobType = f.Text
	}
	isTask := jobType == "TASK" || j.Facets["task"] != nil
	if jobType == "DAG" || len(j.lineageVersions) == 0 && !isTask && (j.isParent || jobType == "APPLICATION") {
		return NewWorkflowID(name.splitName())
	}
	return NewJobID(name.splitName())
}

// listJobLinks returns a job's links to other jobs, with both endpoints fully qualified.
func (w *recordWriter) listJobLinks(name entityRef) []entityLink {
	var links []entityLink
	namespace, dag := name.splitName()
	facets := w.ensureEntity(name).Facets
	for facet, f := range facets {
		if facet == "root" && facets[parentFacetKey] != nil {
			continue
		}
		qualifyRef := func(other entityRef) entityRef {
			if other != "" && facet == tasksFacetKey {
				return newRef(jobPrefix, namespace, dag+"."+string(other))
			}
			return cmp.Or(other, name)
		}
		for _, link := range f.Links {
			links = append(links, entityLink{qualifyRef(link.From), link.Type, qualifyRef(link.To)})
		}
	}
	return links
}

func (w *recordWriter) writeRecords() {
	for name, j := range maps.Clone(w.jobs) {
		w.writeLineage(w.resolveJobID(name), j.lineageVersions)
	}
	for name, t := range w.Entities {
		if f := t.Facets[declaredFacetKey]; !name.isJob() && f != nil && f.Lineage != nil {
			w.writeLineage("", []lineageVersion{{[]*eventLineage{f.Lineage}, f.EventTime}})
		}
	}
	w.bypassDroppedDatasets()
	for name, j := range w.jobs {
		w.writeJob(name, j)
	}
	all := w.datasets.listDatasets()
	for _, d := range all {
		if d.isRemoved() {
			w.transferToRenamedDatasets(d)
		}
	}
	for _, d := range all {
		if d.hasEdges || !d.isRemoved() {
			w.writeDataset(d)
		}
	}
}

// transferToRenamedDatasets copies the facets and the name of a renamed dataset to its successor.
func (w *recordWriter) transferToRenamedDatasets(d *dataset) {
	if successor, exists := w.datasets.followRenames(d, d.removedAt(), true); exists && successor != d {
		successor.facets, successor.formerNames = append(successor.facets, d.facets...), append(successor.formerNames, d.name, string(d.id))
	}
}

func (w *recordWriter) writeDataset(d *dataset) {
	n := model.Node{ID: d.id, Priority: model.PriorityDescription, Name: d.name, Location: d.location, UpdatedAt: d.WrittenAt.toTime(), Aliases: d.listAliases()}
	n.SameAs = slices.Sorted(slices.Values(d.sameAs))
	if d.location.Platform == "bigquery" { // SQL lineage refers to the wildcard table of all shards
		if name, err := d.location.Platform.ParseName(d.name); err == nil {
			if unshardedID := model.NewTableID(d.location, sqlimport.StripShardSuffix(name)); unshardedID != d.id {
				n.SameAs = append(n.SameAs, unshardedID)
			}
		}
	}
	if d.isRemoved() { // a job still tries to use it
		n.Props.SetText("dropped", d.removedAt().toTime().Format(time.RFC3339))
	} else if len(d.facets) == 0 && d.WrittenAt == 0 {
		n.Priority = model.PriorityMention
	}
	w.applyFacets(&n, d.facets)
	w.builder.AddNode(&n)
}

func (w *recordWriter) writeJob(name entityRef, j *jobSummary) {
	namespace, shortName := name.splitName()
	n := model.Node{ID: w.resolveJobID(name), Priority: model.PriorityDefinition, Name: shortName}
	if n.ID.Kind() == model.KindWorkflow {
		n.Aliases = []string{string(NewJobID(namespace, shortName))} // its ID before the first event of a child job
	}
	n.Props.SetText("namespace", namespace)
	var runs []model.Run
	var latest, started timestamp
	for i, id := range j.runIDs[:min(importer.MaxRetainedRuns, len(j.runIDs))] {
		if r := j.Runs[id]; r.lastEventTime() != 0 {
			runs = append(runs, model.Run{ID: id, Status: r.Status, StartedAt: r.StartedAt.toTime(), EndedAt: r.EndedAt.toTime(), RowCount: r.RowCount, Message: r.Message})
			if runs[i].LatestTime().IsZero() {
				runs[i].StartedAt = r.ActiveAt.toTime()
			}
			latest, started = max(latest, r.lastEventTime()), cmp.Or(started, r.StartedAt, r.lastEventTime())
		}
	}
	n.UpdatedAt = latest.toTime()
	if len(runs) > 0 {
		n.Details = &model.Details{Runs: runs}
		n.Props.SetText(model.PropStatus, string(runs[0].Status))
	} else if len(j.Facets) == 0 {
		n.Priority = model.PriorityMention
	}
	// A task that was skipped, or killed, sends no event; its DAG reports it.
	if f := j.Facets[taskStateFacetKey]; f != nil && f.EventTime >= latest && (len(runs) == 0 || runs[0].Status != model.StatusFailed || parseStatus(f.Text) != model.StatusOK) {
		n.Props.SetText(model.PropStatus, string(parseStatus(f.Text)))
	}
	// A producer sends no facet when lineage extraction succeeds, so drop extraction errors from earlier runs.
	w.applyFacets(&n, slices.DeleteFunc(appendFacets(nil, j.entityState), func(f namedFacet) bool { return len(f.Unresolved) > 0 && f.EventTime < started }))
	if j.isAirflow || n.Props.Text("integration") == "airflow" {
		n.Location = NewAirflowLocation(namespace)
	}
	w.builder.AddNode(&n)
	for _, link := range w.listJobLinks(name) {
		w.builder.AddLink(w.resolveJobID(link.From), model.Rel(link.Type), w.resolveJobID(link.To))
	}
}

// applyFacets merges the newest version of each facet into n.
func (w *recordWriter) applyFacets(n *model.Node, facets []namedFacet) {
	slices.SortStableFunc(facets, func(a, b namedFacet) int { return cmp.Compare(b.EventTime, a.EventTime) })
	statements, seen := []model.Node{*n}, map[string]bool{}
	for _, f := range facets {
		if seen[f.name] {
			continue
		}
		seen[f.name] = true
		statement := model.Node{Description: f.Description, Columns: f.Columns, Tags: f.Tags}
		var index importer.PropIndex
		for _, p := range f.Props {
			index.Set(&statement.Props, model.Prop(p))
		}
		if len(f.Tests)+len(f.Unresolved) > 0 {
			statement.Details = &model.Details{Tests: slices.Clone(f.Tests), UnresolvedReasons: f.Unresolved}
			for i := range statement.Tests {
				statement.Tests[i].ExecutedAt = f.EventTime.toTime()
			}
		}
		for _, owner := range f.Owners {
			w.builder.AddLink(w.ensureOwner(owner), model.RelOwns, n.ID)
		}
		statements = append(statements, statement)
	}
	*n = model.MergeStatements(statements)
}

func (w *recordWriter) ensureOwner(owner string) model.ID {
	if w.ownerIDs[owner] == "" {
		n := model.Node{ID: model.ID(strings.ToLower(owner)), Priority: model.PriorityMention, Name: model.ID(owner).Key()}
		if strings.Contains(n.Name, "@") {
			n.Props.SetText(model.PropEmail, n.ID.Key())
		}
		w.builder.AddNode(&n)
		w.ownerIDs[owner] = n.ID
	}
	return w.ownerIDs[owner]
}
