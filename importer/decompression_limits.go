package importer

import (
	"errors"
	"fmt"
	"io"
	"sync/atomic"
)

// Limits on decompression. Real exports have compression ratios of 10 to 100.
const (
	MaxCompressionRatio      = 500       // applies only above RatioCheckThresholdBytes
	RatioCheckThresholdBytes = 256 << 20 // decompressed
	MaxArchiveBytes          = 16 << 30  // decompressed
	MaxArchiveMembers        = 500_000
	MaxArchiveDepth          = 3 // levels of nested archives
)

// decompressionStats counts the bytes read from a file, including everything nested inside it.
type decompressionStats struct {
	compressedBytes, decompressedBytes atomic.Int64
	maxOffset                          atomic.Int64 // the highest decompressed offset read, so that a second read is not counted again
}

// addDecompressedBytes adds size to the file and to each enclosing archive. It fails if one exceeds MaxCompressionRatio.
func (f *File) addDecompressedBytes(size int64) error {
	for ; f != nil; f = f.archive {
		compressedSize := max(f.decompressionStats.compressedBytes.Load(), f.bytesRead.Load())
		f.decompressionStats.compressedBytes.Store(compressedSize)
		if f.decompressionStats.decompressedBytes.Add(size) > max(RatioCheckThresholdBytes, MaxCompressionRatio*compressedSize) {
			return f.Errorf(0, "it unpacks to more than the limit of %d times its size; if you trust it, unpack it first", MaxCompressionRatio)
		}
	}
	return nil
}

// detectDecompressionBomb decompresses the start of content, and continues while the compression ratio is suspiciously high.
// That reaches the limit much sooner than a format's parser would.
func (f *File) detectDecompressionBomb(content io.Reader) error {
	const stepBytes, minSampleBytes = 1 << 20, 64 << 10
	for f.decompressionStats.maxOffset.Load() > 0 && (f.bytesRead.Load() <= minSampleBytes || f.decompressionStats.maxOffset.Load() > MaxCompressionRatio/4*f.bytesRead.Load()) {
		if _, err := io.CopyN(io.Discard, content, stepBytes); err != nil {
			if limitError, ok := errors.AsType[*Error](err); ok {
				return limitError
			}
			break // EOF, or an error that the format will report with its line number
		}
	}
	return nil
}

// ratioLimitedReader fails when the decompressed size exceeds MaxCompressionRatio.
type ratioLimitedReader struct {
	io.Reader
	file   *File
	offset int64
}

func (r *ratioLimitedReader) Read(p []byte) (int, error) {
	n, err := r.Reader.Read(p)
	r.offset += int64(n)
	if newBytes := r.offset - r.file.decompressionStats.maxOffset.Load(); newBytes > 0 {
		r.file.decompressionStats.maxOffset.Store(r.offset)
		if limitError := r.file.addDecompressedBytes(newBytes); limitError != nil {
			return 0, limitError
		}
	}
	return n, err
}

// archiveTotals counts the members listed so far in an archive and in the archives nested in it.
type archiveTotals struct {
	memberCount int
	totalBytes  uint64
}

func (t *archiveTotals) addMember(size uint64) error {
	t.memberCount, t.totalBytes = t.memberCount+1, t.totalBytes+min(size, MaxArchiveBytes+1)
	switch {
	case t.memberCount > MaxArchiveMembers:
		return fmt.Errorf("the archive holds more than the limit of %d files", MaxArchiveMembers)
	case t.totalBytes > MaxArchiveBytes:
		return fmt.Errorf("the archive unpacks to more than the limit of %d GiB", MaxArchiveBytes>>30)
	}
	return nil
}
