package model

import (
	"slices"
	"strings"
	"unicode"
)

// DataProfile holds the statistics and sample rows that a scan read from a table's data, on request. Exports omit it by
// default.
type DataProfile struct {
	Distributions   []ColumnDistribution `json:"distributions,omitempty"`
	Sample          RowSample            `json:"sample,omitzero"`
	RedactedColumns []string             `json:"withheld,omitempty"` // the columns that may hold personal data or secrets
}

// ColumnDistribution summarizes the values of one column.
type ColumnDistribution struct {
	Column        string            `json:"column"`
	Sampling      SamplingMethod    `json:"basis"`
	RowCount      int64             `json:"rows"` // rows read; the other counts are among these
	NullCount     int64             `json:"nulls"`
	DistinctCount int64             `json:"distinct"`
	Min           string            `json:"min,omitempty"` // of numbers and times
	Max           string            `json:"max,omitempty"`
	Histogram     []HistogramBucket `json:"histogram,omitempty"` // ranges in order, or else the most frequent values
}

// SamplingMethod identifies which of a table's rows were read.
type SamplingMethod string

// The sampling methods.
const (
	SampleAllRows    SamplingMethod = "all"
	SampleFirstRows  SamplingMethod = "first"
	SampleRandomRows SamplingMethod = "random"
)

// HistogramBucket is a value or a range of values, and the number of rows in it.
type HistogramBucket struct {
	Label string `json:"label"`
	Count int64  `json:"count"`
}

// RowSample holds a few rows of a table. A nil cell is NULL.
type RowSample struct {
	Columns []string    `json:"columns"`
	Rows    [][]*string `json:"rows"`
}

// FormatRow returns the cells of row for display.
func (s RowSample) FormatRow(row int) []string {
	cells := slices.Repeat([]string{"NULL"}, len(s.Rows[row]))
	for i, cell := range s.Rows[row] {
		if cell != nil {
			cells[i] = *cell
		}
	}
	return cells
}

// FindDistribution returns a column's distribution, or nil.
func (p *DataProfile) FindDistribution(column string) *ColumnDistribution {
	for _, isEqual := range []func(a, b string) bool{func(a, b string) bool { return a == b }, strings.EqualFold} {
		for i := 0; p != nil && i < len(p.Distributions); i++ {
			if isEqual(p.Distributions[i].Column, column) {
				return &p.Distributions[i]
			}
		}
	}
	return nil
}

// RedactColumns returns a copy without the distributions and sample cells of the columns for which shouldRedact is true. It
// lists their names in RedactedColumns.
func (p *DataProfile) RedactColumns(shouldRedact func(column string) bool) *DataProfile {
	result := &DataProfile{RedactedColumns: slices.Clone(p.RedactedColumns)}
	keepColumn := func(column string) bool {
		if shouldRedact(column) {
			result.RedactedColumns = appendUnique(result.RedactedColumns, []string{column})
			return false
		}
		return true
	}
	for _, d := range p.Distributions {
		if keepColumn(d.Column) {
			result.Distributions = append(result.Distributions, d)
		}
	}
	rows := make([][]*string, len(p.Sample.Rows))
	for i, column := range p.Sample.Columns {
		if !keepColumn(column) {
			continue
		}
		for r, row := range p.Sample.Rows {
			rows[r] = append(rows[r], nil)
			if i < len(row) {
				rows[r][len(rows[r])-1] = row[i]
			}
		}
		result.Sample = RowSample{append(result.Sample.Columns, column), rows}
	}
	return result
}

// IndicatesPersonalData reports whether text, a tag or comment, has a word that indicates personal data, as contains_pii and
// PersonalData do.
func IndicatesPersonalData(text string) bool {
	var spaced strings.Builder
	var last rune
	for _, r := range text {
		if unicode.IsLower(last) && unicode.IsUpper(r) {
			spaced.WriteByte(' ')
		}
		last = r
		if !unicode.IsLetter(r) {
			r = ' '
		}
		spaced.WriteRune(unicode.ToLower(r))
	}
	for word := range strings.FieldsSeq(spaced.String()) {
		switch word {
		case "pii", "phi", "personal", "personally", "sensitive", "confidential", "gdpr":
			return true
		}
	}
	return false
}
