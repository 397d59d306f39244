package incidentreport

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"riffle/internal/analysis/incident"
	"riffle/internal/catalog"
	"riffle/internal/catalog/ownership"
	"riffle/internal/sliceutil"
	"riffle/internal/textformat"
	"riffle/model"
)

// ImpactRow is the JSON row of an affected node.
type ImpactRow struct {
	catalog.LineageRow
	PeopleCount *int     `json:"people" doc:"Null where no source counts its use"`
	Columns     []string `json:"columns,omitempty"` // all of its columns that a broken column reaches
	Group       string   `json:"group,omitempty"`
}

// NewImpactRows returns a row for each of nodes, which are among those that impact affects.
func NewImpactRows(c *catalog.Catalog, impact *incident.Impact, nodes []incident.AffectedNode) []ImpactRow {
	steps := make([]catalog.LineageStep, len(nodes))
	for i, node := range nodes {
		steps[i] = impact.BuildStep(node)
	}
	catalog.NormalizeColumnNames(c, steps)
	rows := make([]ImpactRow, len(nodes))
	for i, row := range c.BuildLineageRows(steps) {
		rows[i].LineageRow = row
		if row.IsUsageKnown() {
			rows[i].PeopleCount = new(int(nodes[i].PeopleCount))
		}
		columns := impact.ListColumns(row.Node)
		catalog.NormalizeColumnNames(c, columns)
		for _, step := range columns {
			rows[i].Columns = append(rows[i].Columns, step.Column)
		}
	}
	return rows
}

// Grouping is a way to group affected nodes.
type Grouping string

// The groupings.
const (
	GroupByNone  Grouping = "none"
	GroupByKind  Grouping = "kind"
	GroupByTeam  Grouping = "team" // the owning team, or the teams of the owner
	GroupByDepth Grouping = "depth"
)

// AffectedGroup holds the affected nodes that share a kind, team or depth, in the order of their impact.
type AffectedGroup struct {
	Title string
	Nodes []incident.AffectedNode
}

// GroupAffectedNodes groups nodes. Depth groups are ordered nearest first, and other groups by their first node.
func GroupAffectedNodes(c *catalog.Catalog, nodes []incident.AffectedNode, grouping Grouping) []AffectedGroup {
	var getTitle func(incident.AffectedNode) string
	switch grouping {
	case GroupByKind:
		getTitle = func(node incident.AffectedNode) string {
			if kind := c.Kind(node.Node); !incident.IsCompanyMetric(kind, c.Graph.Flags.At(node.Node)) {
				return model.Pluralize(kind.DisplayName())
			}
			return "company metrics"
		}
	case GroupByTeam:
		getTitle = newTeamTitleFormatter(c)
	case GroupByDepth:
		nodes = slices.Clone(nodes)
		slices.SortStableFunc(nodes, func(a, b incident.AffectedNode) int { return int(a.Depth - b.Depth) })
		getTitle = func(node incident.AffectedNode) string { return "depth " + textformat.FormatCount(int(node.Depth)) }
	default:
		return []AffectedGroup{{Nodes: nodes}}
	}
	var titles sliceutil.ItemInterner[string]
	var groups []AffectedGroup
	for _, node := range nodes {
		i := titles.Intern(getTitle(node))
		if int(i) == len(groups) {
			groups = append(groups, AffectedGroup{Title: titles.Items[i]})
		}
		groups[i].Nodes = append(groups[i].Nodes, node)
	}
	return groups
}

// newTeamTitleFormatter returns a function that names the teams responsible for a node. It is not safe for concurrent use.
func newTeamTitleFormatter(c *catalog.Catalog) func(incident.AffectedNode) string {
	directory, names := ownership.NewContactIndex(c), map[string]bool{}
	var contacts []model.NodeIndex
	return func(node incident.AffectedNode) string {
		clear(names)
		contacts = directory.AppendContacts(contacts[:0], node.Node)
		for _, contact := range contacts {
			if directory.Groups.Contains(contact) {
				names[c.Name(contact)] = true
				continue
			}
			for _, team := range directory.TeamLinks(contact) {
				names[c.Name(team.Node)] = true
			}
		}
		return cmp.Or(strings.Join(slices.Sorted(maps.Keys(names)), ", "), "no known team")
	}
}

// ImpactDocument is the JSON document of an impact analysis.
type ImpactDocument struct {
	catalog.ResultList[ImpactRow]
	IsTruncated bool          `json:"more,omitempty"`
	SummaryLine string        `json:"headline"`
	Caveats     []string      `json:"caveats,omitempty"`
	Owners      []OwnerRow    `json:"owners"`
	UnownedIDs  []model.ID    `json:"unowned"`
	Consumers   []ConsumerRow `json:"consumers"`
	Teams       []TeamRow     `json:"teams"`
}

// ImpactListOptions selects and groups the affected nodes to list.
type ImpactListOptions struct {
	Kinds    []model.Kind
	Grouping Grouping
	Limit    int // zero for all
}

// ListAffectedNodes returns rows for the affected nodes that options selects.
func ListAffectedNodes(c *catalog.Catalog, impact *incident.Impact, options ImpactListOptions) catalog.ResultList[ImpactRow] {
	nodes := impact.AffectedNodes
	if len(options.Kinds) > 0 {
		nodes = slices.DeleteFunc(slices.Clone(nodes), func(node incident.AffectedNode) bool { return !slices.Contains(options.Kinds, c.Kind(node.Node)) })
	}
	list := catalog.ResultList[ImpactRow]{TotalCount: len(nodes), Results: []ImpactRow{}}
	for _, group := range GroupAffectedNodes(c, sliceutil.Head(nodes, options.Limit), options.Grouping) {
		for _, row := range NewImpactRows(c, impact, group.Nodes) {
			row.Group = group.Title
			list.Results = append(list.Results, row)
		}
	}
	return list
}

// NewImpactDocument returns the document for impact. options selects its rows, but the owners, consumers and teams are those
// of every affected node.
func NewImpactDocument(c *catalog.Catalog, impact *incident.Impact, options ImpactListOptions) ImpactDocument {
	return ImpactDocument{
		ResultList: ListAffectedNodes(c, impact, options), IsTruncated: impact.HasMore, SummaryLine: FormatImpactSummaryLine(impact), Caveats: ListImpactCaveats(impact),
		Owners: newOwnerRows(c, impact.Owners), UnownedIDs: sliceutil.Map(impact.UnownedNodes, c.Graph.ID),
		Consumers: newConsumerRows(c, impact.Consumers), Teams: newTeamRows(c, impact.Teams),
	}
}
