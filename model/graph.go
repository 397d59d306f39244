package model

import (
	"cmp"
	"math"
	"slices"
	"sort"
	"strconv"
	"strings"
	"time"

	"github.com/cespare/xxhash/v2"

	"riffle/model/flatdata"
)

// NodeIndex is a node's index in one Graph. Nodes are sorted by ID, so the nodes of a kind are contiguous.
type NodeIndex = uint32

// NoNode is the NodeIndex of an ID that is not in the graph.
const NoNode NodeIndex = math.MaxUint32

// Graph is the immutable result of merging and ranking all sources. Its arrays hold what listing and traversal need; a
// node's other fields are decoded from the sources' records on demand.
type Graph struct {
	Sources      []*Source       `json:"sources"` // sorted by name
	UsageWindows []UsageWindow   `json:"windows"` // of each source
	Coverage     []UsageCoverage `json:"coverage"`
	Kinds        []KindRange     `json:"kinds"`
	Rels         []Rel           `json:"rels"`
	HasPageViews bool            `json:"browsed,omitempty"` // PageViewers and ViewedPages are present

	IDs                  flatdata.StringTable           `json:"-"`
	Names                flatdata.StringTable           `json:"-"`
	Flags                flatdata.Array[Flags]          `json:"-"`
	UpdateTimes          flatdata.Array[int64]          `json:"-"` // Unix seconds; zero if unknown
	Members              flatdata.Rows[NodeMember]      `json:"-"` // in priority order
	NodeByLocalID        []flatdata.Array[NodeIndex]    `json:"-"` // for each source, the node of each local ID
	NameBuckets          flatdata.Rows[NodeIndex]       `json:"-"` // indexed by HashNameToBucket of each alias and last name part
	AmbiguousMatches     flatdata.Array[AmbiguousMatch] `json:"-"`
	Downstream, Upstream flatdata.Rows[NodeIndex]       `json:"-"` // distinct feeds pairs, without self-loops; sorted
	DownstreamOps        flatdata.Array[Op]             `json:"-"` // parallel to Downstream.Values
	OutLinks, InLinks    flatdata.Rows[Link]            `json:"-"` // every other relation; sorted by Rel, then Node

	Consumers         flatdata.Rows[UsageTotal] `json:"-"` // the users of each resource in the usage window, by descending count
	ConsumedResources flatdata.Rows[UsageTotal] `json:"-"` // the resources that each user consumed in the usage window
	ViewCounts        flatdata.Array[uint64]    `json:"-"` // for each resource, the sum of the counts in Consumers

	// PageViewers and ViewedPages correspond to Consumers and ConsumedResources for page views in riffle itself, which
	// affect only rank.
	PageViewers, ViewedPages flatdata.Rows[UsageTotal] `json:"-"`

	Rank               flatdata.Array[float64]   `json:"-"`
	NodesByRank        flatdata.Array[NodeIndex] `json:"-"` // highest first; ties by ID
	RankOrdinals       flatdata.Array[uint32]    `json:"-"` // each node's index in NodesByRank
	NodesByKindAndRank flatdata.Array[NodeIndex] `json:"-"` // each KindRange in rank order

	Notes NoteCollection `json:"-"` // already applied to Node, ReadNodeInto, Flags and the edges above
}

// KindRange is the index range [Start, End) of the nodes of one kind.
type KindRange struct {
	Kind  Kind      `json:"kind"`
	Start NodeIndex `json:"lo"`
	End   NodeIndex `json:"hi"`
}

// Len returns the number of nodes of the kind.
func (r KindRange) Len() int { return int(r.End - r.Start) }

// Contains reports whether a node is of the kind.
func (r KindRange) Contains(n NodeIndex) bool { return r.Start <= n && n < r.End }

// NodeMember identifies a node within one source. A node that is merged from several IDs has a member for each.
type NodeMember struct {
	LocalID     uint32
	SourceIndex uint16
	IsReplica   bool // the ID is a copy of the node in another location
	_           uint8
}

// MaxSources is the maximum number of sources in a graph.
const MaxSources = math.MaxUint16

// AmbiguousMatch is a pair of nodes that may be the same entity but were not merged. LessSpecificNode has the shorter name or the
// less complete location.
type AmbiguousMatch struct{ LessSpecificNode, Candidate NodeIndex }

// Link is the other end of an edge, and its relation as an index into Graph.Rels.
type Link struct {
	Node NodeIndex
	Rel  uint32
}

// VisitSections calls visit with each array of the graph and of its sources.
func (g *Graph) VisitSections(visit flatdata.SectionVisitor) {
	if g.NodeByLocalID == nil {
		g.NodeByLocalID = make([]flatdata.Array[NodeIndex], len(g.Sources))
	}
	for i, source := range g.Sources {
		visitSource := visit.WithPrefix("source/" + strconv.Itoa(i))
		source.VisitSections(visitSource)
		visitSource("nodes", &g.NodeByLocalID[i])
	}
	g.IDs.VisitSections(visit.WithPrefix("ids"))
	g.Names.VisitSections(visit.WithPrefix("names"))
	g.Members.VisitSections(visit.WithPrefix("members"))
	g.NameBuckets.VisitSections(visit.WithPrefix("called"))
	g.Downstream.VisitSections(visit.WithPrefix("down"))
	g.Upstream.VisitSections(visit.WithPrefix("up"))
	g.OutLinks.VisitSections(visit.WithPrefix("out"))
	g.InLinks.VisitSections(visit.WithPrefix("in"))
	g.Consumers.VisitSections(visit.WithPrefix("consumers"))
	g.ConsumedResources.VisitSections(visit.WithPrefix("uses"))
	if g.HasPageViews {
		g.PageViewers.VisitSections(visit.WithPrefix("openers"))
		g.ViewedPages.VisitSections(visit.WithPrefix("opened"))
	}
	g.Notes.compactedSegment.visitSections(visit.WithPrefix("notes"))
	visit("flags", &g.Flags)
	visit("updated", &g.UpdateTimes)
	visit("doubts", &g.AmbiguousMatches)
	visit("down/ops", &g.DownstreamOps)
	visit("views", &g.ViewCounts)
	visit("rank", &g.Rank)
	visit("rank/order", &g.NodesByRank)
	visit("rank/position", &g.RankOrdinals)
	visit("rank/kinds", &g.NodesByKindAndRank)
}

