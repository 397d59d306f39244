package querylog_test

import (
	"strings"
	"testing"

	"riffle/importer/importertest"
)

func TestFirstRecordLongerThanFileHead(t *testing.T) {
	padding := strings.Repeat("x", 100_000)
	for name, record := range map[string]string{
		"trino-queries": `{"metadata":{"queryId":"1","query":"select 1 from a.b.t","queryState":"FINISHED","plan":"` + padding + `"},
			"context":{"user":"ann"},"ioMetadata":{"inputs":[]},"createTime":"2026-12-30T10:00:00.123Z"}`,
		"bigquery-queries":  `[{"creation_time":"2026-12-30 10:00:00","job_id":"1","job_stages":["` + padding + `"],"query":"select 1 from a.b.t","user_email":"ann"}]`,
		"snowflake-queries": `{"QUERY_ID":"1","QUERY_TEXT":"select '` + padding[:70_000] + `' from a.b.t","USER_NAME":"ann","START_TIME":"2026-12-30 10:00:00.123 -0800"}`,
	} {
		sources := importLogs(t, importertest.WriteFile(t, "log.json", record))
		assertLineageAndUsage(t, sources, "ann a.b.t 1")
		if sources[0].Name != name {
			t.Errorf("the source is %s, expected %s", sources[0].Name, name)
		}
	}
}

func TestBigQueryNestedRecordEncodings(t *testing.T) {
	const header, succeededRow, failedRow = "creation_time,user_email,job_id,query,", "2026-12-30,ann,1,select x from p.d.s,", "2026-12-30,ann,2,select 1 from p.d.gone,"
	for name, export := range map[string]string{
		"nulls": header + "error_result,destination_table\n" +
			succeededRow + `"{""reason"":null,""message"":""""}","{""project_id"":""p"",""dataset_id"":""d"",""table_id"":""t""}"` + "\n" +
			failedRow + `"{""reason"":""notFound""}",`,
		"wrapped": header + "error_result,destination_table\n" +
			succeededRow + `"{""error_result"":null}","{""destination_table"":{""project_id"":""p"",""dataset_id"":""d"",""table_id"":""t""}}"` + "\n" +
			failedRow + `"{""error_result"":{""reason"":""notFound""}}","{""destination_table"":null}"`,
		"flattened": header + "error_result.reason,destination_table.project_id,destination_table.dataset_id,destination_table.table_id\n" +
			succeededRow + ",p,d,t\n" + failedRow + "notFound,,,",
	} {
		t.Run(name, func(t *testing.T) {
			assertLineageAndUsage(t, importLogs(t, importertest.WriteFile(t, "jobs.csv", export)), "p.d.s > p.d.t x:x")
		})
	}
}

func TestDroppedUsageIsReported(t *testing.T) {
	const header, old, recent = "user,time,query\n", "ann,2025-01-01,select 1 from old\n", "ann,2026-12-30,select 1 from t\n"
	for _, files := range [][]string{{old + recent}, {old, recent}, {recent, old}} {
		var paths []string
		for _, rows := range files {
			paths = append(paths, importertest.WriteFile(t, "log.csv", header+rows))
		}
		sources, skipText := importLogs(t, paths...), ""
		for skip := range sources[0].DecodeSkips() {
			skipText += skip.Reason + "; " + skip.Text
		}
		assertLineageAndUsage(t, sources, "ann t 1")
		if !strings.Contains(skipText, "usage before 2025-11-26") || !strings.HasSuffix(skipText, "dropped: 1") {
			t.Errorf("%q: the skips are %q", files, skipText)
		}
	}
}
