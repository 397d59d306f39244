package transfer

import (
	"bufio"
	"context"
	"encoding/binary"
	"fmt"
	"io"
	"os"
	"slices"
)

// spoolFile buffers a result in a temporary file, so that it can be read twice, or while its database is locked.
type spoolFile struct {
	file     *os.File
	columns  []column
	rowCount int64
}

func newSpoolFile(ctx context.Context, source rowSource, columns []column) (*spoolFile, error) {
	file, err := os.CreateTemp("", "riffle-rows")
	if err != nil {
		return nil, err
	}
	_ = os.Remove(file.Name()) // unlink now, so that a killed process leaves no file; on Windows, close removes it
	s, out := &spoolFile{file: file, columns: columns}, bufio.NewWriterSize(file, 1<<16)
	err = source.readRows(ctx, func(row []cellValue) error {
		record := out.AvailableBuffer()
		for _, v := range row {
			record = append(binary.AppendUvarint(append(record, byte(v.kind)), uint64(len(v.text))), v.text...)
		}
		s.rowCount++
		_, err := out.Write(record)
		return err
	})
	if err == nil {
		err = out.Flush()
	}
	if err != nil {
		s.close()
		return nil, err
	}
	return s, nil
}

func (s *spoolFile) close() { _, _ = s.file.Close(), os.Remove(s.file.Name()) }

func (s *spoolFile) describeColumns(context.Context) ([]column, error) { return s.columns, nil }

func (s *spoolFile) readRows(ctx context.Context, visit func(row []cellValue) error) error {
	if _, err := s.file.Seek(0, io.SeekStart); err != nil {
		return err
	}
	in, row, buffers := bufio.NewReaderSize(s.file, 1<<16), make([]cellValue, len(s.columns)), make([]cellValue, len(s.columns))
	for range s.rowCount {
		for i := range buffers {
			if err := buffers[i].readFrom(in); err != nil {
				return fmt.Errorf("reading the spool file: %w", err)
			}
		}
		copy(row, buffers)
		if err := visit(row); err != nil {
			return err
		}
		if err := ctx.Err(); err != nil {
			return err
		}
	}
	return nil
}

func (v *cellValue) readFrom(in *bufio.Reader) error {
	k, err := in.ReadByte()
	if err != nil {
		return err
	}
	size, err := binary.ReadUvarint(in)
	if err != nil {
		return err
	}
	v.kind, v.text = typeKind(k), slices.Grow(v.text[:0], int(size))[:size]
	_, err = io.ReadFull(in, v.text)
	return err
}
