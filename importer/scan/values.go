package scan

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"riffle/importer/connection"
	"riffle/importer/scan/parquet"
	"riffle/importer/scan/profile"
	"riffle/importer/sql/sqlimport"
	"riffle/model"
)

const (
	tableTimeout     = 2 * time.Minute // for reading one table's data
	profileBatchSize = 64              // bounds the memory used to profile a wide table
)

// ReadValues reads the distributions and samples that the options request. Call BuildSource first, since it resolves
// view lineage. A column for which isRedacted is true appears in no query, so its values never leave the server.
func (s *Scan) ReadValues(ctx context.Context, isRedacted func(table model.ID, column string) bool) error {
	if s.reader != nil {
		s.reader.SetupStatements = nil // a view may depend on the user's own search_path
	}
	opaque := s.findOpaqueViews()
	for _, t := range s.tables {
		if len(s.ValueTablePatterns) > 0 && !matchesAnyPattern(s.ValueTablePatterns, t.nameParts...) {
			continue
		}
		if t.readRows == nil {
			s.addSkip(t.Name, "the values of a table whose rows are kept by another system", "")
			continue
		}
		if opaque[t.ID] {
			s.addSkip(t.Name, "the values of a view whose lineage is not fully known, and so may be personal", "")
			continue
		}
		err := s.readTableValues(ctx, t, isRedacted)
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if err != nil {
			s.addSkip(t.Name, "the values of a table that could not be read", summarizeError(err))
		}
	}
	return nil
}

// findOpaqueViews returns the views whose values cannot be traced, transitively, to known columns.
func (s *Scan) findOpaqueViews() map[model.ID]bool {
	opaque := map[model.ID]bool{}
	for hasChanged := true; hasChanged; {
		hasChanged = false
		for _, t := range s.tables {
			if t.view != nil && !opaque[t.ID] && (t.view.isOpaque || slices.ContainsFunc(t.view.inputs, func(id model.ID) bool { return opaque[id] })) {
				opaque[t.ID], hasChanged = true, true
			}
		}
	}
	return opaque
}

// summarizeError summarizes err without the database's message, which may quote a value.
func summarizeError(err error) string {
	switch {
	case errors.Is(err, context.DeadlineExceeded):
		return "it took longer than " + tableTimeout.String()
	case strings.Contains(strings.ToLower(err.Error()), "denied"):
		return "permission denied"
	}
	return "reading its rows failed"
}

func (s *Scan) readTableValues(ctx context.Context, t *scannedTable, isRedacted func(model.ID, string) bool) (err error) {
	ctx, cancel := context.WithTimeout(ctx, tableTimeout)
	defer cancel()
	values := new(model.DataProfile)
	var columns []model.Column
	for _, column := range t.Columns {
		if isRedacted(t.ID, column.Name) {
			values.RedactedColumns = append(values.RedactedColumns, column.Name)
		} else if s.reader != nil || !parquet.IsNested(column.Type) {
			columns = append(columns, column)
		}
	}
	if s.SampleRowCount > 0 && len(columns) > 0 {
		values.Sample, err = s.readSample(ctx, t, columns)
		if err != nil {
			return err
		}
	}
	for batch := range slices.Chunk(columns, profileBatchSize) {
		if !s.ShouldProfile {
			break
		}
		distributions, err := s.readDistributions(ctx, t, batch)
		if err != nil {
			return err
		}
		values.Distributions = append(values.Distributions, distributions...)
	}
	t.Details = &model.Details{Profile: values}
	return nil
}

func (s *Scan) readSample(ctx context.Context, t *scannedTable, columns []model.Column) (model.RowSample, error) {
	sample := model.RowSample{Columns: sqlimport.ExtractColumnNames(columns), Rows: [][]*string{}}
	_, err := t.readRows(ctx, sample.Columns, s.SampleRowCount, false, func(row []sql.NullString) {
		cells := make([]*string, len(row))
		for i, cell := range row {
			if cell.Valid {
				cells[i] = new(profile.SanitizeValue(cell.String))
			}
		}
		sample.Rows = append(sample.Rows, cells)
	})
	return sample, err
}

func (s *Scan) readDistributions(ctx context.Context, t *scannedTable, columns []model.Column) (distributions []model.ColumnDistribution, err error) {
	profiles := make([]*profile.ColumnProfile, len(columns))
	for i, column := range columns {
		profiles[i] = profile.New(column)
	}
	limit, rows := cmp.Or(s.ProfileRowCount, DefaultProfileRows), 0
	samplingMethod, err := t.readRows(ctx, sqlimport.ExtractColumnNames(columns), limit+1, true, func(row []sql.NullString) {
		rows++
		if rows <= limit {
			for i, cell := range row {
				profiles[i].AddValue(cell)
			}
		}
	})
	if samplingMethod == model.SampleFirstRows && rows <= limit {
		samplingMethod = model.SampleAllRows
	}
	for _, p := range profiles {
		distributions = append(distributions, p.BuildDistribution(samplingMethod))
	}
	return distributions, err
}

// newSQLRowReader returns a rowReader that runs SELECT on t.
func (s *Scan) newSQLRowReader(t *scannedTable) rowReader {
	kind := s.address.Kind
	return func(ctx context.Context, columns []string, limit int, preferRandom bool, visit func([]sql.NullString)) (model.SamplingMethod, error) {
		selected := make([]string, len(columns))
		for i, column := range columns {
			selected[i] = "t." + kind.QuoteName(column)
			if kind == connection.Postgres || kind == connection.SQLite { // use the database's text format, not the driver's
				selected[i] = "CAST(" + selected[i] + " AS TEXT)"
			}
		}
		from, samplingMethod := kind.QuoteName(t.nameParts...)+" AS t", model.SampleFirstRows
		if rows, _ := t.Props.ParseNumber(model.PropRows); preferRandom && kind == connection.Postgres && t.view == nil && rows > 2*float64(limit) {
			// SYSTEM samples whole pages, which avoids a full scan. Request 90% of limit so that LIMIT rarely
			// truncates the sample.
			from, samplingMethod = fmt.Sprintf("%s TABLESAMPLE SYSTEM (%g) REPEATABLE (0)", from, 90*float64(limit)/rows), model.SampleRandomRows
		}
		return samplingMethod, s.reader.ForEachRow(ctx, fmt.Sprintf("SELECT %s FROM %s LIMIT %d", strings.Join(selected, ", "), from, limit), visit)
	}
}
