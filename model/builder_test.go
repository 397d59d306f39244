package model

import (
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"riffle/model/flatdata"
)

func mustFinalize(t rapid.TB, builders ...*Builder) *Source {
	t.Helper()
	source, err := Finalize(SourceInfo{Name: "port"}, builders...)
	if err != nil {
		t.Fatal(err)
	}
	return source
}

func TestNodeRoundTripPreservesAllFields(t *testing.T) {
	timestamp := time.Date(1960, 1, 2, 3, 4, 5, 6000, time.UTC)
	node := Node{
		ID: "table:a", Priority: PriorityDescription, Part: "runs", Name: "A", Description: "Boats.", Location: Location{"postgres", "db", "prod"},
		CreatedAt: timestamp, UpdatedAt: timestamp.AddDate(60, 0, 0), Tags: []string{"pii"}, Aliases: []string{"model.a"}, SameAs: []ID{"table:b"},
		Props: Props{{"rows", "3", true}}, Columns: []Column{{"id", "int", "The key.", []string{"key"}}},
		Details: &Details{Tests: []DataTest{{Name: "unique", Status: StatusFailed, ExecutedAt: timestamp}}, Series: []MetricPoint{{20000, 1.5}}},
	}
	var first, second Builder
	first.AddNode(&node)
	second.AddNode(&node)
	for _, source := range []*Source{mustFinalize(t, &first, &second), mustFinalize(t, mustFinalize(t, newBuilderWithNode(&node)).ToBuilder())} {
		if got := source.DecodeStatements(0); !reflect.DeepEqual(got, []Node{node}) {
			t.Errorf("got %+v", got)
		}
	}
}

func newBuilderWithNode(n *Node) *Builder {
	b := new(Builder)
	b.AddNode(n)
	return b
}

func TestUsageCountsSumBeyondUint32(t *testing.T) {
	var rows [][]UsageRow
	for _, counts := range [][]uint64{{MaxUsageCount, 1, math.MaxUint32 - 1}, {1, math.MaxUint32 - 1, MaxUsageCount}} {
		var b Builder
		for _, count := range counts {
			b.AddUsage(Usage{Resource: "chart:a", Day: 1, Count: count})
		}
		row, sum := mustFinalize(t, &b).Usage.Row(0), uint64(0)
		for _, part := range row {
			sum += uint64(part.Count)
		}
		rows = append(rows, row)
		if sum != MaxUsageCount+math.MaxUint32 || !slices.Equal(row, rows[0]) {
			t.Errorf("%v sum to %d, or are stored in another way", counts, sum)
		}
	}
}

func TestUnionSourcesKeepsMaxUsageCount(t *testing.T) {
	count := rapid.SampledFrom([]uint64{0, 1, 2, 5e9, 6e9, 1e10})
	rapid.Check(t, func(t *rapid.T) {
		var parts []*Source
		expected, got := map[Day]uint64{}, map[Day]uint64{}
		for _, days := range rapid.SliceOfN(rapid.MapOfN(rapid.Int32Range(1, 3), count, 1, 3), 1, 4).Draw(t, "parts") {
			var b Builder
			for day, count := range days {
				b.AddUsage(Usage{Resource: "chart:a", Day: Day(day), Count: count})
				expected[Day(day)] = max(expected[Day(day)], count)
			}
			parts = append(parts, mustFinalize(t, &b))
		}
		union, err := UnionSources(SourceInfo{}, parts...)
		if err != nil {
			t.Fatal(err)
		}
		for _, row := range union.Usage.Row(0) {
			got[row.Day] += uint64(row.Count)
		}
		if !reflect.DeepEqual(got, expected) {
			t.Fatalf("got %v, expected %v", got, expected)
		}
	})
}

