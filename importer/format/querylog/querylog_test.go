package querylog_test

import (
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"riffle/importer"
	"riffle/importer/format/querylog"
	"riffle/importer/importertest"
	"riffle/model"
)

var testFormat = querylog.Format(querylog.Settings{ServiceAccounts: []string{"robot_*"}, People: []string{"svc_ann"}})

// importLogs imports each path separately, in order, and returns the sources.
func importLogs(t *testing.T, paths ...string) []*model.Source {
	t.Helper()
	env := new(importer.Env)
	for _, path := range paths {
		if err := importertest.ReadFiles(t, testFormat, env, path); err != nil {
			t.Fatal(err)
		}
	}
	return env.Sources
}

// formatLineageAndUsage returns one sorted line for each edge and each usage record of s.
func formatLineageAndUsage(s *model.Source) (lines []string) {
	for nodeIndex := range uint32(s.IDs.Len()) {
		for _, row := range s.Edges.Row(nodeIndex) {
			e := s.DecodeEdge(nodeIndex, row)
			line := e.From.DefaultName() + " > " + e.To.DefaultName()
			for _, pair := range slices.Concat(e.Columns, e.IndirectColumns) {
				line += " " + strings.ToLower(pair.From+":"+pair.To)
			}
			lines = append(lines, line)
		}
		for _, row := range s.Usage.Row(nodeIndex) {
			u := s.DecodeUsage(nodeIndex, row)
			lines = append(lines, fmt.Sprint(u.User.Key(), " ", strings.TrimSuffix(u.Resource.DefaultName()+"#"+u.Column, "#"), " ", u.Count))
		}
	}
	slices.Sort(lines)
	return lines
}

func assertLineageAndUsage(t *testing.T, sources []*model.Source, expected ...string) {
	t.Helper()
	slices.Sort(expected)
	if len(sources) != 1 || !slices.Equal(formatLineageAndUsage(sources[0]), expected) {
		t.Errorf("%d sources\n got %q\nexpected %q", len(sources), formatLineageAndUsage(sources[0]), expected)
	}
}

func findNode(t *testing.T, s *model.Source, id model.ID) model.Node {
	t.Helper()
	nodeIndex, found := s.IDs.Search(string(id))
	if !found || len(s.DecodeStatements(nodeIndex)) == 0 {
		t.Fatalf("no %s", id)
	}
	return model.MergeStatements(s.DecodeStatements(nodeIndex))
}

func TestFormatConformance(t *testing.T) {
	fixtures, _ := filepath.Glob("testdata/*")
	importertest.RunSuite(t, testFormat, fixtures...)
}

func TestEachLogFormat(t *testing.T) {
	const seaPrefix, blueSeaPrefix = "sea.port.", "blue-sea.port."
	for file, expected := range map[string][]string{
		"access.csv": {seaPrefix + "w > " + seaPrefix + "fares fee:fee", seaPrefix + "docks > " + seaPrefix + "copies id:id", "svc_bi " + seaPrefix + "fares 1", "svc_bi " + seaPrefix + "fares#fee 1"},
		"jobs.jsonl": {
			blueSeaPrefix + "trips > " + blueSeaPrefix + "far km:km", blueSeaPrefix + "boats > " + blueSeaPrefix + "fleet id:id", "mira@example.com " + blueSeaPrefix + "fleet 1", "mira@example.com " + blueSeaPrefix + "fleet#id 1",
			"mira@example.com " + blueSeaPrefix + "pings_* 1", "mira@example.com " + blueSeaPrefix + "pings_*#id 1", "mira@example.com " + blueSeaPrefix + "pings_*#who 1",
		},
		"audit.json": {
			"gs://quay/trips.csv > " + blueSeaPrefix + "trips", blueSeaPrefix + "trips > " + blueSeaPrefix + "kept",
			"load@blue-sea.iam.gserviceaccount.com " + blueSeaPrefix + "kept 1", "load@blue-sea.iam.gserviceaccount.com " + blueSeaPrefix + "kept#km 1",
		},
		"trino.jsonl":  {seaPrefix + "trips > " + seaPrefix + "fares", "mira " + seaPrefix + "boats 1", "mira " + seaPrefix + "boats#id 1"},
		"hive.log":     {"port.trips > port.fares km:fee crew:", "mira port.fares 1", "mira port.fares#fee 1"},
		"postgres.csv": {"sea.public.trips > sea.public.fares id:id km:km", "mira sea.public.fares 1", "mira sea.public.fares#id 1", "mira sea.public.fares#km 1"},
		"plain.csv":    {"trips > fares km:fee", "mira trips 2", "mira trips#crew 2", "mira trips#km 2"},
		"totals.csv":   {"(anonymous) trips 1234", "(anonymous) trips#id 1234", "(anonymous) trips#km 1234"},
	} {
		t.Run(file, func(t *testing.T) {
			assertLineageAndUsage(t, importLogs(t, "testdata/"+file, "testdata/"+file), expected...)
		})
	}
}

