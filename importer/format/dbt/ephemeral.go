package dbt

import (
	"strconv"
	"strings"

	"riffle/importer/sql/lineage"
	"riffle/importer/sql/syntax"
)

// ctePrefix starts the name of the CTE as which dbt inlines an ephemeral model into the SQL of its dependents.
const ctePrefix = "__dbt__cte__"

// stubEphemeralCTEs empties and renames the inlined CTEs, so that references to them resolve like references to tables.
func stubEphemeralCTEs(sql string, dialect lineage.Dialect) string {
	var out strings.Builder
	for {
		before, after, found := strings.Cut(sql, ctePrefix)
		if !found {
			return out.String() + sql
		}
		name, body, _ := strings.Cut(after, " ")
		body, isDefinition := strings.CutPrefix(body, "as (")
		end := -1
		if isDefinition && !strings.ContainsAny(name, "\n\t,()") {
			end = findClosingParenthesis(body, dialect)
		}
		out.WriteString(before + ctePrefix)
		if end < 0 {
			sql = after
			continue
		}
		out.WriteString("_" + strconv.Itoa(out.Len()) + name + " as (select 1 as one")
		sql = body[end:]
	}
}

// findClosingParenthesis returns the offset of the first unmatched ")" in sql, or -1.
func findClosingParenthesis(sql string, dialect lineage.Dialect) int {
	depth := 0
	for token := range syntax.Tokenize(sql, dialect.Grammar()) {
		switch token.Text {
		case "(":
			depth++
		case ")":
			if depth == 0 {
				return token.Start
			}
			depth--
		}
	}
	return -1
}
