package merge

import (
	"cmp"
	"slices"

	"riffle/model"
	"riffle/model/flatdata"
)

// buildAdjacency fills in the graph's lineage edges and other relations, without duplicates.
func buildAdjacency(g *model.Graph) {
	total := 0
	for _, source := range g.Sources {
		g.Rels, total = append(g.Rels, source.Rels...), total+source.Edges.Values.Len()
	}
	slices.Sort(g.Rels)
	g.Rels = slices.Compact(g.Rels)
	rels := make([][]uint32, len(g.Sources))
	for i, source := range g.Sources {
		for _, rel := range source.Rels {
			index, _ := slices.BinarySearch(g.Rels, rel)
			rels[i] = append(rels[i], uint32(index))
		}
	}
	feeds := slices.Index(g.Rels, model.RelFeeds)

	downOffsets, outOffsets := make([]uint32, 1, g.Len()+1), make([]uint32, 1, g.Len()+1)
	down, ops, out := make([]model.NodeIndex, 0, total), make([]model.Op, 0, total), make([]model.Link, 0, total)
	var row []uint64 // each edge packed as relation, target and op, to sort as one integer
	for n := range model.NodeIndex(g.Len()) {
		row = row[:0]
		for _, m := range g.Members.Row(n) {
			nodeOf := g.NodeByLocalID[m.SourceIndex].All()
			for _, edge := range g.Sources[m.SourceIndex].Edges.Row(m.LocalID) {
				if to := nodeOf[edge.To]; to != n && to != model.NoNode {
					row = append(row, uint64(rels[m.SourceIndex][edge.Rel])<<40|uint64(to)<<8|uint64(cmp.Or(edge.Op, model.OpUnspecified)))
				}
			}
		}
		slices.Sort(row)
		for i, edge := range row {
			rel, to, op := uint32(edge>>40), model.NodeIndex(edge>>8), model.Op(edge)
			switch isDuplicate := i > 0 && edge>>8 == row[i-1]>>8; {
			case int(rel) == feeds && isDuplicate:
				ops[len(ops)-1] |= op
			case int(rel) == feeds:
				down, ops = append(down, to), append(ops, op)
			case !isDuplicate:
				out = append(out, model.Link{Node: to, Rel: rel})
			}
		}
		downOffsets, outOffsets = append(downOffsets, uint32(len(down))), append(outOffsets, uint32(len(out)))
	}
	g.Downstream, g.DownstreamOps, g.OutLinks = flatdata.NewRows(downOffsets, down), flatdata.NewArray(ops), flatdata.NewRows(outOffsets, out)

	g.Upstream = transposeRows(&g.Downstream, func(from, to model.NodeIndex) (uint32, model.NodeIndex) { return to, from })
	g.InLinks = transposeRows(&g.OutLinks, func(from model.NodeIndex, link model.Link) (uint32, model.Link) {
		return link.Node, model.Link{Node: from, Rel: link.Rel}
	})
	g.InLinks.RewriteRows(func(links []model.Link) []model.Link {
		slices.SortFunc(links, func(a, b model.Link) int { return cmp.Or(cmp.Compare(a.Rel, b.Rel), cmp.Compare(a.Node, b.Node)) })
		return links
	})
}

// transposeRows transposes rows: it returns the same edges grouped by target.
func transposeRows[T any](rows *flatdata.Rows[T], flip func(from model.NodeIndex, value T) (uint32, T)) flatdata.Rows[T] {
	offsets, values := rows.Offsets.All(), rows.Values.All()
	return flatdata.GroupRows(rows.Len(), func(emit func(uint32, T)) {
		for from := range model.NodeIndex(rows.Len()) {
			for _, value := range values[offsets[from]:offsets[from+1]] {
				emit(flip(from, value))
			}
		}
	})
}
