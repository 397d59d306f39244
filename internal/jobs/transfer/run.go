package transfer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"riffle/importer/connection"
	"riffle/internal/jobs/query"
)

// transferRunner holds the state of one run.
type transferRunner struct {
	Spec
	result         Result
	statement      *query.Statement
	day            time.Time
	source         rowSource
	target         targetTable
	columns        []column // of the query result
	partitionIndex int      // index in columns, or -1
}

// Run replaces the target's partition with the query's rows. If it fails, the target keeps its old rows.
func Run(ctx context.Context, spec Spec) (Result, error) {
	start := time.Now()
	r, err := newRunner(spec)
	if err != nil {
		return Result{}, err
	}
	if err := r.executeTransfer(ctx); err != nil {
		if r.result.IsTargetCreated && (r.To.Kind == connection.MySQL || r.To.Kind == connection.Redshift) {
			r.dropEmptyTarget(ctx)
		}
		return Result{Duration: time.Since(start)}, cmp.Or(ctx.Err(), err)
	}
	r.result.Duration = time.Since(start)
	return r.result, nil
}

func newRunner(spec Spec) (r *transferRunner, err error) {
	r = &transferRunner{Spec: spec}
	r.To = cmp.Or(r.To, r.From)
	if r.Job == "" || strings.ContainsAny(r.Job, "\x00\n") || strings.TrimSpace(r.Job) != r.Job {
		return nil, fmt.Errorf("invalid job name %q", r.Job)
	}
	r.statement, err = query.Parse(r.From.Kind, r.SQL)
	if err != nil {
		return nil, err
	}
	r.day, err = time.Parse(time.DateOnly, r.Date)
	if err != nil && (r.Partition != "" || r.statement.UsesDate()) {
		return nil, fmt.Errorf("%q is not a date such as 2024-03-01", r.Date)
	}
	return r, nil
}

// wrapTargetError prefixes err with the target's name. It returns nil if err is nil.
func (r *transferRunner) wrapTargetError(err error) error {
	if err == nil {
		return nil
	}
	return r.To.WrapError(fmt.Errorf("%s: %w", r.Target, err))
}

func (r *transferRunner) executeTransfer(ctx context.Context) (err error) {
	r.target, err = openTarget(ctx, r.To, r.Target)
	if err != nil {
		return r.To.WrapError(err)
	}
	defer r.target.base().close()
	existing, err := r.lockAndInspectTarget(ctx)
	if err != nil {
		return r.wrapTargetError(err)
	}
	defer r.closeSource()
	if err := r.openSource(ctx); err != nil {
		return r.From.WrapError(err)
	}
	if existing == nil {
		existing, err = r.createTarget(ctx)
	}
	if err == nil {
		existing, err = r.resolveUntypedColumns(ctx, existing)
	}
	if err != nil {
		return r.wrapTargetError(err)
	}
	if err := r.writePartition(ctx, existing); err != nil {
		return err
	}
	if err := r.target.commit(ctx); err != nil {
		return r.wrapTargetError(addPostgresContext(err))
	}
	if existing.ownerJob != r.Job {
		if err := r.target.setOwner(ctx, existing, r.Job); err != nil {
			r.result.Warning = r.wrapTargetError(fmt.Errorf("recording the job as the table's owner: %w", err)).Error()
		}
	}
	return nil
}

// writePartition replaces the partition's rows, and does all other work that precedes the commit.
func (r *transferRunner) writePartition(ctx context.Context, existing *tableMetadata) error {
	p, err := newLoadPlan(r.columns, existing, r.partitionIndex, r.Date)
	if err != nil {
		return r.wrapTargetError(err)
	}
	if isCommitted, err := r.detectEarlierCommit(ctx, p); isCommitted || err != nil {
		return r.wrapTargetError(err)
	}
	if err := r.createDeferredIndex(ctx, p); err != nil {
		return r.wrapTargetError(err)
	}
	if r.canReplaceInDatabase(p) {
		err = r.wrapTargetError(r.replaceInDatabase(ctx, p))
	} else {
		err = r.replaceByStreaming(ctx, p)
	}
	if err != nil {
		return err
	}
	if err := r.indexNewTable(ctx, p); err != nil {
		return r.wrapTargetError(err)
	}
	return r.wrapTargetError(r.callBeforeCommit(ctx, p))
}

