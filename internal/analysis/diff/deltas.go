package diff

import (
	"cmp"
	"slices"
	"strings"

	"riffle/internal/catalog"
	"riffle/model"
)

// compareNode returns the change to newIndex, a node of the new catalog, or nil if it is unchanged. hasUnknownColumns is
// true if its SQL changed and its columns cannot be compared.
func (m *nodeMatcher) compareNode(newIndex model.NodeIndex) (change *Change, hasUnknownColumns bool) {
	oldIndex := m.newToOld[newIndex]
	switch {
	case oldIndex == model.NoNode || catalog.IsPlaceholder(m.oldCatalog, oldIndex) && !catalog.IsPlaceholder(m.newCatalog, newIndex):
		if m.renamePlaceholders.Has(newIndex) || isIncidental(m.newCatalog, newIndex) || m.newToOldMapping().hasOnlyUnobservableEdges(newIndex) {
			return nil, false
		}
		return &Change{Summary: m.newCatalog.BuildSummary(newIndex), Action: ActionAdded, Deltas: m.compareInputs(oldIndex, newIndex), impactRoots: []catalog.Ref{{Node: newIndex}}}, false
	case m.isRemoved(oldIndex):
		return nil, false
	}
	var deltas, columnDeltas, metadataDeltas []Delta
	if !m.oldCatalog.Graph.HasSameStatements(oldIndex, m.newCatalog.Graph, newIndex) {
		old, current := m.oldCatalog.Graph.Node(oldIndex), m.newCatalog.Graph.Node(newIndex)
		var isCompared bool
		columnDeltas, isCompared = m.compareNodeColumns(oldIndex, newIndex, current.Location.Normalize().Platform)
		if hasSQLChanged(&old, &current) {
			deltas, hasUnknownColumns = append(deltas, newSQLDelta(&old, &current)), !isCompared && m.newCatalog.Kind(newIndex) == model.KindTable
		}
		metadataDeltas = compareMetadata(&old, &current)
	}
	deltas = slices.Concat(m.compareIdentity(oldIndex, newIndex), deltas, m.compareInputs(oldIndex, newIndex))
	allDeltas := slices.Concat(deltas, columnDeltas, metadataDeltas, m.compareLinks(oldIndex, newIndex))
	if len(allDeltas) == 0 || isIncidental(m.newCatalog, newIndex) {
		return nil, false
	}
	change = &Change{Summary: m.newCatalog.BuildSummary(newIndex), Action: ActionChanged, Deltas: allDeltas}
	start := newIndex
	change.usesOldCatalog = slices.ContainsFunc(columnDeltas, func(d Delta) bool { return d.hasLostLineage })
	if change.usesOldCatalog {
		start = oldIndex
	}
	change.impactRoots = []catalog.Ref{{Node: start}}
	if len(deltas) == 0 { // only the readers of the changed columns are affected
		change.impactRoots = listBrokenColumns(start, columnDeltas)
	}
	return change, hasUnknownColumns
}

// listBrokenColumns returns the columns of n that deltas remove or retype.
func listBrokenColumns(n model.NodeIndex, deltas []Delta) (columns []catalog.Ref) {
	for _, delta := range deltas {
		if delta.Action != ActionAdded {
			columns = append(columns, catalog.Ref{Node: n, Column: delta.Name})
		}
	}
	return columns
}

// compareIdentity detects a rename, and merges of other nodes into this one. A table's schema is ignored, because it
// depends on the build target.
func (m *nodeMatcher) compareIdentity(oldIndex, newIndex model.NodeIndex) (deltas []Delta) {
	old, current := m.oldCatalog.Graph.Names.At(oldIndex), m.newCatalog.Graph.Names.At(newIndex)
	isRenamed := old != current
	if isRenamed && m.newCatalog.Kind(newIndex) == model.KindTable {
		isRenamed = !strings.EqualFold(model.LastNamePart(old), model.LastNamePart(current))
	}
	var readers []BrokenReader
	if placeholder, isMoved := m.placeholderByRenamed[oldIndex]; isMoved {
		readers = listDirectReaders(m.newCatalog, placeholder)
	}
	if isRenamed || len(readers) > 0 {
		deltas = append(deltas, Delta{Subject: DeltaName, Action: ActionChanged, OldValue: m.oldCatalog.Name(oldIndex), NewValue: m.newCatalog.Name(newIndex), Readers: readers})
	}
	for _, other := range m.mergedInto[newIndex] {
		deltas = append(deltas, Delta{Subject: DeltaMerge, Action: ActionAdded, Name: m.oldCatalog.Name(other)})
	}
	return deltas
}

