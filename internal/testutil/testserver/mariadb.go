//go:build servers && unix

package testserver

import (
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
)

// MariaDB is a running MariaDB server, whose user root has no password.
type MariaDB struct{ *serverProcess }

// StartMariaDB starts a server with some options, such as "--general-log". It stops when the test ends.
func StartMariaDB(t testing.TB, options ...string) *MariaDB {
	t.Helper()
	daemon, err := exec.LookPath("mariadbd")
	if err != nil {
		daemon, err = exec.LookPath("/usr/sbin/mariadbd")
		if err != nil {
			t.Fatal("MariaDB is not installed; on Debian, run: apt-get install mariadb-server")
		}
	}
	m := &MariaDB{newServerProcess(t, "mysql")}
	commonArgs := []string{"--no-defaults", "--datadir=" + filepath.Join(m.directory, "data"), "--innodb-log-file-size=8M", "--innodb-flush-log-at-trx-commit=0"}
	m.runProgram("mariadb-install-db", append(commonArgs, "--auth-root-authentication-method=normal", "--skip-test-db", "--skip-name-resolve")...)
	daemonArgs := []string{"--bind-address=" + Host, "--port=" + strconv.Itoa(m.Port), "--socket=" + filepath.Join(m.directory, "socket"), "--skip-name-resolve", "--character-set-server=utf8mb4"}
	m.startProcess(daemon, slices.Concat(commonArgs, daemonArgs, options), syscall.SIGTERM, func() bool { return m.newClientCommand("SELECT 1").Run() == nil })
	return m
}

// URL returns the connection URL for user and database.
func (m *MariaDB) URL(user, database string) string {
	return "mysql://" + user + "@" + m.Address() + "/" + database
}

func (m *MariaDB) newClientCommand(script string) *exec.Cmd {
	cmd := exec.CommandContext(m.t.Context(), "mariadb", "--no-defaults", "-NB", "-uroot", "-h"+Host, "-P"+strconv.Itoa(m.Port), "--default-character-set=utf8mb4")
	cmd.Stdin = strings.NewReader(script)
	return cmd
}

// RunSQL runs script as root and returns its output. It must succeed.
func (m *MariaDB) RunSQL(script string) string {
	m.t.Helper()
	out, err := m.newClientCommand(script).CombinedOutput()
	if err != nil {
		m.t.Fatalf("mariadb: %v\n%s", err, out)
	}
	return string(out)
}
