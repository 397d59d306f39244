package writeback

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"strings"

	"riffle/importer/connection"
	"riffle/model"
)

func listPostgresTables(ctx context.Context, r *connection.Reader, _ string) (tables []databaseTable, err error) {
	const query = `SELECT c.oid, current_database(), n.nspname, c.relname, obj_description(c.oid, 'pg_class'),
		CASE c.relkind WHEN 'v' THEN 'VIEW' WHEN 'm' THEN 'MATERIALIZED VIEW' WHEN 'f' THEN 'FOREIGN TABLE' ELSE 'TABLE' END
		FROM pg_catalog.pg_class c JOIN pg_catalog.pg_namespace n ON n.oid = c.relnamespace
		WHERE c.relkind IN ('r', 'p', 'v', 'm', 'f') AND n.nspname <> 'information_schema' AND n.nspname !~ '^pg_'`
	newCommentBuilder := func(object string) func(string) (string, error) {
		return func(text string) (string, error) {
			return "COMMENT ON " + object + " IS " + quoteLiteral(r.Kind, text), nil
		}
	}
	err = r.ForEachRow(ctx, query, func(row []sql.NullString) {
		oid, schema, name := row[0].String, row[2].String, row[3].String
		slots := []commentSlot{preserveOwnerMarker(commentSlot{"", row[4].String, newCommentBuilder(row[5].String + " " + r.Kind.QuoteName(schema, name))})}
		tables = append(tables, databaseTable{name: model.NewQuotedName(row[1].String, schema, name), loadSlots: func(ctx context.Context) ([]commentSlot, error) {
			columnQuery := "SELECT attname, col_description(attrelid, attnum) FROM pg_catalog.pg_attribute WHERE attnum > 0 AND NOT attisdropped AND attrelid = " + oid
			err := r.ForEachRow(ctx, columnQuery, func(row []sql.NullString) {
				slots = append(slots, commentSlot{row[0].String, row[1].String, newCommentBuilder("COLUMN " + r.Kind.QuoteName(schema, name, row[0].String))})
			})
			return slots, err
		}})
	})
	return tables, err
}

// listMySQLTables lists the tables of the URL's database, or of all databases if database is empty.
func listMySQLTables(ctx context.Context, r *connection.Reader, database string) (tables []databaseTable, err error) {
	const maxCommentLength = 2048
	query := `SELECT table_schema, table_name, table_comment, table_type FROM information_schema.tables
		WHERE table_schema NOT IN ('mysql', 'sys', 'information_schema', 'performance_schema')`
	if database != "" {
		query += " AND table_schema = DATABASE()"
	}
	err = r.ForEachRow(ctx, query, func(row []sql.NullString) {
		name := r.Kind.QuoteName(row[0].String, row[1].String)
		tableSlot := commentSlot{"", row[2].String, func(text string) (string, error) {
			if strings.ContainsFunc(text, func(r rune) bool { return r > 0xffff }) {
				return "", errors.New("MySQL's comments cannot hold emoji and other four-byte characters")
			}
			return fmt.Sprintf("ALTER TABLE %s COMMENT = %s", name, quoteLiteral(r.Kind, text)), checkLength(maxCommentLength, text)
		}}
		tableSlot = preserveOwnerMarker(tableSlot)
		if row[3].String == "VIEW" {
			tableSlot.comment, tableSlot.buildSQL = "", func(string) (string, error) { return "", errors.New("MySQL does not support comments on a view") }
		}
		tables = append(tables, databaseTable{name: model.NewQuotedName(row[0].String, row[1].String), loadSlots: func(context.Context) ([]commentSlot, error) { return []commentSlot{tableSlot}, nil },
			columnSkipReason: "in MySQL a column's comment can only be set by redefining the column"})
	})
	return tables, err
}

// preserveOwnerMarker wraps a table's slot so that the comment line naming the owner job is hidden when reading and
// retained when writing. Without that line the job would reject the table as a target.
func preserveOwnerMarker(s commentSlot) commentSlot {
	description, job := connection.CutJobMarker(s.comment)
	return commentSlot{s.column, description, func(text string) (string, error) { return s.buildSQL(connection.SetJobMarker(text, job)) }}
}
