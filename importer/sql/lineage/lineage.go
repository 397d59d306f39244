package lineage

import (
	"strings"

	"riffle/model"
)

// TableKind is the kind of storage that a Table refers to.
type TableKind uint8

// The kinds of table.
const (
	StoredTable TableKind = iota // a table or view
	StageTable                   // a Snowflake stage, without the path inside it
	FileTable                    // a path or URL, which is the name's only part
)

// Table is a table, view, stage or file that a statement reads or writes.
type Table struct {
	Name model.TableName
	Kind TableKind
}

// Column is a column of a table.
type Column struct {
	Table Table
	Name  string
}

// StatementKind classifies a statement by its effect.
type StatementKind string

// The kinds of statement.
const (
	QueryStatement    StatementKind = "query"    // returns rows and changes nothing
	WriteStatement    StatementKind = "write"    // changes rows, or creates a table or view from a query
	DDLStatement      StatementKind = "ddl"      // creates an empty table, or alters, renames or drops one
	OtherStatement    StatementKind = "other"    // USE, SET, SHOW, GRANT, CALL, control flow and the like
	UnparsedStatement StatementKind = "unparsed" // Statement.Issues gives the reason
)

// WriteOp is the operation with which a table is written.
type WriteOp string

// The operations.
const (
	OpCreate    WriteOp = "create"
	OpInsert    WriteOp = "insert"    // also COPY and LOAD
	OpOverwrite WriteOp = "overwrite" // INSERT OVERWRITE
	OpUpdate    WriteOp = "update"
	OpMerge     WriteOp = "merge"
	OpDelete    WriteOp = "delete"
	OpTruncate  WriteOp = "truncate"
)

// Statement is the lineage of one statement. Temporary tables never appear in it: a read of one is reported as a read
// of the tables that populated it.
type Statement struct {
	Line    int    // the line of its first token, starting at 1
	Text    string // as written, with its literals
	Kind    StatementKind
	Routine model.TableName // the procedure, function, trigger or task whose definition contains it

	Reads   []Table       // includes a target only if a FROM or JOIN reads it
	Writes  []WriteTarget // one for each table written
	Edges   []Edge        // from Reads to Writes
	Result  *QueryResult  // set only for a query
	Columns []Column      // every column that it reads by name or returns
	Joins   []JoinCondition

	Drops       []Table
	Renames     []TableRename
	TypeChanges []ColumnTypeChange
	Issues      []Issue
}

// ColumnTypeChange records that CREATE or ALTER gives Column the type Type or, if PreviousName is set, that Column was
// renamed and keeps its type.
type ColumnTypeChange struct {
	Column
	Type, PreviousName string
}

// WriteTarget is a table that a statement writes.
type WriteTarget struct {
	Table      Table
	Op         WriteOp
	IsView     bool
	IsVirtual  bool           // a view that is not materialized
	Columns    []OutputColumn // the known columns that the statement defines or fills
	IsComplete bool           // all its edges are complete, and it has no unknown input
	Location   string         // the LOCATION of a new table
}

// QueryResult is the lineage of the rows that a bare SELECT returns.
type QueryResult struct {
	Columns    []OutputColumn
	Edges      []Edge // one for each table read; To is empty
	IsComplete bool   // all its edges are complete, and it has no unknown input
}

// OutputColumn is a column that a statement produces. A complete one without sources is a constant or depends on no column,
// like count(*). The name * represents the unknown columns of a table.
type OutputColumn struct {
	Name       string
	Sources    []Column
	IsComplete bool
}

// Edge is a dependency of the table To on the table From.
type Edge struct {
	From, To        Table
	Op              WriteOp
	Columns         []ColumnPair // the columns whose values flow from From to To
	IndirectColumns []string     // From's columns that filter, join, group or sort, whether or not they also flow
	IsComplete      bool         // no other column of From affects To
	HasWildcard     bool         // From's columns are unknown, and flow to columns of the same names
}

// ColumnPair is a dependency of a column of an edge's target on a column of its source.
type ColumnPair struct{ From, To string }

// JoinCondition is a pair of columns that a statement joins on. Left sorts before Right.
type JoinCondition struct{ Left, Right Column }

// TableRename renames the table From to To or, for a swap, exchanges their names.
type TableRename struct {
	From, To Table
	IsSwap   bool
}

// IssueKind classifies an Issue.
type IssueKind string

// The kinds of issue.
const (
	SyntaxError      IssueKind = "unparsed"          // the whole statement was skipped
	SkippedClause    IssueKind = "skipped"           // a clause, or a branch of a template
	DynamicSQL       IssueKind = "dynamic"           // SQL built at run time, or a procedure call
	UnresolvedTable  IssueKind = "unresolved table"  // an edge may be missing
	UnresolvedColumn IssueKind = "unresolved column" // table edges are complete, but a column edge may be missing
)

// Issue is something that was skipped or could not be resolved.
type Issue struct {
	Line   int
	Kind   IssueKind
	Reason string
}

const unknownColumnReason = "no table in view has a column "

// ExtractUnknownColumn returns the name of the column, if the issue is that no table in scope has it.
func (i Issue) ExtractUnknownColumn() (name string, ok bool) {
	name, ok = strings.CutPrefix(i.Reason, unknownColumnReason)
	return name, ok && i.Kind == UnresolvedColumn
}
