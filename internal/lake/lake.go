package lake

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"sync/atomic"
	"unsafe"

	"golang.org/x/sync/errgroup"

	"riffle/internal/lake/objectstore"
)

// The sizes of the caches.
const (
	indexCacheBytes = 16 << 20
	groupCacheBytes = 28 << 20
)

// Lake is one build of a lake, open for reading. It is safe for concurrent use, and need not be closed.
type Lake struct {
	Manifest Manifest

	store        objectstore.Store
	blockOffsets []int64
	hubs         map[EdgeQuery]*Hub // by ID and Direction
	indexCache   lruCache[int, *fileIndex]
	groupCache   lruCache[groupRef, []byte]

	requestCount, bytesRead atomic.Int64
}

type groupRef struct{ fileNumber, groupIndex int }

// Open reads the manifest of the lake at url, which is a directory or an s3:// URL. If getenv is nil, it uses
// os.Getenv.
func Open(ctx context.Context, url string, getenv func(string) string) (*Lake, error) {
	store, err := objectstore.Open(url, getenv)
	if err != nil {
		return nil, err
	}
	return OpenStore(ctx, store)
}

// OpenStore reads the manifest of the lake in store.
func OpenStore(ctx context.Context, store objectstore.Store) (*Lake, error) {
	m, err := ReadManifest(ctx, store)
	if err != nil {
		return nil, err
	}
	l := &Lake{Manifest: *m, store: store, hubs: map[EdgeQuery]*Hub{}}
	l.indexCache.maxBytes, l.groupCache.maxBytes = indexCacheBytes, groupCacheBytes
	l.requestCount.Store(1)
	var start int64
	for _, size := range m.IndexBlockSizes {
		l.blockOffsets, start = append(l.blockOffsets, start), start+size
	}
	for i, hub := range m.Hubs {
		l.hubs[EdgeQuery{ID: hub.ID, Direction: hub.Direction}] = &m.Hubs[i]
	}
	return l, nil
}

// URL returns the location of the lake, without options or secrets.
func (l *Lake) URL() string { return l.store.Locate("") }

// RequestStats returns the number of requests made so far, and the number of bytes read excluding the manifest.
func (l *Lake) RequestStats() (requestCount, byteCount int64) {
	return l.requestCount.Load(), l.bytesRead.Load()
}

func (l *Lake) readRange(ctx context.Context, name string, offset, size int64) ([]byte, objectstore.Object, error) {
	l.requestCount.Add(1)
	l.bytesRead.Add(size)
	data := make([]byte, size)
	object, err := l.store.ReadAt(ctx, path.Join(BuildDirectory(l.Manifest.Build), name), data, offset)
	if errors.Is(err, fs.ErrNotExist) {
		err = fmt.Errorf("%w; the lake is incomplete, or two later builds have replaced the one that was opened", err)
	}
	return data, object, err
}

func (l *Lake) wrapFileError(name string, err error) error {
	return fmt.Errorf("%s: %w", l.store.Locate(path.Join(BuildDirectory(l.Manifest.Build), name)), err)
}

// loadIndex returns the cached index of a file, reading it if needed. fileNumber is its position in
// Manifest.IndexBlockSizes.
func (l *Lake) loadIndex(ctx context.Context, fileNumber int) (*fileIndex, error) {
	for {
		e, isNew := l.indexCache.getOrCreate(fileNumber)
		if isNew {
			index, err := l.readIndex(ctx, fileNumber)
			size := l.Manifest.IndexBlockSizes[fileNumber]
			if err == nil {
				size += int64(cap(index.groups)) * int64(unsafe.Sizeof(rowGroup{}))
			}
			l.indexCache.completeEntry(ctx, e, index, size, err)
		}
		if index, err := e.waitForValue(ctx); !errors.Is(err, errFetchCanceled) {
			return index, err
		}
	}
}

func (l *Lake) readIndex(ctx context.Context, fileNumber int) (*fileIndex, error) {
	block, _, err := l.readRange(ctx, indexName, l.blockOffsets[fileNumber], l.Manifest.IndexBlockSizes[fileNumber])
	if err != nil {
		return nil, err
	}
	end := len(block) - 4
	if end < 0 || binary.LittleEndian.Uint32(block[end:]) != computeBlockChecksum(block[:end], l.Manifest.Build, fileNumber, l.Manifest.PartitionCount) {
		return nil, l.wrapFileError(indexName, errCorruptIndex)
	}
	index, err := decodeIndex(block[:end])
	if err != nil {
		return nil, l.wrapFileError(indexName, err)
	}
	return index, nil
}

// fetchGroups returns the data of the row groups groupIndexes, which must be ascending. Groups that are neither cached
// nor being fetched are read in one request, unless they are far apart.
func (l *Lake) fetchGroups(ctx context.Context, fileNumber int, index *fileIndex, groupIndexes []int) ([][]byte, error) {
	const maxGapBytes = 4 << 20
	var entries, missing []*cacheEntry[groupRef, []byte]
	for _, groupIndex := range groupIndexes {
		e, isNew := l.groupCache.getOrCreate(groupRef{fileNumber, groupIndex})
		entries = append(entries, e)
		if isNew {
			missing = append(missing, e)
		}
	}
	for len(missing) > 0 {
		rangeLength := 1
		for rangeLength < len(missing) && index.groups[missing[rangeLength].key.groupIndex].offset-index.groups[missing[rangeLength-1].key.groupIndex].endOffset() <= maxGapBytes {
			rangeLength++
		}
		l.fetchGroupRange(ctx, index, missing[:rangeLength])
		missing = missing[rangeLength:]
	}
	groups := make([][]byte, len(entries))
	for i, e := range entries {
		var err error
		groups[i], err = e.waitForValue(ctx)
		if errors.Is(err, errFetchCanceled) {
			return l.fetchGroups(ctx, fileNumber, index, groupIndexes)
		} else if err != nil {
			return nil, err
		}
	}
	return groups, nil
}

func (l *Lake) fetchGroupRange(ctx context.Context, index *fileIndex, entries []*cacheEntry[groupRef, []byte]) {
	start, end := index.groups[entries[0].key.groupIndex].offset, index.groups[entries[len(entries)-1].key.groupIndex].endOffset()
	data, object, err := l.readRange(ctx, index.name, start, end-start)
	if err == nil {
		index.version.CompareAndSwap(nil, &object.Version)
		if object.Size != index.size || object.Version != *index.version.Load() {
			err = l.wrapFileError(index.name, errors.New("the file has changed since the lake was built"))
		}
	}
	for _, e := range entries {
		g := &index.groups[e.key.groupIndex]
		groupData := data[g.offset-start : g.endOffset()-start]
		if len(entries) > 1 {
			groupData = slices.Clone(groupData) // a subslice would keep the whole buffer in memory
		}
		l.groupCache.completeEntry(ctx, e, groupData, g.computeSize(), err)
	}
}

// runParallel calls job for each index below count, concurrently, and stops at the first error.
func runParallel(ctx context.Context, count int, job func(ctx context.Context, i int) error) error {
	if count == 1 {
		return job(ctx, 0)
	}
	group, groupCtx := errgroup.WithContext(ctx)
	group.SetLimit(objectstore.MaxConcurrentRequests)
	for i := 0; i < count && groupCtx.Err() == nil; i++ {
		group.Go(func() error { return job(groupCtx, i) })
	}
	if err := group.Wait(); err != nil {
		return err
	}
	return ctx.Err()
}
