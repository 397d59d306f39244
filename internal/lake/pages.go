package lake

import (
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"math"
	"slices"
	"sort"
	"sync"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"
)

// groupReader reads individual values from a row group, and decodes only the pages that contain them. After an error it
// returns zero values, and keeps the error in err.
type groupReader struct {
	group            *rowGroup
	data             []byte
	columns          [columnCount]columnReader
	decompressBuffer []byte // buffer for one page
	err              error
}

type columnReader struct {
	pages            []dataPage
	firstRow, endRow int // the rows of the decoded page

	values  []byte // concatenated strings, or weights
	offsets []uint32
	numbers []int64
}

type dataPage struct {
	firstRow int
	header   format.DataPageHeaderV2
	checksum uint32
	data     []byte
}

var groupReaderPool = sync.Pool{New: func() any { return new(groupReader) }}

// readGroup calls read with a reader for a row group. read must copy any byte slices that it retains.
func readGroup(group *rowGroup, data []byte, read func(*groupReader)) error {
	r, _ := groupReaderPool.Get().(*groupReader)
	defer groupReaderPool.Put(r)
	// A frontier is read in storage order, so the most recently decoded pages are often needed again.
	if r.group != group || r.err != nil || len(data) == 0 || &r.data[0] != &data[0] {
		r.group, r.data, r.err = group, data, nil
		for i := range r.columns {
			c := &r.columns[i]
			clear(c.pages)
			c.pages, c.firstRow, c.endRow = c.pages[:0], 0, 0
		}
	}
	read(r)
	return r.err
}

func (r *groupReader) readBytes(column, row int) []byte {
	if c := r.seekRow(column, row); c != nil {
		return c.values[c.offsets[row-c.firstRow]:c.offsets[row-c.firstRow+1]]
	}
	return nil
}

func (r *groupReader) readInt(column, row int) int64 {
	if c := r.seekRow(column, row); c != nil {
		return c.numbers[row-c.firstRow]
	}
	return 0
}

func (r *groupReader) readWeight(row int) float64 {
	if c := r.seekRow(weightColumn, row); c != nil {
		return math.Float64frombits(binary.LittleEndian.Uint64(c.values[8*(row-c.firstRow):]))
	}
	return 0
}

// searchKey returns the first row whose key is not less than k. Because each visit to another page decodes it, the
// search finds the page first, starting with the one that is already decoded.
func (r *groupReader) searchKey(k *rowKey) int {
	c := &r.columns[nodeColumn]
	if c.endRow == 0 {
		r.seekRow(nodeColumn, int(r.group.rowCount)/2)
	}
	middle := slices.IndexFunc(c.pages, func(p dataPage) bool { return p.firstRow == c.firstRow })
	for low, high := 0, len(c.pages); r.err == nil && low < high; middle = (low + high) / 2 {
		first := c.pages[middle].firstRow
		switch last := first + int(c.pages[middle].header.NumValues) - 1; {
		case r.compareRow(last, k) < 0:
			low = middle + 1
		case r.compareRow(first, k) >= 0:
			high = middle
		default:
			return r.searchKeyInRange(first, last, k)
		}
		if low == high && low < len(c.pages) {
			return c.pages[low].firstRow
		}
	}
	return int(r.group.rowCount)
}

// searchKeyFrom is searchKey as an exponential search, for a key that is likely to be shortly after row.
func (r *groupReader) searchKeyFrom(row int, k *rowKey) int {
	for step := 1; row < int(r.group.rowCount); step *= 2 {
		last := min(row+step, int(r.group.rowCount)) - 1
		if r.compareRow(last, k) >= 0 {
			return r.searchKeyInRange(row, last, k)
		}
		row = last + 1
	}
	return row
}

func (r *groupReader) searchKeyInRange(first, last int, k *rowKey) int {
	return first + sort.Search(last-first, func(i int) bool { return r.compareRow(first+i, k) >= 0 })
}

