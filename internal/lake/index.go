package lake

import (
	"encoding/binary"
	"errors"
	"hash/crc32"
	"strings"
	"sync/atomic"
)

// The columns of the graph table and the nodes table, in order. The nodes table has no edge rows.
const (
	nodeColumn = iota
	directionColumn
	relColumn
	neighborColumn
	weightColumn
	inDegreeColumn
	outDegreeColumn
	metadataColumn
	columnCount

	keyColumnCount = relColumn + 1
)

var columnNames = [columnCount]string{"node", "direction", "rel", "neighbour", "weight", "in_degree", "out_degree", "metadata"}

// NodeRowDirection is the direction value of a node's own row. It sorts before the directions of edges.
const NodeRowDirection = "about"

// rowKey is the prefix of the sort key of rows: node, direction and relation.
type rowKey [keyColumnCount]string

// maxKeyValue sorts after all UTF-8 text.
const maxKeyValue = "\xff"

func (k *rowKey) compare(other *rowKey) int {
	for i := range k {
		if order := strings.Compare(k[i], other[i]); order != 0 {
			return order
		}
	}
	return 0
}

// fileIndex is the part of a Parquet file's footer that a reader needs.
type fileIndex struct {
	name   string // relative to the build directory; empty for a partition without rows
	size   int64
	groups []rowGroup

	version atomic.Pointer[string] // of the object, when it was first read
}

type rowGroup struct {
	offset                 int64
	firstRow, rowCount     int64
	columnSizes            [columnCount]int64 // in bytes; the columns are contiguous
	lowerBound, upperBound rowKey             // bounds, which need not be the keys of actual rows
}

func (g *rowGroup) computeSize() (size int64) {
	for _, column := range g.columnSizes {
		size += column
	}
	return size
}

func (g *rowGroup) endOffset() int64 { return g.offset + g.computeSize() }

// computeBlockChecksum returns the checksum of an index block. It also covers the build, fileNumber and partitionCount,
// so that a block from another build or position does not validate.
func computeBlockChecksum(block []byte, build string, fileNumber, partitionCount int) uint32 {
	salt := binary.AppendUvarint(binary.AppendUvarint([]byte(build), uint64(fileNumber)), uint64(partitionCount))
	return crc32.Update(crc32.ChecksumIEEE(salt), crc32.IEEETable, block)
}

// encode serializes the index as varints and length-prefixed strings.
func (f *fileIndex) encode() (block []byte) {
	writeNumber := func(n int64) { block = binary.AppendUvarint(block, uint64(n)) }
	writeString := func(s string) { writeNumber(int64(len(s))); block = append(block, s...) }
	writeString(f.name)
	writeNumber(f.size)
	for _, g := range f.groups {
		writeNumber(g.offset)
		writeNumber(g.rowCount)
		for _, size := range g.columnSizes {
			writeNumber(size)
		}
		for i := range keyColumnCount {
			writeString(g.lowerBound[i])
			writeString(g.upperBound[i])
		}
	}
	return block
}

var errCorruptIndex = errors.New("the index is corrupt or does not match the manifest")

func decodeIndex(block []byte) (*fileIndex, error) {
	blockText, offset, isValid := string(block), 0, true
	readNumber := func(limit int64) int64 {
		n, size := binary.Uvarint(block[offset:])
		isValid = isValid && size > 0 && n <= uint64(limit)
		if !isValid {
			return 0
		}
		offset += size
		return int64(n)
	}
	readString := func() string {
		size := int(readNumber(int64(len(block) - offset - 1)))
		end := min(offset+size, len(blockText))
		defer func() { offset = end }()
		return blockText[offset:end]
	}
	f := &fileIndex{name: readString(), size: readNumber(1 << 50)}
	for first := int64(0); isValid && offset < len(block); {
		g := rowGroup{offset: readNumber(f.size), firstRow: first, rowCount: readNumber(1 << 31)}
		for i := range g.columnSizes {
			g.columnSizes[i] = readNumber(f.size)
		}
		for i := range keyColumnCount {
			g.lowerBound[i], g.upperBound[i] = readString(), readString()
		}
		f.groups, first, isValid = append(f.groups, g), first+g.rowCount, isValid && g.endOffset() <= f.size
	}
	if !isValid {
		return nil, errCorruptIndex
	}
	return f, nil
}
