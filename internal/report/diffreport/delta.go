package diffreport

import (
	"cmp"
	"fmt"
	"strings"

	"riffle/internal/analysis/diff"
	"riffle/internal/report"
	"riffle/internal/textformat"
	"riffle/model"
)

// FormatActionSign returns "+" for an addition, "-" for a removal, and otherwise "~".
func FormatActionSign(action diff.ChangeAction) string {
	switch action {
	case diff.ActionAdded:
		return "+"
	case diff.ActionRemoved:
		return "-"
	}
	return "~"
}

// DescribeDelta describes delta, without its readers and its patch.
func DescribeDelta(delta diff.Delta) string {
	subject := delta.Subject
	switch subject {
	case diff.DeltaNode:
		return string(delta.Action)
	case diff.DeltaSQL:
		return fmt.Sprintf("SQL changed: +%d -%d lines", strings.Count(delta.Patch, "\n+"), strings.Count(delta.Patch, "\n-"))
	case diff.DeltaDescription:
		return "description changed"
	case diff.DeltaMerge:
		return "merged with " + delta.Name
	case diff.DeltaType:
		return fmt.Sprintf("column %s retyped: %s → %s", delta.Name, delta.OldValue, delta.NewValue)
	case string(model.RelOwns):
		subject = "owner"
	case string(model.RelCreated):
		subject = "creator"
	case string(model.RelPartOf):
		subject = "container"
	case string(model.RelMemberOf):
		subject = "team"
	}
	text := strings.TrimSpace(subject+" "+delta.Name) + " " + string(delta.Action)
	if delta.Action == diff.ActionChanged {
		return text + ": " + cmp.Or(delta.OldValue, "none") + " → " + cmp.Or(delta.NewValue, "none")
	} else if delta.OldValue+delta.NewValue != "" {
		return text + " (" + delta.OldValue + delta.NewValue + ")"
	}
	return text
}

// DescribeReaders names the nodes that still read what delta removed or retyped, or returns "".
func DescribeReaders(delta diff.Delta) string {
	const maxNames = 5
	var certainReaders, possibleReaders []diff.BrokenReader
	for _, reader := range delta.Readers {
		if reader.IsUncertain {
			possibleReaders = append(possibleReaders, reader)
		} else {
			certainReaders = append(certainReaders, reader)
		}
	}
	getName := func(reader diff.BrokenReader) string { return reader.Name }
	var parts []string
	if len(certainReaders) > 0 {
		parts = append(parts, "still read by "+report.JoinFirstItems(certainReaders, maxNames, getName))
	}
	if len(possibleReaders) > 0 {
		parts = append(parts, "may be read by "+report.JoinFirstItems(possibleReaders, maxNames, getName)+", whose column lineage is unknown")
	}
	return strings.Join(parts, "; ")
}

// describeDeltaWithReaders joins DescribeDelta and DescribeReaders.
func describeDeltaWithReaders(delta diff.Delta) string {
	return strings.TrimSuffix(DescribeDelta(delta)+"; "+DescribeReaders(delta), "; ")
}

func splitPatchLines(delta diff.Delta) []string {
	return textformat.SanitizeLines(strings.TrimSuffix(delta.Patch, "\n"))
}
