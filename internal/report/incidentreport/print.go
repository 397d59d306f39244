package incidentreport

import (
	"errors"
	"fmt"

	"riffle/internal/analysis/incident"
	"riffle/internal/catalog"
	"riffle/internal/report"
	"riffle/internal/textformat"
)

// PrintImpact writes the listed rows of an impact as a table.
func PrintImpact(p *report.Printer, impact *incident.Impact, list catalog.ResultList[ImpactRow]) error {
	p.PrintHeading(FormatImpactSummaryLine(impact))
	defer p.PrintCaveats(ListImpactCaveats(impact)...)
	if !impact.HasUsageData && !p.IsInteractive() {
		p.PrintNotice("There is no usage data for these, so people are unknown and the order is by rank.")
	}
	defer p.NotifyOmitted(list.Counts())
	return p.PrintTable(NewImpactTable(list.Results))
}

// PrintAudience writes a table of the people to notify of impact.
func PrintAudience(p *report.Printer, c *catalog.Catalog, impact *incident.Impact) error {
	p.PrintHeading(FormatImpactSummaryLine(impact))
	defer p.PrintCaveats(ListImpactCaveats(impact)...)
	if len(impact.UnownedNodes) > 0 {
		defer p.PrintNotice("No owner is known for %s.", textformat.FormatQuantity(len(impact.UnownedNodes), "node"))
	}
	resourceLimit := 0
	if p.IsInteractive() {
		resourceLimit = 3
	}
	return p.PrintTable(NewAudienceTable(c, &impact.Audience, resourceLimit))
}

// PrintNote writes an incident note as text or Markdown, or as JSON with both.
func PrintNote(p *report.Printer, note *Note) error {
	switch p.Format {
	case report.FormatJSON:
		return p.PrintJSON(map[string]string{"markdown": note.FormatMarkdown(), "text": note.FormatText()})
	case report.FormatCSV:
		return catalog.RequestErrorf("--note cannot be written as CSV: use --format text or markdown, or --tell for CSV")
	case report.FormatMarkdown:
		return p.PrintText(note.FormatMarkdown())
	}
	return p.PrintText(note.FormatText())
}

// PrintCauses writes the root cause candidates. If withShared is set, a terminal also gets the shared ancestors.
func PrintCauses(p *report.Printer, document CauseDocument, withShared bool) error {
	p.PrintHeading(document.SummaryLine)
	defer p.PrintCaveats(document.Caveats...)
	defer p.NotifyOmitted(document.Counts())
	if err := p.PrintList(document, NewCauseTable(document.Results)); err != nil || !withShared || len(document.SharedAncestors) == 0 || !p.IsInteractive() {
		return err
	}
	fmt.Fprint(p.Out, "\nShared by all, nearest first:\n\n")
	return p.PrintTable(NewCauseTable(document.SharedAncestors))
}

// PrintPaths writes the shortest path between ends. A terminal also gets the alternatives.
func PrintPaths(p *report.Printer, ends catalog.PathSelection, document PathDocument) error {
	switch c := ends.Catalog; {
	case document.IsTruncated || document.IsReverseUnknown:
		p.PrintCaveats(fmt.Sprintf("The search stopped at its budget of %s; raise --budget. So far: %s.", textformat.FormatQuantity(c.Backend.Info().NodeBudget, "node"), document.SummaryLine))
	case document.HasOnlyReversePath:
		p.PrintCaveats(fmt.Sprintf("There is no path that way, but there is one from %s to %s.", c.FormatRef(ends.To), c.FormatRef(ends.From)))
	case document.TotalCount == 0:
		p.PrintCaveats("No path is known, either way.")
	default:
		p.PrintHeading(document.SummaryLine)
	}
	if err := p.PrintList(document, NewPathTable(document.Results)); err != nil || !p.IsInteractive() {
		return err
	}
	for i, route := range document.Alternatives {
		fmt.Fprintf(p.Out, "\nAlternative %d, of %s:\n", i+1, textformat.FormatQuantity(len(route)-1, "step"))
		if err := p.PrintTable(NewPathTable(route)); err != nil {
			return err
		}
	}
	return nil
}

// PrintRerunPlan writes the stages of plan, which document describes, or its dbt selector.
func PrintRerunPlan(p *report.Printer, c *catalog.Catalog, plan *incident.RerunPlan, document RerunDocument) error {
	if p.Format == report.FormatDbt {
		if document.DbtSelector == "" { // dbt can read an empty selector as "select everything"
			return errors.New("--format dbt has nothing to select: no node to rerun is a dbt model, seed, snapshot or source")
		}
		return p.PrintText(document.DbtSelector + "\n")
	}
	p.PrintHeading(FormatRerunSummaryLine(plan))
	defer p.PrintCaveats(describeCycles(c, plan)...)
	return p.PrintList(document, NewStageTable(document.Stages))
}
