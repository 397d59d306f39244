package people

import (
	"cmp"
	"slices"
	"time"

	"riffle/internal/analysis/governance"
	"riffle/internal/analysis/incident"
	"riffle/internal/catalog"
	"riffle/internal/catalog/ownership"
	"riffle/internal/notes"
	"riffle/internal/sliceutil"
	"riffle/model"
)

// AlertTopic is the category of an alert.
type AlertTopic string

// The topics, the most urgent first.
const (
	TopicUnhealthy  AlertTopic = "trouble" // a resource, or something upstream of it, failed or is late
	TopicUnread     AlertTopic = "unread"
	TopicPinned     AlertTopic = "pinned"
	TopicMostViewed AlertTopic = "recognition"
)

// Alert is a notification for one person or team. Its Summary is the node to open.
type Alert struct {
	catalog.Summary
	Topic  AlertTopic
	Status model.Status
	Nodes  []model.NodeIndex // the affected resources, the new pins, or the node itself

	// For TopicUnhealthy:
	Cause         *catalog.Summary
	CauseRelation AlertRelation // the person's relation to Cause
	Relation      AlertRelation // the person's relation to Summary, if that is not Cause
	AffectedCount int           // length of Nodes, not counting Cause

	UnreadInfo governance.UnreadInfo // for TopicUnread
	ViewRank   int                   // for TopicMostViewed: zero-based rank by views within its kind
}

// AlertRelation is a person's relation to a node.
type AlertRelation uint8

// The interests.
const (
	RelationNone AlertRelation = iota
	RelationMaintainer
	RelationFollower
)

// recentPinMaxAge is how long a new pin raises an alert.
const recentPinMaxAge = 7 * 24 * time.Hour

// FindAlerts returns the alerts about the nodes that user maintains or follows, most urgent first.
func FindAlerts(c *catalog.Catalog, user catalog.Author, staleSettings governance.StaleSettings, now time.Time) []Alert {
	var maintained, followed, teams []model.NodeIndex
	if user.IsKnown {
		maintained = ownership.ListMaintainedNodes(c, user.Node)
	}
	for _, n := range notes.ExtractActionNodes(notes.ListFollows(c, user)) {
		if ownership.IsUserOrGroup(c, n) {
			teams = append(teams, n)
		} else {
			followed = append(followed, n)
		}
	}
	return sliceutil.OrEmpty(slices.Concat(findUnhealthyAlerts(c, maintained, followed), findUnreadAlerts(c, maintained, staleSettings), findPinAlerts(c, user, teams, now), findMostViewedAlerts(c, maintained)))
}

// findUnhealthyAlerts returns one alert for each unhealthy node among or upstream of maintained and followed. It omits a node
// that is downstream of an alert of at least the same severity.
func findUnhealthyAlerts(c *catalog.Catalog, maintained, followed []model.NodeIndex) []Alert {
	ancestry := incident.NewAncestorGraph(c, slices.Concat(maintained, followed))
	healthOf := func(v uint32) catalog.Health {
		return catalog.ClassifyHealth(c.Graph.Flags.At(ancestry.Visits[v].Node))
	}
	upstreamSeverity := make([]int, ancestry.Len()) // by vertex, the highest severity of an alert upstream
	visited := model.NewNodeSet(ancestry.Len())
	var alerts []Alert
	for component := range uint32(ancestry.StrongComponents.Len()) {
		for _, v := range ancestry.StrongComponents.Members.Row(component) {
			if healthOf(v).Severity() <= upstreamSeverity[v] {
				continue
			}
			affected := ancestry.FindDescendants(v, visited)
			for _, descendant := range affected {
				upstreamSeverity[descendant] = max(upstreamSeverity[descendant], healthOf(v).Severity())
			}
			affected = slices.DeleteFunc(affected, func(descendant uint32) bool { return int(descendant) >= ancestry.RootCount })
			slices.Sort(affected)
			alerts = append(alerts, newUnhealthyAlert(c, ancestry, v, affected, len(maintained)))
		}
	}
	slices.SortStableFunc(alerts, func(ancestry, b Alert) int {
		return cmp.Or(b.Cause.Health.Severity()-ancestry.Cause.Health.Severity(), len(b.Nodes)-len(ancestry.Nodes))
	})
	return alerts
}

