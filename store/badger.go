package store

import (
	"github.com/dgraph-io/badger/v4"
	"github.com/dgraph-io/badger/v4/options"
)

const (
	// contentsKey holds the table of contents, and checksumsKey the block checksums of every section.
	contentsKey  = "#contents"
	checksumsKey = "#sums"

	// MaxSectionBytes is the maximum size of one stored array.
	MaxSectionBytes = 1 << 30

	valueThreshold = 128 // longer values go to the value log, from which they are read without copying
)

// newBadgerOptions disables the features that a write-once database does not need.
func newBadgerOptions(dir string) badger.Options {
	return badger.DefaultOptions(dir).
		WithLogger(nil).WithMetricsEnabled(false).WithDetectConflicts(false).
		WithCompression(options.None).WithBlockCacheSize(0).WithBloomFalsePositive(0).
		WithNumCompactors(0).WithNumLevelZeroTables(1000).WithNumLevelZeroTablesStall(2000).
		WithMemTableSize(4 << 20).WithValueThreshold(valueThreshold).
		WithChecksumVerificationMode(options.OnBlockRead).
		WithBypassLockGuard(true) // Badger's lock cannot be shared on Windows; the manifest file is locked instead
}
