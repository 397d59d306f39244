package incidentreport

import (
	"cmp"
	"fmt"

	"riffle/internal/analysis/incident"
	"riffle/internal/catalog"
	"riffle/internal/report"
	"riffle/internal/sliceutil"
	"riffle/internal/textformat"
	"riffle/model"
	"riffle/model/parallel"
)

// FormatRerunSummaryLine summarizes plan: "14 nodes in 5 waves; 1 cycle".
func FormatRerunSummaryLine(plan *incident.RerunPlan) string {
	text := fmt.Sprintf("%s in %s", textformat.FormatQuantity(plan.Len(), "node"), textformat.FormatQuantity(len(plan.Stages), "wave"))
	if len(plan.Cycles) > 0 {
		text += "; " + textformat.FormatQuantity(len(plan.Cycles), "cycle")
	}
	return text
}

// RerunRow is the JSON row of a node to rerun.
type RerunRow struct {
	catalog.Summary
	Jobs        []string `json:"jobs,omitempty"` // the jobs that write the node
	CycleNumber int      `json:"cycle,omitempty"`
	IsAdded     bool     `json:"added,omitempty"`
	Note        string   `json:"note,omitempty"`
}

// NewRerunRow returns the row for rerun.
func NewRerunRow(c *catalog.Catalog, rerun incident.RerunEntry) RerunRow {
	var notes []string
	if rerun.CycleNumber > 0 {
		notes = append(notes, "is in cycle "+textformat.FormatCount(rerun.CycleNumber))
	}
	switch {
	case rerun.IsInsertSkipped:
		notes = append(notes, "deletes from "+c.Name(rerun.DeletesFrom)+", whose insert is not rerun")
	case rerun.DeletesFrom != model.NoNode:
		notes = append(notes, "deletes from "+c.Name(rerun.DeletesFrom)+" first")
	case rerun.IsAddedForRewrite:
		notes = append(notes, "inserts after a delete")
	}
	if rerun.IsAddedForRewrite {
		notes = append(notes, "is not downstream")
	}
	return RerunRow{c.BuildSummary(rerun.Node), sliceutil.Map(incident.ListWriterJobs(c, rerun.Node), c.Name), rerun.CycleNumber, rerun.IsAddedForRewrite, textformat.JoinWithAnd(notes)}
}

// RerunDocument is the JSON document of a rerun plan.
type RerunDocument struct {
	Stages      [][]RerunRow        `json:"waves"`
	Total       int                 `json:"total"`
	Cycles      [][]catalog.Summary `json:"cycles"`
	DbtSelector string              `json:"selector,omitempty" doc:"A value for the --select of dbt"`
}

// NewRerunDocument returns the document for up to limit nodes of plan from offset, or for all from there if limit is zero.
// Every stage keeps its index, and has those of its nodes that are in the range.
func NewRerunDocument(c *catalog.Catalog, plan *incident.RerunPlan, offset, limit int) RerunDocument {
	from, to := offset, offset+cmp.Or(limit, plan.Len())
	stages := sliceutil.Map(plan.Stages, func(stage []incident.RerunEntry) []RerunRow {
		end := min(max(to, 0), len(stage))
		listed := stage[min(max(from, 0), end):end]
		from, to = from-len(stage), to-len(stage)
		return parallel.Map(listed, func(rerun incident.RerunEntry) RerunRow { return NewRerunRow(c, rerun) })
	})
	return RerunDocument{stages, plan.Len(), sliceutil.Map(plan.Cycles, c.ListSummaries), incident.BuildDbtSelector(c, plan)}
}

// Counts returns how many nodes the stages hold, and how many there are in all.
func (d RerunDocument) Counts() (rowCount, total int) {
	for _, stage := range d.Stages {
		rowCount += len(stage)
	}
	return rowCount, d.Total
}

// describeCycles returns one sentence for each cycle of plan.
func describeCycles(c *catalog.Catalog, plan *incident.RerunPlan) []string {
	const maxNames = 10
	sentences := make([]string, len(plan.Cycles))
	for i, cycle := range plan.Cycles {
		sentences[i] = "Cycle " + report.FormatNumber(i+1) + ": " + textformat.JoinTruncated(cycle, maxNames, c.Name) + "."
	}
	return sentences
}
