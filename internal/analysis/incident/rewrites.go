package incident

import (
	"slices"

	"riffle/internal/sliceutil"
	"riffle/model"
)

// tableRewrite is a table that has a delete edge, with the writers that delete from it or insert into it.
type tableRewrite struct {
	table           model.NodeIndex
	writers         sliceutil.ItemInterner[model.NodeIndex] // each is an edge's via job, or its source node if it has none
	ops             []model.Op                              // parallel to writers
	isInsertPlanned bool                                    // the plan inserts into it
}

const deleteAndInsert = model.OpDelete | model.OpInsert

// insertTrigger is an insert by writer into a rewritten table, caused by rerunning some node.
type insertTrigger struct {
	*tableRewrite
	writer model.NodeIndex
}

// findRewrites fills p.rewrites, and returns the inserts into those tables, keyed by both the source node and the via
// job of each insert.
func (p *rerunPlanner) findRewrites() map[model.NodeIndex][]insertTrigger {
	triggers, visited := map[model.NodeIndex][]insertTrigger{}, model.NewNodeSet(p.Len())
	for i, op := range p.Graph.DownstreamOps.All() {
		if op&model.OpDelete == 0 || !visited.Add(p.Graph.Downstream.Values.At(uint32(i))) {
			continue
		}
		r := &tableRewrite{table: p.Graph.Downstream.Values.At(uint32(i))}
		for _, input := range p.Graph.Upstream.Row(r.table) {
			for _, jobEdge := range p.Graph.AppendJobEdges(nil, input, r.table) {
				if jobEdge.Op&deleteAndInsert == 0 {
					continue
				}
				writer := jobEdge.Job
				if writer == model.NoNode {
					writer = input
				}
				w := r.writers.Intern(writer)
				if int(w) == len(r.ops) {
					r.ops = append(r.ops, 0)
				}
				r.ops[w] |= jobEdge.Op
				if jobEdge.Op == model.OpInsert {
					for _, n := range slices.Compact([]model.NodeIndex{input, writer}) {
						triggers[n] = append(triggers[n], insertTrigger{r, writer})
					}
				}
			}
		}
		p.rewrites = append(p.rewrites, r)
	}
	return triggers
}

// addRewriteWriters adds to the plan the deletes that must precede its inserts, and the via jobs of those inserts.
func (p *rerunPlanner) addRewriteWriters() {
	triggers := p.findRewrites()
	for v := 0; v < len(p.nodes.Items) && len(triggers) > 0; v++ {
		for _, t := range triggers[p.nodes.Items[v]] {
			if !slices.Contains(t.ops, model.OpDelete) { // no writer only deletes, so there is no separate delete to add
				continue
			}
			p.nodes.Intern(t.writer)
			if t.isInsertPlanned {
				continue
			}
			t.isInsertPlanned = true
			for w, writer := range t.writers.Items {
				if t.ops[w] == model.OpDelete {
					p.nodes.Intern(writer)
				}
			}
		}
	}
}

// findPlannedWriters returns the vertices of the writers of r that are in the plan and whose operations equal ops.
func (p *rerunPlanner) findPlannedWriters(r *tableRewrite, ops model.Op) (vertices []uint32) {
	for w, writer := range r.writers.Items {
		if v, isPlanned := p.nodes.Index[writer]; isPlanned && r.ops[w] == ops {
			vertices = append(vertices, v)
		}
	}
	return vertices
}

// buildRewriteArcs orders the writers of each rewritten table: those that delete, then those that delete and insert, then
// those that insert. A barrier vertex separates consecutive groups, which keeps the number of arcs linear. The returned
// vertexCount includes the barriers.
func (p *rerunPlanner) buildRewriteArcs() (vertexCount int, arcs []model.Arc) {
	vertexCount = len(p.nodes.Items)
	for _, r := range p.rewrites {
		var before []uint32
		for _, ops := range [...]model.Op{model.OpDelete, deleteAndInsert, model.OpInsert} {
			after := p.findPlannedWriters(r, ops)
			if len(after) == 0 {
				continue
			}
			for _, v := range before {
				arcs = append(arcs, model.Arc{From: v, To: uint32(vertexCount)})
			}
			for _, v := range after {
				arcs = append(arcs, model.Arc{From: uint32(vertexCount), To: v})
				if table, isPlanned := p.nodes.Index[r.table]; isPlanned {
					arcs = append(arcs, model.Arc{From: v, To: table})
				}
			}
			before, vertexCount = after, vertexCount+1
		}
	}
	return vertexCount, arcs
}
