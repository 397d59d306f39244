package pagereport

import (
	"fmt"
	"slices"
	"strings"

	"riffle/internal/textformat"
	"riffle/model"
)

// DescribeDistribution summarizes the data profile of column: "no nulls, 41 distinct, 1 to 99, in 120 rows". It returns "" if the
// column was not scanned.
func (p *Page) DescribeDistribution(column string) string {
	distribution := p.Profile.FindDistribution(column)
	switch {
	case p.Profile != nil && slices.ContainsFunc(p.Profile.RedactedColumns, func(name string) bool { return strings.EqualFold(name, column) }):
		return "withheld: it may hold personal data or secrets"
	case distribution == nil:
		return ""
	case distribution.RowCount == 0:
		return "no rows"
	}
	parts := []string{"no nulls", textformat.FormatCount(distribution.DistinctCount) + " distinct"}
	if distribution.NullCount > 0 {
		parts[0] = textformat.FormatQuantity(distribution.NullCount, "null") + " (" + formatPercentage(distribution.NullCount, distribution.RowCount) + ")"
	}
	if distribution.Min != distribution.Max {
		parts = append(parts, distribution.Min+" to "+distribution.Max)
	}
	samplingPrefix := "in "
	switch distribution.Sampling {
	case model.SampleFirstRows:
		samplingPrefix = "in the first "
	case model.SampleRandomRows:
		samplingPrefix = "in a random "
	}
	return strings.Join(append(parts, samplingPrefix+textformat.FormatQuantity(distribution.RowCount, "row")), ", ")
}

// formatPercentage formats count as a percentage of total. It never rounds to 0% or 100%.
func formatPercentage(count, total int64) string {
	switch percent := 100 * float64(count) / float64(max(total, 1)); {
	case count > 0 && percent < 1:
		return "<1%"
	case count < total && percent > 99:
		return ">99%"
	default:
		return fmt.Sprintf("%.0f%%", percent)
	}
}

// HistogramBar is one bucket of a histogram, formatted for display.
type HistogramBar struct {
	Label, Count, Percentage string
	RelativeLength           float64 // as a fraction of the longest bar
}

// BuildHistogram returns the bars of column, with one more for the values that are in no bucket.
func (p *Page) BuildHistogram(column string) (bars []HistogramBar) {
	distribution := p.Profile.FindDistribution(column)
	if distribution == nil || len(distribution.Histogram) == 0 {
		return nil
	}
	buckets, remainingCount, maxCount := slices.Clone(distribution.Histogram), distribution.RowCount-distribution.NullCount, int64(1)
	for _, bucket := range buckets {
		remainingCount, maxCount = remainingCount-bucket.Count, max(maxCount, bucket.Count)
	}
	if remainingCount > 0 {
		buckets, maxCount = append(buckets, model.HistogramBucket{Label: "(others)", Count: remainingCount}), max(maxCount, remainingCount)
	}
	for _, bucket := range buckets {
		if strings.TrimSpace(bucket.Label) == "" {
			bucket.Label = "'" + bucket.Label + "'"
		}
		bars = append(bars, HistogramBar{bucket.Label, textformat.FormatCount(bucket.Count), formatPercentage(bucket.Count, distribution.RowCount), max(0, float64(bucket.Count)/float64(maxCount))})
	}
	return bars
}
