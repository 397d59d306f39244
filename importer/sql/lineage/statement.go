package lineage

import (
	"riffle/importer/sql/buffers"
	"riffle/importer/sql/dataflow"
	"riffle/importer/sql/syntax"
	"riffle/model"
)

// statementResolver turns the syntax tree of one statement into a Statement.
type statementResolver struct{ *resolverState }

func (r *statementResolver) resolveStatement(stmt *syntax.Statement) (out Statement) {
	r.beginStatement(stmt)
	defer func() {
		if recovered := recover(); recovered != nil {
			if _, ok := recovered.(dataflow.BudgetExceededPanic); !ok {
				panic(recovered)
			}
			line := r.lineCounter.findLine(stmt.Pos)
			out = Statement{Line: line, Text: stmt.Text, Kind: UnparsedStatement, Issues: []Issue{{line, SyntaxError, "the statement is too complex to follow"}}}
		}
	}()
	for _, diagnostic := range stmt.Diagnostics {
		switch stmt.Kind {
		case syntax.InvalidStatement:
			r.addIssue(diagnostic.Pos, SyntaxError, diagnostic.Message)
		case syntax.DynamicStatement:
			r.addIssue(diagnostic.Pos, DynamicSQL, diagnostic.Message)
		default:
			r.addIssue(diagnostic.Pos, SkippedClause, diagnostic.Message)
		}
	}
	r.builder.buildOutput(r.dispatchStatement(stmt))
	return r.output
}

func (r *statementResolver) beginStatement(stmt *syntax.Statement) {
	r.graph.Reset(len(stmt.Text))
	clear(r.graphTables)
	r.graphTables = r.graphTables[:0]
	r.scopeArena.Reset()
	r.bindingArena.Reset()
	r.ctes.entriesByName = buffers.ResetMap(r.ctes.entriesByName)
	r.tables.loadedTempTables = buffers.ResetMap(r.tables.loadedTempTables)
	r.reportedReasons = buffers.ResetMap(r.reportedReasons)
	r.stmt, r.usesSessionState, r.depth, r.dml.targetSources = stmt, false, 0, nil
	r.writes, r.usedValues, r.joins = nil, r.usedValues[:0], r.joins[:0]
	r.output = Statement{Line: r.lineCounter.findLine(stmt.Pos), Text: stmt.Text, Kind: OtherStatement}
	if stmt.Routine.Parts != nil {
		r.output.Routine = toTableName(stmt.Routine)
	}
}

// dispatchStatement resolves stmt according to its kind. It returns the result relation of a query, and nil otherwise.
func (r *statementResolver) dispatchStatement(stmt *syntax.Statement) *dataflow.Relation {
	switch stmt.Kind {
	case syntax.InvalidStatement:
		r.output.Kind = UnparsedStatement
	case syntax.QueryStatement:
		r.output.Kind = QueryStatement
		return r.queries.resolveQuery(stmt.Query, nil)
	case syntax.OtherStatement, syntax.DynamicStatement:
		currentScope := r.newScope(nil)
		r.usedValues = append(r.usedValues, r.exprs.resolveExpr(currentScope, stmt.Where), r.combineFilters(currentScope))
	case syntax.UseStatement:
		r.resolveUse(stmt)
	case syntax.CreateStatement, syntax.AlterStatement, syntax.DropStatement, syntax.RenameStatement, syntax.SwapStatement:
		r.output.Kind, r.usesSessionState = DDLStatement, true
		r.ddl.resolveDDL(stmt)
	default:
		r.dml.resolveDML(stmt, r.ctes.enterWithClause(stmt.CTEs, stmt.IsRecursive, nil))
	}
	return nil
}

func (r *statementResolver) resolveUse(stmt *syntax.Statement) {
	r.usesSessionState = true
	var names []model.TableName
	for _, name := range stmt.Names {
		if name.Kind != syntax.TableName {
			r.addIssue(name.Pos, SkippedClause, "the new default database or schema is not known")
			r.session.SetDefaults(model.NamePart{}, model.NamePart{})
			return
		}
		names = append(names, toTableName(name))
	}
	r.session.applyUse(stmt.UseKind, names)
}
