package nodescreen

import (
	"riffle/internal/catalog"
	"riffle/internal/report/pagereport"
	"riffle/internal/textformat"
	"riffle/tui/nodeview"
	"riffle/tui/render"
	"riffle/tui/widget"
)

// buildProductRows lists the parts of a data product in data flow order.
func (p *PageScreen) buildProductRows() widget.Rows {
	newModuleSection := func(title string, items []pagereport.Module) widget.Rows {
		return widget.NewSectionRows(title+"  "+textformat.FormatCount(len(items)), widget.Rows{Count: len(items), RowAt: func(i, width int) widget.Row {
			row := nodeview.NewNodeRow(items[i].Summary, nil, width)
			if items[i].Role != "" {
				row.RightLine = render.NewText(render.NewKindStyle(items[i].Kind), items[i].Role)
			}
			return row
		}})
	}
	newNeighborSection := func(title string, items []catalog.Summary) widget.Rows {
		return widget.NewSectionRows(title+"  "+textformat.FormatCount(len(items)), widget.Rows{Count: len(items), RowAt: func(i, width int) widget.Row { return nodeview.NewNodeRow(items[i], nil, width) }})
	}
	return widget.JoinRows(
		newModuleSection("Inputs", p.Product.Inputs), newModuleSection("Modules", p.Product.Modules), newModuleSection("Outputs", p.Product.Outputs),
		newNeighborSection("Reads from", p.Product.Upstream), newNeighborSection("Read by", p.Product.Downstream),
	)
}
