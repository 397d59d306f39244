package screen

import (
	"context"

	"riffle/importer/format/jobfile"
	"riffle/internal/catalog"
	"riffle/internal/jobs"
	"riffle/internal/jobs/lookup"
	"riffle/internal/jobs/query"
	"riffle/model"
)

// DatabaseServices gives the explorer access to databases. Without it, or over SSH, queries and jobs are not offered.
type DatabaseServices struct {
	// Service holds the connections. Its Graph is nil if jobs cannot be stored.
	*jobs.Service
	// Queries is the user's query history.
	Queries query.History
	// ConfigPath is the file in which connections are configured.
	ConfigPath string
	// Prepare is called before each query or job run.
	Prepare func(context.Context) error

	jobsByName  map[string]*jobfile.JobState
	jobsCatalog *catalog.Catalog // the catalog that jobsByName was read from
}

// FindJobEntry returns the stored definition of node n, or nil unless n is a job that has a job file.
func (d *DatabaseServices) FindJobEntry(c *catalog.Catalog, n model.NodeIndex) *jobfile.JobState {
	if d.Graph == nil || c.Kind(n) != model.KindJob {
		return nil
	}
	if d.jobsCatalog != c {
		d.jobsByName, _ = lookup.ListJobs(c) // `riffle job list` reports the error
		d.jobsCatalog = c
	}
	return d.jobsByName[c.BuildSummary(n).ID.Key()]
}
