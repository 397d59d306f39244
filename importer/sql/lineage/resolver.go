package lineage

import (
	"slices"
	"strings"

	"riffle/importer/sql/buffers"
	"riffle/importer/sql/dataflow"
	"riffle/importer/sql/syntax"
)

// resolverState is shared by the resolvers of each part of a statement. Name resolution is mutually recursive, so
// each resolver embeds the state and reaches the others through it. Its buffers are reused for every statement.
type resolverState struct {
	parser      syntax.Parser
	session     *Session
	lineCounter lineCounter

	stmt             *syntax.Statement
	output           Statement
	graph            dataflow.Graph
	graphTables      []Table // the name of each of graph.Tables, by index
	writes           []*tableWrite
	usedValues       []dataflow.ValueID    // every value that the statement evaluates, for Statement.Columns
	joins            [][2]dataflow.ValueID // the pairs of columns that are compared for equality
	usesSessionState bool                  // the statement uses or changes the session's tables or defaults
	depth            int
	reportedReasons  map[string]bool
	scopeArena       buffers.Arena[scope]
	bindingArena     buffers.Arena[sourceBinding]

	statements statementResolver
	names      nameResolver
	exprs      expressionResolver
	queries    queryResolver
	ctes       cteResolver
	from       fromResolver
	tables     tableResolver
	dml        dmlResolver
	writer     columnWriter
	ddl        ddlResolver
	builder    outputBuilder
}

func newResolverState() *resolverState {
	r := new(resolverState)
	for _, link := range []**resolverState{
		&r.statements.resolverState, &r.names.resolverState, &r.exprs.resolverState, &r.queries.resolverState,
		&r.ctes.resolverState, &r.from.resolverState, &r.tables.resolverState, &r.dml.resolverState,
		&r.writer.resolverState, &r.ddl.resolverState, &r.builder.resolverState,
	} {
		*link = r
	}
	return r
}

// enterNesting limits the recursion depth. The parser's own limit does not cover chains of CTEs, windows and aliases
// that refer to each other.
func (r *resolverState) enterNesting() {
	r.depth++
	if r.depth > 4*syntax.MaxDepth {
		panic(dataflow.BudgetExceededPanic{})
	}
	r.graph.ChargeSteps(8)
}

func (r *resolverState) hasRule(rule resolutionRules) bool {
	return r.session.config.resolutionRules.has(rule)
}

func (r *resolverState) leaveNesting() { r.depth-- }

// addIssue adds an issue at the byte offset pos, unless the statement already has one with the same reason.
func (r *resolverState) addIssue(pos int, kind IssueKind, reason string) {
	if r.reportedReasons[reason] {
		return
	}
	r.reportedReasons[reason] = true
	pos = max(pos, r.stmt.Pos)
	r.graph.ChargeSteps(max(pos-r.lineCounter.pos, r.lineCounter.pos-pos) / 256)
	r.output.Issues = append(r.output.Issues, Issue{r.lineCounter.findLine(pos), kind, reason})
}

// reportUnknownColumns adds an issue that names the tables behind the wildcards in columns. consequence describes what
// is unknown as a result.
func (r *resolverState) reportUnknownColumns(columns []dataflow.Column, consequence string) {
	const maxTableNames = 5
	var names []string
	for _, c := range columns {
		for i := 0; c.Wildcard != nil && i < len(c.Wildcard.Tables) && len(names) <= maxTableNames; i++ {
			if table := r.graphTables[c.Wildcard.Tables[i]]; table.Kind == StoredTable {
				if name := r.session.options.Dialect.FormatTable(table); !slices.Contains(names, name) {
					names = append(names, name)
				}
			}
		}
	}
	if len(names) > maxTableNames {
		names[maxTableNames] = "others"
	}
	if names != nil {
		r.addIssue(r.stmt.Pos, UnresolvedColumn, "the columns of "+strings.Join(names, ", ")+" are not known, so neither are "+consequence)
	}
}

func (r *resolverState) newScope(parent *scope) *scope {
	return r.scopeArena.New(scope{parent: parent, bindings: r.bindingArena.MakeSlice(2), filters: r.graph.ValueArena.MakeSlice(6)})
}

// combineFilters returns the value that determines the rows of a query with the scope s.
func (r *resolverState) combineFilters(s *scope) dataflow.ValueID {
	return r.graph.CombineValues(s.filters...)
}
