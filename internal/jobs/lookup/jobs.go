// Package lookup reads from the catalog what jobs and ad hoc queries need: stored jobs, known columns,
// and the mapping between table nodes and configured connections.
package lookup

import (
	"errors"
	"slices"

	"riffle/importer/format/jobfile"
	"riffle/importer/sql/sqlimport"
	"riffle/internal/catalog"
	"riffle/internal/ingest"
	"riffle/model"
)

// ListJobs returns the jobs that were defined by job files, by name. It returns none for a catalog that is served to
// remote users.
func ListJobs(c *catalog.Catalog) (map[string]*jobfile.JobState, error) {
	jobs := map[string]*jobfile.JobState{}
	if c.HasRemoteUsers {
		return jobs, nil
	}
	states, err := ingest.ReadJobStates(c.Graph.Sources)
	if err != nil {
		return nil, errors.Join(errors.New("cannot list the jobs"), err)
	}
	for _, state := range states {
		for name, entry := range state.Jobs {
			if entry.Definition != nil {
				jobs[name] = entry
			}
		}
	}
	return jobs, nil
}

// NewKnownTables returns the columns of the tables that the sources describe. The result is valid while c is open. It
// excludes the columns that jobs declare for their own targets, because the job files may have changed.
func NewKnownTables(c *catalog.Catalog) *sqlimport.ColumnCatalog {
	return sqlimport.NewColumnCatalog(c.Graph.Sources, jobfile.ChooseSourceName(c.Graph.Sources))
}

// ExpandViews returns every ID of the table id and, if it is a view, of every table that it reads transitively.
func ExpandViews(c *catalog.Catalog, id model.ID) []model.ID {
	ids := []model.ID{id}
	start, found := c.Graph.Find(id)
	if !found {
		return ids
	}
	for nodes, i := []model.NodeIndex{start}, 0; i < len(nodes); i++ {
		ids = append(append(ids, c.Graph.ID(nodes[i])), c.ListAlternateIDs(nodes[i])...)
		if node := c.Graph.Node(nodes[i]); !node.IsView() {
			continue
		}
		for _, input := range c.Graph.Upstream.Row(nodes[i]) {
			if c.Kind(input) == model.KindTable && !slices.Contains(nodes, input) {
				nodes = append(nodes, input)
			}
		}
	}
	return ids
}

// ComputeRankPercentile returns the percentile within its kind, from 0 to 99, of the best-ranked node among id and its
// downstream nodes. Job nodes are not candidates.
func ComputeRankPercentile(c *catalog.Catalog, id model.ID) int {
	start, found := c.Graph.Find(id)
	if !found {
		return 0
	}
	best := start
	for _, n := range c.ListReachable(start, model.Downstream) {
		if c.Kind(best) == model.KindJob || c.Kind(n) != model.KindJob && c.Graph.Rank.At(n) > c.Graph.Rank.At(best) {
			best = n
		}
	}
	return 100 - catalog.ComputeRankPosition(c, best).TopPercent
}

// FindJobOutput returns the node for a job's output: its report's metric, or else its target table.
func FindJobOutput(c *catalog.Catalog, job *jobfile.Job) (model.NodeIndex, bool) {
	n, found := c.Graph.Find(job.ID())
	if !found || c.Graph.Downstream.RowLen(n) == 0 {
		return model.NoNode, false
	}
	output := c.Graph.Downstream.Row(n)[0]
	for _, next := range c.Graph.Downstream.Row(output) {
		if job.HasReport() && slices.Contains(catalog.FindByName(c, job.Report.Metric, c.Graph.FindKindRange(model.KindMetric)), next) {
			return next, true
		}
	}
	return output, true
}