// lockAndInspectTarget waits for conflicting runs, and returns the target's metadata, or nil if it does not exist.
func (r *transferRunner) lockAndInspectTarget(ctx context.Context) (*tableMetadata, error) {
	day := r.Date
	if r.Partition == "" {
		day = ""
	}
	if err := r.target.acquireLock(ctx, day); err != nil {
		return nil, err
	}
	return r.inspectTarget(ctx)
}

func (r *transferRunner) inspectTarget(ctx context.Context) (*tableMetadata, error) {
	existing, err := r.target.inspectTable(ctx)
	switch {
	case existing == nil || err != nil:
		return nil, err
	case existing.unwritableReason != nil:
		return nil, existing.unwritableReason
	case existing.ownerJob == r.Job || r.ShouldTakeOwnership:
		return existing, nil
	case existing.ownerJob != "":
		return nil, fmt.Errorf("the table belongs to the job %q, and %w", existing.ownerJob, ErrNotOwned)
	}
	return nil, fmt.Errorf("the table exists, and %w", ErrNotOwned)
}

func (r *transferRunner) openSource(ctx context.Context) (err error) {
	r.source, err = openSource(ctx, r.From, r.statement, r.day)
	if err != nil {
		return err
	}
	r.columns, err = r.source.describeColumns(ctx)
	if err != nil {
		return err
	}
	r.partitionIndex, err = validateResultColumns(r.columns, r.Partition)
	if err != nil {
		return err
	}
	if r.From.Kind == connection.SQLite { // an open reader would block a writer to the same file, and type inference needs a pass over the values
		return r.spoolSource(ctx)
	}
	return nil
}

// spoolSource copies the entire result to a temporary file, and closes the source connection.
func (r *transferRunner) spoolSource(ctx context.Context) error {
	if _, isSpooled := r.source.(*spoolFile); isSpooled {
		return nil
	}
	spooled, err := newSpoolFile(ctx, r.source, r.columns)
	if err != nil {
		return err
	}
	r.source.close()
	r.source = spooled
	return nil
}

func (r *transferRunner) closeSource() {
	if r.source != nil {
		r.source.close()
		r.source = nil
	}
}

// createTarget creates the target table and returns its metadata.
func (r *transferRunner) createTarget(ctx context.Context) (_ *tableMetadata, err error) {
	columns := r.columns
	if r.From.Kind == connection.SQLite {
		columns, err = r.inferColumnTypes(ctx)
		if err != nil {
			return nil, err
		}
	}
	var partition *column
	if r.partitionIndex >= 0 {
		partition = &columns[r.partitionIndex]
		if !partition.isValidPartitionType() {
			return nil, newPartitionTypeError(*partition)
		}
	}
	definitions, err := buildColumnDefinitions(r.To.Kind, columns, r.From.String() == r.To.String())
	if err != nil {
		return nil, err
	}
	r.result.IsTargetCreated, err = r.target.createTable(ctx, definitions, r.Job, partition)
	if err != nil {
		return nil, err
	}
	for _, c := range columns {
		if t, isPostgresTarget := r.target.(*postgresTarget); isPostgresTarget && c.comment != "" && r.result.IsTargetCreated {
			if err := t.execStatements(ctx, t.buildColumnCommentSQL(c.name, c.comment)); err != nil {
				return nil, err
			}
		}
	}
	return r.reinspectTarget(ctx)
}

// reinspectTarget is like inspectTarget, but a missing table is an error.
func (r *transferRunner) reinspectTarget(ctx context.Context) (*tableMetadata, error) {
	found, err := r.inspectTarget(ctx)
	if found == nil && err == nil {
		err = errors.New("the table was dropped during the run")
	}
	return found, err
}

// dropEmptyTarget drops the table that a failed first run created, on engines where CREATE TABLE is not part of the
// transaction. Its column types came from a query that the user may now correct. If dropping fails, an empty table
// remains.
func (r *transferRunner) dropEmptyTarget(ctx context.Context) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 5*time.Second)
	defer cancel()
	t, err := openTarget(ctx, r.To, r.Target)
	if err != nil {
		return
	}
	d := t.base()
	defer d.close()
	if t.acquireLock(ctx, "") != nil || t.begin(ctx) != nil {
		return
	}
	isEmpty := true
	if err := d.forEachRow(ctx, "SELECT 1 = 0 FROM "+d.quotedName()+" LIMIT 1", nil, []any{&isEmpty}, func() {}); err == nil && isEmpty {
		_ = d.execStatements(ctx, "DROP TABLE "+d.quotedName(), "COMMIT")
	}
}
