package planted

import (
	"context"
	"math"
	"math/rand/v2"
	"time"

	"riffle/internal/analysis/subgraph"
	"riffle/internal/catalog"
	"riffle/internal/ingest"
	"riffle/model"
)

func newLogNormal(median, spread float64) func(*rand.Rand) float64 {
	return func(r *rand.Rand) float64 { return math.Ceil(median * math.Exp(spread*r.NormFloat64())) }
}

func newPareto(minimum, shape float64) func(*rand.Rand) float64 {
	return func(r *rand.Rand) float64 { return math.Floor(minimum / math.Pow(1-r.Float64(), 1/shape)) }
}

func newUniform(minimum, maximum float64) func(*rand.Rand) float64 {
	return func(r *rand.Rand) float64 { return minimum + (maximum-minimum)*r.Float64() }
}

func newUniformInt(maximum int) func(*rand.Rand) float64 {
	return func(r *rand.Rand) float64 { return float64(1 + r.IntN(maximum)) }
}

// ListTuningSettings returns the graph types that the search was tuned on.
func ListTuningSettings() []GeneratorSettings {
	return []GeneratorSettings{
		{"counts", 3, 50, 0.2, 0.9, false, 0.2, 3, newLogNormal(12, 0.8), newUniformInt(2), newPareto(20, 2)},
		{"heavy tail", 3, 50, 0.2, 0.9, false, 0.2, 3, newPareto(2, 1.2), newUniformInt(1), newPareto(8, 2)},
		{"sparse", 3, 50, 0.08, 0.25, false, 0.4, 3, newLogNormal(20, 1), newUniformInt(3), newPareto(40, 2)},
		{"no weights", 5, 50, 0.5, 0.9, false, 0.2, 2, nil, nil, nil},
	}
}

// ListHeldOutSettings returns graph types that were not used for tuning.
func ListHeldOutSettings() []GeneratorSettings {
	return []GeneratorSettings{
		{"large and sparse", 20, 50, 0.1, 0.2, false, 0.3, 3, newPareto(4, 1.5), newUniformInt(2), newPareto(15, 2)},
		{"small", 3, 6, 0.3, 1, false, 0.3, 3, newLogNormal(10, 0.6), newUniformInt(2), newPareto(12, 2)},
		{"wide spread", 3, 50, 0.15, 0.7, false, 0.1, 3, newLogNormal(30, 1.5), newUniformInt(3), newPareto(100, 2)},
		{"probabilities", 3, 30, 0.2, 0.8, false, 0.2, 3, newUniform(0.55, 1), newUniform(0.02, 0.3), newUniform(0.8, 1)},
		{"no triangles", 4, 50, 0.3, 0.9, true, 0.2, 3, newLogNormal(8, 0.7), newUniformInt(2), newPareto(15, 2)},
		{"no weights, small", 3, 12, 0.5, 1, false, 0.3, 1, nil, nil, nil},
		{"no weights, wide joins", 8, 50, 0.4, 0.8, false, 0.1, 3, nil, nil, nil},
	}
}

// BuildCatalog imports a graph into memory.
func (g *Graph) BuildCatalog() (*catalog.Catalog, error) {
	builder := new(model.Builder)
	for i := range g.Edges {
		builder.AddEdge(&g.Edges[i])
	}
	source, err := model.Finalize(model.SourceInfo{Name: g.Name}, builder)
	if err != nil {
		return nil, err
	}
	return ingest.BuildCatalog([]*model.Source{source}, ingest.Settings{}, time.Time{})
}

// DetectionScore counts the planted edges, the reported edges, and those that are both.
type DetectionScore struct{ PlantedCount, ReportedCount, TruePositiveCount int }

// Precision returns the share of the edges reported that were planted.
func (s DetectionScore) Precision() float64 {
	return float64(s.TruePositiveCount) / float64(s.ReportedCount)
}

// Recall returns the share of the planted edges that were reported.
func (s DetectionScore) Recall() float64 {
	return float64(s.TruePositiveCount) / float64(s.PlantedCount)
}

// ComputeScore queries c for the weak bridges around every node, and compares them with the planted ones.
func (g *Graph) ComputeScore(c *catalog.Catalog) DetectionScore {
	score := DetectionScore{PlantedCount: len(g.PlantedEdges)}
	var nodes []model.NodeIndex
	for n := range model.NodeIndex(c.Len()) {
		nodes = append(nodes, n)
	}
	// A catalog in memory has nothing to load, so this cannot fail.
	neighborhoods, _ := subgraph.LoadNeighborhoods(context.Background(), catalog.SelectNodes(c, nodes), subgraph.DefaultBridgeDepth)
	for _, join := range neighborhoods.FindBridges().Results {
		for _, edge := range join.Edges {
			score.ReportedCount++
			if g.PlantedEdges[makeEdgeKey(edge.Endpoints[0].ID, edge.Endpoints[1].ID)] {
				score.TruePositiveCount++
			}
		}
	}
	return score
}
