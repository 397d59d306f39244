package catalog

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"riffle/internal/sliceutil"
	"riffle/model"
)

// fullGraphBackend is the Backend of a catalog that holds its whole graph: a store's generation, or one built in memory.
// It has nothing to load, so each GraphLoader method only resolves refs.
type fullGraphBackend struct{ catalog *Catalog }

func (b fullGraphBackend) Info() BackendInfo {
	return BackendInfo{Capabilities: AllCapabilities, NodeCount: b.catalog.Len()}
}

func (b fullGraphBackend) KindCounts() []KindCount {
	counts := sliceutil.Map(b.catalog.Graph.Kinds, func(kind model.KindRange) KindCount { return KindCount{kind.Kind, kind.Len()} })
	slices.SortStableFunc(counts, func(a, b KindCount) int { return cmp.Compare(GetKindSortKey(a.Kind), GetKindSortKey(b.Kind)) })
	return counts
}

func (fullGraphBackend) Truncation() Truncation { return Truncation{} }

func (b fullGraphBackend) Degree(n model.NodeIndex, d model.Direction) (count int, exact bool) {
	return b.catalog.Graph.Adjacency(d).RowLen(n), true
}

func (b fullGraphBackend) EdgeCount(n model.NodeIndex) int { return CountEdges(b.catalog, n) }

func (fullGraphBackend) HasAllNeighbors(model.NodeIndex, model.Direction) bool { return true }

func (fullGraphBackend) HasAllEdges(model.NodeIndex) bool { return true }

func (fullGraphBackend) HasPage(model.NodeIndex) bool { return true }

func (b fullGraphBackend) Resolve(text string) (Ref, error) { return resolveByName(b.catalog, text) }

func (b fullGraphBackend) RefText(ref Ref) string {
	return strings.TrimSuffix(string(b.catalog.Graph.ID(ref.Node))+"#"+ref.Column, "#")
}

func (b fullGraphBackend) LoadRefs(_ context.Context, texts ...string) (RefSelection, error) {
	return SelectRefs(b.catalog, texts...)
}

func (b fullGraphBackend) LoadPage(_ context.Context, text string) (RefSelection, error) {
	return SelectRefs(b.catalog, text)
}

func (b fullGraphBackend) LoadEdges(_ context.Context, text string, _ EdgeRequest) (RefSelection, error) {
	return SelectRefs(b.catalog, text)
}

func (b fullGraphBackend) LoadPaths(_ context.Context, from, to string) (PathSelection, error) {
	endpoints, err := b.catalog.ResolveAll([]string{from, to})
	if err != nil {
		return PathSelection{}, err
	}
	exhaustive := SearchBound{IsExhaustive: true}
	return PathSelection{b.catalog, endpoints[0], endpoints[len(endpoints)-1], exhaustive, exhaustive}, nil
}

func (b fullGraphBackend) LoadSubgraph(_ context.Context, texts []string, _ TraversalScope) (RefSelection, error) {
	return SelectRefs(b.catalog, texts...)
}

func (b fullGraphBackend) LoadSlice(_ context.Context, texts []string, _ TraversalScope) (RefSelection, error) {
	return SelectRefs(b.catalog, texts...)
}

func (b fullGraphBackend) LoadNeighborhoods(_ context.Context, nodes []model.NodeIndex, _ int) (RefSelection, error) {
	return SelectNodes(b.catalog, nodes), nil
}

func (b fullGraphBackend) LoadNearbyEdges(context.Context, []model.NodeIndex, int, int) (*Catalog, error) {
	return b.catalog, nil
}

func (b fullGraphBackend) LoadSummaries(context.Context, []model.NodeIndex) (*Catalog, error) {
	return b.catalog, nil
}

func (b fullGraphBackend) ListLineage(_ context.Context, texts []string, request LineageRequest, rows RowRange) (LineageListing, error) {
	return listLineage(b.catalog, texts, request, rows)
}

func (b fullGraphBackend) SampleNodes(ctx context.Context, request SampleRequest) (SampleList, error) {
	return drawSample(ctx, b.catalog, request)
}

func (fullGraphBackend) NeedsFetch(FetchRequest) bool { return false }

func (b fullGraphBackend) FetchNodes(context.Context, []FetchRequest) (*Catalog, error) {
	return b.catalog, nil
}

func (b fullGraphBackend) FetchedEdgeCount(n model.NodeIndex, d model.Direction) int {
	return b.catalog.Graph.Adjacency(d).RowLen(n)
}

func (b fullGraphBackend) FetchTree(context.Context, Ref, model.Direction, int, int) (*Catalog, error) {
	return b.catalog, nil
}
