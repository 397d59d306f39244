package dbt

import (
	"cmp"
	"slices"
	"strings"

	"riffle/model"
	"riffle/model/parallel"
)

// The parts of a source, one for each artifact. Between statements with equal priority the shorter
// part name wins, so these are in order of precedence: descriptions come from the manifest, load
// times from the freshness check, and column types from the warehouse.
const (
	manifestPart      = "manifest"
	freshnessPart     = "freshness"
	resultsPart       = "run results"
	catalogPart       = model.PartCatalog
	declaredTypesPart = "declared types" // also from the manifest
)

// writeManifest writes the manifest's nodes, edges, groups and skips to new builders.
func (p *project) writeManifest(edges []model.Edge) []*model.Builder {
	builders := parallel.MapChunks(len(p.nodes), func(lo, hi uint32) *model.Builder {
		b, seenSchemas := new(model.Builder), map[model.ID]bool{}
		for _, r := range p.nodes[lo:hi] {
			writeNode(b, r.node)
			writeOutputs(b, r)
			p.writeOwners(b, r)
			if len(r.table) > 1 {
				name := p.location.Platform.FormatName(r.table[:len(r.table)-1])
				schema := model.NewLocatedID(model.KindSchema, p.location, name)
				b.AddLink(r.node.ID, model.RelPartOf, schema)
				if !seenSchemas[schema] {
					seenSchemas[schema] = true
					b.AddNode(&model.Node{ID: schema, Priority: model.PriorityDescription, Part: manifestPart, Name: name, Location: p.location})
				}
			}
		}
		return b
	})
	b := builders[0]
	for i := range edges {
		b.AddEdge(&edges[i])
	}
	for name, group := range p.groups {
		id := model.NewID(model.KindGroup, name)
		b.AddNode(&model.Node{ID: id, Part: manifestPart, Name: group.name, Description: group.node.Description, Aliases: group.node.Aliases})
		for _, o := range group.owners {
			member := o.buildNode(p.groups)
			b.AddNode(&member)
			if member.ID != id {
				b.AddLink(member.ID, model.RelMemberOf, id)
			}
		}
	}
	for _, skip := range p.skips {
		b.AddSkip(skip)
	}
	return builders
}

func writeNode(b *model.Builder, n model.Node) {
	n.Part = manifestPart
	if n.ID.Kind() == model.KindTable && slices.ContainsFunc(n.Columns, func(c model.Column) bool { return c.Type != "" }) {
		declared := model.Node{ID: n.ID, Priority: n.Priority, Part: declaredTypesPart}
		n.Columns = slices.Clone(n.Columns)
		for i, c := range n.Columns {
			declared.Columns, n.Columns[i].Type = append(declared.Columns, model.Column{Name: c.Name, Type: c.Type}), ""
		}
		b.AddNode(&declared)
	}
	b.AddNode(&n)
}

// writeOutputs writes the output columns of a model's query separately from its documented columns, which may be out of
// date.
func writeOutputs(b *model.Builder, r *resource) {
	if len(r.outputColumns) == 0 {
		return
	}
	n, documented := model.Node{ID: r.node.ID, Priority: model.PriorityMention, Part: model.PartQuery}, indexColumnNames(r.node.Columns)
	for _, name := range r.outputColumns {
		n.Columns = append(n.Columns, model.Column{Name: cmp.Or(documented[strings.ToLower(name)], name)})
	}
	b.AddNode(&n)
}

func (p *project) writeOwners(b *model.Builder, r *resource) {
	if r.isStub() {
		return
	}
	owners := r.owners
	if name := strings.ToLower(r.group); name != "" {
		b.AddLink(model.NewID(model.KindGroup, name), model.RelOwns, r.node.ID)
		if group := p.groups[name]; group != nil {
			owners = slices.Concat(owners, group.owners)
		}
	}
	for _, o := range owners {
		n := o.buildNode(p.groups)
		b.AddNode(&n)
		b.AddLink(n.ID, model.RelOwns, r.node.ID)
	}
}
