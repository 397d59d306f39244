package querylog

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"io"

	"github.com/klauspost/compress/zstd"

	"riffle/importer"
)

// stateVersion is the first byte of a serialized state. A zstd stream follows, with three length-prefixed lists: names,
// shapes and events.
const stateVersion = 1

var errInvalidState = errors.New("its stored query history is corrupt or was written by a newer riffle; remove the source and import its logs again")

// marshalState serializes the names, the events and the shapes that the events use.
func (s *eventState) marshalState() ([]byte, error) {
	state := bytes.NewBuffer([]byte{stateVersion})
	compressor, err := zstd.NewWriter(state, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithEncoderConcurrency(1))
	if err != nil {
		return nil, err
	}
	w := bufio.NewWriterSize(compressor, 64<<10) // Flush reports any failed write
	writeNumbers := func(values ...uint64) {
		buffer := w.AvailableBuffer()
		for _, value := range values {
			buffer = binary.AppendUvarint(buffer, value)
		}
		_, _ = w.Write(buffer)
	}
	usedShapes, newShapeIDs := []string{s.shapes.values[0]}, make([]uint32, len(s.shapes.values))
	for _, e := range s.events {
		if e.shapeID != 0 && newShapeIDs[e.shapeID] == 0 {
			newShapeIDs[e.shapeID], usedShapes = uint32(len(usedShapes)), append(usedShapes, s.shapes.values[e.shapeID])
		}
	}
	for _, texts := range [][]string{s.names.values, usedShapes} {
		writeNumbers(uint64(len(texts)))
		for _, text := range texts {
			writeNumbers(uint64(len(text)))
			_, _ = w.WriteString(text)
		}
	}
	writeNumbers(uint64(len(s.events)))
	var previous int64
	for _, e := range s.events {
		writeNumbers(e.key, uint64(e.time-previous), e.executionCount, uint64(e.userID), uint64(e.sessionHash), uint64(newShapeIDs[e.shapeID]), uint64(e.sequence), uint64(e.flags))
		previous = e.time
	}
	err = errors.Join(w.Flush(), compressor.Close())
	return state.Bytes(), err
}

// stateReader reads a serialized state. After the first error it returns zero values.
type stateReader struct {
	*bufio.Reader
	hasFailed bool
}

func (r *stateReader) readUvarint() uint64 {
	value, err := binary.ReadUvarint(r)
	r.hasFailed = r.hasFailed || err != nil
	if r.hasFailed {
		return 0
	}
	return value
}

// readBounded reads a number that must be less than limit.
func (r *stateReader) readBounded(limit int) uint32 {
	value := r.readUvarint()
	r.hasFailed = r.hasFailed || value >= uint64(limit)
	if r.hasFailed {
		return 0
	}
	return uint32(value)
}

// readStrings reads a list of strings, interns them in table, and returns their IDs.
func (r *stateReader) readStrings(table *stringInterner) (ids []uint32) {
	var buffer bytes.Buffer
	for count := r.readUvarint(); count > 0 && !r.hasFailed; count-- {
		buffer.Reset()
		_, err := io.CopyN(&buffer, r, int64(r.readBounded(importer.MaxDocumentBytes-1)))
		r.hasFailed, ids = r.hasFailed || err != nil, append(ids, table.intern(buffer.String()))
	}
	return ids
}

// unmarshalState loads a serialized state into a new eventState.
func (s *eventState) unmarshalState(state []byte) error {
	if len(state) == 0 {
		return nil
	} else if state[0] != stateVersion {
		return errInvalidState
	}
	decompressor, err := zstd.NewReader(bytes.NewReader(state[1:]))
	if err != nil {
		return err
	}
	defer decompressor.Close()
	r := stateReader{Reader: bufio.NewReaderSize(decompressor, 64<<10)}
	s.names = stringInterner{ids: map[string]uint32{}} // encoded shapes contain name IDs, which must not change
	names, shapeIDs := r.readStrings(&s.names), r.readStrings(&s.shapes)
	if _, hasEmpty := s.shapes.ids[""]; hasEmpty || len(names) != len(s.names.values) || len(names) == 0 || len(shapeIDs) == 0 {
		return errInvalidState
	}
	s.updateShapeFlags()
	count := r.readUvarint()
	s.events = make([]queryEvent, 0, min(count, MaxQueries))
	for previous := int64(0); count > 0 && !r.hasFailed; count-- {
		e := queryEvent{key: r.readUvarint(), time: previous + int64(r.readUvarint()), executionCount: r.readUvarint(), userID: r.readBounded(len(names)), sessionHash: uint32(r.readUvarint())}
		e.shapeID, e.sequence, e.flags = shapeIDs[r.readBounded(len(shapeIDs))], uint32(r.readUvarint()), eventFlags(r.readUvarint())
		s.events, previous = append(s.events, e), e.time
	}
	if r.hasFailed {
		return errInvalidState
	}
	return nil
}
