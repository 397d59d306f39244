package diffreport

import (
	"fmt"
	"strings"

	"riffle/internal/analysis/diff"
	"riffle/internal/report"
	"riffle/internal/textformat"
)

// MaxCommentBytes is the maximum number of characters in a GitHub comment, and therefore a safe limit in bytes.
const MaxCommentBytes = 65536

// FormatMarkdown formats d as a pull request comment of at most maxBytes bytes. The changes come first, the most severe
// at the top, and the SQL patches fill the remaining space.
func FormatMarkdown(d *diff.Diff, maxBytes int) string {
	const reservedBytes = 400 // for the closing sentence that counts what is omitted
	var text strings.Builder
	text.WriteString("### Lineage: " + FormatSummaryLine(d) + "\n")
	for _, caveat := range ListCaveats(d) {
		text.WriteString("\n> " + caveat + "\n")
	}
	hasCapacityFor := func(addition string) bool { return text.Len()+len(addition) <= maxBytes-reservedBytes }
	var omissions []string
	var shownChanges []*diff.Change
	for _, group := range d.GroupChanges() {
		heading, remaining := fmt.Sprintf("\n#### %s (%s)\n\n", FormatGroupTitle(group), textformat.FormatCount(len(group.Changes))), group.Changes
		for ; len(remaining) > 0 && len(omissions) == 0; remaining = remaining[1:] {
			item := heading + formatMarkdownChange(remaining[0])
			if !hasCapacityFor(item) {
				break
			}
			text.WriteString(item)
			heading, shownChanges = "", append(shownChanges, remaining[0])
		}
		if len(remaining) > 0 {
			omissions = append(omissions, textformat.FormatQuantity(len(remaining), strings.ToLower(FormatGroupTitle(group))+" node"))
		}
	}
	omittedPatchCount := 0
	for _, change := range shownChanges {
		if patch := formatMarkdownPatch(change); hasCapacityFor(patch) {
			text.WriteString(patch)
		} else if patch != "" {
			omittedPatchCount++
		}
	}
	if omittedPatchCount > 0 {
		omissions = append(omissions, "the SQL of "+textformat.FormatQuantity(omittedPatchCount, "node"))
	}
	if len(omissions) > 0 {
		text.WriteString("\nLeft out, to fit a comment: " + textformat.JoinWithAnd(omissions) + ". `riffle diff` lists everything.\n")
	}
	return text.String()
}

// formatMarkdownChange formats change as a list item. Breaking deltas have a higher limit than the others.
func formatMarkdownChange(change *diff.Change) string {
	const maxDeltas = 20
	var text strings.Builder
	fmt.Fprintf(&text, "- **%s** (%s)", report.EscapeMarkdown(strings.TrimSpace(change.Name)), report.EscapeMarkdown(change.Kind.DisplayName()))
	if change.Impact != nil {
		text.WriteString(". Impact: " + report.EscapeMarkdown(DescribeChangeImpact(*change.Impact)))
	}
	omittedCount := 0
	for i, delta := range change.Deltas {
		switch {
		case len(delta.Readers) > 0 && i < 5*maxDeltas:
			text.WriteString("\n  - **Breaking:** " + report.EscapeMarkdown(describeDeltaWithReaders(delta)))
		case i < maxDeltas:
			text.WriteString("\n  - " + report.EscapeMarkdown(describeDeltaWithReaders(delta)))
		default:
			omittedCount++
		}
	}
	if omittedCount > 0 {
		text.WriteString("\n  - and " + textformat.FormatQuantity(omittedCount, "more change"))
	}
	return text.String() + "\n"
}

// formatMarkdownPatch formats the SQL patch of change as a collapsed block, or returns "" if it has none.
func formatMarkdownPatch(change *diff.Change) string {
	for _, delta := range change.Deltas {
		if delta.Patch == "" {
			continue
		}
		fence := "```"
		for strings.Contains(delta.Patch, fence) {
			fence += fence
		}
		// The name is outside <summary>, because Markdown escapes do not work inside it.
		return fmt.Sprintf("\nSQL of **%s**:\n\n<details><summary>%s</summary>\n\n%sdiff\n%s\n%[3]s\n\n</details>\n",
			report.EscapeMarkdown(strings.TrimSpace(change.Name)), strings.TrimPrefix(DescribeDelta(delta), "SQL changed: "), fence, strings.Join(splitPatchLines(delta), "\n"))
	}
	return ""
}
