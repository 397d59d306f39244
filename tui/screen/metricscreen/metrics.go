package metricscreen

import (
	"riffle/internal/analysis/people"
	"riffle/internal/catalog"
	"riffle/internal/report/peoplereport"
	"riffle/internal/sliceutil"
	"riffle/tui/nodeview"
	"riffle/tui/render"
	"riffle/tui/screen"
	"riffle/tui/widget"
)

// metricsScreen shows a card for each company-wide metric.
type metricsScreen struct {
	host screen.Host
	*widget.List
	healthSummaries nodeview.HealthSummaryCache
	chartHeight     int
}

// Open opens the screen of company-wide metrics.
func Open(host screen.Host) {
	m := &metricsScreen{host: host}
	m.List = widget.NewList(host, "No metric is marked as company-wide. Give one the tag \"company\": riffle tag REF company", m.buildRows)
	m.HasCards = true
	m.fitCharts(0)
	host.Open(m)
}

func (*metricsScreen) Title() string { return "Company metrics" }

func (m *metricsScreen) OnCatalogChange(*catalog.Catalog) bool {
	m.healthSummaries = nodeview.HealthSummaryCache{}
	m.Invalidate()
	return true
}

func (m *metricsScreen) buildRows(int) widget.Rows {
	c := m.host.Catalog()
	nodes := people.ListCompanyMetrics(c)
	return widget.Rows{
		Count:  len(nodes),
		RowAt:  func(i, width int) widget.Row { return m.drawCard(peoplereport.NewPinPreview(c, nodes[i]), width) },
		TextAt: func(i int) string { return c.Name(nodes[i]) + " " + c.Description(nodes[i]) },
	}
}

func (m *metricsScreen) drawCard(preview peoplereport.PinPreview, width int) widget.Row {
	value := render.NewText(render.StyleMuted, "no values imported")
	if len(preview.Series) > 0 {
		value = nodeview.DrawLatestValue(preview.Series)
	}
	health := render.NewText(render.StyleMuted, "checking…")
	if summary, isKnown := m.healthSummaries.FindSummary(preview.Node); isKnown {
		health = nodeview.DrawOverallHealth(summary).Add(render.StyleMuted, "  "+summary.Reason)
	}
	var extraLines []render.Line
	for _, line := range sliceutil.Head(nodeview.DrawSeriesChart(preview.Series, width-2, m.chartHeight), m.ExtraCardLineCount-2) {
		extraLines = append(extraLines, render.NewSpaces(2).Join(line))
	}
	return widget.Row{
		Line: render.NewText(render.StyleTitle, preview.Name).Join(nodeview.DrawMarkers(&preview.Summary)), RightLine: value, Ref: widget.NewNodeRef(preview.Node),
		SecondLine: render.JustifyLine(render.NewSpaces(2).Join(nodeview.DrawDescription(preview.Description)), nodeview.DrawOwners(preview.Owners), width),
		ExtraLines: append(extraLines, render.NewSpaces(2).Join(health)),
	}
}

// fitCharts sets the greatest chart height at which three cards, or all if there are fewer, fit in height. The smallest
// charts omit their dates.
func (m *metricsScreen) fitCharts(height int) {
	const borderLines, textLines, dateLines = 2, 4, 1
	availableHeight := (height-borderLines)/max(1, min(3, len(people.ListCompanyMetrics(m.host.Catalog())))) - textLines
	m.chartHeight, m.ExtraCardLineCount = 2, 4
	if availableHeight > 2 {
		m.chartHeight = min(8, availableHeight-dateLines)
		m.ExtraCardLineCount = m.chartHeight + dateLines + 2
	}
}

func (m *metricsScreen) Draw(width, height int) []render.Line {
	m.fitCharts(height)
	defer m.healthSummaries.LoadRequestedSummaries(m.host)
	return m.DrawInPane(render.Pane{Title: render.NewText(render.StyleTitle, m.Title()), IsFocused: true}, width, height)
}
