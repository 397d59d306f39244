package jobs

import (
	"cmp"
	"slices"

	"riffle/internal/jobs/transfer"
	"riffle/model"
)

// backfillStage is a group of jobs and the days to run them for. Each day runs all of the jobs, in order.
type backfillStage struct {
	jobs        []*plannedJob
	days        []model.Day
	parallelism int
	fingerprint string // a hash of the definitions of its jobs and those of earlier stages
}

// readsOwnTarget reports whether any of the stage's jobs reads its own target. A day of such a stage must not be
// repeated once the next has started.
func (s backfillStage) readsOwnTarget() bool {
	return slices.ContainsFunc(s.jobs, func(job *plannedJob) bool { return job.readsOwnTarget })
}

// buildStages normally gives each job its own stage, so that it completes all days before any downstream job starts:
// that may read many days. A job that reads a single-day snapshot shares a stage with the snapshot's writer.
func buildStages(planned []*plannedJob, options BackfillOptions) (stages []backfillStage) {
	var days []model.Day
	for day := options.StartDay; day <= options.EndDay; day++ {
		days = append(days, day)
	}
	fingerprint := ""
	for first, last := 0, 0; first < len(planned); first = last + 1 {
		last = first
		for i := first; i <= last; i++ {
			for readerIndex, job := range planned {
				if slices.Contains(job.upstreamJobs, planned[i]) && planned[i].isSingleDaySnapshot() {
					last = max(last, readerIndex)
				}
			}
		}
		next := backfillStage{jobs: planned[first : last+1], days: days, parallelism: 1}
		switch job := planned[first]; {
		case last > first || job.readsOwnTarget:
		case !job.usesDate(): // every day would produce the same result
			next.days = days[len(days)-1:]
		case job.Partition != "" && job.from.address != nil && job.to.address != nil:
			next.parallelism = transfer.ComputeMaxParallelDays(job.buildTransferSpec())
			if next.parallelism > 1 {
				next.parallelism = cmp.Or(options.MaxParallelDays, next.parallelism)
			}
		}
		fingerprint = computeFingerprint(fingerprint, next.jobs)
		next.fingerprint = fingerprint
		stages = append(stages, next)
	}
	return stages
}

// isSingleDaySnapshot reports whether each run replaces the entire target with data that depends on the run date.
func (job *plannedJob) isSingleDaySnapshot() bool {
	return job.Partition == "" && (job.usesDate() || slices.ContainsFunc(job.upstreamJobs, (*plannedJob).isSingleDaySnapshot))
}
