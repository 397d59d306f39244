package scan_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

// startFakeAirflow2 starts a fake Airflow 2 REST API that returns one DAG per page, and returns its URL.
func startFakeAirflow2(t *testing.T) string {
	responses := map[string]string{
		"dags 0":        `{"total_entries":2,"dags":[{"dag_id":"a","owners":["ann"],"schedule_interval":{"__type":"CronExpression","value":"@daily"}}]}`,
		"dags 1":        `{"total_entries":2,"dags":[{"dag_id":"b","is_paused":true,"schedule_interval":{"__type":"TimeDelta","days":1,"seconds":0}}]}`,
		"dags/a/tasks ": `{"tasks":[{"task_id":"x","owner":"bo"},{"task_id":"y"}]}`,
		"dags/a/dagRuns 0": `{"total_entries":3,"dag_runs":[{"dag_run_id":"next","state":"queued"},
			{"dag_run_id":"by hand/1+00:00","state":"running","start_date":"2027-01-02T11:00:00+00:00"},{"dag_run_id":"old","state":"failed","end_date":"2027-01-01T11:00:00+00:00"}]}`,
		"dags/a/dagRuns/by hand/1+00:00/taskInstances 0": `{"total_entries":2,"task_instances":[{"task_id":"x","state":"success"},{"task_id":"y","state":null}]}`,
		"dags/a/dagRuns/old/taskInstances 0":             `{"total_entries":1,"task_instances":[{"task_id":"y","state":"failed"}]}`,
		"datasets 0":                                     `{"total_entries":1,"datasets":[{"uri":"sales","producing_tasks":[{"dag_id":"a","task_id":"y"}],"consuming_dags":[{"dag_id":"b"}]}]}`,
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		response := responses[strings.TrimPrefix(r.URL.Path, "/flow/api/v1/")+" "+r.URL.Query().Get("offset")]
		_, password, _ := r.BasicAuth()
		switch {
		case response == "" || r.Method != http.MethodGet:
			http.NotFound(w, r)
		case password != "s3cret":
			http.Error(w, "wrong: "+password, http.StatusUnauthorized)
		default:
			fmt.Fprint(w, response)
		}
	}))
	t.Cleanup(server.Close)
	return "airflow://ann@" + server.Listener.Addr().String() + "/flow"
}

func TestScanAirflow2API(t *testing.T) {
	u, url := newCLIRunner(t), startFakeAirflow2(t)
	u.env["AIRFLOW_PASSWORD"] = "not-s3cret"
	u.assertContains(u.runWithStatus(1, "scan", url), "401", "!s3cret")
	u.env["AIRFLOW_PASSWORD"] = "s3cret"
	u.assertContains(u.runCommand("scan", url), "the tasks of a DAG that the server could not load")
	u.assertShowContains("workflow:default/a", "owner ann", "last run running", "schedule @daily")
	u.assertShowContains("workflow:default/b", "schedule every 86400 s", "paused true")
	u.assertShowContains("a.x", "owner bo", "last run ok")
	u.assertShowContains("a.y", "last run failed")
	u.assertShowContains("sales", "job a.y", "triggers b")

	u.runCommand("import", u.writeFile("event.json", `{"eventTime":"2027-01-01T10:00:00Z","eventType":"COMPLETE","run":{"runId":"1"},
		"job":{"namespace":"default","name":"a.x"},"outputs":[{"namespace":"s3://lake","name":"out"}]}`))
	u.assertShowContains("a.x", "owner bo", "1 directly downstream")

	second := startFakeAirflow2(t)
	u.assertContains(u.runWithStatus(1, "scan", second), "also has a DAG a", "?namespace=")
	u.runCommand("scan", second+"?namespace=other")
}
