package importer

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"unicode/utf8"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"

	"riffle/internal/textdecode"
)

// Limits on input. They are far above what real exports need.
const (
	MaxLineBytes     = 64 << 20 // one line or record of a streamed format
	MaxDocumentBytes = 2 << 30  // a file that is read into memory, after decompression
	MaxNestingDepth  = 300      // levels of JSON, XML or YAML

	headSize = 64 << 10
)

// File is one input: on disk, in an archive, or a stream.
type File struct {
	Path     string // as shown in messages
	AbsPath  string // the absolute path, from which source names are derived
	RootPath string // the absolute path that the user specified: the file itself, or a directory above it
	Size     int64  // as stored; zero if unknown

	openRaw            func() (io.ReadCloser, error)
	isStream           bool          // it can be opened only once
	pendingStream      io.ReadCloser // after ReadHead: the head followed by the rest of the stream
	head               []byte
	bytesRead          atomic.Int64
	archive            *File // the archive that contains the file, or nil
	decompressionStats decompressionStats
}

// StdinPath is the path that stands for standard input.
const StdinPath = "-"

// NewStream returns a file that can be read once.
func NewStream(name string, r io.Reader) *File {
	return &File{Path: name, AbsPath: name, RootPath: name, isStream: true, openRaw: func() (io.ReadCloser, error) { return io.NopCloser(r), nil }}
}

func newDiskFile(path, root string, info fs.FileInfo) *File {
	abs, err := filepath.Abs(path)
	if err != nil {
		abs = path
	}
	return &File{Path: path, AbsPath: abs, RootPath: root, Size: info.Size(), isStream: !info.Mode().IsRegular(),
		openRaw: func() (io.ReadCloser, error) { return os.Open(path) }}
}

// Name returns the file's base name in lower case, without a .gz or .zst extension.
func (f *File) Name() string {
	name := strings.ToLower(filepath.Base(f.Path))
	return strings.TrimSuffix(strings.TrimSuffix(name, ".gz"), ".zst")
}

// IsExplicit reports whether the user specified this file itself, not a directory or an archive that contains it.
func (f *File) IsExplicit() bool { return f.AbsPath == f.RootPath }

// BytesRead returns how much of Size has been read.
func (f *File) BytesRead() int64 { return f.bytesRead.Load() }

// Open returns the file's content, decompressed if it is gzip or zstd, and converted to UTF-8 if it starts with a byte order
// mark.
func (f *File) Open() (io.ReadCloser, error) {
	if f.pendingStream != nil {
		stream := f.pendingStream
		f.pendingStream, f.openRaw = nil, func() (io.ReadCloser, error) { return nil, errors.New("a stream can be read only once") }
		return stream, nil
	}
	raw, err := f.openRaw()
	if err != nil {
		return nil, f.WrapReadError(0, err)
	}
	f.bytesRead.Store(0)
	decompressed, err := f.newDecompressor(bufio.NewReaderSize(countingReader{raw, &f.bytesRead}, f.chooseBufferSize()))
	if err != nil {
		return nil, errors.Join(f.WrapReadError(0, err), raw.Close())
	}
	return readCloser{newTextReader(bufio.NewReaderSize(decompressed, min(f.chooseBufferSize(), 4<<10))), func() error { return errors.Join(decompressed.Close(), raw.Close()) }}, nil
}

// chooseBufferSize is small for a small file, of which an import may open hundreds of thousands.
func (f *File) chooseBufferSize() int {
	const maxBufferSize = 64 << 10
	if f.isStream {
		return maxBufferSize
	}
	return int(min(f.Size+bytes.MinRead, maxBufferSize))
}

func newTextReader(r *bufio.Reader) io.Reader {
	if first, _ := r.Peek(1); len(first) == 1 && first[0] < utf8.RuneSelf {
		return r // no byte order mark; the decoder's two copies would add 10% to reading a snapshot
	}
	return textdecode.NewReader(r)
}

func (f *File) newDecompressor(r *bufio.Reader) (io.ReadCloser, error) {
	magic, _ := r.Peek(4) // a failed read fails again for the caller
	switch {
	case bytes.HasPrefix(magic, []byte{0x1f, 0x8b}):
		decoder, err := gzip.NewReader(r)
		if err != nil {
			return nil, err
		}
		return readCloser{&ratioLimitedReader{Reader: decoder, file: f}, decoder.Close}, nil
	case bytes.Equal(magic, []byte{0x28, 0xb5, 0x2f, 0xfd}), len(magic) == 4 && magic[0]&0xf0 == 0x50 && string(magic[1:]) == "\x2a\x4d\x18":
		decoder, err := zstd.NewReader(r)
		if err != nil {
			return nil, err
		}
		return readCloser{&ratioLimitedReader{Reader: decoder, file: f}, decoder.IOReadCloser().Close}, nil
	}
	return io.NopCloser(r), nil
}

// ReadAll returns all that Open yields.
func (f *File) ReadAll() ([]byte, error) { return f.ReadAtMost(MaxDocumentBytes) }

// ReadAtMost is like ReadAll, but fails if the content is larger than limit bytes.
func (f *File) ReadAtMost(limit int64) ([]byte, error) {
	if f.Size > limit {
		return nil, f.newSizeLimitError(limit)
	}
	r, err := f.Open()
	if err != nil {
		return nil, err
	}
	defer r.Close()
	data := bytes.NewBuffer(make([]byte, 0, f.Size+bytes.MinRead))
	if _, err := data.ReadFrom(io.LimitReader(r, limit+1)); err != nil {
		return nil, f.WrapReadError(FindLineNumber(data.Bytes(), data.Len()), err)
	}
	if int64(data.Len()) > limit {
		return nil, f.newSizeLimitError(limit)
	}
	return data.Bytes(), nil
}

func (f *File) newSizeLimitError(limit int64) error {
	size, unit := limit>>20, "MiB"
	if size >= 1<<10 {
		size, unit = size>>10, "GiB"
	}
	return f.Errorf(0, "larger than the limit of %d %s for a file of this format", size, unit)
}

type readCloser struct {
	io.Reader
	closeFunc func() error
}

func (r readCloser) Close() error { return r.closeFunc() }

type countingReader struct {
	io.Reader
	byteCount *atomic.Int64
}

func (r countingReader) Read(p []byte) (int, error) {
	n, err := r.Reader.Read(p)
	r.byteCount.Add(int64(n))
	return n, err
}

// OpenPath returns the file at path, or stdin for StdinPath, without detecting its format.
func OpenPath(path string, stdin io.Reader) (*File, error) {
	if path == StdinPath {
		return NewStream("standard input", stdin), nil
	}
	info, err := os.Stat(path)
	if err == nil && info.IsDir() {
		err = errors.New("this is a directory; specify a file")
	}
	if err != nil {
		return nil, (&File{Path: path}).WrapReadError(0, err)
	}
	return newDiskFile(path, path, info), nil
}
