package jobs

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"riffle/importer/connection"
	"riffle/importer/format/jobfile"
	"riffle/internal/jobs/query"
	"riffle/internal/jobs/transfer"
	"riffle/model"
)

// OwnershipChange is an existing table that a job would write for the first time without having created it.
type OwnershipChange struct {
	Job, Connection, Table string
	Partition              string // empty if a run replaces the entire table
	CurrentOwner           string // the job that has written it so far, if any
}

func (c OwnershipChange) String() string {
	ownership, replacedRows := "the job "+c.Job+" did not create it", "all its rows"
	if c.CurrentOwner != "" {
		ownership = "the job " + c.CurrentOwner + " has written it so far, not " + c.Job
	}
	if c.Partition != "" {
		replacedRows = "its rows whose " + c.Partition + " is the run's date"
	}
	return fmt.Sprintf("the table %s exists in %s, and %s; a run replaces %s", c.Table, c.Connection, ownership, replacedRows)
}

// ConfirmationRequiredError is returned by a run or backfill that needs the user's consent to take over tables, and has changed
// nothing. Call again with IsConfirmed set. The new owner is then recorded on each table.
type ConfirmationRequiredError struct{ OwnershipChanges []OwnershipChange }

func (e *ConfirmationRequiredError) Error() string {
	lines := make([]string, len(e.OwnershipChanges))
	for i, t := range e.OwnershipChanges {
		lines[i] = t.String()
	}
	return strings.Join(lines, "\n")
}

// RunOptions configures RunJob and RunJobs.
type RunOptions struct {
	Day         model.Day // see DefaultDay
	IsConfirmed bool
	Progress    func(job string, rows int64) // optional; it may be called from another goroutine

	pendingChecksum string // see transfer.Spec
	beforeCommit    func(checksum string) error
}

// RunResult is the result of running one job for one day.
type RunResult struct {
	Job             string       `json:"job"`
	Day             model.Day    `json:"day"`
	Status          model.Status `json:"status"` // skipped if the run was interrupted or an upstream job failed
	RowCount        int64        `json:"rows"`
	Seconds         float64      `json:"seconds"`
	IsTargetCreated bool         `json:"created,omitempty"` // the run created the target table
	PointCount      int          `json:"points,omitempty"`  // published
	Error           string       `json:"error,omitempty"`
	Warning         string       `json:"warning,omitempty"` // a non-fatal error
	// RecordError explains why the run is missing from the graph. It does not affect Status or the target's data.
	RecordError string `json:"unrecorded,omitempty"`

	err    error
	record jobfile.RunRecord
}

// RunJob runs job for one day, and records the run in the graph. After an error the target keeps its old rows.
func (service *Service) RunJob(ctx context.Context, job *Job, options RunOptions) (RunResult, error) {
	results, err := service.RunJobs(ctx, []*Job{job}, options)
	if len(results) == 0 {
		return RunResult{Job: job.Name, Day: options.Day}, err
	}
	return results[0], err
}

// RunJobs is like RunJob for several jobs, in dependency order. It skips jobs downstream of a failed job.
func (service *Service) RunJobs(ctx context.Context, jobs []*Job, options RunOptions) ([]RunResult, error) {
	connections := service.newConnectionCache(true)
	defer connections.close()
	planned, err := service.validateAndOrderJobs(ctx, connections, jobs)
	if err == nil {
		_, err = inspectTargets(ctx, planned, options.IsConfirmed)
	}
	if err != nil {
		return nil, err
	}
	connections.close()
	var failed []*plannedJob
	var failures []error
	results := make([]RunResult, len(planned))
	for i, job := range planned {
		if failedIndex := slices.IndexFunc(failed, job.dependsOn); failedIndex >= 0 {
			results[i] = RunResult{Job: job.Name, Day: options.Day, Status: model.StatusSkipped, Error: failed[failedIndex].Name + " failed, and this job reads its target"}
			results[i].record = service.newRunRecord(job, results[i], service.Now().UTC())
		} else {
			results[i] = service.runDay(ctx, job, options)
		}
		if results[i].err != nil {
			failed, failures = append(failed, job), append(failures, results[i].err)
		}
		results[i].RecordError = service.saveRecords(results[i].record)
	}
	if err := service.compactRunLog(ctx); err != nil {
		for i := range results {
			results[i].RecordError = cmp.Or(results[i].RecordError, err.Error())
		}
	}
	return results, errors.Join(failures...)
}

// validateAndOrderJobs returns jobs in dependency order, or Problems if any is invalid.
func (service *Service) validateAndOrderJobs(ctx context.Context, connections *connectionCache, jobs []*Job) ([]*plannedJob, error) {
	var problems Problems
	for _, job := range jobs {
		problems = append(problems, service.ValidateJob(job)...)
	}
	if len(problems) > 0 {
		return nil, problems
	}
	if len(jobs) == 1 { // a single job needs no ordering, so it can run even if the store is corrupt
		job := jobs[0]
		return []*plannedJob{{Job: job, resolvedJob: connections.resolveJob(ctx, job), from: connections.resolveConnection(ctx, job.From), to: connections.resolveConnection(ctx, job.TargetConnection())}}, nil
	}
	planned, err := service.planJobs(ctx, connections, jobs)
	if err != nil {
		return nil, err
	}
	return checkAndSortJobs(planned)
}

