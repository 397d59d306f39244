package syntax

// NameKey is a case-insensitive hash of a name; see HashName.
type NameKey uint64

// Ident is one part of a name, without its quotes.
type Ident struct {
	Text           string
	Key            NameKey
	IsQuoted       bool
	HasPlaceholder bool // contains a template placeholder, so the actual name is unknown
}

// NameKind is the kind of object that a name in a table position refers to.
type NameKind uint8

// The kinds of name.
const (
	TableName        NameKind = iota
	ModelName                 // {{ ref(…) }} or {{ source(…) }}, which no CTE can shadow
	CurrentModelName          // {{ this }}
	StageName                 // @stage
	FileName                  // a path or URL
	DynamicName               // produced by a template or at run time; its only part is the source text
)

// Name is a possibly qualified name. An omitted part is empty, as in db..t.
type Name struct {
	Parts []Ident
	Kind  NameKind
	Pos   int
}

// LastPart returns the last of n.Parts, or the zero Ident if there are none.
func (n Name) LastPart() Ident {
	if len(n.Parts) == 0 {
		return Ident{}
	}
	return n.Parts[len(n.Parts)-1]
}

// TermKind is the kind of reference that a Term makes. The kinds from RecordFieldTerm on are postfix operators.
type TermKind uint8

// The kinds of term.
const (
	ColumnTerm      TermKind = iota
	ReceiverTerm             // the a of a.f(): a column only if one is known
	RowTerm                  // * or t.* as an argument; Path is the qualifier
	SubqueryTerm             // the query's values are used
	ExistsTerm               // only the query's rows matter
	WindowTerm               // OVER name
	OrdinalTerm              // GROUP BY 2, or $2
	TableTerm                // a table given to a function
	InOperandTerm            // the t of x IN t: a table, unless it is known to be a value
	VariableTerm             // a variable in the state VariableAssignedFromQuery, written with @ or :
	UnknownTerm              // a template, or syntax that was skipped
	RecordFieldTerm          // its operands are the value of the record field named by Path
	RecordTerm               // its operands are the fields of a record
	FieldAccessTerm          // selects the field named by Path from its operands
)

// Term is one reference in an expression, or a postfix operator on the terms before it.
type Term struct {
	Path            []Ident
	Query           *Query
	Pos             int32
	Ordinal         int32 // of an OrdinalTerm; starts at 1
	OperandCount    int32 // the number of preceding terms that a postfix operator applies to
	OpaqueTermCount int32 // the number of terms, ending with this one, that are inputs of an operation that does not preserve record fields
	Kind            TermKind
	IsRowArgument   bool // the argument of a function that usually takes a whole row, such as to_jsonb
	EqualsNext      bool // this column = the next term's column
}

// Expr is an expression reduced to its references, in source order. A constant has no terms.
type Expr []Term

// SelectItem is an entry of a select list, or any other named expression.
type SelectItem struct {
	Expr         Expr
	Name         Ident  // the alias, or the name of a bare column
	HasAlias     bool   // Name is an explicit alias
	IsBareColumn bool   // the expression is only a column reference
	FunctionName string // the outermost function, after which some dialects name the column
	Text         string
	Wildcard     *Wildcard
}

// Wildcard is *, t.* or COLUMNS(…), with its modifiers.
type Wildcard struct {
	Qualifier       []Ident
	ExcludedColumns []Ident
	Replacements    []SelectItem
	Renames         [][2]Ident // old, new
	Pattern         string     // a regular expression that selects columns
	IsOpaque        bool       // the columns are selected or renamed in a way that is not analyzed
	Pos             int
}

// Query is a query expression. Exactly one of Select, SetOperands, ValuesColumns and DML is set.
type Query struct {
	CTEs          []CTE
	IsRecursive   bool
	Select        *Select
	SetOperands   []SetOperand
	ValuesColumns []Expr // VALUES: for each column, the terms of all rows
	DML           *Statement
	OrderBy       Expr
}

// CTE is a WITH entry: a named query or, in ClickHouse, a named expression.
type CTE struct {
	Name             Ident
	Columns          []Ident
	GeneratedColumns []Ident // by SEARCH and CYCLE
	Query            *Query
	Value            Expr
}

// SetOperand is an operand of UNION, INTERSECT or EXCEPT.
type SetOperand struct {
	Query         *Query
	IsSubtracted  bool // EXCEPT: its values only remove rows
	MatchesByName bool
}

// Select is one SELECT, without its WITH and ORDER BY clauses.
type Select struct {
	Items           []SelectItem
	From            []*FromItem
	Where           Expr
	Grouping        Expr // GROUP BY, HAVING, QUALIFY and similar clauses, which can refer to the select list's aliases
	Windows         []SelectItem
	InlineAliases   []SelectItem // aliases given inside expressions
	ImplicitColumns []SelectItem // columns that a function defines under its own name, such as Spark's window
	ExcludedColumns []Ident      // Redshift's EXCLUDE, after the whole list
	HasConnectBy    bool         // CONNECT BY defines LEVEL
}

// JoinKind determines which side of a join supplies the columns that USING merges.
type JoinKind uint8

// The kinds of join.
const (
	InnerJoin JoinKind = iota // also full and cross joins
	LeftJoin
	RightJoin
	SemiJoin // semi and anti joins, whose right side gives no columns
)

// FromItem is an item of a FROM clause. Exactly one of Name, Query, Call and NestedJoin is set.
type FromItem struct {
	Name             Name
	Query            *Query
	Call             *TableFunctionCall
	NestedJoin       []*FromItem // joins in parentheses
	Alias            Ident
	Columns          []Ident
	OrdinalityColumn Ident // WITH OFFSET, WITH ORDINALITY or AT
	Operators        []*TableOperator

	Join          JoinKind
	IsNatural     bool
	IsPipeInput   bool // the input of a pipe operator, whose table aliases stay in scope
	IsLateral     bool
	IsLateralView bool // LATERAL VIEW, whose function reads only its arguments
	On            Expr
	Using         []Ident
}

// TableFunctionCall is a call of a function that returns rows.
type TableFunctionCall struct {
	FunctionName string // the last part of its name, in upper case
	Name         Name
	Args         []Expr
	StringArgs   []string // the arguments that are string literals; for a leading list of them, its elements
	IsArrayJoin  bool     // ARRAY JOIN: the alias hides a column of the same name
}

// TableOperatorKind identifies a TableOperator.
type TableOperatorKind uint8

// The table operators.
const (
	Pivot TableOperatorKind = iota
	Unpivot
	MatchRecognize
)

// TableOperator is PIVOT, UNPIVOT or MATCH_RECOGNIZE.
type TableOperator struct {
	Kind              TableOperatorKind
	Measures          []SelectItem // aggregates; for UNPIVOT, each value column with its source columns
	Keys              Expr         // FOR, or ORDER BY and DEFINE
	Labels            []Ident      // the pivoted values; for UNPIVOT, the column that receives the source columns' names
	GroupingColumns   []SelectItem // GROUP BY or PARTITION BY
	KeepsOtherColumns bool         // columns that it does not mention pass through
	HasDynamicColumns bool         // the output columns depend on the data
	Alias             Ident
	Columns           []Ident
}
