package parquet

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"
	"golang.org/x/sync/errgroup"

	"riffle/model"
)

// fileFooter is the metadata of one file.
type fileFooter struct {
	rowCount int64
	columns  []model.Column
	err      error
}

// readFooters returns an error only if storage fails. An invalid file has the error in its footer.
func readFooters(ctx context.Context, storage Storage, files []File) (map[string]fileFooter, error) {
	footers, columnsBySchema := make(map[string]fileFooter, len(files)), map[string][]model.Column{}
	var lock sync.Mutex
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(16)
	for _, file := range files {
		group.Go(func() error {
			var f fileFooter
			reader := &fileReader{ctx: ctx, storage: storage, file: file}
			f.err = reader.withParquetFile(func(opened *parquet.File) error {
				f.rowCount = opened.NumRows()
				for _, column := range opened.Root().Columns() {
					f.columns = append(f.columns, model.Column{Name: column.Name(), Type: formatColumnType(column)})
				}
				return nil
			})
			key := fmt.Sprint(f.columns) // most files have the same schema, so share the slice
			lock.Lock()
			defer lock.Unlock()
			if columnsBySchema[key] == nil {
				columnsBySchema[key] = f.columns
			}
			f.columns = columnsBySchema[key]
			footers[file.Location] = f
			return reader.storageErr
		})
	}
	return footers, group.Wait()
}

// fileReader reads one file, and records storage errors separately from errors in the file's content.
type fileReader struct {
	ctx        context.Context
	storage    Storage
	file       File
	storageErr error

	tail []byte // the file's last bytes, which usually contain the whole footer
}

func (r *fileReader) ReadAt(buffer []byte, offset int64) (int, error) {
	if offset < 0 || offset >= r.file.Size || len(buffer) == 0 {
		return 0, io.EOF
	}
	count := int(min(int64(len(buffer)), r.file.Size-offset))
	if start := r.file.Size - int64(len(r.tail)); offset >= start {
		copy(buffer, r.tail[offset-start:])
	} else if err := errors.Join(r.ctx.Err(), r.storage.ReadAt(r.ctx, r.file, buffer[:count], offset)); err != nil {
		r.storageErr = fmt.Errorf("%s: %w", r.file.Location, err)
		return 0, err
	}
	if count < len(buffer) {
		return count, io.EOF
	}
	return count, nil
}

func (r *fileReader) withParquetFile(callback func(*parquet.File) error) (err error) {
	defer func() {
		if recovered := recover(); recovered != nil { // parquet-go panics on some corrupt files
			err = fmt.Errorf("the file is corrupt: %v", recovered)
		}
	}()
	const trailerSize = 8 // the footer length and the magic number
	tail := make([]byte, min(r.file.Size, 32<<10))
	_, err = r.ReadAt(tail, r.file.Size-int64(len(tail)))
	if r.storageErr != nil {
		return err
	}
	r.tail = tail
	if len(tail) < trailerSize || string(tail[len(tail)-4:]) != "PAR1" {
		return errors.New("the Parquet magic number is missing at the end of the file: it is truncated, encrypted or in another format")
	}
	if int64(binary.LittleEndian.Uint32(tail[len(tail)-trailerSize:])) > r.file.Size {
		return errors.New("the footer length exceeds the file size")
	}
	file, err := parquet.OpenFile(r, r.file.Size, parquet.SkipMagicBytes(true), parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true), parquet.ReadBufferSize(256<<10))
	if err != nil {
		return err
	}
	return callback(file)
}

// IsNested reports whether formatColumnType is a list, map or struct. Dataset.ReadRows omits such columns.
func IsNested(typeName string) bool { return strings.HasSuffix(typeName, ">") }

// formatColumnType formats a column's type in Hive and Spark syntax.
func formatColumnType(column *parquet.Column) string {
	if column.Repeated() {
		return "array<" + formatElementType(column) + ">"
	}
	return formatElementType(column)
}

func formatElementType(column *parquet.Column) string {
	children := column.Columns()
	if column.Leaf() {
		return formatLeafType(column.Type())
	}
	if len(children) == 1 && children[0].Repeated() {
		grandchildren := children[0].Columns()
		switch getLogicalType(column.Type()).(type) {
		case *format.ListType:
			if len(grandchildren) == 1 {
				return "array<" + formatColumnType(grandchildren[0]) + ">"
			}
			return formatColumnType(children[0])
		case *format.MapType:
			if len(grandchildren) == 2 {
				return "map<" + formatColumnType(grandchildren[0]) + "," + formatColumnType(grandchildren[1]) + ">"
			}
		}
	}
	fields := make([]string, len(children))
	for i, child := range children {
		fields[i] = child.Name() + ":" + formatColumnType(child)
	}
	return "struct<" + strings.Join(fields, ",") + ">"
}

func getLogicalType(t parquet.Type) format.LogicalTypeValue {
	if logical := t.LogicalType(); logical != nil {
		return logical.Value
	}
	return nil
}

func formatLeafType(t parquet.Type) string {
	switch logical := getLogicalType(t).(type) {
	case nil:
		return [...]string{"boolean", "int", "bigint", "timestamp", "float", "double", "binary", "binary"}[t.Kind()]
	case *format.IntType:
		name := map[int8]string{8: "tinyint", 16: "smallint", 32: "int", 64: "bigint"}[logical.BitWidth]
		if !logical.IsSigned {
			return name + " unsigned"
		}
		return name
	case *format.DecimalType:
		return fmt.Sprintf("decimal(%d,%d)", logical.Precision, logical.Scale)
	}
	name, _, _ := strings.Cut(t.LogicalType().String(), "(")
	return strings.ToLower(name)
}
