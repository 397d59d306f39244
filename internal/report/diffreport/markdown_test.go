package diffreport

import (
	"fmt"
	"strings"
	"testing"

	"riffle/internal/analysis/diff"
)

func TestFormatMarkdownCountsOmittedChanges(t *testing.T) {
	d := &diff.Diff{}
	for i := range 5000 {
		d.Modifications = append(d.Modifications, diff.Change{
			Name: fmt.Sprint("trips", i), Kind: "table", Action: diff.ActionChanged, IsBreaking: i == 4999,
			Deltas: []diff.Delta{{Subject: diff.DeltaSQL, Patch: "@@ -1 +1 @@\n-a\n+```b\n"}},
		})
	}
	comment := FormatMarkdown(d, MaxCommentBytes)
	omitted := fmt.Sprintf("%d,%03d changed nodes and the SQL of", (5000-strings.Count(comment, "- **"))/1000, (5000-strings.Count(comment, "- **"))%1000)
	if len(comment) > MaxCommentBytes || !strings.Contains(comment, "trips4999") || !strings.Contains(comment, omitted) {
		t.Errorf("%d bytes, ending %q", len(comment), comment[len(comment)-200:])
	}
	d.Modifications = d.Modifications[:1]
	comment = FormatMarkdown(d, MaxCommentBytes)
	if !strings.Contains(comment, "\n``````diff\n") || strings.Contains(comment, "Left out") {
		t.Errorf("got %s", comment)
	}
}