func TestAddEdgeStoresOneRowPerOp(t *testing.T) {
	var b Builder
	b.AddEdge(&Edge{From: "job:a", Rel: RelFeeds, To: "table:b", Op: OpInsert | OpDelete | OpUnspecified})
	var ops []string
	for _, row := range mustFinalize(t, &b).Edges.Row(0) {
		ops = append(ops, row.Op.String())
	}
	if !slices.Equal(ops, []string{"", "insert", "delete"}) {
		t.Errorf("got %q", ops)
	}
}

func TestFinalizeRejectsTooManyRelations(t *testing.T) {
	var b Builder
	for i := range MaxRels + 1 {
		b.AddLink("table:a", Rel(fmt.Sprint("r", i)), "table:b")
	}
	if _, err := Finalize(SourceInfo{}, &b); err == nil || err.Error() != "65536 different relations; the limit is 65535" {
		t.Error(err)
	}
}

func TestMergeStatementsMergesColumnsTestsAndRuns(t *testing.T) {
	earlierTime, laterTime := time.Unix(100, 0), time.Unix(200, 0)
	merged := MergeStatements([]Node{
		{Columns: []Column{{Name: "km", Description: "Length."}}, Details: &Details{
			Tests: []DataTest{{ID: "t", Name: "unique", Status: StatusOK, ExecutedAt: earlierTime}}, Runs: []Run{{Status: StatusOK, EndedAt: earlierTime}}}},
		{Columns: []Column{{Name: "ID"}, {Name: "KM", Type: "int", Description: "Other."}}, Details: &Details{
			Tests: []DataTest{{ID: "t", Status: StatusFailed, ExecutedAt: laterTime}}, Runs: []Run{{Status: StatusFailed, EndedAt: laterTime}}}},
	})
	if expected := []Column{{Name: "ID"}, {Name: "KM", Type: "int", Description: "Length."}}; !reflect.DeepEqual(merged.Columns, expected) {
		t.Errorf("columns: %v", merged.Columns)
	}
	if flags := merged.ComputeFlags(laterTime); flags != FlagFailed|FlagTestsFailing || len(merged.Tests) != 1 || merged.Tests[0].Name != "unique" || len(merged.Runs) != 2 {
		t.Errorf("flags %b, details %+v", flags, merged.Details)
	}
	if merged := MergeStatements([]Node{{Columns: []Column{{Name: "a"}, {Name: "A"}}}, {Columns: []Column{{Name: "A", Type: "int"}}}}); len(merged.Columns) != 2 || merged.Columns[0].Type != "" {
		t.Errorf("columns that differ by case: %v", merged.Columns)
	}
}

func TestBuilderRedactsAllFreeTextFields(t *testing.T) {
	const url, sql = "pg://ann:hunter2@db/x", "password 'hunter2'"
	var b Builder
	b.AddNode(&Node{
		ID: "file:" + url, Name: url, Description: url, Location: Location{Host: "ann:hunter2@db"}, Aliases: []string{url}, SameAs: []ID{"table:" + url},
		Props:   Props{{PropSQL, sql, false}, {"db_password", "hunter2", false}, {"options", `{"token":"hunter2"}`, true}},
		Columns: []Column{{Name: "c", Description: url}},
		Details: &Details{Tests: []DataTest{{Message: sql}}, Runs: []Run{{Message: sql}}, Freshness: Freshness{Message: sql}, UnresolvedReasons: []string{sql}},
	})
	b.AddEdge(&Edge{From: "file:" + url, Rel: RelFeeds, To: "topic:" + url, Via: "job:" + url})
	b.AddUsage(Usage{Resource: "chart:" + url})
	b.AddSkip(Skip{Location: url, Reason: sql, Text: sql})
	source, err := Finalize(SourceInfo{Path: url}, &b)
	if err != nil || strings.Contains(source.Path, "hunter2") {
		t.Fatal(source.Path, err)
	}
	source.VisitSections(func(name string, section flatdata.Section) {
		if strings.Contains(string(section.Bytes()), "hunter2") {
			t.Errorf("%s holds the secret: %q", name, section.Bytes())
		}
	})
}
