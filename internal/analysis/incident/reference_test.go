package incident_test

import (
	"slices"
	"testing"

	"riffle/internal/analysis/incident"
	"riffle/internal/catalog"
	"riffle/internal/testutil/graphtest"
	"riffle/model"
)

func TestImpactMatchesReference(t *testing.T) {
	graphtest.ForEachRandomGraph(t, func(g *graphtest.RandomGraph) {
		impact, distances := incident.AnalyzeImpact(g.Catalog, incident.ImpactRequest{BrokenRefs: g.ListRootRefs()}), g.ComputeDistances(g.Roots, nil)
		reached, people := 0, map[int]bool{}
		for n, distance := range distances {
			if distance < graphtest.UnreachableDistance {
				reached++
				for _, person := range g.Users[n] {
					people[person] = true
				}
			}
		}
		graphtest.AssertEqual(t, len(impact.AffectedNodes), reached-len(g.Roots))
		graphtest.AssertEqual(t, len(impact.Consumers), len(people))
		for i, node := range impact.AffectedNodes {
			graphtest.AssertEqual(t, int(node.Depth), distances[g.NodeNumber(node.Node)])
			graphtest.AssertEqual(t, int(node.PeopleCount), len(g.Users[g.NodeNumber(node.Node)]))
			if before := impact.AffectedNodes[max(0, i-1)]; before.PeopleCount < node.PeopleCount || before.PeopleCount == node.PeopleCount && g.Graph.Rank.At(before.Node) < g.Graph.Rank.At(node.Node) {
				t.Fatalf("out of order: %v", impact.AffectedNodes)
			}
			path := impact.BuildPathTo(node)
			assertPath(g, path, int(node.Depth))
			graphtest.AssertEqual(t, distances[g.NodeNumber(path[0].Node)], 0)
			graphtest.AssertEqual(t, path[node.Depth].Node, node.Node)
		}
	})
}

func assertPath(g *graphtest.RandomGraph, path []catalog.LineageStep, steps int) {
	g.T.Helper()
	graphtest.AssertEqual(g.T, len(path), steps+1)
	for i, step := range path[1:] {
		if g.Ops[[2]int{g.NodeNumber(path[i].Node), g.NodeNumber(step.Node)}] == 0 {
			g.T.Fatalf("%s is not a path in %v", g.FormatSteps(path), g.Ops)
		}
	}
}

func TestPathsMatchReference(t *testing.T) {
	graphtest.ForEachRandomGraph(t, func(g *graphtest.RandomGraph) {
		paths, distance := incident.FindPaths(g.SelectPathEndpoints(g.ResolveRef("t0"), g.ResolveRef("t1")), 3), g.ComputeDistances([]int{0}, nil)[1]
		if distance == graphtest.UnreachableDistance {
			graphtest.AssertEqual(t, len(paths.Routes), 0)
			graphtest.AssertEqual(t, paths.HasReversePath, g.ComputeDistances([]int{1}, nil)[0] < graphtest.UnreachableDistance)
			return
		}
		assertPath(g, paths.Routes[0], distance)
		for _, route := range paths.Routes {
			assertPath(g, route, len(route)-1)
			graphtest.AssertEqual(t, g.Name(route[0].Node)+g.Name(route[len(route)-1].Node), "t0t1")
		}
		for n := 2; n < g.NodeCount; n++ {
			distancesWithoutNode := g.ComputeDistances([]int{0}, func(_, to int, _ model.Op) bool { return to != n })
			graphtest.AssertEqual(t, slices.Contains(paths.CriticalNodes, g.ResolveRef(g.NodeName(n)).Node), distancesWithoutNode[1] == graphtest.UnreachableDistance)
		}
	})
}

