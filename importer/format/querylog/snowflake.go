package querylog

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/valyala/fastjson"

	"riffle/importer/sql/lineage"
	"riffle/model"
)

// snowflakeMaxQueryLength is the number of characters at which QUERY_HISTORY truncates a query.
const snowflakeMaxQueryLength = 100_000

// addSnowflakeFields reads the account name and the columns of ACCESS_HISTORY.
func (rec *queryRecord) addSnowflakeFields(row logRow) error {
	rec.account = strings.ToLower(row.readText(fieldAccount))
	if rec.account != "" && row.readText(fieldOrganization) != "" {
		rec.account = strings.ToLower(row.readText(fieldOrganization)) + "-" + rec.account
	}
	rec.isTruncated = len(rec.sql) >= snowflakeMaxQueryLength-10 && utf8.RuneCountInString(rec.sql) >= snowflakeMaxQueryLength-10 // allow for trimmed white space
	accessed, accessedErr := row.parseJSON(fieldObjectsAccessed)
	modified, modifiedErr := row.parseJSON(fieldObjectsModified)
	defined, definedErr := row.parseJSON(fieldObjectModifiedByDDL)
	if accessed == nil && modified == nil && defined == nil {
		return cmp.Or(accessedErr, modifiedErr, definedErr)
	}
	r := new(engineReport)
	for _, object := range accessed.GetArray() {
		var columns []string
		for _, column := range object.GetArray("columns") {
			columns = append(columns, readJSONString(column, "columnName"))
		}
		r.addRead(parseSnowflakeObject(object), columns...)
	}
	for _, object := range modified.GetArray() {
		r.addModifiedObject(object)
	}
	r.connectTables()
	for i := range r.Edges {
		r.addIndirectColumns(&r.Edges[i])
	}
	r.addDDLChange(defined)
	rec.setReport(r)
	return cmp.Or(accessedErr, modifiedErr, definedErr)
}

// parseSnowflakeObject returns the table that object names, or the zero Table for an object without rows, such as a
// function.
func parseSnowflakeObject(object *fastjson.Value) lineage.Table {
	domain := strings.ToLower(readJSONString(object, "objectDomain"))
	switch table := parseSnowflakeName(readJSONString(object, "objectName")); {
	case readJSONString(object, "location") != "":
		return newFileTable(readJSONString(object, "location"))
	case domain == "stage":
		table.Kind = lineage.StageTable
		return table
	case domain == "stream", strings.HasSuffix(domain, "table"), strings.HasSuffix(domain, "view"):
		return table
	}
	return lineage.Table{}
}

func parseSnowflakeName(text string) lineage.Table {
	name, err := model.Platform("snowflake").ParseName(text)
	if err != nil {
		return newExactTable(strings.Split(text, ".")...)
	}
	return lineage.Table{Name: name}
}

func (r *engineReport) addModifiedObject(object *fastjson.Value) {
	target := parseSnowflakeObject(object)
	r.addWrite(target)
	for _, column := range object.GetArray("columns") {
		for _, source := range column.GetArray("directSources") {
			if from := parseSnowflakeObject(source); len(from.Name) > 0 && len(target.Name) > 0 {
				edge := r.ensureEdge(from, target)
				if name := readJSONString(source, "columnName"); name != "" {
					edge.Columns = append(edge.Columns, lineage.ColumnPair{From: name, To: readJSONString(column, "columnName")})
				}
			}
		}
	}
}

// addIndirectColumns treats each column that was read but flows to no output column as a filter or join column of edge.
func (r *engineReport) addIndirectColumns(edge *lineage.Edge) {
	for _, column := range r.Columns {
		if isSameTable(column.Table, edge.From) && !slices.ContainsFunc(edge.Columns, func(p lineage.ColumnPair) bool { return p.From == column.Name }) {
			edge.IndirectColumns = append(edge.IndirectColumns, column.Name)
		}
	}
}

func (r *engineReport) addDDLChange(change *fastjson.Value) {
	table := parseSnowflakeObject(change)
	renamed, swapped := readJSONString(change, "properties", "objectName", "value"), readJSONString(change, "properties", "swapTargetName", "value")
	switch operation := readJSONString(change, "operationType"); {
	case len(table.Name) == 0:
	case operation == "DROP":
		r.Drops = append(r.Drops, table)
	case operation == "ALTER" && renamed+swapped != "":
		other := parseSnowflakeName(cmp.Or(renamed, swapped))
		other.Kind = table.Kind
		if len(other.Name) > 0 {
			r.Renames = append(r.Renames, lineage.TableRename{From: table, To: other, IsSwap: renamed == ""})
		}
	}
}
