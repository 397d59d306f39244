package people_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"riffle/importer"
	"riffle/importer/format/people"
	"riffle/importer/format/snapshot"
	"riffle/importer/importertest"
	"riffle/importer/merge"
	"riffle/model"
)

const directoryCSV = `Name,E-mail,Login,Team,Slack,Active
Ann Lee,Ann <Ann.Lee@Example.org>,alee,"Risk, Europe; Finance",@ann,yes
Bo,,bo,finance,,Inactive
Nobody
`

const viewsCSV = `user,resource,date,count
alee,https://bi.example/d/7/?tab=2,2027-01-01,1
alee,Harbour,2027-01-01,2
bo,0f8fad5b-d9cb-469f-a165-70867728950e,2027-01-01,10
,TRIPS,2027-01-01,100
bo,table:port.trips,2026-12-31,1000
bo,Fares,2027-01-01,5
bo,Lost,2027-01-01,5
`

const resourcesSnapshot = `{"type":"snapshot","version":1,"source":"bi"}
{"type":"node","id":"dashboard:7","name":"Harbour","aliases":["0f8fad5b-d9cb-469f-a165-70867728950e"],"props":{"url":"http://bi.example/d/7"}}
{"type":"node","id":"table:sea.port.trips"}
{"type":"node","id":"chart:1","name":"Fares"}
{"type":"node","id":"dashboard:8","name":"Fares"}
`

func TestFormatConformance(t *testing.T) {
	importertest.RunSuite(t, people.DirectoryFormat, importertest.WriteFile(t, "people.csv", directoryCSV))
	importertest.RunSuite(t, people.ViewsFormat, importertest.WriteFile(t, "views.csv", viewsCSV))
}

func mustImport(t *testing.T, format importer.Format, env *importer.Env, paths ...string) {
	t.Helper()
	if err := importertest.ReadFiles(t, format, env, paths...); err != nil {
		t.Fatal(err)
	}
}

func TestPeopleDirectoryImport(t *testing.T) {
	g := importertest.ImportGraph(t, people.DirectoryFormat, importertest.WriteFile(t, "people.csv", directoryCSV))
	importertest.ExpectFacts(t, g.Sources,
		"user:ann.lee@example.org member_of group:Risk, Europe", "user:ann.lee@example.org member_of group:Finance", "user:bo member_of group:Finance")
	ann, _ := g.Find("user:ann.lee@example.org")
	bo, _ := g.Find("user:bo")
	if n := g.Node(ann); n.Name != "Ann Lee" || n.Props.Text(model.PropChat) != "@ann" || g.Flags.At(ann).HasAny(model.FlagDeactivated) || !g.Flags.At(bo).HasAny(model.FlagDeactivated) {
		t.Errorf("got %+v and %+v", n, g.Node(bo))
	}
}

func TestCustomerListIsNotRecognized(t *testing.T) {
	path := importertest.WriteFile(t, "customers.csv", "id,name,email,active\n1,Cy,cy@example.com,true")
	if plan := importer.FindFiles(t.Context(), []string{filepath.Dir(path)}, nil, []importer.Format{people.DirectoryFormat, people.ViewsFormat}); len(plan.Batches) > 0 {
		t.Errorf("taken for %s", plan.Batches[0].Format.Name)
	}
}

func getViewCount(g *model.Graph, id model.ID) uint64 {
	n, _ := g.Find(id)
	return g.ViewCounts.At(n)
}

func TestViewsMatchResourcesInAnyImportOrder(t *testing.T) {
	for _, viewsFirst := range []bool{true, false} {
		env := new(importer.Env)
		steps := []func(){
			func() { mustImport(t, snapshot.Format, env, importertest.WriteFile(t, "bi.jsonl", resourcesSnapshot)) },
			func() {
				mustImport(t, people.DirectoryFormat, env, importertest.WriteFile(t, "people.csv", directoryCSV))
			},
			func() { mustImport(t, people.ViewsFormat, env, importertest.WriteFile(t, "views.csv", viewsCSV)) },
		}
		if viewsFirst {
			slices.Reverse(steps)
		}
		for _, step := range steps {
			step()
		}
		g := importertest.MergeSources(t, env.Sources...)
		got := []uint64{getViewCount(g, "dashboard:7"), getViewCount(g, "table:sea.port.trips"), getViewCount(g, "chart:1"), getViewCount(g, "dashboard:8"), uint64(g.Len())}
		if !slices.Equal(got, []uint64{13, 1100, 0, 0, 9}) {
			t.Errorf("views first %v: got %v", viewsFirst, got)
		}
		if skips := slices.Collect(env.Sources[2].DecodeSkips()); !viewsFirst &&
			(len(skips) != 2 || !strings.Contains(skips[0].Reason, "several") || skips[1].Text != "Lost") {
			t.Errorf("skipped %+v", skips)
		}
	}
}

func TestKindColumnResolvesAmbiguousName(t *testing.T) {
	for _, content := range []string{"user,resource,kind,count\nbo,Fares,Chart,5", "Chart;Viewer;Views\nFares;bo;5"} {
		env := new(importer.Env)
		mustImport(t, snapshot.Format, env, importertest.WriteFile(t, "bi.jsonl", resourcesSnapshot))
		mustImport(t, people.ViewsFormat, env, importertest.WriteFile(t, "views.csv", content))
		if got := getViewCount(importertest.MergeSources(t, env.Sources...), "chart:1"); got != 5 {
			t.Errorf("%q: %d views", content, got)
		}
	}
}

func TestDailyFilesAccumulateOnce(t *testing.T) {
	directory, stored := t.TempDir(), (*model.Source)(nil)
	for _, file := range [][2]string{
		{"views-2026-12-30.csv", "bo,Harbour,2026-12-29,1\nbo,Harbour,2026-12-30,1"},
		{"views-2026-12-31.csv", "bo,Harbour,2026-12-30,2\nbo,Harbour,2026-12-30,2"},
		{"views-2027-01-01.csv", "bo,Fares,2027-01-01,8"},
	} {
		path, env := filepath.Join(directory, file[0]), new(importer.Env)
		err := os.WriteFile(path, []byte("user,resource,date,count\n"+file[1]), 0o644)
		mustImport(t, people.ViewsFormat, env, path)
		if stored == nil {
			stored = env.Sources[0]
		} else if stored.Name == env.Sources[0].Name {
			stored, err = merge.MigrateHistory(stored, env.Sources[0])
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	combinedEnv := new(importer.Env)
	mustImport(t, people.ViewsFormat, combinedEnv, directory)
	for _, sources := range [][]*model.Source{{stored}, combinedEnv.Sources} {
		importertest.ExpectFacts(t, sources, "user:bo consumed reference::Harbour 2026-12-29 1",
			"user:bo consumed reference::Harbour 2026-12-30 4", "user:bo consumed reference::Fares 2027-01-01 8")
		if g := importertest.MergeSources(t, sources...); len(sources) != 1 || g.Len() != 1 {
			t.Errorf("%d sources and %d nodes", len(sources), g.Len())
		}
	}
}
