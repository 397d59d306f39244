package model

import (
	"cmp"
	"maps"
	"slices"

	"riffle/model/flatdata"
)

// WithNotes returns a graph with notes applied, ignoring those that g already has. It shares all unchanged data with g,
// and its cost depends on the nodes that notes refer to. g must have no recent (uncompacted) notes.
func (g *Graph) WithNotes(notes []Note) *Graph {
	seen := make(map[string]bool, len(notes))
	notes = slices.DeleteFunc(slices.Clone(notes), func(note Note) bool {
		_, isCompacted := g.Notes.Get(note.ID)
		isDuplicate := seen[note.ID]
		seen[note.ID] = true
		return isCompacted || isDuplicate
	})
	if len(notes) == 0 {
		return g
	}
	slices.SortFunc(notes, CompareNotes)
	result := *g
	result.Notes.recentSegment, result.Rels = newNoteSegment(g, notes), slices.Clip(g.Rels)
	o := noteOverlay{
		Graph:           &result,
		downstreamEdits: rowEdits[NodeIndex]{}, upstreamEdits: rowEdits[NodeIndex]{},
		outLinkEdits: rowEdits[Link]{}, inLinkEdits: rowEdits[Link]{},
	}
	for _, n := range result.Notes.ListRecentSubjects() {
		nodeNotes := result.Notes.ListBySubject(n)
		if result.Notes.recentSegment.hasEdits(n) {
			o.recomputeFlags(n, nodeNotes)
		}
		o.recomputeEdges(n, nodeNotes)
	}
	o.applyChanges()
	return &result
}

// CompactNotes returns a graph whose recent notes are merged into the arrays that a store writes.
func (g *Graph) CompactNotes() *Graph {
	compacted := *g
	if g.Notes.compactedSegment.records.Len() == 0 {
		compacted.Notes = NoteCollection{compactedSegment: g.Notes.recentSegment}
	} else if g.Notes.recentSegment.records.Len() > 0 {
		compacted.Notes = NoteCollection{compactedSegment: newNoteSegment(g, g.Notes.All())}
	}
	compacted.OutLinks, compacted.InLinks = g.OutLinks.Flatten(), g.InLinks.Flatten()
	return &compacted
}

// noteOverlay accumulates the changes that notes make to a graph. It recomputes each affected node from its sources and all
// of its notes, so the result does not depend on which notes were compacted earlier.
type noteOverlay struct {
	*Graph
	flags                          []Flags // nil until one changes
	downstreamEdits, upstreamEdits rowEdits[NodeIndex]
	outLinkEdits, inLinkEdits      rowEdits[Link]
}

func (o *noteOverlay) recomputeFlags(n NodeIndex, notes []ResolvedNote) {
	const editable = FlagCertified | FlagDeprecated | FlagCompanyMetric | FlagDocumented
	// Most notes determine a flag whatever the sources declare. Applying them to a node with no flags and to one with all
	// flags shows which, without decoding the node's records.
	fromNone, fromAll := Node{}, Node{Description: "declared", Tags: []string{TagCertified, TagDeprecated, TagCompany}}
	fromNone.applyEdits(notes)
	fromAll.applyEdits(notes)
	old, forcedOn, allowedFlags := o.Flags.At(n), fromNone.ComputeFlags(fromNone.UpdatedAt)&editable, fromAll.ComputeFlags(fromAll.UpdatedAt)&editable
	flags := old&^(editable&^allowedFlags) | forcedOn
	if slices.ContainsFunc(notes, func(note ResolvedNote) bool { return note.IsUndone || note.IsRemoval && note.Action == ActionDescribe }) {
		node := o.Node(n)
		flags = old&^editable | node.ComputeFlags(node.UpdatedAt)&editable
	}
	if flags != old {
		if o.flags == nil {
			o.flags = slices.Clone(o.Flags.All())
		}
		o.flags[n] = flags
	}
}

