package catalog

import (
	"cmp"
	"slices"
	"strings"

	"riffle/internal/sliceutil"
	"riffle/model"
)

// Usage summarizes the usage of a resource in the usage window.
type Usage struct {
	IsKnown       bool       `json:"known"` // false if no source's usage data covers the resource
	ViewCount     uint64     `json:"views"`
	PersonCount   int        `json:"people"`
	DailyViews    []uint64   `json:"daily,omitempty"` // views per day, oldest first; nil if only totals are known
	LastDay       model.Day  `json:"last_day,omitempty"`
	TopConsumers  []Consumer `json:"consumers"` // the first maxListedConsumers, by count
	ConsumerCount int        `json:"users"`     // the total number of consumers
}

const maxListedConsumers = 10

// SummarizeUsage returns the usage of n.
func SummarizeUsage(c *Catalog, n model.NodeIndex) Usage {
	g := c.Graph
	usage := Usage{
		IsKnown: g.Flags.At(n).HasAny(model.FlagUsageKnown), ViewCount: g.ViewCounts.At(n), PersonCount: g.CountPeople(n),
		TopConsumers: ListConsumers(c, g.Consumers.Row(n), maxListedConsumers), ConsumerCount: g.Consumers.RowLen(n),
	}
	for _, m := range g.Members.Row(n) {
		// A recent page view must not shift an older source's days out of the daily series.
		if source := g.Sources[m.SourceIndex]; source.Usage.RowLen(m.LocalID) > 0 && !source.IsPageViewLog() {
			usage.LastDay = max(usage.LastDay, g.UsageWindows[m.SourceIndex].LastDay)
		}
	}
	for _, dailyUsage := range g.AppendUsage(nil, n) {
		if daysAgo := usage.LastDay - dailyUsage.Day; dailyUsage.Day != model.UndatedDay && daysAgo >= 0 && daysAgo < model.UsageWindowDays {
			if usage.DailyViews == nil {
				usage.DailyViews = make([]uint64, model.UsageWindowDays)
			}
			usage.DailyViews[model.UsageWindowDays-1-daysAgo] += dailyUsage.Count
		}
	}
	return usage
}

// ListConsumerTotals returns the users of n in the usage window, by descending count.
func ListConsumerTotals(c *Catalog, n model.NodeIndex) []model.UsageTotal {
	return slices.Clone(c.Graph.Consumers.Row(n))
}

// ListResourcesUsedBy returns the resources that user used in the usage window, by descending count.
func ListResourcesUsedBy(c *Catalog, user model.NodeIndex) []model.UsageTotal {
	usageTotals := slices.Clone(c.Graph.ConsumedResources.Row(user))
	sortUsageTotals(c, usageTotals)
	return usageTotals
}

func sortUsageTotals(c *Catalog, usageTotals []model.UsageTotal) {
	slices.SortFunc(usageTotals, func(a, b model.UsageTotal) int {
		return cmp.Or(cmp.Compare(b.Count, a.Count), cmp.Compare(c.Graph.RankOrdinals.At(a.Node), c.Graph.RankOrdinals.At(b.Node)))
	})
}

// CountColumnViews returns the read count of each column of n in the usage window, keyed by lowercase name. Where
// sources overlap, it takes the highest count.
func CountColumnViews(c *Catalog, n model.NodeIndex) map[string]uint64 {
	views := map[string]uint64{}
	for _, m := range c.Graph.Members.Row(n) {
		source, sourceViews := c.Graph.Sources[m.SourceIndex], map[string]uint64{}
		for _, row := range source.Usage.Row(m.LocalID) {
			if row.Column != 0 && c.Graph.UsageWindows[m.SourceIndex].Includes(row.Day) {
				sourceViews[strings.ToLower(source.Columns.At(row.Column))] += uint64(row.Count)
			}
		}
		for name, count := range sourceViews {
			views[strings.Clone(name)] = max(views[name], count)
		}
	}
	return views
}

// FindUsedTogether returns up to limit other resources that at least two of the top consumers of n use. Each Count is
// the number of those consumers.
func FindUsedTogether(c *Catalog, n model.NodeIndex, limit int) []model.UsageTotal {
	const maxConsumers = 50
	consumerCounts := map[model.NodeIndex]uint64{}
	for _, consumer := range sliceutil.Head(c.Graph.Consumers.Row(n), maxConsumers) {
		if !c.Graph.Flags.At(consumer.Node).HasAny(model.FlagNonHuman) {
			for _, usageTotal := range c.Graph.ConsumedResources.Row(consumer.Node) {
				consumerCounts[usageTotal.Node]++
			}
		}
	}
	var usageTotals []model.UsageTotal
	for other, consumerCount := range consumerCounts {
		if other != n && consumerCount > 1 {
			usageTotals = append(usageTotals, model.UsageTotal{Node: other, Count: consumerCount})
		}
	}
	sortUsageTotals(c, usageTotals)
	return sliceutil.Head(usageTotals, limit)
}

// Consumer is a user of a resource, or a resource of a user, with the usage count in the usage window.
type Consumer struct {
	Summary
	Count uint64 `json:"count"`
}

// ListConsumers returns a Consumer for each of the first limit usageTotals, or for all if limit is zero. The result is
// never nil.
func ListConsumers(c *Catalog, usageTotals []model.UsageTotal, limit int) []Consumer {
	list := []Consumer{}
	for _, usageTotal := range sliceutil.Head(usageTotals, limit) {
		list = append(list, Consumer{c.BuildSummary(usageTotal.Node), usageTotal.Count})
	}
	return list
}
