package ingestreport

import (
	"fmt"
	"strings"

	"riffle/internal/ingest"
	"riffle/internal/report"
)

// PrintScriptLineage writes the tables and columns that a SQL script reads and writes.
func PrintScriptLineage(out *report.Printer, script *ingest.ParseResult) error {
	if out.IsJSON() {
		return out.PrintJSON(script)
	}
	w := report.NewPageWriter(out.Out)
	w.WriteLine("reads", joinTableNames(script.Sources))
	w.WriteLine("writes", joinTableNames(script.Targets))
	writeEdges(w, "Tables", script.Edges)
	writeEdges(w, "Columns", script.Columns)
	writeEdges(w, "Columns that filter, join or group", script.IndirectColumns)
	writeIssues(w, "Not understood, so tables may be missing", script.Unparsed)
	writeIssues(w, "Columns that are unknown; --schema FILE may settle them", script.Unresolved)
	return w.Flush()
}

func joinTableNames(names []string) string {
	if len(names) == 0 {
		return "nothing"
	}
	return strings.Join(names, ", ")
}

func writeEdges(w report.PageWriter, title string, edges [][2]string) {
	if len(edges) > 0 {
		w.StartSection(title)
	}
	for _, edge := range edges {
		w.WriteLine("  "+edge[0], "->", edge[1])
	}
}

func writeIssues(w report.PageWriter, title string, issues []ingest.ParseIssue) {
	if len(issues) > 0 {
		w.StartSection(title)
	}
	for _, issue := range issues {
		w.WriteLine(fmt.Sprintf("  line %d", issue.Line), issue.Reason)
	}
}
