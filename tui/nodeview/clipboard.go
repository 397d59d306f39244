package nodeview

import (
	"strings"

	"riffle/internal/catalog"
	"riffle/internal/report/pagereport"
	"riffle/internal/textformat"
	"riffle/model"
	"riffle/tui/screen"
)

// FormatRefID returns the node ID of ref, followed by "#column" for a column.
func FormatRefID(host screen.Host, ref catalog.Ref) string {
	return strings.TrimSuffix(string(host.Catalog().BuildSummary(ref.Node).ID)+"#"+ref.Column, "#")
}

// CopyNames copies the host's target refs to the clipboard, one per line, as formatName formats them.
func CopyNames(host screen.Host, formatName func(catalog.Ref) string) {
	var names []string
	for _, ref := range host.ListTargetRefs() {
		names = append(names, textformat.SanitizeLine(formatName(ref))) // a newline would run a pasted name as a shell command
	}
	if len(names) == 1 {
		host.CopyToClipboard(names[0], names[0])
	} else {
		host.CopyToClipboard(textformat.FormatQuantity(len(names), "name"), strings.Join(names, "\n"))
	}
}

// CopyLink copies the URL of ref's node to the clipboard.
func CopyLink(host screen.Host, ref catalog.Ref) {
	if link := pagereport.NewPage(host.Catalog(), ref.Node).Props.Text(model.PropURL); link != "" {
		host.CopyToClipboard(link, textformat.SanitizeLine(link))
	} else {
		host.ShowWarning("No link is known for %s.", host.Catalog().Name(ref.Node))
	}
}
