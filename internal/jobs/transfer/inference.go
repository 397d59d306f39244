package transfer

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"riffle/importer/connection"
	"riffle/importer/sql/syntax"
)

// typeInference infers a type for a SQLite column, whose declared type, if any, does not constrain its values. The type
// must also hold the values of later runs, so observed values only distinguish numbers, text and bytes.
type typeInference struct {
	candidates     []dataType // the declared types that hold every value seen so far
	seenKinds      [kindOther + 1]bool
	hasWideInteger bool // some integer exceeds the precision of a float64
}

func newTypeInference(declared dataType) typeInference {
	declared.engine = "" // use strict conversion instead of SQLite's affinity rules
	switch declared.kind {
	case kindTimestamp:
		zoned := declared
		zoned.kind = kindTimestampTZ
		return typeInference{candidates: []dataType{declared, zoned}}
	case kindInteger:
		declared.bitSize, declared.isUnsigned = 64, false
	case kindFloat32, kindFloat64:
		declared = dataType{kind: kindFloat64}
	case kindText:
		declared = dataType{kind: kindText}
	case kindNull, kindOther:
		return typeInference{}
	}
	return typeInference{candidates: []dataType{declared}}
}

func (ti *typeInference) addValue(v cellValue) {
	if v.kind == kindNull {
		return
	}
	ti.seenKinds[v.kind] = true
	if v.kind == kindInteger {
		_, err := strconv.ParseInt(string(v.text), 10, 54)
		ti.hasWideInteger = ti.hasWideInteger || err != nil
	}
	ti.candidates = slices.DeleteFunc(ti.candidates, func(t dataType) bool {
		_, err := t.convertValue(v, &t)
		return err != nil
	})
}

// inferType returns the type to use in engine, and whether a declaration or a value supports it. If none does, the type
// is numeric.
func (ti *typeInference) inferType(engine connection.Kind) (_ dataType, isKnown bool) {
	isUnboundedDecimal := len(ti.candidates) > 0 && ti.candidates[0].kind == kindDecimal && ti.candidates[0].precision == 0
	switch {
	case len(ti.candidates) > 0 && (!isUnboundedDecimal || engine == connection.SQLite):
		return ti.candidates[0], true
	case engine == connection.SQLite: // a SQLite column without a type stores any value unchanged
		return dataType{}, true
	case !isUnboundedDecimal && ti.seenKinds[kindBinary]:
		return dataType{kind: kindBinary}, true
	case !isUnboundedDecimal && ti.seenKinds[kindText]:
		return dataType{kind: kindText}, true
	}
	isKnown = isUnboundedDecimal || ti.seenKinds[kindInteger] || ti.seenKinds[kindFloat64]
	if engine == connection.Postgres || ti.hasWideInteger || ti.seenKinds[kindText] { // only PostgreSQL's numeric holds every integer and every double
		return dataType{kind: kindDecimal}, isKnown
	}
	return dataType{kind: kindFloat64}, isKnown
}

// inferColumnTypes returns the columns of a SQLite result with the types for a new table.
func (r *transferRunner) inferColumnTypes(ctx context.Context) ([]column, error) {
	columns, inferences := slices.Clone(r.columns), make([]typeInference, len(r.columns))
	items := parseSelectList(r.statement.NormalizedText)
	for i, c := range columns {
		if c.kind == kindNull && len(items) == len(columns) {
			c.dataType = parseType(connection.SQLite, inferExpressionType(items[i]))
		}
		inferences[i] = newTypeInference(c.dataType)
	}
	if r.partitionIndex >= 0 {
		inferences[r.partitionIndex].seenKinds[kindText] = true // even on a day without rows
	}
	err := r.source.readRows(ctx, func(row []cellValue) error {
		for i, v := range row {
			inferences[i].addValue(v)
		}
		return nil
	})
	for i := range columns {
		var isKnown bool
		columns[i].dataType, isKnown = inferences[i].inferType(r.To.Kind)
		if !isKnown {
			columns[i].comment = untypedComment
		}
	}
	return columns, err
}

// parseSelectList returns the select list of a single SELECT. It returns nil for other queries and if the list contains
// a star.
func parseSelectList(sql string) []syntax.SelectItem {
	var parser syntax.Parser
	parser.Reset(sql, 0)
	statement := parser.Next()
	if statement == nil || len(statement.Diagnostics) > 0 || statement.Query == nil || statement.Query.Select == nil {
		return nil
	}
	items := statement.Query.Select.Items
	if slices.ContainsFunc(items, func(item syntax.SelectItem) bool { return item.Wildcard != nil }) {
		return nil
	}
	return items
}

// inferExpressionType returns the SQLite type that an expression has regardless of the data, or "".
func inferExpressionType(item syntax.SelectItem) string {
	var tokens []string
	for token := range syntax.Tokenize(item.Text, 0) {
		tokens = append(tokens, strings.ToLower(token.Text))
	}
	if len(tokens) < 3 || tokens[1] != "(" {
		return ""
	}
	last := len(tokens) - 1
	switch function := tokens[0]; function {
	case "count", "length", "row_number", "rank", "dense_rank", "unixepoch":
		if strings.EqualFold(item.FunctionName, function) {
			return "integer"
		}
	case "date":
		if strings.EqualFold(item.FunctionName, function) {
			return "date"
		}
	case "cast":
		typeName := tokens[last-1]
		if findClosingParenthesis(tokens) == last && tokens[last-2] == "as" && slices.Contains([]string{"integer", "int", "bigint", "real", "text", "blob"}, typeName) {
			return typeName
		}
	}
	return ""
}

// findClosingParenthesis returns the index of the token that closes the first parenthesis, or -1.
func findClosingParenthesis(tokens []string) int {
	depth := 0
	for i, token := range tokens {
		switch token {
		case "(":
			depth++
		case ")":
			depth--
			if depth == 0 {
				return i
			}
		}
	}
	return -1
}
