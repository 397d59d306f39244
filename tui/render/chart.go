package render

import (
	"math"
	"slices"
	"strings"
)

// DrawChart draws values as a bar chart of height lines, top line first. A value at baseline has the smallest visible
// bar, and NaN has none.
func DrawChart(values []float64, baseline float64, height int) []Line {
	const levelsPerCell = 8
	blocks, maxValue := []rune(" ▁▂▃▄▅▆▇█"), baseline
	if known := slices.DeleteFunc(slices.Clone(values), math.IsNaN); len(known) > 0 {
		maxValue = slices.Max(known)
	}
	lines := make([]Line, height)
	for i := range lines {
		var cells strings.Builder
		for _, value := range values {
			filled := 0
			if fraction := (value/2 - baseline/2) / (maxValue/2 - baseline/2); fraction > 0 {
				filled = 1 + int(math.Round(fraction*float64(levelsPerCell*height-1)))
			} else if !math.IsNaN(value) {
				filled = 1
			}
			cells.WriteRune(blocks[max(0, min(levelsPerCell, filled-levelsPerCell*(height-1-i)))])
		}
		lines[i] = NewText(StyleBar, cells.String())
	}
	return lines
}
