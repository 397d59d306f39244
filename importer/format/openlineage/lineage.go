package openlineage

import (
	"cmp"
	"encoding/binary"
	"maps"
	"slices"
	"strings"

	"riffle/importer"
	"riffle/model"
)

// lineageVersion is the lineage shared by one or more runs, and the time of the newest of them.
type lineageVersion struct {
	lineages  []*eventLineage
	eventTime timestamp
}

// selectLineageVersions returns the lineage that defines a job's edges: that of its runs within lineageWindow, of its last
// success, and of its declaration unless that is older than the window.
func selectLineageVersions(job *entityState, newest []string) []lineageVersion {
	var found []lineageVersion
	var latest timestamp
	var key []byte
	seen, succeeded := map[string]bool{}, false
	for _, id := range newest {
		r := job.Runs[id]
		latest = max(latest, r.lastEventTime())
		eventTime, lastSuccess := cmp.Or(r.lastEventTime(), r.OtherEventAt), r.Status == model.StatusOK && !succeeded
		succeeded = succeeded || lastSuccess
		if len(r.lineages) == 0 || eventTime < latest-lineageWindow && !lastSuccess {
			continue
		}
		key = key[:0]
		for _, index := range r.LineageIndexes {
			key = binary.AppendUvarint(key, uint64(index))
		}
		if !seen[string(key)] {
			seen[string(key)], found = true, append(found, lineageVersion{r.lineages, eventTime})
		}
	}
	if f := job.Facets[declaredFacetKey]; f != nil && f.Lineage != nil && f.EventTime >= latest-lineageWindow {
		found = append(found, lineageVersion{[]*eventLineage{f.Lineage}, f.EventTime})
	}
	return found
}

// endpoint is one endpoint of an edge.
type endpoint struct {
	id        model.ID
	isDropped bool
}

type edgeKey struct{ from, to endpoint }

// jobLineage computes the edges of one job, or those declared on a dataset.
type jobLineage struct {
	*recordWriter
	job           endpoint
	edges         map[edgeKey]*model.Edge // which input feeds which output
	mappedInputs  map[endpoint]bool       // inputs that a lineage facet maps to an output
	mappedOutputs map[endpoint]bool       // outputs whose inputs a lineage facet lists; true if the list is exhaustive
	inputs        map[endpoint]bool
	outputs       map[endpoint]bool
}

func (w *recordWriter) writeLineage(job model.ID, runs []lineageVersion) {
	j := jobLineage{w, endpoint{id: job}, map[edgeKey]*model.Edge{}, map[endpoint]bool{}, map[endpoint]bool{}, map[endpoint]bool{}, map[endpoint]bool{}}
	for _, e := range runs {
		j.addMappedEdges(e)
	}
	for _, e := range runs {
		j.addUnmappedEdges(e)
	}
	for h, edge := range j.edges {
		w.addEdge(h, *edge)
	}
	if job == "" {
		return
	}
	// If dataset-to-dataset edges bypass the job, they carry all known column lineage.
	isBypassed := len(j.mappedOutputs) > 0
	for output := range j.outputs {
		w.addEdge(edgeKey{j.job, output}, model.Edge{HasCompleteColumns: isBypassed})
	}
	for input := range j.inputs {
		if !isBypassed || j.feedsAllOutputs(input) {
			w.addEdge(edgeKey{input, j.job}, model.Edge{Op: model.OpRead, HasCompleteColumns: isBypassed && len(j.outputs) > 0})
		} else if !j.mappedInputs[input] && !input.isDropped {
			w.builder.AddLink(input.id, "read_by", job)
		}
	}
}

// feedsAllOutputs reports whether input feeds every output, so that an edge from it to the job adds no false path.
func (j *jobLineage) feedsAllOutputs(input endpoint) bool {
	for output := range j.outputs {
		if j.edges[edgeKey{input, output}] == nil && output != input {
			return false
		}
	}
	return true
}

func (j *jobLineage) addMappedEdges(e lineageVersion) {
	for _, s := range e.lineages {
		for _, t := range s.Targets {
			to := j.resolveEndpoint(t.To, e.eventTime, true)
			if !t.To.isJob() {
				j.outputs[to], j.mappedOutputs[to] = true, j.mappedOutputs[to] || t.IsExhaustive
			}
			complete := j.coversColumns(t)
			for _, f := range t.Flows {
				from := j.resolveEndpoint(e.normalizeRef(f.From), e.eventTime, false)
				if from == j.job {
					j.addJobEdge(to)
					continue
				}
				j.inputs[from], j.mappedInputs[from] = true, true
				edge := j.ensureEdge(from, to, complete)
				edge.Columns, edge.IndirectColumns = append(edge.Columns, f.Columns...), append(edge.IndirectColumns, f.IndirectColumns...)
			}
		}
	}
}

