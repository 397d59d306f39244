package lineage

import (
	"strings"

	"riffle/importer/sql/dataflow"
	"riffle/importer/sql/syntax"
)

// lookupBuiltinTableFunction reports whether function is a built-in table function, whose rows depend only on its
// arguments. It returns the function's default column names, separated by spaces.
func lookupBuiltinTableFunction(function string) (columns string, ok bool) {
	switch function {
	case "FLATTEN":
		return "seq key path index value this", true
	case "SPLIT_TO_TABLE", "STRTOK_SPLIT_TO_TABLE":
		return "seq index value", true
	case "JSON_EACH", "JSONB_EACH", "JSON_EACH_TEXT", "JSONB_EACH_TEXT", "JSON_TREE", "EACH":
		return "key value", true
	case "OPENJSON":
		return "key value type", true
	case "STRING_SPLIT", "JSON_ARRAY_ELEMENTS", "JSONB_ARRAY_ELEMENTS", "JSON_ARRAY_ELEMENTS_TEXT", "JSONB_ARRAY_ELEMENTS_TEXT":
		return "value", true
	case "EXPLODE", "EXPLODE_OUTER":
		return "col", true
	case "POSEXPLODE", "POSEXPLODE_OUTER":
		return "pos col", true
	case "NUMBERS", "NUMBERS_MT":
		return "number", true
	case "UNNEST", "GENERATE_SERIES", "GENERATE_SUBSCRIPTS", "GENERATOR", "RANGE", "SEQUENCE", "ZEROS", "VALUES", "GENERATERANDOM",
		"INLINE", "INLINE_OUTER", "STACK", "JSON_TUPLE", "PARSE_URL_TUPLE", "VARIANT_EXPLODE", "JSON_TABLE", "XMLTABLE", "NODES",
		"REGEXP_SPLIT_TO_TABLE", "REGEXP_MATCHES", "STRING_TO_TABLE", "JSON_OBJECT_KEYS", "JSONB_OBJECT_KEYS", "JSONB_PATH_QUERY",
		"JSON_TO_RECORD", "JSONB_TO_RECORD", "JSON_TO_RECORDSET", "JSONB_TO_RECORDSET",
		"JSON_POPULATE_RECORD", "JSONB_POPULATE_RECORD", "JSON_POPULATE_RECORDSET", "JSONB_POPULATE_RECORDSET":
		return "", true
	}
	return "", false
}

// resolveTableFunction resolves a function in FROM. Its columns come from its arguments.
func (r *fromResolver) resolveTableFunction(currentScope *scope, source *syntax.FromItem, call *syntax.TableFunctionCall) *dataflow.Relation {
	args := r.graph.ValueArena.MakeSlice(len(call.Args) + 1)
	for _, arg := range call.Args {
		if call.IsArrayJoin {
			currentScope.currentAlias = source.Alias.Key
		}
		args = append(args, r.exprs.resolveExpr(currentScope, arg))
	}
	currentScope.currentAlias = 0
	value := r.graph.CombineValues(args...)
	rows := value
	defaultColumns, isBuiltin := lookupBuiltinTableFunction(call.FunctionName)
	if !isBuiltin && !source.IsLateralView {
		r.addIssue(call.Name.Pos, UnresolvedTable, "what the function "+joinPath(call.Name.Parts).Text+" reads is not known")
		value, rows = r.graph.MakeOpaque(r.graph.CombineValues(value, r.graph.UnknownValue)), r.graph.CombineValues(rows, r.graph.UnknownValue)
	}
	names, ordinality := source.Columns, source.OrdinalityColumn
	if ordinality.Key != 0 && len(names) > len(call.Args) {
		names, ordinality = names[:len(names)-1], names[len(names)-1]
	}
	columns := r.buildFunctionColumns(source, call, names, defaultColumns, value)
	if call.FunctionName == "UNNEST" && len(names) == len(args) {
		for i := range names {
			columns[i].Value = args[i]
		}
	}
	if ordinality.Key != 0 {
		columns = append(columns, dataflow.NewColumn(ordinality, value))
	}
	if names == nil && call.FunctionName != "FLATTEN" {
		isHidden := isBuiltin && (source.Alias.Key != 0 || defaultColumns != "" || !r.hasRule(unnestExpandsStructs))
		fields := &dataflow.Wildcard{IsUnnestedFields: isHidden}
		if strings.Contains(call.FunctionName, "EXPLODE") { // the argument may be a map
			fields.PreferredNames = []syntax.NameKey{syntax.HashName("key"), syntax.HashName("value")}
		}
		columns = append(columns, dataflow.Column{Value: value, Wildcard: fields})
	}
	return r.graph.NewRelation(columns, rows)
}

func (r *fromResolver) buildFunctionColumns(
	source *syntax.FromItem, call *syntax.TableFunctionCall, names []syntax.Ident, defaultColumns string, value dataflow.ValueID,
) []dataflow.Column {
	var columns []dataflow.Column
	for _, name := range names {
		columns = append(columns, dataflow.NewColumn(name, value))
	}
	if _, isBuiltin := lookupBuiltinTableFunction(call.FunctionName); names != nil || !isBuiltin {
		return columns
	}
	for name := range strings.FieldsSeq(defaultColumns) {
		columns = append(columns, dataflow.NewColumn(syntax.NewIdent(name), value))
	}
	switch {
	case columns != nil:
	case source.Alias.Key != 0:
		columns = append(columns, dataflow.NewColumn(source.Alias, value))
	case !r.hasRule(unnestExpandsStructs) && call.Name.Parts != nil:
		columns = append(columns, dataflow.NewColumn(call.Name.LastPart(), value))
	}
	return columns
}
