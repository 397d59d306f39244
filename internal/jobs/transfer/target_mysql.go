package transfer

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"database/sql"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/go-sql-driver/mysql"

	"riffle/importer/connection"
)

// mysqlTarget allows one run per table at a time: concurrent days would deadlock, as the DELETE of each waits for the
// rows that the other has inserted.
type mysqlTarget struct {
	baseTarget
	allowsLocalInfile bool // LOAD DATA LOCAL is allowed
}

func openMySQLTarget(ctx context.Context, d baseTarget) (targetTable, error) {
	t := &mysqlTarget{baseTarget: d}
	err := t.execStatements(ctx, "SET NAMES utf8mb4", "SET SESSION TRANSACTION ISOLATION LEVEL REPEATABLE READ",
		"SET SESSION sql_mode = 'STRICT_ALL_TABLES,NO_ENGINE_SUBSTITUTION,NO_AUTO_VALUE_ON_ZERO', time_zone = '+00:00', sql_notes = 1, sql_safe_updates = 0, wait_timeout = 86400")
	if err != nil {
		return nil, err
	}
	var database sql.NullString
	if err := t.QueryRowContext(ctx, "SELECT DATABASE(), @@local_infile").Scan(&database, &t.allowsLocalInfile); err != nil {
		return nil, err
	}
	t.schema = cmp.Or(t.schema, database.String)
	if t.schema == "" {
		return nil, errors.New("neither the connection nor the target names a database")
	}
	return t, nil
}

func (t *mysqlTarget) acquireLock(ctx context.Context, _ string) error {
	name := fmt.Sprint("riffle ", computeLockKey(strings.ToLower(t.quotedName())))
	for {
		var acquired sql.NullBool
		if err := t.QueryRowContext(ctx, "SELECT GET_LOCK(?, 60)", name).Scan(&acquired); err != nil || acquired.Bool {
			return err
		} else if !acquired.Valid {
			return errors.New("the wait for the table lock held by another run was interrupted")
		}
	}
}

func (t *mysqlTarget) inspectTable(ctx context.Context) (*tableMetadata, error) {
	var found *tableMetadata
	var engine, transactions sql.NullString
	var comment string
	name := []any{t.schema, t.name}
	err := t.forEachRow(ctx, `SELECT t.engine, e.transactions, t.table_comment FROM information_schema.tables t
		LEFT JOIN information_schema.engines e ON e.engine = t.engine WHERE t.table_schema = ? AND t.table_name = ?`, name, []any{&engine, &transactions, &comment}, func() {
		found = new(tableMetadata)
		found.comment, found.ownerJob = connection.CutJobMarker(comment)
		if !engine.Valid {
			found.unwritableReason = errNotTable
		} else if transactions.String != "YES" {
			found.unwritableReason = fmt.Errorf("its engine %s has no transactions, so a failed run would lose rows; convert it to InnoDB", engine.String)
		}
	})
	if found == nil || err != nil {
		return nil, err
	}
	var c column
	var typeName string
	return found, t.forEachRow(ctx, `SELECT column_name, column_type, is_nullable = 'NO', column_comment FROM information_schema.columns
		WHERE table_schema = ? AND table_name = ? ORDER BY ordinal_position`, name, []any{&c.name, &typeName, &c.isNotNull, &c.comment}, func() {
		c.dataType = parseType(t.engine, typeName)
		found.columns = append(found.columns, c)
	})
}

func (t *mysqlTarget) createTable(ctx context.Context, definition, job string, partition *column) (bool, error) {
	if partition != nil {
		key := t.engine.QuoteName(partition.name)
		if partition.kind == kindText || partition.kind == kindNull {
			key += "(10)"
		}
		definition = strings.TrimSuffix(definition, ")") + ", INDEX (" + key + "))"
	}
	return true, t.execStatements(ctx, fmt.Sprintf("CREATE TABLE %s %s ENGINE = InnoDB CHARACTER SET utf8mb4 COMMENT %s", t.quotedName(), definition, quoteLiteral(connection.SetJobMarker("", job))))
}

func (t *mysqlTarget) setOwner(ctx context.Context, existing *tableMetadata, job string) error {
	// Use a short timeout: while ALTER TABLE waits for readers, it blocks all later queries.
	return t.execStatements(ctx, "SET SESSION lock_wait_timeout = 5", "ALTER TABLE "+t.quotedName()+" COMMENT "+quoteLiteral(connection.SetJobMarker(existing.comment, job)))
}

func (t *mysqlTarget) begin(ctx context.Context) error {
	return t.execStatements(ctx, "START TRANSACTION")
}

// checkWarnings returns the last statement's first warning or note as an error. LOAD DATA LOCAL reports a truncated
// value or a dropped row only as a warning.
func (t *mysqlTarget) checkWarnings(ctx context.Context) error {
	var level, code, message string
	var first error
	err := t.forEachRow(ctx, "SHOW WARNINGS LIMIT 1", nil, []any{&level, &code, &message}, func() { first = errors.New(message) })
	return cmp.Or(err, first)
}

func (t *mysqlTarget) newLoader(ctx context.Context, columns []column) (rowLoader, error) {
	if !t.allowsLocalInfile {
		n := newInsertLoader(ctx, &t.baseTarget, "INSERT", columns, 20000)
		n.afterBatch = func() error { return t.checkWarnings(ctx) }
		return n, nil
	}
	var fields, assignments []string
	for i, c := range columns {
		field := t.engine.QuoteName(c.name)
		if c.kind == kindBinary {
			field, assignments = fmt.Sprint("@v", i), append(assignments, fmt.Sprintf("%s = UNHEX(@v%d)", field, i))
		} else if c.baseName == "bit" {
			field, assignments = fmt.Sprint("@v", i), append(assignments, fmt.Sprintf("%s = CAST(@v%d AS UNSIGNED)", field, i))
		}
		fields = append(fields, field)
	}
	f := &infileLoader{ctx: ctx, target: t, name: rand.Text()}
	f.statement = fmt.Sprintf("LOAD DATA LOCAL INFILE 'Reader::%s' INTO TABLE %s CHARACTER SET utf8mb4 (%s)", f.name, t.quotedName(), strings.Join(fields, ", "))
	if assignments != nil {
		f.statement += " SET " + strings.Join(assignments, ", ")
	}
	mysql.RegisterReaderHandler(f.name, func() io.Reader { return bytes.NewReader(f.lines) })
	return f, nil
}

func (t *mysqlTarget) lockSchema(context.Context) error { return nil } // acquireLock already excludes all other runs

func (t *mysqlTarget) setColumnType(ctx context.Context, old column, declaration string) error {
	return t.execStatements(ctx, "ALTER TABLE "+t.quotedName()+" MODIFY "+t.engine.QuoteName(old.name)+" "+declaration)
}