// incomingEdge is the source node and relation of an edge whose target is known from the context.
type incomingEdge struct {
	from NodeIndex
	rel  Rel
}

// toIncomingEdge returns the edge into its node that the note adds or hides, and whether there is one.
func (n *ResolvedNote) toIncomingEdge() (incomingEdge, bool) {
	edge := incomingEdge{from: NoNode}
	switch n.Action {
	case ActionFavorite:
		edge = incomingEdge{n.AuthorIndex, RelFavorited}
	case ActionPin:
		edge = incomingEdge{n.RelatedIndex, RelPinned}
	case ActionSetOwner:
		edge = incomingEdge{n.RelatedIndex, RelOwns}
	case ActionLink:
		edge = incomingEdge{n.RelatedIndex, n.Rel}
	}
	return edge, edge.from != NoNode && edge.from != n.SubjectIndex
}

// recomputeEdges recomputes the presence of each edge into n that any of notes refers to.
func (o *noteOverlay) recomputeEdges(n NodeIndex, notes []ResolvedNote) {
	var affected []incomingEdge
	overrides, hasSoleOwner, hasOwnerNote := map[incomingEdge]bool{}, false, false
	for _, note := range notes {
		edge, hasEdge := note.toIncomingEdge()
		if hasEdge {
			affected = append(affected, edge)
		}
		if note.Action == ActionSetOwner {
			hasOwnerNote = true
			if !note.IsUndone && (hasEdge || note.IsRemoval) {
				hasSoleOwner = !note.IsRemoval
				maps.DeleteFunc(overrides, func(edge incomingEdge, _ bool) bool { return edge.rel == RelOwns })
			}
		}
		if hasEdge && !note.IsUndone && (note.Action != ActionSetOwner || !note.IsRemoval) {
			overrides[edge] = !note.IsRemoval
		}
	}
	if hasOwnerNote {
		for _, owner := range o.listOwnerCandidates(n, !hasSoleOwner) {
			affected = append(affected, incomingEdge{owner, RelOwns})
		}
	}
	for _, edge := range affected {
		isPresent, isOverridden := overrides[edge]
		if !isOverridden && (edge.rel != RelOwns || !hasSoleOwner) {
			isPresent = o.IsEdgeDeclared(edge.from, edge.rel, n)
		}
		o.setEdge(edge, n, isPresent)
	}
}

// listOwnerCandidates returns the current owners of n and, if includeHidden is set, the declared owners that compacted notes
// may have hidden.
func (o *noteOverlay) listOwnerCandidates(n NodeIndex, includeHidden bool) []NodeIndex {
	owners := o.FilterLinks(o.InLinks.Row(n), RelOwns)
	if !includeHidden || len(o.Notes.compactedSegment.findEntries(makeSubjectKey(n))) == 0 {
		return owners
	}
	for _, kind := range []KindRange{o.FindKindRange(KindUser), o.FindKindRange(KindGroup)} {
		for owner := kind.Start; owner < kind.End; owner++ {
			if o.IsEdgeDeclared(owner, RelOwns, n) {
				owners = append(owners, owner)
			}
		}
	}
	return owners
}

// IsEdgeDeclared reports whether any source declares the edge, regardless of notes.
func (g *Graph) IsEdgeDeclared(from NodeIndex, rel Rel, to NodeIndex) bool {
	return slices.ContainsFunc(g.ListEdgesBetween(from, to), func(e DeclaredEdge) bool { return e.Rel == rel })
}

// HasEdge reports whether the graph has the edge, after notes are applied.
func (g *Graph) HasEdge(from NodeIndex, rel Rel, to NodeIndex) (found bool) {
	if rel == RelFeeds {
		_, found = slices.BinarySearch(g.Upstream.Row(to), from)
	} else if i := slices.Index(g.Rels, rel); i >= 0 {
		_, found = slices.BinarySearchFunc(g.InLinks.Row(to), Link{from, uint32(i)}, compareLinks)
	}
	return found
}

