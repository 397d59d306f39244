package syntax

// Grammar is a set of syntax features on which dialects conflict.
type Grammar uint64

// The syntax features.
const (
	DoubleQuotedStrings Grammar = 1 << iota // "text" is a string, not a name
	BracketNames                            // [name]
	BackslashEscapes                        // 'it\'s'
	HashComments                            // # to the end of the line
	SlashComments                           // // to the end of the line
	NestedComments                          // /* /* */ */
	DollarQuotes                            // $tag$text$tag$
	TripleQuotes                            // '''text'''
	DashedNames                             // blue-sea.port.boats
	DottedQuotedNames                       // `port.boats` has two parts
	LambdaArrows                            // f(x -> x + 1)
	JSONArrows                              // doc -> 'key'
	ColonPaths                              // doc:key.inner
	PrefixAliases                           // SELECT total: a + b
	AssignedAliases                         // SELECT total = a + b
	BatchStatements                         // semicolons are optional, and GO ends a batch
	LeadingTimeUnit                         // DATEADD(day, 1, d)
	TrailingTimeUnit                        // DATE_TRUNC(d, MONTH)
	LeadingConvertType                      // CONVERT(int, x)
	StageReferences                         // FROM @stage/path
	SelectIntoTable                         // SELECT … INTO t makes a table, outside a routine
	InlineAliases                           // f(a AS b), and the rest of ClickHouse's own syntax
	VersionedComments                       // /*!50001 runs */
	PartitionNames                          // PARTITION (p0) names a partition, not a column
	QuotedPivotLabels                       // PIVOT names a column 'low', with the quotes
	PositionalColumns                       // $1 is a column, not a parameter
	DeclareSections                         // DECLARE lasts until BEGIN, outside a quoted body too
	ExpressionBodies                        // a SQL function's quoted body may be a mere expression
	MethodCalls                             // name.upper()
	TableAsInOperand                        // x IN t
	DialectUnknown                          // infer ambiguous syntax from the surrounding text
)

// Has reports whether g includes any of features.
func (g Grammar) Has(features Grammar) bool { return g&features != 0 }

// MaxDepth is the maximum nesting depth of brackets, CASE expressions and queries. A subquery counts twice.
const MaxDepth = 1000

// MaxScriptBytes is the maximum length of a script in bytes.
const MaxScriptBytes = 256 << 20
