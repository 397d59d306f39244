package snapshot_test

import (
	"bytes"
	"encoding/json"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"riffle/importer/format/snapshot"
	"riffle/model"
	"riffle/model/flatdata"
)

type sourceGenerator struct{ *rapid.T }

func drawOne[T any](d sourceGenerator, values ...T) T { return rapid.SampledFrom(values).Draw(d.T, "") }

func drawList[T any](d sourceGenerator, draw func() T) []T {
	var list []T
	for range rapid.IntRange(0, 3).Draw(d.T, "") {
		list = append(list, draw())
	}
	return list
}

func (g sourceGenerator) drawText() string {
	return drawOne(g, "", "a", "É <b>", "\"\\\n\x00\x1b\u2028", "😀", "7")
}

func (g sourceGenerator) drawID() model.ID {
	return drawOne[model.ID](g, "table:a", `table:pg://h/b."a"`, "user:ann", "job:é\n", "comet:1")
}

func (g sourceGenerator) drawTime() time.Time {
	return drawOne(g, time.Time{}, time.Unix(1_800_000_000, 123_000).UTC(), time.Unix(-5, 0).UTC())
}

func (g sourceGenerator) drawPair() model.ColumnPair {
	return model.ColumnPair{From: g.drawText(), To: g.drawText()}
}

func (g sourceGenerator) drawNode() *model.Node {
	n := &model.Node{
		ID: g.drawID(), Priority: drawOne(g, model.PriorityNote, model.PriorityDefinition, model.PriorityDescription, model.PriorityMention, model.PriorityDeleted), Part: g.drawText(), Name: g.drawText(),
		Description: g.drawText(), Location: model.Location{Platform: drawOne[model.Platform](g, "", "hive"), Host: g.drawText(), Env: g.drawText()}, CreatedAt: g.drawTime(), UpdatedAt: g.drawTime(),
		Tags: drawList(g, g.drawText), Aliases: drawList(g, g.drawText), SameAs: drawList(g, g.drawID),
		Columns: drawList(g, func() model.Column {
			return model.Column{Name: g.drawText(), Type: g.drawText(), Description: g.drawText(), Tags: drawList(g, g.drawText)}
		}),
		Details: drawOne(g, nil, &model.Details{
			Tests: []model.DataTest{{Name: g.drawText(), Status: model.StatusWarn, ExecutedAt: g.drawTime()}}, Runs: []model.Run{{RowCount: 1 << 60, EndedAt: g.drawTime()}},
			Series: []model.MetricPoint{{Day: 20000, Value: 1e-9}}, Freshness: model.Freshness{WarnAfter: 60}, UnresolvedReasons: drawList(g, g.drawText),
		}),
	}
	n.Props.SetText(g.drawText(), g.drawText())
	n.Props.Set(model.Prop{Key: "k", Value: drawOne(g, "", "12345678901234567890", "false", `{"a":["\u0000",1.50]}`), IsLiteral: true})
	return n
}

func (g sourceGenerator) drawSource(name string) *model.Source {
	var b model.Builder
	for _, n := range drawList(g, g.drawNode) {
		b.AddNode(n)
	}
	for range drawOne(g, 0, 1, 4) {
		b.AddEdge(&model.Edge{
			From: g.drawID(), Rel: drawOne(g, model.RelFeeds, model.RelOwns, "orbits"), To: g.drawID(), Op: drawOne(g, 0, model.OpReadDelta, model.OpInsert|model.OpDelete),
			Via: drawOne(g, "", g.drawID()), Columns: drawList(g, g.drawPair), IndirectColumns: drawList(g, g.drawPair),
			HasCompleteColumns: drawOne(g, false, true), IsUndeclared: drawOne(g, false, true), Weight: drawOne(g, 0, 0.1, -3e30, 1.2345678901234567e-7),
		})
		b.AddUsage(model.Usage{User: drawOne(g, "", g.drawID()), Resource: g.drawID(), Column: g.drawText(), Day: drawOne(g, model.UndatedDay, 20000), Count: drawOne[uint64](g, 0, 3, 1e10)})
		b.AddSkip(model.Skip{Location: g.drawText(), Reason: g.drawText(), Text: drawOne(g, g.drawText(), strings.Repeat("é", 300))})
	}
	source, err := model.Finalize(model.SourceInfo{Name: name, Format: "log", Path: g.drawText(), SnapshotTime: g.drawTime(), ImportedAt: g.drawTime(), IsEventSource: drawOne(g, false, true)}, &b)
	if err != nil {
		g.Fatal(err)
	}
	source.State = flatdata.NewArray(bytes.Repeat([]byte{0, 255, 7}, drawOne(g, 0, 1, 9)))
	return source
}

