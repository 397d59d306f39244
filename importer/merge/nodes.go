package merge

import (
	"slices"
	"strings"

	"riffle/model"
	"riffle/model/flatdata"
)

// locationRun is a run of consecutive nodes with the same location, from first up to the next run.
type locationRun struct {
	firstNode model.NodeIndex
	location  model.Location
}

// buildNodeSummaries fills in each node's name, flags and update time and the name index, and returns the nodes' locations.
func buildNodeSummaries(g *model.Graph) []locationRun {
	type nameEntry struct{ bucket, node uint32 }
	var (
		flags, updated = make([]model.Flags, g.Len()), make([]int64, g.Len())
		nameEntries    = make([]nameEntry, 0, g.Len())
		buckets        = g.Len()/2 + 1
		locations      []locationRun
		other          model.Node
	)
	g.Names = flatdata.NewStringTable(g.Len(), g.IDs.Values.Len())
	g.ForEachNode(0, model.NodeIndex(g.Len()), func(n model.NodeIndex, node *model.Node) {
		members := g.Members.Row(n)
		g.Names.Append(node.Name)
		flags[n] = node.ComputeFlags(g.Sources[members[0].SourceIndex].AsOf())
		if len(members) == 1 && len(node.Aliases) == 0 {
			flags[n] |= model.FlagNoAliases
		}
		if !node.UpdatedAt.IsZero() {
			updated[n] = node.UpdatedAt.Unix()
		}
		if location := node.Location.Normalize(); n == 0 || location != locations[len(locations)-1].location {
			locations = append(locations, locationRun{n, location})
		}

		last := ""
		indexName := func(name string) {
			if name != last {
				nameEntries, last = append(nameEntries, nameEntry{model.HashNameToBucket(name, buckets), n}), name
			}
		}
		indexName(model.LastNamePart(node.Name))
		for _, m := range members {
			source := g.Sources[m.SourceIndex]
			if id := source.ID(m.LocalID); id.Key() != node.Name {
				indexName(model.LastNamePart(id.DefaultName()))
			}
			if len(members) > 1 {
				source.ForEachIdentity(m.LocalID, &other, func() { indexName(model.LastNamePart(other.Name)) })
			}
		}
		for _, alias := range node.Aliases {
			indexName(alias)
		}
	})
	g.Flags, g.UpdateTimes = flatdata.NewArray(flags), flatdata.NewArray(updated)
	g.NameBuckets = flatdata.GroupRows(buckets, func(emit func(uint32, model.NodeIndex)) {
		for _, c := range nameEntries {
			emit(c.bucket, c.node)
		}
	})
	g.NameBuckets.RewriteRows(slices.Compact)
	return locations
}

// markUsageCoverage records which kinds and locations each source's usage covers, and sets model.FlagUsageKnown on the nodes in
// them.
func markUsageCoverage(g *model.Graph, locations []locationRun) {
	forEachNode := func(visit func(n model.NodeIndex, kind model.Kind, location model.Location)) {
		run := 0
		for _, kind := range g.Kinds {
			for n := kind.Start; n < kind.End; n++ {
				if run+1 < len(locations) && locations[run+1].firstNode == n {
					run++
				}
				visit(n, kind.Kind, locations[run].location)
			}
		}
	}
	var last model.UsageCoverage
	seen := map[model.UsageCoverage]bool{}
	forEachNode(func(n model.NodeIndex, kind model.Kind, location model.Location) {
		for _, m := range g.Members.Row(n) {
			if source := g.Sources[m.SourceIndex]; source.Usage.RowLen(m.LocalID) == 0 || source.IsInternal() {
				continue
			}
			if c := (model.UsageCoverage{Source: int(m.SourceIndex), Kind: kind, Location: location}); c != last && !seen[c] {
				last, seen[c] = c, true
				c.Location = model.Location{Platform: model.Platform(strings.Clone(string(location.Platform))), Host: strings.Clone(location.Host), Env: strings.Clone(location.Env)}
				g.Coverage = append(g.Coverage, c)
			}
		}
	})

	flags, isCovered := g.Flags.All(), false
	last = model.UsageCoverage{}
	forEachNode(func(n model.NodeIndex, kind model.Kind, location model.Location) {
		if kind != last.Kind || location != last.Location {
			last.Kind, last.Location = kind, location
			isCovered = slices.ContainsFunc(g.Coverage, func(c model.UsageCoverage) bool { return c.Covers(kind, location) })
		}
		if isCovered {
			flags[n] |= model.FlagUsageKnown
		}
	})
}
