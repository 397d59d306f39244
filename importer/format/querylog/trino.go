package querylog

import (
	"github.com/valyala/fastjson"

	"riffle/importer/sql/lineage"
)

// addTrinoFields reads the tables that a Trino event listener reports. Columns are strings, or objects in newer
// versions.
func (rec *queryRecord) addTrinoFields(row logRow) error {
	inputs, err := row.parseJSON(fieldTrinoInputs)
	if err != nil {
		return err
	}
	output, err := row.parseJSON(fieldTrinoOutput)
	parseTable := func(v *fastjson.Value) lineage.Table {
		if readJSONString(v, "table") == "" {
			return lineage.Table{}
		}
		return newExactTable(readJSONString(v, "catalogName"), readJSONString(v, "schema"), readJSONString(v, "table"))
	}
	r := new(engineReport)
	for _, input := range inputs.GetArray() {
		var columns []string
		for _, column := range input.GetArray("columns") {
			columns = append(columns, readJSONString(column)+readJSONString(column, "name"))
		}
		r.addRead(parseTable(input), columns...)
	}
	r.addWrite(parseTable(output))
	r.connectTables()
	rec.setReport(r)
	return err
}
