package diffreport

import (
	"fmt"

	"riffle/internal/analysis/diff"
	"riffle/internal/analysis/incident"
	"riffle/internal/report/incidentreport"
	"riffle/internal/sliceutil"
	"riffle/internal/textformat"
)

// Document is the JSON document of a diff.
type Document struct {
	Additions     []ChangeRow `json:"added"` // each list has the breaking changes first, and is then in rank order
	Removals      []ChangeRow `json:"removed"`
	Modifications []ChangeRow `json:"changed"`
	BreakingCount int         `json:"breaking"` // nodes that have a breaking change
	SummaryLine   string      `json:"headline"`
	Caveats       []string    `json:"caveats,omitempty"`

	Diff *diff.Diff `json:"-"`
}

// ChangeRow is a change with a summary of its impact.
type ChangeRow struct {
	diff.Change
	Impact *ChangeImpact `json:"impact,omitempty"`
}

// ChangeImpact summarizes the impact of one change.
type ChangeImpact struct {
	NodeCount   int    `json:"total"`
	PeopleCount *int   `json:"people"` // null if no source has usage data
	SummaryLine string `json:"headline"`
}

// NewDocument returns the document for d.
func NewDocument(d *diff.Diff) Document {
	return Document{
		Additions: sliceutil.Map(d.Additions, newChangeRow), Removals: sliceutil.Map(d.Removals, newChangeRow), Modifications: sliceutil.Map(d.Modifications, newChangeRow),
		BreakingCount: d.BreakingCount, SummaryLine: FormatSummaryLine(d), Caveats: ListCaveats(d), Diff: d,
	}
}

func newChangeRow(change diff.Change) ChangeRow {
	row := ChangeRow{Change: change}
	if totals := change.Impact; totals != nil {
		row.Impact = &ChangeImpact{NodeCount: totals.NodeCount, SummaryLine: DescribeChangeImpact(*totals)}
		if totals.HasUsageData {
			row.Impact.PeopleCount = new(totals.ConsumerCount)
		}
	}
	return row
}

// DescribeChangeImpact summarizes the nodes that a change affects, and the people if usage is known.
func DescribeChangeImpact(totals incident.ImpactTotals) string {
	if !totals.HasUsageData {
		return incidentreport.DescribeAffectedNodes(totals)
	}
	return incidentreport.DescribeAffectedNodes(totals) + "; " + incidentreport.DescribeAffectedPeople(totals)
}

// FormatSummaryLine summarizes a diff: "2 added and 1 changed; 1 breaking".
func FormatSummaryLine(d *diff.Diff) string {
	var parts []string
	for _, changes := range [][]diff.Change{d.Additions, d.Removals, d.Modifications} {
		if len(changes) > 0 {
			parts = append(parts, textformat.FormatCount(len(changes))+" "+string(changes[0].Action))
		}
	}
	switch {
	case len(parts) == 0:
		return "no changes"
	case d.BreakingCount > 0:
		return textformat.JoinWithAnd(parts) + "; " + textformat.FormatCount(d.BreakingCount) + " breaking"
	case d.UnknownColumnsCount > 0:
		return textformat.JoinWithAnd(parts) + "; none known to be breaking"
	}
	return textformat.JoinWithAnd(parts) + "; none breaking"
}

// ListCaveats returns one sentence for each result that d could not determine.
func ListCaveats(d *diff.Diff) (caveats []string) {
	if d.UnknownColumnsCount > 0 {
		caveats = append(caveats, fmt.Sprintf("The columns of %s with changed SQL are not known on both sides, so a removed one would not be seen.", textformat.FormatQuantity(d.UnknownColumnsCount, "table")))
	}
	if d.UnmeasuredCount > 0 {
		caveats = append(caveats, fmt.Sprintf("The impact of %s is not listed one by one; `riffle impact REF` gives it.", textformat.FormatQuantity(d.UnmeasuredCount, "lower-ranked change")))
	}
	return caveats
}
