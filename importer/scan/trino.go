package scan

import (
	"database/sql"
	"strings"

	"golang.org/x/sync/errgroup"

	"riffle/importer/connection"
	"riffle/model"
)

// listTrino lists the catalog and schema in the URL, or else all but Trino's system catalogs.
func (s *Scan) listTrino(q *queryRunner) error {
	catalog, schemaName, _ := strings.Cut(strings.ToLower(s.address.Path()), "/")
	catalogs := []string{catalog}
	if catalog == "" {
		catalogs = nil
		q.forEachRow("SELECT catalog_name FROM system.metadata.catalogs WHERE catalog_name NOT IN ('system', 'jmx') ORDER BY 1", func(row []string) {
			catalogs = append(catalogs, row[0])
		})
	}
	for _, catalog := range catalogs {
		s.listTrinoCatalog(q, catalog, schemaName)
	}
	if q.err != nil {
		return q.err
	}
	return s.estimateTrinoRows(q)
}

func (s *Scan) listTrinoCatalog(q *queryRunner, catalog, schemaName string) {
	schemaCondition := " <> 'information_schema'"
	if schemaName != "" {
		schemaCondition = " = " + quoteLiteral(schemaName)
	}
	buildFromClause := func(table string) string {
		return " FROM " + connection.Trino.QuoteName(catalog, "information_schema", table) + " WHERE table_schema" + schemaCondition
	}
	metadataCondition := " WHERE catalog_name = " + quoteLiteral(catalog) + " AND schema_name" + schemaCondition
	schemas, byKey := map[string]*scannedSchema{}, tablesByKey[[2]string]{}
	setViewDefinition := func(t *scannedTable, schema, viewType, sql string) {
		t.view = &viewDefinition{sql: strings.TrimSpace(sql), database: catalog, schema: schema}
		t.Props.SetText(model.PropType, viewType)
	}
	q.forEachRow("SELECT table_schema, table_name, table_type"+buildFromClause("tables")+" ORDER BY 1, 2", func(row []string) {
		if _, seen := schemas[row[0]]; !seen {
			schemas[row[0]] = s.addSchema(catalog, row[0])
		}
		byKey[[2]string(row)] = s.addTable(schemas[row[0]], row[1])
		if row[2] == "VIEW" {
			setViewDefinition(byKey[[2]string(row)], row[0], "view", "")
		}
	})
	q.forEachRow("SELECT table_schema, table_name, column_name, data_type, comment"+buildFromClause("columns")+" ORDER BY ordinal_position", func(row []string) {
		byKey.getOrPlaceholder([2]string(row)).addColumn(row[2], row[3], row[4])
	})
	q.forEachRow("SELECT schema_name, table_name, comment FROM system.metadata.table_comments"+metadataCondition, func(row []string) {
		byKey.getOrPlaceholder([2]string(row)).Description = row[2]
	})
	q.tryForEachRow("views", "SELECT table_schema, table_name, view_definition"+buildFromClause("views"), func(row []string) {
		setViewDefinition(byKey.getOrPlaceholder([2]string(row)), row[0], "view", row[2])
	})
	q.tryForEachRow("materialized views", "SELECT schema_name, name, definition FROM system.metadata.materialized_views"+metadataCondition, func(row []string) {
		setViewDefinition(byKey.getOrPlaceholder([2]string(row)), row[0], "materialized view", row[2])
	})
}

// estimateTrinoRows runs SHOW STATS for each table. The summary row has a NULL column name and holds the row count.
func (s *Scan) estimateTrinoRows(q *queryRunner) error {
	const rowCountColumn = 4
	var group errgroup.Group
	group.SetLimit(4)
	errs := make([]error, len(s.tables))
	for i, t := range s.tables {
		if t.view != nil {
			continue
		}
		group.Go(func() error {
			errs[i] = s.reader.ForEachRow(q.ctx, "SHOW STATS FOR "+connection.Trino.QuoteName(t.nameParts...), func(row []sql.NullString) {
				if len(row) > rowCountColumn && !row[0].Valid {
					t.setCount(model.PropRows, row[rowCountColumn].String)
				}
			})
			return q.ctx.Err()
		})
	}
	err := group.Wait()
	for i, queryErr := range errs {
		if queryErr != nil {
			s.addSkip(s.tables[i].Name, "row counts that could not be read", queryErr.Error())
		}
	}
	return err
}
