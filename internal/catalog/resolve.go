package catalog

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"uuid"

	"riffle/internal/sliceutil"
	"riffle/model"
	"riffle/rank/search"
)

// FindByID returns the node that has id as its primary or an alternate ID.
func (c *Catalog) FindByID(id model.ID) (model.NodeIndex, bool) { return c.Graph.Find(id) }

// FindByUUID returns the node that has an ID whose UUID is id.
func (c *Catalog) FindByUUID(id uuid.UUID) (model.NodeIndex, bool) {
	n, found := c.nodesByUUID()[id]
	return n, found
}

// Resolve returns the ref that text names. text is an ID, a UUID, an alias, a SQL name, or an unambiguous suffix of a
// qualified name, optionally followed by #column.
func (c *Catalog) Resolve(text string) (Ref, error) {
	return c.Backend.Resolve(strings.TrimSpace(text))
}

func resolveByName(c *Catalog, text string) (Ref, error) {
	name, column, nodes := text, "", findBestMatches(c, text)
	// Both a name and a column may contain #, so try each one as the separator.
	for separator := strings.LastIndexByte(text, '#'); len(nodes) == 0 && separator > 0; separator = strings.LastIndexByte(name, '#') {
		name, column = text[:separator], text[separator+1:]
		nodes = findBestMatches(c, name)
	}
	if column != "" && len(nodes) > 1 && slices.ContainsFunc(nodes, func(n model.NodeIndex) bool { return isTable(c, n) }) {
		nodes = slices.DeleteFunc(nodes, func(n model.NodeIndex) bool { return isJobFileOnly(c, n) })
	}
	if len(nodes) != 1 {
		return Ref{}, newRefError(c, name, nodes)
	}
	if column == "" {
		return Ref{Node: nodes[0]}, nil
	}
	return resolveColumn(c, nodes[0], column)
}

// ResolveAll resolves each of texts, and omits duplicate refs.
func (c *Catalog) ResolveAll(texts []string) ([]Ref, error) {
	var refs []Ref
	seen := map[Ref]bool{}
	for _, text := range texts {
		ref, err := c.Resolve(text)
		if err != nil {
			return nil, err
		}
		if !seen[ref] {
			seen[ref], refs = true, append(refs, ref)
		}
	}
	return refs, nil
}

// newRefError returns the error for a text that has several matches, or none.
func newRefError(c *Catalog, text string, matches []model.NodeIndex) error {
	const maxCandidates = 20
	if len(matches) > 0 {
		c.Graph.SortByRank(matches)
		return &RefError{Ref: text, IsAmbiguous: true, MatchCount: len(matches), Candidates: c.ListSummaries(sliceutil.Head(matches, maxCandidates))}
	}
	var suggestions []model.NodeIndex
	if query, err := search.ParseQuery(text); err == nil && query.HasWords() {
		hits, _ := c.searchIndex.FindTopHits(context.Background(), c.Graph, search.Request{Query: query, Limit: 5}) // on an error there are no suggestions
		for _, hit := range hits {
			suggestions = append(suggestions, hit.Node)
		}
	}
	return &RefError{Ref: text, Candidates: c.ListSummaries(suggestions)}
}

// buildUUIDIndex is deferred until the first lookup by UUID, which most processes never make.
func (c *Catalog) buildUUIDIndex() map[uuid.UUID]model.NodeIndex {
	index := make(map[uuid.UUID]model.NodeIndex, c.Len())
	for i, source := range c.Graph.Sources {
		for localID, n := range c.Graph.NodeByLocalID[i].All() {
			if n != model.NoNode {
				index[source.ID(uint32(localID)).UUID()] = n
			}
		}
	}
	return index
}

// resolveColumn returns the ref for column of n. The column must be in the node's column list or in its column lineage.
// A node without a column list accepts any column.
func resolveColumn(c *Catalog, n model.NodeIndex, column string) (Ref, error) {
	var names []string
	for _, listed := range c.Graph.Node(n).Columns {
		names = append(names, listed.Name)
	}
	unquoted := strings.Trim(column, "\"`")
	if slices.Contains(names, column) {
		return Ref{n, column}, nil
	} else if slices.Contains(names, unquoted) {
		return Ref{n, unquoted}, nil
	} else if i := slices.IndexFunc(names, func(name string) bool { return strings.EqualFold(name, unquoted) }); i >= 0 {
		return Ref{n, names[i]}, nil
	}
	ref := Ref{n, unquoted}
	isKnown := func(step LineageStep) bool { return !step.IsUnknown }
	if len(names) == 0 || slices.ContainsFunc(listColumnSteps(c, ref, model.Downstream), isKnown) ||
		slices.ContainsFunc(listColumnSteps(c, ref, model.Upstream), func(step LineageStep) bool { return isKnown(step) && !step.IsIndirect }) {
		return ref, nil
	}
	const listed = 40
	overflow := ""
	if len(names) > listed {
		overflow = fmt.Sprintf(" and %d more", len(names)-listed)
	}
	return Ref{}, &RequestError{fmt.Sprintf("%s has no column %q; it has %s%s", c.Name(n), column, strings.Join(sliceutil.Head(names, listed), ", "), overflow)}
}

// ResolveInKind is Resolve restricted to nodes of kind. A user also matches by login or email.
func (c *Catalog) ResolveInKind(text string, kind model.Kind) (model.NodeIndex, error) {
	text, kindRange := strings.TrimSpace(text), c.Graph.FindKindRange(kind)
	nodes := FindByName(c, text, kindRange)
	if n, found := c.Graph.Find(model.NewID(kind, text)); found {
		nodes = []model.NodeIndex{n}
	}
	if len(nodes) == 0 && kind == model.KindUser {
		nodes = slices.Clone(findUsersByAccount(c, text))
	}
	if len(nodes) == 1 {
		return nodes[0], nil
	} else if len(nodes) > 1 {
		return model.NoNode, newRefError(c, text, nodes)
	}
	ref, err := c.Resolve(text)
	if err == nil && !kindRange.Contains(ref.Node) {
		err = &RequestError{fmt.Sprintf("%s is a %s, not a %s", c.Name(ref.Node), c.Kind(ref.Node).DisplayName(), kind.DisplayName())}
	}
	return ref.Node, err
}

// ResolveUserOrGroup is Resolve with priority for users and groups, so that a group may have the same name as a schema.
func (c *Catalog) ResolveUserOrGroup(text string) (model.NodeIndex, error) {
	if n, found := c.Graph.Find(model.ID(text)); found {
		return n, nil
	}
	matches := slices.Concat(FindByName(c, text, c.Graph.FindKindRange(model.KindGroup)), FindByName(c, text, c.Graph.FindKindRange(model.KindUser)))
	if author := c.ResolveAuthor(text); len(matches) == 0 && author.IsKnown {
		return author.Node, nil
	} else if len(matches) > 1 {
		return model.NoNode, newRefError(c, text, matches)
	} else if len(matches) == 1 {
		return matches[0], nil
	}
	ref, err := c.Resolve(text)
	return ref.Node, err
}