func TestSnowflakeQueryAndAccessHistoryAreDeduplicated(t *testing.T) {
	const seaPrefix = "sea.port."
	for _, paths := range [][]string{{"testdata/snowflake.csv", "testdata/access.csv"}, {"testdata/access.csv", "testdata/snowflake.csv", "testdata/access.csv"}} {
		sources := importLogs(t, paths...)
		assertLineageAndUsage(t, sources, seaPrefix+"trips > "+seaPrefix+"fares boat:boat km:fee paid:", seaPrefix+"docks > "+seaPrefix+"copies *:* id:id",
			"svc_bi "+seaPrefix+"fares 1", "svc_bi "+seaPrefix+"fares#fee 1", "mira "+seaPrefix+"fares 1", "mira "+seaPrefix+"fares#fee 1", "mira "+seaPrefix+"fares#boat 1",
			"mira "+seaPrefix+"boats 1", "mira "+seaPrefix+"boats#id 1", "mira "+seaPrefix+"boats#crew 1")
		expected := model.Details{
			Queries: []model.QueryPattern{{SQL: "SELECT f.fee FROM fares f JOIN boats b ON b.id = f.boat WHERE b.crew = ?", Count: 1}},
			Joins:   []model.JoinPattern{{Column: "id", Table: "table:snowflake://sea.port.fares", TableColumn: "boat", Count: 1}},
		}
		if boats := findNode(t, sources[0], "table:snowflake://sea.port.boats"); !reflect.DeepEqual(boats.DetailsOrZero(), expected) {
			t.Errorf("got %+v", boats.DetailsOrZero())
		}
	}
}

func TestCsvlogWithHeaderAndLocalTimeZone(t *testing.T) {
	log, err := os.ReadFile("testdata/postgres.csv")
	if err != nil {
		t.Fatal(err)
	}
	header := "log_time,user_name,database_name" + strings.Repeat(",more", 16) + ",query\n"
	assertLineageAndUsage(t, importLogs(t, importertest.WriteFile(t, "log.csv", header+strings.ReplaceAll(string(log), " UTC", " CST"))), formatLineageAndUsage(importLogs(t, "testdata/postgres.csv")[0])...)
}

func TestEachWarehouseHasItsOwnSource(t *testing.T) {
	writeAccountLog := func(name string) string {
		return importertest.WriteFile(t, "log.csv", "query_text,user_name,start_time,execution_status,account_name\nSELECT 1 FROM t,mira,2027-01-01,SUCCESS,"+name)
	}
	var names []string
	for _, source := range importLogs(t, "testdata/snowflake.csv", "testdata/jobs.jsonl", "testdata/audit.json", writeAccountLog("EU"), writeAccountLog("US")) {
		names = append(names, source.Name)
	}
	if expected := []string{"snowflake-queries", "bigquery-queries", "snowflake-queries@eu", "snowflake-queries@us"}; !slices.Equal(names, expected) {
		t.Errorf("got %q", names)
	}
}

func TestServiceAccountsAreClassified(t *testing.T) {
	services := map[string]bool{"SVC_BI": true, "robot_7": true, "x@p.iam.gserviceaccount.com": true, "svc_ann": false, "dbt_alice": false, "etlinger": false}
	log := "user,time,query\n"
	for name := range services {
		log += name + ",2027-01-01,SELECT 1 FROM t\n"
	}
	source := importLogs(t, importertest.WriteFile(t, "log.csv", log))[0]
	for name, expected := range services {
		if user := findNode(t, source, model.NewID(model.KindUser, strings.ToLower(name))); (user.Props.Text(model.PropService) == "true") != expected {
			t.Errorf("%s has %v", name, user.Props)
		}
	}
}

func TestErrorsIncludeLineNumber(t *testing.T) {
	for content, expected := range map[string]string{
		"user,time,query\nmira,2027-01-01,SELECT 1\nmira,soon,SELECT 1\n":                                  "log:3: ",
		"user,when,query\nmira,2027-01-01,SELECT 1\n":                                                      "log:1: a query log needs one of the columns creation_time",
		"user,time,query\nmira,2027-01-01,SELECT 1\nmira,2027-01-0":                                        "log:3: ",
		`{"user":"a","time":1798797600,"query":"SELECT 1"}` + "\n" + `{"user":"a","time":"x","query":"y"}`: "log:2: ",
	} {
		if err := importertest.ReadFiles(t, testFormat, new(importer.Env), importertest.WriteFile(t, "log", content)); err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("%q: got %v", content, err)
		}
	}
}

func TestSampleLogsAreImported(t *testing.T) {
	for path, expected := range map[string][3]int{ // edges, users, skips
		"query-log/datahub-sql-queries/basic.jsonl":               {7, 3, 0},
		"query-log/datahub-sql-queries/session-temp-tables.jsonl": {3, 0, 0},
		"query-log/datahub-sql-queries/explicit-lineage.jsonl":    {3, 1, 0},
		"query-log/bigquery-audit":                                {3, 0, 0},
		"query-log/bigquery-datahub":                              {23, 2, 0},
		"query-log/trino-audit-rows":                              {0, 2, 0},
		"hive-lineage":                                            {12, 1, 0},
	} {
		source, got := importLogs(t, importertest.SamplePath(t, path))[0], [3]int{}
		for nodeIndex := range uint32(source.IDs.Len()) {
			got[0] += source.Edges.RowLen(nodeIndex)
			if source.ID(nodeIndex).Kind() == model.KindUser {
				got[1]++
			}
		}
		for skip := range source.DecodeSkips() {
			if !strings.HasPrefix(skip.Reason, "a column") {
				got[2]++
			}
		}
		if got != expected {
			t.Errorf("%s: got %v, expected %v", path, got, expected)
		}
	}
}
