package importer

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"
	"unicode/utf8"
)

// objectSplitter splits a stream into its top-level JSON objects, and validates the text between them. The comment in
// json_extent.go gives the reasons for not using jsontext.
type objectSplitter struct {
	file      *File
	reader    io.Reader
	findInLog ObjectFinder
	blockSize int

	mu            sync.Mutex
	pendingBytes  []byte
	line          int // the line number at the start of leftover
	objectCount   int
	inArray       bool
	lastDelimiter byte // the last '[', ']' or ',' outside an object, or the '}' that closed one
	atEOF         bool
	firstError    *Error // the error with the lowest line number so far
}

type objectBlock struct {
	data    []byte
	objects []rawObject
}

type rawObject struct {
	Position
	text []byte
}

// readBlock fills b with the next complete objects, and reports whether there were any.
func (s *objectSplitter) readBlock(b *objectBlock) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	for b.objects = b.objects[:0]; len(b.objects) == 0 && !s.atEOF && s.firstError == nil; {
		if len(s.pendingBytes) > MaxLineBytes {
			s.recordError(s.line, fmt.Errorf("this record is longer than the limit of %d MiB, or is never closed", MaxLineBytes>>20))
			break
		}
		start, readSize := len(s.pendingBytes), max(s.blockSize, len(s.pendingBytes))
		b.data = slices.Grow(append(b.data[:0], s.pendingBytes...), readSize)
		n, err := fillBuffer(s.reader, b.data[start:start+readSize])
		b.data = b.data[:start+n]
		s.atEOF = errors.Is(err, io.EOF)
		if err != nil && !s.atEOF {
			s.recordError(s.line+FindLineNumber(b.data, len(b.data))-1, err)
			break
		}
		s.pendingBytes = append(s.pendingBytes[:0], s.splitBlock(b)...)
	}
	return len(b.objects) > 0
}

// splitBlock appends the complete objects in b.data to b.objects, and returns the remaining text.
func (s *objectSplitter) splitBlock(b *objectBlock) []byte {
	rest := b.data
	for {
		var found bool
		if s.findInLog != nil {
			rest, found = s.skipLogText(rest)
		} else {
			rest, found = s.skipDelimiters(rest)
		}
		if !found {
			return rest
		}
		end := findObjectEnd(rest)
		if end < 0 {
			if s.atEOF {
				s.recordError(locateError(rest, s.line, io.ErrUnexpectedEOF))
			}
			return rest
		}
		s.objectCount++
		b.objects = append(b.objects, rawObject{Position{s.line, s.objectCount}, rest[:end]})
		s.line, s.lastDelimiter, rest = s.line+bytes.Count(rest[:end], []byte{'\n'}), '}', rest[end:]
	}
}

func (s *objectSplitter) skipLogText(text []byte) (rest []byte, found bool) {
	for len(text) > 0 {
		line, after, hasNewline := bytes.Cut(text, []byte{'\n'})
		if !hasNewline && !s.atEOF {
			break
		}
		if start := s.findInLog(line); start >= 0 {
			return text[start:], true
		}
		s.line, text = s.line+1, after
	}
	return text, false
}

func (s *objectSplitter) skipDelimiters(text []byte) (rest []byte, found bool) {
	for i, c := range text {
		switch {
		case c == '\n':
			s.line++
		case c == ' ' || c == '\t' || c == '\r':
		case c == '{' && (!s.inArray || s.lastDelimiter != '}'):
			return text[i:], true
		case c == '[' && !s.inArray, c == ']' && s.inArray && s.lastDelimiter != ',':
			s.inArray, s.lastDelimiter = c == '[', c
		case c == ',' && s.lastDelimiter == '}':
			s.lastDelimiter = c
		default:
			s.recordError(s.line, s.newSyntaxError(text[i:]))
			return nil, false
		}
	}
	if s.atEOF && s.inArray {
		s.recordError(s.line, errors.New("the JSON is cut off: its array is never closed"))
	}
	return nil, false
}

func (s *objectSplitter) newSyntaxError(text []byte) error {
	found, _ := utf8.DecodeRune(text)
	switch {
	case !s.inArray:
		return fmt.Errorf("stray %q after the end of the JSON", found)
	case s.lastDelimiter == '}':
		return fmt.Errorf("not valid JSON: expected ',' or ']', found %q", found)
	}
	return fmt.Errorf("expected a JSON object in the array, found %q", found)
}

func (s *objectSplitter) recordError(line int, err error) {
	if failure, ok := errors.AsType[*Error](s.file.WrapReadError(line, err)); ok && (s.firstError == nil || line < s.firstError.Line) {
		s.firstError = failure
	}
}
