package scan

import "riffle/model"

const (
	// svv_table_info gives sizes in blocks of 1 MiB. It omits empty tables, and may be visible only to superusers.
	redshiftSizesQuery = `SELECT table_id, "size"::bigint * 1048576, estimated_visible_rows FROM svv_table_info`

	redshiftExternalTablesQuery  = `SELECT schemaname, tablename, location, input_format FROM svv_external_tables WHERE redshift_database_name = current_database()`
	redshiftExternalColumnsQuery = `SELECT schemaname, tablename, columnname, external_type FROM svv_external_columns
		WHERE redshift_database_name = current_database() ORDER BY columnnum`
)

// readRedshiftDetails adds sizes, and Spectrum's tables.
func (p *postgresLister) readRedshiftDetails(schemas map[string]*scannedSchema) {
	p.tryForEachRow("sizes", redshiftSizesQuery, func(row []string) {
		p.byOID.getOrPlaceholder(row[0]).setCount(model.PropBytes, row[1])
		p.byOID.getOrPlaceholder(row[0]).setCount(model.PropRows, row[2])
	})
	external := tablesByKey[[2]string]{}
	p.tryForEachRow("external tables", redshiftExternalTablesQuery, func(row []string) {
		t := p.addTable(schemas[row[0]], row[1])
		external[[2]string(row)], t.readRows = t, nil
		t.Props.SetText(model.PropType, "external table")
		t.Props.SetText(propLocation, row[2])
		t.Props.SetText(model.PropFormat, detectStorageFormat(row[3]))
	})
	if len(external) > 0 {
		p.tryForEachRow("external columns", redshiftExternalColumnsQuery, func(row []string) { external.getOrPlaceholder([2]string(row)).addColumn(row[2], row[3], "") })
	}
}
