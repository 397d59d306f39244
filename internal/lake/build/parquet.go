package build

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"github.com/parquet-go/parquet-go"

	"riffle/importer/format/edgelist"
)

func classifyColumn(c *parquet.Column) columnKind {
	if !c.Leaf() || c.Repeated() {
		return unsupportedColumn
	}
	name := c.Type().String()
	switch kind := c.Type().Kind(); {
	case strings.HasPrefix(name, "DECIMAL"), kind == parquet.Float, kind == parquet.Double:
		return decimalColumn
	case kind == parquet.ByteArray:
		return textColumn
	case kind == parquet.Boolean:
		return boolColumn
	case kind != parquet.Int96 && strings.HasPrefix(name, "INT"):
		return integerColumn
	}
	return unsupportedColumn
}

// newValueFormatter returns a function that formats the values of column c as Spark would.
func newValueFormatter(c *parquet.Column) func(parquet.Value) string {
	var precision, scale int
	name := c.Type().String()
	_, decimalErr := fmt.Sscanf(name, "DECIMAL(%d,%d)", &precision, &scale)
	divisor, isUnsigned := new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(scale)), nil), strings.HasSuffix(name, "false)")
	return func(v parquet.Value) string {
		switch kind := v.Kind(); {
		case v.IsNull():
			return ""
		case decimalErr == nil:
			return new(big.Rat).SetFrac(decodeUnscaledDecimal(v), divisor).FloatString(scale)
		case kind == parquet.Float:
			return strconv.FormatFloat(float64(v.Float()), 'g', -1, 64)
		case kind == parquet.Double:
			return strconv.FormatFloat(v.Double(), 'g', -1, 64)
		case isUnsigned && kind == parquet.Int32:
			return strconv.FormatUint(uint64(v.Uint32()), 10)
		case isUnsigned:
			return strconv.FormatUint(v.Uint64(), 10)
		}
		return v.String()
	}
}

func decodeUnscaledDecimal(v parquet.Value) *big.Int {
	switch v.Kind() {
	case parquet.Int32:
		return big.NewInt(int64(v.Int32()))
	case parquet.Int64:
		return big.NewInt(v.Int64())
	}
	bytes := v.ByteArray()
	number := new(big.Int).SetBytes(bytes)
	if len(bytes) > 0 && bytes[0] >= 0x80 {
		number.Sub(number, new(big.Int).Lsh(big.NewInt(1), uint(8*len(bytes))))
	}
	return number
}

// selectColumns returns the indexes of the columns of file that the lake uses.
func (in *buildInput) selectColumns(file *inputFile) (columnIndexes []int, err error) {
	needed := newNodeListLayout().FindPositions(file.listColumnNames())
	if in.isNodeList && needed[nodeIDColumn] < 0 {
		return nil, fmt.Errorf("it has no column called id, only %q", file.listColumnNames())
	} else if !in.isNodeList {
		indexes, found := edgelist.FindColumns(file.listColumnNames())
		if !found {
			return nil, fmt.Errorf("it has no columns like source and target, only %q", file.listColumnNames())
		}
		needed = []int{indexes.From, indexes.To, indexes.Rel, indexes.Weight}
		columnIndexes = slices.DeleteFunc(indexes.OtherColumns, func(i int) bool { return file.columns[i].kind == unsupportedColumn })
	}
	for i, c := range file.columns {
		switch isNeeded := slices.Contains(needed, i); {
		case isNeeded && c.kind == unsupportedColumn:
			return nil, fmt.Errorf("the column %q holds neither text nor numbers", c.name)
		case isNeeded || in.isNodeList && c.kind != unsupportedColumn:
			columnIndexes = append(columnIndexes, i)
		}
	}
	return columnIndexes, nil
}

// writeCSV writes the selected columns of a Parquet file as CSV, so that one reader interprets both formats.
func (in *buildInput) writeCSV(ctx context.Context, file *inputFile, columnIndexes []int, out io.Writer) error {
	parquetFile, err := in.openParquet(ctx, file)
	if err != nil {
		return err
	}
	w, cells := bufio.NewWriterSize(out, 1<<16), make([]string, len(columnIndexes))
	writeRow := func() {
		for i, cell := range cells {
			if i > 0 {
				_ = w.WriteByte(',') // Flush reports a failure
			}
			_, _ = w.WriteString(`"` + strings.ReplaceAll(cell, `"`, `""`) + `"`)
		}
		_ = w.WriteByte('\n')
	}
	cellIndexes, formatters := map[int]int{}, make([]func(parquet.Value) string, len(columnIndexes))
	for i, columnIndex := range columnIndexes {
		cells[i] = file.columns[columnIndex].name
	}
	writeRow()
	for i, columnIndex := range columnIndexes {
		cells[i] = file.columns[columnIndex].partitionValue
		if file.columns[columnIndex].kind != partitionColumn {
			c := parquetFile.Root().Columns()[columnIndex]
			cellIndexes[c.Index()], formatters[i] = i, newValueFormatter(c)
		}
	}
	for _, group := range parquetFile.RowGroups() {
		rows := group.Rows()
		_, err := parquet.CopyRows(parquet.RowWriterFunc(func(batch []parquet.Row) (int, error) {
			for _, row := range batch {
				for _, v := range row {
					if i, isSelected := cellIndexes[v.Column()]; isSelected {
						cells[i] = formatters[i](v)
					}
				}
				if !slices.ContainsFunc(cells, func(cell string) bool { return strings.TrimSpace(cell) != "" }) {
					return 0, errors.New("a row is empty")
				}
				writeRow()
			}
			return len(batch), w.Flush()
		}), rows)
		err = errors.Join(err, rows.Close())
		if err != nil {
			return err
		}
	}
	return w.Flush()
}
