package importer

import (
	"archive/tar"
	"context"
	"errors"
	"io"
	"sync/atomic"

	"github.com/klauspost/compress/snappy"
)

// listTar reads the complete archive, because tar has no index, and keeps its members in memory compressed with Snappy.
func (l *archiveListing) listTar(ctx context.Context) error {
	input, err := l.archive.Open()
	if err != nil {
		return err
	}
	defer input.Close()
	var offset atomic.Int64
	entries, compressor := tar.NewReader(countingReader{input, &offset}), newBlockCompressor()
	for ctx.Err() == nil {
		before := offset.Load()
		entry, err := entries.Next()
		switch {
		case errors.Is(err, io.EOF) && offset.Load()-before < 512: // the end-of-archive block is missing
			return wrapTarError(io.ErrUnexpectedEOF)
		case errors.Is(err, io.EOF):
			_, err = io.Copy(io.Discard, input) // a checksum may follow
			return wrapTarError(err)
		case err != nil && !errors.Is(err, tar.ErrInsecurePath): // members are never extracted to disk
			return wrapTarError(err)
		}
		if err := l.totals.addMember(uint64(entry.Size)); err != nil {
			return err
		}
		start := offset.Load()
		blocks, err := compressor.compressBlocks(ctx, entries, func(size int64) error {
			sparseBytes := size - (offset.Load() - start) // zeros that a sparse member does not store
			start = offset.Load()
			return l.archive.addDecompressedBytes(max(0, sparseBytes))
		})
		if err != nil {
			return wrapTarError(err)
		}
		if entry.Typeflag == tar.TypeReg || entry.Typeflag == tar.TypeGNUSparse {
			l.addMember(entry.Name, entry.Size, func() (io.ReadCloser, error) { return io.NopCloser(&compressedBlockReader{blocks: blocks}), nil })
		}
	}
	return ctx.Err()
}

func wrapTarError(err error) error {
	if _, fileError := errors.AsType[*Error](err); fileError || err == nil {
		return err
	}
	return newCorruptArchiveError(err)
}

type blockCompressor struct{ inputBuffer, outputBuffer []byte }

func newBlockCompressor() blockCompressor {
	const blockSize = 256 << 10
	return blockCompressor{make([]byte, blockSize), make([]byte, snappy.MaxEncodedLen(blockSize))}
}

// compressBlocks compresses all of r in blocks, and calls count with the uncompressed size of each.
func (c blockCompressor) compressBlocks(ctx context.Context, r io.Reader, count func(size int64) error) (blocks [][]byte, err error) {
	for ctx.Err() == nil {
		n, err := fillBuffer(r, c.inputBuffer)
		if limitError := count(int64(n)); limitError != nil {
			return nil, limitError
		}
		blocks = append(blocks, append([]byte(nil), snappy.Encode(c.outputBuffer, c.inputBuffer[:n])...))
		if errors.Is(err, io.EOF) {
			return blocks, nil
		} else if err != nil {
			return nil, err
		}
	}
	return nil, ctx.Err()
}

type compressedBlockReader struct {
	blocks              [][]byte
	buffer, unreadBytes []byte
}

func (r *compressedBlockReader) Read(p []byte) (n int, err error) {
	for len(r.unreadBytes) == 0 {
		if len(r.blocks) == 0 {
			return 0, io.EOF
		}
		r.buffer, err = snappy.Decode(r.buffer, r.blocks[0])
		if err != nil {
			return 0, err
		}
		r.unreadBytes, r.blocks = r.buffer, r.blocks[1:]
	}
	n = copy(p, r.unreadBytes)
	r.unreadBytes = r.unreadBytes[n:]
	return n, nil
}
