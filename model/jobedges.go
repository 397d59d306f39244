package model

import "slices"

// JobEdge is one source's statement that a node feeds another, reduced to its operation and job.
type JobEdge struct {
	Op  Op
	Job NodeIndex // the edge's Via job, or NoNode
}

// AppendJobEdges appends to edges each statement that from feeds to. It is a faster ListFeedEdgesBetween for bulk use, as
// it decodes no columns.
func (g *Graph) AppendJobEdges(edges []JobEdge, from, to NodeIndex) []JobEdge {
	initialCount := len(edges)
	g.forEachEdge(from, to, func(start NodeMember, row EdgeRow) {
		source, job := g.Sources[start.SourceIndex], NoNode
		if source.Rels[row.Rel] != RelFeeds {
			return
		}
		if via := source.readViaJobID(row); via != "" {
			if localID, found := source.IDs.Search(via); found {
				job = g.NodeByLocalID[start.SourceIndex].At(localID)
			}
		}
		edges = append(edges, JobEdge{row.Op, job})
	})
	if len(edges) == initialCount && g.Notes.Len() > 0 && g.HasEdge(from, RelFeeds, to) { // the edge comes only from a note
		return append(edges, JobEdge{Job: NoNode})
	}
	return edges
}

// readViaJobID returns the ID of the edge's Via job (zero-copy), or "".
func (s *Source) readViaJobID(row EdgeRow) string {
	if d := recordDecoder(s.readRecord(row.record)); d != "" {
		return d.readString()
	}
	return ""
}

// MayHaveViaJobs reports whether any source that has node n has an edge with a Via job.
func (g *Graph) MayHaveViaJobs(n NodeIndex) bool {
	return slices.ContainsFunc(g.Members.Row(n), func(m NodeMember) bool { return !g.Sources[m.SourceIndex].HasNoViaJobs })
}

// FindViaJobs returns the Via jobs of the edges into n, sorted and distinct.
func (g *Graph) FindViaJobs(n NodeIndex) []NodeIndex {
	if !g.MayHaveViaJobs(n) {
		return nil
	}
	var jobs []NodeIndex
	var buffer [4]JobEdge
	for _, input := range g.Upstream.Row(n) {
		for _, edge := range g.AppendJobEdges(buffer[:0], input, n) {
			if edge.Job != NoNode && edge.Job != n {
				jobs = append(jobs, edge.Job)
			}
		}
	}
	slices.Sort(jobs)
	return slices.Compact(jobs)
}

// FindJobOutputs returns, for each of jobs, the target nodes of the edges that have it as their Via job. It scans every edge
// of the sources that have those jobs.
func (g *Graph) FindJobOutputs(jobs []NodeIndex) map[NodeIndex][]NodeIndex {
	jobsBySource := map[uint16]map[string]NodeIndex{}
	for _, job := range jobs {
		for _, m := range g.Members.Row(job) {
			if g.Sources[m.SourceIndex].HasNoViaJobs {
				continue
			}
			if jobsBySource[m.SourceIndex] == nil {
				jobsBySource[m.SourceIndex] = map[string]NodeIndex{}
			}
			jobsBySource[m.SourceIndex][g.Sources[m.SourceIndex].IDs.At(m.LocalID)] = job
		}
	}
	outputsByJob := map[NodeIndex][]NodeIndex{}
	for i, jobsByID := range jobsBySource {
		source := g.Sources[i]
		for _, row := range source.Edges.Values.All() {
			if job, found := jobsByID[source.readViaJobID(row)]; found && source.Rels[row.Rel] == RelFeeds {
				if to := g.NodeByLocalID[i].At(row.To); to != NoNode && to != job && g.hasEdgeViaJob(job, to) {
					outputsByJob[job] = append(outputsByJob[job], to)
				}
			}
		}
	}
	for job, outputs := range outputsByJob {
		slices.Sort(outputs)
		outputsByJob[job] = slices.Compact(outputs)
	}
	return outputsByJob
}

// hasEdgeViaJob reports whether node to still has an incoming edge via job, given that notes can hide edges.
func (g *Graph) hasEdgeViaJob(job, to NodeIndex) bool {
	return g.Notes.CountByNode(to) == 0 || slices.Contains(g.FindViaJobs(to), job)
}

// ListOpsBetween returns the union of the ops of the feeds edges between from and to, or zero if there is no such edge.
func (g *Graph) ListOpsBetween(from, to NodeIndex) Op {
	if i, found := slices.BinarySearch(g.Downstream.Row(from), to); found {
		return g.DownstreamOps.At(g.Downstream.Offsets.At(from) + uint32(i))
	}
	return 0
}
