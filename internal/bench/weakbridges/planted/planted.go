// Package planted generates identity graphs with false joins at known positions, and scores the search for them.
package planted

import (
	"fmt"
	"math"
	"math/rand/v2"

	"riffle/model"
)

// GeneratorSettings describe the people in a graph. Each has a cluster of identifiers.
type GeneratorSettings struct {
	Name                           string
	MinClusterSize, MaxClusterSize int     // identifiers in a cluster
	MinDensity, MaxDensity         float64 // the probability of each edge in addition to the ring that connects a cluster
	IsBipartite                    bool    // edges only join two classes of identifier, so there are no triangles
	PendantProbability             float64 // the probability that an identifier has a chain of pendant nodes
	MaxFalseJoinEdges              int

	// DrawWeight draws the weight of a true edge, DrawFalseWeight that of a false or pendant edge, and DrawBridgeWeight that of a true
	// bridge. An unweighted graph leaves all three nil and has no true bridges, which would be indistinguishable from false ones.
	DrawWeight, DrawFalseWeight, DrawBridgeWeight func(*rand.Rand) float64
}

// Graph is a generated graph.
type Graph struct {
	Edges        []model.Edge
	PlantedEdges map[[2]model.ID]bool // each false edge, with the lesser id first

	GeneratorSettings
	random    *rand.Rand
	nodeCount int
}

// GenerateGraph returns a graph of groupCount groups. A group is one person, or two to five falsely joined in a chain or a ring.
func GenerateGraph(settings GeneratorSettings, seed uint64, groupCount int) *Graph {
	g := &Graph{PlantedEdges: map[[2]model.ID]bool{}, GeneratorSettings: settings, random: rand.New(rand.NewPCG(seed, 1))}
	for range groupCount {
		people := make([][]model.ID, 1+g.random.IntN(5))
		for i := range people {
			people[i] = g.generatePerson()
			if i > 0 {
				g.addFalseJoin(people[i-1], people[i])
			}
		}
		if len(people) > 2 && g.random.IntN(2) == 0 {
			g.addFalseJoin(people[0], people[len(people)-1])
		}
	}
	return g
}

// generatePerson returns the identifiers of one person: a cluster, and sometimes a second one behind a heavy true bridge.
func (g *Graph) generatePerson() []model.ID {
	ids := g.generateCluster()
	if g.DrawBridgeWeight != nil && g.random.IntN(4) == 0 {
		other := g.generateCluster()
		g.addEdge(g.pickID(ids), g.pickID(other), g.DrawBridgeWeight)
		return append(ids, other...)
	}
	return ids
}

func (g *Graph) generateCluster() []model.ID {
	// Sizes are log-uniform, so most clusters are small.
	size := int(float64(g.MinClusterSize) * math.Pow(float64(g.MaxClusterSize+1)/float64(g.MinClusterSize), g.random.Float64()))
	if g.IsBipartite {
		size += size % 2
	}
	ids, density := make([]model.ID, size), g.MinDensity+(g.MaxDensity-g.MinDensity)*g.random.Float64()
	for i := range ids {
		ids[i] = g.generateID()
	}
	for i, id := range ids {
		for j := range i {
			if isRingEdge := j == i-1 || j == 0 && i == size-1; isRingEdge || (!g.IsBipartite || (i-j)%2 == 1) && g.random.Float64() < density {
				g.addEdge(id, ids[j], g.DrawWeight)
			}
		}
		for probability := g.PendantProbability; g.random.Float64() < probability; probability = 0.3 {
			pendant := g.generateID()
			g.addEdge(id, pendant, g.DrawFalseWeight)
			id = pendant
		}
	}
	return ids
}

// generateID returns an ID with a random prefix, so that the order of IDs does not reveal the clusters.
func (g *Graph) generateID() model.ID {
	g.nodeCount++
	kind := [...]model.Kind{"email", "cookie", "device", "phone"}[g.random.IntN(4)]
	return model.NewID(kind, fmt.Sprintf("%04x-%d", g.random.IntN(1<<16), g.nodeCount))
}

func (g *Graph) pickID(ids []model.ID) model.ID { return ids[g.random.IntN(len(ids))] }

func (g *Graph) addFalseJoin(a, b []model.ID) {
	for range 1 + g.random.IntN(g.MaxFalseJoinEdges) {
		if from, to := g.pickID(a), g.pickID(b); !g.PlantedEdges[makeEdgeKey(from, to)] {
			g.PlantedEdges[makeEdgeKey(from, to)] = true
			g.addEdge(from, to, g.DrawFalseWeight)
		}
	}
}

func makeEdgeKey(a, b model.ID) [2]model.ID { return [2]model.ID{min(a, b), max(a, b)} }

// addEdge adds an edge in a random direction. One in five becomes two parallel edges that share the weight.
func (g *Graph) addEdge(a, b model.ID, drawWeight func(*rand.Rand) float64) {
	parts, weight := 1+g.random.IntN(5)/4, 0.0
	if drawWeight != nil {
		weight = drawWeight(g.random)
	}
	for range parts {
		if g.random.IntN(2) == 0 {
			a, b = b, a
		}
		g.Edges = append(g.Edges, model.Edge{From: a, Rel: [...]model.Rel{model.RelFeeds, "seen_with"}[g.random.IntN(2)], To: b, Weight: weight / float64(parts)})
	}
}