// inspectTargets returns the jobs whose target tables do not exist, or a *ConfirmationRequiredError. It ignores server
// errors, so that the run encounters and records them.
func inspectTargets(ctx context.Context, planned []*plannedJob, confirmed bool) (missing []*plannedJob, err error) {
	var confirmationErr ConfirmationRequiredError
	for _, job := range planned {
		if job.Target == "" || job.to.address == nil || job.to.connectErr != nil && !job.to.isSQLite() {
			continue
		}
		switch table, err := transfer.InspectTable(ctx, job.to.address, job.Target); {
		case err != nil || table.UnwritableReason != nil:
		case !table.Exists:
			missing = append(missing, job)
		case table.OwnerJob != job.Name && !confirmed:
			confirmationErr.OwnershipChanges = append(confirmationErr.OwnershipChanges, OwnershipChange{job.Name, job.TargetConnection(), job.Target, job.Partition, table.OwnerJob})
		}
	}
	if len(confirmationErr.OwnershipChanges) > 0 {
		return nil, &confirmationErr
	}
	return missing, ctx.Err()
}

func (job *plannedJob) buildTransferSpec() transfer.Spec {
	return transfer.Spec{Job: job.Name, From: job.from.address, To: job.to.address, SQL: job.SQL, Target: job.Target, Partition: job.Partition}
}

// runDay runs one job for one day. The caller must save the result's record.
func (service *Service) runDay(ctx context.Context, job *plannedJob, options RunOptions) RunResult {
	started, timerStart := service.Now().UTC(), time.Now()
	accumulator := newReportAccumulator(job.Job, options.Day)
	result, err := job.executeQuery(ctx, accumulator, options)
	runResult := RunResult{Job: job.Name, Day: options.Day, Status: model.StatusOK, Seconds: time.Since(timerStart).Round(time.Millisecond).Seconds()}
	switch {
	case err == nil:
		runResult.RowCount, runResult.IsTargetCreated, runResult.PointCount, runResult.Warning = result.RowCount, result.IsTargetCreated, len(accumulator.values), result.Warning
	case ctx.Err() != nil:
		runResult.Status, runResult.Error, runResult.err = model.StatusSkipped, "interrupted", ctx.Err()
	default:
		runResult.Status, runResult.Error, runResult.err = model.StatusFailed, err.Error(), fmt.Errorf("%s failed for %s: %w", job.Name, options.Day, err)
	}
	runResult.record = service.newRunRecord(job, runResult, started)
	if err == nil {
		runResult.record.Points, runResult.record.ReplacesSeries = accumulator.listSortedPoints(), job.Report.Day != "" && !job.usesDate()
	}
	return runResult
}

func (job *plannedJob) executeQuery(ctx context.Context, accumulator *reportAccumulator, options RunOptions) (transfer.Result, error) {
	if job.from.address == nil {
		return transfer.Result{}, job.from.connectErr
	} else if job.to.address == nil {
		return transfer.Result{}, job.to.connectErr
	}
	if job.Target == "" {
		statement, err := query.Parse(job.from.address.Kind, job.SQL)
		if err == nil {
			_, err = statement.StreamRows(ctx, job.from.address, options.Day.Time(), 0, accumulator)
		}
		return transfer.Result{RowCount: accumulator.rowCount}, err
	}
	spec := job.buildTransferSpec()
	spec.Date, spec.ShouldTakeOwnership = options.Day.String(), options.IsConfirmed
	spec.PendingChecksum, spec.BeforeCommit = options.pendingChecksum, options.beforeCommit
	if job.HasReport() {
		spec.VisitRow = accumulator.addRow
	}
	if options.Progress != nil {
		spec.Progress = func(rows int64) { options.Progress(job.Name, rows) }
	}
	return transfer.Run(ctx, spec)
}

func (job *plannedJob) usesDate() bool {
	statement, err := query.Parse(connection.Kind(job.from.info.Location.Platform), job.SQL)
	return err != nil || statement.UsesDate()
}

func (service *Service) newRunRecord(job *plannedJob, runResult RunResult, started time.Time) jobfile.RunRecord {
	return jobfile.RunRecord{ResolvedJob: *job.resolvedJob, Run: model.Run{
		ID: strings.ToLower(rand.Text()[:12]), Day: runResult.Day, Status: runResult.Status,
		StartedAt: started, EndedAt: service.Now().UTC(), RowCount: runResult.RowCount, Message: cmp.Or(runResult.Error, runResult.Warning),
	}}
}

// saveRecords appends records to the run log. It returns an error message, or "" on success.
func (service *Service) saveRecords(records ...jobfile.RunRecord) (recordError string) {
	if err := service.Graph.RecordRun(records...); err != nil {
		return "its run record could not be saved: " + err.Error()
	}
	return ""
}

// compactRunLog merges the run log into the graph. If ctx is already canceled, it still tries with a short timeout.
func (service *Service) compactRunLog(ctx context.Context) error {
	if ctx.Err() != nil {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(context.WithoutCancel(ctx), 2*time.Second)
		defer cancel()
	}
	if err := service.Graph.CompactJobs(ctx); err != nil {
		return fmt.Errorf("its run record will be added to the graph by the next job command: %w", err)
	}
	return nil
}
