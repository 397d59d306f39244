package jobfile

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"riffle/importer/sql/sqlimport"
	"riffle/model"
	"riffle/model/flatdata"
)

// BuildSource builds the source called name from the defined jobs. The other sources supply known columns, owners and
// metrics.
func (state *State) BuildSource(name string, sources []*model.Source) (*model.Source, error) {
	var jobs []*ResolvedJob
	for _, job := range slices.Sorted(maps.Keys(state.Jobs)) {
		if definition := state.Jobs[job].Definition; definition != nil {
			jobs = append(jobs, definition)
		}
	}
	others := slices.DeleteFunc(slices.Clone(sources), func(s *model.Source) bool { return s.Name == name })
	b := sourceBuilder{owners: indexByName(others, model.KindGroup, model.KindUser), metrics: indexByName(others, model.KindMetric)}
	for i, lineage := range TraceLineages(jobs, sqlimport.NewColumnCatalog(others, "")) {
		b.addJob(jobs[i], lineage, state.Jobs[jobs[i].Job.Name])
	}
	encoded, err := json.Marshal(state)
	if err != nil {
		return nil, err
	}
	source, err := model.Finalize(model.SourceInfo{Name: name, Format: FormatName, IsEventSource: true}, &b.Builder)
	if err == nil {
		source.State = flatdata.NewArray(encoded)
	}
	return source, err
}

type sourceBuilder struct {
	model.Builder
	owners, metrics map[string][]model.ID
}

func (b *sourceBuilder) addJob(s *ResolvedJob, lineage Lineage, entry *JobState) {
	job := &s.Job
	node := model.Node{ID: job.ID(), Name: job.Name, Description: job.Description, Details: &model.Details{Runs: entry.Runs}}
	if len(entry.Runs) > 0 {
		node.UpdatedAt = entry.Runs[0].LatestTime()
		node.Props.SetText(model.PropStatus, string(entry.FindStatusRun().Status))
	}
	node.Props.SetText("schedule", job.Schedule)
	node.Props.SetInt("priority", int64(job.Priority))
	node.Props.SetText("from", job.From)
	node.Props.SetText("to", job.To)
	node.Props.SetText("partition", job.Partition)
	node.Props.SetText(model.PropSQL, job.SQL)
	sqlimport.AddUnresolvedIssues(&node, lineage.Issues)
	sqlimport.AddSkips(&b.Builder, lineage.Issues, sqlimport.NewFixedLocator(string(node.ID)))
	if s.From.Location.Host == "" || job.Target != "" && s.To.Location.Host == "" {
		const reason = "a job's connection that is not configured, so its tables are known only by name"
		sqlimport.AddUnresolvedReason(&node, reason)
		b.AddSkip(model.Skip{Location: string(node.ID), Reason: reason, Text: strings.TrimSpace(job.From + " " + job.To)})
	}
	b.addOwnedNode(&node, job)
	if job.Workflow != "" {
		workflow := model.Node{ID: model.NewID(model.KindWorkflow, job.Workflow), Name: job.Workflow}
		b.addOwnedNode(&workflow, job)
		b.AddLink(node.ID, model.RelPartOf, workflow.ID)
	}
	for _, input := range lineage.Inputs {
		b.AddNode(&input.Table)
		if input.Table.ID != lineage.Target.ID {
			// Column lineage is on the edge from the input to the job's output, so this edge has none.
			b.AddEdge(&model.Edge{From: input.Table.ID, Rel: model.RelFeeds, To: node.ID, Op: model.OpRead, HasCompleteColumns: true})
		}
	}
	if lineage.Target.ID != "" {
		b.addTarget(job, lineage, entry)
	}
	if job.HasReport() {
		b.addMetric(job, lineage, entry)
	}
}

func (b *sourceBuilder) addOwnedNode(node *model.Node, job *Job) {
	b.AddNode(node)
	if job.Owner != "" {
		b.AddLink(b.resolveOwner(job.Owner), model.RelOwns, node.ID)
	}
}

