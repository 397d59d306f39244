package subgraph

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strings"
	"time"

	"riffle/importer/format/propgraph"
	"riffle/internal/catalog"
	"riffle/internal/ingest"
	"riffle/internal/textformat"
	"riffle/model"
)

// SliceRequest holds the parameters of ExtractSlice.
type SliceRequest struct {
	Refs []string
	catalog.TraversalScope
	Search          string // a search query whose matches are added to Refs
	IncludePersonal bool   // keep per-user views, favorites and pins
}

// Slice is a self-contained, in-memory subset of a catalog, for sharing with ingest.ExportSnapshot.
type Slice struct {
	*catalog.Catalog
	HasMore bool // more nodes lie beyond the requested depth
	catalog.Truncation
}

// sliceSuffix is appended to the names of a slice's sources, so that importing a slice never replaces the original
// source.
const sliceSuffix = " (slice)"

// propOutsideSlice is the property that describes the edges of a node that its slice omits.
const propOutsideSlice = "outside_slice"

// ExtractSlice copies the nodes that r selects, with their owners, the owners' teams and the lineage between them, into a
// new catalog.
func ExtractSlice(ctx context.Context, c *catalog.Catalog, r SliceRequest, now time.Time) (*Slice, error) {
	if r.Search != "" {
		if err := c.Backend.Info().Capabilities.Require(catalog.HasFullGraph, "--search"); err != nil {
			return nil, err
		}
	}
	loaded, err := c.Backend.LoadSlice(ctx, r.Refs, r.TraversalScope)
	if err != nil {
		return nil, err
	}
	c, refs := loaded.Catalog, loaded.Refs
	if r.Search != "" {
		matches, err := c.FindTopHits(ctx, catalog.SearchRequest{Text: r.Search})
		if err != nil {
			return nil, err
		}
		for _, hit := range matches.Hits {
			refs = append(refs, catalog.Ref{Node: hit.Node})
		}
	}
	members, hasMore := collectNodesInScope(c, refs, r.TraversalScope)
	hasMore = hasMore || continuesBeyondDepth(c, members, refs, r.TraversalScope)
	extractor := &sliceExtractor{Catalog: c, members: members, includePersonal: r.IncludePersonal, builders: make([]*model.Builder, len(c.Graph.Sources))}
	if r.FollowsAnyRelation || c.IsPartial() && len(r.Directions) > 1 && !slices.ContainsFunc(members.nodes, func(n model.NodeIndex) bool { return c.Graph.Upstream.RowLen(n)+c.Graph.Downstream.RowLen(n) > 0 }) {
		hasMore = extractor.addNeighborhood(r.MaxDepth)
	}
	extractor.addContextNodes()
	for _, n := range extractor.members.nodes {
		extractor.copyNode(n)
	}
	var sources []*model.Source
	for i, b := range extractor.builders {
		if b == nil {
			continue
		}
		original := c.Graph.Sources[i]
		name := strings.TrimSuffix(original.Name, sliceSuffix) + sliceSuffix
		for slices.ContainsFunc(sources, func(s *model.Source) bool { return s.Name == name }) {
			name += sliceSuffix
		}
		source, err := model.Finalize(model.SourceInfo{Name: name, Format: original.Format, SnapshotTime: original.SnapshotTime, ImportedAt: original.ImportedAt}, b)
		if err != nil {
			return nil, err
		}
		sources = append(sources, source)
	}
	sliceCatalog, err := ingest.BuildCatalog(sources, ingest.Settings{}, now)
	return &Slice{sliceCatalog, hasMore, c.Backend.Truncation()}, err
}

// sliceExtractor copies each source's records of the member nodes into a new builder.
type sliceExtractor struct {
	*catalog.Catalog
	members         orderedNodeSet
	includePersonal bool
	isUndirected    bool             // the members were selected by any relation, not only lineage
	builders        []*model.Builder // parallel to Graph.Sources; nil for a source with no member
}

// addNeighborhood adds the nodes within depth by any relation, as Build does for nodes without lineage. It reports whether more
// nodes lie beyond depth.
func (e *sliceExtractor) addNeighborhood(depth int) (hasMore bool) {
	nearby := buildNeighborhood(e.Catalog, e.members.nodes, cmp.Or(depth, e.Len()), math.MaxInt)
	e.isUndirected = nearby.Len() > len(e.members.nodes)
	e.members.addNodes(nearby.nodes...)
	return e.isUndirected && slices.ContainsFunc(nearby.nodes, e.hasEdgeOutside)
}

