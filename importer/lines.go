package importer

import (
	"bytes"
	"context"
	"errors"
	"io"
	"runtime"
	"slices"
	"sync"
	"unicode/utf8"
)

// LineHandler handles one non-blank line, trimmed of white space. The bytes are valid
// only during the call. A returned error is reported at that line number.
type LineHandler func(line []byte, number int) error

// LineReader reads the lines of a text file in parallel.
type LineReader struct {
	file   *File
	reader io.ReadCloser

	mu             sync.Mutex
	pendingBytes   []byte // read, but not yet passed to a worker
	nextLineNumber int    // the number of the first line in leftover
	atEOF          bool
	firstError     *Error // the error with the lowest line number so far
}

// OpenLines opens the file to read it by lines.
func (f *File) OpenLines() (*LineReader, error) {
	r, err := f.Open()
	if err != nil {
		return nil, err
	}
	return &LineReader{file: f, reader: r, nextLineNumber: 1}, nil
}

// Close closes the file.
func (l *LineReader) Close() error { return l.reader.Close() }

// ReadFirst handles only the next non-blank line, such as a header.
func (l *LineReader) ReadFirst(handle LineHandler) error {
	for l.firstError == nil {
		block, number := l.readBlock(nil)
		if len(block) == 0 {
			break
		}
		line, rest, _ := bytes.Cut(bytes.TrimLeft(block, " \t\r\n"), []byte{'\n'})
		if len(line) == 0 {
			continue
		}
		consumedBytes := block[:len(block)-len(rest)]
		l.pendingBytes, l.nextLineNumber = append(slices.Clone(rest), l.pendingBytes...), number+bytes.Count(consumedBytes, []byte{'\n'})
		l.handleBlock(consumedBytes, number, handle)
		break
	}
	return l.currentError()
}

// ForEach handles the remaining lines in no particular order, and returns the
// error with the lowest line. It calls newHandler once for each goroutine, before any starts.
func (l *LineReader) ForEach(ctx context.Context, newHandler func() LineHandler) error {
	// More workers would only wait for the file, and each one uses memory.
	const maxWorkers = 6
	handlers := make([]LineHandler, min(runtime.GOMAXPROCS(0), maxWorkers))
	for i := range handlers {
		handlers[i] = newHandler()
	}
	var workers sync.WaitGroup
	for _, handle := range handlers {
		workers.Go(func() {
			var block []byte
			for number := 0; ctx.Err() == nil; l.handleBlock(block, number, handle) {
				block, number = l.readBlock(block)
				if len(block) == 0 {
					return
				}
			}
		})
	}
	workers.Wait()
	if err := ctx.Err(); err != nil {
		return err
	}
	return l.currentError()
}

func (l *LineReader) currentError() error {
	if l.firstError == nil {
		return nil
	}
	return l.firstError
}

// readBlock fills buffer with the next complete lines, and returns them with the number of the first.
func (l *LineReader) readBlock(buffer []byte) ([]byte, int) {
	const blockSize = 256 << 10 // fits in the CPU cache
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.firstError != nil {
		return nil, 0
	}
	block, number := buffer[:0], l.nextLineNumber
	block = append(block, l.pendingBytes...)
	end := bytes.LastIndexByte(block, '\n') + 1
	for end == 0 && !l.atEOF {
		start := len(block)
		block = slices.Grow(block, blockSize)
		n, err := fillBuffer(l.reader, block[start:start+blockSize])
		block = block[:start+n]
		if last := bytes.LastIndexByte(block[start:], '\n'); last >= 0 {
			end = start + last + 1
		}
		l.atEOF = errors.Is(err, io.EOF)
		if err != nil && !l.atEOF {
			l.recordError(l.file.WrapReadError(number+bytes.Count(block, []byte{'\n'}), err))
			return block[:end], number
		}
		if end == 0 && len(block) > MaxLineBytes {
			l.recordError(l.file.Errorf(number, "the line is longer than the limit of %d MiB", MaxLineBytes>>20))
			return nil, 0
		}
	}
	if l.atEOF {
		end = len(block)
	}
	l.pendingBytes = append(l.pendingBytes[:0], block[end:]...)
	l.nextLineNumber += bytes.Count(block[:end], []byte{'\n'})
	return block[:end], number
}

// fillBuffer is like io.ReadFull, but returns io.EOF at the end of r, so that io.ErrUnexpectedEOF always means truncated
// input.
func fillBuffer(r io.Reader, buffer []byte) (n int, err error) {
	for n < len(buffer) && err == nil {
		var readCount int
		readCount, err = r.Read(buffer[n:])
		n += readCount
	}
	return n, err
}

func (l *LineReader) handleBlock(block []byte, number int, handle LineHandler) {
	valid := utf8.Valid(block)
	for ; len(block) > 0; number++ {
		var line []byte
		line, block, _ = bytes.Cut(block, []byte{'\n'})
		var err error
		line = bytes.TrimSpace(line)
		if !valid && !utf8.Valid(line) {
			err = newEncodingError(line)
		} else if len(line) > 0 {
			err = handle(line, number)
		}
		if err != nil {
			l.mu.Lock()
			l.recordError(l.file.WrapReadError(number, err))
			l.mu.Unlock()
			return
		}
	}
}

func (l *LineReader) recordError(err error) {
	if failure, ok := errors.AsType[*Error](err); ok && (l.firstError == nil || failure.Line < l.firstError.Line) {
		l.firstError = failure
	}
}
