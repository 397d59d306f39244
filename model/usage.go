package model

import (
	"cmp"
	"slices"
)

// UsageWindow is the date range of a source's daily usage. Its last UsageWindowDays days count for rank and impact.
type UsageWindow struct {
	FirstDay Day `json:"first,omitempty"` // both UndatedDay if it has no daily usage
	LastDay  Day `json:"last,omitempty"`  // never a future day
	// ResumeDay is the first day after the latest gap in which the source evidently recorded nothing.
	ResumeDay Day `json:"resumed,omitempty"`
}

// Includes reports whether usage on day is inside the window. Undated totals always are.
func (w UsageWindow) Includes(day Day) bool {
	return day == UndatedDay || day <= w.LastDay && day > w.LastDay-UsageWindowDays
}

// UsageCoverage records that a source has usage, over its UsageWindow, for the nodes of a kind at a location.
type UsageCoverage struct {
	Source   int      `json:"source"`
	Kind     Kind     `json:"kind"`
	Location Location `json:"place,omitzero"`
}

// Covers reports whether the source would have recorded any usage of a node of kind at location, which must be
// normalized.
func (c UsageCoverage) Covers(kind Kind, location Location) bool {
	return c.Kind == kind && c.Location.Platform.Family() == location.Platform.Family() && !c.Location.ConflictsWith(location)
}

// UsageTotal is the total usage count in the window between a user and a resource. Node is the one that the row does not
// belong to.
type UsageTotal struct {
	Count uint64
	Node  NodeIndex
	_     uint32
}

// DailyUsage is the number of times that one user used a resource on one day.
type DailyUsage struct {
	Count  uint64
	User   NodeIndex
	Day    Day
	source uint16
}

// AppendUsage appends to usage the daily usage of resource n within the sources' windows, sorted by user and then
// descending day. Where two sources report the same user and day, it keeps the larger count. Page views in riffle are
// excluded.
func (g *Graph) AppendUsage(usage []DailyUsage, n NodeIndex) []DailyUsage {
	return g.appendDailyUsage(usage, n, false)
}

// ListPageViews returns a count of one for each user and day with a page view of n and no entry in usage, which must come
// from AppendUsage. The order is the same.
func (g *Graph) ListPageViews(n NodeIndex, usage []DailyUsage) []DailyUsage {
	views := slices.DeleteFunc(g.appendDailyUsage(nil, n, true), func(view DailyUsage) bool {
		_, used := slices.BinarySearchFunc(usage, view, compareDailyUsage)
		return used
	})
	for i := range views {
		views[i].Count = 1
	}
	return views
}

func (g *Graph) appendDailyUsage(usage []DailyUsage, n NodeIndex, pageViews bool) []DailyUsage {
	start := len(usage)
	for _, m := range g.Members.Row(n) {
		source, window, nodeOf := g.Sources[m.SourceIndex], g.UsageWindows[m.SourceIndex], &g.NodeByLocalID[m.SourceIndex]
		if source.IsPageViewLog() != pageViews {
			continue
		}
		for _, row := range source.Usage.Row(m.LocalID) {
			if row.Column == 0 && row.Count > 0 && window.Includes(row.Day) {
				if user := nodeOf.At(row.User); user != NoNode {
					usage = append(usage, DailyUsage{uint64(row.Count), user, row.Day, m.SourceIndex})
				}
			}
		}
	}
	return usage[:start+len(reconcileUsage(usage[start:]))]
}

func compareDailyUsage(a, b DailyUsage) int {
	if a.User != b.User {
		return cmp.Compare(a.User, b.User)
	}
	return cmp.Compare(b.Day, a.Day)
}

// reconcileUsage sums each source's counts for a user and day, and keeps the largest sum.
func reconcileUsage(usage []DailyUsage) []DailyUsage {
	order := func(a, b DailyUsage) int { return cmp.Or(compareDailyUsage(a, b), cmp.Compare(a.source, b.source)) }
	if !slices.IsSortedFunc(usage, order) {
		slices.SortFunc(usage, order)
	}
	kept := usage[:0]
	for i := 0; i < len(usage); {
		sum := usage[i]
		for i++; i < len(usage) && usage[i].Day == sum.Day && usage[i].User == sum.User && usage[i].source == sum.source; i++ {
			sum.Count += usage[i].Count
		}
		if last := len(kept) - 1; last >= 0 && kept[last].User == sum.User && kept[last].Day == sum.Day {
			kept[last].Count = max(kept[last].Count, sum.Count)
		} else {
			kept = append(kept, sum)
		}
	}
	return kept
}

// CountPeople returns the number of human users who used resource n in the usage window.
func (g *Graph) CountPeople(n NodeIndex) int {
	count := 0
	for _, total := range g.Consumers.Row(n) {
		if !g.Flags.At(total.Node).HasAny(FlagNonHuman) {
			count++
		}
	}
	return count
}

// IsActiveUser reports whether a user has usage or page views in the window.
func (g *Graph) IsActiveUser(user NodeIndex) bool {
	return g.ConsumedResources.RowLen(user) > 0 || g.HasPageViews && g.ViewedPages.RowLen(user) > 0
}

// DayCount returns the number of days from FirstDay, or from ResumeDay if it is set, through LastDay.
func (w UsageWindow) DayCount() int {
	if w.LastDay == UndatedDay {
		return 0
	}
	return int(w.LastDay-cmp.Or(w.ResumeDay, w.FirstDay)) + 1
}