func (e *sliceExtractor) hasEdgeOutside(n model.NodeIndex) (hasEdge bool) {
	forEachAssociation(e.Catalog, n, func(other model.NodeIndex) bool { return !e.members.Has(other) }, func(catalog.Edge, float64) { hasEdge = true })
	return hasEdge || !e.Backend.HasAllEdges(n)
}

// addContextNodes adds the nodes that the members' detail pages refer to: jobs, containers, owners and teams.
func (e *sliceExtractor) addContextNodes() {
	g, members := e.Graph, &e.members
	// An ambiguous name is unmerged only because several nodes match it. If the slice had just one of them, importing it
	// would merge the two.
	candidates := map[model.NodeIndex][]model.NodeIndex{}
	for _, match := range g.AmbiguousMatches.All() {
		candidates[match.LessSpecificNode] = append(candidates[match.LessSpecificNode], match.Candidate)
	}
	for i := 0; i < len(members.nodes); i++ {
		n := members.nodes[i]
		members.addNodes(g.FindViaJobs(n)...)
		members.addNodes(g.FilterLinks(g.InLinks.Row(n), model.RelOwns)...)
		members.addNodes(g.FilterLinks(g.InLinks.Row(n), model.RelCreated)...)
		members.addNodes(g.FilterLinks(g.OutLinks.Row(n), model.RelPartOf)...)
		members.addNodes(g.FilterLinks(g.OutLinks.Row(n), model.RelMemberOf)...)
		if slices.ContainsFunc(candidates[n], members.Has) {
			members.addNodes(candidates[n]...)
		}
		if e.includePersonal {
			members.addNodes(g.FilterLinks(g.InLinks.Row(n), model.RelFavorited)...)
			members.addNodes(g.FilterLinks(g.InLinks.Row(n), model.RelPinned)...)
			for _, use := range g.Consumers.Row(n) {
				members.addNodes(use.Node)
			}
		}
	}
}

func (e *sliceExtractor) ensureBuilder(source uint16) *model.Builder {
	if e.builders[source] == nil {
		e.builders[source] = new(model.Builder)
	}
	return e.builders[source]
}

// resolveID returns the ID of a source's local node. A reference is resolved to the ID of its target.
func (e *sliceExtractor) resolveID(source uint16, local uint32) model.ID {
	if id := e.Graph.Sources[source].ID(local); id.Kind() != model.KindReference {
		return id
	}
	return e.Graph.ID(e.Graph.NodeByLocalID[source].At(local))
}

func (e *sliceExtractor) copyNode(n model.NodeIndex) {
	sourceMembers := e.Graph.Members.Row(n)
	// Merges are declared explicitly, because they may depend on configuration that the recipient lacks.
	mergeStatement := model.Node{ID: e.Graph.ID(n), Priority: model.PriorityMention}
	for _, m := range sourceMembers {
		if id := e.resolveID(m.SourceIndex, m.LocalID); id != mergeStatement.ID && !m.IsReplica && !slices.Contains(mergeStatement.SameAs, id) {
			mergeStatement.SameAs = append(mergeStatement.SameAs, id)
		}
		e.copyStatements(n, m)
		e.copyEdges(n, m)
		if e.includePersonal {
			e.copyUsage(m)
		}
	}
	e.recordOmittedEdges(n, &mergeStatement)
	primaryBuilder := e.ensureBuilder(sourceMembers[0].SourceIndex)
	e.copyNoteEffects(n, primaryBuilder)
	if len(mergeStatement.SameAs)+len(mergeStatement.Props) > 0 || catalog.IsPlaceholder(e.Catalog, n) {
		primaryBuilder.AddNode(&mergeStatement)
	}
	if e.Graph.Flags.At(n).HasAny(model.FlagUsageKnown) && (!e.includePersonal || e.Graph.ViewCounts.At(n) == 0) {
		primaryBuilder.AddUsage(model.Usage{Resource: mergeStatement.ID, Count: e.Graph.ViewCounts.At(n)})
	}
}

func (e *sliceExtractor) copyStatements(n model.NodeIndex, m model.NodeMember) {
	source := e.Graph.Sources[m.SourceIndex]
	if source.IsInternal() && !e.includePersonal {
		return
	}
	for _, statement := range source.DecodeStatements(m.LocalID) {
		if e.Graph.Notes.HasEdits(n) { // copyNoteEffects writes the effective tags
			statement.Tags = nil
			for i := range statement.Columns {
				statement.Columns[i].Tags = nil
			}
		}
		if statement.Priority != model.PriorityDeleted {
			e.ensureBuilder(m.SourceIndex).AddNode(&statement)
		}
	}
}

