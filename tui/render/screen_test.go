package render

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	vt "charm.land/cvt"
	"github.com/charmbracelet/colorprofile"

	"riffle/themes"
)

// dumpCells returns the cells of terminal as text, omitting styles that are invisible on a space.
func dumpCells(terminal *vt.Emulator) string {
	var text strings.Builder
	for y := range terminal.Height() {
		for x := range terminal.Width() {
			cell := terminal.CellAt(x, y)
			text.WriteString(cell.Content)
			if cell.Content != " " || cell.Style.Bg != nil || strings.Contains(cell.Style.String(), "[7") {
				text.WriteString(cell.Style.String())
			}
		}
		text.WriteByte('\n')
	}
	return text.String()
}

func TestUpdateMatchesFullRepaint(t *testing.T) {
	const width, height = 40, 12
	theme, _ := themes.Loader{}.Load(themes.DarkTheme)
	painter := NewPainter(theme, colorprofile.ANSI256, false)
	words := []string{"a", "orders", " ", "              ", "├─", "é", "日本", "▇▇", "m"}
	for seed := range uint64(10) {
		random := rand.New(rand.NewPCG(seed, 0))
		newLine := func() (line Line) {
			for range random.IntN(12) {
				line = line.Add([]Style{StylePlain, StylePlain, StyleMuted, StyleTitle, StyleCursor}[random.IntN(5)], words[random.IntN(len(words))])
			}
			return line.Fit(width)
		}
		var screen Screen
		lines, updated, repainted := make([]Line, height), vt.NewEmulator(width, height), vt.NewEmulator(width, height)
		for range 30 {
			from := random.IntN(4)
			part, offset := lines[from:height-random.IntN(3)], random.IntN(6)
			copy(part, slices.Concat(part[offset:], part[:offset]))
			for range random.IntN(4) {
				y := random.IntN(height)
				lines[y] = lines[y].Cut(0, random.IntN(width)).Join(newLine()).Fit(width)
			}
			frame := painter.Paint(lines)
			_, _ = updated.Write(screen.Update(frame))
			_, _ = repainted.WriteString("\x1b[2J\x1b[H" + strings.ReplaceAll(frame, "\n", "\r\n"))
			if got, expected := dumpCells(updated), dumpCells(repainted); got != expected {
				t.Fatalf("seed %d: got\n%s\nexpected\n%s", seed, got, expected)
			}
		}
	}
}

func TestUpdateWritesOnlyChangedCells(t *testing.T) {
	var screen Screen
	frame := func(footer string, letters ...string) string {
		for i := range letters {
			letters[i] = strings.Repeat(letters[i], 20)
		}
		return "head\n" + strings.Join(letters, "\n") + "\n" + footer
	}
	screen.Update(frame("foot", "a", "b", "c", "d"))
	for _, step := range [][2]string{
		{frame("foot", "a", "b", "c", "d"), ""},
		{frame("fool", "a", "b", "c", "d"), "\x1b[6;4Hl"},
		{frame("fool", "b", "c", "d", "e"), "\x1b[2;5r\x1b[2H\x1b[M\x1b[r\x1b[5;1H" + strings.Repeat("e", 20)},
	} {
		if got := string(screen.Update(step[0])); got != step[1] {
			t.Errorf("got %q, expected %q", got, step[1])
		}
	}
}
