package querylog

import (
	"slices"
	"strings"

	"riffle/importer/sql/lineage"
	"riffle/importer/sql/sqlimport"
	"riffle/model"
)

// queryEffect describes what the queries of one shape read and write. It contains no SQL literals.
type queryEffect struct {
	flags effectFlags
	queryContext
	sql         string      // redacted; empty where only the engine's report is known
	destination model.ID    // the table that receives the rows of a plain SELECT
	reads       []tableRead // only by statements that return rows: the inputs of a write do not count as usage
	joins       []joinCondition
	changes     []tableChange
	issues      []lineage.Issue
}

// effectFlags summarize a queryEffect, so that a pass over millions of events need not decode their shapes.
type effectFlags uint8

const (
	effectChangesSession    effectFlags = 1 << iota // affects the meaning of later queries in its session
	effectChangesTables                             // has table changes
	effectDefinesTable                              // creates, alters, renames or drops a table
	effectUnresolvedTables                          // some tables may be missing
	effectUnresolvedColumns                         // some columns may be missing
	effectHasReport                                 // includes lineage that the engine reported
)

// queryContext is the dialect, server and default namespace in which a query runs.
type queryContext struct {
	dialect          lineage.Dialect
	host, env        string
	database, schema model.NamePart
}

type tableRead struct {
	table   model.ID
	columns []string // in lower case
}

type joinCondition struct {
	leftTable, rightTable   model.ID
	leftColumn, rightColumn string
}

type changeKind uint8

const (
	changeWriteRows changeKind = iota
	changeCreateTable
	changeCreateView
	changeDropTable
	changeRenameTable
	changeSwapTables
)

// tableChange is a write to one table, or its creation, rename, swap or drop.
type tableChange struct {
	kind              changeKind
	table, otherTable model.ID
	edges             []model.Edge // into table
	unresolvedReasons []string     // why the edges are incomplete
}

func (si *sourceImport) newScope(s queryContext) sqlimport.Scope {
	return sqlimport.Scope{Dialect: s.dialect, Location: model.Location{Host: s.host, Env: s.env}, Database: s.database, Schema: s.schema, Catalog: si.scope.Catalog}
}

// addStatements adds the reads, table changes and issues of statements to e.
func (e *queryEffect) addStatements(scope sqlimport.Scope, statements []lineage.Statement) {
	for i := range statements {
		s := &statements[i]
		switch {
		case s.Routine != nil: // a routine definition does not execute its body
			continue
		case s.Kind == lineage.QueryStatement && e.destination != "" && s.Result != nil:
			e.addWrite(scope, tableChange{table: e.destination}, s.Result.Edges, s.Result.IsComplete, s.Issues)
		case s.Kind == lineage.QueryStatement:
			e.addReads(scope, s)
		default:
			e.addChanges(scope, s)
		}
		for _, issue := range s.Issues {
			e.issues = append(e.issues, issue)
			if issue.Kind == lineage.UnresolvedColumn {
				e.flags |= effectUnresolvedColumns
			} else {
				e.flags |= effectUnresolvedTables
			}
		}
	}
}

func (e *queryEffect) addReads(scope sqlimport.Scope, s *lineage.Statement) {
	ids := make([]model.ID, len(s.Reads)) // empty for system tables
	for i, table := range s.Reads {
		if !isSystemTable(table, e.dialect) {
			ids[i] = scope.BuildTableID(table)
		}
	}
	findReadIndex := func(table lineage.Table) int {
		return slices.IndexFunc(s.Reads, func(read lineage.Table) bool { return isSameTable(read, table) })
	}
	findTableID := func(table lineage.Table) model.ID {
		if i := findReadIndex(table); i >= 0 {
			return ids[i]
		}
		return ""
	}
	columns := make([][]string, len(ids))
	for _, column := range s.Columns {
		if i := findReadIndex(column.Table); i >= 0 {
			columns[i] = append(columns[i], column.Name)
		}
	}
	for i, id := range ids {
		e.addTableRead(id, columns[i]...)
	}
	for _, pair := range s.Joins {
		j := joinCondition{findTableID(pair.Left.Table), findTableID(pair.Right.Table), strings.ToLower(pair.Left.Name), strings.ToLower(pair.Right.Name)}
		if j.leftTable != "" && j.rightTable != "" && !slices.Contains(e.joins, j) {
			e.joins = append(e.joins, j)
		}
	}
}

