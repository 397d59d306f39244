//go:build servers && unix

package testserver

import (
	"fmt"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
)

// The credentials of the Airflow server's only user, who has read-only access.
const (
	AirflowUser     = "viewer"
	AirflowPassword = "only-for-tests"
)

// Airflow is a running Airflow 3 API server without a scheduler. Its page size limit is two entries.
type Airflow struct{ *serverProcess }

// StartAirflow loads the DAGs in dagSource, runs those in dagsToRun once, and starts the server. It stops when the test
// ends.
func StartAirflow(t testing.TB, dagSource string, dagsToRun ...string) *Airflow {
	t.Helper()
	program := findProgramOrSkip(t, "airflow")
	a := &Airflow{newServerProcess(t, "")}
	a.writeFile("dags/dags.py", dagSource)
	a.env = []string{
		"AIRFLOW_HOME=" + a.directory, "AIRFLOW__CORE__LOAD_EXAMPLES=False", "AIRFLOW__API__MAXIMUM_PAGE_LIMIT=2", "AIRFLOW__CORE__DAGBAG_IMPORT_TIMEOUT=300",
		"AIRFLOW__CORE__SIMPLE_AUTH_MANAGER_USERS=" + AirflowUser + ":viewer", "AIRFLOW__API__BASE_URL=http://" + a.Address(),
		"AIRFLOW__CORE__SIMPLE_AUTH_MANAGER_PASSWORDS_FILE=" + a.writeFile("passwords.json", fmt.Sprintf("{%q: %q}", AirflowUser, AirflowPassword)),
	}
	a.runProgram(program, "db", "migrate")
	a.runProgram(program, "dags", "reserialize")
	for _, dag := range dagsToRun {
		_ = a.newCommand(t.Context(), program, []string{"dags", "test", dag}).Run() // a DAG may be meant to fail
	}
	a.startProcess(program, []string{"api-server", "--host", Host, "--port", strconv.Itoa(a.Port), "--workers", "1"}, syscall.SIGTERM, func() bool {
		return strings.Contains(a.fetchBody("/api/v2/version"), "version")
	})
	return a
}

// AirflowHome is an Airflow installation with a database but no server. It runs DAGs with `dags test`.
type AirflowHome struct {
	*serverProcess
	program string
}

// NewAirflowHome creates an AirflowHome that reads its DAGs from dagDirectory.
func NewAirflowHome(t testing.TB, dagDirectory string, env ...string) *AirflowHome {
	t.Helper()
	a := &AirflowHome{program: findProgramOrSkip(t, "airflow"), serverProcess: newServerProcess(t, "")}
	a.env = append([]string{
		"AIRFLOW_HOME=" + a.directory, "AIRFLOW__CORE__DAGS_FOLDER=" + dagDirectory, "AIRFLOW__CORE__LOAD_EXAMPLES=False", "AIRFLOW__CORE__DAGBAG_IMPORT_TIMEOUT=300",
		"AIRFLOW__USAGE_DATA_COLLECTION__ENABLED=False", "SCARF_ANALYTICS=false", "DO_NOT_TRACK=1", "AIRFLOW__API__BASE_URL=http://" + a.Address(),
	}, env...)
	a.runProgram(a.program, "db", "migrate")
	return a
}

// RunCommand runs an airflow subcommand, which must succeed.
func (a *AirflowHome) RunCommand(args ...string) {
	a.t.Helper()
	a.runProgram(a.program, args...)
}

// RunPython runs script in Airflow's Python interpreter. It must succeed.
func (a *AirflowHome) RunPython(script string) {
	a.t.Helper()
	program, err := filepath.EvalSymlinks(a.program)
	requireNoError(a.t, err)
	a.runProgram(filepath.Join(filepath.Dir(program), "python"), a.writeFile("script.py", script))
}
