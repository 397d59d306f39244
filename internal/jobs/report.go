package jobs

import (
	"cmp"
	"database/sql"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"time"

	"riffle/internal/jobs/query"
	"riffle/model"
)

// reportAccumulator builds a report's points from the rows of a run.
type reportAccumulator struct {
	job                   *Job
	day                   model.Day
	values                map[model.Day]float64
	valueIndex, dateIndex int // column indexes; dateIndex is -1 to use the run date
	isResolved            bool

	columns  []string // set only for a job without a target
	rowCount int64
}

func newReportAccumulator(job *Job, day model.Day) *reportAccumulator {
	return &reportAccumulator{job: job, day: day, values: map[model.Day]float64{}}
}

func (a *reportAccumulator) resolveColumns(columns []string) error {
	if problems := findMissingColumns(a.job, columns); len(problems) > 0 {
		return fmt.Errorf("%s: %s", problems[0].Key, problems[0].Message)
	}
	a.valueIndex, a.dateIndex, a.isResolved = findColumn(columns, a.job.Report.Value), -1, true
	if column := cmp.Or(a.job.Report.Day, a.job.Partition); column != "" && (a.job.Report.Day != "" || a.job.Target == "") {
		a.dateIndex = findColumn(columns, column)
	}
	return nil
}

// addRow adds one row. It skips a row whose value is NULL.
func (a *reportAccumulator) addRow(columns []string, row []sql.NullString) error {
	if !a.isResolved {
		if err := a.resolveColumns(columns); err != nil {
			return err
		}
	}
	if !row[a.valueIndex].Valid {
		return nil
	}
	value, err := strconv.ParseFloat(row[a.valueIndex].String, 64)
	if err != nil || math.IsNaN(value) {
		return fmt.Errorf("the report's value, %s, is not a number", columns[a.valueIndex])
	}
	day := a.day
	if a.dateIndex >= 0 {
		text := row[a.dateIndex].String
		if err := day.UnmarshalText([]byte(text[:min(len(text), len(time.DateOnly))])); err != nil {
			return fmt.Errorf("the report's day, %s, is not a date", columns[a.dateIndex])
		}
	}
	if _, seen := a.values[day]; seen && !a.job.Report.ShouldSum {
		hint := "set sum = true under [report] to add them up"
		if a.job.Report.Day == "" && a.job.Partition == "" {
			hint += ", or day to the column that dates each"
		}
		return fmt.Errorf("the report has several rows for %s; %s", day, hint)
	}
	a.values[day] += value
	if math.IsInf(a.values[day], 0) {
		return fmt.Errorf("the report's value, %s, is too large", columns[a.valueIndex])
	}
	return nil
}

// WriteHeader and WriteRow implement query.RowSink, for a job that has no target.
func (a *reportAccumulator) WriteHeader(columns []query.Column) error {
	for _, column := range columns {
		a.columns = append(a.columns, column.Name)
	}
	return a.resolveColumns(a.columns)
}

func (a *reportAccumulator) WriteRow(values []query.Value) error {
	row := make([]sql.NullString, len(values))
	for i, value := range values {
		row[i] = sql.NullString{String: value.Text, Valid: value.Kind != query.NullValue}
	}
	a.rowCount++
	return a.addRow(a.columns, row)
}

func (a *reportAccumulator) listSortedPoints() (points []model.MetricPoint) {
	for _, day := range slices.Sorted(maps.Keys(a.values)) {
		points = append(points, model.MetricPoint{Day: day, Value: a.values[day]})
	}
	return points
}
