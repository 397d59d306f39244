// Package writebackreport prints the result of writing descriptions back to a database.
package writebackreport

import (
	"fmt"
	"strings"

	"riffle/internal/notes/writeback"
	"riffle/internal/report"
	"riffle/internal/textformat"
)

// PrintPush writes plan as a SQL script. appliedCount is the number of its statements that were executed.
func PrintPush(out *report.Printer, plan *writeback.PushPlan, appliedCount int, isDryRun bool) error {
	if out.IsJSON() {
		return out.PrintJSON(struct {
			*writeback.PushPlan
			AppliedCount int `json:"applied"`
		}{plan, appliedCount})
	}
	if err := out.PrintText(formatScript(plan)); err != nil {
		return err
	}
	for _, statement := range plan.SkippedSteps {
		out.PrintNotice("Skipped %s: %s.", textformat.SanitizeLine(statement.Label()), statement.Reason)
	}
	if plan.OtherLocationCount > 0 {
		out.PrintNotice("Left out: %s of tables on another platform, host or environment.", textformat.FormatQuantity(plan.OtherLocationCount, "description"))
	}
	if plan.UpToDateCount > 0 {
		out.PrintNotice("The database already has %s.", textformat.FormatQuantity(plan.UpToDateCount, "description"))
	}
	switch {
	case len(plan.Statements) == 0:
		out.PrintNotice("There is nothing to push.")
	case isDryRun:
		out.PrintNotice("Nothing was changed; --apply writes %s.", textformat.FormatQuantity(len(plan.Statements), "description"))
	case appliedCount > 0:
		out.PrintNotice("Wrote %s.", textformat.FormatQuantity(appliedCount, "description"))
	}
	return nil
}

func formatScript(plan *writeback.PushPlan) string {
	if len(plan.Statements) == 0 {
		return ""
	}
	var script strings.Builder
	for _, sql := range plan.SetupStatements {
		script.WriteString(sql + ";\n")
	}
	for _, statement := range plan.Statements {
		fmt.Fprintf(&script, "-- %s\n%s;\n", textformat.SanitizeLine(statement.Label()), statement.SQL)
	}
	return script.String()
}
