package nodescreen

import (
	"riffle/internal/catalog"
	"riffle/tui/render"
	"riffle/tui/screen"
)

// Preview draws a summary of a node's page beside a list. It caches the page of the last node. The zero value is ready
// to use; reset it when the catalog changes.
type Preview struct{ page *PageScreen }

// Draw returns the preview of ref's node.
func (p *Preview) Draw(host screen.Host, ref catalog.Ref, width, height int) []render.Line {
	if p.page == nil || p.page.Node != ref.Node {
		p.page = NewPageScreen(host, ref)
	}
	return p.page.drawPreview(width, height)
}
