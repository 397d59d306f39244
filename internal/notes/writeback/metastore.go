package writeback

import (
	"context"
	"database/sql"
	"fmt"
	"strconv"
	"strings"

	"riffle/importer/connection"
	"riffle/model"
)

// metastore is the database behind a Hive metastore. It stores a table's comment in TABLE_PARAMS, and a column's in
// COLUMNS_V2 or PARTITION_KEYS.
type metastore struct {
	*connection.Reader
	maxLengths map[string]int // comment length limit by metastore table; varies between Hive versions
}

// adaptQuotes replaces the double quotes in format with the database's identifier quote.
func (m metastore) adaptQuotes(format string) string {
	return strings.ReplaceAll(format, `"`, m.Kind.QuoteName("x")[:1])
}

func listMetastoreTables(ctx context.Context, r *connection.Reader, _ string) (tables []databaseTable, err error) {
	m := metastore{r, map[string]int{}}
	if r.Kind != connection.SQLite {
		schema := "current_schema()"
		if r.Kind == connection.MySQL {
			schema = "DATABASE()"
		}
		err = r.ForEachRow(ctx, `SELECT table_name, character_maximum_length FROM information_schema.columns WHERE table_schema = `+schema+
			` AND (table_name, column_name) IN (('TABLE_PARAMS', 'PARAM_VALUE'), ('COLUMNS_V2', 'COMMENT'), ('PARTITION_KEYS', 'PKEY_COMMENT'))`,
			func(row []sql.NullString) { m.maxLengths[row[0].String], _ = strconv.Atoi(row[1].String) }) // NULL is no limit
		if err != nil {
			return nil, err
		}
	}
	const query = `SELECT d."NAME", t."TBL_NAME", t."TBL_ID", s."CD_ID", p."PARAM_KEY", p."PARAM_VALUE"
		FROM "TBLS" t JOIN "DBS" d ON d."DB_ID" = t."DB_ID" LEFT JOIN "SDS" s ON s."SD_ID" = t."SD_ID"
		LEFT JOIN "TABLE_PARAMS" p ON p."TBL_ID" = t."TBL_ID" AND p."PARAM_KEY" = 'comment'`
	err = r.ForEachRow(ctx, m.adaptQuotes(query), func(row []sql.NullString) {
		id, _ := strconv.ParseInt(row[2].String, 10, 64) // NULL parses as 0, which matches no row
		descriptorID, _ := strconv.ParseInt(row[3].String, 10, 64)
		tableSlot := commentSlot{"", row[5].String, m.newUpdateBuilder("TABLE_PARAMS", "PARAM_VALUE", "TBL_ID", id, "PARAM_KEY", "comment")}
		if !row[4].Valid {
			tableSlot.buildSQL = func(text string) (string, error) {
				insert := m.adaptQuotes(`INSERT INTO "TABLE_PARAMS" ("TBL_ID", "PARAM_KEY", "PARAM_VALUE") VALUES (%d, 'comment', %s)`)
				return fmt.Sprintf(insert, id, quoteLiteral(m.Kind, text)), checkLength(m.maxLengths["TABLE_PARAMS"], text)
			}
		}
		tables = append(tables, databaseTable{name: model.NewQuotedName(row[0].String, row[1].String), loadSlots: func(ctx context.Context) ([]commentSlot, error) {
			columns, err := m.listSlots(ctx, "COLUMNS_V2", "COMMENT", "CD_ID", descriptorID, "COLUMN_NAME")
			if err != nil {
				return nil, err
			}
			keys, err := m.listSlots(ctx, "PARTITION_KEYS", "PKEY_COMMENT", "TBL_ID", id, "PKEY_NAME")
			return append(append(columns, keys...), tableSlot), err
		}})
	})
	return tables, err
}

// listSlots returns a slot for each row of the metastore table whose idColumn equals id.
func (m metastore) listSlots(ctx context.Context, table, commentColumn, idColumn string, id int64, nameColumn string) (slots []commentSlot, err error) {
	query := fmt.Sprintf(m.adaptQuotes(`SELECT "%s", "%s" FROM "%s" WHERE "%s" = %d`), nameColumn, commentColumn, table, idColumn, id)
	err = m.ForEachRow(ctx, query, func(row []sql.NullString) {
		slots = append(slots, commentSlot{row[0].String, row[1].String, m.newUpdateBuilder(table, commentColumn, idColumn, id, nameColumn, row[0].String)})
	})
	return slots, err
}

func (m metastore) newUpdateBuilder(table, commentColumn, idColumn string, id int64, nameColumn, name string) func(string) (string, error) {
	return func(text string) (string, error) {
		format := m.adaptQuotes(`UPDATE "%s" SET "%s" = %s WHERE "%s" = %d AND "%s" = %s`)
		return fmt.Sprintf(format, table, commentColumn, quoteLiteral(m.Kind, text), idColumn, id, nameColumn, quoteLiteral(m.Kind, name)), checkLength(m.maxLengths[table], text)
	}
}
