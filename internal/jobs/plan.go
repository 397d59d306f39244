package jobs

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"riffle/importer/format/jobfile"
	"riffle/importer/sql/sqlimport"
	"riffle/internal/catalog"
	"riffle/internal/jobs/lookup"
)

// plannedJob is a job with its lineage, connections and dependencies.
type plannedJob struct {
	*Job
	resolvedJob    *jobfile.ResolvedJob
	lineage        jobfile.Lineage
	from, to       *resolvedConnection
	targetKey      string        // the buildTableKey of its target
	upstreamJobs   []*plannedJob // the other jobs whose targets it reads
	readsOwnTarget bool          // directly or through a view
}

// buildPlan computes the lineage of jobs and the dependencies between them, including those through views.
func buildPlan(ctx context.Context, connections *connectionCache, c *catalog.Catalog, known *sqlimport.ColumnCatalog, jobs []*Job) []*plannedJob {
	planned, resolved := make([]*plannedJob, len(jobs)), make([]*jobfile.ResolvedJob, len(jobs))
	for i, job := range jobs {
		resolved[i] = connections.resolveJob(ctx, job)
		planned[i] = &plannedJob{Job: job, resolvedJob: resolved[i], from: connections.resolveConnection(ctx, job.From), to: connections.resolveConnection(ctx, job.TargetConnection())}
	}
	writers := map[string][]*plannedJob{}
	for i, lineage := range jobfile.TraceLineages(resolved, known) {
		job := planned[i]
		job.lineage = lineage
		if lineage.Target.ID != "" {
			job.targetKey = job.to.buildTableKey(lineage.Target.ID)
			for _, key := range []string{job.targetKey, string(lineage.Target.ID)} {
				writers[key] = append(writers[key], job)
			}
		}
	}
	for _, job := range planned {
		for _, input := range job.lineage.Inputs {
			for _, id := range append(lookup.ExpandViews(c, input.Table.ID), job.from.expandViews(ctx, input.Table.ID)...) {
				job.addDependencies(writers[string(id)])
				if location, _ := id.SplitLocation(); location == job.from.info.Location {
					job.addDependencies(writers[job.from.buildTableKey(id)])
				}
			}
		}
	}
	return planned
}

func (job *plannedJob) addDependencies(writers []*plannedJob) {
	for _, writer := range writers {
		if writer == job {
			job.readsOwnTarget = true
		} else if !slices.Contains(job.upstreamJobs, writer) {
			job.upstreamJobs = append(job.upstreamJobs, writer)
		}
	}
}

// planJobs calls buildPlan with the catalog open.
func (service *Service) planJobs(ctx context.Context, connections *connectionCache, jobs []*Job) ([]*plannedJob, error) {
	return service.readCatalog(func(c *catalog.Catalog) ([]*plannedJob, error) {
		return buildPlan(ctx, connections, c, lookup.NewKnownTables(c), jobs), nil
	})
}

// checkAndSortJobs returns the jobs in dependency order, or Problems if they conflict.
func checkAndSortJobs(planned []*plannedJob) ([]*plannedJob, error) {
	if problems := findConflicts(planned, planned); len(problems) > 0 {
		return nil, Problems(problems)
	}
	return sortTopologically(planned), nil
}

// sortTopologically orders each job after its upstream jobs, and otherwise by priority and name.
func sortTopologically(planned []*plannedJob) (sorted []*plannedJob) {
	seen := map[*plannedJob]bool{}
	var visit func(*plannedJob)
	visit = func(job *plannedJob) {
		if seen[job] {
			return
		}
		seen[job] = true
		for _, upstream := range job.upstreamJobs {
			visit(upstream)
		}
		if slices.Contains(planned, job) {
			sorted = append(sorted, job)
		}
	}
	for _, job := range slices.SortedFunc(slices.Values(planned), func(a, b *plannedJob) int {
		return cmp.Or(cmp.Compare(b.Priority, a.Priority), cmp.Compare(a.Name, b.Name))
	}) {
		visit(job)
	}
	return sorted
}

// findUpstreamPath returns a dependency path from job to goal, excluding job, or nil if there is none.
func (job *plannedJob) findUpstreamPath(goal *plannedJob, seen map[*plannedJob]bool) []*plannedJob {
	for _, upstream := range job.upstreamJobs {
		if upstream == goal {
			return []*plannedJob{goal}
		} else if seen[upstream] {
			continue
		}
		seen[upstream] = true
		if path := upstream.findUpstreamPath(goal, seen); path != nil {
			return append([]*plannedJob{upstream}, path...)
		}
	}
	return nil
}

func (job *plannedJob) dependsOn(other *plannedJob) bool {
	return job.findUpstreamPath(other, map[*plannedJob]bool{}) != nil
}

// findConflicts returns the duplicate names, duplicate writers and cycles between each of subjects and others.
func findConflicts(subjects, others []*plannedJob) (problems []Problem) {
	for _, job := range subjects {
		for _, other := range others {
			location := cmp.Or(other.Path, other.Name)
			switch {
			case other == job:
			case job.Name != "" && strings.EqualFold(other.Name, job.Name):
				problems = append(problems, job.NewProblem(jobfile.KeyName, "duplicate-name", "%s also has a job named %s", location, other.Name))
			case job.targetKey != "" && other.targetKey == job.targetKey:
				problems = append(problems, job.NewProblem(jobfile.KeyTarget, "two-writers", "the job %s (%s) also writes %s", other.Name, location, job.Target))
			case job.Report.Metric != "" && strings.EqualFold(other.Report.Metric, job.Report.Metric):
				problems = append(problems, job.NewProblem(jobfile.KeyMetric, "two-writers", "the job %s (%s) also publishes %s", other.Name, location, job.Report.Metric))
			}
		}
		if cycle := job.findUpstreamPath(job, map[*plannedJob]bool{}); cycle != nil {
			problems = append(problems, job.NewProblem(jobfile.KeySQL, "cycle", "a cycle: %s reads from %s", job.Name, strings.Join(listJobNames(cycle), ", which reads from ")))
		}
	}
	return problems
}

func listJobNames(planned []*plannedJob) []string {
	names := make([]string, len(planned))
	for i, job := range planned {
		names[i] = job.Name
	}
	return names
}
