package parquet

import (
	"context"
	"database/sql"
	"errors"
	"io"
	"iter"
	"maps"
	"math/big"
	"net/url"
	"path"
	"strconv"
	"strings"
	"time"
	"uuid"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"
)

// parsePartitionValues yields the key and value of each directory named key=value in the path of file.
func (d *Dataset) parsePartitionValues(file File) iter.Seq2[string, sql.NullString] {
	return func(yield func(string, sql.NullString) bool) {
		for directory := range strings.SplitSeq(path.Dir(strings.TrimPrefix(file.Location, d.Location)), "/") {
			key, value, isPartition := strings.Cut(directory, "=")
			if unescaped, err := url.PathUnescape(value); err == nil {
				value = unescaped
			}
			if isPartition && !yield(key, sql.NullString{String: value, Valid: value != "__HIVE_DEFAULT_PARTITION__"}) {
				return
			}
		}
	}
}

// ReadRows calls visit with the given columns of up to limit rows, as text, starting with the newest file. Other columns
// are not decoded.
func (d *Dataset) ReadRows(ctx context.Context, columns []string, limit int, visit func([]sql.NullString)) error {
	for _, file := range d.Files {
		if limit == 0 {
			break
		}
		keys, row := maps.Collect(d.parsePartitionValues(file)), make([]sql.NullString, len(columns))
		for i, name := range columns {
			row[i] = keys[name]
		}
		err := (&fileReader{ctx: ctx, storage: d.storage, file: file}).withParquetFile(func(opened *parquet.File) error {
			for _, group := range opened.RowGroups() {
				count := int(min(int64(limit), group.NumRows()))
				if err := readRowGroup(opened.Root(), group, columns, count, row, visit); err != nil {
					return err
				}
				limit -= count
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// readRowGroup reads count rows of group into row. Cells of columns that the file lacks are left unchanged.
func readRowGroup(root *parquet.Column, group parquet.RowGroup, columns []string, count int, row []sql.NullString, visit func([]sql.NullString)) error {
	cursors := make([]*columnCursor, len(columns))
	for i, name := range columns {
		if column := root.Column(name); column != nil && column.Leaf() && !column.Repeated() {
			cursors[i] = &columnCursor{reader: parquet.NewColumnChunkValueReader(group.ColumnChunks()[column.Index()]), dataType: column.Type()}
			defer cursors[i].reader.Close()
		}
	}
	for range count {
		for i, c := range cursors {
			if c == nil {
				continue
			}
			value, err := c.readValue()
			if err != nil {
				return err
			}
			row[i] = sql.NullString{}
			if !value.IsNull() {
				row[i] = sql.NullString{String: formatValue(value, c.dataType), Valid: true}
			}
		}
		visit(row)
	}
	return nil
}

// columnCursor iterates over one column's values.
type columnCursor struct {
	reader         parquet.ColumnChunkValueReader
	dataType       parquet.Type
	buffer         [256]parquet.Value
	bufferedValues []parquet.Value
}

func (c *columnCursor) readValue() (value parquet.Value, err error) {
	if len(c.bufferedValues) == 0 {
		count, err := c.reader.ReadValues(c.buffer[:])
		c.bufferedValues = c.buffer[:count]
		if count == 0 {
			return value, errors.Join(io.ErrUnexpectedEOF, err)
		}
	}
	value, c.bufferedValues = c.bufferedValues[0], c.bufferedValues[1:]
	return value, nil
}

const timestampLayout = "2006-01-02 15:04:05.999999999"

func formatValue(value parquet.Value, dataType parquet.Type) string {
	const secondsPerDay, unixEpochJulianDay = 24 * 60 * 60, 2440588
	switch logical := getLogicalType(dataType).(type) {
	case *format.DateType:
		return time.Unix(int64(value.Int32())*secondsPerDay, 0).UTC().Format(time.DateOnly)
	case *format.TimestampType:
		return decodeTimestamp(value, logical.Unit).Format(timestampLayout)
	case *format.TimeType:
		return decodeTimestamp(value, logical.Unit).Format("15:04:05.999999999")
	case *format.DecimalType:
		power := new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(min(logical.Scale, 100))), nil)
		return new(big.Rat).SetFrac(decodeUnscaledDecimal(value), power).FloatString(int(min(logical.Scale, 100)))
	case *format.UUIDType:
		return uuid.UUID(value.ByteArray()).String()
	case *format.IntType:
		if !logical.IsSigned && value.Kind() == parquet.Int32 {
			return strconv.FormatUint(uint64(value.Uint32()), 10)
		} else if !logical.IsSigned {
			return strconv.FormatUint(value.Uint64(), 10)
		}
	}
	switch value.Kind() {
	case parquet.Int96: // nanoseconds of the day, and the Julian day
		parts := value.Int96()
		return time.Unix((int64(parts[2])-unixEpochJulianDay)*secondsPerDay, int64(parts[1])<<32|int64(parts[0])).UTC().Format(timestampLayout)
	case parquet.Double:
		return strconv.FormatFloat(value.Double(), 'g', -1, 64)
	}
	return value.String()
}

func decodeTimestamp(value parquet.Value, unit format.TimeUnit) time.Time {
	switch unit.Value.(type) {
	case *format.MilliSeconds:
		return time.UnixMilli(value.Int64()).UTC()
	case *format.MicroSeconds:
		return time.UnixMicro(value.Int64()).UTC()
	}
	return time.Unix(0, value.Int64()).UTC()
}

// decodeUnscaledDecimal returns a decimal's unscaled value, which is stored as an integer or as big-endian two's complement bytes.
func decodeUnscaledDecimal(value parquet.Value) *big.Int {
	switch value.Kind() {
	case parquet.Int32:
		return big.NewInt(int64(value.Int32()))
	case parquet.Int64:
		return big.NewInt(value.Int64())
	}
	bytes := value.ByteArray()
	number := new(big.Int).SetBytes(bytes)
	if len(bytes) > 0 && bytes[0] >= 0x80 {
		number.Sub(number, new(big.Int).Lsh(big.NewInt(1), uint(8*len(bytes))))
	}
	return number
}
