package dbt_test

import (
	"slices"
	"strings"
	"testing"

	"riffle/importer/sql/lineage"
	"riffle/model"
)

func TestIncompleteLineageHasReasons(t *testing.T) {
	const sql = `select id from "sea"."port"."boats"`
	g := importManifest(t, buildResource("model.port.boats", "port"), buildResource("model.port.docks", "port"),
		withFields(buildResource("model.port.fares", "port", "model.port.boats", "model.port.docks"), jsonObject{"compiled_code": sql}),
		withFields(buildResource("model.port.trips", "port", "model.port.boats"), jsonObject{"compiled_code": sql, "raw_code": "{% if is_incremental() %}"}))
	complete := func(from, to string) bool {
		return g.ListFeedEdgesBetween(g.findIndex("model.port."+from), g.findIndex("model.port."+to))[0].HasCompleteColumns
	}
	expectEqual(t, "complete", []bool{complete("boats", "fares"), complete("docks", "fares"), complete("boats", "trips")}, []bool{true, false, false})
	if fares, trips := g.findNode("model.port.fares"), g.findNode("model.port.trips"); !hasUnresolvedReason(fares, "does not read docks") || !hasUnresolvedReason(trips, "incremental runs") {
		t.Errorf("the reasons are %q and %q", fares.DetailsOrZero().UnresolvedReasons, trips.DetailsOrZero().UnresolvedReasons)
	}
}

func hasUnresolvedReason(node *model.Node, words ...string) bool {
	reasons := strings.Join(node.DetailsOrZero().UnresolvedReasons, "\n")
	return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(reasons, word) })
}

// TestSampleColumnLineageAccuracy needs no second parser: where the tables found differ from those declared, the SQL text must confirm
// the difference. internal/bench/sqlglot compares the same models with sqlglot.
func TestSampleColumnLineageAccuracy(t *testing.T) {
	var models, correctCount, columns, resolved int
	forEachSample(t, func(t *testing.T, g *testGraph, _ sampleExpectation) {
		for uniqueID, n := range g.byAlias {
			node := g.findNode(uniqueID)
			if !strings.HasPrefix(uniqueID, "model.") || node.Priority == model.PriorityMention || hasUnresolvedReason(node, "no compiled SQL", "Python") {
				continue
			}
			models++
			if g.hasCorrectTables(n) {
				correctCount++
			} else {
				t.Log(uniqueID, node.DetailsOrZero().UnresolvedReasons, g.joinIDs(g.Upstream.Row(n)))
			}
			all, known := g.countResolvedColumns(n)
			columns, resolved = columns+all, resolved+known
		}
	})
	t.Logf("%d of %d models have the right tables; %d of %d columns resolve", correctCount, models, resolved, columns)
	if models == 0 || correctCount*1000 < models*995 || resolved*100 < columns*98 {
		t.Error("expected 99.5% of models and 98% of columns")
	}
}

func (g *testGraph) hasCorrectTables(n model.NodeIndex) bool {
	node := g.Node(n)
	sql := strings.ToLower(node.Props.Text(model.PropSQL))
	code := lineage.RedactLiterals(sql, lineage.LenientDialect) // without comments and literals
	for _, from := range g.Upstream.Row(n) {
		name := strings.ToLower(g.Node(from).Name)
		last := strings.Trim(name[strings.LastIndexByte(name, '.')+1:], "\"`")
		if g.ListFeedEdgesBetween(from, n)[0].IsUndeclared && !strings.Contains(sql, last) ||
			hasUnresolvedReason(&node, "does not read "+last+",") && strings.Contains(code, `"`+last+`"`) {
			return false
		}
	}
	return !hasUnresolvedReason(&node, string(lineage.SyntaxError)+":", string(lineage.UnresolvedTable)+":", "not a query")
}

// countResolvedColumns counts the columns of n and those that are resolved. A column without an input counts as a constant
// only if all of the SQL was resolved, and an unexpanded * counts as one unresolved column.
func (g *testGraph) countResolvedColumns(n model.NodeIndex) (all, resolved int) {
	node, hasInput := g.Node(n), map[string]bool{}
	for _, from := range g.Upstream.Row(n) {
		for _, pair := range g.ListFeedEdgesBetween(from, n)[0].Columns {
			hasInput[pair.To] = true
		}
	}
	open := hasUnresolvedReason(&node, ": ", "selects *", "not a query")
	for _, column := range node.Columns {
		if hasInput[column.Name] || !open {
			resolved++
		}
	}
	all = len(node.Columns)
	if open && resolved == all {
		all++
	}
	return all, resolved
}
