package lineage_test

import (
	"slices"
	"strings"
	"testing"

	"riffle/importer/sql/lineage"
	"riffle/model"
)

// parseCatalog returns an Options.Columns function for text such as "boats(id crew) docks(id)".
func parseCatalog(text string) func(model.TableName) []string {
	tables := map[string][]string{}
	for definition := range strings.SplitSeq(text, ")") {
		if name, columns, ok := strings.Cut(definition, "("); ok {
			tables[strings.TrimSpace(name)] = strings.Fields(columns)
		}
	}
	return func(name model.TableName) []string { return tables[model.Platform("sqlite").FormatName(name)] }
}

func mustParseDialect(t testing.TB, name string) lineage.Dialect {
	t.Helper()
	d, err := lineage.ParseDialect(name)
	if err != nil {
		t.Fatal(err)
	}
	return d
}

func formatTable(table lineage.Table) string {
	name := lineage.LenientDialect.FormatTable(table)
	if table.Kind == lineage.StageTable {
		return "@" + name
	}
	return name
}

// formatLineage writes each edge as "from > to: a>b ~filter", with * for a star and ? where it is incomplete.
// A bare SELECT's target is "result".
func formatLineage(script lineage.Script) string {
	edges := script.Edges
	if script.Result != nil {
		edges = slices.Concat(edges, script.Result.Edges)
	}
	var lines []string
	for _, edge := range edges {
		to := "result"
		if edge.To.Name != nil {
			to = formatTable(edge.To)
		}
		var words []string
		for _, pair := range edge.Columns {
			words = append(words, strings.ToLower(pair.From+">"+pair.To))
		}
		for _, name := range edge.IndirectColumns {
			words = append(words, "~"+strings.ToLower(name))
		}
		slices.Sort(words)
		if edge.HasWildcard {
			words = append(words, "*")
		} else if !edge.IsComplete {
			words = append(words, "?")
		}
		lines = append(lines, strings.TrimSuffix(formatTable(edge.From)+" > "+to+": "+strings.Join(words, " "), ": "))
	}
	slices.Sort(lines)
	for _, issue := range script.Issues {
		if issue.Kind != lineage.UnresolvedColumn {
			lines = append(lines, "! "+string(issue.Kind))
		}
	}
	return strings.Join(lines, "; ")
}
