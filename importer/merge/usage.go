package merge

import (
	"cmp"
	"slices"
	"time"

	"riffle/model"
	"riffle/model/flatdata"
)

// computeUsageWindows returns each source's first and last day with usage, up to today. Today is the later of the local and the UTC
// date, so that no time zone loses its current day.
func computeUsageWindows(sources []*model.Source, now time.Time) []model.UsageWindow {
	today := max(model.DayOf(now), model.DayOf(now.UTC()))
	all := make([]model.UsageWindow, len(sources))
	for i, source := range sources {
		w := &all[i]
		for _, row := range source.Usage.Values.All() {
			if row.Day == model.UndatedDay || row.Day > today {
				continue
			}
			if w.FirstDay == model.UndatedDay || row.Day < w.FirstDay {
				w.FirstDay = row.Day
			}
			if row.Count > 0 {
				w.LastDay = max(w.LastDay, row.Day)
			}
		}
		w.LastDay = max(w.LastDay, w.FirstDay)
		w.ResumeDay = findLastGapEnd(source, *w)
	}
	return all
}

// findLastGapEnd returns the first day after the latest gap in a source's usage. A gap is over two weeks without usage between
// two active weeks, which indicates a missing log rather than inactivity.
func findLastGapEnd(source *model.Source, w model.UsageWindow) model.Day {
	const minGapDays, week, minActiveDays = 14, 7, 3
	if w.FirstDay == model.UndatedDay {
		return model.UndatedDay
	}
	active := model.NewNodeSet(int(w.LastDay-w.FirstDay) + 1)
	for _, row := range source.Usage.Values.All() {
		if row.Day != model.UndatedDay && row.Day <= w.LastDay {
			active.Add(uint32(row.Day - w.FirstDay))
		}
	}
	var days []model.Day
	for day := w.FirstDay; day <= w.LastDay; day++ {
		if active.Has(uint32(day - w.FirstDay)) {
			days = append(days, day)
		}
	}
	for i := len(days) - minActiveDays; i >= minActiveDays; i-- {
		if days[i]-days[i-1] > minGapDays && days[i+minActiveDays-1]-days[i] < week && days[i-1]-days[i-minActiveDays] < week {
			return days[i]
		}
	}
	return model.UndatedDay
}

// sumUsage totals each user's usage of each resource within the window and, separately, their page views.
func sumUsage(g *model.Graph) {
	g.HasPageViews = slices.ContainsFunc(g.Sources, (*model.Source).IsPageViewLog)
	views := make([]uint64, g.Len())
	used, opened := usageAccumulator{offsets: make([]uint32, 1, g.Len()+1)}, usageAccumulator{offsets: []uint32{0}}
	var days []model.DailyUsage
	for n := range model.NodeIndex(g.Len()) {
		days = g.AppendUsage(days[:0], n)
		views[n] = used.addRow(days)
		if g.HasPageViews {
			opened.addRow(g.ListPageViews(n, days))
		}
	}
	g.ViewCounts = flatdata.NewArray(views)
	g.Consumers, g.ConsumedResources = used.buildRows()
	if g.HasPageViews {
		g.PageViewers, g.ViewedPages = opened.buildRows()
	}
}

// usageAccumulator accumulates per-user totals for consecutive resources.
type usageAccumulator struct {
	offsets []uint32
	uses    []model.UsageTotal
}

// addRow appends a row with the total of each user in days, largest first, and returns the sum over all users.
func (u *usageAccumulator) addRow(days []model.DailyUsage) (total uint64) {
	start := len(u.uses)
	u.uses = flatdata.GrowLargeSlice(u.uses, len(days))
	for i, day := range days {
		if i == 0 || day.User != days[i-1].User {
			u.uses = append(u.uses, model.UsageTotal{Node: day.User})
		}
		u.uses[len(u.uses)-1].Count += day.Count
		total += day.Count
	}
	slices.SortFunc(u.uses[start:], func(a, b model.UsageTotal) int {
		return cmp.Or(cmp.Compare(b.Count, a.Count), cmp.Compare(a.Node, b.Node))
	})
	u.offsets = append(u.offsets, uint32(len(u.uses)))
	return total
}

func (u *usageAccumulator) buildRows() (byResource, byUser flatdata.Rows[model.UsageTotal]) {
	byResource = flatdata.NewRows(u.offsets, u.uses)
	return byResource, transposeRows(&byResource, func(resource model.NodeIndex, use model.UsageTotal) (uint32, model.UsageTotal) {
		return use.Node, model.UsageTotal{Node: resource, Count: use.Count}
	})
}