// Len returns the number of nodes.
func (g *Graph) Len() int { return g.IDs.Len() }

// EdgeCount returns the number of distinct edges, counting one for each pair of user and resource in the usage window.
func (g *Graph) EdgeCount() int {
	return g.Downstream.Values.Len() + g.OutLinks.ValueCount() + g.Consumers.Values.Len()
}

// ID returns a copy of the canonical ID of node n.
func (g *Graph) ID(n NodeIndex) ID { return ID(strings.Clone(g.IDs.At(n))) }

// Name returns a copy of a node's name.
func (g *Graph) Name(n NodeIndex) string { return strings.Clone(g.Names.At(n)) }

// UpdatedAt returns when a node last changed, or the zero time.
func (g *Graph) UpdatedAt(n NodeIndex) time.Time {
	if seconds := g.UpdateTimes.At(n); seconds != 0 {
		return time.Unix(seconds, 0).UTC()
	}
	return time.Time{}
}

// FindRangeOfNode returns the range of the kind of node n.
func (g *Graph) FindRangeOfNode(n NodeIndex) KindRange {
	return g.Kinds[sort.Search(len(g.Kinds), func(i int) bool { return n < g.Kinds[i].End })]
}

// FindKindRange returns the range of the nodes of kind, which may be empty.
func (g *Graph) FindKindRange(kind Kind) KindRange {
	if i := slices.IndexFunc(g.Kinds, func(r KindRange) bool { return r.Kind == kind }); i >= 0 {
		return g.Kinds[i]
	}
	return KindRange{Kind: kind}
}

// Find returns the node that has id in any source.
func (g *Graph) Find(id ID) (NodeIndex, bool) {
	if id == "" { // the Via of most edges; avoid searching every source for it
		return NoNode, false
	}
	if n, found := g.IDs.Search(string(id)); found {
		return n, true
	}
	for i, source := range g.Sources {
		if localID, found := source.IDs.Search(string(id)); found {
			n := g.NodeByLocalID[i].At(localID)
			return n, n != NoNode
		}
	}
	return NoNode, false
}

// HashNameToBucket returns the row of Graph.NameBuckets, which has bucketCount rows, that lists the nodes with name as an
// alias or last name part.
func HashNameToBucket(name string, bucketCount int) uint32 {
	return uint32(xxhash.Sum64String(strings.ToLower(name)) % uint64(bucketCount))
}

// FindNameCandidates returns every node that has name as an alias or as the last part of its name, ignoring case. Hash
// collisions add a few nodes that do not.
func (g *Graph) FindNameCandidates(name string) []NodeIndex {
	if g.NameBuckets.Len() == 0 {
		return nil
	}
	return g.NameBuckets.Row(HashNameToBucket(name, g.NameBuckets.Len()))
}

// FilterLinks returns the nodes of those links whose relation is rel. links must be a row of OutLinks or InLinks.
func (g *Graph) FilterLinks(links []Link, rel Rel) []NodeIndex {
	var nodes []NodeIndex
	index := slices.Index(g.Rels, rel)
	first := sort.Search(len(links), func(i int) bool { return int(links[i].Rel) >= index })
	for _, link := range links[first:] {
		if int(link.Rel) != index {
			break
		}
		nodes = append(nodes, link.Node)
	}
	return nodes
}

// SortByRank puts nodes in rank order, highest first.
func (g *Graph) SortByRank(nodes []NodeIndex) {
	if len(nodes) < 256 {
		slices.SortFunc(nodes, func(a, b NodeIndex) int { return cmp.Compare(g.RankOrdinals.At(a), g.RankOrdinals.At(b)) })
		return
	}
	position, keyed := g.RankOrdinals.All(), make([]flatdata.KeyedIndex, len(nodes))
	for i, n := range nodes {
		keyed[i] = flatdata.KeyedIndex{Key: uint64(position[n]), Index: n}
	}
	flatdata.SortByKey(keyed)
	for i := range keyed {
		nodes[i] = keyed[i].Index
	}
}

// ComputeRankPosition returns, among the nodes of n's kind, how many rank above n, how many have the same rank (including n), and
// how many there are in total.
func (g *Graph) ComputeRankPosition(n NodeIndex) (above, tied, total int) {
	kind, rank := g.FindRangeOfNode(n), g.Rank.At(n)
	rankAt := func(i int) float64 { return g.Rank.At(g.NodesByKindAndRank.At(kind.Start + uint32(i))) }
	above = sort.Search(kind.Len(), func(i int) bool { return rankAt(i) <= rank })
	return above, sort.Search(kind.Len(), func(i int) bool { return rankAt(i) < rank }) - above, kind.Len()
}

// Arc is a directed edge between two node indexes, or between two vertices of a Digraph.
type Arc struct{ From, To uint32 }
