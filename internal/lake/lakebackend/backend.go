// Package lakebackend implements catalog.Backend for a lake, which is too large to load completely.
//
// Each query clones a subgraphCache, reads the nodes and edges that it needs into the clone, and builds a new immutable
// catalog from it. Requests are batched into rounds, because latency dominates on object storage. A traversal stops at a
// budget of nodes, and its result then reports a catalog.Truncation.
package lakebackend

import (
	"slices"

	"riffle/internal/catalog"
	"riffle/internal/sliceutil"
	"riffle/model"
)

// Capabilities is the set that every lake supports.
const Capabilities = catalog.CanTraverse

// backend is the catalog.Backend of one catalog of a lake. It maps the catalog's nodes to the cache that the catalog
// was built from.
type backend struct {
	*subgraphCache
	catalog     *catalog.Catalog
	nodeNumbers []uint32 // the cache's number for each node index
}

// FromCatalog returns the lake that c is a part of, or nil.
func FromCatalog(c *catalog.Catalog) *Lake {
	if b, isLake := c.Backend.(*backend); isLake {
		return b.lake
	}
	return nil
}

func (b *backend) Info() catalog.BackendInfo {
	return catalog.BackendInfo{Capabilities: Capabilities, NodeCount: b.lake.NodeCount, NodeBudget: b.budget, HasOnlyLineage: len(b.lake.nonLineageRels) == 0}
}

func (b *backend) KindCounts() []catalog.KindCount { return slices.Clone(b.lake.KindCounts) }

func (b *backend) Truncation() catalog.Truncation { return b.buildTruncation() }

func (b *backend) Degree(n model.NodeIndex, d model.Direction) (count int, exact bool) {
	loaded := b.catalog.Graph.Adjacency(d).RowLen(n)
	if !b.isIncomplete(newLineageKey(b.nodeNumbers[n], d)) {
		return loaded, true
	}
	recorded, exact := b.lookupRecord(n).lineageDegree(d)
	return max(loaded, recorded), exact
}

func (b *backend) EdgeCount(n model.NodeIndex) int {
	return max(catalog.CountEdges(b.catalog, n), b.lookupRecord(n).edgeCount())
}

func (b *backend) HasAllNeighbors(n model.NodeIndex, d model.Direction) bool {
	if !b.isIncomplete(newLineageKey(b.nodeNumbers[n], d)) {
		return true
	}
	recorded, exact := b.lookupRecord(n).lineageDegree(d)
	return exact && recorded == b.catalog.Graph.Adjacency(d).RowLen(n)
}

func (b *backend) HasAllEdges(n model.NodeIndex) bool {
	if r := b.lookupRecord(n); r != nil && r.edgeCount() == catalog.CountEdges(b.catalog, n) {
		return true
	}
	return !slices.ContainsFunc(listAdjacencyKeys([]uint32{b.nodeNumbers[n]}, catalog.ListBothDirections(), b.lake.listRels()...), b.isIncomplete)
}

func (b *backend) HasPage(n model.NodeIndex) bool {
	_, upstreamExact := b.Degree(n, model.Upstream)
	_, downstreamExact := b.Degree(n, model.Downstream)
	return upstreamExact && downstreamExact && !slices.ContainsFunc(b.listPageKeys(b.nodeNumbers[n]), b.isIncomplete)
}

// Resolve accepts only an ID, or a text that a Loader method has looked up.
func (b *backend) Resolve(text string) (catalog.Ref, error) {
	number, found := b.numbersByText[text]
	if !found {
		number, found = b.numbersByID[model.ID(text)]
	}
	if !found {
		return catalog.Ref{}, &catalog.RefError{Ref: text, IsIDLookup: true}
	}
	return catalog.Ref{Node: b.findNodeIndex(b.catalog.Graph, number)}, nil
}

func (b *backend) RefText(ref catalog.Ref) string { return string(b.ids[b.nodeNumbers[ref.Node]]) }

// toNodeNumbers returns the cache's number of each node, without duplicates.
func (b *backend) toNodeNumbers(nodes []model.NodeIndex) []uint32 {
	var numbers orderedNodeSet
	numbers.add(sliceutil.Map(nodes, func(n model.NodeIndex) uint32 { return b.nodeNumbers[n] })...)
	return numbers.nodes
}

func (b *backend) lookupRecord(n model.NodeIndex) *nodeRecord { return b.records[b.nodeNumbers[n]] }
