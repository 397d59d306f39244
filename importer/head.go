package importer

import (
	"bufio"
	"bytes"
	"io"
)

// StartsWithJSONObject reports whether the file starts with a JSON object, or with an array of them.
func (f *File) StartsWithJSONObject() bool {
	text := bytes.TrimSpace(bytes.TrimPrefix(bytes.TrimSpace(f.head), []byte("[")))
	return len(text) > 0 && text[0] == '{'
}

// HeadHasKey reports whether the head contains a JSON key whose value starts with firstByte.
func (f *File) HeadHasKey(key string, firstByte byte) bool {
	for rest, found := f.head, true; found; {
		_, rest, found = bytes.Cut(rest, []byte(`"`+key+`"`))
		value, isKey := bytes.CutPrefix(bytes.TrimSpace(rest), []byte(":"))
		if isKey && bytes.HasPrefix(bytes.TrimSpace(value), []byte{firstByte}) {
			return true
		}
	}
	return false
}

// HasLine reports whether matches is true for any line of the file. For a stream it examines only the head.
func (f *File) HasLine(matches func(line []byte) bool) bool {
	for line := range bytes.Lines(f.head) {
		if matches(line) {
			return true
		}
	}
	if f.isStream || len(f.head) < headSize {
		return false
	}
	r, err := f.Open()
	if err != nil {
		return false
	}
	defer f.bytesRead.Store(0)
	defer r.Close()
	lines := bufio.NewScanner(r)
	for lines.Buffer(nil, MaxLineBytes); lines.Scan(); {
		if matches(lines.Bytes()) {
			return true
		}
	}
	return false
}

// Head returns the first 64 KB that Open yields.
func (f *File) Head() []byte { return f.head }

// DropHead frees the head. For many small files, the heads would otherwise keep the entire input in memory.
func (f *File) DropHead() { f.head = nil }

// ReadHead fills Head, as FindFiles does. It fails only if no byte can be read or the file is a decompression bomb. The
// format reports any later error, with its line number.
func (f *File) ReadHead() error {
	r, err := f.Open()
	if err != nil {
		return err
	}
	f.head, err = io.ReadAll(io.LimitReader(r, headSize))
	if f.isStream {
		f.pendingStream = readCloser{io.MultiReader(bytes.NewReader(f.head), r), r.Close}
	} else {
		limitError := f.detectDecompressionBomb(r)
		_ = r.Close() // a close error is harmless after reading
		f.bytesRead.Store(0)
		if limitError != nil {
			return limitError
		}
	}
	if err != nil && len(f.head) == 0 {
		return f.WrapReadError(0, err)
	}
	return nil
}
