package ingest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/valyala/fastjson"

	"riffle/importer"
	"riffle/importer/tabular"
	"riffle/model"
)

// columnListReader reads files that only list tables' columns. A JSON file is like {"db.table": ["column"]} or {"table":
// {"column": "type"}}, optionally nested under databases and schemas, or has objects with a name and columns. A CSV
// file has a row for each column, like information_schema.columns.
type columnListReader struct{ tables []tableColumns }

type tableColumns struct {
	name    string
	columns []string
}

func (r *columnListReader) listFormats() []importer.Format {
	newFormat := func(name string, recognize func(*importer.File) bool, read func(context.Context, *importer.File) error) importer.Format {
		return importer.Format{Name: name, Recognize: recognize, Read: func(ctx context.Context, batch []*importer.File, _ *importer.Env) ([]*model.Source, error) {
			return nil, read(ctx, batch[0])
		}}
	}
	return []importer.Format{
		newFormat("JSON lists of columns", (*importer.File).StartsWithJSONObject, r.readJSON),
		newFormat("CSV with table_name and column_name", newColumnCSVLayout().MatchesFile, r.readCSV),
	}
}

// newColumnCSVLayout returns the CSV layout: the parts of the table name, then the column name and its position.
func newColumnCSVLayout() tabular.Layout {
	return tabular.Layout{
		tabular.OptionalColumn("table_catalog", "database_name", "database"), tabular.OptionalColumn("table_schema", "schema_name", "schema"), tabular.RequiredColumn("table_name", "table"),
		tabular.RequiredColumn("column_name", "column"), tabular.OptionalColumn("ordinal_position"),
	}
}

func (r *columnListReader) readCSV(ctx context.Context, f *importer.File) error {
	const database, schema, table, column, position = 0, 1, 2, 3, 4
	type columnRow struct {
		table, column string
		position      uint64
	}
	rows, err := newColumnCSVLayout().Open(f)
	if err != nil {
		return err
	}
	defer rows.Close()
	var columnRows []columnRow
	err = rows.ForEach(ctx, func() error {
		parts := slices.DeleteFunc([]string{rows.CellText(database), rows.CellText(schema), rows.CellText(table)}, func(part string) bool { return part == "" })
		ordinal, err := rows.ParseCount(position)
		columnRows = append(columnRows, columnRow{strings.Join(parts, "."), rows.CellText(column), ordinal})
		return err
	})
	slices.SortStableFunc(columnRows, func(a, b columnRow) int {
		return cmp.Or(cmp.Compare(a.table, b.table), cmp.Compare(a.position, b.position))
	})
	for i, c := range columnRows {
		if i == 0 || c.table != columnRows[i-1].table {
			r.tables = append(r.tables, tableColumns{name: c.table})
		}
		last := &r.tables[len(r.tables)-1]
		last.columns = append(last.columns, c.column)
	}
	return err
}

func (r *columnListReader) readJSON(_ context.Context, f *importer.File) error {
	text, err := f.ReadAll()
	if err != nil {
		return err
	}
	root, err := fastjson.ParseBytes(text)
	if err != nil {
		return f.WrapReadError(0, importer.WrapJSONError(err))
	}
	if err := r.addTables("", root); err != nil {
		return f.WrapReadError(0, err)
	}
	return nil
}

var errNoTable = errors.New(`this lists no table; write a schema like {"db.table": ["column"]} or {"table": {"column": "type"}}`)

// addTables adds the tables in value. name is the qualified name formed by the enclosing keys.
func (r *columnListReader) addTables(name string, value *fastjson.Value) (err error) {
	qualify := func(key string) string { return strings.Trim(name+"."+key, ".") }
	table := tableColumns{name: name}
	if columns := value.Get("columns"); isNested(columns) && !strings.HasSuffix(strings.ToLower(name), "information_schema") {
		if name == "" {
			declaredName := cmp.Or(value.Get("name"), value.Get("table"), value.Get("table_name"))
			table.name = string(declaredName.GetStringBytes())
		}
		value = columns
	} else if name == "" && value.Get("tables", "0", "columns") != nil {
		value = value.Get("tables")
	}
	for _, item := range value.GetArray() {
		if table.name == "" {
			err = cmp.Or(err, r.addTables("", item))
			continue
		}
		column := cmp.Or(item.Get("name"), item).GetStringBytes()
		table.columns = append(table.columns, string(column))
		if len(column) == 0 {
			return fmt.Errorf("a column of %q has no name", table.name)
		}
	}
	value.GetObject().Visit(func(key []byte, child *fastjson.Value) {
		if isNested(child) && table.name == name {
			err = cmp.Or(err, r.addTables(qualify(string(key)), child))
		} else {
			table.columns = append(table.columns, string(key))
		}
	})
	if table.columns == nil {
		return err
	} else if table.name == "" {
		return errNoTable
	}
	r.tables = append(r.tables, table)
	return err
}

func isNested(value *fastjson.Value) bool {
	return value != nil && (value.Type() == fastjson.TypeObject || value.Type() == fastjson.TypeArray)
}
