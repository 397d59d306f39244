package cli

import (
	"cmp"
	"context"
	"path/filepath"

	"riffle/importer/connection"
	"riffle/internal/demo"
	"riffle/internal/jobs"
	"riffle/internal/jobs/query"
)

// listConnections returns the configured database connections, or with --demo only the demo's.
func (a *app) listConnections() connection.Connections {
	if a.useDemo {
		return demo.DefaultDirectory(a.Getenv).BuildConnections()
	}
	return a.config.Connections
}

// newJobService returns the service for the user's jobs, or for the demo's. With --from or --at, it has no graph to record them in.
func (a *app) newJobService() (*jobs.Service, error) {
	if a.useDemo {
		sandbox, err := a.openDemoSandbox()
		return demo.DefaultDirectory(a.Getenv).NewJobService(sandbox, a.Getenv, a.Now), err
	}
	service := &jobs.Service{Connections: a.config.Connections, Dir: a.config.Jobs, Getenv: a.Getenv, Now: a.Now}
	if a.usesCurrentStore() {
		service.Graph = a.newWritableStore()
	}
	return service, nil
}

// prepareDatabases must be called before connecting to a database. With --demo, it populates the demo's warehouse.
func (a *app) prepareDatabases(ctx context.Context) error {
	if !a.useDemo {
		return nil
	}
	return demo.DefaultDirectory(a.Getenv).PopulateWarehouse(ctx, a.Now())
}

// openQueryHistory returns the user's query history. It is private, so it is not kept in the store, which may be shared.
func (a *app) openQueryHistory() query.History {
	if a.useDemo {
		return demo.DefaultDirectory(a.Getenv).QueryHistory()
	}
	stateDir := cmp.Or(a.Getenv("XDG_STATE_HOME"), filepath.Join(cmp.Or(a.Getenv("HOME"), a.Getenv("USERPROFILE")), ".local", "state"))
	return query.History(filepath.Join(stateDir, "riffle", "queries.jsonl"))
}
