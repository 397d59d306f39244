package snapshot

import (
	"bytes"
	"strings"

	"github.com/valyala/fastjson"

	"riffle/importer"
	"riffle/model"
)

func recognizeFile(f *importer.File) bool {
	if _, hint := diagnoseLayout(f); hint != "" {
		return true
	}
	line, _, _ := bytes.Cut(bytes.TrimSpace(f.Head()), []byte{'\n'})
	record, err := fastjson.ParseBytes(line)
	if err != nil { // the line is longer than the head, or truncated
		return bytes.HasPrefix(bytes.ReplaceAll(line, []byte(" "), nil), []byte(`{"type":"snapshot"`))
	}
	return isRecord(record)
}

func isRecord(record *fastjson.Value) bool {
	switch strings.ToLower(string(record.GetStringBytes("type"))) {
	case "snapshot":
		return true
	case "node": // other graph exports have such records too, with numbers for ids
		return model.ID(record.GetStringBytes("id")).IsValid() && !record.Exists("labels") && !record.Exists("properties")
	case "edge":
		return record.Exists("rel")
	}
	return false
}

// diagnoseLayout returns a line number and a hint if the file starts with a snapshot record but is not laid out as JSON
// Lines.
func diagnoseLayout(f *importer.File) (line int, hint string) {
	start, textLine := findJSONStart(f)
	text, inArray := bytes.CutPrefix(f.Head()[start:], []byte{'['})
	var values fastjson.Scanner
	values.InitBytes(text)
	if !values.Next() || !isRecord(values.Value()) {
		return 0, ""
	}
	line = importer.FindLineNumber(f.Head(), start)
	first, _, _ := bytes.Cut(text, []byte{'\n'})
	values.InitBytes(first)
	switch {
	case textLine > 0:
		return textLine, "text before the snapshot's header; JSON Lines has no comments or titles, so remove it"
	case inArray:
		return line, "the snapshot is one JSON array, and must have one record a line; `jq -c '.[]'` converts it"
	case !values.Next():
		return line, "the snapshot is pretty-printed, and must have one record a line; `jq -c .` converts it"
	}
	return 0, ""
}

// findJSONStart returns the offset of the first line that starts JSON, and the number of the first line of text above it, if
// any. Unless the user specified the file, only comments may precede the JSON, because a document in a directory may quote a
// snapshot.
func findJSONStart(f *importer.File) (offset, textLine int) {
	const maxPreambleLines = 20
	number := 0
	for line := range bytes.Lines(f.Head()) {
		number++
		text := bytes.TrimLeft(line, " \t\r\n")
		comment := bytes.HasPrefix(text, []byte("#")) || bytes.HasPrefix(text, []byte("//"))
		switch {
		case len(text) == 0:
		case text[0] == '{' || text[0] == '[':
			return offset + len(line) - len(text), textLine
		case number > maxPreambleLines, !comment && (!f.IsExplicit() || textLine > 0):
			return len(f.Head()), 0
		case textLine == 0:
			textLine = number
		}
		offset += len(line)
	}
	return offset, 0
}
