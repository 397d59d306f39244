package lake

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"

	"github.com/parquet-go/parquet-go/format"

	"riffle/internal/lake/objectstore"
)

// readFooter builds the index of a Parquet file from its footer, and validates the file's layout.
func readFooter(ctx context.Context, store objectstore.Store, file objectstore.Object) (*fileIndex, error) {
	const magic = "PAR1"
	invalidErr := fmt.Errorf("%s: invalid or truncated Parquet file", store.Locate(file.Name))
	trailer := make([]byte, 4+len(magic))
	if file.Size < int64(len(trailer)) {
		return nil, invalidErr
	}
	end := file.Size - int64(len(trailer))
	if _, err := store.ReadAt(ctx, file.Name, trailer, end); err != nil {
		return nil, err
	}
	size := int64(binary.LittleEndian.Uint32(trailer))
	if string(trailer[4:]) != magic || size == 0 || size > end {
		return nil, invalidErr
	}
	data := make([]byte, size)
	if _, err := store.ReadAt(ctx, file.Name, data, end-size); err != nil {
		return nil, err
	}
	footer, _, err := new(format.FooterDecoder).Decode(data)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", invalidErr, err)
	}
	index, first := &fileIndex{size: file.Size}, int64(0)
	for i := range footer.RowGroups {
		g, err := parseRowGroup(&footer.RowGroups[i])
		if err != nil {
			return nil, fmt.Errorf("%s: %w", store.Locate(file.Name), err)
		}
		g.firstRow, first = first, first+g.rowCount
		index.groups = append(index.groups, g)
	}
	return index, nil
}

func parseRowGroup(group *format.RowGroup) (rowGroup, error) {
	if len(group.Columns) != columnCount {
		return rowGroup{}, fmt.Errorf("the file has %d columns, expected %d", len(group.Columns), columnCount)
	}
	g := rowGroup{offset: group.Columns[0].MetaData.DataPageOffset, rowCount: group.NumRows, upperBound: rowKey{maxKeyValue, maxKeyValue, maxKeyValue}}
	isSingleValued := true // a column's bounds apply to the key only while each preceding column has a single value
	for i := range group.Columns {
		column := &group.Columns[i].MetaData
		if !slices.Equal(column.PathInSchema, []string{columnNames[i]}) || column.DataPageOffset != g.endOffset() || column.Codec != format.Zstd {
			return g, fmt.Errorf("column %d must be %s, compressed with zstd and without a dictionary", i+1, columnNames[i])
		}
		g.columnSizes[i] = column.TotalCompressedSize
		isSingleValued = isSingleValued && i < keyColumnCount && len(column.Statistics.MaxValue) > 0
		if isSingleValued {
			g.lowerBound[i], g.upperBound[i] = string(column.Statistics.MinValue), string(column.Statistics.MaxValue)
			isSingleValued = g.lowerBound[i] == g.upperBound[i]
		}
	}
	return g, nil
}

// normalizeBounds makes the lower and upper bounds non-decreasing across row groups, as binary search requires, even if
// statistics were truncated or omitted. It fails if the bounds show that the rows are not sorted.
func (f *fileIndex) normalizeBounds() error {
	groups := f.groups
	for i := 1; i < len(groups); i++ {
		if groups[i].lowerBound.compare(&groups[i-1].lowerBound) < 0 {
			groups[i].lowerBound = groups[i-1].lowerBound
		}
	}
	for i := len(groups) - 2; i >= 0; i-- {
		if groups[i].upperBound.compare(&groups[i+1].upperBound) > 0 {
			groups[i].upperBound = groups[i+1].upperBound
		}
	}
	if slices.ContainsFunc(groups, func(g rowGroup) bool { return g.lowerBound.compare(&g.upperBound) > 0 }) {
		return errors.New("the rows are not sorted by node")
	}
	return nil
}

func (f *fileIndex) countRows() int64 {
	if len(f.groups) == 0 {
		return 0
	}
	last := &f.groups[len(f.groups)-1]
	return last.firstRow + last.rowCount
}
