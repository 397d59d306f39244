package neo4j

import (
	"bytes"
	"fmt"
	"io"
	"math"
	"unicode/utf8"

	"github.com/valyala/fastjson"

	"riffle/importer"
)

// recordSplitter splits JSON into records by descending into the arrays and objects that enclose them, so that no layout
// needs a parse tree of the complete file, which is ten times its size. With jsontext, an import takes 8% more instructions
// and rejects NaN.
type recordSplitter struct {
	data         []byte
	offset       int
	parser       fastjson.Parser
	handleRecord func(*fastjson.Value) error
}

func (s *recordSplitter) readAll() error {
	for s.peekByte() != 0 {
		if err := s.readValue(0); err != nil {
			return err
		}
	}
	if s.offset < len(s.data) {
		return s.newSyntaxError()
	}
	return nil
}

// peekByte skips white space and returns the next byte, or zero at the end of the data.
func (s *recordSplitter) peekByte() byte {
	for ; s.offset < len(s.data); s.offset++ {
		if c := s.data[s.offset]; c != ' ' && c != '\n' && c != '\r' && c != '\t' {
			return c
		}
	}
	return 0
}

func (s *recordSplitter) acceptByte(c byte) bool {
	found := s.peekByte() == c
	if found {
		s.offset++
	}
	return found
}

func (s *recordSplitter) newSyntaxError() error {
	if s.offset >= len(s.data) {
		return io.ErrUnexpectedEOF
	}
	return fmt.Errorf("not valid JSON near %q", s.data[s.offset])
}

func (s *recordSplitter) readValue(depth int) error {
	const maxContainerDepth = 2 // {"nodes":{"0":{…
	if depth < maxContainerDepth && s.acceptByte('[') {
		return s.readMembers(depth, ']')
	}
	if depth < maxContainerDepth && s.isAtRecordMap() && s.acceptByte('{') {
		return s.readMembers(depth, '}')
	}
	end := s.findValueEnd()
	if end == s.offset {
		return s.newSyntaxError()
	}
	record, err := s.parser.ParseBytes(s.data[s.offset:end])
	if err != nil {
		return importer.WrapJSONError(err)
	}
	if !utf8.Valid(s.data[s.offset:end]) {
		return importer.ErrNotUTF8
	}
	if err := s.handleRecord(record); err != nil {
		return err
	}
	s.offset = end
	return nil
}

// readKey reads "name": and returns the name with its quotes, or nil.
func (s *recordSplitter) readKey() []byte {
	if s.peekByte() != '"' {
		return nil
	}
	key := s.data[s.offset:s.findValueEnd()]
	s.offset += len(key)
	if !s.acceptByte(':') {
		return nil
	}
	return key
}

// isAtRecordMap reports whether the next value is one of APOC's enclosing objects: with "nodes" and "rels", or keyed by ID.
func (s *recordSplitter) isAtRecordMap() bool {
	lookahead := recordSplitter{data: s.data, offset: s.offset}
	if !lookahead.acceptByte('{') {
		return false
	}
	key := string(bytes.Trim(lookahead.readKey(), `"`))
	return (key == "nodes" || key == "rels" || key != "" && key[0] >= '0' && key[0] <= '9') && (lookahead.peekByte() == '{' || lookahead.peekByte() == '[')
}

func (s *recordSplitter) readMembers(depth int, closingBracket byte) error {
	for first := true; !s.acceptByte(closingBracket); first = false {
		if !first && !s.acceptByte(',') || closingBracket == '}' && s.readKey() == nil {
			return s.newSyntaxError()
		}
		if err := s.readValue(depth + 1); err != nil {
			return err
		}
	}
	return nil
}

// findValueEnd returns the offset at which the next value ends. The parser enforces the nesting limit.
func (s *recordSplitter) findValueEnd() int {
	s.peekByte()
	if length, _ := importer.MeasureJSONValue(s.data[s.offset:], math.MaxInt); length >= 0 {
		return s.offset + length
	}
	return len(s.data)
}
