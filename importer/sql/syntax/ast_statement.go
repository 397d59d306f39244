package syntax

// StatementKind classifies a statement by its effect.
type StatementKind uint8

// The statement kinds.
const (
	OtherStatement   StatementKind = iota // neither reads nor writes rows
	InvalidStatement                      // the statement's diagnostics give the syntax error
	QueryStatement
	InsertStatement
	UpdateStatement
	DeleteStatement
	MergeStatement
	TruncateStatement
	CreateStatement
	AlterStatement
	DropStatement
	RenameStatement
	SwapStatement
	UseStatement
	DynamicStatement // executes SQL that is not in the script
)

// WriteTarget is a table that a statement writes.
type WriteTarget struct {
	Name              Name
	Alias             Ident
	Columns           []Ident
	RowAlias          Ident   // MySQL's name for the row that was to be inserted
	StaticPartitions  []Ident // PARTITION (day = '…'): filled by a constant
	DynamicPartitions []Ident // partition columns, which take the last values of the query
	Query             *Query
	Condition         Expr // the condition of a multi-table insert
	Values            []Expr
	HasColumnTypes    bool // Columns came with types
	IsOverwrite       bool
	MatchesByName     bool
	Actions           []WriteAction // ON CONFLICT, or the branches of MERGE, or the SET of UPDATE

	hasSeenClause bool // a clause has been parsed, so a later parenthesized list is not the column list
}

// WriteAction is a set of assignments under a condition.
type WriteAction struct {
	Condition         Expr
	Assignments       []Assignment
	Values            []Expr  // INSERT VALUES with no column list
	AssignsAllColumns bool    // SET *, INSERT *, INSERT ROW
	ExcludedColumns   []Ident // the columns that AssignsAllColumns excludes
	IsInsert          bool    // INSERT in MERGE: the target's columns are not in scope
}

// Assignment is one entry of a SET clause.
type Assignment struct {
	Column          []Ident
	Value           Expr
	SubqueryOrdinal int // for (a, b) = (SELECT …): the position of the subquery's column, starting at 1
}

// UseKind is the default that a UseStatement sets.
type UseKind uint8

// The defaults that a UseStatement can set.
const (
	UseUnspecified UseKind = iota
	UseCatalog
	UseDatabase
	UseSchema
	UseSearchPath
)

// VariableState records how the script has declared or assigned a variable so far.
type VariableState uint8

// The states of a variable.
const (
	VariableUndeclared VariableState = iota
	VariableDeclared
	VariableAssignedFromQuery // it has taken its value from a query
)

// Diagnostic describes a syntax error or a skipped construct at the byte offset Pos of the script.
type Diagnostic struct {
	Pos     int
	Message string
}

// Statement is the syntax tree of one statement. It is valid until the next call of Parser.Next or Parser.Reset.
type Statement struct {
	Kind             StatementKind
	Pos              int // the byte offset in the script
	Text             string
	Routine          Name
	Diagnostics      []Diagnostic
	Variables        map[NameKey]VariableState // declared so far
	DependsOnLiteral bool                      // the value of a literal was used as a path or a name

	CTEs         []CTE
	IsRecursive  bool
	Query        *Query // of a QueryStatement, or shared by the targets of a multi-table insert
	Targets      []*WriteTarget
	From         []*FromItem
	Where        Expr
	Returning    []SelectItem
	OutputTarget *WriteTarget // OUTPUT … INTO

	IsTemporary       bool
	IsView            bool
	IsMaterialized    bool // the view is materialized, or is a stream
	IfNotExists       bool
	HasUnknownColumns bool   // CREATE and ALTER: the statement does not determine all of the table's columns
	Location          Name   // CREATE: the LOCATION of the table's files
	LikeTable         Name   // CREATE: the table whose column definitions are copied
	Names             []Name // of DROP, ALTER and USE; pairs of names for a rename or a swap
	UseKind           UseKind

	AddedColumns   []Ident
	DroppedColumns []Ident
	RenamedColumns [][2]Ident
	ColumnTypes    []ColumnType // CREATE and ALTER
}

// ColumnType is a column's type as the SQL writes it, on one line.
type ColumnType struct {
	Column Ident
	Type   string
}