func (o *noteOverlay) setEdge(edge incomingEdge, to NodeIndex, isPresent bool) {
	if o.HasEdge(edge.from, edge.rel, to) == isPresent {
		return
	}
	if !slices.Contains(o.Rels, edge.rel) {
		o.Rels = append(o.Rels, edge.rel)
	}
	if rel := uint32(slices.Index(o.Rels, edge.rel)); edge.rel == RelFeeds {
		o.downstreamEdits.setPresence(edge.from, to, isPresent)
		o.upstreamEdits.setPresence(to, edge.from, isPresent)
	} else {
		o.outLinkEdits.setPresence(edge.from, Link{to, rel}, isPresent)
		o.inLinkEdits.setPresence(to, Link{edge.from, rel}, isPresent)
	}
}

func (o *noteOverlay) applyChanges() {
	if o.flags != nil {
		o.Flags = flatdata.NewArray(o.flags)
	}
	o.OutLinks = o.OutLinks.WithPatch(o.outLinkEdits.buildPatch(&o.OutLinks, compareLinks))
	o.InLinks = o.InLinks.WithPatch(o.inLinkEdits.buildPatch(&o.InLinks, compareLinks))
	if len(o.downstreamEdits) == 0 {
		return
	}
	// Traversals read the lineage arrays directly, so the patches must be flattened into copies.
	downstreamPatch := o.downstreamEdits.buildPatch(&o.Downstream, cmp.Compare)
	opsPatch := make(map[uint32][]Op, len(downstreamPatch))
	for from, row := range downstreamPatch {
		opsPatch[from] = make([]Op, len(row))
		for i, to := range row {
			opsPatch[from][i] = o.resolveOps(from, to)
		}
	}
	ops := flatdata.Rows[Op]{Offsets: o.Downstream.Offsets, Values: o.DownstreamOps}
	o.DownstreamOps = ops.WithPatch(opsPatch).Flatten().Values
	o.Downstream = o.Downstream.WithPatch(downstreamPatch).Flatten()
	o.Upstream = o.Upstream.WithPatch(o.upstreamEdits.buildPatch(&o.Upstream, cmp.Compare)).Flatten()
}

func (o *noteOverlay) resolveOps(from, to NodeIndex) (ops Op) {
	ops = o.ListOpsBetween(from, to)
	if ops != 0 {
		return ops
	}
	for _, edge := range o.ListFeedEdgesBetween(from, to) {
		ops |= cmp.Or(edge.Op, OpUnspecified)
	}
	return cmp.Or(ops, OpUnspecified)
}

func compareLinks(a, b Link) int {
	return cmp.Or(cmp.Compare(a.Rel, b.Rel), cmp.Compare(a.Node, b.Node))
}

// rowEdits maps a row index to the values to add to that row (true) or remove from it (false).
type rowEdits[T comparable] map[uint32]map[T]bool

func (e rowEdits[T]) setPresence(row uint32, value T, isPresent bool) {
	if e[row] == nil {
		e[row] = map[T]bool{}
	}
	e[row][value] = isPresent
}

// buildPatch returns a patch for rows that holds each edited row, sorted by compare. It is nil if there are no edits.
func (e rowEdits[T]) buildPatch(rows *flatdata.Rows[T], compare func(a, b T) int) map[uint32][]T {
	if len(e) == 0 {
		return nil
	}
	patch := make(map[uint32][]T, len(e))
	for i, edits := range e {
		row := slices.Clone(rows.Row(i))
		for value, isPresent := range edits {
			if index, found := slices.BinarySearchFunc(row, value, compare); isPresent && !found {
				row = slices.Insert(row, index, value)
			} else if !isPresent && found {
				row = slices.Delete(row, index, index+1)
			}
		}
		patch[i] = row
	}
	return patch
}
