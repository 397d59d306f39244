package demo

import (
	"math"
	"slices"

	"riffle/model"
)

const seriesDays = 60

func (g *sourceGenerator) addReports() {
	for _, r := range g.Reports {
		id := g.lookupID(r.Name)
		node := model.Node{UpdatedAt: g.pickPastTime(2, 60), Props: newURLProps("https://bi.example.com/" + string(r.Kind) + "s/" + id.Key())}
		for _, name := range r.Columns {
			node.Columns = append(node.Columns, model.Column{Name: name})
		}
		if r.Series != nil {
			node.Details = &model.Details{Series: g.generatePoints(*r.Series)}
		}
		if g.lookupID(r.Owner).Kind() == model.KindUser {
			r.Creator = r.Owner
		}
		g.addEntity(&g.biBuilder, r.entitySpec, node)
		for _, input := range r.Reads {
			edge := model.Edge{From: g.lookupExternalID(input), Rel: model.RelFeeds, To: id}
			for _, name := range g.listInputColumns(r, input) {
				edge.Columns, edge.HasCompleteColumns = append(edge.Columns, model.ColumnPair{From: name, To: name}), true
			}
			g.biBuilder.AddEdge(&edge)
		}
	}
}

// listInputColumns returns the columns that report r takes from input. A dashboard takes all columns of a chart.
func (g *sourceGenerator) listInputColumns(r reportSpec, input string) []string {
	if i := slices.IndexFunc(g.Reports, func(chart reportSpec) bool { return chart.Name == input }); i >= 0 {
		return g.Reports[i].Columns
	}
	return r.Columns
}

// generatePoints returns a metric's daily values up to yesterday, with about 10% growth over the period.
func (g *sourceGenerator) generatePoints(s seriesSpec) []model.MetricPoint {
	points := make([]model.MetricPoint, seriesDays)
	for i := range points {
		date := g.today - seriesDays + model.Day(i)
		value := s.Level * (0.9 + 0.1*float64(i)/seriesDays) * (1 + s.Variation*(2*g.random.Float64()-1))
		if isWeekend(date) {
			value *= s.WeekendFactor
		}
		points[i] = model.MetricPoint{Day: date, Value: math.Round(value)}
	}
	return points
}
