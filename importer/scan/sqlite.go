package scan

import (
	"fmt"
	"strings"

	"riffle/importer/connection"
	"riffle/importer/sql/lineage"
	"riffle/importer/sql/syntax"
	"riffle/model"
)

const (
	sqliteTablesQuery       = `SELECT name, type, sql FROM %s WHERE type IN ('table', 'view') AND name NOT LIKE 'sqlite\_%%' ESCAPE '\' ORDER BY 1`
	sqliteShadowTablesQuery = `SELECT name FROM pragma_table_list WHERE type = 'shadow' AND schema = ` // internal storage of virtual tables
)

func (s *Scan) listSQLite(q *queryRunner) error {
	for _, name := range append([]string{"main"}, s.address.ListAttachedSchemas()...) {
		if parentSchema := s.addSchema(name); parentSchema != nil {
			s.listSQLiteFile(q, parentSchema, name)
		}
	}
	return q.err
}

func (s *Scan) listSQLiteFile(q *queryRunner, parentSchema *scannedSchema, file string) {
	masterTable, first := connection.SQLite.QuoteName(file, "sqlite_master"), len(s.tables)
	byKey, definitions := tablesByKey[string]{}, map[*scannedTable]string{}
	tableByObject, shadowTables, hasVirtual := map[string]string{}, map[string]bool{}, false
	q.forEachRow("SELECT name, tbl_name, type = 'table' AND rootpage = 0 FROM "+masterTable, func(row []string) {
		tableByObject[row[0]], hasVirtual = row[1], hasVirtual || row[2] == "1"
	})
	if hasVirtual { // the query is slow when there are many views
		q.forEachRow(sqliteShadowTablesQuery+quoteLiteral(file), func(row []string) { shadowTables[row[0]] = true })
	}
	q.forEachRow(fmt.Sprintf(sqliteTablesQuery, masterTable), func(row []string) {
		if shadowTables[row[0]] {
			return
		}
		t := s.addTable(parentSchema, row[0])
		byKey[row[0]], definitions[t] = t, row[2]
		if row[1] == "view" {
			t.view = &viewDefinition{sql: row[2], schema: file}
			t.Props.SetText(model.PropType, "view")
		}
	})
	for _, t := range s.tables[first:] {
		name, comments := t.nameParts[1], parseDefinitionComments(definitions[t])
		pragmaArguments := "(" + quoteLiteral(name) + ", " + quoteLiteral(file) + ")"
		t.Description = comments["create"]
		// Listing the columns fails for a view whose table was dropped.
		q.tryForEachRow("columns", "SELECT name, type FROM pragma_table_xinfo"+pragmaArguments+" WHERE hidden <> 1", func(row []string) {
			t.addColumn(row[0], strings.ToLower(row[1]), comments[strings.ToLower(row[0])])
		})
		if t.view == nil {
			q.tryForEachRow("row counts", "SELECT count(*) FROM "+connection.SQLite.QuoteName(file, name), func(row []string) { t.setCount(model.PropRows, row[0]) })
			q.tryForEachRow("foreign keys", `SELECT "table" FROM pragma_foreign_key_list`+pragmaArguments, func(row []string) {
				t.referencedTables = append(t.referencedTables, s.newTableID(file, row[0]))
			})
		}
	}
	q.tryForEachRow("sizes", "SELECT name, pgsize FROM dbstat("+quoteLiteral(file)+", 1)", func(row []string) {
		byKey.getOrPlaceholder(tableByObject[row[0]]).addCount(model.PropBytes, row[1])
	})
}

// quoteLiteral returns text as a standard SQL string literal.
func quoteLiteral(text string) string { return "'" + strings.ReplaceAll(text, "'", "''") + "'" }

// parseDefinitionComments returns the comments in a CREATE statement by lower-case column name, since SQLite has no
// COMMENT clause. A comment belongs to the column definition that it follows on the same line. One on its own line
// belongs to the next column, and one after the opening parenthesis to the table, whose key is "create".
func parseDefinitionComments(definition string) map[string]string {
	comments := map[string]string{}
	var column, leadingComment string
	var depth, previousEnd int
	expectsName, isOnNewLine := true, true
	for token := range syntax.Tokenize(definition, lineage.SQLite.Grammar()) {
		isOnNewLine = isOnNewLine || strings.Contains(definition[previousEnd:token.Start], "\n")
		previousEnd = token.End
		switch {
		case token.Kind == syntax.CommentToken:
			text := strings.Trim(token.Text, "-/* \t\r\n")
			if isOnNewLine && expectsName {
				leadingComment += " " + text
			} else {
				comments[column] = strings.TrimSpace(comments[column] + " " + text)
			}
		case token.Text == ")":
			depth--
			isOnNewLine = false
		case token.Text == "(", token.Text == ",":
			if token.Text == "(" {
				depth++
			}
			expectsName, isOnNewLine = expectsName || depth == 1, false
		case expectsName:
			column = strings.ToLower(strings.Trim(token.Text, "\"'`[]"))
			comments[column] = strings.TrimSpace(leadingComment)
			leadingComment, expectsName, isOnNewLine = "", false, false
		}
	}
	return comments
}
