package store

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"hash/crc32"
	"os"
	"path/filepath"

	"github.com/dgraph-io/badger/v4"
	"github.com/gofrs/flock"

	"riffle/model/flatdata"
	"riffle/model/integrity"
)

// tableOfContents is the first value read from a generation.
type tableOfContents struct {
	Fields   json.RawMessage `json:"fields"`
	Sizes    []int           `json:"sizes"` // of the sections, in the order visited
	Checksum uint32          `json:"sums"`  // the checksum of their block checksums
}

// Reader is an open generation. The contents that were read from it point into mapped files, and are valid until it is
// closed.
type Reader struct {
	Generation
	db       *badger.DB
	readLock *flock.Flock
	mappingMonitor
}

// OpenCurrent fills contents from the current generation, or returns ErrEmpty.
func (s Store) OpenCurrent(contents Contents) (*Reader, error) {
	for {
		g, err := s.CurrentGeneration()
		if err != nil {
			return nil, err
		}
		r, err := s.Open(g, contents)
		if latest, _ := s.CurrentGeneration(); err == nil || latest == g { // else a writer replaced and removed it meanwhile
			return r, err
		}
	}
}

// Open fills contents from generation g. Its cost does not depend on the generation's size.
func (s Store) Open(g Generation, contents Contents) (*Reader, error) {
	dir := s.generationPath(g)
	r := &Reader{Generation: g, readLock: flock.New(filepath.Join(dir, manifestFile), flock.SetFlag(os.O_RDONLY))}
	// The lock only prevents pruning, and some file systems have no locks. verifyManifest reports a missing manifest.
	_, _ = r.readLock.TryRLock()
	manifest, err := verifyManifest(dir)
	if err != nil {
		return nil, errors.Join(err, r.Close())
	}
	r.watchValueLogs(dir, manifest)
	err = guardRead(dir, func() error {
		db, err := badger.Open(newBadgerOptions(dir).WithReadOnly(true))
		if err != nil { // db may be half open, and cannot be closed
			return &integrity.CorruptionError{Section: dir + " (" + err.Error() + ")"}
		}
		r.db = db
		if !r.attachSections(manifest, contents) {
			return &integrity.CorruptionError{Section: dir}
		}
		return nil
	})
	if err != nil {
		// After reading a corrupt value Badger may still hold a lock, and then its Close never returns.
		if db := r.db; db != nil {
			r.db = nil
			go func() { _ = db.Close() }()
		}
		return nil, errors.Join(err, r.Close())
	}
	return r, nil
}

// guardRead calls read, which reads the generation in dir, and returns any panic as a *CorruptionError. It is the
// store's only recovery point. It recovers more than RunGuarded does because Badger slices its value log by stored lengths
// that it does not validate, so corruption can also cause a runtime panic.
func guardRead(dir string, read func() error) (err error) {
	defer func() {
		if recover() != nil {
			err = &integrity.CorruptionError{Section: dir}
		}
	}()
	return integrity.RunGuarded(read)
}

// attachSections attaches each section of contents to its stored value, and reports whether all match the manifest and the
// table of contents.
//
// Using a value after its callback returns is outside Badger's documented contract. It is safe for an unencrypted value
// log in the version that go.mod pins, and a test verifies that.
func (r *Reader) attachSections(manifest generationManifest, contents Contents) bool {
	txn := r.db.NewTransaction(false)
	defer txn.Discard()
	readValue := func(key string) (value []byte) {
		if item, err := txn.Get([]byte(key)); err == nil {
			_ = item.Value(func(stored []byte) error { // a failure leaves value empty, which the size checks detect
				value = stored
				if len(stored) <= valueThreshold {
					value = bytes.Clone(stored)
				}
				return nil
			})
		}
		return value
	}

	var table tableOfContents
	text, checksumBytes := readValue(contentsKey), readValue(checksumsKey)
	if crc32.ChecksumIEEE(text) != manifest.ContentsChecksum || json.Unmarshal(text, &table) != nil ||
		crc32.ChecksumIEEE(checksumBytes) != table.Checksum || json.Unmarshal(table.Fields, contents) != nil {
		return false
	}
	checksums := make([]uint32, len(checksumBytes)/4)
	_, err := binary.Decode(checksumBytes, binary.LittleEndian, checksums)
	isValid, sizes := err == nil, table.Sizes
	contents.VisitSections(func(name string, section flatdata.Section) {
		data, blockCount := readValue(name), integrity.CountBlocks(sizes[0])
		isValid = isValid && len(data) == sizes[0]
		section.Attach(name, data, checksums[:blockCount])
		r.sections = append(r.sections, section)
		sizes, checksums = sizes[1:], checksums[blockCount:]
	})
	return isValid && len(sizes) == 0
}

// Close unmaps the generation.
func (r *Reader) Close() error {
	var err error
	if r.db != nil {
		err = r.db.Close()
	}
	return errors.Join(err, r.readLock.Close())
}

// Verify opens generation g into contents, verifies every block, and returns the first corruption error.
func (s Store) Verify(g Generation, contents Contents) error {
	r, err := s.Open(g, contents)
	if err != nil {
		return err
	}
	defer r.Close()
	return guardRead(s.generationPath(g), func() error {
		contents.VisitSections(func(_ string, section flatdata.Section) { section.Bytes() })
		return nil
	})
}
