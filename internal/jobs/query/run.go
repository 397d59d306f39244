package query

import (
	"context"
	"database/sql"
	"slices"
	"strconv"
	"strings"
	"time"

	"riffle/importer/connection"
)

// Query executes the statement in a read-only transaction with :ds bound to day, and passes the rows to readRows.
func (s *Statement) Query(ctx context.Context, reader *connection.Reader, day time.Time, readRows func(*sql.Rows) error) error {
	configuredReader := *reader
	configuredReader.SetupStatements = slices.Concat(reader.SetupStatements, s.ListSetupStatements())
	text, args := s.BindDate(day)
	if s.Kind != connection.Trino || len(args) == 0 {
		return configuredReader.Query(ctx, text, readRows, args...)
	}
	// Trino parameters are typed, and Trino does not compare a date with a varchar, the usual type of a Hive
	// partition key. Try DATE literals first, and retry with strings after a type error.
	started := false
	err := configuredReader.Query(ctx, formatExecuteImmediate(text, "DATE ", day, len(args)), func(rows *sql.Rows) error {
		started = true
		return readRows(rows)
	})
	if err == nil || started || !strings.Contains(err.Error(), "date") {
		return err
	}
	return configuredReader.Query(ctx, formatExecuteImmediate(text, "", day, len(args)), readRows)
}

// formatExecuteImmediate returns a Trino EXECUTE IMMEDIATE statement that binds day to each parameter of text.
func formatExecuteImmediate(text, typePrefix string, day time.Time, parameterCount int) string {
	values := slices.Repeat([]string{typePrefix + "'" + day.Format(time.DateOnly) + "'"}, parameterCount)
	return "EXECUTE IMMEDIATE '" + strings.ReplaceAll(text, "'", "''") + "' USING " + strings.Join(values, ", ")
}

// Column is a result column. Names need not be unique.
type Column struct {
	Name string `json:"name"`
	Type string `json:"type"` // the driver's type name in lower case; empty for a SQLite expression
}

// Result holds the rows of a query, up to the row limit.
type Result struct {
	Columns     []Column
	Rows        [][]Value
	IsTruncated bool // the row limit omitted some rows
	Duration    time.Duration
}

// DefaultLimit is the row limit of an interactive query that specifies none.
const DefaultLimit = 1000

// Run connects to address, executes the statement and returns at most limit rows. A limit of 0 returns all rows.
func (s *Statement) Run(ctx context.Context, address *connection.Address, day time.Time, limit int) (*Result, error) {
	result, start := &Result{}, time.Now()
	truncated, err := s.StreamRows(ctx, address, day, limit, result)
	if err != nil {
		return nil, err
	}
	result.IsTruncated, result.Duration = truncated, time.Since(start)
	return result, nil
}

// RowSink receives a query result row by row.
type RowSink interface {
	WriteHeader(columns []Column) error
	WriteRow(values []Value) error // the sink may retain values
}

// WriteHeader sets the result's columns.
func (r *Result) WriteHeader(columns []Column) error {
	r.Columns = columns
	return nil
}

// WriteRow adds a row.
func (r *Result) WriteRow(values []Value) error {
	r.Rows = append(r.Rows, values)
	return nil
}

// StreamRows is like Run, but writes the rows to sink instead of retaining them. It reports whether limit omitted any.
func (s *Statement) StreamRows(ctx context.Context, address *connection.Address, day time.Time, limit int, sink RowSink) (truncated bool, err error) {
	defer func() {
		if err != nil && ctx.Err() != nil {
			err = ctx.Err()
		}
	}()
	reader, err := address.OpenReader(ctx)
	if err != nil {
		return false, address.WrapError(err)
	}
	defer reader.Close()
	var columns []Column
	statement := s
	if s.Kind == connection.SQLite {
		statement, columns, err = s.materializeForSQLite(ctx, reader, limit)
		if err != nil {
			return false, address.WrapError(err)
		}
	}
	err = statement.Query(ctx, reader, day, func(rows *sql.Rows) (err error) {
		if columns == nil {
			columns, err = readColumns(rows)
		}
		if err == nil {
			truncated, err = s.copyRows(rows, columns, limit, sink)
		}
		return err
	})
	return truncated, address.WrapError(err)
}

// materializeForSQLite wraps the query in a materialized CTE to work around two limitations of the SQLite driver: it
// can interrupt a query only before the first row, and it reformats the text of columns declared as dates. The wrapped
// query does all its work before the first row, and its columns have no declared type.
func (s *Statement) materializeForSQLite(ctx context.Context, reader *connection.Reader, limit int) (*Statement, []Column, error) {
	text, _ := s.BindDate(time.Time{})
	columnInfos, err := reader.DescribeSQLiteQuery(ctx, text)
	if err != nil {
		return nil, nil, err
	}
	columns, names := make([]Column, len(columnInfos)), make([]string, len(columnInfos))
	for i, c := range columnInfos {
		columns[i], names[i] = Column{c.Name, strings.ToLower(c.DeclType)}, "c"+strconv.Itoa(i)
	}
	rowLimit := -1
	if limit > 0 {
		rowLimit = limit + 1
	}
	prefix := "WITH riffle_rows (" + strings.Join(names, ", ") + ") AS MATERIALIZED (SELECT * FROM ("
	suffix := ") LIMIT " + strconv.Itoa(rowLimit) + ") SELECT +" + strings.Join(names, ", +") + " FROM riffle_rows"
	return s.WrapAsSubquery(prefix, suffix), columns, nil
}

func readColumns(rows *sql.Rows) ([]Column, error) {
	types, err := rows.ColumnTypes()
	columns := make([]Column, len(types))
	for i, t := range types {
		columns[i] = Column{t.Name(), strings.ToLower(t.DatabaseTypeName())}
	}
	return columns, err
}

func (s *Statement) copyRows(rows *sql.Rows, columns []Column, limit int, sink RowSink) (truncated bool, err error) {
	if err := sink.WriteHeader(columns); err != nil {
		return false, err
	}
	scanned, scanTargets := make([]any, len(columns)), make([]any, len(columns))
	for i := range scanTargets {
		scanTargets[i] = &scanned[i]
	}
	for rowCount := 0; rows.Next(); rowCount++ {
		if rowCount == limit && limit > 0 {
			return true, nil
		}
		if err := rows.Scan(scanTargets...); err != nil {
			return false, err
		}
		values := make([]Value, len(columns))
		for i := range values {
			values[i] = convertValue(scanned[i], s.Kind, columns[i].Type)
		}
		if err := sink.WriteRow(values); err != nil {
			return false, err
		}
	}
	return false, nil
}
