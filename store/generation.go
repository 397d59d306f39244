package store

import (
	"context"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/dgraph-io/badger/v4"

	"riffle/model/flatdata"
	"riffle/model/integrity"
)

const (
	maxValueLogBytes = 1 << 30
	// overheadBytes is the disk space allowed for Badger's own files and headers.
	overheadBytes = 4 << 20
)

type keyValue struct {
	key  string
	data []byte
}

// encodeContents returns the key-value pairs that store contents, with the table of contents last, and their approximate size.
func encodeContents(contents Contents) (values []keyValue, size int64, err error) {
	var table tableOfContents
	var checksums []byte
	contents.VisitSections(func(name string, section flatdata.Section) {
		data := section.Bytes()
		if len(data) > MaxSectionBytes {
			err = fmt.Errorf("the graph is too large for a local store: its %s take more than %d GiB", name, MaxSectionBytes>>30)
		}
		values, table.Sizes, size = append(values, keyValue{name, data}), append(table.Sizes, len(data)), size+int64(len(data))
		for _, checksum := range integrity.ComputeBlockChecksums(data) {
			checksums = binary.LittleEndian.AppendUint32(checksums, checksum)
		}
	})
	if err != nil {
		return nil, 0, err
	}
	table.Checksum = crc32.ChecksumIEEE(checksums)
	table.Fields, err = json.Marshal(contents)
	if err != nil {
		return nil, 0, err
	}
	text, err := json.Marshal(table)
	return append(values, keyValue{checksumsKey, checksums}, keyValue{contentsKey, text}), size + int64(len(checksums)+len(text)+256*len(values)), err
}

// writeGeneration creates dir, and writes contents to it as a database with a manifest.
//
// Badger writes through memory maps, where a full disk raises SIGBUS instead of returning an error. So the free space
// is checked first, and each value log's blocks are allocated before it is written.
func (s Store) writeGeneration(ctx context.Context, dir string, contents Contents) error {
	values, size, err := encodeContents(contents)
	if err != nil {
		return err
	}
	if err := os.Mkdir(dir, 0o777); err != nil {
		return err
	}
	s.sharePermissions(dir)
	if free, known := queryFreeSpace(dir); known && free < size+overheadBytes {
		return fmt.Errorf("no space left on the disk: %d MB are needed, and %d MB are free", (size+overheadBytes+1e6)/1e6, free/1e6)
	}
	db, err := badger.Open(newBadgerOptions(dir).WithValueLogFileSize(min(size+1<<20, maxValueLogBytes)))
	if err != nil {
		return err
	}
	if err := errors.Join(writeValues(ctx, db, values, size), db.Close()); err != nil {
		return err
	}
	return s.finalizeGeneration(dir, crc32.ChecksumIEEE(values[len(values)-1].data))
}

func writeValues(ctx context.Context, db *badger.DB, values []keyValue, remainingBytes int64) error {
	// Badger copies each batch through a new buffer. Writing the largest value first means that the buffer never has to
	// grow.
	const batchSize = 512 << 20
	values = slices.SortedStableFunc(slices.Values(values), func(a, b keyValue) int { return len(b.data) - len(a.data) })
	var prefaulting sync.WaitGroup
	defer prefaulting.Wait()
	allocatedLogCount := 0
	for len(values) > 0 && ctx.Err() == nil {
		// Badger starts the next value log once the current one exceeds its size limit.
		if logPath := filepath.Join(db.Opts().Dir, fmt.Sprintf("%06d.vlog", allocatedLogCount+1)); pathExists(logPath) {
			if err := preallocateFile(logPath, remainingBytes); err != nil {
				return err
			}
			allocatedLogCount++
			prefaultBytes := min(remainingBytes, maxValueLogBytes)
			prefaulting.Go(func() { prefaultPages(logPath, prefaultBytes) })
		}
		err := db.Update(func(txn *badger.Txn) error {
			for count, size := 0, 0; len(values) > 0 && count < 1000 && (count == 0 || size+len(values[0].data) < batchSize); count++ {
				if err := txn.Set([]byte(values[0].key), values[0].data); err != nil {
					return err
				}
				size, remainingBytes, values = size+len(values[0].data), remainingBytes-int64(len(values[0].data)), values[1:]
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	return ctx.Err()
}