// compareMetadata compares the description, tags and stable properties. Counts, timestamps and run results change daily
// and are ignored.
func compareMetadata(old, current *model.Node) (deltas []Delta) {
	if oldValue, newValue := strings.Fields(old.Description), strings.Fields(current.Description); !slices.Equal(oldValue, newValue) {
		deltas = append(deltas, Delta{Subject: DeltaDescription, Action: ActionChanged, OldValue: old.Description, NewValue: current.Description})
	}
	for _, key := range [...]string{"materialized", "access", model.PropLayer, model.PropFormat, model.PropActive} {
		if oldValue, newValue := old.Props.Text(key), current.Props.Text(key); oldValue != "" && newValue != "" && !strings.EqualFold(oldValue, newValue) {
			deltas = append(deltas, Delta{Subject: key, Action: ActionChanged, OldValue: oldValue, NewValue: newValue})
		}
	}
	for _, tag := range old.Tags {
		if !current.HasTag(tag) {
			deltas = append(deltas, Delta{Subject: DeltaTag, Action: ActionRemoved, Name: tag})
		}
	}
	for _, tag := range current.Tags {
		if !old.HasTag(tag) {
			deltas = append(deltas, Delta{Subject: DeltaTag, Action: ActionAdded, Name: tag})
		}
	}
	return deltas
}

// compareInputs compares the incoming lineage edges of a node. A changed edge is attributed to its reader.
func (m *nodeMatcher) compareInputs(oldIndex, newIndex model.NodeIndex) (deltas []Delta) {
	var keptInputs []model.NodeIndex
	if oldIndex != model.NoNode {
		for _, input := range m.oldCatalog.Graph.Upstream.Row(oldIndex) {
			newInput := m.oldToNew[input]
			if placeholder, isMoved := m.placeholderByRenamed[input]; isMoved && m.newCatalog.Graph.ListOpsBetween(placeholder, newIndex) != 0 {
				newInput = placeholder
			}
			if newInput == model.NoNode || m.newCatalog.Graph.ListOpsBetween(newInput, newIndex) == 0 {
				if !m.oldToNewMapping().isEdgeUnobservable(input, oldIndex) {
					deltas = append(deltas, Delta{Subject: DeltaInput, Action: ActionRemoved, Name: m.oldCatalog.Name(input)})
				}
				continue
			}
			keptInputs = append(keptInputs, newInput)
			if old, current := m.compareFeedEdges(model.Arc{From: input, To: oldIndex}, model.Arc{From: newInput, To: newIndex}); old != current {
				deltas = append(deltas, Delta{Subject: DeltaInput, Action: ActionChanged, Name: m.newCatalog.Name(newInput), OldValue: old, NewValue: current})
			}
		}
	}
	slices.Sort(keptInputs)
	for _, input := range m.newCatalog.Graph.Upstream.Row(newIndex) {
		if _, isKept := slices.BinarySearch(keptInputs, input); !isKept && !m.newToOldMapping().isEdgeUnobservable(input, newIndex) {
			deltas = append(deltas, Delta{Subject: DeltaInput, Action: ActionAdded, Name: m.newCatalog.Name(input)})
		}
	}
	return deltas
}

