package merge

import (
	"cmp"
	"math/bits"
	"slices"
	"strings"

	"riffle/model"
	"riffle/model/flatdata"
	"riffle/model/parallel"
)

// identityResolver numbers the distinct IDs of all sources in sorted order, and groups those that denote one entity in a
// union-find structure.
type identityResolver struct {
	sources          []*model.Source
	ids              flatdata.StringTable
	idNumbers        [][]uint32                      // for each source, the number of each local ID
	members          flatdata.Rows[model.NodeMember] // the occurrences of each ID, newest source first
	priorities       []model.SourcePriority          // the highest source priority of each ID
	parent           []uint32                        // the union-find forest
	replicas         model.NodeSet
	ambiguousMatches []model.AmbiguousMatch // between ID numbers, not node indexes
}

func newIdentityResolver(sources []*model.Source) *identityResolver {
	resolver := &identityResolver{sources: sources}
	lists, newestFirst := make([]*flatdata.StringTable, len(sources)), make([]int, len(sources))
	for i, source := range sources {
		lists[i], newestFirst[i] = &source.IDs, i
	}
	// Sort by snapshot time, not import time, so that the result does not depend on import order.
	slices.SortStableFunc(newestFirst, func(a, b int) int { return sources[b].SnapshotTime.Compare(sources[a].SnapshotTime) })
	resolver.ids, resolver.idNumbers = flatdata.MergeSorted(lists)
	resolver.members = flatdata.GroupRows(resolver.ids.Len(), func(emit func(uint32, model.NodeMember)) {
		for _, source := range newestFirst {
			for local, id := range resolver.idNumbers[source] {
				emit(id, model.NodeMember{SourceIndex: uint16(source), LocalID: uint32(local)})
			}
		}
	})
	resolver.priorities, resolver.parent, resolver.replicas = make([]model.SourcePriority, resolver.ids.Len()), make([]uint32, resolver.ids.Len()), model.NewNodeSet(resolver.ids.Len())
	for id := range resolver.parent {
		resolver.parent[id] = uint32(id)
	}
	return resolver
}

func (resolver *identityResolver) findRoot(id uint32) uint32 {
	for resolver.parent[id] != id {
		resolver.parent[id] = resolver.parent[resolver.parent[id]]
		id = resolver.parent[id]
	}
	return id
}

func (resolver *identityResolver) union(a, b uint32) {
	a, b = resolver.findRoot(a), resolver.findRoot(b)
	resolver.parent[max(a, b)] = min(a, b)
}

// unionWithID merges id with other, if any source contains other.
func (resolver *identityResolver) unionWithID(id uint32, other model.ID) {
	if found, ok := resolver.ids.Search(string(other)); ok {
		resolver.union(id, found)
	}
}

// mergeIdentities merges the IDs that denote one entity: first those declared identical, then tables, users, teams and references
// by name. It returns the references.
func (resolver *identityResolver) mergeIdentities(settings Settings) []*referenceMatch {
	tables := resolver.scanRecords()
	for _, sameIDs := range settings.SameNodeIDs {
		for i, id := range sameIDs {
			if found, ok := resolver.ids.Search(string(id)); ok {
				for _, other := range sameIDs[:i] {
					resolver.unionWithID(found, other)
				}
			}
		}
	}
	resolver.mergeReplicas()
	resolver.mergeTables(tables, settings)
	resolver.mergeUsers()
	resolver.mergeTeams()
	return resolver.mergeReferences()
}

// scanRecords records each ID's source priority, applies same_as, and returns an index of the tables whose names can
// be parsed.
func (resolver *identityResolver) scanRecords() *tableIndex {
	parts := parallel.MapChunks(resolver.ids.Len(), resolver.scanRange)
	tables := newTableIndex(resolver.ids.Len())
	for _, part := range parts {
		tables.appendIndex(part.tables)
		for _, declaration := range part.sameAs {
			resolver.unionWithID(declaration.id, declaration.otherID)
		}
	}
	return tables
}

// rangeScanResult is the result of scanning one range of IDs.
type rangeScanResult struct {
	tables *tableIndex
	sameAs []sameAsDeclaration
}

// sameAsDeclaration is one same_as declaration.
type sameAsDeclaration struct {
	id      uint32
	otherID model.ID
}

func (resolver *identityResolver) scanRange(lo, hi uint32) rangeScanResult {
	result := rangeScanResult{tables: newTableIndex(int(hi - lo))}
	var record model.Node
	var name model.TableName
	for id, prefetchedEnd := lo, lo; id < hi; id++ {
		if id == prefetchedEnd {
			prefetchedEnd = model.PrefetchRecords(resolver.sources, &resolver.members, id, hi)
		}
		resolver.priorities[id] = model.PriorityDeleted
		for _, m := range resolver.members.Row(id) {
			source, hasRecord := resolver.sources[m.SourceIndex], false
			source.ForEachIdentity(m.LocalID, &record, func() {
				hasRecord, resolver.priorities[id] = true, min(resolver.priorities[id], record.Priority)
				for _, other := range record.SameAs {
					result.sameAs = append(result.sameAs, sameAsDeclaration{id, other})
				}
			})
			if !hasRecord {
				resolver.priorities[id] = min(resolver.priorities[id], model.PriorityMention)
			}
		}
		_, name = resolver.resolveTableName(id, &record, name[:0])
		if len(name) > 0 {
			result.tables.addTable(id, name)
		}
	}
	return result
}

