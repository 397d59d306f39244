package httpserver

import (
	"cmp"
	"net/http"
	"strings"
	"uuid"

	"riffle/internal/catalog"
	"riffle/internal/operation"
	"riffle/internal/report/pagereport"
	"riffle/model"
)

// readNodeID returns the ID of the node in the path wildcard wildcardName, which holds a UUID or, on a lake, an ID.
func (r *apiRequest) readNodeID(wildcardName string) (string, error) {
	c, text := r.openCatalog(), r.PathValue(wildcardName)
	if c.IsPartial() {
		if !strings.Contains(text, ":") {
			return "", statusErrorf(http.StatusNotImplemented, "a lake has no index of UUIDs; use the node's id, percent-encoded, instead of the UUID")
		}
		return text, nil
	}
	id, err := uuid.Parse(text)
	if err != nil {
		return "", statusErrorf(http.StatusBadRequest, "%.80q is not a valid UUID; /api/v1/nodes/KIND/KEY returns a node's UUID", text)
	}
	n, found := c.FindByUUID(id)
	if !found {
		return "", statusErrorf(http.StatusNotFound, "no node has the UUID %s", id)
	}
	return string(c.Graph.ID(n)), nil
}

func getNode(r *apiRequest) (err error) {
	refText := r.PathValue("kind") + ":" + r.PathValue("key")
	if r.PathValue("kind") == "" {
		refText, err = r.readNodeID("uuid")
		if err != nil {
			return err
		}
	}
	page, err := pagereport.LoadPage(r.Context(), r.openCatalog(), refText)
	if err != nil {
		return err
	}
	return writeJSON(r, page)
}

// edgeListParameters holds the query parameters of listEdges.
type edgeListParameters struct {
	direction, relation string
	page                operation.Page
}

func (p *edgeListParameters) declareParameters() *operation.ParameterSet {
	s := operation.NewParameterSet(operation.FrontEndHTTP)
	s.DeclareChoice(&p.direction, "direction", "the direction of the edges", "both", "in", "out")
	s.DeclareText(&p.relation, "relation", "", "only edges of this relation")
	s.DeclarePaging(&p.page, 0)
	return s
}

func listEdges(r *apiRequest) error {
	var p edgeListParameters
	parameters := p.declareParameters()
	if _, err := r.bindParameters(parameters); err != nil {
		return err
	}
	id, err := r.readNodeID("uuid")
	if err != nil {
		return err
	}
	directions := map[string][]model.Direction{"both": {model.Downstream, model.Upstream}, "in": {model.Upstream}, "out": {model.Downstream}}
	edges, err := catalog.ListEdges(r.Context(), r.openCatalog(), id, catalog.EdgeRequest{
		Directions: directions[p.direction], Rel: model.Rel(p.relation), Offset: p.page.Offset, Limit: p.page.Limit,
	})
	if err != nil {
		return err
	}
	r.setNextPageLink(parameters, edges)
	return writeJSON(r, edges)
}

func getEdge(r *apiRequest) error {
	from, fromErr := r.readNodeID("from")
	to, toErr := r.readNodeID("to")
	if err := cmp.Or(fromErr, toErr); err != nil {
		return err
	}
	endpoints, err := r.openCatalog().Backend.LoadSlice(r.Context(), []string{from, to}, catalog.TraversalScope{})
	if err != nil {
		return err
	}
	c, edge := endpoints.Catalog, catalog.Edge{From: endpoints.Refs[0].Node, Rel: model.Rel(r.PathValue("relation")), To: endpoints.Refs[len(endpoints.Refs)-1].Node}
	switch {
	case catalog.HasEdgeOrUsage(c, edge):
		return writeJSON(r, catalog.NewEdgeRow(c, edge))
	case c.Backend.Truncation().IsTruncated:
		return statusErrorf(http.StatusNotImplemented, "both nodes have more edges than the server's --budget lets it scan")
	}
	return statusErrorf(http.StatusNotFound, "there is no edge %s %.40s %s", c.Name(edge.From), edge.Rel, c.Name(edge.To))
}
