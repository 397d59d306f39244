package pagereport

import (
	"cmp"
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/charmbracelet/x/ansi"

	"riffle/internal/report"
	"riffle/internal/textformat"
	"riffle/model"
)

// PrintPage writes a page as text.
func PrintPage(out *report.Printer, page PageWithRankReasons, now time.Time) error {
	p := page.Page
	w := report.NewPageWriter(out.Out)
	w.WriteLine(p.Name + "  (" + strings.Join(append([]string{string(p.Kind)}, report.ListBadges(&p.Summary)...), ", ") + ")")
	if p.Description != "" {
		fmt.Fprintln(w, textformat.SanitizeText(p.Description))
	}
	w.WriteLine()
	for _, field := range p.ListFields(now) {
		if field.Node != nil {
			field.Text = field.Node.Name + "  " + field.Text
		}
		w.WriteLine(field.Label, field.Text)
	}
	if p.Kind != model.KindUser && p.Kind != model.KindGroup {
		w.WriteLine("usage", report.DescribeUsage(p.Usage))
	}
	if p.Kind != model.KindUser && p.Kind != model.KindGroup || p.UpstreamCount+p.DownstreamCount > 0 {
		w.WriteLine("lineage", fmt.Sprintf("%s directly upstream, %s directly downstream", textformat.FormatCount(p.UpstreamCount), textformat.FormatCount(p.DownstreamCount)))
	}
	printLinks(w, p)
	if p.IsPartial {
		w.WriteLine("unread", "it has more edges than were read, so the lists and counts above may be short")
	}
	w.WriteLine("rank", report.DescribeRankPosition(p.RankPosition, p.Kind))
	for _, reason := range page.RankReasons {
		w.WriteLine("", fmt.Sprintf("%d%% %s", reason.Percent, reason.Text))
	}
	w.WriteLine("id", string(p.ID))
	w.WriteLine("uuid", p.UUID.String())
	if len(p.Aliases) > 0 {
		w.WriteLine("aliases", strings.Join(p.Aliases, ", "))
	}
	w.WriteLine("sources", strings.Join(p.Sources, ", "))
	printSections(w, p)
	printDataProfile(w, p, page.Column, out.UseASCII)
	return w.Flush()
}

func printLinks(w report.PageWriter, p *Page) {
	writeList := func(label string, names []string, total int) {
		if omittedCount := total - len(names); omittedCount > 0 {
			names = append(names, "and "+textformat.FormatCount(omittedCount)+" more")
		}
		if total > 0 {
			w.WriteLine(label, strings.Join(names, ", "))
		}
	}
	var names []string
	for _, consumer := range p.Usage.TopConsumers {
		names = append(names, fmt.Sprintf("%s (%s)", consumer.Name, textformat.FormatCount(consumer.Count)))
	}
	writeList("used by", names, p.Usage.ConsumerCount)
	for _, relation := range p.Relations {
		names = nil
		for _, node := range relation.TopNodes {
			names = append(names, node.Name)
		}
		writeList(relation.Label, names, relation.TotalCount)
	}
}

func printModules(w report.PageWriter, title string, modules []Module) {
	if len(modules) > 0 {
		w.StartSection(title)
	}
	for _, module := range modules {
		w.WriteLine("  "+module.Name, cmp.Or(module.Role, string(module.Kind)))
	}
}

func printSections(w report.PageWriter, p *Page) {
	if p.Product != nil {
		printModules(w, "Inputs", p.Product.Inputs)
		printModules(w, "Modules", p.Product.Modules)
		printModules(w, "Outputs", p.Product.Outputs)
	}
	if len(p.Columns) > 0 {
		w.StartSection("Columns")
	}
	for _, column := range p.Columns {
		if len(column.Tags) > 0 {
			column.Description = "[" + strings.Join(column.Tags, ", ") + "] " + column.Description
		}
		fmt.Fprintf(w, "  %s\t%s\t%s\n", textformat.SanitizeLine(column.Name), textformat.SanitizeLine(column.Type), textformat.SanitizeLine(column.Description))
	}
	if len(p.Comments) > 0 {
		w.StartSection("Comments")
	}
	for _, comment := range p.Comments {
		w.WriteLine("  " + strings.TrimSuffix(comment.AuthorName+", "+textformat.FormatTimestamp(comment.CreatedAt)+", on "+comment.Column, ", on "))
		fmt.Fprintln(w, "    "+strings.Join(textformat.SanitizeLines(comment.Text), "\n    "))
	}
	if len(p.Tests) > 0 {
		w.StartSection("Tests")
	}
	for _, test := range p.Tests {
		w.WriteLine("  "+test.Status.DisplayName(), test.Name+"  "+test.Message)
	}
	if len(p.Joins) > 0 {
		w.StartSection("Common joins")
	}
	for _, join := range p.Joins {
		w.WriteLine("  "+textformat.FormatCount(join.Count)+"×", join.Column+" = "+join.Table.DefaultName()+"."+join.TableColumn)
	}
	if len(p.Queries) > 0 {
		w.StartSection("Common queries")
	}
	for _, query := range p.Queries {
		w.WriteLine("  "+textformat.FormatCount(query.Count)+"×", query.SQL)
	}
	if code := p.FindCode(); code != "" {
		w.StartSection("SQL")
		fmt.Fprintln(w, "  "+strings.Join(textformat.SanitizeLines(strings.TrimSpace(code)), "\n  "))
	}
}

// printDataProfile writes the data profile of the table: of every column, or only of selectedColumn if that is not empty.
func printDataProfile(w report.PageWriter, p *Page, selectedColumn string, useASCII bool) {
	const barWidth, cellWidth = 24, 40
	if p.Profile == nil {
		return
	}
	block := "▇"
	if useASCII {
		block = "#"
	}
	hasTitle := false
	for _, column := range p.Columns {
		summary := p.DescribeDistribution(column.Name)
		if summary == "" || selectedColumn != "" && !strings.EqualFold(selectedColumn, column.Name) {
			continue
		}
		if !hasTitle {
			hasTitle = true
			w.StartSection("Values")
		}
		w.WriteLine("  " + column.Name + ": " + summary)
		for _, bar := range p.BuildHistogram(column.Name) {
			w.WriteLine("    "+ansi.Truncate(textformat.SanitizeLine(bar.Label), cellWidth, "…"), bar.Count, bar.Percentage, strings.Repeat(block, int(math.Ceil(bar.RelativeLength*barWidth))))
		}
	}
	sample := p.Profile.Sample
	if len(sample.Rows) == 0 || selectedColumn != "" {
		return
	}
	w.StartSection("Sample")
	printRow := func(cells []string) {
		for i := range cells {
			cells[i] = ansi.Truncate(textformat.SanitizeLine(cells[i]), cellWidth, "…")
		}
		fmt.Fprintln(w, "  "+strings.Join(cells, "\t"))
	}
	printRow(sample.Columns)
	for i := range sample.Rows {
		printRow(sample.FormatRow(i))
	}
}
