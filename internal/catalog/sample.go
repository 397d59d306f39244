package catalog

import (
	"context"
	"encoding/binary"
	"math/rand/v2"
	"slices"

	"github.com/cespare/xxhash/v2"

	"riffle/internal/sliceutil"
	"riffle/model"
	"riffle/model/flatdata"
	"riffle/model/parallel"
)

// DefaultSampleSize is the default of SampleRequest.Size in the front ends.
const DefaultSampleSize = 10

// NewSeed returns a random seed that is short enough to retype.
func NewSeed() uint64 { return rand.Uint64N(1e9) }

// SampleRequest specifies a random sample of nodes.
type SampleRequest struct {
	Query                          string // a search query, usually with filters only
	Kinds                          []model.Kind
	UpstreamRange, DownstreamRange CountRange // the number of lineage neighbors
	DegreeRange                    CountRange // the number of edges, of any relation and direction
	Criteria                       []Criterion
	Size                           int // zero for all, shuffled
	Seed                           uint64
}

// SampleList is the JSON form of a sample. Its total counts all nodes that meet the criteria.
type SampleList struct {
	ResultList[Summary]
	Seed uint64 `json:"seed"`
	// IsPartial means that only ExaminedCount of a lake's nodes were examined, so the total is a lower bound.
	IsPartial     bool `json:"partial,omitempty"`
	ExaminedCount int  `json:"looked_at,omitempty"`

	Catalog *Catalog `json:"-"` // the catalog that the results' node indexes refer to
}

// drawSample selects the nodes whose IDs have the lowest hashes under the request's seed. A smaller sample is therefore
// a prefix of a larger one, and adding or removing other nodes changes it little.
func drawSample(ctx context.Context, c *Catalog, request SampleRequest) (SampleList, error) {
	results, err := c.FindTopHits(ctx, SearchRequest{Text: request.Query, Kinds: request.Kinds})
	if err != nil {
		return SampleList{}, err
	}
	matches := model.NewNodeSet(c.Len())
	for _, hit := range results.Hits {
		matches.Add(hit.Node)
	}
	sampleKeys := slices.Concat(parallel.MapChunks(c.Len(), func(start, end uint32) []flatdata.KeyedIndex {
		return computeSampleKeys(c, request, matches, start, end)
	})...)
	flatdata.SortByKey(sampleKeys)
	summaries := parallel.Map(sliceutil.Head(sampleKeys, request.Size), func(key flatdata.KeyedIndex) Summary { return c.BuildSummary(key.Index) })
	return SampleList{ResultList: ResultList[Summary]{len(sampleKeys), summaries}, Seed: request.Seed, Catalog: c}, nil
}

// computeSampleKeys returns the seeded hash of each node in [start, end) that is in matches and meets the request's other
// criteria.
func computeSampleKeys(c *Catalog, request SampleRequest, matches model.NodeSet, start, end model.NodeIndex) []flatdata.KeyedIndex {
	sampleKeys, hashInput := make([]flatdata.KeyedIndex, 0, end-start), binary.LittleEndian.AppendUint64(nil, request.Seed)
	var node model.Node
	for n := start; n < end; n++ {
		if !matches.Has(n) || !request.UpstreamRange.Contains(c.Graph.Upstream.RowLen(n)) || !request.DownstreamRange.Contains(c.Graph.Downstream.RowLen(n)) {
			continue
		}
		if request.DegreeRange != (CountRange{}) && !request.DegreeRange.Contains(computeTotalDegree(c, n)) {
			continue
		}
		if len(request.Criteria) > 0 {
			c.Graph.ReadNodeInto(n, &node)
		}
		if MatchesAll(request.Criteria, &node) {
			hashInput = append(hashInput[:8], c.Graph.IDs.At(n)...)
			sampleKeys = append(sampleKeys, flatdata.KeyedIndex{Key: xxhash.Sum64(hashInput), Index: n})
		}
	}
	return sampleKeys
}

// computeTotalDegree counts the edges of n as a lake does: each consumer is one edge, and a self-loop counts twice.
func computeTotalDegree(c *Catalog, n model.NodeIndex) int {
	degree := CountEdges(c, n) + c.Graph.Consumers.RowLen(n) + c.Graph.ConsumedResources.RowLen(n)
	var selfLoopRels []model.Rel
	for _, edge := range c.Graph.ListEdgesBetween(n, n) {
		selfLoopRels = sliceutil.AppendUnique(selfLoopRels, edge.Rel)
	}
	for _, link := range c.Graph.OutLinks.Row(n) {
		if link.Node == n {
			degree -= 2 // it is counted in selfLoopRels
		}
	}
	return degree + 2*len(selfLoopRels)
}