// mergeReplicas merges each replica into its original's node, so that lists show one entry and lineage passes through
// all copies.
func (resolver *identityResolver) mergeReplicas() {
	for i, source := range resolver.sources {
		rel := slices.Index(source.Rels, model.RelReplicaOf)
		for local := uint32(0); rel >= 0 && int(local) < source.IDs.Len(); local++ {
			for _, edge := range source.Edges.Row(local) {
				if int(edge.Rel) == rel && edge.To != local {
					resolver.replicas.Add(resolver.idNumbers[i][local])
					resolver.union(resolver.idNumbers[i][local], resolver.idNumbers[i][edge.To])
				}
			}
		}
	}
}

// compareDisplayOrder orders the IDs of a set to choose the one that is displayed: originals first, then the most qualified
// name, then the highest source priority.
func (resolver *identityResolver) compareDisplayOrder(a, b uint32) int {
	computeSpecificity := func(id uint32) int {
		switch {
		case resolver.priorities[id] == model.PriorityDeleted:
			return -2
		case resolver.replicas.Has(id):
			return -1
		}
		location, name := resolver.resolveTableName(id, new(model.Node), nil)
		return 16*len(name) + bits.OnesCount8((&tableGroup{location: location}).computeLocationMask())
	}
	return cmp.Or(cmp.Compare(computeSpecificity(b), computeSpecificity(a)), cmp.Compare(resolver.priorities[a], resolver.priorities[b]), cmp.Compare(a, b))
}

// assignNodeIndexes adds a node to g for each set, unless all of its sources mark it as deleted.
func (resolver *identityResolver) assignNodeIndexes(g *model.Graph) {
	sets := flatdata.GroupRows(resolver.ids.Len(), func(emit func(uint32, uint32)) {
		for id := range uint32(resolver.ids.Len()) {
			emit(resolver.findRoot(id), id)
		}
	})
	sets.RewriteRows(func(set []uint32) []uint32 {
		slices.SortFunc(set, resolver.compareDisplayOrder)
		return set
	})
	nodeOf := slices.Repeat([]model.NodeIndex{model.NoNode}, resolver.ids.Len())
	g.IDs = flatdata.NewStringTable(resolver.ids.Len(), resolver.ids.Values.Len())
	offsets, members := make([]uint32, 1, resolver.ids.Len()+1), make([]model.NodeMember, 0, resolver.members.Values.Len())
	for id := range uint32(resolver.ids.Len()) {
		set := sets.Row(resolver.findRoot(id))
		if set[0] != id || resolver.priorities[id] == model.PriorityDeleted {
			continue
		}
		for _, memberID := range set {
			nodeOf[memberID] = model.NodeIndex(g.Len())
			for _, m := range resolver.members.Row(memberID) {
				m.IsReplica = resolver.replicas.Has(memberID) && memberID != id
				members = append(members, m)
			}
		}
		if len(set) > 1 {
			slices.SortStableFunc(members[offsets[len(offsets)-1]:], resolver.compareMembers)
		}
		offsets = append(offsets, uint32(len(members)))
		addNode(g, model.ID(resolver.ids.At(id)))
	}
	g.Members = flatdata.NewRows(offsets, members)
	for _, numbers := range resolver.idNumbers {
		for local, id := range numbers {
			numbers[local] = nodeOf[id]
		}
		g.NodeByLocalID = append(g.NodeByLocalID, flatdata.NewArray(numbers))
	}
	g.AmbiguousMatches = flatdata.NewArray(remapAmbiguousMatches(resolver.ambiguousMatches, nodeOf))
}

// compareMembers breaks ties between records of equal priority: originals before replicas, then the newest source.
func (resolver *identityResolver) compareMembers(a, b model.NodeMember) int {
	if a.IsReplica != b.IsReplica {
		if a.IsReplica {
			return 1
		}
		return -1
	}
	return resolver.sources[b.SourceIndex].SnapshotTime.Compare(resolver.sources[a.SourceIndex].SnapshotTime)
}

func addNode(g *model.Graph, id model.ID) {
	n := model.NodeIndex(g.Len())
	if len(g.Kinds) == 0 || g.Kinds[len(g.Kinds)-1].Kind != id.Kind() {
		g.Kinds = append(g.Kinds, model.KindRange{Kind: model.Kind(strings.Clone(string(id.Kind()))), Start: n})
	}
	g.Kinds[len(g.Kinds)-1].End = n + 1
	g.IDs.Append(string(id))
}

func remapAmbiguousMatches(matches []model.AmbiguousMatch, nodeOf []model.NodeIndex) []model.AmbiguousMatch {
	for i, d := range matches {
		matches[i] = model.AmbiguousMatch{LessSpecificNode: nodeOf[d.LessSpecificNode], Candidate: nodeOf[d.Candidate]}
	}
	matches = slices.DeleteFunc(matches, func(d model.AmbiguousMatch) bool { return d.LessSpecificNode == d.Candidate })
	slices.SortFunc(matches, func(a, b model.AmbiguousMatch) int {
		return cmp.Or(cmp.Compare(a.LessSpecificNode, b.LessSpecificNode), cmp.Compare(a.Candidate, b.Candidate))
	})
	matches = slices.Compact(matches)
	// Two tables can each be a candidate of the other. Such a pair is listed only under the one with more candidates.
	pairs, candidateCounts := map[model.AmbiguousMatch]bool{}, map[model.NodeIndex]int{}
	for _, d := range matches {
		pairs[d] = true
		candidateCounts[d.LessSpecificNode]++
	}
	return slices.DeleteFunc(matches, func(d model.AmbiguousMatch) bool {
		return pairs[model.AmbiguousMatch{LessSpecificNode: d.Candidate, Candidate: d.LessSpecificNode}] &&
			cmp.Or(cmp.Compare(candidateCounts[d.LessSpecificNode], candidateCounts[d.Candidate]), cmp.Compare(d.Candidate, d.LessSpecificNode)) < 0
	})
}
