package peoplereport

import (
	"fmt"
	"strings"
	"time"

	"riffle/internal/analysis/governance"
	"riffle/internal/analysis/people"
	"riffle/internal/catalog"
	"riffle/internal/report/governancereport"
	"riffle/internal/sliceutil"
	"riffle/internal/textformat"
	"riffle/model"
)

// AlertRow is an alert with its message. Its Summary is the node that needs attention.
type AlertRow struct {
	catalog.Summary
	Topic       people.AlertTopic `json:"topic"`
	Status      model.Status      `json:"status,omitempty"`
	Message     string            `json:"message"`
	Cause       *catalog.Summary  `json:"cause,omitempty"`
	NodeIDs     []model.ID        `json:"nodes"` // all that the message names or counts
	MonthlyCost float64           `json:"monthly_cost,omitempty"`
}

// ListAlerts returns the alerts of a person or team with their messages, the most urgent first.
func ListAlerts(c *catalog.Catalog, user catalog.Author, staleSettings governance.StaleSettings, now time.Time) []AlertRow {
	return sliceutil.Map(people.FindAlerts(c, user, staleSettings, now), func(alert people.Alert) AlertRow {
		return AlertRow{
			Summary: alert.Summary, Topic: alert.Topic, Status: alert.Status, Message: describeAlert(c, &alert, staleSettings),
			Cause: alert.Cause, NodeIDs: sliceutil.Map(alert.Nodes, c.Graph.ID), MonthlyCost: alert.UnreadInfo.MonthlyCost,
		}
	})
}

func describeAlert(c *catalog.Catalog, alert *people.Alert, staleSettings governance.StaleSettings) string {
	switch alert.Topic {
	case people.TopicUnhealthy:
		return describeFailureAlert(alert)
	case people.TopicUnread:
		message := fmt.Sprintf("your table %s has gone unread for %s", alert.Name, textformat.FormatQuantity(staleSettings.ThresholdDays(), "day"))
		if alert.UnreadInfo.HasSize && alert.UnreadInfo.MonthlyCost >= 0.01 {
			message += " and costs about " + governancereport.FormatMoney(staleSettings, alert.UnreadInfo.MonthlyCost) + " a month"
		}
		return message
	case people.TopicPinned:
		return alert.Name + ", which you follow, pinned " + textformat.JoinTruncated(alert.Nodes, 1, c.Name)
	default:
		position := [...]string{"the most", "the second most", "the third most"}[alert.ViewRank]
		return fmt.Sprintf("your %s %s was %s viewed in the last %d days", alert.Kind.DisplayName(), alert.Name, position, model.UsageWindowDays)
	}
}

func describeFailureAlert(alert *people.Alert) string {
	verb := [...]string{"", "is late", "has failing tests", "failed"}[alert.Cause.Health.Severity()]
	message := formatNameWithRelation(alert.Cause, alert.CauseRelation) + " " + verb
	if alert.AffectedCount > 0 {
		message += ", upstream of " + strings.TrimSuffix(formatNameWithRelation(&alert.Summary, alert.Relation), ",")
	}
	if alert.AffectedCount > 1 {
		message += " and " + textformat.FormatCount(alert.AffectedCount-1) + " more"
	}
	return message
}

func formatNameWithRelation(node *catalog.Summary, relation people.AlertRelation) string {
	switch relation {
	case people.RelationMaintainer:
		return "your " + node.Kind.DisplayName() + " " + node.Name
	case people.RelationFollower:
		return node.Name + ", which you follow,"
	}
	return node.Name
}
