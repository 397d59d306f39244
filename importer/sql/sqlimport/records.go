package sqlimport

import (
	"slices"

	"riffle/importer/sql/lineage"
	"riffle/model"
)

// LineLocator formats the location of a line of SQL for model.Skip.Where.
type LineLocator func(line int) string

// NewFixedLocator returns a LineLocator that gives location for every line, for SQL embedded in another format.
func NewFixedLocator(location string) LineLocator { return func(int) string { return location } }

// ConvertEdge converts edge to a model edge whose target is the node to.
func (s Scope) ConvertEdge(edge lineage.Edge, to model.ID) model.Edge {
	record := model.Edge{From: s.BuildTableID(edge.From), Rel: model.RelFeeds, To: to, Op: model.OpRead, HasCompleteColumns: edge.IsComplete}
	if record.From == to {
		record.Op = model.OpReadDelta
	}
	for _, pair := range edge.Columns {
		record.Columns = append(record.Columns, model.ColumnPair(pair))
	}
	if wildcardPair := (model.ColumnPair{From: "*", To: "*"}); edge.HasWildcard && !slices.Contains(record.Columns, wildcardPair) {
		record.Columns = append(record.Columns, wildcardPair)
	}
	for _, column := range edge.IndirectColumns {
		record.IndirectColumns = append(record.IndirectColumns, model.ColumnPair{From: column})
	}
	return record
}

// convertOp returns the operation of the edge from a job to a table that it writes with op.
func convertOp(op lineage.WriteOp) model.Op {
	if op == lineage.OpDelete || op == lineage.OpTruncate {
		return model.OpDelete
	}
	return model.OpInsert
}

// AddSelect adds the input edges of node, given the script of its bare SELECT or its CREATE VIEW. It sets the node's
// unresolved reasons and, if it has none, its columns. The caller adds node to b.
func (s Scope) AddSelect(b *model.Builder, node *model.Node, script lineage.Script, locate LineLocator) {
	var edges []lineage.Edge
	var outputs []lineage.OutputColumn
	switch {
	case script.Result != nil:
		edges, outputs = script.Result.Edges, script.Result.Columns
	case len(script.Targets) == 1:
		edges, outputs = script.Edges, script.Targets[0].Columns
	case len(script.Issues) == 0:
		script.Issues = []lineage.Issue{{Line: 1, Kind: lineage.SkippedClause, Reason: "the SQL holds no query"}}
	}
	for _, edge := range edges {
		s.AddTableReference(b, edge.From)
		record := s.ConvertEdge(edge, node.ID)
		b.AddEdge(&record)
	}
	if len(node.Columns) == 0 {
		node.Columns = ConvertColumns(outputs)
	}
	AddUnresolvedIssues(node, script.Issues)
	AddSkips(b, script.Issues, locate)
}

// AddScript adds the lineage of a job's script: an edge via job from each input to the table that it feeds, and an edge
// from job to every target. It sets the job's unresolved reasons. The caller adds job to b.
func (s Scope) AddScript(b *model.Builder, job *model.Node, script lineage.Script, locate LineLocator) {
	issuesOf := IndexIssuesByTarget(script)
	for _, target := range script.Targets {
		node := s.BuildTableNode(target.Table)
		if !target.IsComplete {
			AddUnresolvedIssues(&node, issuesOf(target.Table))
		}
		b.AddNode(&node)
		b.AddEdge(&model.Edge{From: job.ID, Rel: model.RelFeeds, To: node.ID, Op: convertOp(target.Op), HasCompleteColumns: target.IsComplete})
	}
	for _, edge := range script.Edges {
		s.AddTableReference(b, edge.From)
		record := s.ConvertEdge(edge, s.BuildTableID(edge.To))
		record.Via = job.ID
		b.AddEdge(&record)
	}
	AddUnresolvedIssues(job, script.Issues)
	AddSkips(b, script.Issues, locate)
}

// AddTableReference adds a node that only references table, and returns its ID.
func (s Scope) AddTableReference(b *model.Builder, table lineage.Table) model.ID {
	node := s.BuildTableNode(table)
	b.AddNode(&node)
	return node.ID
}

// ConvertColumns converts outputs to model columns. It returns nil if the name of any is unknown.
func ConvertColumns(outputs []lineage.OutputColumn) []model.Column {
	var columns []model.Column
	for _, output := range outputs {
		if output.Name == "*" || output.Name == "" {
			return nil
		}
		columns = append(columns, model.Column{Name: output.Name})
	}
	return columns
}

// ExtractColumnNames returns the names of columns.
func ExtractColumnNames(columns []model.Column) (names []string) {
	for _, column := range columns {
		names = append(names, column.Name)
	}
	return names
}
