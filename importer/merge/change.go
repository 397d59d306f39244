package merge

import (
	"slices"

	"riffle/model"
)

// SourceChange counts how a source's new version differs from its old one.
type SourceChange struct {
	AddedCount       int `json:"added"`
	ChangedCount     int `json:"changed"`
	RemovedCount     int `json:"removed"`
	FormerUserCount  int `json:"left"` // users newly marked as former
	OldNodeCount     int `json:"-"`    // nodes in the old version
	AddedEdgeCount   int `json:"edges_added"`
	RemovedEdgeCount int `json:"edges_removed"`
}

// RemovesMajority reports whether the new version lacks more than half of the old one's nodes.
func (c SourceChange) RemovesMajority() bool {
	return 2*(c.RemovedCount+c.FormerUserCount) > c.OldNodeCount
}

// CompareSources counts the differences between two versions of a source; old may be nil. IDs that a source declares identical
// count as one node.
func CompareSources(old, next *model.Source) SourceChange {
	nextRepresentatives := next.FindRepresentatives()
	c := SourceChange{AddedCount: next.CountNodes(nextRepresentatives), AddedEdgeCount: next.Edges.Values.Len()}
	if old == nil {
		return c
	}
	nextIndexes, visited := model.MatchIDs(old, next), model.NewNodeSet(len(nextRepresentatives))
	for local, representative := range old.FindRepresentatives() {
		if uint32(local) != representative || old.ReadPriority(representative) == model.PriorityDeleted {
			continue
		}
		nextIndex := nextIndexes[representative]
		c.OldNodeCount++
		if nextIndex == model.NoNode || next.ReadPriority(nextIndex) == model.PriorityDeleted {
			c.RemovedCount++
			continue
		}
		if !visited.Has(nextRepresentatives[nextIndex]) {
			visited.Add(nextRepresentatives[nextIndex])
			c.AddedCount--
		}
		switch {
		case old.HasSameStatements(representative, next, nextIndex):
		case old.ReadPriority(representative) == model.PriorityDefinition && next.ReadPriority(nextIndex) > model.PriorityDefinition && old.ID(representative).Kind() == model.KindUser:
			c.FormerUserCount++
		case old.ReadPriority(representative) < model.PriorityMention && next.ReadPriority(nextRepresentatives[nextIndex]) == model.PriorityMention:
			c.RemovedCount++ // only a placeholder is left
		default:
			c.ChangedCount++
		}
	}
	representatives := countUnchangedEdges(old, next, nextIndexes)
	c.AddedEdgeCount, c.RemovedEdgeCount = c.AddedEdgeCount-representatives, old.Edges.Values.Len()-representatives
	return c
}

func countUnchangedEdges(old, next *model.Source, nextIndexes []uint32) (unchangedCount int) {
	rels := make([]int, len(old.Rels))
	for i, rel := range old.Rels {
		rels[i] = slices.Index(next.Rels, rel)
	}
	for local, nextIndex := range nextIndexes {
		if nextIndex == model.NoNode {
			continue
		}
		for _, edge := range old.Edges.Row(uint32(local)) {
			if slices.ContainsFunc(next.ListEdgesBetween(nextIndex, nextIndexes[edge.To]), func(other model.EdgeRow) bool {
				return int(other.Rel) == rels[edge.Rel] && old.HasSameEdge(edge, next, other)
			}) {
				unchangedCount++
			}
		}
	}
	return unchangedCount
}

// NodeSplit is a pair of IDs that were one node in the old graph and are separate nodes in the new one.
type NodeSplit struct {
	ID          model.ID `json:"id"`
	SeparatedID model.ID `json:"apart"`
}

// FindSplits returns the merges in old that next has undone.
func FindSplits(old, next *model.Graph) []NodeSplit {
	var splits []NodeSplit
	for n := range model.NodeIndex(old.Len()) {
		if old.Members.RowLen(n) < 2 {
			continue
		}
		var nodes []model.NodeIndex
		for _, m := range old.Members.Row(n) {
			if newIndex, found := next.Find(old.Sources[m.SourceIndex].ID(m.LocalID)); found && !slices.Contains(nodes, newIndex) {
				nodes = append(nodes, newIndex)
				if len(nodes) > 1 {
					splits = append(splits, NodeSplit{next.ID(nodes[0]), next.ID(newIndex)})
				}
			}
		}
	}
	return splits
}

// CountOverlap returns the number of nodes that g.Sources[source] defines and, for each other source, how many of those it
// also defines.
func CountOverlap(g *model.Graph, source int) (shared []int, defined int) {
	shared = make([]int, len(g.Sources))
	for local, n := range g.NodeByLocalID[source].All() {
		if n == model.NoNode || g.Sources[source].ReadPriority(uint32(local)) != model.PriorityDefinition {
			continue
		}
		defined++
		lastCounted := source
		for _, m := range g.Members.Row(n) {
			if other := int(m.SourceIndex); other != source && other != lastCounted && g.Sources[other].ReadPriority(m.LocalID) == model.PriorityDefinition {
				shared[other]++
				lastCounted = other
			}
		}
	}
	return shared, defined
}
