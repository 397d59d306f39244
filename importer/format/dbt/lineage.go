package dbt

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"riffle/importer"
	"riffle/importer/sql/lineage"
	"riffle/importer/sql/sqlimport"
	"riffle/model"
	"riffle/model/redact"
)

const reasonNotCompiled = "no compiled SQL, so no column lineage; `dbt compile` or `dbt docs generate` produces it"

// lineageResolver finds the column lineage of a project's models.
type lineageResolver struct {
	*project
	dialect lineage.Dialect
	catalog map[model.ID]*model.Node
}

// resolveLineage returns the edges between the project's nodes, and adds the columns that their SQL shows.
func (p *project) resolveLineage(ctx context.Context, f *reportData) ([]model.Edge, error) {
	dialect, _ := lineage.ParseDialect(p.state.Target.Adapter) // an unknown adapter gets the lenient one
	t := &lineageResolver{p, dialect, f.statementsByPart[catalogPart]}
	for _, level := range p.sortIntoLevels() {
		importer.ForEachParallel(ctx, len(level), func(i int) { t.resolveEdges(level[i]) })
	}
	var edges []model.Edge
	for _, r := range p.nodes {
		edges = append(edges, r.edges...)
	}
	if i := slices.IndexFunc(p.nodes, func(r *resource) bool {
		return slices.Contains(r.node.DetailsOrZero().UnresolvedReasons, reasonNotCompiled)
	}); i >= 0 {
		p.addSkip("some dbt models have "+reasonNotCompiled, p.nodes[i].uniqueID)
	}
	t.normalizeEdgeColumns(edges)
	return edges, ctx.Err()
}

// sortIntoLevels groups the nodes into topological levels, so that each comes after its parents. dbt allows no cycle, but if
// a manifest contains one, its nodes come last, one per level.
func (p *project) sortIntoLevels() (levels [][]*resource) {
	pendingParents, children := map[*resource]int{}, map[*resource][]*resource{}
	var level []*resource
	for _, r := range p.nodes {
		pendingParents[r] = len(r.parents)
		if len(r.parents) == 0 {
			level = append(level, r)
		}
		for _, parent := range r.parents {
			children[parent] = append(children[parent], r)
		}
	}
	for len(level) > 0 {
		levels, level = append(levels, level), nil
		for _, r := range levels[len(levels)-1] {
			for _, child := range children[r] {
				pendingParents[child]--
				if pendingParents[child] == 0 {
					level = append(level, child)
				}
			}
		}
	}
	for _, r := range p.nodes {
		if pendingParents[r] > 0 {
			levels = append(levels, []*resource{r})
		}
	}
	return levels
}

// resolveEdges computes the edges into r. It modifies no other resource.
func (l *lineageResolver) resolveEdges(r *resource) {
	for _, parent := range r.parents {
		if edge := (model.Edge{From: parent.node.ID, Rel: model.RelFeeds, To: r.node.ID}); edge.From != edge.To && r.findEdgeFrom(edge.From) == nil {
			r.edges = append(r.edges, edge)
		}
	}
	switch {
	case r.isStub() || r.resourceType != "model" && r.resourceType != "snapshot" && r.resourceType != "analysis":
	case r.language == "python":
		r.addUnresolved("it is a Python model, so its column lineage is unknown")
	case r.compiledCode == "":
		r.addUnresolved(reasonNotCompiled)
	default:
		l.resolveSQL(r)
	}
}

func (r *resource) findEdgeFrom(id model.ID) *model.Edge {
	if i := slices.IndexFunc(r.edges, func(e model.Edge) bool { return e.From == id }); i >= 0 {
		return &r.edges[i]
	}
	return nil
}

