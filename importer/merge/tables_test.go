package merge_test

import (
	"cmp"
	"fmt"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"riffle/importer/importertest"
	"riffle/importer/merge"
	"riffle/model"
)

// tableRecord is one source's record of a table.
type tableRecord struct {
	Location model.Location
	Name     model.TableName
	Source   int
	Priority model.SourcePriority
}

func (r tableRecord) id() model.ID { return model.NewTableID(r.Location, r.Name) }

func (r tableRecord) String() string {
	return fmt.Sprint(r.id(), " from ", r.Source, " as ", r.Priority)
}

// areCompatible reports whether two table IDs can denote the same table on platform.
func areCompatible(platform model.Platform, a, b model.ID) bool {
	location, text := a.SplitLocation()
	otherLocation, otherText := b.SplitLocation()
	name, _ := location.Platform.ParseName(text)
	otherName, _ := otherLocation.Platform.ParseName(otherText)
	return !location.ConflictsWith(otherLocation) && cmp.Or(location.Platform, otherLocation.Platform, platform).IsSameName(name, otherName)
}

// drawTables draws from so few names and locations that most pairs of tables are compatible.
func drawTables(t *rapid.T) []tableRecord {
	return rapid.SliceOfN(rapid.Custom(func(t *rapid.T) tableRecord {
		pick := func(values ...string) string { return rapid.SampledFrom(values).Draw(t, "") }
		name := model.NewUnquotedName(pick("", "north", "south"), pick("", "port", "port", "quay"), pick("boats", "boats", "BOATS"))
		name[len(name)-1].IsQuoted = pick("", "", "quoted") != ""
		return tableRecord{
			model.Location{Platform: model.Platform(pick("", "", "snowflake", "postgres", "spark", "hive")), Host: pick("", "", "a", "a:1", "a:2", "b"), Env: pick("", "", "dev", "prod")},
			name, rapid.IntRange(0, 2).Draw(t, ""), rapid.SampledFrom([]model.SourcePriority{model.PriorityMention, model.PriorityDefinition}).Draw(t, ""),
		}
	}), 1, 7).Draw(t, "tables")
}

// mergeTables adds each table and an edge from it to its source, and merges the sources in the given order.
func mergeTables(t *rapid.T, tables []tableRecord, order []int) *model.Graph {
	var builders [3][2]model.Builder
	for i, table := range tables {
		b := &builders[table.Source][i%2]
		b.AddNode(&model.Node{ID: table.id(), Priority: table.Priority, Description: fmt.Sprint(table), Tags: []string{fmt.Sprint(table.Source)}})
		b.AddLink(table.id(), model.RelFeeds, model.NewID(model.KindChart, fmt.Sprint(table.Source)))
	}
	var sources []*model.Source
	for _, i := range order {
		source, err := model.Finalize(model.SourceInfo{Name: fmt.Sprint(i)}, &builders[i][0], &builders[i][1])
		if err != nil {
			t.Fatal(err)
		}
		sources = append(sources, source)
	}
	g, err := merge.BuildGraph(sources, merge.Settings{}, importertest.Now)
	if err != nil {
		t.Fatal(err)
	}
	return g
}

func TestIncompatibleTablesNeverMerge(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		tables := drawTables(t)
		g := mergeTables(t, tables, []int{0, 1, 2})
		for _, a := range tables {
			for _, b := range tables {
				first, _ := g.Find(a.id())
				other, _ := g.Find(b.id())
				if first == other && !areCompatible(findNodePlatform(g, first, tables), a.id(), b.id()) {
					t.Fatalf("%s and %s are one node, among %v", a.id(), b.id(), tables)
				}
			}
		}
	})
}

func findNodePlatform(g *model.Graph, n model.NodeIndex, tables []tableRecord) (platform model.Platform) {
	for _, table := range tables {
		if other, _ := g.Find(table.id()); other == n {
			platform = cmp.Or(platform, table.Location.Platform)
		}
	}
	return platform
}

func TestCompatibleTablesAreMergedOrAmbiguous(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		tables := drawTables(t)
		g := mergeTables(t, tables, []int{0, 1, 2})
		hasAmbiguousMatch := func(n model.NodeIndex) bool {
			return slices.ContainsFunc(g.AmbiguousMatches.All(), func(d model.AmbiguousMatch) bool { return d.LessSpecificNode == n || d.Candidate == n })
		}
		for _, a := range tables {
			for _, b := range tables {
				first, _ := g.Find(a.id())
				other, _ := g.Find(b.id())
				if first != other && areCompatible("", a.id(), b.id()) && (!hasAmbiguousMatch(first) || !hasAmbiguousMatch(other)) {
					t.Fatalf("%s and %s are neither merged nor reported as ambiguous", a.id(), b.id())
				}
			}
		}
	})
}

func TestMergeIsOrderIndependent(t *testing.T) {
	describe := func(g *model.Graph) string {
		text := fmt.Sprintln(g.AmbiguousMatches.All(), g.Flags.All())
		for n := range model.NodeIndex(g.Len()) {
			text += fmt.Sprintln(g.Node(n), g.Downstream.Row(n), g.Members.Row(n))
		}
		return text
	}
	rapid.Check(t, func(t *rapid.T) {
		tables, order := drawTables(t), []int{0, 1, 2}
		expected := describe(mergeTables(t, tables, order))
		if got := describe(mergeTables(t, rapid.Permutation(tables).Draw(t, "records"), rapid.Permutation(order).Draw(t, "sources"))); got != expected {
			t.Fatalf("got\n%sexpected\n%s", got, expected)
		}
	})
}
