package importer

import (
	"bytes"
	"context"
	"errors"
	"runtime"
	"sync"
	"unicode/utf8"

	"github.com/valyala/fastjson"
)

// Position is where an object starts in its file.
type Position struct {
	Line     int
	Sequence int // increases in file order
}

// ObjectHandler handles one JSON object, which is valid only during the call.
type ObjectHandler func(object *fastjson.Value, position Position)

// ObjectFinder returns the offset in a log line at which a relevant JSON object starts, or -1.
type ObjectFinder func(line []byte) int

// ForEachObject streams the JSON objects of a file: JSON Lines, arrays, concatenated objects or, if findInLog is not nil, objects
// embedded in a log. It handles them in no particular order, and calls newHandler once for each goroutine, before any
// starts.
func (f *File) ForEachObject(ctx context.Context, findInLog ObjectFinder, newHandler func() ObjectHandler) error {
	if findInLog == nil && f.isJSONLines() {
		return f.forEachObjectLine(ctx, newHandler)
	}
	r, err := f.Open()
	if err != nil {
		return err
	}
	defer r.Close()
	s := &objectSplitter{file: f, reader: r, findInLog: findInLog, line: 1, blockSize: 256 << 10}
	count := min(runtime.GOMAXPROCS(0), 4) // the serial splitter cannot keep more workers busy
	if len(f.head) < headSize {
		count, s.blockSize = 1, len(f.head)+1
	}
	handlers := make([]ObjectHandler, count)
	for i := range handlers {
		handlers[i] = newHandler()
	}
	var workers sync.WaitGroup
	for _, handle := range handlers {
		workers.Go(func() { s.runWorker(ctx, handle) })
	}
	workers.Wait()
	if ctx.Err() != nil || s.firstError == nil {
		return ctx.Err()
	}
	return s.firstError
}

// isJSONLines reports whether the file is larger than its head and has one object per line, so that it needs no serial
// splitting.
func (f *File) isJSONLines() bool {
	completeLines := bytes.TrimSpace(f.head[:bytes.LastIndexByte(f.head, '\n')+1])
	for line := range bytes.Lines(completeLines) {
		line = bytes.TrimSpace(line)
		if len(line) > 0 && (line[0] != '{' || findObjectEnd(line) != len(line)) {
			return false
		}
	}
	return len(completeLines) > 0 && len(f.head) == headSize
}

func (f *File) forEachObjectLine(ctx context.Context, newHandler func() ObjectHandler) error {
	lines, err := f.OpenLines()
	if err != nil {
		return err
	}
	defer lines.Close()
	return lines.ForEach(ctx, func() LineHandler {
		var parser fastjson.Parser
		handle := newHandler()
		return func(line []byte, number int) error {
			object, err := parser.ParseBytes(line)
			if err != nil {
				return WrapJSONError(err)
			}
			handle(object, Position{number, number})
			return nil
		}
	})
}

var parserPool fastjson.ParserPool

func (s *objectSplitter) runWorker(ctx context.Context, handle ObjectHandler) {
	parser := parserPool.Get()
	defer parserPool.Put(parser)
	var b objectBlock
	for ctx.Err() == nil && s.readBlock(&b) {
		for _, rawObject := range b.objects {
			object, err := parser.ParseBytes(rawObject.text)
			if err != nil || !utf8.Valid(rawObject.text) {
				s.mu.Lock()
				s.recordError(locateError(rawObject.text, rawObject.Line, err))
				s.mu.Unlock()
				return
			}
			handle(object, rawObject.Position)
		}
	}
}

// locateError returns the line and the cause of the error in an object's text, which starts at firstLine.
// parseError is fastjson's error, which has no position, or nil if the text parsed but is not valid UTF-8.
func locateError(text []byte, firstLine int, parseError error) (line int, err error) {
	if parseError == nil {
		return firstLine + FindLineNumber(text, findInvalidUTF8(text)) - 1, ErrNotUTF8
	}
	err = WrapJSONError(parseError)
	if offset, syntaxError := FindSyntaxError(text); syntaxError != nil && !errors.Is(err, ErrDeepJSON) {
		return firstLine + FindLineNumber(text, offset) - 1, syntaxError
	}
	return firstLine, err
}
