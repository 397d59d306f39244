package transfer

import (
	"context"
	"database/sql"
	"errors"
	"fmt"

	"riffle/importer/connection"
)

// progressInterval is the number of rows between calls to Spec.Progress.
const progressInterval = 1 << 13

// replaceByStreaming deletes the partition and streams the query's rows into the target.
func (r *transferRunner) replaceByStreaming(ctx context.Context, p *loadPlan) error {
	if r.To.Kind == connection.Redshift { // Redshift's table lock blocks all readers, including the source query
		if err := r.spoolSource(ctx); err != nil {
			return r.From.WrapError(err)
		}
	}
	if err := r.target.begin(ctx); err != nil {
		return r.wrapTargetError(err)
	}
	if err := r.deletePartition(ctx, p); err != nil {
		return r.wrapTargetError(err)
	}
	loader, err := r.target.newLoader(ctx, p.targetColumns)
	if err != nil {
		return r.wrapTargetError(err)
	}
	loadedCount, err := loader.finish(r.copyRows(ctx, p, loader))
	if _, isAnnotated := errors.AsType[annotatedError](err); isAnnotated {
		return err
	}
	r.closeSource()
	if err == nil {
		err = r.verifyRowCount(loadedCount)
	}
	return r.wrapTargetError(err)
}

// annotatedError marks an error that must not be prefixed with the target's name, because it came from the source or
// from Spec.VisitRow.
type annotatedError struct{ error }

func (e annotatedError) Unwrap() error { return e.error }

func (r *transferRunner) deletePartition(ctx context.Context, p *loadPlan) error {
	d := r.target.base()
	return addPostgresContext(d.execStatements(ctx, "DELETE FROM "+d.quotedName()+" WHERE "+p.buildPartitionPredicate()))
}

func (r *transferRunner) verifyRowCount(loadedCount int64) error {
	if loadedCount != r.result.RowCount {
		return fmt.Errorf("the table accepted %d of %d rows; a trigger or a rule may have dropped the rest", loadedCount, r.result.RowCount)
	}
	if r.Progress != nil {
		r.Progress(loadedCount)
	}
	return nil
}

func (r *transferRunner) copyRows(ctx context.Context, p *loadPlan, loader rowLoader) error {
	visit := r.newRowVisitor()
	copyRow := func(row []cellValue) error {
		if err := visit(row); err != nil {
			return annotatedError{err}
		}
		if err := p.convertRow(row); err != nil {
			return fmt.Errorf("row %d: %w", r.result.RowCount, err)
		}
		return loader.addRow(row)
	}
	var rowErr error
	err := r.source.readRows(ctx, func(row []cellValue) error {
		r.result.RowCount++
		rowErr = copyRow(row)
		if r.Progress != nil && r.result.RowCount%progressInterval == 0 {
			r.Progress(r.result.RowCount)
		}
		return rowErr
	})
	if rowErr == nil && err != nil {
		return annotatedError{r.From.WrapError(err)}
	}
	return rowErr
}

// newRowVisitor returns a function that passes a row to Spec.VisitRow, if that is set.
func (r *transferRunner) newRowVisitor() func(row []cellValue) error {
	if r.VisitRow == nil {
		return func([]cellValue) error { return nil }
	}
	names, texts := r.listColumnNames(), make([]sql.NullString, len(r.columns))
	return func(row []cellValue) error {
		for i, v := range row {
			texts[i] = sql.NullString{}
			if v.kind != kindNull {
				texts[i] = sql.NullString{String: string(normalizeText(v)), Valid: true}
			}
		}
		return r.VisitRow(names, texts)
	}
}

func (r *transferRunner) listColumnNames() []string {
	names := make([]string, len(r.columns))
	for i, c := range r.columns {
		names[i] = c.name
	}
	return names
}

// canReplaceInDatabase reports whether the server can copy the rows itself: the source and the target are the same
// database, no value needs conversion, and Spec.VisitRow is nil.
func (r *transferRunner) canReplaceInDatabase(p *loadPlan) bool {
	t, ok := r.target.(interface{ supportsStaging() bool })
	return ok && t.supportsStaging() && r.From.IsSameDatabase(r.To) && len(p.convertedIndexes) == 0 && r.VisitRow == nil
}

// replaceInDatabase stages the result in a temporary table, so that the query runs once and sees the target before the
// DELETE.
func (r *transferRunner) replaceInDatabase(ctx context.Context, p *loadPlan) error {
	r.closeSource()
	d := r.target.base()
	columnList, override := formatColumnList(d.engine, p.targetColumns), ""
	if d.engine == connection.Postgres { // as COPY does for an identity column
		override = "OVERRIDING SYSTEM VALUE"
	}
	if err := r.target.begin(ctx); err != nil {
		return err
	}
	if err := d.execStatements(ctx, append(r.statement.ListSetupStatements(), "SET LOCAL DateStyle = ISO", fmt.Sprintf("CREATE TEMP TABLE riffle_stage AS SELECT %s FROM %s WHERE 1 = 0", columnList, d.quotedName()))...); err != nil {
		return err
	}
	text, args := r.statement.WrapAsSubquery("INSERT INTO riffle_stage SELECT * FROM (", ") AS riffle_rows").BindDate(r.day)
	staged, err := d.ExecContext(ctx, text, args...)
	if err != nil {
		return err
	}
	r.result.RowCount, err = staged.RowsAffected()
	if err != nil {
		return err
	}
	if err := r.validateStagedRows(ctx, p); err != nil {
		return err
	}
	if err := r.deletePartition(ctx, p); err != nil {
		return err
	}
	inserted, err := d.ExecContext(ctx, fmt.Sprintf("INSERT INTO %s (%s) %s SELECT * FROM riffle_stage", d.quotedName(), columnList, override))
	if err != nil {
		return addPostgresContext(err)
	}
	loadedCount, err := inserted.RowsAffected()
	return errors.Join(err, r.verifyRowCount(loadedCount), d.execStatements(ctx, "DROP TABLE riffle_stage"))
}

func (r *transferRunner) validateStagedRows(ctx context.Context, p *loadPlan) error {
	if p.partitionIndex < 0 {
		return nil
	}
	d := r.target.base()
	var outsideValue sql.NullString
	err := d.QueryRowContext(ctx, fmt.Sprintf("SELECT CAST(%[1]s AS varchar) FROM riffle_stage WHERE %[1]s IS NULL OR NOT (%[2]s) LIMIT 1",
		d.engine.QuoteName(p.targetColumns[p.partitionIndex].name), p.buildPartitionPredicate())).Scan(&outsideValue)
	switch {
	case errors.Is(err, sql.ErrNoRows):
		return nil
	case err != nil:
		return err
	case outsideValue.Valid:
		return p.newOutsidePartitionError(cellValue{kindText, []byte(outsideValue.String)})
	}
	return p.newOutsidePartitionError(cellValue{})
}