func (l *lineageResolver) resolveSQL(r *resource) {
	options := lineage.Options{Dialect: l.dialect, Columns: func(name model.TableName) []string {
		return l.listColumns(l.resolveTable(r, lineage.Table{Name: name}))
	}}
	if len(r.table) == 3 {
		options.Database = r.table[0]
	} else if r.table == nil && r.database != r.schema {
		options.Database = model.NamePart{Text: r.database, IsQuoted: l.quotesByDefault()}
	}
	script := lineage.Parse(stubEphemeralCTEs(r.compiledCode, l.dialect), options)
	for _, issue := range script.Issues {
		r.addUnresolved(string(issue.Kind) + ": " + issue.Reason)
	}
	if script.Result == nil {
		if len(script.Issues) == 0 {
			r.addUnresolved("its SQL is not a query, so its column lineage is unknown")
		}
		return
	}
	l.addOutputs(r, script.Result.Columns)
	read := map[model.ID]bool{}
	for _, found := range script.Result.Edges {
		parent, id := l.resolveTable(r, found.From)
		read[id] = true
		if id != "" && id != r.node.ID {
			r.addColumnLineage(parent, id, found)
		}
	}
	r.recordLineageGaps(script, read)
}

// recordLineageGaps records the reasons why r may use more columns than its SQL shows. read is the set of nodes that the SQL
// reads.
func (r *resource) recordLineageGaps(script lineage.Script, read map[model.ID]bool) {
	if !script.Result.IsComplete && len(script.Issues) == 0 {
		r.addUnresolved("it selects * from a table whose columns are unknown; the catalog of `dbt docs generate` lists them")
	}
	for _, parent := range r.parents {
		if script.Result.IsComplete && parent.node.ID != r.node.ID && !read[parent.node.ID] {
			r.addUnresolved("its compiled SQL does not read " + parent.name + ", but a macro, hook or incremental run may")
		}
	}
	if !read[r.node.ID] && strings.Contains(r.rawCode, "is_incremental()") {
		r.addUnresolved("it was compiled for a full build, and its incremental runs may read more columns")
		for i := range r.edges {
			r.edges[i].HasCompleteColumns = false
		}
	}
}

// resolveTable returns the ID of the node that table refers to in r's SQL, and its resource if r declares it as a parent.
func (l *lineageResolver) resolveTable(r *resource, table lineage.Table) (*resource, model.ID) {
	last := table.Name[len(table.Name)-1].Text
	id := model.NewTableID(l.location, table.Name)
	switch table.Kind {
	case lineage.FileTable:
		id = l.buildFileID(redact.URLs(last))
	case lineage.StageTable:
		id = model.NewLocatedID(sqlimport.StageKind, l.location, l.location.Platform.FormatName(table.Name))
	}
	ephemeral, isEphemeral := strings.CutPrefix(strings.ToLower(last), ctePrefix)
	for _, parent := range r.parents {
		if parent.node.ID == id || isEphemeral && parent.isEphemeral() && (strings.EqualFold(parent.identifier, ephemeral) || strings.EqualFold(parent.name, ephemeral)) {
			return parent, parent.node.ID
		}
	}
	if isEphemeral {
		return nil, ""
	}
	return nil, id
}

// listColumns returns all columns of a table, or nil if they are unknown. It ignores documented columns, which are rarely
// complete.
func (l *lineageResolver) listColumns(parent *resource, id model.ID) []string {
	if parent != nil && parent.outputColumns != nil {
		return parent.outputColumns
	}
	var names []string
	if catalogNode := l.catalog[id]; catalogNode != nil {
		for _, c := range catalogNode.Columns {
			if !strings.Contains(c.Name, ".") || l.dialect != lineage.BigQuery { // BigQuery lists a struct's fields too
				names = append(names, c.Name)
			}
		}
	}
	return names
}

