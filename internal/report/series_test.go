package report_test

import (
	"fmt"
	"testing"

	"riffle/internal/report"
	"riffle/model"
)

func TestDownsampleSeriesKeepsGapsAndEndsOnLastDay(t *testing.T) {
	for _, testCase := range []struct {
		days       []model.Day
		maxBuckets int
		expected   string
	}{
		{[]model.Day{1, 2, 5}, 10, "[1 2 NaN NaN 5] 1"},
		{[]model.Day{1, 2, 3, 4, 5}, 3, "[1 2.5 4.5] 2"},
		{[]model.Day{7, 14, 28}, 50, "[7 14 NaN 28] 7"},
		{[]model.Day{3}, 5, "[3] 1"},
	} {
		var series []model.MetricPoint
		for _, day := range testCase.days {
			series = append(series, model.MetricPoint{Day: day, Value: float64(day)})
		}
		if got := fmt.Sprint(report.DownsampleSeries(series, testCase.maxBuckets)); got != testCase.expected {
			t.Errorf("%d in %d: %s", testCase.days, testCase.maxBuckets, got)
		}
	}
}
