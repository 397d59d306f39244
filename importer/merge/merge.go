// Package merge resolves the identities in many sources to build one graph, and combines the old and new versions of a
// source.
package merge

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"riffle/model"
	"riffle/model/parallel"
)

// Settings are the [identity] table of the configuration file.
type Settings struct {
	// SameNodeIDs lists sets of IDs that denote one node but would not be merged by name.
	SameNodeIDs [][]model.ID   `toml:"same"`
	Replicas    []ReplicaGroup `toml:"replicas"`
}

// BuildGraph merges sources into a graph that is complete except for its rank. The result does not depend on the order of
// sources. Usage dated after now is excluded from the usage windows.
func BuildGraph(sources []*model.Source, settings Settings, now time.Time) (*model.Graph, error) {
	if len(sources) > model.MaxSources {
		return nil, fmt.Errorf("%d sources; the limit is %d", len(sources), model.MaxSources)
	}
	return assembleGraph(sources, now, func(ids *identityResolver) { ids.mergeIdentities(settings) }), nil
}

// BuildUnmergedGraph builds a graph from one source without merging any IDs. Use it for a subgraph, where a name that matches one
// node may also match nodes outside the subgraph.
func BuildUnmergedGraph(source *model.Source) *model.Graph {
	return assembleGraph([]*model.Source{source}, source.AsOf(), func(*identityResolver) {})
}

func assembleGraph(sources []*model.Source, now time.Time, join func(*identityResolver)) *model.Graph {
	g := &model.Graph{Sources: slices.SortedFunc(slices.Values(sources), func(a, b *model.Source) int { return cmp.Compare(a.Name, b.Name) })}
	ids := newIdentityResolver(g.Sources)
	parallel.Run(func() { join(ids) }, func() { g.UsageWindows = computeUsageWindows(g.Sources, now) })
	ids.assignNodeIndexes(g)

	var locations []locationRun
	parallel.Run(func() { locations = buildNodeSummaries(g) }, func() { buildAdjacency(g) }, func() { sumUsage(g) })
	markUsageCoverage(g, locations)
	return g
}