// compareFeedEdges returns the operations or column pairs that only oldArc has, and those that only newArc has. It compares
// only what both catalogs know.
func (m *nodeMatcher) compareFeedEdges(oldArc, newArc model.Arc) (old, current string) {
	if m.oldCatalog.Graph.HasSameEdges(oldArc, m.newCatalog.Graph, newArc) {
		return "", ""
	}
	oldOps, ops := m.oldCatalog.Graph.ListOpsBetween(oldArc.From, oldArc.To)&^model.OpUnspecified, m.newCatalog.Graph.ListOpsBetween(newArc.From, newArc.To)&^model.OpUnspecified
	if oldOps != ops && oldOps != 0 && ops != 0 {
		return catalog.FormatOps(oldOps), catalog.FormatOps(ops)
	}
	oldEdges, edges := m.oldCatalog.Graph.ListFeedEdgesBetween(oldArc.From, oldArc.To), m.newCatalog.Graph.ListFeedEdgesBetween(newArc.From, newArc.To)
	// Column lineage derived from SQL depends only on that SQL and the input's columns, which are compared separately.
	if reader := m.newCatalog.Graph.Node(newArc.To); !catalog.HasCompleteColumns(oldEdges) || !catalog.HasCompleteColumns(edges) || normalizeSourceSQL(&reader) != "" {
		return "", ""
	}
	oldPairs, pairs := listColumnPairs(oldEdges), listColumnPairs(edges)
	return joinMissingNames(pairs, oldPairs), joinMissingNames(oldPairs, pairs)
}

// listColumnPairs returns the distinct column pairs of edges as sorted, lower-case "from>to" strings.
func listColumnPairs(edges []model.DeclaredEdge) (names []string) {
	for _, edge := range edges {
		for _, pair := range slices.Concat(edge.Columns, edge.IndirectColumns) {
			names = append(names, strings.ToLower(pair.From+">"+cmp.Or(pair.To, "*")))
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func joinMissingNames(sorted, names []string) string {
	return strings.Join(slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		_, found := slices.BinarySearch(sorted, name)
		return found
	}), ", ")
}

// nodeLink is a non-lineage edge, stored on the node that it describes. The node field is its other end.
type nodeLink struct {
	rel  model.Rel
	node model.NodeIndex
}

// listNodeLinks returns the owners and creators of n, and its outgoing links other than favorites, pins and links to incidental
// nodes.
func listNodeLinks(c *catalog.Catalog, n model.NodeIndex) (links []nodeLink) {
	isIncoming := func(rel model.Rel) bool { return rel == model.RelOwns || rel == model.RelCreated }
	for _, link := range c.Graph.InLinks.Row(n) {
		if rel := c.Graph.Rels[link.Rel]; isIncoming(rel) {
			links = append(links, nodeLink{rel, link.Node})
		}
	}
	for _, link := range c.Graph.OutLinks.Row(n) {
		if rel := c.Graph.Rels[link.Rel]; !isIncoming(rel) && !isPersonalRelation(rel) && !isIncidental(c, link.Node) {
			links = append(links, nodeLink{rel, link.Node})
		}
	}
	return links
}

func (m *nodeMatcher) compareLinks(oldIndex, newIndex model.NodeIndex) (deltas []Delta) {
	old, current := listNodeLinks(m.oldCatalog, oldIndex), listNodeLinks(m.newCatalog, newIndex)
	if slices.EqualFunc(old, current, func(a, b nodeLink) bool { return nodeLink{a.rel, m.oldToNew[a.node]} == b }) {
		return nil
	}
	isNew := map[nodeLink]bool{}
	for _, link := range current {
		isNew[link] = true
	}
	for _, link := range old {
		mapped := nodeLink{link.rel, m.oldToNew[link.node]}
		if _, isKept := isNew[mapped]; !isKept {
			deltas = append(deltas, Delta{Subject: string(link.rel), Action: ActionRemoved, Name: m.oldCatalog.Name(link.node)})
		} else {
			isNew[mapped] = false
		}
	}
	for _, link := range current {
		if isNew[link] {
			deltas = append(deltas, Delta{Subject: string(link.rel), Action: ActionAdded, Name: m.newCatalog.Name(link.node)})
		}
	}
	return deltas
}

func (m *nodeMatcher) buildRemovalChange(oldIndex model.NodeIndex) Change {
	change := Change{Summary: m.oldCatalog.BuildSummary(oldIndex), Action: ActionRemoved, impactRoots: []catalog.Ref{{Node: oldIndex}}, usesOldCatalog: true}
	if readers := m.findReadersOfRemoved(oldIndex); len(readers) > 0 {
		change.Deltas = []Delta{{Subject: DeltaNode, Action: ActionRemoved, Readers: readers}}
	}
	return change
}
