package build

import (
	"context"
	"encoding/json/jsontext"
	"errors"
	"slices"
	"strings"

	"riffle/importer"
	"riffle/importer/format/propgraph"
	"riffle/importer/tabular"
	"riffle/model"
)

// The columns of a node list. Any other column is a property.
const (
	nodeIDColumn = iota
	nodeKindColumn
	nodeNameColumn
	nodeDescriptionColumn
	nodeTagsColumn
)

func newNodeListLayout() tabular.Layout {
	return tabular.Layout{tabular.RequiredColumn("id", "node", "node id"), tabular.OptionalColumn("kind"), tabular.OptionalColumn("name"), tabular.OptionalColumn("description"), tabular.OptionalColumn("tags")}
}

// readNodeList adds the nodes in f to sink. It interprets IDs by the same rules as an edge list.
func readNodeList(ctx context.Context, f *importer.File, settings propgraph.Settings, sink model.RecordSink) error {
	rows, err := newNodeListLayout().Open(f)
	if err != nil {
		return err
	}
	defer rows.Close()
	mapping, knownIndexes := propgraph.NewMapping(settings), newNodeListLayout().FindPositions(rows.Headings)
	return rows.ForEach(ctx, func() error {
		if rows.CellText(nodeIDColumn) == "" {
			return rows.WrapCellError(nodeIDColumn, errors.New("it is empty"))
		}
		class := mapping.ClassifyLabels(rows.CellText(nodeKindColumn))
		n := mapping.ParseNode(rows.CellText(nodeIDColumn), class)
		if class.IsIgnored || n.ID == "" {
			sink.AddSkip(model.Skip{Location: rows.FileLine(), Reason: "a row that the configuration ignores"})
			return nil
		}
		if name := rows.CellText(nodeNameColumn); name != "" {
			n.Name = name
		}
		n.Description, n.Tags = rows.CellText(nodeDescriptionColumn), rows.SplitList(nodeTagsColumn)
		for i, cell := range rows.Cells() {
			if i < len(rows.Headings) && rows.Headings[i] != "" && !slices.Contains(knownIndexes, i) {
				isLiteral := cell != "null" && !strings.ContainsAny(cell, `"[{`) && jsontext.Value(cell).IsValid()
				n.Props.Set(model.Prop{Key: rows.Headings[i], Value: cell, IsLiteral: isLiteral})
			}
		}
		sink.AddNode(&n)
		return nil
	})
}
