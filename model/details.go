package model

import (
	"cmp"
	"strings"
	"time"
)

// Details holds the fields that few nodes have. They are stored and exported as this JSON, so a new field needs only a
// declaration here and a rule in mergeDetails.
type Details struct {
	Tests             []DataTest     `json:"tests,omitempty"`
	Runs              []Run          `json:"runs,omitempty"` // newest first
	Freshness         Freshness      `json:"freshness,omitzero"`
	Series            []MetricPoint  `json:"series,omitempty"`     // a metric's values, oldest first
	UnresolvedReasons []string       `json:"unresolved,omitempty"` // why its inputs or column lineage may be incomplete
	Queries           []QueryPattern `json:"queries,omitempty"`    // the most frequent queries that read the node, in descending order of count
	Joins             []JoinPattern  `json:"joins,omitempty"`      // the most frequent joins, in descending order of count
	Profile           *DataProfile   `json:"values,omitempty"`
}

// QueryPattern is a query with its literals removed, and the number of times that it ran.
type QueryPattern struct {
	SQL   string `json:"sql"`
	Count uint64 `json:"count"`
}

// JoinPattern counts the queries that joined one of a table's columns to a column of another table.
type JoinPattern struct {
	Column      string `json:"column"`
	Table       ID     `json:"table"`
	TableColumn string `json:"table_column"`
	Count       uint64 `json:"count"`
}

// Status is the outcome of a run or a test. Empty means unknown.
type Status string

// The statuses.
const (
	StatusOK      Status = "ok"
	StatusWarn    Status = "warn"
	StatusFailed  Status = "failed"
	StatusRunning Status = "running"
	StatusSkipped Status = "skipped"
)

// UnmarshalText reads a status in any letter case.
func (s *Status) UnmarshalText(text []byte) error {
	*s = Status(strings.ToLower(string(text)))
	return nil
}

// DataTest is a data quality check on a node. Statements about the same test are merged by ID.
type DataTest struct {
	ID           string    `json:"id,omitempty"`
	Name         string    `json:"name,omitempty"`
	Column       string    `json:"column,omitempty"`
	Status       Status    `json:"status,omitempty"`
	FailureCount int64     `json:"failures,omitempty" toml:"failures"`
	Message      string    `json:"message,omitempty"`
	ExecutedAt   time.Time `json:"at,omitzero" toml:"at"`
}

// Run is one execution of a job, or one build of a table.
type Run struct {
	ID        string    `json:"id,omitempty"`
	Day       Day       `json:"day,omitzero"` // the logical date of the data that it produced, if known
	Status    Status    `json:"status,omitempty"`
	StartedAt time.Time `json:"started,omitzero"`
	EndedAt   time.Time `json:"ended,omitzero"`
	RowCount  int64     `json:"rows,omitempty"`
	Message   string    `json:"message,omitempty"`
}

// LatestTime returns the run's end time, or its start time if it has none.
func (r Run) LatestTime() time.Time { return cmp.Or(r.EndedAt, r.StartedAt) }

// Freshness holds the maximum ages allowed for a node's data, and the result of the last check.
type Freshness struct {
	WarnAfter  Seconds   `json:"warn_after,omitempty"`
	ErrorAfter Seconds   `json:"error_after,omitempty"`
	Status     Status    `json:"status,omitempty"`
	CheckedAt  time.Time `json:"checked,omitzero"`
	Message    string    `json:"message,omitempty"`
}

// Seconds is a duration in seconds, as snapshot files store it.
type Seconds int64

// Duration converts to the standard type.
func (s Seconds) Duration() time.Duration { return time.Duration(s) * time.Second }

// IsLate reports whether data last updated at updatedAt was too old at time now. A Status reported by the source takes
// precedence.
func (f Freshness) IsLate(updatedAt, now time.Time) bool {
	if f.Status != "" {
		return f.Status == StatusWarn || f.Status == StatusFailed
	}
	limit := cmp.Or(f.WarnAfter, f.ErrorAfter)
	return limit > 0 && !updatedAt.IsZero() && now.Sub(updatedAt) > limit.Duration()
}

// MetricPoint is one value of a metric.
type MetricPoint struct {
	Day   Day     `json:"day"`
	Value float64 `json:"value"`
}

// DisplayName returns the status, or "unknown" if it is empty.
func (s Status) DisplayName() string {
	if s == "" {
		return "unknown"
	}
	return string(s)
}
