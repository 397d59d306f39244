package jobs

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"riffle/importer/format/jobfile"
	"riffle/model"
)

// MaxBackfillDays is the longest date range of a backfill: 100 years.
const MaxBackfillDays = 36_525

// compactionInterval is the minimum time between a backfill's compactions of the run log into the graph.
const compactionInterval = 30 * time.Second

// flushInterval is the minimum time between a backfill's writes to the run log, each of which syncs to disk.
const flushInterval = 200 * time.Millisecond

// BackfillOptions configures RunBackfill.
type BackfillOptions struct {
	StartDay, EndDay  model.Day // inclusive
	IncludeDownstream bool      // also run all downstream jobs
	ShouldRestart     bool      // discard the checkpoints of an interrupted backfill
	MaxParallelDays   int       // maximum concurrent days, where concurrency is safe; 0 uses the target's default
	IsConfirmed       bool
	Progress          func(BackfillStatus) // optional; called before the first run and after each, one call at a time
}

// BackfillStatus is the progress of a backfill.
type BackfillStatus struct {
	Jobs              []string  `json:"jobs"` // in execution order
	TotalRunCount     int       `json:"total"`
	CompletedRunCount int       `json:"done"`    // successful runs, including ResumedRunCount
	ResumedRunCount   int       `json:"resumed"` // runs completed by an earlier, interrupted backfill
	RowCount          int64     `json:"rows"`
	Seconds           float64   `json:"seconds"`
	LastResult        RunResult `json:"last,omitzero"`
	// Warnings lists the distinct non-fatal errors of the runs, and the jobs that were omitted.
	Warnings []string `json:"warnings,omitempty"`
	// RecordError explains why some runs are missing from the graph. Their data was written.
	RecordError string `json:"unrecorded,omitempty"`
}

// AddResult accumulates the row count and warning of one run.
func (b *BackfillStatus) AddResult(runResult RunResult) {
	b.RowCount, b.LastResult = b.RowCount+runResult.RowCount, runResult
	if warning := runResult.Job + ": " + runResult.Warning; runResult.Warning != "" && !slices.Contains(b.Warnings, warning) {
		b.Warnings = append(b.Warnings, warning)
	}
}

// RunBackfill runs job for each day in a range, and stops at the first failure. After a failure or an interruption, the
// same call resumes from its checkpoints, unless a job was edited.
func (service *Service) RunBackfill(ctx context.Context, job *Job, options BackfillOptions) (BackfillStatus, error) {
	if options.EndDay < options.StartDay {
		return BackfillStatus{}, newRequestError("the end, %s, is before the start, %s", options.EndDay, options.StartDay)
	} else if options.EndDay-options.StartDay >= MaxBackfillDays {
		return BackfillStatus{}, newRequestError("from %s to %s is more than a hundred years", options.StartDay, options.EndDay)
	}
	planned, err := service.planBackfill(ctx, job, options.IncludeDownstream)
	if err != nil {
		return BackfillStatus{}, err
	}
	missing, err := inspectTargets(ctx, planned, options.IsConfirmed)
	if err != nil {
		return BackfillStatus{}, err
	}
	b := &backfillRun{Service: service, options: options, startTime: time.Now(), status: BackfillStatus{Jobs: listJobNames(planned)}}
	if options.IncludeDownstream {
		neighbors, _, _ := service.loadWithNeighbors(ctx, []*Job{job}) // planBackfill has just made the same call successfully
		b.status.Warnings = service.DescribeMissingJobs(neighbors)
	}
	stages := buildStages(planned, options)
	b.checkpoints, err = service.openCheckpointFile(job, options, stages, missing)
	if err != nil {
		return BackfillStatus{}, err
	}
	defer b.checkpoints.close()
	b.runStages(ctx, stages)
	if err := service.compactRunLog(ctx); err != nil {
		b.status.RecordError = cmp.Or(b.status.RecordError, err.Error())
	}
	b.status.Seconds = time.Since(b.startTime).Round(time.Millisecond).Seconds()
	if b.status.CompletedRunCount < b.status.TotalRunCount {
		return b.status, cmp.Or(b.firstErr, ctx.Err())
	}
	return b.status, b.checkpoints.remove()
}

func (service *Service) planBackfill(ctx context.Context, job *Job, downstream bool) (_ []*plannedJob, err error) {
	if problems := service.ValidateJob(job); len(problems) > 0 {
		return nil, Problems(problems)
	}
	jobs, loadProblems := []*Job{job}, []Problem(nil)
	if downstream {
		jobs, loadProblems, err = service.loadWithNeighbors(ctx, jobs)
		if err != nil {
			return nil, err
		} else if len(loadProblems) > 0 {
			return nil, fmt.Errorf("a job that may be downstream cannot be read: %w", Problems(loadProblems))
		}
	}
	connections := service.newConnectionCache(true)
	defer connections.close()
	planned, err := service.planJobs(ctx, connections, jobs)
	if err != nil {
		return nil, err
	}
	var selected []*plannedJob
	var problems Problems
	for i, job := range planned {
		if i == 0 || job.dependsOn(planned[0]) {
			selected, problems = append(selected, job), append(problems, service.ValidateJob(job.Job)...)
		}
	}
	if len(problems) > 0 {
		return nil, problems
	}
	return checkAndSortJobs(selected)
}