// newUnhealthyAlert returns the alert for the vertex cause. The person maintains the first maintainedCount vertices of a, and
// follows its other roots.
func newUnhealthyAlert(c *catalog.Catalog, a *incident.AncestorGraph, cause uint32, affected []uint32, maintainedCount int) Alert {
	nodeOf := func(v uint32) model.NodeIndex { return a.Visits[v].Node }
	findRelation := func(v uint32) AlertRelation {
		switch {
		case int(v) < maintainedCount:
			return RelationMaintainer
		case int(v) < a.RootCount:
			return RelationFollower
		}
		return RelationNone
	}
	kindPriority := func(v uint32) int { // user-facing kinds sort first
		return slices.Index([]model.Kind{model.KindChart, model.KindMetric, model.KindWorkbook, model.KindDashboard}, c.Kind(nodeOf(v)))
	}
	slices.SortStableFunc(affected, func(a, b uint32) int { return kindPriority(b) - kindPriority(a) })
	summary := c.BuildSummary(nodeOf(cause))
	alert := Alert{
		Summary: summary, Topic: TopicUnhealthy, Status: summary.Health.Status(), Nodes: sliceutil.Map(affected, nodeOf),
		Cause: &summary, CauseRelation: findRelation(cause),
	}
	affected = slices.DeleteFunc(affected, func(v uint32) bool { return v == cause })
	if len(affected) > 0 {
		alert.Summary, alert.Relation, alert.AffectedCount = c.BuildSummary(nodeOf(affected[0])), findRelation(affected[0]), len(affected)
	}
	return alert
}

func newAlert(c *catalog.Catalog, n model.NodeIndex, topic AlertTopic, status model.Status) Alert {
	return Alert{Summary: c.BuildSummary(n), Topic: topic, Status: status, Nodes: []model.NodeIndex{n}}
}

// findUnreadAlerts returns an alert for each maintained table that is certainly unread, highest storage cost first.
func findUnreadAlerts(c *catalog.Catalog, maintained []model.NodeIndex, staleSettings governance.StaleSettings) []Alert {
	var alerts []Alert
	for _, n := range maintained {
		if c.Kind(n) != model.KindTable {
			continue
		}
		if info, isUnread := governance.CheckUnread(c, n, staleSettings); isUnread {
			alert := newAlert(c, n, TopicUnread, model.StatusWarn)
			alert.UnreadInfo = info
			alerts = append(alerts, alert)
		}
	}
	slices.SortStableFunc(alerts, func(a, b Alert) int { return cmp.Compare(b.UnreadInfo.MonthlyCost, a.UnreadInfo.MonthlyCost) })
	return alerts
}

// findPinAlerts returns an alert for each of teams to which someone else pinned a node within recentPinMaxAge. Imported pins
// have no timestamp and raise no alert.
func findPinAlerts(c *catalog.Catalog, user catalog.Author, teams []model.NodeIndex, now time.Time) []Alert {
	var alerts []Alert
	for _, team := range teams {
		recentPins := notes.ExtractActionNodes(slices.DeleteFunc(notes.ListPins(c, team), func(pin notes.UserAction) bool {
			return pin.CreatedAt.IsZero() || now.Sub(pin.CreatedAt) > recentPinMaxAge || slices.Contains(user.IDs, pin.Author)
		}))
		if len(recentPins) > 0 {
			alert := newAlert(c, team, TopicPinned, "")
			alert.Nodes = recentPins
			alerts = append(alerts, alert)
		}
	}
	return alerts
}

// findMostViewedAlerts returns an alert for the maintained node that ranks highest by views within its kind, if it is in
// the top three.
func findMostViewedAlerts(c *catalog.Catalog, maintained []model.NodeIndex) []Alert {
	const rankLimit = 3
	best, bestRank := model.NoNode, rankLimit
	for _, kind := range c.Graph.Kinds {
		candidates := slices.DeleteFunc(slices.Clone(maintained), func(n model.NodeIndex) bool { return !kind.Contains(n) || c.Graph.CountPeople(n) < 2 })
		if len(candidates) == 0 {
			continue
		}
		n := slices.MaxFunc(candidates, func(a, b model.NodeIndex) int { return cmp.Compare(c.Graph.ViewCounts.At(a), c.Graph.ViewCounts.At(b)) })
		higherCount, lowerCount, viewCount := -1, 0, c.Graph.ViewCounts.At(n)
		for _, other := range c.Graph.ViewCounts.Slice(kind.Start, kind.End) {
			if other >= viewCount {
				higherCount++
			} else {
				lowerCount++
			}
		}
		if lowerCount > higherCount && (higherCount < bestRank || higherCount == bestRank && best != model.NoNode && viewCount > c.Graph.ViewCounts.At(best)) {
			best, bestRank = n, higherCount
		}
	}
	if best == model.NoNode {
		return nil
	}
	alert := newAlert(c, best, TopicMostViewed, model.StatusOK)
	alert.ViewRank = bestRank
	return []Alert{alert}
}
