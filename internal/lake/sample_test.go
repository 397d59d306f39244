package lake_test

import (
	"reflect"
	"testing"

	"riffle/internal/lake"
	"riffle/internal/lake/laketest"
	"riffle/model"
)

func TestSamplesAreUniform(t *testing.T) {
	const nodeCount, sampleCount, sampleSize = 100, 1000, 5
	l, frequencies := openLake(t, laketest.Write(t, newChainGraph(nodeCount-1))), map[model.ID]float64{}
	for seed := range uint64(sampleCount) {
		sample, err := l.SampleNodes(t.Context(), lake.SampleCriteria{}, lake.SampleOptions{Count: sampleSize, Seed: seed, ScanLimit: 30})
		requireNoError(t, err)
		for _, n := range sample.Nodes {
			frequencies[n.ID]++
		}
	}
	var chiSquared float64
	for i := range nodeCount {
		const expected = sampleCount * sampleSize / nodeCount
		chiSquared += (frequencies[formatChainID(i)] - expected) * (frequencies[formatChainID(i)] - expected) / expected
	}
	if chiSquared > 149 { // the critical value for p = 0.001
		t.Errorf("χ² is %.0f", chiSquared)
	}
}

func TestSamplingStopsEarlyAndReportsTruncation(t *testing.T) {
	g := newChainGraph(40_000)
	g.RowsPerGroup, g.Nodes = 4096, []model.Node{{ID: formatChainID(7), Tags: []string{"pii"}}}
	l := openLake(t, laketest.Write(t, g))
	sampleNodes := func(criteria lake.SampleCriteria, d lake.SampleOptions) lake.SampleResult {
		sample, err := l.SampleNodes(t.Context(), criteria, d)
		requireNoError(t, err)
		return sample
	}
	unfiltered := sampleNodes(lake.SampleCriteria{}, lake.SampleOptions{Count: 10, Seed: 1})
	if len(unfiltered.Nodes) != 10 || unfiltered.IsTruncated || unfiltered.ExaminedCount > 20_000 ||
		!reflect.DeepEqual(unfiltered, sampleNodes(lake.SampleCriteria{}, lake.SampleOptions{Count: 10, Seed: 1})) || reflect.DeepEqual(unfiltered, sampleNodes(lake.SampleCriteria{}, lake.SampleOptions{Count: 10, Seed: 2})) {
		t.Errorf("sampled %+v", unfiltered)
	}
	roots := lake.SampleCriteria{MatchDegrees: func(in, _ int64) bool { return in == 0 }}
	if all := sampleNodes(roots, lake.SampleOptions{Count: 2}); len(all.Nodes) != 1 || all.Nodes[0].ID != formatChainID(0) || all.IsTruncated {
		t.Errorf("sampled %+v", all)
	}
	if truncated := sampleNodes(roots, lake.SampleOptions{Count: 2, ScanLimit: 1000}); !truncated.IsTruncated || truncated.ExaminedCount != 1000 {
		t.Errorf("sampled %+v", truncated)
	}
	if tagged := sampleNodes(lake.SampleCriteria{MatchMetadata: func(n *model.Node) bool { return n.HasTag("pii") }}, lake.SampleOptions{Count: 2}); len(tagged.Nodes) != 1 || tagged.Nodes[0].ID != formatChainID(7) {
		t.Errorf("sampled %+v", tagged)
	}
}