func TestRerunPlanMatchesReference(t *testing.T) {
	graphtest.ForEachRandomGraph(t, func(g *graphtest.RandomGraph) {
		distances := g.ComputeDistances(g.Roots, nil)
		isDependency := func(from, to int, op model.Op) bool {
			return distances[from] < graphtest.UnreachableDistance && (op != model.OpReadDelta || g.ComputeDistances([]int{to}, nil)[from] == graphtest.UnreachableDistance)
		}
		isReachable := func(from, to int) bool {
			return g.ComputeDistances([]int{from}, isDependency)[to] < graphtest.UnreachableDistance
		}
		expected := make([]int, g.NodeCount)
		for range g.NodeCount {
			for a := range g.NodeCount {
				for b := range g.NodeCount {
					if isReachable(a, b) && !isReachable(b, a) {
						expected[b] = max(expected[b], expected[a]+1)
					}
				}
			}
		}
		plan := incident.PlanReruns(g.Catalog, g.ListRootRefs())
		graphtest.AssertEqual(t, plan.Len(), len(slices.DeleteFunc(slices.Clone(distances), func(d int) bool { return d == graphtest.UnreachableDistance })))
		for stage, reruns := range plan.Stages {
			for i, rerun := range reruns {
				n := g.NodeNumber(rerun.Node)
				graphtest.AssertEqual(t, stage, expected[n])
				graphtest.AssertEqual(t, g.Graph.ViewCounts.At(reruns[max(0, i-1)].Node) >= g.Graph.ViewCounts.At(rerun.Node), true)
				for _, other := range slices.Delete(slices.Clone(reruns), i, i+1) {
					graphtest.AssertEqual(t, rerun.CycleNumber > 0 && rerun.CycleNumber == other.CycleNumber, isReachable(n, g.NodeNumber(other.Node)))
				}
			}
		}
	})
}

func TestWhatIfMatchesReference(t *testing.T) {
	graphtest.ForEachRandomGraph(t, func(g *graphtest.RandomGraph) {
		var unaffected []int
		for n, distance := range g.ComputeDistances(g.Roots, nil) {
			if distance == graphtest.UnreachableDistance {
				unaffected = append(unaffected, n)
			}
		}
		distancesFromUnaffected := g.ComputeDistances(unaffected, func(_, to int, _ model.Op) bool { return !slices.Contains(g.Roots, to) })
		effects := incident.AnalyzeWhatIf(g.Fixture.Catalog, g.ListRootRefs()).Effects
		graphtest.AssertEqual(t, len(effects), g.NodeCount-len(unaffected)-len(g.Roots))
		for _, effect := range effects {
			graphtest.AssertEqual(t, effect.Loss == incident.LossAll, distancesFromUnaffected[g.NodeNumber(effect.Node)] == graphtest.UnreachableDistance)
		}
	})
}

func TestLineageAndReachMatchReference(t *testing.T) {
	graphtest.ForEachRandomGraph(t, func(g *graphtest.RandomGraph) {
		distances := g.ComputeDistances([]int{0}, nil)
		countWithinDepth := func(depth int) int {
			return len(slices.DeleteFunc(slices.Clone(distances), func(d int) bool { return d == 0 || d > depth }))
		}
		lineage := g.TraverseLineage(catalog.LineageRequest{Roots: g.ResolveRefs("t0"), MaxDepth: 2})
		graphtest.AssertEqual(t, len(lineage.Steps), countWithinDepth(2))
		graphtest.AssertEqual(t, lineage.HasMore, countWithinDepth(3) > countWithinDepth(2))
		for _, step := range lineage.Steps {
			graphtest.AssertEqual(t, step.Depth, distances[g.NodeNumber(step.Node)])
		}
		graphtest.AssertEqual(t, g.CountReachable(g.ResolveRef("t0").Node, model.Downstream), countWithinDepth(g.NodeCount))
		graphtest.AssertEqual(t, len(g.ListSteps(g.ResolveRef("t0"), model.Downstream)), countWithinDepth(1))
		graphtest.AssertEqual(t, incident.AnalyzeImpact(g.Fixture.Catalog, incident.ImpactRequest{BrokenRefs: g.ResolveRefs("t0"), Depth: 2}).HasMore, lineage.HasMore)
	})
}
