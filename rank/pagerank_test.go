package rank_test

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"riffle/importer/importertest"
	"riffle/importer/merge"
	"riffle/model"
	"riffle/rank"
)

var today = model.DayOf(importertest.Now)

type testEdge struct {
	From model.ID
	Rel  model.Rel
	To   model.ID
}

// sourceRecords is the content of one source.
type sourceRecords struct {
	Edges []testEdge
	Usage []model.Usage
}

func buildRankedGraph(t interface{ Fatal(...any) }, all ...sourceRecords) *model.Graph {
	var sources []*model.Source
	for i, r := range all {
		var b model.Builder
		for _, f := range r.Edges {
			b.AddLink(f.From, f.Rel, f.To)
		}
		for _, u := range r.Usage {
			b.AddUsage(u)
		}
		source, err := model.Finalize(model.SourceInfo{Name: fmt.Sprint(i)}, &b)
		if err != nil {
			t.Fatal(err)
		}
		sources = append(sources, source)
	}
	g, err := merge.BuildGraph(sources, merge.Settings{}, importertest.Now)
	if err != nil {
		t.Fatal(err)
	}
	rank.ApplyPageRank(g)
	return g
}

// computeWindowedUsage returns the count for each user, resource and day: the largest that any source has within its own
// window.
func computeWindowedUsage(all []sourceRecords) map[model.Usage]float64 {
	largest := map[model.Usage]float64{}
	for _, r := range all {
		newest, sums := model.UndatedDay, map[model.Usage]float64{}
		for _, u := range r.Usage {
			if u.Day <= today && u.Count > 0 {
				newest = max(newest, u.Day)
			}
		}
		for _, u := range r.Usage {
			if u.Count > 0 && (u.Day == model.UndatedDay || u.Day <= newest && u.Day > newest-28) {
				key := model.Usage{User: u.User, Resource: u.Resource, Day: u.Day}
				sums[key] += float64(u.Count)
				largest[key] = max(largest[key], sums[key])
			}
		}
	}
	return largest
}

// computeLinkWeights implements the table of link weights in docs/reference/rank.md.
func computeLinkWeights(all []sourceRecords) (links map[[2]model.ID]float64, users map[model.ID]bool) {
	links, users = map[[2]model.ID]float64{}, map[model.ID]bool{}
	for u, count := range computeWindowedUsage(all) {
		links[[2]model.ID{u.User, u.Resource}] += count
		users[u.User] = true
	}
	seen := map[testEdge]bool{}
	for _, r := range all {
		for _, f := range r.Edges {
			if seen[f] || f.From == f.To {
				continue
			}
			forward, backward := [2]model.ID{f.From, f.To}, [2]model.ID{f.To, f.From}
			seen[f] = true
			switch f.Rel {
			case model.RelFeeds:
				links[backward]++
			case model.RelFavorited, model.RelPinned:
				links[forward] += 5
			case model.RelPartOf, model.RelMemberOf:
				links[forward] += 0.1
			case model.RelCreated, model.RelOwns:
				links[backward] += 0.1
			}
		}
	}
	return links, users
}

func runPowerIteration(ids []model.ID, all []sourceRecords) map[model.ID]float64 {
	links, users := computeLinkWeights(all)
	restart, outgoingWeights := map[model.ID]float64{}, map[model.ID]float64{}
	for _, id := range ids {
		restart[id] = 1 / float64(len(ids))
		if len(users) > 0 {
			restart[id] *= 0.1
		}
		if users[id] {
			restart[id] += 0.9 / float64(len(users))
		}
	}
	for link, weight := range links {
		outgoingWeights[link[0]] += weight
	}
	scores := restart
	for range 130 {
		next, restartMass := map[model.ID]float64{}, 1.0
		for link, weight := range links {
			flow := 0.85 * scores[link[0]] * weight / outgoingWeights[link[0]]
			next[link[1]] += flow
			restartMass -= flow
		}
		for _, id := range ids {
			next[id] += restartMass * restart[id]
		}
		scores = next
	}
	return scores
}

func drawRecords(t *rapid.T) sourceRecords {
	users := []model.ID{"user:ann", "user:bo", model.AnonymousUser}
	id := rapid.SampledFrom(append([]model.ID{"table:a", "table:b", "table:c", "job:d", "chart:e", "group:f"}, users...))
	rel := rapid.SampledFrom([]model.Rel{model.RelFeeds, model.RelFeeds, model.RelFeeds, model.RelFavorited, model.RelPinned, model.RelPartOf, model.RelMemberOf, model.RelCreated, model.RelOwns, "cites"})
	day := rapid.SampledFrom([]model.Day{today, today - 1, today - 27, today - 28, today - 29, today - 400, today + 1, model.UndatedDay})
	return sourceRecords{
		rapid.SliceOfN(rapid.Custom(func(t *rapid.T) testEdge { return testEdge{id.Draw(t, ""), rel.Draw(t, ""), id.Draw(t, "")} }), 0, 20).Draw(t, "facts"),
		rapid.SliceOfN(rapid.Custom(func(t *rapid.T) model.Usage {
			return model.Usage{User: rapid.SampledFrom(users).Draw(t, ""), Resource: id.Draw(t, ""), Day: day.Draw(t, ""), Count: rapid.Uint64Range(0, 1000).Draw(t, "")}
		}), 0, 20).Draw(t, "usage"),
	}
}

