package nodeview

import (
	"math"
	"slices"

	"riffle/internal/catalog"
	"riffle/internal/report"
	"riffle/internal/textformat"
	"riffle/model"
	"riffle/tui/render"
)

// DrawSeriesChart draws series as a chart of height lines with its scale on the right, and one more line of dates
// below.
func DrawSeriesChart(series []model.MetricPoint, width, height int) []render.Line {
	const scaleWidth, minWidth = 15, 24
	if len(series) < 2 || width < scaleWidth+minWidth {
		return []render.Line{DrawSeriesSparkline(series, width)}
	}
	means, days := report.DownsampleSeries(series, width-scaleWidth)
	knownMeans := slices.DeleteFunc(slices.Clone(means), math.IsNaN)
	low, high := slices.Min(knownMeans), slices.Max(knownMeans)
	if low > 0 && (low < high/2 || low == high) { // start the axis at zero if the minimum is near it, or the series is constant
		low = 0
	}
	columns := make([]float64, width-scaleWidth)
	for i := range columns {
		columns[i] = means[i*len(means)/len(columns)]
	}
	lines := render.DrawChart(columns, low, height)
	lines[0] = lines[0].Add(render.StyleMuted, " "+report.FormatMetricValue(high))
	lines[height-1] = lines[height-1].Add(render.StyleMuted, " "+report.FormatMetricValue(low))
	firstDate, lastDate := render.NewText(render.StyleMuted, series[0].Day.String()), render.NewText(render.StyleMuted, series[len(series)-1].Day.String())
	if note := "means of " + textformat.FormatQuantity(days, "day"); days > 1 && len(columns) >= minWidth+len(note) {
		firstDate = firstDate.Join(render.NewSpaces((len(columns)-len(note))/2-firstDate.Width())).Add(render.StyleMuted, note)
	}
	return append(lines, render.JustifyLine(firstDate, lastDate, len(columns)))
}

// DrawLatestValue draws the last value of series, which must not be empty, with its date.
func DrawLatestValue(series []model.MetricPoint) render.Line {
	latest := series[len(series)-1]
	return render.NewText(render.StyleTitle, report.FormatMetricValue(latest.Value)).Add(render.StyleMuted, " on "+latest.Day.String())
}

// DrawSeriesSparkline draws the last width values of series, scaled from their minimum to their maximum.
func DrawSeriesSparkline(series []model.MetricPoint, width int) render.Line {
	if len(series) == 0 {
		return nil
	}
	values := report.ListLatestValues(series, width)
	return render.DrawSparkline(values, slices.Min(values))
}

// DrawUsageSparkline draws the daily view counts in usage.
func DrawUsageSparkline(usage *catalog.Usage) render.Line {
	daily := make([]float64, len(usage.DailyViews))
	for i, count := range usage.DailyViews {
		daily[i] = float64(count)
	}
	return render.DrawSparkline(daily, 0)
}
