package transfer

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"strings"

	"modernc.org/sqlite"
	codes "modernc.org/sqlite/lib"

	"riffle/importer/connection"
)

// sqliteTarget holds the database file's write lock from acquireLock to commit.
type sqliteTarget struct{ baseTarget }

func (t *sqliteTarget) acquireLock(ctx context.Context, _ string) error {
	// A short busy timeout lets a canceled run stop promptly.
	if err := t.execWithBusyRetry(ctx, "PRAGMA busy_timeout = 200"); err != nil {
		return err
	}
	return t.execWithBusyRetry(ctx, "BEGIN IMMEDIATE")
}

func (t *sqliteTarget) commit(ctx context.Context) error { return t.execWithBusyRetry(ctx, "COMMIT") }

// execWithBusyRetry executes statement, retrying on SQLITE_BUSY until ctx is done.
func (t *sqliteTarget) execWithBusyRetry(ctx context.Context, statement string) error {
	for ctx.Err() == nil {
		err := t.execStatements(context.WithoutCancel(ctx), statement)
		if sqliteErr, ok := errors.AsType[*sqlite.Error](err); !ok || sqliteErr.Code()&0xff != codes.SQLITE_BUSY {
			return err
		}
	}
	return ctx.Err()
}

// ownerIndexPrefix returns the name prefix of the empty index that records the table's owner job. SQLite has no table
// comments, and an index is dropped with its table.
func (t *sqliteTarget) ownerIndexPrefix() string {
	return toLowerASCII(t.name) + ": " + connection.JobMarkerPrefix
}

func (t *sqliteTarget) inspectTable(ctx context.Context) (*tableMetadata, error) {
	var tableType, ownerIndex string
	err := t.QueryRowContext(ctx, "SELECT type FROM pragma_table_list(?) WHERE schema = ?", t.name, t.schema).Scan(&tableType)
	if errors.Is(err, sql.ErrNoRows) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	err = t.QueryRowContext(ctx, "SELECT coalesce(max(name), '') FROM pragma_index_list(?, ?) WHERE instr(name, ?) = 1", t.name, t.schema, t.ownerIndexPrefix()).Scan(&ownerIndex)
	if err != nil {
		return nil, err
	}
	found := &tableMetadata{ownerJob: strings.TrimPrefix(ownerIndex, t.ownerIndexPrefix())}
	if tableType != "table" {
		found.unwritableReason = errNotTable
	}
	var c column
	var typeName string
	return found, t.forEachRow(ctx, `SELECT name, type, "notnull" OR pk > 0 FROM pragma_table_info(?, ?)`, []any{t.name, t.schema}, []any{&c.name, &typeName, &c.isNotNull}, func() {
		c.dataType = parseType(t.engine, typeName)
		found.columns = append(found.columns, c)
	})
}

func (t *sqliteTarget) createTable(ctx context.Context, definition, job string, partition *column) (bool, error) {
	statements := append([]string{"CREATE TABLE " + t.quotedName() + " " + definition}, t.buildIndexSQL(t.ownerIndexPrefix()+job, emptyIndexDefinition)...)
	if partition != nil {
		statements = append(statements, t.buildIndexSQL(t.name+": by day", "("+t.engine.QuoteName(partition.name)+")")...)
	}
	return true, t.execStatements(ctx, statements...)
}

const emptyIndexDefinition = "(0 + 0) WHERE 0"

// buildIndexSQL returns statements that create an index. They first drop any index called name, which a renamed table
// may have kept.
func (t *sqliteTarget) buildIndexSQL(name, definition string) []string {
	name = t.engine.QuoteName(t.schema, name)
	return []string{"DROP INDEX IF EXISTS " + name, fmt.Sprintf("CREATE INDEX %s ON %s %s", name, t.engine.QuoteName(t.name), definition)}
}

func (t *sqliteTarget) setOwner(ctx context.Context, existing *tableMetadata, job string) error {
	if err := t.acquireLock(ctx, ""); err != nil {
		return err
	}
	dropOwnerIndex := []string{"DROP INDEX IF EXISTS " + t.engine.QuoteName(t.schema, t.ownerIndexPrefix()+existing.ownerJob)}
	if err := t.execStatements(ctx, append(dropOwnerIndex, t.buildIndexSQL(t.ownerIndexPrefix()+job, emptyIndexDefinition)...)...); err != nil {
		return err
	}
	return t.commit(ctx)
}

func (t *sqliteTarget) newLoader(ctx context.Context, columns []column) (rowLoader, error) {
	// OR ABORT overrides a table's ON CONFLICT, which would drop rows.
	return newInsertLoader(ctx, &t.baseTarget, "INSERT OR ABORT", columns, 200), nil
}
