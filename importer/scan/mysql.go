package scan

import (
	"fmt"
	"strings"

	"riffle/importer/connection"
	"riffle/model"
)

// Each query takes a condition on table_schema.
const (
	mysqlTablesQuery = `SELECT table_schema, table_name, table_type, table_comment, table_rows, data_length + index_length,
		unix_timestamp(create_time), unix_timestamp(update_time), engine
		FROM information_schema.tables WHERE table_type NOT IN ('SEQUENCE', 'TEMPORARY') AND %s ORDER BY 1, 2`
	mysqlColumnsQuery = `SELECT table_schema, table_name, column_name, column_type, column_comment
		FROM information_schema.columns WHERE %s ORDER BY ordinal_position`
	mysqlViewsQuery      = `SELECT table_schema, table_name, view_definition, definer FROM information_schema.views WHERE %s`
	mysqlPartitionsQuery = `SELECT table_schema, table_name, count(DISTINCT partition_name)
		FROM information_schema.partitions WHERE partition_name IS NOT NULL AND %s GROUP BY 1, 2`
	mysqlForeignKeysQuery = `SELECT table_schema, table_name, referenced_table_schema, referenced_table_name
		FROM information_schema.key_column_usage WHERE referenced_table_name IS NOT NULL AND %s`
)

// listMySQL lists the database in the URL, or else all but the system databases.
func (s *Scan) listMySQL(q *queryRunner) error {
	s.canonicalURL = strings.TrimSuffix("mysql://"+s.address.FormatHostPort()+"/"+s.address.Path(), "/")
	schemaCondition := "table_schema = database()"
	if s.address.Path() == "" {
		schemaCondition = "table_schema NOT IN ('information_schema', 'mysql', 'performance_schema', 'sys')"
	}
	schemas, byKey := map[string]*scannedSchema{}, tablesByKey[[2]string]{}
	q.forEachRow(fmt.Sprintf(mysqlTablesQuery, schemaCondition), func(row []string) {
		if _, seen := schemas[row[0]]; !seen {
			schemas[row[0]] = s.addSchema(row[0])
		}
		t := s.addTable(schemas[row[0]], row[1])
		byKey[[2]string(row)] = t
		if row[2] == "VIEW" { // a view's table_comment is "VIEW" or an error message
			t.view = &viewDefinition{schema: row[0]}
			t.Props.SetText(model.PropType, "view")
			return
		}
		t.Description, _ = connection.CutJobMarker(row[3])
		t.CreatedAt, t.UpdatedAt = parseUnixTime(row[6]), parseUnixTime(row[7])
		t.setCount(model.PropRows, row[4])
		t.setCount(model.PropBytes, row[5])
		t.Props.SetText("engine", row[8])
	})
	q.forEachRow(fmt.Sprintf(mysqlColumnsQuery, schemaCondition), func(row []string) { byKey.getOrPlaceholder([2]string(row)).addColumn(row[2], row[3], row[4]) })
	q.forEachRow(fmt.Sprintf(mysqlViewsQuery, schemaCondition), func(row []string) {
		if t := byKey.getOrPlaceholder([2]string(row)); t.view != nil {
			t.view.sql, t.owner = row[2], newOwnerID(row[3][:max(0, strings.LastIndexByte(row[3], '@'))], false)
		}
	})
	q.tryForEachRow("partitions", fmt.Sprintf(mysqlPartitionsQuery, schemaCondition), func(row []string) { byKey.getOrPlaceholder([2]string(row)).setCount(model.PropPartitions, row[2]) })
	q.tryForEachRow("foreign keys", fmt.Sprintf(mysqlForeignKeysQuery, schemaCondition), func(row []string) {
		t := byKey.getOrPlaceholder([2]string(row))
		t.referencedTables = append(t.referencedTables, s.newTableID(row[2], row[3]))
	})
	return q.err
}
