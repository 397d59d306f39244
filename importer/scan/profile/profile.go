// Package profile summarizes a column's values, given as text, as a distribution.
package profile

import (
	"cmp"
	"database/sql"
	"fmt"
	"hash/maphash"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"riffle/importer"
	"riffle/model"
	"riffle/model/redact"
)

const (
	maxBars        = 10
	maxValueLength = 200 // values are truncated to this many characters
)

// ColumnProfile accumulates one column's values. It keeps a hash of each value, and the text only of those that may become
// histogram labels.
type ColumnProfile struct {
	result   model.ColumnDistribution
	seed     maphash.Seed
	counts   map[uint64]int64
	labels   map[uint64]string
	scale    valueScale
	numbers  []float64
	min, max float64
}

// valueScale is how a column's values are ordered.
type valueScale uint8

const (
	unorderedScale valueScale = iota
	numericScale
	temporalScale
)

// New returns an empty profile of column, whose declared type determines whether values are parsed as numbers or dates.
func New(column model.Column) *ColumnProfile {
	c := &ColumnProfile{result: model.ColumnDistribution{Column: column.Name}, seed: maphash.MakeSeed(), counts: map[uint64]int64{}, labels: map[uint64]string{}}
	typeContains := func(words ...string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(strings.ToLower(column.Type), word) })
	}
	switch {
	case typeContains("char", "text", "string", "enum", "json", "binary", "blob"):
	case typeContains("date", "timestamp"):
		c.scale = temporalScale
	default:
		c.scale = numericScale // until a value fails to parse
	}
	return c
}

// AddValue adds one row's value.
func (c *ColumnProfile) AddValue(value sql.NullString) {
	c.result.RowCount++
	if !value.Valid {
		c.result.NullCount++
		return
	}
	hash := maphash.String(c.seed, value.String)
	c.counts[hash]++
	if count := c.counts[hash]; count == 2 || count == 1 && len(c.counts) <= maxBars {
		c.labels[hash] = SanitizeValue(value.String)
	}
	if c.scale == unorderedScale {
		return
	}
	number, ok := c.scale.parseValue(value.String)
	if !ok {
		c.scale, c.numbers, c.result.Min, c.result.Max = unorderedScale, nil, "", ""
		return
	}
	if number-number != 0 { // NaN and the infinities belong to no bucket
		return
	}
	if len(c.numbers) == 0 || number < c.min {
		c.min, c.result.Min = number, SanitizeValue(value.String)
	}
	if len(c.numbers) == 0 || number > c.max {
		c.max, c.result.Max = number, SanitizeValue(value.String)
	}
	c.numbers = append(c.numbers, number)
}

func (s valueScale) parseValue(text string) (float64, bool) {
	if s == temporalScale && !strings.HasSuffix(text, "infinity") {
		t, err := importer.ParseTime(text)
		return float64(t.Unix()), err == nil
	}
	number, err := strconv.ParseFloat(text, 64)
	return number, err == nil
}

// BuildDistribution summarizes the values added so far.
func (c *ColumnProfile) BuildDistribution(samplingMethod model.SamplingMethod) model.ColumnDistribution {
	d := c.result
	d.Sampling, d.DistinctCount = samplingMethod, int64(len(c.counts))
	if span := c.max - c.min; c.scale != unorderedScale && d.DistinctCount > maxBars && span > 0 && span-span == 0 {
		d.Histogram = c.buildHistogram()
		return d
	}
	for hash, label := range c.labels {
		if count := c.counts[hash]; count > 1 || d.DistinctCount <= maxBars {
			d.Histogram = append(d.Histogram, model.HistogramBucket{Label: label, Count: count})
		}
	}
	slices.SortFunc(d.Histogram, func(a, b model.HistogramBucket) int {
		if c.scale != unorderedScale && d.DistinctCount <= maxBars {
			x, _ := c.scale.parseValue(a.Label)
			y, _ := c.scale.parseValue(b.Label)
			return cmp.Or(cmp.Compare(x, y), cmp.Compare(a.Label, b.Label))
		}
		return cmp.Or(cmp.Compare(b.Count, a.Count), cmp.Compare(a.Label, b.Label))
	})
	d.Histogram = d.Histogram[:min(len(d.Histogram), maxBars)]
	return d
}

// SanitizeValue returns the form in which value is stored: secrets redacted, truncated to maxValueLength, and binary data
// replaced by its size.
func SanitizeValue(value string) string {
	if !utf8.ValidString(value) || strings.ContainsRune(value, 0) {
		return fmt.Sprintf("(%d bytes)", len(value))
	}
	value = redact.Text(value)
	if utf8.RuneCountInString(value) > maxValueLength {
		return string([]rune(value)[:maxValueLength-1]) + "…"
	}
	return value
}
