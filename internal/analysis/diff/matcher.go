package diff

import (
	"slices"
	"sync/atomic"

	"riffle/internal/catalog"
	"riffle/model"
)

const dbtFormat = "dbt"

// nodeMatcher maps the nodes of two catalogs to each other.
type nodeMatcher struct {
	oldCatalog, newCatalog *catalog.Catalog
	oldToNew, newToOld     []model.NodeIndex                     // NoNode for an unmatched node
	mergedInto             map[model.NodeIndex][]model.NodeIndex // by new node, the additional old nodes that were merged into it
	placeholderByRenamed   map[model.NodeIndex]model.NodeIndex   // by renamed old node, the new placeholder that has its old name
	renamePlaceholders     model.NodeSet                         // the values of placeholderByRenamed
	unmodifiedCache        []atomic.Uint32                       // cached results of isUnmodifiedReader, by old node
}

// matchNodes matches dbt resources by unique_id, because a pull request builds them in another schema, and other nodes by
// any of their IDs.
func matchNodes(before, after *catalog.Catalog) *nodeMatcher {
	unmatched := []model.NodeIndex{model.NoNode}
	matcher := &nodeMatcher{
		oldCatalog: before, oldToNew: slices.Repeat(unmatched, before.Len()),
		newCatalog: after, newToOld: slices.Repeat(unmatched, after.Len()),
		mergedInto:           map[model.NodeIndex][]model.NodeIndex{},
		placeholderByRenamed: map[model.NodeIndex]model.NodeIndex{},
		renamePlaceholders:   model.NewNodeSet(after.Len()),
		unmodifiedCache:      make([]atomic.Uint32, before.Len()),
	}
	newResources := indexDbtResources(after)
	oldResources := indexDbtResources(before)
	for _, uniqueID := range oldResources.uniqueIDs {
		if n, found := newResources.nodes[uniqueID]; found {
			matcher.recordMatch(oldResources.nodes[uniqueID], n)
		}
	}
	next := model.NodeIndex(0)
	for n := range model.NodeIndex(before.Len()) {
		id := before.Graph.IDs.At(n)
		for int(next) < after.Len() && after.Graph.IDs.At(next) < id {
			next++
		}
		if int(next) < after.Len() && after.Graph.IDs.At(next) == id {
			matcher.recordMatch(n, next)
		}
	}
	for n := range model.NodeIndex(before.Len()) {
		matcher.matchByAnyID(n)
	}
	return matcher
}

func (m *nodeMatcher) recordMatch(oldIndex, newIndex model.NodeIndex) {
	if oldIndex != model.NoNode && newIndex != model.NoNode && m.oldToNew[oldIndex] == model.NoNode && m.newToOld[newIndex] == model.NoNode {
		m.oldToNew[oldIndex], m.newToOld[newIndex] = newIndex, oldIndex
	}
}

// matchByAnyID matches an old node whose primary ID changed, or that was merged into another node.
func (m *nodeMatcher) matchByAnyID(oldIndex model.NodeIndex) {
	if matched := m.oldToNew[oldIndex]; matched != model.NoNode && m.newCatalog.Graph.IDs.At(matched) == m.oldCatalog.Graph.IDs.At(oldIndex) {
		return
	}
	for _, member := range m.oldCatalog.Graph.Members.Row(oldIndex) {
		newIndex, found := m.newCatalog.Graph.Find(m.oldCatalog.Graph.Sources[member.SourceIndex].ID(member.LocalID))
		switch {
		case !found:
		case m.oldToNew[oldIndex] != model.NoNode:
			if m.newToOld[newIndex] == model.NoNode && catalog.IsPlaceholder(m.newCatalog, newIndex) {
				m.placeholderByRenamed[oldIndex] = newIndex
				m.renamePlaceholders.Add(newIndex)
			}
		case m.newToOld[newIndex] == model.NoNode:
			m.recordMatch(oldIndex, newIndex)
		default:
			m.oldToNew[oldIndex], m.mergedInto[newIndex] = newIndex, append(m.mergedInto[newIndex], oldIndex)
		}
	}
}

// dbtResourceIndex maps a dbt unique_id to its node, or to NoNode if several targets build the resource.
type dbtResourceIndex struct {
	nodes     map[string]model.NodeIndex
	uniqueIDs []string
}

