package catalog

import (
	"context"

	"riffle/internal/sliceutil"
	"riffle/model"
)

// Backend is the storage behind a Catalog. A store's generation puts its whole graph in one catalog. A lake is too
// large for that: each of its catalogs holds the part that has been loaded, and a GraphLoader returns a catalog with more.
//
// A query that supports lakes either takes a RefSelection or ref texts, so that it cannot be called before its data is
// loaded, or reports what its catalog lacks, through GraphExtent. Catalog.Graph and its traversals see only the loaded part.
type Backend interface {
	GraphExtent
	GraphLoader
	NodeLister
	Prefetcher
}

// Capabilities is a bit set of the features that a back end supports.
type Capabilities uint8

// The capabilities.
const (
	// CanTraverse covers looking up a node by its ID and following its edges. Every back end has it.
	CanTraverse Capabilities = 1 << iota
	// HasFullGraph means that one catalog holds every node, with rank, search, usage, column lineage and notes.
	HasFullGraph

	// AllCapabilities is the set that a local store supports.
	AllCapabilities = CanTraverse | HasFullGraph
)

// Require returns an *UnsupportedError that names feature, unless c includes all of required.
func (c Capabilities) Require(required Capabilities, feature string) error {
	if c&required == required {
		return nil
	}
	return &UnsupportedError{Feature: feature}
}

// BackendInfo describes a back end's whole graph.
type BackendInfo struct {
	Capabilities   Capabilities
	NodeCount      int
	NodeBudget     int  // the maximum number of nodes that a traversal may reach; zero for no limit
	HasOnlyLineage bool // every edge is known to have the relation feeds
}

// Truncation describes what a result lacks because a back end was not read far enough. It is zero for a full graph.
type Truncation struct {
	// IsTruncated means that the traversal stopped at Budget nodes, so the result lacks some, and its counts are lower bounds.
	IsTruncated bool `json:"partial,omitempty"`
	Budget      int  `json:"budget,omitempty"`
	// MayHaveMore means that the edges at the requested depth were not read, so there may be nodes beyond it.
	MayHaveMore bool `json:"more_unknown,omitempty"`
}

// GraphExtent reports how much of the back end's graph one catalog holds.
type GraphExtent interface {
	Info() BackendInfo
	// KindCounts counts the back end's nodes by kind, in display order.
	KindCounts() []KindCount
	// Truncation reports whether the load that built the catalog stopped at its budget.
	Truncation() Truncation
	// Degree returns how many nodes are one step from n in the lineage. Unless exact, it is a lower bound.
	Degree(n model.NodeIndex, d model.Direction) (count int, exact bool)
	// EdgeCount returns how many edges n is known to have, of any relation but usage, in both directions.
	EdgeCount(n model.NodeIndex) int
	// HasAllNeighbors reports whether the catalog holds every node that is one step from n in the lineage.
	HasAllNeighbors(n model.NodeIndex, d model.Direction) bool
	// HasAllEdges reports whether the catalog holds every edge of n, of any relation.
	HasAllEdges(n model.NodeIndex) bool
	// HasPage reports whether the catalog holds everything that LoadPage would load for n.
	HasPage(n model.NodeIndex) bool
	// Resolve finds the ref that text names among the catalog's nodes.
	Resolve(text string) (Ref, error)
	// RefText returns a text that names ref in every later catalog of the back end.
	RefText(ref Ref) string
}

// RefSelection is a list of refs, and a catalog that holds what one query needs of them. That catalog shares the lifetime
// of the one that it was loaded from, so the caller does not close it.
type RefSelection struct {
	Catalog *Catalog
	Refs    []Ref // without duplicates
}

// SelectRefs resolves texts among the nodes that c already holds.
func SelectRefs(c *Catalog, texts ...string) (RefSelection, error) {
	refs, err := c.ResolveAll(texts)
	return RefSelection{c, refs}, err
}

// SelectNodes returns a selection of nodes of c, without columns.
func SelectNodes(c *Catalog, nodes []model.NodeIndex) RefSelection {
	return RefSelection{c, sliceutil.Map(nodes, func(n model.NodeIndex) Ref { return Ref{Node: n} })}
}

