package scan

import (
	"cmp"
	"maps"
	"slices"

	"riffle/importer"
	"riffle/importer/sql/lineage"
	"riffle/importer/sql/sqlimport"
	"riffle/model"
)

// relReferences is the relation of a foreign key. No data flows along it, so it is not lineage.
const relReferences model.Rel = "references"

// BuildSource builds a source from everything read so far.
func (s *Scan) BuildSource() (*model.Source, error) {
	b := cmp.Or(s.jobBuilder, new(model.Builder))
	addOwner := func(owner, owned model.ID) {
		if owner != "" {
			b.AddLink(owner, model.RelOwns, owned)
		}
	}
	views, used := s.newViewResolver(), map[*scannedSchema]bool{}
	for _, t := range s.tables {
		if t.view != nil {
			views.addViewLineage(b, t)
		}
		b.AddNode(&t.Node)
		addOwner(t.owner, t.ID)
		for _, other := range t.referencedTables {
			b.AddLink(t.ID, relReferences, other)
		}
		used[t.schema] = true
		if t.schema != nil {
			b.AddLink(t.ID, model.RelPartOf, t.schema.ID)
		}
	}
	for _, schema := range s.schemas {
		if used[schema] {
			b.AddNode(&schema.Node)
			addOwner(schema.owner, schema.ID)
		}
	}
	for _, skip := range s.skips {
		b.AddSkip(skip)
	}
	// Metadata from a live system is current as of the scan.
	sources, err := importer.FinalizeSource(model.SourceInfo{Name: s.buildSourceName(), Format: s.formatName(), Path: s.canonicalURL, SnapshotTime: s.env.Now.UTC()}, b)
	if err != nil {
		return nil, err
	}
	return sources[0], nil
}

func (s *Scan) formatName() string {
	if s.reader == nil && s.jobBuilder == nil {
		return "parquet"
	}
	return string(s.location.Platform)
}

// viewResolver resolves the lineage of views.
type viewResolver struct {
	*Scan
	knownTables      *sqlimport.ColumnCatalog
	tableByPartition map[model.ID]*scannedTable // the partitioned table, by the ID of each partition
}

func (s *Scan) newViewResolver() *viewResolver {
	v := &viewResolver{s, sqlimport.NewColumnCatalog(s.env.Sources, s.buildSourceName()), map[model.ID]*scannedTable{}}
	for _, t := range s.tables {
		if t.schema == nil || len(t.Columns) == 0 {
			continue
		}
		columns := sqlimport.ExtractColumnNames(t.Columns)
		v.knownTables.DefineTable(s.location, model.NewQuotedName(t.nameParts...), columns)
		for _, partition := range t.partitions {
			v.knownTables.DefineTable(s.location, model.NewQuotedName(partition...), columns)
			v.tableByPartition[s.newTableID(partition...)] = t
		}
	}
	return v
}

// addViewLineage parses the SQL of the view t and adds its lineage edges to b.
func (v *viewResolver) addViewLineage(b *model.Builder, t *scannedTable) {
	dialect, _ := lineage.ParseDialect(cmp.Or(t.view.dialect, string(v.location.Platform))) // every back end has a dialect
	scope := sqlimport.Scope{
		Dialect: dialect, Location: v.location, Catalog: v.knownTables,
		Database: model.NamePart{Text: t.view.database, IsQuoted: true}, Schema: model.NamePart{Text: t.view.schema, IsQuoted: true},
	}
	script := lineage.Script{Issues: []lineage.Issue{{Kind: lineage.SkippedClause, Reason: "this login may not see the view's SQL"}}}
	t.Props.SetText(model.PropSQL, t.view.sql)
	if t.view.sql != "" {
		script = scope.Parse(t.view.sql)
	}
	edges := script.Edges
	if script.Result != nil {
		edges = script.Result.Edges
		renameOutputs(script.Result, t.Columns)
	}
	inputs := map[model.ID]bool{}
	for i := range edges {
		edges[i].From.Name = v.canonicalizeName(t, edges[i].From.Name)
		inputs[scope.BuildTableID(edges[i].From)] = true
		t.view.isOpaque = t.view.isOpaque || v.knownTables.LookupColumns(v.location, edges[i].From.Name) == nil
	}
	// The database may record dependencies that parsing the SQL did not find.
	for _, name := range t.view.dependencies {
		if from := (lineage.Table{Name: v.canonicalizeName(t, model.NewQuotedName(name...))}); !inputs[scope.BuildTableID(from)] {
			b.AddEdge(&model.Edge{From: scope.AddTableReference(b, from), Rel: model.RelFeeds, To: t.ID, Op: model.OpRead})
			t.view.isOpaque = true
		}
	}
	scope.AddSelect(b, &t.Node, script, sqlimport.NewFixedLocator(t.Name))
	t.view.inputs, t.view.isOpaque = slices.Collect(maps.Keys(inputs)), t.view.isOpaque || len(script.Issues) > 0
}

// canonicalizeName maps the name of an input of the view t to the name that this scan uses for that table.
func (v *viewResolver) canonicalizeName(t *scannedTable, name model.TableName) model.TableName {
	if parent := v.tableByPartition[model.NewTableID(v.location, name)]; parent != nil {
		return model.NewQuotedName(parent.nameParts...)
	}
	if len(name) > len(t.nameParts) && name[0].Text == t.view.database { // drop the Trino catalog that names the metastore
		return name[1:]
	}
	return name
}

// renameOutputs renames the output columns in result, by position, to the view's declared columns.
func renameOutputs(result *lineage.QueryResult, columns []model.Column) {
	if len(result.Columns) != len(columns) || slices.ContainsFunc(result.Columns, func(o lineage.OutputColumn) bool { return o.Name == "*" }) {
		return
	}
	names := map[string][]string{}
	for i, output := range result.Columns {
		names[output.Name] = append(names[output.Name], columns[i].Name)
	}
	for i, edge := range result.Edges {
		var pairs []lineage.ColumnPair
		for _, pair := range edge.Columns {
			if names[pair.To] == nil {
				pairs = append(pairs, pair)
			}
			for _, name := range names[pair.To] {
				pairs = append(pairs, lineage.ColumnPair{From: pair.From, To: name})
			}
		}
		result.Edges[i].Columns = pairs
	}
}
