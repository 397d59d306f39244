package profile

import (
	"math"
	"slices"
	"sort"
	"strconv"
	"time"

	"riffle/model"
)

// buildHistogram counts the values in equal-width, half-open buckets with round boundaries.
func (c *ColumnProfile) buildHistogram() []model.HistogramBucket {
	var bars []model.HistogramBucket
	var starts []float64
	if c.scale == temporalScale {
		bars, starts = buildTimeBuckets(time.Unix(int64(c.min), 0).UTC(), time.Unix(int64(c.max), 0).UTC())
	} else {
		bars, starts = buildNumberBuckets(c.min, c.max, !slices.ContainsFunc(c.numbers, func(n float64) bool { return n != math.Trunc(n) }))
	}
	for _, number := range c.numbers {
		bars[max(0, sort.Search(len(starts), func(i int) bool { return starts[i] > number })-1)].Count++
	}
	return bars
}

func buildNumberBuckets(low, high float64, isInteger bool) (bars []model.HistogramBucket, starts []float64) {
	exponent := int(math.Floor(math.Log10(high-low))) - 1
	if isInteger {
		exponent = max(exponent, 0)
	}
	// Boundaries are parsed from decimal text, so that 0.3 falls in the bucket that starts at 0.3.
	scaleUnits := func(units float64) float64 {
		number, _ := strconv.ParseFloat(strconv.FormatFloat(units, 'f', 0, 64)+"e"+strconv.Itoa(exponent), 64)
		return number
	}
	step := 1.0
	for _, candidateStep := range []float64{2, 5, 10, 20} {
		if math.Floor(high/scaleUnits(step))-math.Floor(low/scaleUnits(step)) >= maxBars {
			step = candidateStep
		}
	}
	first := math.Floor(low / scaleUnits(step))
	for i := 0.0; i <= maxBars && (i == 0 || scaleUnits((first+i)*step) <= high); i++ {
		start, end := scaleUnits((first+i)*step), scaleUnits((first+i+1)*step)
		if isInteger {
			end--
		}
		bars, starts = append(bars, model.HistogramBucket{Label: formatNumber(start) + " to " + formatNumber(end)}), append(starts, start)
	}
	return bars, starts
}

func formatNumber(number float64) string {
	if size := math.Abs(number); size >= 1e19 || size < 1e-6 {
		return strconv.FormatFloat(number+0, 'g', -1, 64)
	}
	return strconv.FormatFloat(number, 'f', -1, 64)
}

// buildTimeBuckets uses the shortest clock or calendar period that yields at most maxBars+2 buckets.
func buildTimeBuckets(low, high time.Time) (bars []model.HistogramBucket, starts []float64) {
	const day = 24 * time.Hour
	for _, period := range []struct {
		length time.Duration
		months int
		layout string
	}{
		{5 * time.Second, 0, time.DateTime}, {time.Minute, 0, time.DateTime}, {10 * time.Minute, 0, time.DateTime}, {time.Hour, 0, time.DateTime},
		{6 * time.Hour, 0, time.DateTime}, {day, 0, time.DateOnly}, {2 * day, 0, time.DateOnly}, {7 * day, 0, time.DateOnly}, {0, 1, "2006-01"}, {0, 3, "2006-01"},
		{0, 12, "2006"}, {0, 60, "2006"}, {0, 120, "2006"}, {0, 1200, "2006"}, {0, 12000, "2006"},
	} {
		start := low.Truncate(period.length)
		if months := low.Year()*12 + int(low.Month()) - 1; period.months > 0 {
			start = time.Date(0, time.Month(months-months%period.months+1), 1, 0, 0, 0, 0, time.UTC)
		}
		for bars, starts = nil, nil; !start.After(high) && len(bars) < maxBars+2; start = start.Add(period.length).AddDate(0, period.months, 0) {
			bars, starts = append(bars, model.HistogramBucket{Label: "from " + start.Format(period.layout)}), append(starts, float64(start.Unix()))
		}
		if start.After(high) {
			break
		}
	}
	return bars, starts
}
