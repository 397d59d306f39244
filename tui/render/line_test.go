package render

import (
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"
	"pgregory.net/rapid"
)

func TestLineOperationsPreserveWidth(t *testing.T) {
	text := rapid.Custom(func(t *rapid.T) string {
		return strings.Join(rapid.SliceOf(rapid.SampledFrom([]string{"a", "word", " ", "表", "👩‍🚀", "é", "\x1b[31m", "\t", "\xff"})).Draw(t, "pieces"), "")
	})
	rapid.Check(t, func(t *rapid.T) {
		line, width := NewText(StylePlain, text.Draw(t, "a")).Add(StyleMuted, text.Draw(t, "b")), rapid.IntRange(2, 30).Draw(t, "width")
		for _, resized := range []Line{line.Fit(width), line.TruncateStart(width).Fit(width), JustifyLine(line, line, width)} {
			if got := ansi.StringWidth(resized.String()); got != width || resized.Width() != width {
				t.Fatalf("%q is %d cells, not %d", resized, got, width)
			}
		}
		wrapped := ""
		for _, part := range line.Wrap(width) {
			wrapped += part.String()
			if part.Width() > width {
				t.Fatalf("%q is wider than %d", part, width)
			}
		}
		if spaceRemover := strings.NewReplacer(" ", ""); spaceRemover.Replace(wrapped) != spaceRemover.Replace(line.String()) {
			t.Fatalf("wrapping %q returned %q", line, wrapped)
		}
	})
}

func TestHighlightSQLPreservesText(t *testing.T) {
	const sql = "select 'a\n/* from\n */ t.select -- x"
	var lines []string
	for _, line := range HighlightSQL(sql) {
		lines = append(lines, line.String())
	}
	if got := strings.Join(lines, "\n"); got != sql {
		t.Errorf("got %q", got)
	}
}
