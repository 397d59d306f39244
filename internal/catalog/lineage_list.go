package catalog

import (
	"slices"

	"riffle/model"
	"riffle/model/parallel"
)

// LineageListing is a LineageList whose rows are built on demand, because there may be very many.
type LineageListing struct {
	TotalCount int  `json:"total"`
	HasMore    bool `json:"more,omitempty"`
	Truncation

	RowCount      int                    `json:"-"`
	BuildRow      func(i int) LineageRow `json:"-"` // safe for concurrent use
	HasOtherEdges bool                   `json:"-"` // the roots have edges that are not lineage
}

// BuildList builds every row.
func (l LineageListing) BuildList() LineageList {
	rows := make([]LineageRow, l.RowCount)
	for i := range rows {
		rows[i] = l.BuildRow(i)
	}
	return LineageList{ResultList[LineageRow]{l.TotalCount, rows}, l.HasMore, l.Truncation}
}

func listLineage(c *Catalog, texts []string, request LineageRequest, rows RowRange) (_ LineageListing, err error) {
	request.Roots, err = c.ResolveAll(texts)
	if err != nil {
		return LineageListing{}, err
	}
	lineage := c.TraverseLineage(request)
	steps := SelectRows(lineage.Steps, rows)
	listing := LineageListing{TotalCount: len(lineage.Steps), HasMore: lineage.HasMore, RowCount: len(steps), BuildRow: func(i int) LineageRow { return c.BuildLineageRow(steps[i]) }}
	isAssociation := func(link model.Link) bool { return IsAssociation(c.Graph.Rels[link.Rel], 0) }
	listing.HasOtherEdges = slices.ContainsFunc(request.Roots, func(ref Ref) bool {
		return slices.ContainsFunc(c.Graph.InLinks.Row(ref.Node), isAssociation) || slices.ContainsFunc(c.Graph.OutLinks.Row(ref.Node), isAssociation)
	})
	return listing, nil
}

// LineageRow is the JSON form of a LineageStep.
type LineageRow struct {
	Summary
	Depth      int    `json:"depth"`
	Column     string `json:"column,omitempty"`
	IsIndirect bool   `json:"indirect,omitempty" doc:"The column only filters or joins on the way"`
	IsUnknown  bool   `json:"unknown,omitempty" doc:"Column lineage is missing on the way"`
}

// BuildLineageRows returns the row for each of steps.
func (c *Catalog) BuildLineageRows(steps []LineageStep) []LineageRow {
	return parallel.Map(steps, c.BuildLineageRow)
}

// BuildLineageRow returns the row for step.
func (c *Catalog) BuildLineageRow(step LineageStep) LineageRow {
	return LineageRow{c.BuildSummary(step.Node), step.Depth, step.Column, step.IsIndirect, step.IsUnknown}
}

// LineageList is the JSON form of a LineageResult.
type LineageList struct {
	ResultList[LineageRow]
	HasMore bool `json:"more,omitempty" doc:"More lies beyond the requested depth"`
	Truncation
}