// addOutputs adds to r's node the output columns that only its SQL defines.
func (l *lineageResolver) addOutputs(r *resource, outputs []lineage.OutputColumn) {
	var names []string
	for _, output := range outputs {
		if output.Name != "*" && output.Name != "" {
			names = append(names, output.Name)
		}
	}
	catalogNode := l.catalog[r.node.ID]
	// A snapshot's table has more columns than its query.
	if len(names) == len(outputs) && (r.resourceType != "snapshot" || catalogNode == nil) {
		r.outputColumns = names
		if r.resourceType == "snapshot" {
			r.outputColumns = slices.Concat(names, []string{"dbt_scd_id", "dbt_updated_at", "dbt_valid_from", "dbt_valid_to"})
		}
	}
	if catalogNode != nil {
		known := indexColumnNames(catalogNode.Columns)
		names = slices.DeleteFunc(slices.Clone(names), func(name string) bool { return known[strings.ToLower(name)] != "" })
	}
	r.addColumns(names)
}

// addColumns adds the named columns in the given order, and keeps their documentation.
func (r *resource) addColumns(names []string) {
	if len(names) == 0 {
		return
	}
	documented := indexColumnNames(r.node.Columns)
	var inferred model.Node
	for _, name := range names {
		inferred.Columns = append(inferred.Columns, model.Column{Name: cmp.Or(documented[strings.ToLower(name)], name)})
	}
	r.node.Columns = model.MergeStatements([]model.Node{inferred, {Columns: r.node.Columns}}).Columns
}

func (r *resource) addColumnLineage(parent *resource, from model.ID, found lineage.Edge) {
	edge := r.findEdgeFrom(from)
	if edge == nil {
		r.edges = append(r.edges, model.Edge{From: from, Rel: model.RelFeeds, To: r.node.ID, IsUndeclared: true})
		edge = &r.edges[len(r.edges)-1]
	}
	// A table that the SQL names in two ways has two edges.
	edge.HasCompleteColumns = found.IsComplete && (edge.HasCompleteColumns || len(edge.Columns)+len(edge.IndirectColumns) == 0)
	for _, pair := range found.Columns {
		edge.Columns = append(edge.Columns, model.ColumnPair(pair))
	}
	for _, column := range found.IndirectColumns {
		edge.IndirectColumns = append(edge.IndirectColumns, model.ColumnPair{From: column})
	}
	if found.HasWildcard && parent != nil { // at least the parent's known columns pass through the *
		var names []string
		for _, c := range parent.node.Columns {
			if pair := (model.ColumnPair{From: c.Name, To: c.Name}); !slices.Contains(edge.Columns, pair) {
				edge.Columns, names = append(edge.Columns, pair), append(names, c.Name)
			}
		}
		r.addColumns(names)
	}
}

// indexColumnNames maps each column's name, both exact and in lower case, to its exact name.
func indexColumnNames(columns []model.Column) map[string]string {
	names := make(map[string]string, len(columns))
	for _, c := range columns {
		names[strings.ToLower(c.Name)] = c.Name
	}
	for _, c := range columns {
		names[c.Name] = c.Name
	}
	return names
}

// normalizeEdgeColumns rewrites the column names in edges to the letter case that their nodes use.
func (l *lineageResolver) normalizeEdgeColumns(edges []model.Edge) {
	resources := make(map[model.ID][]*resource, len(l.nodes))
	for _, r := range l.nodes {
		resources[r.node.ID] = append(resources[r.node.ID], r)
	}
	displayNames := map[model.ID]map[string]string{}
	normalizeColumn := func(id model.ID, name string) string {
		names, known := displayNames[id]
		if !known && resources[id] != nil {
			var statements []model.Node
			for _, r := range resources[id] {
				statements = append(statements, model.Node{Columns: r.node.Columns})
			}
			if catalogNode := l.catalog[id]; catalogNode != nil {
				statements = append(statements, model.Node{Columns: catalogNode.Columns})
			}
			names = indexColumnNames(model.MergeStatements(statements).Columns)
			displayNames[id] = names
		}
		return cmp.Or(names[name], names[strings.ToLower(name)], name)
	}
	for _, edge := range edges {
		for _, pairs := range [][]model.ColumnPair{edge.Columns, edge.IndirectColumns} {
			for i, pair := range pairs {
				pairs[i] = model.ColumnPair{From: normalizeColumn(edge.From, pair.From), To: normalizeColumn(edge.To, pair.To)}
			}
		}
	}
}
