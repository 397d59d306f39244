package lakebackend

import (
	"maps"
	"slices"

	"riffle/importer/format/propgraph"
	"riffle/internal/catalog"
	"riffle/internal/lake"
	"riffle/model"
)

// subgraphCache holds the part of a lake that has been read. It numbers nodes in order of discovery. Each query extends a
// clone, which is immutable once a catalog has been built from it.
type subgraphCache struct {
	lake   *Lake
	budget int

	ids           []model.ID
	numbersByID   map[model.ID]uint32
	numbersByText map[string]uint32 // node numbers by the text that was looked up
	records       map[uint32]*nodeRecord
	adjacency     map[adjacencyKey]adjacencyPage
	selectedEdges []selectedEdge

	isTruncated bool // the latest query exhausted its budget
}

// adjacencyKey identifies an adjacency list: a node's edges of one relation, in one direction.
type adjacencyKey struct {
	node      uint32
	direction model.Direction
	rel       model.Rel
}

func newLineageKey(n uint32, d model.Direction) adjacencyKey {
	return adjacencyKey{n, d, model.RelFeeds}
}

// listAdjacencyKeys returns a key for each combination of nodes, directions and rels.
func listAdjacencyKeys(nodes []uint32, directions []model.Direction, rels ...model.Rel) []adjacencyKey {
	keys := make([]adjacencyKey, 0, len(nodes)*len(directions)*len(rels))
	for _, n := range nodes {
		for _, d := range directions {
			for _, rel := range rels {
				keys = append(keys, adjacencyKey{n, d, rel})
			}
		}
	}
	return keys
}

// adjacencyPage is the prefix of an adjacency list that has been read. Clones of a cache share its slices, so they are
// replaced and never modified.
type adjacencyPage struct {
	edges []adjacencyEntry
	edgeStream
}

// isComplete reports whether edges holds the entire adjacency list.
func (p adjacencyPage) isComplete() bool { return p.isExhausted && len(p.bufferedEdges) == 0 }

// adjacencyEntry is an entry of an adjacency list.
type adjacencyEntry struct {
	neighbor uint32
	weight   float64
}

// newAdjacencyEntry converts edge, and numbers its neighbor. A lake stores weight 1 for an edge without a weight. That
// is reset to 0 for organizational relations such as ownership, so that they do not count as associations.
func (cache *subgraphCache) newAdjacencyEntry(edge lake.Edge) adjacencyEntry {
	if edge.Weight == 1 && propgraph.IsOrganizational(edge.Rel) {
		edge.Weight = 0
	}
	return adjacencyEntry{cache.internID(edge.Neighbor), edge.Weight}
}

// selectedEdge is an edge that was selected from an adjacency list that is not cached.
type selectedEdge struct {
	adjacencyKey
	adjacencyEntry
}

func newSubgraphCache(l *Lake, budget int) *subgraphCache {
	return &subgraphCache{
		lake: l, budget: budget, numbersByID: map[model.ID]uint32{}, numbersByText: map[string]uint32{}, records: map[uint32]*nodeRecord{},
		adjacency: map[adjacencyKey]adjacencyPage{},
	}
}

func (cache *subgraphCache) clone() *subgraphCache {
	return &subgraphCache{
		lake: cache.lake, budget: cache.budget, ids: slices.Clip(cache.ids),
		numbersByID: maps.Clone(cache.numbersByID), numbersByText: maps.Clone(cache.numbersByText),
		records: maps.Clone(cache.records), adjacency: maps.Clone(cache.adjacency), selectedEdges: slices.Clip(cache.selectedEdges),
	}
}

// internID returns the number of id, and assigns the next one if id is new.
func (cache *subgraphCache) internID(id model.ID) uint32 {
	n, found := cache.numbersByID[id]
	if !found {
		n, cache.ids = uint32(len(cache.ids)), append(cache.ids, id)
		cache.numbersByID[id] = n
	}
	return n
}

func (cache *subgraphCache) hasID(id model.ID) bool { _, found := cache.numbersByID[id]; return found }

// isIncomplete reports whether the adjacency list of key may have edges that are not cached.
func (cache *subgraphCache) isIncomplete(key adjacencyKey) bool {
	return !cache.adjacency[key].isComplete()
}

func (cache *subgraphCache) buildTruncation() catalog.Truncation {
	if cache.isTruncated {
		return catalog.Truncation{IsTruncated: true, Budget: cache.budget}
	}
	return catalog.Truncation{}
}
