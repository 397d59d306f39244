package superset

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"

	"riffle/importer"
	"riffle/importer/sql/lineage"
	"riffle/importer/sql/sqlimport"
	"riffle/model"
)

// datasetInfo holds what is needed to trace a chart's fields to a table or query.
type datasetInfo struct {
	id                  model.ID
	scope               sqlimport.Scope
	physicalColumns     map[string]string // physical column names, by lower-case name
	calculatedColumns   map[string]string // SQL by name
	metrics             map[string]string // SQL by name
	timeColumn          string            // the main time column
	alwaysFiltersByTime bool
	filterPredicate     string // SQL that restricts the values that a filter offers

	node             *model.Node // set for a virtual dataset
	sql, sqlPosition string
}

func (b *bundleReader) addDataset(d assetDocument) {
	n, db := d.newNode(importer.KindDataset, "table_name"), b.databases[readUUID(d.Value, "database_uuid")]
	if db == nil {
		db = new(databaseInfo)
		b.AddSkip(model.Skip{Location: d.formatPosition("database_uuid"), Reason: "the place of a dataset whose database is not in the bundle", Text: n.Name})
	}
	ds := &datasetInfo{
		id: n.ID, scope: b.newScope(db, d.Text("catalog"), d.Text("schema")), sql: strings.TrimSpace(d.Text("sql")), sqlPosition: d.formatPosition("sql"),
		timeColumn: d.Text("main_dttm_col"), alwaysFiltersByTime: d.IsTrue("always_filter_main_dttm"), filterPredicate: d.Text("fetch_values_predicate"),
	}
	b.datasets[d.uuid], n.Columns = ds, ds.readFields(d)
	if ds.sql != "" {
		n.Props.SetText("database", db.name)
		n.Props.SetText(model.PropSQL, ds.sql)
		ds.node, b.virtualDatasets = &n, append(b.virtualDatasets, ds)
		return
	}
	name := ds.qualifyTableName(d.Text("table_name"))
	if hasTemplate(name) {
		n.Name = maskTemplates(joinNameParts(name))
		sqlimport.AddUnresolvedReason(&n, "its table is unknown: the name is a template, "+joinNameParts(name))
		b.AddSkip(model.Skip{Location: d.formatPosition("table_name"), Reason: "a table whose name is a template", Text: joinNameParts(name)})
		b.AddNode(&n)
		return
	}
	table := ds.scope.BuildTableNode(lineage.Table{Name: name})
	n.ID, n.Name, n.Location, n.Priority, ds.id = table.ID, table.Name, table.Location, model.PriorityDescription, table.ID
	if len(n.Columns) > 0 && b.knownTables.LookupColumns(n.Location, name) == nil {
		b.knownTables.DefineTable(n.Location, name, sqlimport.ExtractColumnNames(n.Columns))
	}
	b.AddNode(&n)
}

// readFields indexes the columns and metrics in d, and returns the physical columns. Calculated columns and metrics are
// not columns of the table.
func (di *datasetInfo) readFields(d assetDocument) (columns []model.Column) {
	di.physicalColumns, di.calculatedColumns, di.metrics = map[string]string{}, map[string]string{}, map[string]string{}
	for _, column := range d.ListItems("columns") {
		if name, sql := column.Text("column_name"), strings.TrimSpace(column.Text("expression")); sql != "" {
			di.calculatedColumns[name] = sql
		} else if name != "" {
			di.physicalColumns[strings.ToLower(name)] = name
			columns = append(columns, model.Column{Name: name, Type: column.Text("type"), Description: column.Text("description")})
		}
	}
	for _, metric := range d.ListItems("metrics") {
		di.metrics[metric.Text("metric_name")] = metric.Text("expression")
	}
	return columns
}

func (di *datasetInfo) qualifyTableName(table string) model.TableName {
	name := model.TableName{di.scope.Database, di.scope.Schema, newNamePart(cmp.Or(table, "{{ }}"))}
	switch {
	case name[1].Text == "": // without a schema, the catalog would be mistaken for one
		return name[2:]
	case name[0].Text == "":
		return name[1:]
	}
	return name
}

func hasTemplate(name model.TableName) bool {
	return slices.ContainsFunc(name, func(part model.NamePart) bool { return isTemplate(part.Text) })
}

func joinNameParts(name model.TableName) string {
	texts := make([]string, len(name))
	for i, part := range name {
		texts[i] = part.Text
	}
	return strings.Join(texts, ".")
}

var includePattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\{%[-+]?\s*include\b`) })

func (b *bundleReader) addVirtualDataset(ds *datasetInfo) {
	script := ds.parseQuery(ds.sql)
	if includePattern().MatchString(ds.sql) {
		script.Issues = append(script.Issues, lineage.Issue{Kind: lineage.UnresolvedTable, Reason: "its SQL is a template that includes another file"})
		for i := 0; script.Result != nil && i < len(script.Result.Edges); i++ {
			script.Result.Edges[i].IsComplete = false
		}
	}
	ds.scope.AddSelect(&b.Builder, ds.node, script, sqlimport.NewFixedLocator(ds.sqlPosition))
	b.AddNode(ds.node)
}

// parseQuery analyzes sql, and reports tables with a templated name or default schema as unresolved.
func (di *datasetInfo) parseQuery(sql string) lineage.Script {
	script := di.scope.Parse(sql)
	if script.Result == nil {
		return script
	}
	result := *script.Result
	result.Edges = slices.DeleteFunc(slices.Clone(result.Edges), func(edge lineage.Edge) bool {
		isUnknown := hasTemplate(edge.From.Name)
		if isUnknown {
			script.Issues = append(script.Issues, lineage.Issue{Kind: lineage.UnresolvedTable, Reason: "the table behind " + joinNameParts(edge.From.Name) + " is not known"})
		}
		return isUnknown
	})
	script.Result = &result
	return script
}
