package transfer

import (
	"bufio"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io"

	"github.com/jackc/pgx/v5/pgconn"

	"riffle/importer/connection"
)

// postgresTarget does all its work in one transaction, which acquireLock begins.
type postgresTarget struct {
	baseTarget
	isQualified         bool   // the target names its schema, so the search path is not used
	defaultSchema       string // the schema for a new unqualified table
	canCreateTempTables bool
}

func openPostgresTarget(ctx context.Context, d baseTarget, database string) (targetTable, error) {
	t := &postgresTarget{baseTarget: d, isQualified: d.schema != ""}
	var currentDatabase string
	var defaultSchema sql.NullString
	err := t.QueryRowContext(ctx, "SELECT current_database(), current_schema(), has_database_privilege(current_database(), 'TEMP')").Scan(&currentDatabase, &defaultSchema, &t.canCreateTempTables)
	if err == nil && database != "" && database != currentDatabase {
		err = fmt.Errorf("the target is in the database %q, and the connection is to %q", database, currentDatabase)
	}
	t.defaultSchema = defaultSchema.String
	if t.engine == connection.Redshift {
		return &redshiftTarget{t}, err
	}
	return t, err
}

func (t *postgresTarget) buildLockSQL(suffix string, parts ...string) string {
	return fmt.Sprintf("SELECT pg_advisory_xact_lock%s(%d)", suffix, computeLockKey(append(parts, t.name)...))
}

func (t *postgresTarget) acquireLock(ctx context.Context, day string) error {
	// Each statement must see the changes committed while this run waited for a lock.
	const begin = "BEGIN ISOLATION LEVEL READ COMMITTED"
	if day == "" {
		return t.execStatements(ctx, begin, t.buildLockSQL(""))
	}
	return t.execStatements(ctx, begin, t.buildLockSQL("_shared"), t.buildLockSQL("", day))
}

func (t *postgresTarget) inspectTable(ctx context.Context) (*tableMetadata, error) {
	where, args := "pg_table_is_visible(c.oid)", []any{t.name}
	if t.isQualified {
		where, args = "n.nspname = $2", append(args, t.schema)
	}
	var id int64
	var isOrdinaryTable bool
	var comment sql.NullString
	err := t.QueryRowContext(ctx, `SELECT c.oid::bigint, n.nspname, c.relkind IN ('r', 'p'), d.description
		FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
		LEFT JOIN pg_description d ON d.objoid = c.oid AND d.objsubid = 0 AND d.classoid = 'pg_class'::regclass
		WHERE c.relname = $1 AND `+where, args...).Scan(&id, &t.schema, &isOrdinaryTable, &comment)
	if errors.Is(err, sql.ErrNoRows) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	found := new(tableMetadata)
	found.comment, found.ownerJob = connection.CutJobMarker(comment.String)
	if !isOrdinaryTable {
		found.unwritableReason = errNotTable
	}
	var c column
	var typeName string
	commentExpression := "''"
	if t.engine == connection.Postgres { // read comments only as the table's owner, since nobody else can alter the column
		commentExpression = "coalesce((SELECT col_description(oid, a.attnum) FROM pg_class WHERE oid = a.attrelid AND pg_has_role(relowner, 'USAGE')), '')"
	}
	return found, t.forEachRow(ctx, fmt.Sprintf(`SELECT a.attname, a.attnotnull, %s,
		CASE t.typtype WHEN 'd' THEN format_type(t.typbasetype, t.typtypmod) ELSE format_type(a.atttypid, a.atttypmod) END
		FROM pg_attribute a JOIN pg_type t ON t.oid = a.atttypid
		WHERE a.attrelid = %d AND a.attnum > 0 AND NOT a.attisdropped ORDER BY a.attnum`, commentExpression, id), nil, []any{&c.name, &c.isNotNull, &c.comment, &typeName}, func() {
		c.dataType = parseType(t.engine, typeName)
		found.columns = append(found.columns, c)
	})
}

func (t *postgresTarget) createTable(ctx context.Context, definition, job string, _ *column) (bool, error) {
	if err := t.lockSchema(ctx); err != nil {
		return false, err
	}
	if found, err := t.inspectTable(ctx); found != nil || err != nil {
		return false, err
	}
	return true, t.createOwnedTable(ctx, definition, job)
}

func (t *postgresTarget) createOwnedTable(ctx context.Context, definition, job string) error {
	if !t.isQualified {
		t.schema = t.defaultSchema
	}
	return t.execStatements(ctx, "CREATE TABLE "+t.quotedName()+" "+definition, t.buildTableCommentSQL(connection.SetJobMarker("", job)))
}

func (t *postgresTarget) buildTableCommentSQL(text string) string {
	literal := quoteLiteral(text)
	if t.engine == connection.Postgres {
		literal = "E" + literal
	}
	return "COMMENT ON TABLE " + t.quotedName() + " IS " + literal
}

func (t *postgresTarget) setOwner(ctx context.Context, existing *tableMetadata, job string) error {
	return t.execStatements(ctx, t.buildTableCommentSQL(connection.SetJobMarker(existing.comment, job)))
}

func (t *postgresTarget) newLoader(ctx context.Context, columns []column) (rowLoader, error) {
	in, out := io.Pipe()
	c := &copyLoader{pipe: out, buffer: bufio.NewWriterSize(out, copyBufferSize), done: make(chan struct{})}
	go func() {
		defer close(c.done)
		c.err = t.withPgConn(func(conn *pgconn.PgConn) error {
			tag, err := conn.CopyFrom(ctx, in, fmt.Sprintf("COPY %s (%s) FROM STDIN", t.quotedName(), formatColumnList(t.engine, columns)))
			c.loadedCount = tag.RowsAffected()
			return addPostgresContext(err)
		})
		in.CloseWithError(c.err)
	}()
	return c, nil
}

func (t *postgresTarget) supportsStaging() bool { return t.canCreateTempTables }

func (t *postgresTarget) buildIndexSQL(c column) string {
	key := t.engine.QuoteName(c.name)
	if c.kind == kindText && c.isPadded {
		key += " bpchar_pattern_ops"
	} else if c.kind == kindText && c.baseName != "name" { // so that LIKE can use it under any collation
		key += " text_pattern_ops"
	}
	return "CREATE INDEX ON " + t.quotedName() + " (" + key + ")"
}

// buildColumnCommentSQL returns a statement that sets a column's comment. Empty text removes it.
func (t *postgresTarget) buildColumnCommentSQL(name, text string) string {
	return "COMMENT ON COLUMN " + t.engine.QuoteName(t.schema, t.name, name) + " IS " + quoteLiteral(text)
}

func (t *postgresTarget) lockSchema(ctx context.Context) error {
	return t.execStatements(ctx, t.buildLockSQL("", "create"))
}

func (t *postgresTarget) setColumnType(ctx context.Context, old column, declaration string) error {
	if declaration != old.declaration { // a dependent view blocks ALTER TYPE even if the type is unchanged
		name := t.engine.QuoteName(old.name)
		if err := t.execStatements(ctx, fmt.Sprintf("ALTER TABLE %s ALTER %s TYPE %s USING %[2]s::text::%[3]s", t.quotedName(), name, declaration)); err != nil {
			return err
		}
	}
	return t.execStatements(ctx, t.buildColumnCommentSQL(old.name, ""))
}