func indexDbtResources(c *catalog.Catalog) dbtResourceIndex {
	index := dbtResourceIndex{nodes: map[string]model.NodeIndex{}}
	var statement model.Node
	for i, source := range c.Graph.Sources {
		if source.Format != dbtFormat {
			continue
		}
		for local, n := range c.Graph.NodeByLocalID[i].All() {
			source.ForEachIdentity(uint32(local), &statement, func() {
				for _, alias := range statement.Aliases {
					if other, seen := index.nodes[alias]; !seen {
						index.nodes[alias], index.uniqueIDs = n, append(index.uniqueIDs, alias)
					} else if other != n {
						index.nodes[alias] = model.NoNode
					}
				}
			})
		}
	}
	return index
}

// isIncidental reports whether adding or removing n is not a real change: it is known only from usage, or is a schema that
// only dbt's build target names.
func isIncidental(c *catalog.Catalog, n model.NodeIndex) bool {
	g, kind := c.Graph, c.Kind(n)
	if kind == model.KindSchema {
		return !slices.ContainsFunc(g.Members.Row(n), func(member model.NodeMember) bool { return g.Sources[member.SourceIndex].Format != dbtFormat })
	}
	if primary := g.Members.Row(n)[0]; !catalog.IsPlaceholder(c, n) && (kind != model.KindUser || g.Sources[primary.SourceIndex].ReadPriority(primary.LocalID) == model.PriorityDefinition) {
		return false
	}
	isStructural := func(link model.Link) bool { return !isPersonalRelation(g.Rels[link.Rel]) }
	return g.Upstream.RowLen(n)+g.Downstream.RowLen(n) == 0 && !slices.ContainsFunc(g.OutLinks.Row(n), isStructural) && !slices.ContainsFunc(g.InLinks.Row(n), isStructural)
}

func isPersonalRelation(rel model.Rel) bool {
	return rel == model.RelFavorited || rel == model.RelPinned
}

// isRemoved reports whether an old node is absent from the new catalog, or remains only as a placeholder.
func (m *nodeMatcher) isRemoved(oldIndex model.NodeIndex) bool {
	newIndex := m.oldToNew[oldIndex]
	isAbsent := newIndex == model.NoNode || catalog.IsPlaceholder(m.newCatalog, newIndex) && !catalog.IsPlaceholder(m.oldCatalog, oldIndex)
	return isAbsent && !isIncidental(m.oldCatalog, oldIndex) && !m.oldToNewMapping().hasOnlyUnobservableEdges(oldIndex)
}

// nodeMapping is one direction of a nodeMatcher.
type nodeMapping struct {
	source, target *catalog.Catalog
	toTarget       []model.NodeIndex
}

func (m *nodeMatcher) oldToNewMapping() nodeMapping {
	return nodeMapping{m.oldCatalog, m.newCatalog, m.oldToNew}
}
func (m *nodeMatcher) newToOldMapping() nodeMapping {
	return nodeMapping{m.newCatalog, m.oldCatalog, m.newToOld}
}

// isEdgeUnobservable reports whether the target catalog cannot know of the edge from input to reader: the edge was parsed from code
// that is the same there but unresolved, as when dbt has not compiled it.
func (m nodeMapping) isEdgeUnobservable(input, reader model.NodeIndex) bool {
	other := m.toTarget[reader]
	if other == model.NoNode || !m.target.Graph.Flags.At(other).HasAny(model.FlagUnresolved) || !m.source.SummarizeFeed(input, reader).IsUndeclared {
		return false
	}
	return !hasSQLChanged(new(m.source.Graph.Node(reader)), new(m.target.Graph.Node(other)))
}

// hasOnlyUnobservableEdges reports whether n is a placeholder all of whose outgoing edges satisfy isEdgeUnobservable.
func (m nodeMapping) hasOnlyUnobservableEdges(n model.NodeIndex) bool {
	readers := m.source.Graph.Downstream.Row(n)
	return catalog.IsPlaceholder(m.source, n) && len(readers) > 0 && !slices.ContainsFunc(readers, func(reader model.NodeIndex) bool { return !m.isEdgeUnobservable(n, reader) })
}
