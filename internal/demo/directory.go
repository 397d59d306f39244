package demo

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"riffle/importer/connection"
	"riffle/internal/ingest"
	"riffle/internal/jobs"
	"riffle/internal/jobs/query"
)

// WarehouseConnection is the name of the demo's database connection.
const WarehouseConnection = "warehouse"

// Directory holds all of the demo's files. It is created when a query or job first needs it, and may be deleted at any
// time.
type Directory string

// DefaultDirectory returns the demo's directory in the user's cache.
func DefaultDirectory(getenv func(string) string) Directory {
	home := cmp.Or(getenv("HOME"), getenv("USERPROFILE"))
	return Directory(filepath.Join(cmp.Or(getenv("XDG_CACHE_HOME"), filepath.Join(home, ".cache")), "riffle", "demo"))
}

func (d Directory) joinPath(name string) string { return filepath.Join(string(d), name) }

// QueryHistory returns the demo's own query history.
func (d Directory) QueryHistory() query.History { return query.History(d.joinPath("queries.jsonl")) }

// BuildConnections returns the connection to the demo's warehouse. SQLite, with one file for each schema, substitutes for
// the company's Trino.
func (d Directory) BuildConnections() connection.Connections {
	attach := map[string]string{}
	for _, schema := range [...]string{"raw", "staging", "core", "marts"} {
		attach[schema] = schema + ".db"
	}
	return connection.Connections{WarehouseConnection: {URL: "sqlite://warehouse.db", BaseDirectory: string(d), Attach: attach, Platform: warehousePlatform, Host: warehouseHost}}
}

// OpenSandbox returns the company's catalog, including the jobs that were saved or run in this directory.
func (d Directory) OpenSandbox(now func() time.Time) (*ingest.Sandbox, error) {
	c, err := Open(now())
	if err != nil {
		return nil, err
	}
	return ingest.NewSandbox(c, ingest.WritableStore{Dir: d.joinPath("store"), Now: now}), nil
}

// NewJobService returns the service for the demo's jobs. They can run only after PopulateWarehouse.
func (d Directory) NewJobService(graph *ingest.Sandbox, getenv func(string) string, now func() time.Time) *jobs.Service {
	return &jobs.Service{Graph: graph, Connections: d.BuildConnections(), Dir: d.joinPath("jobs"), Getenv: getenv, Now: now}
}

const exampleJob = `name = "cafe_takings"
description = "What the cafés on board took, in pounds a day."
owner = "finance"
schedule = "0 6 * * *"
from = "warehouse"
target = "cafe_takings"
partition = "day"
sql = """
select day, round(sum(takings), 2) as takings
from marts.cafe_daily
where day = :ds
group by day"""

[report]
metric = "Daily café takings"
value = "takings"
`

// createJobsDirectory creates the jobs directory with one example job, unless the directory exists.
func (d Directory) createJobsDirectory() error {
	if err := os.Mkdir(d.joinPath("jobs"), 0o700); errors.Is(err, fs.ErrExist) {
		return nil
	} else if err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(d.joinPath("jobs"), "cafe_takings.toml"), []byte(exampleJob), 0o600)
}
