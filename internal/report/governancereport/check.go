package governancereport

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"strings"

	"riffle/internal/analysis/governance"
	"riffle/internal/analysis/governance/rules"
	"riffle/internal/catalog"
	"riffle/internal/report"
	"riffle/internal/sliceutil"
	"riffle/internal/textformat"
)

// CheckDocument is the result of `riffle check`.
type CheckDocument struct {
	report.StreamedList
	Report *rules.Report

	listedFindings    []rules.Finding
	limit             int
	showsOnlyOutcomes bool
}

// NewCheckDocument returns a document with up to limit findings of each rule, or all if limit is zero. If showsOnlyOutcomes
// is set it has no findings.
func NewCheckDocument(c *catalog.Catalog, checkReport *rules.Report, limit int, showsOnlyOutcomes bool) CheckDocument {
	document := CheckDocument{Report: checkReport, limit: limit, showsOnlyOutcomes: showsOnlyOutcomes}
	for _, outcome := range checkReport.Outcomes {
		if !showsOnlyOutcomes {
			document.listedFindings = append(document.listedFindings, sliceutil.Head(checkReport.ListFindings(outcome), limit)...)
		}
	}
	header := struct {
		*rules.Report
		Total int `json:"total"`
	}{checkReport, len(checkReport.Findings)}
	document.StreamedList = streamFindings(c, header, document.listedFindings)
	return document
}

func streamFindings[Head any](c *catalog.Catalog, header Head, findings []rules.Finding) report.StreamedList {
	return report.NewStreamedList(header, "findings", findings, func(finding rules.Finding) findingRow { return newFindingRow(c, finding) })
}

// PrintCheck writes the findings of a check, or only the outcome of each rule.
func PrintCheck(p *report.Printer, c *catalog.Catalog, document CheckDocument) error {
	checkReport := document.Report
	defer p.PrintCaveats(ListCheckCaveats(checkReport)...)
	switch {
	case p.IsJSON():
		return p.PrintStreamed(document.StreamedList, report.Table{})
	case document.showsOnlyOutcomes:
		return p.PrintTable(NewOutcomeTable(checkReport.Outcomes))
	case p.IsInteractive():
		return writeFindingsByRule(p.Out, c, checkReport, document.limit)
	}
	if rulesWithoutData := checkReport.ListRulesWithStatus(rules.StatusNoData); len(rulesWithoutData) > 0 {
		defer p.PrintNotice("No data to judge: %s.", strings.Join(rulesWithoutData, ", "))
	}
	defer p.PrintNotice("%s.", FormatCheckSummaryLine(checkReport))
	defer p.NotifyOmitted(len(document.listedFindings), len(checkReport.Findings))
	return p.PrintTable(NewFindingTable(c, document.listedFindings))
}

// writeFindingsByRule writes each failed rule with up to limit findings, and then the outcome of every rule.
func writeFindingsByRule(out io.Writer, c *catalog.Catalog, checkReport *rules.Report, limit int) error {
	w := bufio.NewWriter(out)
	for _, outcome := range checkReport.Outcomes {
		if outcome.Status != rules.StatusFailed {
			continue
		}
		fmt.Fprintf(w, "%s (%s): %s\n", outcome.Name, outcome.Severity, outcome.Requirement)
		listed := sliceutil.Head(checkReport.ListFindings(outcome), limit)
		for _, finding := range listed {
			fmt.Fprintf(w, "  %s\n", textformat.SanitizeLine(c.FormatRef(catalog.Ref(finding.ColumnRef))+" "+finding.Message))
		}
		if omittedCount := outcome.FindingCount - len(listed); omittedCount > 0 {
			fmt.Fprintf(w, "  and %s more; --rule %s --limit 0 lists all\n", textformat.FormatCount(omittedCount), outcome.Name)
		}
		fmt.Fprintln(w)
	}
	err := NewOutcomeTable(checkReport.Outcomes).WriteAligned(w)
	fmt.Fprintf(w, "\n%s\n", FormatCheckSummaryLine(checkReport))
	return cmp.Or(err, w.Flush())
}

// WriteBaseline writes a baseline that accepts every finding to path, and reports how many findings that is.
func WriteBaseline(p *report.Printer, c *catalog.Catalog, checkReport *rules.Report, path string) error {
	err := p.WriteOutput(path, governance.NewBaseline(c, checkReport).Write)
	if err != nil || path == "-" {
		return err
	} else if p.IsJSON() {
		return p.PrintStreamed(streamFindings(c, map[string]int{"accepted": len(checkReport.Findings)}, nil), report.Table{})
	}
	p.PrintNotice("%s now accepts %s.", path, textformat.FormatQuantity(len(checkReport.Findings), "finding"))
	return nil
}