func (b *sourceBuilder) addTarget(job *Job, lineage Lineage, entry *JobState) {
	table := lineage.Target
	table.Priority, table.Columns, table.Description, table.UpdatedAt = model.PriorityDescription, lineage.Columns, job.Description, entry.LastSuccess
	sqlimport.AddUnresolvedIssues(&table, lineage.Issues)
	b.addOwnedNode(&table, job)
	b.AddEdge(&model.Edge{From: job.ID(), Rel: model.RelFeeds, To: table.ID, Op: model.OpInsert, HasCompleteColumns: len(lineage.Issues) == 0})
	for _, input := range lineage.Inputs {
		input.Edge.To = table.ID
		b.AddEdge(&input.Edge)
	}
}

func (b *sourceBuilder) addMetric(job *Job, lineage Lineage, entry *JobState) {
	report := job.Report
	metric := model.Node{ID: model.NewID(model.KindMetric, report.Metric), Name: report.Metric, Description: job.Description}
	if matches := b.metrics[strings.ToLower(report.Metric)]; len(matches) == 1 {
		metric = model.Node{ID: matches[0], Priority: model.PriorityDescription, Description: job.Description}
	}
	if report.Company == nil && metric.Priority == model.PriorityDefinition || report.Company != nil && *report.Company {
		metric.Tags = []string{model.TagCompany}
	}
	if entry.Metric == report.Metric {
		metric.UpdatedAt, metric.Details = entry.LastSuccess, &model.Details{Series: entry.Series}
	}
	metric.Props.SetText(model.PropSQL, job.SQL)
	b.addOwnedNode(&metric, job)
	if lineage.Target.ID != "" {
		edge := model.Edge{From: lineage.Target.ID, Rel: model.RelFeeds, To: metric.ID, Op: model.OpRead, HasCompleteColumns: true}
		edge.Columns = []model.ColumnPair{{From: report.Value}}
		for _, column := range slices.Compact([]string{report.Day, job.Partition}) {
			if column != "" {
				edge.IndirectColumns = append(edge.IndirectColumns, model.ColumnPair{From: column})
			}
		}
		b.AddEdge(&edge)
		return
	}
	b.AddEdge(&model.Edge{From: job.ID(), Rel: model.RelFeeds, To: metric.ID, Op: model.OpInsert, HasCompleteColumns: len(lineage.Issues) == 0})
	for _, input := range lineage.Inputs {
		edge := input.Edge
		edge.To, edge.Columns = metric.ID, nil
		for _, pair := range input.Edge.Columns {
			if pair.To == "*" || strings.EqualFold(pair.To, report.Value) || strings.EqualFold(pair.To, report.Day) {
				edge.Columns = append(edge.Columns, model.ColumnPair{From: pair.From})
			}
		}
		b.AddEdge(&edge)
	}
}

// resolveOwner returns the only known group, or else user, that text matches. Without a match, an email address is a
// user and any other text is a group.
func (b *sourceBuilder) resolveOwner(text string) model.ID {
	if id := model.ID(text); id.IsValid() && (id.Kind() == model.KindUser || id.Kind() == model.KindGroup) {
		return id
	} else if model.IsEmail(text) {
		return model.NewAccountID(text)
	}
	for _, kind := range []model.Kind{model.KindGroup, model.KindUser} {
		matches := slices.DeleteFunc(slices.Clone(b.owners[strings.ToLower(text)]), func(id model.ID) bool { return id.Kind() != kind })
		if len(matches) == 1 {
			return matches[0]
		}
	}
	return model.NewID(model.KindGroup, text)
}

// indexByName indexes the nodes of the given kinds by lower-case key, name and email local part.
func indexByName(sources []*model.Source, kinds ...model.Kind) map[string][]model.ID {
	idsByName := map[string][]model.ID{}
	var declared model.Node
	for _, source := range sources {
		for _, kind := range kinds {
			first, _ := source.IDs.Search(string(kind) + ":")
			for local := first; int(local) < source.IDs.Len() && source.ID(local).Kind() == kind; local++ {
				id := model.ID(strings.Clone(string(source.ID(local))))
				addName := func(name string) {
					name = strings.Clone(strings.ToLower(name))
					if !slices.Contains(idsByName[name], id) {
						idsByName[name] = append(idsByName[name], id)
					}
				}
				login, _, _ := strings.Cut(id.Key(), "@")
				addName(id.Key())
				addName(login)
				source.ForEachIdentity(local, &declared, func() { addName(declared.Name) })
			}
		}
	}
	return idsByName
}
