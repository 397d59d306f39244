package catalog

import (
	"slices"
	"strings"
	"time"

	"riffle/model"
	"riffle/model/parallel"
)

// Summary holds the fields of a node that lists show. It is the NODE object of every JSON result.
type Summary struct {
	Node            model.NodeIndex `json:"-"`
	ID              model.ID        `json:"id"`
	Kind            model.Kind      `json:"kind"`
	Name            string          `json:"name"`
	Aliases         []string        `json:"aliases"` // including its alternate IDs
	Rank            float64         `json:"rank"`
	RecentViewCount uint64          `json:"views,omitempty"` // in the usage window
	UpdatedAt       time.Time       `json:"updated,omitzero"`
	Health          Health          `json:"health,omitempty"`
	Flags           model.Flags     `json:"-"`
}

// BuildSummary returns a node's summary.
func (c *Catalog) BuildSummary(n model.NodeIndex) Summary {
	g := c.Graph
	s := Summary{
		Node: n, ID: g.ID(n), Kind: g.FindRangeOfNode(n).Kind, Name: g.Name(n), Aliases: []string{},
		Rank: g.Rank.At(n), RecentViewCount: g.ViewCounts.At(n), UpdatedAt: g.UpdatedAt(n), Flags: g.Flags.At(n),
	}
	s.Health = ClassifyHealth(s.Flags)
	if s.Flags.HasAny(model.FlagNoAliases) {
		return s
	}
	addAlias := func(alias string) {
		if alias != string(s.ID) && !slices.Contains(s.Aliases, alias) {
			s.Aliases = append(s.Aliases, strings.Clone(alias))
		}
	}
	var statement model.Node
	for _, m := range g.Members.Row(n) {
		source := g.Sources[m.SourceIndex]
		source.ForEachIdentity(m.LocalID, &statement, func() {
			for _, alias := range statement.Aliases {
				addAlias(alias)
			}
		})
		if id := source.ID(m.LocalID); id.Kind() != model.KindReference {
			addAlias(string(id))
		}
	}
	return s
}

// ListSummaries returns the summary of each of nodes. The result is never nil.
func (c *Catalog) ListSummaries(nodes []model.NodeIndex) []Summary {
	return parallel.Map(nodes, c.BuildSummary)
}

// Name returns a node's name.
func (c *Catalog) Name(n model.NodeIndex) string { return c.Graph.Name(n) }

// Description returns a node's description.
func (c *Catalog) Description(n model.NodeIndex) string { return c.Graph.Node(n).Description }

// Kind returns a node's kind.
func (c *Catalog) Kind(n model.NodeIndex) model.Kind { return c.Graph.FindRangeOfNode(n).Kind }

// IsUsageKnown reports whether a source's usage data covers the node, so that zero Views means that it is unused.
func (s *Summary) IsUsageKnown() bool { return s.Flags.HasAny(model.FlagUsageKnown) }

// IsPlaceholder reports whether sources only refer to n, and none defines it.
func IsPlaceholder(c *Catalog, n model.NodeIndex) bool {
	return c.Graph.Flags.At(n).HasAny(model.FlagPlaceholder)
}

// ReadDescription returns the description of a node or of a column.
func ReadDescription(c *Catalog, ref Ref) string {
	description, _ := readAnnotations(c, ref)
	return description
}

// ReadTags returns the tags of a node or of a column.
func ReadTags(c *Catalog, ref Ref) []string {
	_, tags := readAnnotations(c, ref)
	return tags
}

func readAnnotations(c *Catalog, ref Ref) (description string, tags []string) {
	node := c.Graph.Node(ref.Node)
	if ref.Column == "" {
		return node.Description, node.Tags
	} else if i := model.FindColumn(node.Columns, ref.Column); i >= 0 {
		return node.Columns[i].Description, node.Columns[i].Tags
	}
	return "", nil
}

// ListAlternateIDs returns the IDs that were merged into node n, other than its primary ID.
func (c *Catalog) ListAlternateIDs(n model.NodeIndex) []model.ID {
	var ids []model.ID
	for _, m := range c.Graph.Members.Row(n) {
		if id := c.Graph.Sources[m.SourceIndex].ID(m.LocalID); string(id) != c.Graph.IDs.At(n) && id.Kind() != model.KindReference && !slices.Contains(ids, id) {
			ids = append(ids, model.ID(strings.Clone(string(id))))
		}
	}
	return ids
}
