package incidentreport

import (
	"fmt"

	"riffle/internal/analysis/incident"
	"riffle/internal/catalog"
	"riffle/internal/sliceutil"
	"riffle/internal/textformat"
)

// DescribeLoss returns the heading for the nodes that have loss.
func DescribeLoss(loss incident.InputLoss) string {
	if loss == incident.LossUnknown {
		return "cannot be known"
	}
	return "loses " + string(loss) + " of its inputs"
}

// FormatWhatIfSummaryLine summarizes whatIf: "3 lose all inputs, 12 lose some, 2 cannot be known".
func FormatWhatIfSummaryLine(whatIf *incident.WhatIfAnalysis) string {
	if len(whatIf.Effects) == 0 {
		return "nothing is known to read it"
	}
	describeCount := func(loss incident.InputLoss) string {
		if count := len(whatIf.FilterEffectsByLoss(loss)); count != 1 {
			return textformat.FormatCount(count) + " lose " + string(loss)
		}
		return "1 loses " + string(loss)
	}
	return fmt.Sprintf("%s inputs, %s, %s cannot be known", describeCount(incident.LossAll), describeCount(incident.LossSome), textformat.FormatCount(len(whatIf.FilterEffectsByLoss(incident.LossUnknown))))
}

// ListWhatIfCaveats returns sentences on which other nodes may be affected.
func ListWhatIfCaveats(whatIf *incident.WhatIfAnalysis) []string {
	if whatIf.UnresolvedCount == 0 {
		return nil
	}
	return []string{fmt.Sprintf("Some inputs of %s could not be worked out, and may include this.", textformat.FormatQuantity(whatIf.UnresolvedCount, "other node"))}
}

// EffectRow is the JSON row of a node that would lose inputs.
type EffectRow struct {
	catalog.LineageRow
	InputLoss   incident.InputLoss `json:"loses"`
	PeopleCount *int               `json:"people" doc:"Null where no source counts its use"`
}

// NewEffectRows returns a row for each of effects.
func NewEffectRows(c *catalog.Catalog, effects []incident.DropEffect) []EffectRow {
	rows := make([]EffectRow, len(effects))
	for i, row := range c.BuildLineageRows(sliceutil.Map(effects, func(e incident.DropEffect) catalog.LineageStep { return e.LineageStep })) {
		rows[i] = EffectRow{LineageRow: row, InputLoss: effects[i].Loss}
		if row.IsUsageKnown() {
			rows[i].PeopleCount = new(c.Graph.CountPeople(row.Node))
		}
	}
	return rows
}

// WhatIfDocument is the JSON document of a what-if analysis.
type WhatIfDocument struct {
	catalog.ResultList[EffectRow]
	SummaryLine string   `json:"headline"`
	Caveats     []string `json:"caveats,omitempty"`
}

// NewWhatIfDocument returns the document for whatIf with up to limit effects, or all if limit is zero.
func NewWhatIfDocument(c *catalog.Catalog, whatIf *incident.WhatIfAnalysis, limit int) WhatIfDocument {
	return WhatIfDocument{
		TotalCount: len(whatIf.Effects), Results: NewEffectRows(c, sliceutil.Head(whatIf.Effects, limit)),
		SummaryLine: FormatWhatIfSummaryLine(whatIf), Caveats: ListWhatIfCaveats(whatIf),
	}
}
