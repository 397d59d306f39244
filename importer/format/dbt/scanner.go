package dbt

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"unicode/utf8"

	"github.com/valyala/fastjson"

	"riffle/importer"
)

// streamScanner reads the outer levels of a JSON document through a sliding window, so that only one resource at a time is
// parsed, and macros and docs never are. With jsontext, an import takes 21% more instructions and rejects NaN, which dbt can
// write.
type streamScanner struct {
	file         *importer.File
	reader       io.Reader
	parser       fastjson.Parser
	beforeRefill func(*streamScanner) // called before consumed bytes are discarded

	window                           []byte
	position                         int   // in window
	windowOffset, precedingLineCount int   // the bytes and lines before window
	readError                        error // io.EOF, or the error that ended the input
}

// refillWindow discards the consumed bytes and reads more. It reports whether it read any.
func (s *streamScanner) refillWindow() bool {
	const step = 256 << 10 // fits in the CPU cache
	if s.readError != nil {
		return false
	}
	s.beforeRefill(s)
	s.windowOffset, s.precedingLineCount = s.windowOffset+s.position, s.precedingLineCount+bytes.Count(s.window[:s.position], []byte{'\n'})
	s.window, s.position = append(s.window[:0], s.window[s.position:]...), 0
	retainedBytes := len(s.window)
	readSize := max(step, retainedBytes)
	s.window = slices.Grow(s.window, readSize)
	for len(s.window) < retainedBytes+readSize && s.readError == nil {
		var n int
		n, s.readError = s.reader.Read(s.window[len(s.window) : retainedBytes+readSize])
		s.window = s.window[:len(s.window)+n]
	}
	if s.windowOffset+len(s.window) >= importer.MaxDocumentBytes {
		s.readError = fmt.Errorf("larger than the limit of %d GiB for a file of this format", importer.MaxDocumentBytes>>30)
	}
	return len(s.window) > retainedBytes
}

// newErrorAt returns an error at position in the window. dbt writes one long line, so on line 1 the message includes the
// byte offset.
func (s *streamScanner) newErrorAt(position int, err error) error {
	line := s.precedingLineCount + importer.FindLineNumber(s.window, position)
	if line > 1 {
		return s.file.Errorf(line, "%w", err)
	}
	return s.file.Errorf(line, "%w (at byte %d)", err, s.windowOffset+position)
}

func (s *streamScanner) newEndOfInputError() error {
	if errors.Is(s.readError, io.EOF) || errors.Is(s.readError, io.ErrUnexpectedEOF) {
		return s.newErrorAt(len(s.window), errors.New("the file is cut off"))
	}
	return s.newErrorAt(len(s.window), s.readError)
}

// peekByte skips white space and returns the next byte.
func (s *streamScanner) peekByte() (next byte, ok bool) {
	for ; s.position < len(s.window) || s.refillWindow(); s.position++ {
		if c := s.window[s.position]; c != ' ' && c != '\n' && c != '\r' && c != '\t' {
			return c, true
		}
	}
	return 0, false
}

func (s *streamScanner) acceptByte(c byte) bool {
	if next, ok := s.peekByte(); !ok || next != c {
		return false
	}
	s.position++
	return true
}

func (s *streamScanner) newSyntaxError(expected string) error {
	if _, ok := s.peekByte(); !ok {
		return s.newEndOfInputError()
	}
	return s.newErrorAt(s.position, fmt.Errorf("expected %s in the JSON, not %q", expected, s.window[s.position:min(s.position+20, len(s.window))]))
}

// forEachMember calls visit, which must consume one value, for every member of an object, or
// of an array if open is '['. A null has none.
func (s *streamScanner) forEachMember(open byte, visit func(key string) error) error {
	if next, _ := s.peekByte(); next == 'n' {
		_, err := s.readValue(0)
		return err
	}
	if !s.acceptByte(open) {
		return s.newSyntaxError(string(open))
	}
	closingBracket := open + '}' - '{'
	for first := true; !s.acceptByte(closingBracket); first = false {
		if !first && !s.acceptByte(',') {
			return s.newSyntaxError("a comma or " + string(closingBracket))
		}
		var key string
		if open == '{' {
			var err error
			key, err = s.readKey()
			if err != nil {
				return err
			}
		}
		if err := visit(key); err != nil {
			return err
		}
	}
	return nil
}

func (s *streamScanner) readKey() (string, error) {
	if next, _ := s.peekByte(); next != '"' {
		return "", s.newSyntaxError("a key")
	}
	value, err := s.readValue(0)
	if err == nil && !s.acceptByte(':') {
		err = s.newSyntaxError("a colon")
	}
	return getText(value), err
}

// readValue returns the next value, which lies depth levels deep. It is valid until the next call.
func (s *streamScanner) readValue(depth int) (*fastjson.Value, error) {
	raw, err := s.skipValue(depth)
	if err != nil {
		return nil, err
	}
	return s.parseValueAt(s.position-len(raw), s.position)
}

// parseObjectAt is like parseValueAt, but requires a JSON object.
func (s *streamScanner) parseObjectAt(start, end int) (*fastjson.Value, error) {
	v, err := s.parseValueAt(start, end)
	if err == nil && v.Type() != fastjson.TypeObject {
		return nil, s.newErrorAt(start, errors.New("a resource or result is not a JSON object"))
	}
	return v, err
}

// parseValueAt parses window[start:end].
func (s *streamScanner) parseValueAt(start, end int) (*fastjson.Value, error) {
	raw := s.window[start:end]
	if !utf8.Valid(raw) {
		return nil, s.newErrorAt(start, importer.ErrNotUTF8)
	}
	value, err := s.parser.ParseBytes(raw)
	if err != nil {
		if offset, syntaxError := importer.FindSyntaxError(raw); syntaxError != nil && !errors.Is(syntaxError, importer.ErrTruncatedJSON) {
			return nil, s.newErrorAt(start+offset, syntaxError)
		}
		return nil, s.newErrorAt(start, errors.New("not valid JSON: incomplete literal or number"))
	}
	return value, nil
}

// skipValue consumes the next value and returns its text. It examines only quotes and brackets.
func (s *streamScanner) skipValue(depth int) ([]byte, error) {
	s.peekByte()
	for {
		length, isTooDeep := importer.MeasureJSONValue(s.window[s.position:], importer.MaxNestingDepth-depth)
		switch {
		case isTooDeep:
			return nil, s.newErrorAt(s.position+length, importer.ErrDeepJSON)
		case length == 0:
			return nil, s.newSyntaxError("a value")
		case length > 0:
			s.position += length
			return s.window[s.position-length : s.position], nil
		case !s.refillWindow():
			return nil, s.newUnclosedValueError()
		}
	}
}

// newUnclosedValueError returns the error for a value that extends to the end of the input. It distinguishes a missing quote
// or bracket from a truncated file.
func (s *streamScanner) newUnclosedValueError() error {
	if offset, err := importer.FindSyntaxError(s.window[s.position:]); err != nil && !errors.Is(err, importer.ErrTruncatedJSON) {
		return s.newErrorAt(s.position+offset, err)
	}
	return s.newEndOfInputError()
}
