package diffreport

import (
	"bufio"
	"fmt"
	"io"
	"strings"

	"riffle/internal/analysis/diff"
	"riffle/internal/textformat"
)

// WriteText writes all of d as text, with the SQL patches if withSQL is set.
func WriteText(out io.Writer, d *diff.Diff, withSQL bool) error {
	w := bufio.NewWriter(out)
	fmt.Fprintln(w, capitalize(FormatSummaryLine(d))+".")
	for _, caveat := range ListCaveats(d) {
		fmt.Fprintln(w, caveat)
	}
	for _, group := range d.GroupChanges() {
		fmt.Fprintf(w, "\n%s\n", FormatGroupTitle(group))
		for _, change := range group.Changes {
			fmt.Fprintf(w, "%s %s  (%s)\n", FormatActionSign(change.Action), textformat.SanitizeLine(change.Name), textformat.SanitizeLine(change.Kind.DisplayName()))
			for _, delta := range change.Deltas {
				marker := " "
				if len(delta.Readers) > 0 {
					marker = "!"
				}
				fmt.Fprintf(w, "  %s %s\n", marker, textformat.SanitizeLine(describeDeltaWithReaders(delta)))
				if withSQL && delta.Patch != "" {
					fmt.Fprintf(w, "      %s\n", strings.Join(splitPatchLines(delta), "\n      "))
				}
			}
			if change.Impact != nil {
				fmt.Fprintf(w, "    impact: %s\n", textformat.SanitizeLine(DescribeChangeImpact(*change.Impact)))
			}
		}
	}
	return w.Flush()
}

func capitalize(text string) string { return strings.ToUpper(text[:1]) + text[1:] }
