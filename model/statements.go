package model

import (
	"cmp"
	"slices"
)

// Node returns a copy of node n: the merge of its sources' statements, with notes applied.
func (g *Graph) Node(n NodeIndex) Node {
	node := g.ReadDeclaredNode(n)
	g.applyNotes(n, &node)
	return node
}

func (g *Graph) applyNotes(n NodeIndex, node *Node) {
	if g.Notes.HasEdits(n) {
		node.applyEdits(g.Notes.ListBySubject(n))
	}
}

// ReadDeclaredNode is like Node, but does not apply notes.
func (g *Graph) ReadDeclaredNode(n NodeIndex) Node {
	var statements []Node
	for _, m := range g.Members.Row(n) {
		for _, statement := range g.Sources[m.SourceIndex].DecodeStatements(m.LocalID) {
			if m.IsReplica {
				statement.Priority, statement.Name = max(statement.Priority, PriorityDescription), "" // a replicated node takes the original's name
			}
			statements = append(statements, statement)
		}
	}
	statements = slices.DeleteFunc(statements, func(s Node) bool { return s.Priority == PriorityDeleted })
	slices.SortStableFunc(statements, func(a, b Node) int { return cmp.Compare(a.Priority, b.Priority) })
	node := Node{Priority: PriorityMention}
	if len(statements) > 0 {
		node = MergeStatements(statements)
	}
	node.ID = g.ID(n)
	node.fillDefaultsFromID()
	return node
}

// ReadNodeInto is a faster Node for bulk use: it decodes node n into *node, reusing its slices and mostly without copying
// strings. The contents are valid until *node is reused, while the store is open.
func (g *Graph) ReadNodeInto(n NodeIndex, node *Node) {
	if members := g.Members.Row(n); len(members) == 1 {
		source := g.Sources[members[0].SourceIndex]
		if refs := source.statements.Row(members[0].LocalID); len(refs) == 1 {
			node.ID = ID(g.IDs.At(n))
			d := recordDecoder(source.readRecord(refs[0]))
			d.readNode(node)
			node.fillDefaultsFromID()
			g.applyNotes(n, node)
			return
		}
	}
	*node = g.Node(n)
}

// fillDefaultsFromID sets the name and location that the ID implies, where they are missing.
func (n *Node) fillDefaultsFromID() {
	if n.Name == "" {
		n.Name = n.ID.DefaultName()
	}
	if n.ID.Kind() == KindTable {
		location, _ := n.ID.SplitLocation()
		n.Location = n.Location.WithDefaults(location)
	}
}

// DeclaredEdge is an edge with the index of the source that declared it.
type DeclaredEdge struct {
	Edge
	Source int
}

// ListEdgesBetween returns every source's edges between from and to, of any relation.
func (g *Graph) ListEdgesBetween(from, to NodeIndex) []DeclaredEdge {
	var edges []DeclaredEdge
	g.forEachEdge(from, to, func(start NodeMember, row EdgeRow) {
		edges = append(edges, DeclaredEdge{g.Sources[start.SourceIndex].DecodeEdge(start.LocalID, row), int(start.SourceIndex)})
	})
	return edges
}

// forEachEdge calls visit with the row of each edge between from and to, and the member at which it starts.
func (g *Graph) forEachEdge(from, to NodeIndex, visit func(start NodeMember, row EdgeRow)) {
	for _, start := range g.Members.Row(from) {
		for _, end := range g.Members.Row(to) {
			if end.SourceIndex != start.SourceIndex {
				continue
			}
			for _, row := range g.Sources[start.SourceIndex].ListEdgesBetween(start.LocalID, end.LocalID) {
				visit(start, row)
			}
		}
	}
}

// ListFeedEdgesBetween is ListEdgesBetween restricted to RelFeeds.
func (g *Graph) ListFeedEdgesBetween(from, to NodeIndex) []DeclaredEdge {
	return slices.DeleteFunc(g.ListEdgesBetween(from, to), func(e DeclaredEdge) bool { return e.Rel != RelFeeds })
}
