package tui

import (
	"fmt"

	"riffle/internal/catalog"
	"riffle/tui/render"
)

// ShowStatus implements screen.StatusReporter.
func (e *explorer) ShowStatus(format string, args ...any) {
	e.statusLine = render.NewText(render.StyleOK, fmt.Sprintf(format, args...))
}

// ShowWarning implements screen.StatusReporter.
func (e *explorer) ShowWarning(format string, args ...any) {
	for i, arg := range args {
		if err, ok := arg.(error); ok {
			args[i] = e.SanitizeError(err)
		}
	}
	e.statusLine = render.NewText(render.StyleWarn, fmt.Sprintf(format, args...))
}

// SanitizeError implements screen.StatusReporter.
func (e *explorer) SanitizeError(err error) error {
	if e.RemoteTerminal != nil {
		return catalog.SanitizeError(err)
	}
	return err
}

// ShowPathStatus implements screen.StatusReporter.
func (e *explorer) ShowPathStatus(prefix, path string) {
	e.ShowStatus("%s", prefix)
	e.statusLine = e.statusLine.Join(render.NewText(render.StylePlain, path).TruncateStart(e.width - e.statusLine.Width() - 2))
}

// ShowStatusLine implements screen.StatusReporter.
func (e *explorer) ShowStatusLine(line render.Line) { e.statusLine = line }
