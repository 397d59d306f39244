package build

import (
	"slices"

	"riffle/importer/format/edgelist"
)

// describeSparkTable returns the input as a table for Spark, and reports whether Spark can read it without conversion.
func (in *buildInput) describeSparkTable() (sparkTable, bool) {
	if !in.isUniform() {
		return sparkTable{}, false
	}
	file := &in.files[0]
	t := sparkTable{Path: formatSparkURL(in.store, in.name), DisplayName: in.String()}
	t.IsPartitioned = slices.ContainsFunc(file.columns, func(c inputColumn) bool { return c.kind == partitionColumn })
	for _, f := range in.files {
		t.RowCount += f.rowCount
	}
	isReadable := true
	selectColumn := func(columnIndex int, kinds ...columnKind) string {
		if columnIndex < 0 {
			return "NULL"
		}
		c := file.columns[columnIndex]
		name, isSafe := quoteIdentifier(c.name)
		isReadable = isReadable && isSafe && (c.kind == textColumn || c.kind == partitionColumn || c.kind == integerColumn || slices.Contains(kinds, c.kind))
		return name
	}
	if in.isNodeList {
		indexes := newNodeListLayout().FindPositions(file.listColumnNames())
		t.ID, t.Name, t.Description = selectColumn(indexes[nodeIDColumn]), selectColumn(indexes[nodeNameColumn]), selectColumn(indexes[nodeDescriptionColumn])
		for i, c := range file.columns {
			if !slices.Contains(indexes, i) && c.kind != unsupportedColumn {
				t.Props = append(t.Props, propertyColumn{c.name, selectColumn(i, decimalColumn, boolColumn)})
			}
		}
		return t, isReadable && indexes[nodeIDColumn] >= 0 && indexes[nodeKindColumn] < 0 && indexes[nodeTagsColumn] < 0
	}
	indexes, found := edgelist.FindColumns(file.listColumnNames())
	if !found {
		return t, false
	}
	t.Source, t.Target, t.Rel, t.Weight = selectColumn(indexes.From), selectColumn(indexes.To), selectColumn(indexes.Rel), selectColumn(indexes.Weight, decimalColumn)
	t.WeightIsText = indexes.Weight >= 0 && (file.columns[indexes.Weight].kind == textColumn || file.columns[indexes.Weight].kind == partitionColumn)
	return t, isReadable && indexes.IsPlain
}
