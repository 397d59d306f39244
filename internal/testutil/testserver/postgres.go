//go:build servers && unix

package testserver

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
)

// Postgres is a running PostgreSQL server that trusts every login. Its superuser and first database are both called postgres.
type Postgres struct {
	*serverProcess
	DataDirectory string
	binDirectory  string
}

// StartPostgres starts a server with some settings, such as "log_statement=all". It stops when the test ends.
func StartPostgres(t testing.TB, settings ...string) *Postgres {
	t.Helper()
	s := newServerProcess(t, "postgres")
	p := &Postgres{serverProcess: s, DataDirectory: filepath.Join(s.directory, "data"), binDirectory: findPostgresBinDirectory(t)}
	s.runProgram(filepath.Join(p.binDirectory, "initdb"), "-D", p.DataDirectory, "-U", "postgres", "-A", "trust", "-E", "UTF8", "--locale=C", "--no-sync")
	args := []string{"-D", p.DataDirectory, "-p", strconv.Itoa(s.Port), "-c", "listen_addresses=" + Host, "-c", "unix_socket_directories=", "-c", "fsync=off"}
	for _, setting := range settings {
		args = append(args, "-c", setting)
	}
	s.startProcess(filepath.Join(p.binDirectory, "postgres"), args, syscall.SIGINT, func() bool {
		return exec.CommandContext(t.Context(), filepath.Join(p.binDirectory, "pg_isready"), "-d", p.URL("postgres", "postgres")).Run() == nil
	})
	return p
}

func findPostgresBinDirectory(t testing.TB) string {
	t.Helper()
	paths, _ := filepath.Glob("/usr/lib/postgresql/*/bin/initdb") // Debian keeps it off the PATH
	if path, err := exec.LookPath("initdb"); err == nil {
		paths = append(paths, path)
	}
	if len(paths) == 0 {
		t.Fatal("PostgreSQL is not installed; on Debian, run: apt-get install postgresql")
	}
	return filepath.Dir(paths[0])
}

// URL returns the connection URL for user and database.
func (p *Postgres) URL(user, database string) string {
	return fmt.Sprintf("postgres://%s@%s:%d/%s?sslmode=disable", user, Host, p.Port, database)
}

// RunPsql runs script on one connection, continues after errors, and returns the combined output.
func (p *Postgres) RunPsql(user, database, script string) string {
	p.t.Helper()
	return p.RunClient("psql", script, "-XqAt", "-d", p.URL(user, database))
}

// RunClient runs a PostgreSQL client program with input as its standard input, and returns the combined output.
func (p *Postgres) RunClient(program, input string, args ...string) string {
	p.t.Helper()
	cmd := exec.CommandContext(p.t.Context(), filepath.Join(p.binDirectory, program), args...)
	cmd.Stdin = strings.NewReader(input)
	out, err := cmd.CombinedOutput()
	if err != nil {
		p.t.Fatalf("%s: %v\n%s", program, err, out)
	}
	return string(out)
}