// copyNoteEffects writes the description, tags and edges that notes gave n, without the notes' authors.
func (e *sliceExtractor) copyNoteEffects(n model.NodeIndex, builder *model.Builder) {
	g := e.Graph
	if g.Notes.HasEdits(n) {
		node := g.Node(n)
		builder.AddNode(&model.Node{ID: node.ID, Priority: model.PriorityNote, Description: node.Description, Tags: node.Tags, Columns: node.Columns})
	}
	if len(g.Notes.ListBySubject(n)) == 0 {
		return
	}
	addLink := func(from model.NodeIndex, rel model.Rel) {
		if e.includesEdge(from, rel, n) && !g.IsEdgeDeclared(from, rel, n) {
			builder.AddLink(g.ID(from), rel, g.ID(n))
		}
	}
	for _, input := range g.Upstream.Row(n) {
		addLink(input, model.RelFeeds)
	}
	for _, in := range g.InLinks.Row(n) {
		addLink(in.Node, g.Rels[in.Rel])
	}
}

// includesEdge reports whether an edge belongs in the slice. An edge of a user, other than ownership, creation or membership,
// may reveal what that user looks at, so it needs includePersonal.
func (e *sliceExtractor) includesEdge(from model.NodeIndex, rel model.Rel, to model.NodeIndex) bool {
	if to == model.NoNode || !e.members.Has(from) || !e.members.Has(to) || from != to && !e.Graph.HasEdge(from, rel, to) {
		return false
	}
	isNonPersonal := rel == model.RelOwns || rel == model.RelCreated || rel == model.RelMemberOf || (e.IsPartial() || e.isUndirected) && !propgraph.IsOrganizational(rel) && rel != model.RelConsumed
	return e.includePersonal || isNonPersonal || e.Kind(from) != model.KindUser && e.Kind(to) != model.KindUser
}

// recordOmittedEdges records on statement the edges of n that the slice omits, so that the boundary is not mistaken for the end
// of the lineage.
func (e *sliceExtractor) recordOmittedEdges(n model.NodeIndex, statement *model.Node) {
	var parts []string
	if inputCount := countNeighborsOutside(e.Catalog, e.members.NodeSet, n, model.Upstream); inputCount > 0 {
		parts = append(parts, textformat.FormatQuantity(inputCount, "input"))
		statement.Details = &model.Details{UnresolvedReasons: []string{"the slice leaves out " + parts[0]}}
	}
	if readerCount := countNeighborsOutside(e.Catalog, e.members.NodeSet, n, model.Downstream); readerCount > 0 {
		parts = append(parts, textformat.FormatQuantity(readerCount, "reader"))
	}
	if len(parts) == 0 && e.isUndirected && e.hasEdgeOutside(n) {
		parts = append(parts, "other edges")
	}
	statement.Props.SetText(propOutsideSlice, textformat.JoinWithAnd(parts))
}

func (e *sliceExtractor) copyEdges(n model.NodeIndex, m model.NodeMember) {
	source := e.Graph.Sources[m.SourceIndex]
	for _, row := range source.Edges.Row(m.LocalID) {
		if e.includesEdge(n, source.Rels[row.Rel], e.Graph.NodeByLocalID[m.SourceIndex].At(row.To)) {
			edge := source.DecodeEdge(m.LocalID, row)
			edge.From, edge.To = e.resolveID(m.SourceIndex, m.LocalID), e.resolveID(m.SourceIndex, row.To)
			e.ensureBuilder(m.SourceIndex).AddEdge(&edge)
		}
	}
}

func (e *sliceExtractor) copyUsage(m model.NodeMember) {
	source := e.Graph.Sources[m.SourceIndex]
	for _, row := range source.Usage.Row(m.LocalID) {
		if user := e.Graph.NodeByLocalID[m.SourceIndex].At(row.User); user != model.NoNode && e.members.Has(user) && e.Graph.UsageWindows[m.SourceIndex].Includes(row.Day) {
			usage := source.DecodeUsage(m.LocalID, row)
			usage.Resource = e.resolveID(m.SourceIndex, m.LocalID)
			e.ensureBuilder(m.SourceIndex).AddUsage(usage)
		}
	}
}
