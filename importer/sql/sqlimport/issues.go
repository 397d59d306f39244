package sqlimport

import (
	"fmt"

	"riffle/importer/sql/lineage"
	"riffle/model"
)

// IndexIssuesByTarget returns a function that looks up the issues of the statements that write a table. If those
// statements have none, the cause is in an intermediate or renamed table, so it returns all issues of script.
func IndexIssuesByTarget(script lineage.Script) func(lineage.Table) []lineage.Issue {
	key := func(table lineage.Table) string { return fmt.Sprint([]model.NamePart(table.Name)) }
	issues := map[string][]lineage.Issue{}
	for _, statement := range script.Statements {
		for i := 0; len(statement.Issues) > 0 && i < len(statement.Writes); i++ {
			targetKey := key(statement.Writes[i].Table)
			issues[targetKey] = append(issues[targetKey], statement.Issues...)
		}
	}
	return func(table lineage.Table) []lineage.Issue {
		if targetIssues := issues[key(table)]; targetIssues != nil {
			return targetIssues
		}
		return script.Issues
	}
}

// AddUnresolvedIssues appends the reasons of issues to node.Details.UnresolvedReasons, without duplicates.
func AddUnresolvedIssues(node *model.Node, issues []lineage.Issue) {
	if len(issues) == 0 {
		return
	}
	details, seen := node.DetailsOrZero(), map[string]bool{}
	for _, reason := range details.UnresolvedReasons {
		seen[reason] = true
	}
	for _, issue := range issues {
		if !seen[issue.Reason] {
			seen[issue.Reason], details.UnresolvedReasons = true, append(details.UnresolvedReasons, issue.Reason)
		}
	}
	node.Details = &details
}

// AddSkips records each of issues as a model.Skip, with one skip reason for each kind of issue.
func AddSkips(b *model.Builder, issues []lineage.Issue, locate LineLocator) {
	for _, issue := range issues {
		b.AddSkip(model.Skip{Location: locate(issue.Line), Reason: FormatSkipReason(issue.Kind), Text: issue.Reason})
	}
}

// FormatSkipReason returns the model.Skip reason for kind.
func FormatSkipReason(kind lineage.IssueKind) string {
	switch kind {
	case lineage.SyntaxError:
		return "SQL that could not be parsed"
	case lineage.DynamicSQL:
		return "SQL that is made at run time, or a call of a procedure"
	case lineage.UnresolvedTable:
		return "a table in SQL that could not be worked out"
	case lineage.UnresolvedColumn:
		return "a column in SQL whose source could not be worked out"
	default:
		return "a part of some SQL"
	}
}

// AddUnresolvedReason records a reason why the inputs of node may be incomplete.
func AddUnresolvedReason(node *model.Node, reason string) {
	AddUnresolvedIssues(node, []lineage.Issue{{Reason: reason}})
}
