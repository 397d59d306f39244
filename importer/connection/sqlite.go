package connection

import (
	"database/sql"
	"net/url"
	"os"
	"strings"

	"modernc.org/sqlite"
)

func (a *Address) openSQLite(isWritable bool) (*sql.DB, error) {
	options, mode := "_pragma=busy_timeout(10000)", "rw"
	if !isWritable {
		if _, err := os.Stat(a.Path()); err != nil { // SQLite's own error omits the cause
			return nil, err
		}
		a.rollBackHotJournal()
		options, mode = options+"&mode=ro&_pragma=query_only(1)", "ro"
	}
	connector, err := sqlite.NewConnector(a.formatSQLiteURI(options))
	if err != nil {
		return nil, err
	}
	return sql.OpenDB(attachingConnector{connector, a, mode}), nil
}

func (a *Address) formatSQLiteURI(options string) string {
	return (&url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(a.url.Path, "/"), RawQuery: options}).String()
}

// rollBackHotJournal makes SQLite roll back the hot journal left by a writer that was killed. A read-only connection cannot
// do so, and would fail every read until another program did.
func (a *Address) rollBackHotJournal() {
	for _, other := range a.attachedFiles {
		other.rollBackHotJournal()
	}
	if _, err := os.Stat(a.Path() + "-journal"); err != nil {
		return
	}
	if db, err := sql.Open("sqlite", a.formatSQLiteURI("mode=rw")); err == nil {
		defer db.Close()
		_, _ = db.Exec("PRAGMA schema_version") // any read triggers the rollback; the read-only connection reports failures
	}
}
