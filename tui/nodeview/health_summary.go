package nodeview

import (
	"maps"

	"riffle/internal/report/incidentreport"
	"riffle/model"
	"riffle/tui/render"
	"riffle/tui/screen"
)

// HealthSummaryCache computes the health of the visible nodes in the background. The zero value is empty.
type HealthSummaryCache struct {
	screen.RequestBatch[model.NodeIndex, incidentreport.HealthSummaryRow]
	byNode map[model.NodeIndex]incidentreport.HealthSummaryRow
}

// FindSummary returns the health summary of n if it is cached, and otherwise requests it.
func (c *HealthSummaryCache) FindSummary(n model.NodeIndex) (incidentreport.HealthSummaryRow, bool) {
	healthSummary, isKnown := c.byNode[n]
	if !isKnown {
		c.Request(n)
	}
	return healthSummary, isKnown
}

// LoadRequestedSummaries starts computing the summaries that FindSummary requested. Call it after drawing.
func (c *HealthSummaryCache) LoadRequestedSummaries(host screen.Host) {
	c.StartRequested(host, incidentreport.NewHealthSummaryRow, func(healthSummaries map[model.NodeIndex]incidentreport.HealthSummaryRow) {
		maps.Copy(healthSummaries, c.byNode)
		c.byNode = healthSummaries
	})
}

// DrawOverallHealth draws the status symbol and the overall health of healthSummary.
func DrawOverallHealth(healthSummary incidentreport.HealthSummaryRow) render.Line {
	style := render.StyleMuted
	switch healthSummary.Status {
	case model.StatusFailed:
		style = render.StyleFailed
	case model.StatusWarn:
		style = render.StyleWarn
	case model.StatusOK:
		style = render.StyleOK
	}
	return render.DrawStatus(healthSummary.Status).Add(style, " "+string(healthSummary.OverallHealth))
}