func (r *groupReader) compareRow(row int, k *rowKey) int {
	for column, keyPart := range k {
		if keyPart == "" {
			return 0
		}
		if value := r.readBytes(column, row); string(value) < keyPart {
			return -1
		} else if string(value) > keyPart {
			return 1
		}
	}
	return 0
}

func (r *groupReader) seekRow(column, row int) *columnReader {
	c := &r.columns[column]
	if r.err == nil && (row < c.firstRow || row >= c.endRow) {
		if len(c.pages) == 0 {
			r.err = r.findPages(column)
		}
		if r.err == nil {
			r.err = r.decodePage(column, &c.pages[sort.Search(len(c.pages), func(i int) bool { return c.pages[i].firstRow > row })-1])
		}
		if r.err != nil {
			r.err = fmt.Errorf("the column %s is corrupt in the row group at byte %d: %w", columnNames[column], r.group.offset, r.err)
		}
	}
	if r.err != nil {
		return nil
	}
	return c
}

func (r *groupReader) findPages(column int) error {
	c, data, rowCount := &r.columns[column], r.data, 0
	for _, size := range r.group.columnSizes[:column] {
		data = data[size:]
	}
	data = data[:r.group.columnSizes[column]]
	input := new(thrift.CompactProtocol).NewReaderFromBytes(nil)
	for decoder := thrift.NewDecoder(input); len(data) > 0; {
		var header format.PageHeader
		input.ResetBytes(data)
		if err := decoder.Decode(&header); err != nil {
			return err
		}
		data = data[input.BytesRead():]
		dataHeader, size := header.DataPageHeaderV2.V, int(header.CompressedPageSize)
		if !header.DataPageHeaderV2.Valid || dataHeader.NumValues <= 0 || dataHeader.NumNulls > 0 || size < 0 || size > len(data) {
			return errors.New("invalid or unsupported page header")
		}
		c.pages = append(c.pages, dataPage{rowCount, dataHeader, uint32(header.CRC), data[:size]})
		data, rowCount = data[size:], rowCount+int(dataHeader.NumValues)
	}
	if rowCount == 0 || int64(rowCount) != r.group.rowCount {
		return fmt.Errorf("found %d rows, expected %d", rowCount, r.group.rowCount)
	}
	return nil
}

func (r *groupReader) decodePage(column int, p *dataPage) (err error) {
	levelBytes := int(p.header.DefinitionLevelsByteLength) + int(p.header.RepetitionLevelsByteLength)
	if crc32.ChecksumIEEE(p.data) != p.checksum || levelBytes < 0 || levelBytes > len(p.data) {
		return errors.New("page checksum mismatch")
	}
	uncompressed := p.data[levelBytes:]
	if isCompressed := p.header.IsCompressed; !isCompressed.Valid || isCompressed.V {
		r.decompressBuffer, err = parquet.Zstd.Decode(r.decompressBuffer, uncompressed)
		if err != nil {
			return err
		}
		uncompressed = r.decompressBuffer
	}
	c, count := &r.columns[column], 0
	switch isDegree := column == inDegreeColumn || column == outDegreeColumn; {
	case column == weightColumn && p.header.Encoding == format.Plain:
		c.values, count = append(c.values[:0], uncompressed...), len(uncompressed)/8
	case isDegree && p.header.Encoding == format.DeltaBinaryPacked:
		c.numbers, err = parquet.DeltaBinaryPacked.DecodeInt64(c.numbers, uncompressed)
		count = len(c.numbers)
	case !isDegree && column != weightColumn && p.header.Encoding == format.DeltaByteArray:
		c.values, c.offsets, err = parquet.DeltaByteArray.DecodeByteArray(c.values, uncompressed, c.offsets)
		count = len(c.offsets) - 1
	default:
		return fmt.Errorf("unsupported page encoding %s", p.header.Encoding)
	}
	if err == nil && count != int(p.header.NumValues) {
		err = fmt.Errorf("a page has %d values, expected %d", count, p.header.NumValues)
	}
	c.firstRow, c.endRow = p.firstRow, p.firstRow+count
	return err
}