// addJobEdge adds an edge from the job to another job. Edges to datasets come from j.outputs.
func (j *jobLineage) addJobEdge(to endpoint) {
	if !j.outputs[to] {
		j.addEdge(edgeKey{j.job, to}, model.Edge{})
	}
}

// addUnmappedEdges adds the inputs and outputs that no lineage facet maps to each other.
func (j *jobLineage) addUnmappedEdges(e lineageVersion) {
	inputs, outputs := map[endpoint]bool{}, map[endpoint]bool{}
	for _, s := range e.lineages {
		for _, name := range s.Inputs {
			inputs[j.resolveEndpoint(name, e.eventTime, false)] = true
		}
		for _, name := range s.Outputs {
			outputs[j.resolveEndpoint(name, e.eventTime, true)] = true
		}
	}
	maps.Copy(j.inputs, inputs)
	maps.Copy(j.outputs, outputs)
	if len(j.mappedOutputs) == 0 {
		return
	}
	for output := range outputs {
		exact, isMapped := j.mappedOutputs[output]
		for input := range inputs {
			if !isMapped || !exact && !j.mappedInputs[input] {
				j.ensureEdge(input, output, false)
			}
		}
	}
}

func (j *jobLineage) ensureEdge(from, to endpoint, complete bool) *model.Edge {
	edge := j.edges[edgeKey{from, to}]
	if edge == nil {
		edge = &model.Edge{HasCompleteColumns: true}
		j.edges[edgeKey{from, to}] = edge
		if to != j.job {
			edge.Via = j.job.id
		}
	}
	edge.HasCompleteColumns = edge.HasCompleteColumns && complete
	return edge
}

// coversColumns reports whether a target's lineage accounts for each of its known columns, filters included.
func (j *jobLineage) coversColumns(t lineageTarget) bool {
	if t.LacksTransformationTypes || len(t.Fields) == 0 || t.To.isJob() {
		return false
	}
	covered, known := map[string]bool{}, false
	for _, field := range t.Fields {
		covered[strings.ToLower(field)] = true
	}
	for _, f := range j.datasets.findDataset(t.To).facets {
		for _, column := range f.Columns {
			topLevelName, _, _ := strings.Cut(column.Name, ".")
			known = true
			if !covered[strings.ToLower(topLevelName)] && !covered[strings.ToLower(column.Name)] {
				return false
			}
		}
	}
	return known
}

// normalizeRef returns name in the letter case of the run's inputs and outputs, from which column lineage may differ.
func (v lineageVersion) normalizeRef(name entityRef) entityRef {
	found := name
	for _, s := range v.lineages {
		for _, list := range [...][]entityRef{s.Inputs, s.Outputs} {
			for _, listed := range list {
				if listed == name {
					return name
				} else if len(listed) == len(name) && strings.EqualFold(string(listed), string(name)) {
					found = listed
				}
			}
		}
	}
	return found
}

func (w *recordWriter) resolveEndpoint(name entityRef, eventTime timestamp, written bool) endpoint {
	if name.isJob() {
		return endpoint{id: w.resolveJobID(name)}
	}
	d, exists := w.datasets.followRenames(w.datasets.findDataset(name), eventTime, written)
	d.hasEdges = d.hasEdges || exists
	return endpoint{d.id, !exists}
}

// addEdge writes an edge, or saves it for bypassDroppedDatasets if one of its endpoints was dropped.
func (w *recordWriter) addEdge(h edgeKey, edge model.Edge) {
	switch {
	case h.to.isDropped:
		w.edgesIntoDropped[h.to] = append(w.edgesIntoDropped[h.to], h.from)
	case h.from.isDropped:
		w.edgesFromDropped[h] = append(w.edgesFromDropped[h], edge.Via)
	default:
		edge.From, edge.Rel, edge.To = h.from.id, model.RelFeeds, h.to.id
		edge.Columns = importer.DeduplicatePairs(edge.Columns)
		edge.IndirectColumns = slices.DeleteFunc(importer.DeduplicatePairs(edge.IndirectColumns), func(pair model.ColumnPair) bool {
			_, direct := slices.BinarySearchFunc(edge.Columns, pair, importer.ComparePairs)
			return direct
		})
		w.builder.AddEdge(&edge)
	}
}

// bypassDroppedDatasets connects the inputs of each dropped dataset to its outputs, so that dropping a staging table breaks
// no path.
func (w *recordWriter) bypassDroppedDatasets() {
	for h, viaJobs := range w.edgesFromDropped {
		seen := map[endpoint]bool{h.from: true}
		for queue := []endpoint{h.from}; len(queue) > 0; queue = queue[1:] {
			for _, from := range w.edgesIntoDropped[queue[0]] {
				if seen[from] {
					continue
				}
				seen[from] = true
				if from.isDropped {
					queue = append(queue, from)
				} else if from != h.to {
					for _, via := range viaJobs {
						w.builder.AddEdge(&model.Edge{From: from.id, Rel: model.RelFeeds, To: h.to.id, Via: via})
					}
				}
			}
		}
	}
}
