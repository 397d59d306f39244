package model

import (
	"slices"
	"time"
)

// Rel is the relation of an edge. Any string is allowed.
type Rel string

// The relations that have built-in behavior. RelConsumed is recorded as Usage, not as an Edge.
const (
	RelFeeds     Rel = "feeds"
	RelPartOf    Rel = "part_of"
	RelMemberOf  Rel = "member_of"
	RelCreated   Rel = "created"
	RelOwns      Rel = "owns"
	RelFavorited Rel = "favorited"
	RelPinned    Rel = "pinned"
	RelReplicaOf Rel = "replica_of"
	RelConsumed  Rel = "consumed"
)

// Op is the operation that a feeds edge performs. Ops are bit flags, so those of one pair of nodes can be combined.
type Op uint8

// The operations. An edge without one counts as OpUnspecified.
const (
	OpRead Op = 1 << iota
	OpInsert
	OpDelete
	OpReadDelta
	OpUnspecified
)

var opNames = [...]string{"read", "insert", "delete", "read_delta"}

// ParseOp returns the op with this name in a snapshot file.
func ParseOp(name string) (Op, bool) {
	if i := slices.Index(opNames[:], name); i >= 0 {
		return 1 << i, true
	}
	return 0, false
}

// String returns the name of a single op, or "".
func (op Op) String() string {
	for i, name := range opNames {
		if op == 1<<i {
			return name
		}
	}
	return ""
}

// Edge is one source's record of a relation between two nodes.
type Edge struct {
	From ID
	Rel  Rel
	To   ID
	Op   Op
	Via  ID // the job that reads From and writes To
	// Columns are the dependencies whose values flow into the output. IndirectColumns are used only to filter or
	// join, and one with an empty To affects every output column.
	Columns, IndirectColumns []ColumnPair
	HasCompleteColumns       bool // the pairs list every column of From that To uses
	IsUndeclared             bool // found in To's code, but not declared to the tool that builds To
	Weight                   float64
}

// ColumnPair is a column of an edge's From, and the column of its To that depends on it.
type ColumnPair struct{ From, To string }

// Usage is the number of times that a user consumed a resource on one day.
type Usage struct {
	User     ID // empty for AnonymousUser
	Resource ID
	Column   string // set for the reads of one column, which are recorded in addition to the resource's own
	Day      Day    // UndatedDay for a running total
	Count    uint64
}

// MaxUsageCount is the maximum Count of one Usage.
const MaxUsageCount = 1e12

// Day is a date, in days since 1970.
type Day int32

// UndatedDay is the Day of usage that is a running total rather than a daily count.
const UndatedDay Day = 0

// UsageWindowDays is the length of the window in which usage counts for rank and impact.
const UsageWindowDays = 28

const secondsPerDay = 24 * 60 * 60

// DayOf returns the date of a time, in the time's own zone.
func DayOf(t time.Time) Day {
	year, month, day := t.Date()
	return Day(time.Date(year, month, day, 0, 0, 0, 0, time.UTC).Unix() / secondsPerDay)
}

// Time returns the day's start in UTC.
func (d Day) Time() time.Time { return time.Unix(int64(d)*secondsPerDay, 0).UTC() }

func (d Day) String() string { return d.Time().Format(time.DateOnly) }

// MarshalText writes the day as 2006-01-02.
func (d Day) MarshalText() ([]byte, error) { return []byte(d.String()), nil }

// UnmarshalText reads a day written as 2006-01-02.
func (d *Day) UnmarshalText(text []byte) error {
	t, err := time.Parse(time.DateOnly, string(text))
	*d = DayOf(t)
	return err
}
