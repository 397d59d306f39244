package diff

import (
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"riffle/model"
)

// normalizeSourceSQL returns the source code of n, preferring the uncompiled form, with line endings and trailing whitespace
// normalized.
func normalizeSourceSQL(n *model.Node) string {
	code := n.Props.Text(model.PropRawSQL)
	if code == "" {
		code = n.Props.Text(model.PropSQL)
	}
	var normalized strings.Builder
	for line := range strings.Lines(strings.TrimSpace(code)) {
		normalized.WriteString(strings.TrimRight(line, " \t\r\n") + "\n")
	}
	return normalized.String()
}

func hasSQLChanged(old, current *model.Node) bool {
	oldSQL, newSQL := normalizeSourceSQL(old), normalizeSourceSQL(current)
	return oldSQL != newSQL && oldSQL != "" && newSQL != ""
}

func newSQLDelta(old, current *model.Node) Delta {
	patch := udiff.Unified("old", "new", normalizeSourceSQL(old), normalizeSourceSQL(current))
	return Delta{Subject: DeltaSQL, Action: ActionChanged, Patch: strings.TrimPrefix(patch, "--- old\n+++ new\n")}
}