func measureDistanceFromPowerIteration(g *model.Graph, all ...sourceRecords) (distance float64) {
	ids := make([]model.ID, g.Len())
	for n := range ids {
		ids[n] = g.ID(uint32(n))
	}
	expected := runPowerIteration(ids, all)
	for n, id := range ids {
		distance += math.Abs(g.Rank.At(uint32(n)) - expected[id])
	}
	return distance
}

func TestScoresMatchPowerIteration(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		all := rapid.SliceOfN(rapid.Custom(drawRecords), 0, 3).Draw(t, "sources")
		g := buildRankedGraph(t, all...)
		if distance := measureDistanceFromPowerIteration(g, all...); distance > 1e-6 || math.IsNaN(distance) {
			t.Fatalf("the scores differ from power iteration by %g", distance)
		}
		for i, n := range g.NodesByRank.All() {
			before := g.NodesByRank.At(uint32(max(i-1, 0)))
			if g.RankOrdinals.At(n) != uint32(i) || g.Rank.At(before) < g.Rank.At(n) || g.Rank.At(before) == g.Rank.At(n) && before > n {
				t.Fatalf("%s is out of order", g.ID(n))
			}
		}
		for _, kind := range g.Kinds {
			if expected := slices.DeleteFunc(slices.Clone(g.NodesByRank.All()), func(n model.NodeIndex) bool { return !kind.Contains(n) }); !slices.Equal(g.NodesByKindAndRank.Slice(kind.Start, kind.End), expected) {
				t.Fatalf("the %ss are out of order", kind.Kind)
			}
		}
	})
}

// TestLongCycleMatchesPowerIteration uses a cycle that is long enough to be split between processors.
func TestLongCycleMatchesPowerIteration(t *testing.T) {
	const length = 8200
	r := sourceRecords{Usage: []model.Usage{{User: "user:ann", Resource: "job:0", Day: today, Count: 1}}}
	for i := range length {
		r.Edges = append(r.Edges, testEdge{model.ID(fmt.Sprint("job:", i)), model.RelFeeds, model.ID(fmt.Sprint("job:", (i+1)%length))})
	}
	if distance := measureDistanceFromPowerIteration(buildRankedGraph(t, r), r); distance > 1e-6 || math.IsNaN(distance) {
		t.Errorf("the scores differ from power iteration by %g", distance)
	}
}

func TestUsageWindowsAndOverlappingSources(t *testing.T) {
	newUsage := func(day model.Day, count uint64) model.Usage {
		return model.Usage{User: "user:ann", Resource: "chart:a", Day: day, Count: count}
	}
	g := buildRankedGraph(t,
		sourceRecords{Usage: []model.Usage{newUsage(today+1, 9000), newUsage(today, 1), newUsage(today-27, 20), newUsage(today-28, 9000)}},
		sourceRecords{Usage: []model.Usage{newUsage(today, 3), {User: "user:ann", Resource: "chart:a", Column: "x", Day: today, Count: 9000}}},
		sourceRecords{Usage: []model.Usage{newUsage(today-400, 100), {Resource: "chart:a", Day: today - 400, Count: 1000}}})
	if views, people := g.ViewCounts.At(0), g.CountPeople(0); views != 1123 || people != 1 {
		t.Errorf("%d views by %d people, expected 1123 by 1", views, people)
	}
}

func TestRankFlowsUpstreamFromPopularDashboard(t *testing.T) {
	g := buildRankedGraph(t, sourceRecords{
		Edges: []testEdge{{"table:raw", model.RelFeeds, "dashboard:popular"}},
		Usage: []model.Usage{{User: "user:ann", Resource: "dashboard:popular", Count: 50}, {User: "user:ann", Resource: "table:other", Count: 5}},
	})
	raw, _ := g.Find("table:raw")
	if above, _, total := g.ComputeRankPosition(raw); above != 0 || total != 2 {
		t.Errorf("%d of %d tables rank above it", above, total)
	}
	if contributions := rank.ExplainScore(g, raw); len(contributions) != 1 || contributions[0].LinkType != rank.LinkLineage || g.ID(contributions[0].TopContributor) != "dashboard:popular" {
		t.Errorf("explained by %+v", contributions)
	}
}

func TestContributionsSumToScoreMinusRestart(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		g := buildRankedGraph(t, drawRecords(t))
		var restartScores []float64
		for n := range model.NodeIndex(g.Len()) {
			remainder := 1.0
			for _, contribution := range rank.ExplainScore(g, n) {
				remainder -= contribution.Share
			}
			if g.ConsumedResources.RowLen(n) == 0 {
				restartScores = append(restartScores, remainder*g.Rank.At(n))
			}
		}
		if len(restartScores) > 0 && (slices.Min(restartScores) <= 0 || slices.Max(restartScores)-slices.Min(restartScores) > 1e-6) {
			t.Fatalf("nodes without usage should have equal restart contributions: %v", restartScores)
		}
	})
}
