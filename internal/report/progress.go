package report

import "strings"

// FormatProgressBar returns a bar such as "[===   ]", with width cells between the brackets. total must be positive,
// and at least completed.
func FormatProgressBar(completed, total int64, width int) string {
	filledWidth := int(int64(width) * completed / total)
	return "[" + strings.Repeat("=", filledWidth) + strings.Repeat(" ", width-filledWidth) + "]"
}