// listContents lists all that a source holds.
func listContents(s *model.Source) []any {
	all := []any{s.SourceInfo, string(s.State.All()), slices.Collect(s.DecodeSkips())}
	for localID := range uint32(s.IDs.Len()) {
		all = append(all, s.ID(localID), s.DecodeStatements(localID))
		for _, row := range s.Edges.Row(localID) {
			all = append(all, s.DecodeEdge(localID, row))
		}
		for _, row := range s.Usage.Row(localID) {
			all = append(all, s.DecodeUsage(localID, row))
		}
	}
	return all
}

func TestExportRestoresItsSources(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var sources []*model.Source
		for _, name := range []string{"port", "é \"quay\""}[:rapid.IntRange(1, 2).Draw(t, "sources")] {
			sources = append(sources, sourceGenerator{t}.drawSource(name))
		}
		restored := mustRead(t, mustWrite(t, sources))
		for i, source := range sources {
			got, expected := listContents(restored[i]), listContents(source)
			for j := range expected {
				if len(got) != len(expected) || !reflect.DeepEqual(got[j], expected[j]) {
					t.Fatalf("of %d items, expected %d:\n got %+v\nexpected %+v", len(got), len(expected), got[j], expected[j])
				}
			}
		}
	})
}

func TestLargeStateIsWrittenInChunks(t *testing.T) {
	source := mustRead(t, exampleSnapshot)[0]
	source.Format, source.State = "log", flatdata.NewArray(bytes.Repeat([]byte{0, 255, 7}, 1<<20))
	export := mustWrite(t, []*model.Source{source})
	if strings.Count(export, `"type":"state"`) != 3 || !bytes.Equal(mustRead(t, export)[0].State.All(), source.State.All()) {
		t.Error("the state restored from three chunks differs from the original")
	}
}

func TestRecordOrderDoesNotMatter(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		export := mustWrite(t, []*model.Source{sourceGenerator{t}.drawSource("port")})
		records := slices.DeleteFunc(slices.Collect(strings.Lines(export)), func(line string) bool { return strings.HasPrefix(line, `{"type":"skip"`) })
		shuffled := records[0] + strings.Join(rapid.Permutation(records[1:]).Draw(t, "order"), "")
		if got := mustWrite(t, mustRead(t, shuffled)); got != strings.Join(records, "") {
			t.Fatalf("got %.2000s\nexpected %.2000s", got, export)
		}
	})
}

// The encoder lists the fields of these types by hand, so it must change when they do.
func TestNodeEncodingMatchesTheJSONTags(t *testing.T) {
	fieldCounts := [3]int{reflect.TypeFor[model.Node]().NumField(), reflect.TypeFor[model.Column]().NumField(), reflect.TypeFor[model.Location]().NumField()}
	if expected := [3]int{14, 4, 3}; fieldCounts != expected {
		t.Errorf("a node, a column and a location have %v fields, expected %v; update appendNodeFields and decodeNode", fieldCounts, expected)
	}
	rapid.Check(t, func(t *rapid.T) {
		n := sourceGenerator{t}.drawNode()
		n.ID, n.Priority = "", model.PriorityDefinition
		n.Description += drawOne(sourceGenerator{t}, "", "&\b\x7f\u2029\xff")
		n.Props.Set(model.Prop{Key: "literal", Value: drawOne(sourceGenerator{t}, "[1, 2.0]", "not JSON", "1 2"), IsLiteral: true})
		var expected strings.Builder
		encoder := json.NewEncoder(&expected)
		encoder.SetEscapeHTML(false)
		if err := encoder.Encode(n); err != nil {
			t.Fatal(err)
		}
		got, err := snapshot.MarshalNode(n)
		if err != nil || `{"id":"",`+string(got[1:])+"\n" != expected.String() {
			t.Fatalf("got %s (%v), expected %s", got, err, expected.String())
		}
	})
}
