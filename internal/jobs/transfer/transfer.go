// Package transfer loads the result of a query into a table, in the same database or another.
// A run replaces one day's partition, or the entire table, in one transaction.
// It fails if any value cannot be stored without loss.
package transfer

import (
	"cmp"
	"database/sql"
	"errors"
	"regexp"
	"strings"
	"time"

	"riffle/importer/connection"
)

// Spec describes one run.
type Spec struct {
	Job       string              // the job name, recorded on the target as its owner
	From, To  *connection.Address // To defaults to From
	SQL       string              // a single query, in which :ds is the run date
	Date      string              // as 2006-01-02
	Target    string              // a table name in SQL syntax, optionally qualified
	Partition string              // the column that holds the run date; if empty, the entire table is replaced

	// ShouldTakeOwnership allows writing to an existing table that the job does not own, and records the job as its owner.
	ShouldTakeOwnership bool

	// Progress, if set, is called periodically with the number of rows read.
	Progress func(rows int64)

	// VisitRow, if set, is called for each result row before the commit. An error fails the run.
	// Values are text: 12.50, true, 2024-03-01, 2024-03-01 06:00:00, with +00:00 after a zoned timestamp, and bytes in hexadecimal.
	// The row is reused.
	VisitRow func(columns []string, row []sql.NullString) error

	// BeforeCommit, if set, is called just before the commit with a checksum of the partition. An error fails the run.
	// A retry with that value in PendingChecksum changes nothing if the commit succeeded, which makes a query
	// that reads its own target safe to retry.
	BeforeCommit    func(checksum string) error
	PendingChecksum string
}

// Result summarizes a run.
type Result struct {
	RowCount        int64
	Duration        time.Duration
	IsTargetCreated bool   // the run created the target table
	Warning         string // a non-fatal error
}

// ErrNotOwned is wrapped by the error of a run whose target exists and was neither created nor adopted by the job. Such
// a run changes nothing.
var ErrNotOwned = errors.New("this job did not create it")

// TableInfo is the metadata of a target table.
type TableInfo struct {
	Exists           bool
	Columns          []Column
	OwnerJob         string // the job that created or adopted the table, if any
	UnwritableReason error  // set if no job can write to it: it is a view, or is not transactional
}

// Column is a column's name and its type in the database's syntax.
type Column struct{ Name, Type string }

// ComputeMaxParallelDays returns how many days of a job can usefully run concurrently. More would be safe, but would only wait
// for locks. A query that mentions its own target may depend on the previous day, so it gets 1.
func ComputeMaxParallelDays(spec Spec) int {
	to := cmp.Or(spec.To, spec.From)
	parts, err := parseTargetName(to.Kind, spec.Target)
	if err != nil || to.Kind != connection.Postgres || spec.Partition == "" {
		return 1
	}
	if spec.From.Kind == to.Kind && spec.From.Path() == to.Path() {
		namePattern := regexp.MustCompile(`(?i)(^|[^\pL\pN_])` + regexp.QuoteMeta(strings.ToValidUTF8(parts[2], "")) + `($|[^\pL\pN_])`)
		if namePattern.MatchString(spec.SQL) {
			return 1
		}
	}
	return 4
}
