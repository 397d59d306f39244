package datahub

import (
	"cmp"
	"strings"

	"github.com/valyala/fastjson"

	"riffle/importer"
	"riffle/model"
)

// edgeCollector collects the edges of one aspect, each with its column pairs.
type edgeCollector struct {
	*exportState
	viaJobID model.ID
	edges    map[[2]model.ID]*model.Edge
}

func (s *exportState) newEdgeCollector(via model.ID) edgeCollector {
	return edgeCollector{s, via, map[[2]model.ID]*model.Edge{}}
}

// addEdge adds an edge, and the column pair if pair.From is set.
func (c edgeCollector) addEdge(from, to urn, pair model.ColumnPair) {
	fromNode, toNode := c.ensureNode(from), c.ensureNode(to)
	if fromNode == nil || toNode == nil || fromNode.ID == toNode.ID && from != to { // dbt siblings share a node
		return
	}
	key := [2]model.ID{fromNode.ID, toNode.ID}
	if c.edges[key] == nil {
		c.edges[key] = &model.Edge{From: fromNode.ID, Rel: model.RelFeeds, To: toNode.ID, Via: c.viaJobID}
	}
	edge := c.edges[key]
	if pair.From != "" && pair.To != "" {
		edge.Columns = append(edge.Columns, pair)
	} else if pair.From != "" {
		edge.IndirectColumns = append(edge.IndirectColumns, pair)
	}
}

// addColumns reads fineGrainedLineages, whose endpoints are fields or entire datasets.
func (c edgeCollector) addColumns(v *fastjson.Value) {
	splitField := func(u urn) (urn, string) {
		parent, column := u.parseSchemaField()
		return cmp.Or(parent, u), column
	}
	for _, lineage := range v.GetArray("fineGrainedLineages") {
		upstreams := getURNs(lineage, "upstreams")
		for _, downstream := range getURNs(lineage, "downstreams") {
			to, toColumn := splitField(downstream)
			for _, upstream := range upstreams {
				from, fromColumn := splitField(upstream)
				c.addEdge(from, to, model.ColumnPair{From: fromColumn, To: toColumn})
			}
		}
	}
}

func (c edgeCollector) writeEdges() {
	for _, edge := range c.edges {
		edge.Columns = importer.DeduplicatePairs(edge.Columns)
		c.builder.AddEdge(edge)
	}
}

func (r entityReader) readUpstreams(v *fastjson.Value) {
	f := r.newEdgeCollector("")
	for _, upstream := range getURNs(v, "upstreams") {
		f.addEdge(upstream, r.urn, model.ColumnPair{})
	}
	f.addColumns(v)
	f.writeEdges()

	var queries []string
	for _, upstream := range v.GetArray("upstreams") {
		queries = importer.AppendUnique(queries, getText(upstream, "query"))
	}
	var statements []string
	for _, query := range queries {
		statements = importer.AppendUnique(statements, strings.TrimRight(getText(r.parseAspect(urn(query), "queryproperties"), "statement", "value"), "; \r\n"))
	}
	r.node.Props.SetText(model.PropSQL, strings.Join(statements, ";\n\n"))
}

func (r entityReader) readJobLineage(v *fastjson.Value) {
	r.linkTo(model.RelPartOf, []urn{urn(r.urn.splitKey()[0])})
	r.linkFrom(model.RelFeeds, getURNs(v, "inputDatasets", "inputDatasetEdges", "inputDatajobs", "inputDatajobEdges"))
	r.linkTo(model.RelFeeds, getURNs(v, "outputDatasets", "outputDatasetEdges"))
	f := r.newEdgeCollector(r.node.ID)
	f.addColumns(v)
	f.writeEdges()
}

// readInputFields reads the columns that a chart uses. A dashboard's only repeat those of its charts.
func (r entityReader) readInputFields(v *fastjson.Value) {
	f := r.newEdgeCollector("")
	for _, field := range v.GetArray("fields") {
		if parent, column := urn(getText(field, "schemaFieldUrn")).parseSchemaField(); parent.parseEntityType() == "dataset" && r.node.ID.Kind() == model.KindChart {
			f.addEdge(parent, r.urn, model.ColumnPair{From: column, To: column})
		}
	}
	f.writeEdges()
}
