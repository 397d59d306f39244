package superset

import (
	"cmp"
	"slices"
	"strings"

	"riffle/importer"
	"riffle/importer/sql/lineage"
	"riffle/importer/sql/sqlimport"
	"riffle/importer/yamldoc"
	"riffle/model"
)

// columnTracer traces the dataset fields that a chart or filter uses back to physical columns. In its methods, output is the
// chart's column, or empty for a field that only filters or sorts.
type columnTracer struct {
	*datasetInfo
	builder            *model.Builder
	columnUsage        *sqlimport.ColumnUsage
	visitedExpressions map[[2]string]bool // keyed by SQL and output column
}

// newColumnTracer returns a tracer for the dataset with the given uuid. A dataset that is not in the bundle gets a placeholder
// node.
func (b *bundleReader) newColumnTracer(uuid string, n *model.Node, uses *sqlimport.ColumnUsage, position string) *columnTracer {
	q := &columnTracer{datasetInfo: b.datasets[uuid], builder: &b.Builder, columnUsage: uses, visitedExpressions: map[[2]string]bool{}}
	if q.datasetInfo == nil {
		q.datasetInfo = &datasetInfo{id: newAssetID(importer.KindDataset, uuid)}
		b.AddNode(&model.Node{ID: q.id, Priority: model.PriorityMention, Name: "(unknown dataset " + uuid + ")"})
		b.AddSkip(model.Skip{Location: position, Reason: "a dataset that is not in the bundle", Text: uuid})
		sqlimport.AddUnresolvedReason(n, "the dataset "+uuid+" is not in its bundle")
		q.markIncomplete()
	}
	uses.EnsureInputEdge(q.id)
	return q
}

func (t *columnTracer) markIncomplete() {
	t.columnUsage.EnsureInputEdge(t.id).HasCompleteColumns = false
}

// traceColumn traces a physical or calculated column.
func (t *columnTracer) traceColumn(name, output string) {
	if sql, calculated := t.calculatedColumns[name]; calculated {
		t.traceExpression(sql, output)
	} else if isTemplate(name) {
		t.markIncomplete()
	} else if name != "" {
		t.columnUsage.AddColumn(t.id, cmp.Or(t.physicalColumns[strings.ToLower(name)], name), output)
	}
}

// traceName traces a saved metric or a column. If both have the name, prefersMetric selects one.
func (t *columnTracer) traceName(name, output string, prefersMetric bool) {
	sql, isMetric := t.metrics[name]
	switch isColumn := t.hasColumn(name); {
	case isMetric && (prefersMetric || !isColumn):
		t.traceExpression(sql, output)
	case prefersMetric && !isColumn:
		t.markIncomplete()
	case !isColumn && strings.Contains(name, "("): // Superset treats an unknown name as SQL
		t.traceExpression(name, output)
	default:
		t.traceColumn(name, output)
	}
}

func (t *columnTracer) hasColumn(name string) bool {
	return t.calculatedColumns[name] != "" || t.physicalColumns[strings.ToLower(name)] != ""
}

// traceExpression traces a SQL expression, including the tables in its subqueries.
func (t *columnTracer) traceExpression(sql, output string) {
	const datasetAlias = "superset_dataset"
	if t.visitedExpressions[[2]string{sql, output}] || strings.TrimSpace(sql) == "" {
		return
	}
	t.visitedExpressions[[2]string{sql, output}] = true
	script := t.parseQuery("SELECT " + sql + "\nFROM riffle.riffle." + datasetAlias)
	if script.Result == nil || len(script.Issues) > 0 || isTemplate(sql) {
		t.markIncomplete()
	}
	if script.Result == nil {
		return
	}
	for _, edge := range script.Result.Edges {
		columns := slices.Clone(edge.IndirectColumns)
		for _, pair := range edge.Columns {
			columns = append(columns, pair.From)
		}
		if sqlimport.LowercaseLastPart(edge.From.Name) != datasetAlias {
			t.traceSubquery(edge, columns, output)
			continue
		}
		if !edge.IsComplete || edge.HasWildcard {
			t.markIncomplete()
		}
		for _, name := range columns {
			if physicalName := t.physicalColumns[strings.ToLower(name)]; physicalName != "" {
				t.columnUsage.AddColumn(t.id, physicalName, output)
			} else {
				t.traceName(name, output, false)
			}
		}
	}
}

func (t *columnTracer) traceSubquery(edge lineage.Edge, columns []string, output string) {
	table := t.scope.AddTableReference(t.builder, edge.From)
	t.columnUsage.MergeEdge(model.Edge{From: table, HasCompleteColumns: edge.IsComplete && !edge.HasWildcard})
	for _, name := range columns {
		t.columnUsage.AddColumn(table, name, output)
	}
}

// traceControlValue traces one value of a control: a name, or an ad hoc column, metric or filter.
func (t *columnTracer) traceControlValue(v yamldoc.Value, output string, prefersMetric bool) {
	switch sql := v.Text("sqlExpression"); {
	case !v.IsMap():
		if v.Text() != "" {
			t.traceName(v.Text(), output, prefersMetric)
		}
	case sql != "" && v.Text("expressionType") != "SIMPLE":
		if t.hasColumn(sql) {
			t.traceColumn(sql, output)
		} else {
			t.traceExpression(sql, output)
		}
	case v.Get("subject").IsMap():
		t.traceExpression(v.Text("subject", "sqlExpression"), output)
	default:
		if name := cmp.Or(v.Text("column", "column_name"), v.Text("subject"), v.Text("col"), v.Text("column_name")); name != "" {
			t.traceName(name, output, false)
		} else if v.Text("expressionType") == "" {
			t.markIncomplete()
		}
	}
}

// formatLabel returns the label under which a chart displays the control value v.
func formatLabel(v yamldoc.Value) string {
	if aggregate, column := v.Text("aggregate"), v.Text("column", "column_name"); aggregate != "" && column != "" {
		return cmp.Or(v.Text("label"), aggregate+"("+column+")")
	}
	return strings.Join(strings.Fields(cmp.Or(v.Text(), v.Text("label"), v.Text("sqlExpression"), v.Text("column_name"))), " ")
}