// backfillRun holds the state of a running backfill.
type backfillRun struct {
	*Service
	options     BackfillOptions
	checkpoints *checkpointFile
	startTime   time.Time

	mutex          sync.Mutex
	status         BackfillStatus
	firstErr       error
	nextCompaction time.Time

	pendingRecords     []jobfile.RunRecord // not yet written to the run log
	pendingCheckpoints []string            // written after pendingRecords
	nextFlush          time.Time
}

func (b *backfillRun) runStages(ctx context.Context, stages []backfillStage) {
	for i := range stages {
		stage := &stages[i]
		dayCount := len(stage.days)
		stage.days = slices.DeleteFunc(slices.Clone(stage.days), func(day model.Day) bool { return b.checkpoints.isCompleted(stage.fingerprint, day) })
		b.status.TotalRunCount += dayCount * len(stage.jobs)
		b.status.ResumedRunCount += (dayCount - len(stage.days)) * len(stage.jobs)
	}
	b.status.CompletedRunCount, b.nextCompaction = b.status.ResumedRunCount, time.Now().Add(compactionInterval)
	b.reportProgress()
	for _, stage := range stages {
		var running sync.WaitGroup
		semaphore := make(chan struct{}, max(1, stage.parallelism))
		for i, day := range stage.days {
			semaphore <- struct{}{}
			b.compactIfDue(ctx)
			if b.isStopped(ctx) {
				break
			}
			running.Go(func() {
				b.runStageDay(ctx, stage, day)
				<-semaphore
			})
			if i == 0 { // the first day may create the table, so it runs alone
				running.Wait()
			}
		}
		running.Wait()
		b.flush()
	}
}

func (b *backfillRun) isStopped(ctx context.Context) bool {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	return b.firstErr != nil || ctx.Err() != nil
}

// compactIfDue compacts the run log, using at most a tenth of the elapsed time. It ignores errors, which the final
// compaction reports.
func (b *backfillRun) compactIfDue(ctx context.Context) {
	if start := time.Now(); start.After(b.nextCompaction) {
		_ = b.Graph.CompactJobs(ctx)
		b.nextCompaction = time.Now().Add(max(compactionInterval, 10*time.Since(start)))
	}
}

func (b *backfillRun) runStageDay(ctx context.Context, stage backfillStage, day model.Day) {
	for _, job := range stage.jobs {
		options := RunOptions{Day: day, IsConfirmed: b.options.IsConfirmed}
		if job.readsOwnTarget { // such a job is not idempotent, so a retry must detect an earlier commit
			options.pendingChecksum = b.checkpoints.lookupPendingChecksum(stage.fingerprint, day, job.Name)
			options.beforeCommit = func(checksum string) error {
				return b.checkpoints.appendChecksum(stage.fingerprint, day, job.Name, checksum)
			}
		}
		runResult := b.runDay(ctx, job, options)
		b.recordResult(runResult)
		if runResult.err != nil {
			return
		}
	}
	b.mutex.Lock()
	defer b.mutex.Unlock()
	b.pendingCheckpoints = append(b.pendingCheckpoints, formatCheckpoint(stage.fingerprint, day))
	if time.Now().After(b.nextFlush) || stage.readsOwnTarget() {
		b.flush()
	}
}

// flush saves the pending run records, and only then their checkpoints. In the opposite order, a crash could
// permanently omit a day from a report.
func (b *backfillRun) flush() {
	recordError := b.saveRecords(b.pendingRecords...)
	b.status.RecordError = cmp.Or(b.status.RecordError, recordError)
	if recordError == "" {
		b.checkpoints.appendLines(b.pendingCheckpoints...)
		b.pendingRecords, b.pendingCheckpoints = nil, nil
	}
	b.nextFlush = time.Now().Add(flushInterval)
}

func (b *backfillRun) recordResult(runResult RunResult) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	if runResult.err == nil {
		b.status.CompletedRunCount++
	} else if b.firstErr == nil || errors.Is(b.firstErr, context.Canceled) {
		b.firstErr = runResult.err
	}
	b.status.AddResult(runResult)
	b.pendingRecords = append(b.pendingRecords, runResult.record)
	b.reportProgress()
}

func (b *backfillRun) reportProgress() {
	b.status.Seconds = time.Since(b.startTime).Seconds()
	if b.options.Progress != nil {
		b.options.Progress(b.status)
	}
}