func (e *queryEffect) addTableRead(table model.ID, columns ...string) {
	if table == "" {
		return
	}
	i := slices.IndexFunc(e.reads, func(r tableRead) bool { return r.table == table })
	if i < 0 {
		i, e.reads = len(e.reads), append(e.reads, tableRead{table: table})
	}
	merged := slices.Grow(e.reads[i].columns, len(columns))
	for _, column := range columns {
		if column != "" && column != "*" {
			merged = append(merged, strings.ToLower(column))
		}
	}
	slices.Sort(merged)
	e.reads[i].columns = slices.Compact(merged)
}

// isSystemTable reports whether table belongs to the server's own catalog, such as information_schema.
func isSystemTable(table lineage.Table, dialect lineage.Dialect) bool {
	last := len(table.Name) - 1
	for i, part := range table.Name {
		switch name := strings.ToLower(part.Text); {
		case i == last:
			return strings.HasPrefix(name, "__") && strings.HasSuffix(name, "__") ||
				strings.HasPrefix(name, "pg_") && (dialect == lineage.Postgres || dialect == lineage.Redshift) && (i == 0 || table.Name[i-1].Text == "public")
		case name == "information_schema", name == "pg_catalog", name == "performance_schema",
			dialect == lineage.Snowflake && (name == "account_usage" || name == "organization_usage"),
			name == "system" && i == 0 && (dialect == lineage.Trino || dialect == lineage.ClickHouse),
			name == "sys" && (dialect == lineage.TSQL || dialect == lineage.MySQL):
			return true
		}
	}
	return false
}

func (e *queryEffect) addChanges(scope sqlimport.Scope, s *lineage.Statement) {
	if s.Kind == lineage.DDLStatement {
		e.flags |= effectDefinesTable
	}
	for _, target := range s.Writes {
		change := tableChange{table: scope.BuildTableID(target.Table)}
		if target.Op == lineage.OpCreate {
			change.kind, e.flags = changeCreateTable, e.flags|effectDefinesTable
			if target.IsView {
				change.kind = changeCreateView
			}
		}
		edges := slices.DeleteFunc(slices.Clone(s.Edges), func(edge lineage.Edge) bool { return !isSameTable(edge.To, target.Table) })
		if target.Location != "" {
			edges = append(edges, lineage.Edge{From: newFileTable(target.Location)})
		}
		e.addWrite(scope, change, edges, target.IsComplete, s.Issues)
	}
	for _, table := range s.Drops {
		e.changes = append(e.changes, tableChange{kind: changeDropTable, table: scope.BuildTableID(table)})
	}
	for _, rename := range s.Renames {
		change := tableChange{kind: changeRenameTable, table: scope.BuildTableID(rename.From), otherTable: scope.BuildTableID(rename.To)}
		if rename.IsSwap {
			change.kind = changeSwapTables
		}
		e.changes = append(e.changes, change)
	}
}

func (e *queryEffect) addWrite(scope sqlimport.Scope, change tableChange, edges []lineage.Edge, isComplete bool, issues []lineage.Issue) {
	for _, edge := range edges {
		change.edges = append(change.edges, scope.ConvertEdge(edge, change.table))
	}
	for _, issue := range issues {
		if !isComplete && (len(edges) > 0 || issue.Kind != lineage.UnresolvedColumn) {
			change.unresolvedReasons = append(change.unresolvedReasons, issue.Reason)
		}
	}
	e.changes = append(e.changes, change)
}

// visitTables calls visit with a pointer to every table ID in e.
func (e *queryEffect) visitTables(visit func(*model.ID)) {
	for i := range e.reads {
		visit(&e.reads[i].table)
	}
	for i := range e.joins {
		visit(&e.joins[i].leftTable)
		visit(&e.joins[i].rightTable)
	}
	for i := range e.changes {
		s := &e.changes[i]
		visit(&s.table)
		if s.otherTable != "" {
			visit(&s.otherTable)
		}
		for j := range s.edges {
			visit(&s.edges[j].From)
		}
	}
}

func (e *queryEffect) listTables() (ids []model.ID) {
	e.visitTables(func(id *model.ID) { ids = append(ids, *id) })
	slices.Sort(ids)
	return slices.Compact(ids)
}
