package propgraph_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"riffle/importer/format/propgraph"
	"riffle/importer/importertest"
	"riffle/model"
)

func TestClassifyIgnoresLabelOrder(t *testing.T) {
	mapping := propgraph.NewMapping(propgraph.Settings{Labels: map[string]string{"Data Mart": "product"}})
	for labels, expected := range map[string]string{
		"Entity:Tableau:Workbook": "workbook tableau []", "Entity:Hive:Table:PII": "table hive [PII]", "Entity:Org:User": "user  []",
		"Tableau:View": "chart tableau []", "Superset:Dataset": "dataset superset []", "View": "table  []",
		"TagClass": "tag_class  []", "DataMart:Table": "product  []", "Entity": "  []",
	} {
		list := strings.Split(labels, ":")
		for range 2 {
			if c := mapping.ClassifyLabels(list...); fmt.Sprint(c.Kind, " ", c.Platform, " ", c.Tags) != expected {
				t.Errorf("%v: got %+v, expected %s", list, c, expected)
			}
			slices.Reverse(list)
		}
	}
}

func TestEndpointKindsDetermineRelation(t *testing.T) {
	mapping := propgraph.NewMapping(propgraph.Settings{})
	for input, expected := range map[string]string{
		"user USES table": "user consumed table", "job USES table": "table feeds job", "table READ_BY job": "table feeds job",
		"job CREATED table": "job feeds table", "chart CREATED_BY user": "user created chart", "table OWNER user": "user owns table",
		"chart ASSOCIATED table": "table feeds chart", "chart ASSOCIATED dashboard": "chart feeds dashboard",
		"group ASSOCIATED user": "user member_of group", "table ASSOCIATED table": "table associated table",
		"dashboard CONTAINS chart": "chart feeds dashboard", "schema CONTAINS table": "table part_of schema",
		"song writtenBy artist": "song written_by artist", "table writtenBy service": "service feeds table",
		"user belongsTo group": "user member_of group", "user followedBy user": "user followed_by user",
	} {
		words := strings.Fields(input)
		e, _ := mapping.BuildEdge(model.ID(words[0]+":a"), words[1], model.ID(words[2]+":b"))
		if got := fmt.Sprint(e.From.Kind(), " ", e.Rel, " ", e.To.Kind()); got != expected {
			t.Errorf("%s: got %s, expected %s", input, got, expected)
		}
	}
}

// newNode builds a node from alternating names and values of text properties.
func newNode(ref, label string, props ...string) *propgraph.Node {
	n := &propgraph.Node{Ref: ref, Labels: []string{label}}
	for pair := range slices.Chunk(props, 2) {
		n.Props.SetText(pair[0], pair[1])
	}
	return n
}

func finalizeGraph(t *testing.T, name string, g *propgraph.Graph, nodes ...*propgraph.Node) *model.Source {
	for _, n := range nodes {
		g.AddNode(n)
	}
	sources, err := g.Finalize(model.SourceInfo{Name: name})
	if err != nil {
		t.Fatal(err)
	}
	return sources[0]
}

func TestDuplicateAndUnnamedNodesStayDistinct(t *testing.T) {
	var sources []*model.Source
	for _, name := range []string{"one", "two"} {
		sources = append(sources, finalizeGraph(t, name, propgraph.New(propgraph.Settings{}),
			newNode("1", "Chart", "name", "Sales"), newNode("2", "Chart", "name", "Sales"), newNode("3", "User"), newNode("4", "Table", "name", "trips", "schema", "port")))
	}
	if g := importertest.MergeSources(t, sources...); g.FindKindRange(model.KindChart).Len() != 4 || g.FindKindRange(model.KindUser).Len() != 2 || g.FindKindRange(model.KindTable).Len() != 1 {
		t.Errorf("got %+v", g.Kinds)
	}
	duplicates := finalizeGraph(t, "twins", propgraph.New(propgraph.Settings{}), newNode("1", "Table", "name", "trips"), newNode("2", "Table", "name", "trips"))
	if g := importertest.MergeSources(t, duplicates); g.Len() != 2 || g.Name(0) != "trips" {
		t.Errorf("got %d tables, the first called %s", g.Len(), g.Name(0))
	}
}

func TestTextPropertiesAreKeptByName(t *testing.T) {
	source := finalizeGraph(t, "s", propgraph.New(propgraph.Settings{Properties: []string{"Tier"}}),
		newNode("1", "Job", "name", "load", "tier", "gold", "connection", "scott/tiger", "updatedAt", "2027-01-01T06:00+01:00[Europe/Oslo]", "tags", `["a","b"]`))
	n := source.DecodeStatements(0)[0]
	if len(n.Props) != 1 || n.Props.Text("tier") != "gold" || n.UpdatedAt.UTC().Hour() != 5 || len(n.Tags) != 2 || source.SkipCount() != 1 {
		t.Errorf("got %+v and %d skips", n, source.SkipCount())
	}
}

func TestMirroredUsageCountsOnce(t *testing.T) {
	g, reads := propgraph.New(propgraph.Settings{}), model.Props{{Key: "read_count", Value: "7"}}
	for _, r := range []propgraph.Relationship{{From: "u", Type: "READ", To: "t", Props: reads}, {From: "t", Type: "READ_BY", To: "u", Props: reads}} {
		if err := g.AddRelationship(&r); err != nil {
			t.Fatal(err)
		}
	}
	source := finalizeGraph(t, "s", g, newNode("u", "User", "email", "ann@example.org"), newNode("t", "Table", "name", "trips", "key", "hive://gold.port/trips"))
	importertest.ExpectFacts(t, []*model.Source{source}, "user:ann@example.org consumed table:hive://gold/port.trips undated 7")
}
