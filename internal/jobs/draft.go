package jobs

import (
	"slices"
	"strings"
	"time"

	"riffle/internal/jobs/query"
	"riffle/model"
)

// NewDraft returns a suggested daily job for statement, based on its result for day. The job has no name, connection or
// metric.
func NewDraft(statement *query.Statement, result *query.Result, day model.Day) Job {
	job := Job{SQL: strings.TrimSpace(statement.Text), Schedule: "0 6 * * *"}
	for j, column := range result.Columns {
		isDateColumn := column.Type == "date" || slices.Contains([]string{"day", "date", "ds", "dt"}, strings.ToLower(column.Name))
		allRowsMatch := func(predicate func(text string) bool) bool {
			return (isDateColumn || len(result.Rows) > 0) && !slices.ContainsFunc(result.Rows, func(row []query.Value) bool { return !predicate(extractDate(row[j])) })
		}
		if statement.UsesDate() && allRowsMatch(func(text string) bool { return text == day.String() }) {
			job.Partition, job.Report.Day = column.Name, ""
			break
		} else if job.Report.Day == "" && allRowsMatch(isDate) {
			job.Report.Day = column.Name
		}
	}
	return job
}

func extractDate(v query.Value) string { return v.Text[:min(len(v.Text), len(time.DateOnly))] }

func isDate(text string) bool {
	_, err := time.Parse(time.DateOnly, text)
	return err == nil
}

// SuggestValueColumn returns the default value column for a report: the last column that contains a number, or else the last
// column.
func SuggestValueColumn(result *query.Result) (name string) {
	for j, column := range slices.Backward(result.Columns) {
		if slices.ContainsFunc(result.Rows, func(row []query.Value) bool { return row[j].Kind == query.NumberValue }) {
			return column.Name
		} else if name == "" {
			name = column.Name
		}
	}
	return name
}

// HasMultipleRowsPerDay reports whether result has several rows for one day. If dayColumn is not in result, all rows count as one
// day.
func HasMultipleRowsPerDay(result *query.Result, dayColumn string) bool {
	j := slices.IndexFunc(result.Columns, func(c query.Column) bool { return c.Name == dayColumn })
	if j < 0 {
		return len(result.Rows) > 1
	}
	days := map[string]bool{}
	for _, row := range result.Rows {
		days[extractDate(row[j])] = true
	}
	return len(days) < len(result.Rows)
}
