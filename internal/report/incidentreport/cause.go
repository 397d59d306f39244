package incidentreport

import (
	"cmp"
	"fmt"

	"riffle/internal/analysis/incident"
	"riffle/internal/catalog"
	"riffle/internal/sliceutil"
	"riffle/internal/textformat"
	"riffle/model"
)

// FormatCauseSummaryLine summarizes causes: "1 failed and 2 late; 14 nodes upstream".
func FormatCauseSummaryLine(causes *incident.CauseAnalysis) string {
	var parts []string
	for _, health := range []catalog.Health{catalog.HealthFailed, catalog.HealthTestsFailing, catalog.HealthLate} {
		count := 0
		for _, candidate := range causes.Candidates {
			if candidate.Health == health {
				count++
			}
		}
		if count > 0 && health == catalog.HealthTestsFailing {
			parts = append(parts, textformat.FormatCount(count)+" with failing tests")
		} else if count > 0 {
			parts = append(parts, textformat.FormatCount(count)+" "+string(health))
		}
	}
	text := cmp.Or(textformat.JoinWithAnd(parts), "no known failure") + "; " + textformat.FormatQuantity(causes.UpstreamCount, "node") + " upstream"
	if len(causes.Symptoms) > 1 {
		text += ", " + textformat.FormatCount(len(causes.SharedAncestors)) + " shared"
	}
	return text
}

// ListCauseCaveats returns one sentence for each check that could not be made.
func ListCauseCaveats(causes *incident.CauseAnalysis) []string {
	var caveats []string
	if causes.UpstreamCount == 0 {
		caveats = append(caveats, "Nothing is known to be upstream, so the cause may lie outside the catalog.")
	}
	if causes.UncheckedCount > 0 && causes.UncheckedCount == causes.UpstreamCount {
		caveats = append(caveats, "No health information for anything upstream.")
	} else if causes.UncheckedCount > 0 {
		caveats = append(caveats, fmt.Sprintf("No health information for %s of the %s upstream.", textformat.FormatCount(causes.UncheckedCount), textformat.FormatQuantity(causes.UpstreamCount, "node")))
	}
	if causes.UnresolvedCount > 0 {
		caveats = append(caveats, fmt.Sprintf("Some inputs of %s could not be worked out.", textformat.FormatQuantity(causes.UnresolvedCount, "node")))
	}
	return caveats
}

// CauseRow is the JSON row of a root cause candidate.
type CauseRow struct {
	catalog.Summary
	Depth        int    `json:"depth"`
	IsRoot       bool   `json:"root"`
	SymptomCount int    `json:"symptoms"`
	Reason       string `json:"reason,omitempty"`
}

// NewCauseRow returns the row for candidate.
func NewCauseRow(c *catalog.Catalog, candidate incident.RootCauseCandidate) CauseRow {
	row := CauseRow{c.BuildSummary(candidate.Node), candidate.Depth, candidate.IsRoot, candidate.SymptomCount, DescribeFailure(c, candidate.Node)}
	row.Health = candidate.Health
	if row.Reason == "" && candidate.NewerInput != model.NoNode {
		row.Reason = fmt.Sprintf("%s older than its input %s", textformat.FormatDuration(c.Graph.UpdatedAt(candidate.NewerInput).Sub(row.UpdatedAt)), c.Name(candidate.NewerInput))
	}
	return row
}

// CauseDocument is the JSON document of a root cause analysis.
type CauseDocument struct {
	catalog.ResultList[CauseRow]
	SummaryLine     string     `json:"headline"`
	Caveats         []string   `json:"caveats,omitempty"`
	UpstreamCount   int        `json:"upstream"`
	UncheckedCount  int        `json:"unchecked"`
	SharedAncestors []CauseRow `json:"shared"`
}

// NewCauseDocument returns the document for causes with up to limit candidates, or all if limit is zero.
func NewCauseDocument(c *catalog.Catalog, causes *incident.CauseAnalysis, limit int) CauseDocument {
	newRow := func(candidate incident.RootCauseCandidate) CauseRow { return NewCauseRow(c, candidate) }
	return CauseDocument{
		TotalCount: len(causes.Candidates), Results: sliceutil.Map(sliceutil.Head(causes.Candidates, limit), newRow),
		SummaryLine: FormatCauseSummaryLine(causes), Caveats: ListCauseCaveats(causes),
		UpstreamCount: causes.UpstreamCount, UncheckedCount: causes.UncheckedCount, SharedAncestors: sliceutil.Map(causes.SharedAncestors, newRow),
	}
}
