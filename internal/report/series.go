package report

import (
	"math"
	"slices"
	"strconv"

	"github.com/dustin/go-humanize"

	"riffle/internal/sliceutil"
	"riffle/model"
)

// ListLatestValues returns the values of the last limit points of series. A limit below 1 counts as 1.
func ListLatestValues(series []model.MetricPoint, limit int) []float64 {
	return sliceutil.Map(series[max(0, len(series)-max(1, limit)):], func(p model.MetricPoint) float64 { return p.Value })
}

// FormatMetricValue formats a metric's value with thousands separators and up to two decimals, or with four significant digits if
// its magnitude is below 1 or at least 1e15.
func FormatMetricValue(value float64) string {
	if magnitude := math.Abs(value); magnitude < 1 || magnitude >= 1e15 {
		return strconv.FormatFloat(value, 'g', 4, 64)
	}
	return humanize.Commaf(math.Round(value*100) / 100)
}

// DownsampleSeries divides the days of series, which must not be empty, into up to maxBuckets equal buckets that end on its last
// day. It returns the mean of each bucket, NaN for an empty one, and the number of days in a bucket.
func DownsampleSeries(series []model.MetricPoint, maxBuckets int) (means []float64, daysPerBucket int) {
	lastDay := series[len(series)-1].Day
	dayCount, minInterval := int(lastDay-series[0].Day)+1, math.MaxInt
	for i := 1; i < len(series); i++ { // a bucket is at least one interval long, so that a weekly series shows no gaps
		minInterval = min(minInterval, int(series[i].Day-series[i-1].Day))
	}
	daysPerBucket = max((dayCount+maxBuckets-1)/maxBuckets, min(minInterval, dayCount))
	means = slices.Repeat([]float64{math.NaN()}, (dayCount+daysPerBucket-1)/daysPerBucket)
	counts := make([]float64, len(means))
	for _, point := range series {
		i := len(means) - 1 - int(lastDay-point.Day)/daysPerBucket
		counts[i]++
		if counts[i] == 1 {
			means[i] = 0
		}
		means[i] += point.Value/counts[i] - means[i]/counts[i]
	}
	return means, daysPerBucket
}
