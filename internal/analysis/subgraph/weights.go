package subgraph

import (
	"math"
	"slices"

	"riffle/internal/catalog"
)

// WeightMeasure says what an edge's weight measures.
type WeightMeasure string

// The weight measures. A subgraph uses the first for which it has data.
const (
	MeasureDeclaredWeight WeightMeasure = "stated weight"
	MeasureRankFlow       WeightMeasure = "rank flow" // the reader's rank, shared among its inputs; it needs usage
	MeasureColumnCount    WeightMeasure = "column count"
)

func assignWeights(c *catalog.Catalog, s *Subgraph) {
	switch {
	case slices.ContainsFunc(s.Edges, func(e GraphEdge) bool { return e.Weight > 0 }):
		s.WeightMeasure = MeasureDeclaredWeight
	case !c.HasUsage() && slices.ContainsFunc(s.Edges, func(e GraphEdge) bool { return e.columnCount > 0 }):
		s.WeightMeasure = MeasureColumnCount
	default:
		s.WeightMeasure = MeasureRankFlow
	}
	for i := range s.Edges {
		e := &s.Edges[i]
		if s.WeightMeasure == MeasureColumnCount {
			e.Weight = float64(e.columnCount)
		} else if s.WeightMeasure == MeasureRankFlow && e.From != e.To {
			reader := &s.Nodes[e.To]
			e.Weight = reader.Rank / float64(c.Graph.Upstream.RowLen(reader.Node))
		}
	}
	s.normalizeWeights()
}

func (s *Subgraph) normalizeWeights() {
	minWeight, maxWeight := math.Inf(1), 0.0
	for _, e := range s.Edges {
		minWeight, maxWeight = min(minWeight, max(0, e.Weight)), max(maxWeight, e.Weight)
	}
	// The square root keeps one very heavy edge from making all the others look alike.
	if span := math.Sqrt(maxWeight) - math.Sqrt(minWeight); span > math.Sqrt(maxWeight)/100 {
		for i, e := range s.Edges {
			s.Edges[i].NormalizedWeight = (math.Sqrt(max(0, e.Weight)) - math.Sqrt(minWeight)) / span
		}
	}
}

// IsHeavy reports whether e is in the heavier half of the weight range, for diagrams with only two line widths.
func (e *GraphEdge) IsHeavy() bool { return e.NormalizedWeight > 0.5 }
