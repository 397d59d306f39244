package transfer

import (
	"context"
	"fmt"
	"slices"

	"riffle/importer/connection"
)

// Column comments with which a first run defers work to a later run: choosing the type of a column that held
// only NULL, and indexing a large table. They are stored in users' databases, so the text must not change.
const (
	untypedComment   = "Only NULL so far. Its riffle job gives it the type of the first value."
	unindexedComment = "Its riffle job indexes this column when a second day comes."
)

// maxRowsForEagerIndex is the largest row count for which a first run into PostgreSQL creates the partition index
// itself. A table that holds one day does not benefit from the index.
const maxRowsForEagerIndex = 100_000

// schemaAlterer is a target whose column types a later run can change.
type schemaAlterer interface {
	// lockSchema waits until no other run is changing the table's definition.
	lockSchema(ctx context.Context) error
	// setColumnType sets the type of a column that holds only NULL, and removes its comment.
	setColumnType(ctx context.Context, old column, declaration string) error
}

// resolveUntypedColumns sets each column that has held only NULL to the type of this run's values, and returns the
// updated metadata.
func (r *transferRunner) resolveUntypedColumns(ctx context.Context, existing *tableMetadata) (*tableMetadata, error) {
	t, ok := r.target.(schemaAlterer)
	if !ok || r.result.IsTargetCreated || r.From.Kind != connection.SQLite || !slices.ContainsFunc(existing.columns, func(c column) bool { return c.comment == untypedComment }) {
		return existing, nil
	}
	inferred, err := r.inferColumnTypes(ctx)
	if err == nil {
		existing, err = r.lockSchemaAndInspect(ctx, t)
	}
	if err != nil {
		return nil, err
	}
	for _, c := range inferred {
		if index := findColumn(existing.columns, c.name); index >= 0 && c.comment == "" && existing.columns[index].comment == untypedComment {
			if err := t.setColumnType(ctx, existing.columns[index], mapType(r.To.Kind, c.dataType)); err != nil {
				return nil, fmt.Errorf("setting the type of column %q: %w", c.name, err)
			}
		}
	}
	return r.reinspectTarget(ctx)
}

func (r *transferRunner) lockSchemaAndInspect(ctx context.Context, t schemaAlterer) (*tableMetadata, error) {
	if err := t.lockSchema(ctx); err != nil {
		return nil, err
	}
	return r.reinspectTarget(ctx)
}

// createDeferredIndex creates the index that a large first run deferred, unless this run replaces an existing day.
func (r *transferRunner) createDeferredIndex(ctx context.Context, p *loadPlan) error {
	t, ok := r.target.(*postgresTarget)
	if !ok || p.partitionIndex < 0 || p.targetColumns[p.partitionIndex].comment != unindexedComment {
		return nil
	}
	var partitionExists bool
	if err := t.QueryRowContext(ctx, "SELECT EXISTS (SELECT FROM "+t.quotedName()+" WHERE "+p.buildPartitionPredicate()+")").Scan(&partitionExists); err != nil || partitionExists {
		return err
	}
	current, err := r.lockSchemaAndInspect(ctx, t)
	if err != nil || !slices.Contains(current.columns, p.targetColumns[p.partitionIndex]) { // another run has created the index
		return err
	}
	return t.execStatements(ctx, t.buildIndexSQL(p.targetColumns[p.partitionIndex]), t.buildColumnCommentSQL(p.targetColumns[p.partitionIndex].name, ""))
}

// indexNewTable indexes the partition column of a PostgreSQL table that this run created. For a large table it sets
// unindexedComment instead.
func (r *transferRunner) indexNewTable(ctx context.Context, p *loadPlan) error {
	t, ok := r.target.(*postgresTarget)
	switch {
	case !ok || !r.result.IsTargetCreated || p.partitionIndex < 0:
		return nil
	case r.result.RowCount > maxRowsForEagerIndex:
		return t.execStatements(ctx, t.buildColumnCommentSQL(p.targetColumns[p.partitionIndex].name, unindexedComment))
	}
	return t.execStatements(ctx, t.buildIndexSQL(p.targetColumns[p.partitionIndex]))
}
