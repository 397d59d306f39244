package textformat

import (
	"math"
	"slices"
)

// RenderSparkline returns one bar character for each value, scaled from baseline to the largest value.
func RenderSparkline(values []float64, baseline float64) string {
	if len(values) == 0 {
		return ""
	}
	bars, valueRange := []rune("▁▂▃▄▅▆▇█"), slices.Max(values)-baseline
	cells := make([]rune, len(values))
	for i, value := range values {
		cells[i] = bars[0]
		if fraction := (value - baseline) / valueRange; fraction > 0 && fraction <= 1 {
			cells[i] = bars[int(math.Ceil(fraction*float64(len(bars)-1)))]
		}
	}
	return string(cells)
}