// PathSelection is two refs, and a catalog that holds the paths between them within ForwardBound and BackwardBound.
type PathSelection struct {
	Catalog                     *Catalog
	From, To                    Ref
	ForwardBound, BackwardBound SearchBound
}

// Reverse returns the selection of the paths from s.To to s.From.
func (s PathSelection) Reverse() PathSelection {
	return PathSelection{s.Catalog, s.To, s.From, s.BackwardBound, s.ForwardBound}
}

// SearchBound describes which paths a bidirectional search has loaded.
type SearchBound struct {
	IsExhaustive  bool // every path
	MaxPathLength int  // otherwise, every path of up to this many edges
}

// TraversalScope specifies the directions and depth of a traversal from a list of refs.
type TraversalScope struct {
	Directions []model.Direction // none for the refs alone
	MaxDepth   int               // zero for no limit
	// FollowsAnyRelation follows every edge in both directions, and not only lineage.
	FollowsAnyRelation bool
}

// GraphLoader loads the data that one query needs. Each returned catalog includes everything that the receiver's catalog
// holds.
type GraphLoader interface {
	// LoadRefs loads the nodes that texts name, and none of their edges.
	LoadRefs(ctx context.Context, texts ...string) (RefSelection, error)
	// LoadPage loads a node with its degrees, jobs, owners and other relations.
	LoadPage(ctx context.Context, text string) (RefSelection, error)
	// LoadEdges loads the edges of a node that request selects.
	LoadEdges(ctx context.Context, text string, request EdgeRequest) (RefSelection, error)
	// LoadPaths loads the paths between two nodes.
	LoadPaths(ctx context.Context, from, to string) (PathSelection, error)
	// LoadSubgraph loads the nodes in scope, and the lineage between them.
	LoadSubgraph(ctx context.Context, texts []string, scope TraversalScope) (RefSelection, error)
	// LoadSlice loads the nodes in scope, their owners and containers, and every edge between them.
	LoadSlice(ctx context.Context, texts []string, scope TraversalScope) (RefSelection, error)
	// LoadNeighborhoods loads the nodes within depth of nodes by any relation, and a margin around those.
	LoadNeighborhoods(ctx context.Context, nodes []model.NodeIndex, depth int) (RefSelection, error)
	// LoadNearbyEdges loads the edges of up to nodeLimit nodes within depth of nodes, by any relation.
	LoadNearbyEdges(ctx context.Context, nodes []model.NodeIndex, depth, nodeLimit int) (*Catalog, error)
	// LoadSummaries loads the fields that Catalog.BuildSummary needs for nodes.
	LoadSummaries(ctx context.Context, nodes []model.NodeIndex) (*Catalog, error)
}

// NodeLister runs the queries that each back end implements differently.
type NodeLister interface {
	// ListLineage lists the lineage of the nodes that texts name. It ignores request.From.
	ListLineage(ctx context.Context, texts []string, request LineageRequest, rows RowRange) (LineageListing, error)
	// SampleNodes draws random nodes that meet the request's criteria.
	SampleNodes(ctx context.Context, request SampleRequest) (SampleList, error)
}

// Prefetcher incrementally loads the data that a screen shows.
type Prefetcher interface {
	// NeedsFetch reports whether FetchNodes would load anything for request.
	NeedsFetch(request FetchRequest) bool
	// FetchNodes returns a catalog that also holds what requests name.
	FetchNodes(ctx context.Context, requests []FetchRequest) (*Catalog, error)
	// FetchedEdgeCount returns how many entries of n's lineage adjacency list in direction d have been read.
	FetchedEdgeCount(n model.NodeIndex, d model.Direction) int
	// FetchTree loads the lineage of root to depth, up to nodeLimit nodes.
	FetchTree(ctx context.Context, root Ref, d model.Direction, depth, nodeLimit int) (*Catalog, error)
}

// FetchRequest names a node's record, and the first EdgeCount of its edges in one direction.
type FetchRequest struct {
	Node                model.NodeIndex
	Direction           model.Direction
	EdgeCount           int
	IncludeAllRelations bool // fetch edges of every relation, not only lineage
}

// IsPartial reports whether the catalog is only the loaded part of its back end's graph.
func (c *Catalog) IsPartial() bool { return c.Backend.Info().Capabilities&HasFullGraph == 0 }
