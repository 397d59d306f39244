package report

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"

	"riffle/model/parallel"
)

// WriteJSONList writes the JSON object header with one more field, which holds a row for each item. It builds the rows
// in parallel chunks, and never holds them all in memory.
func WriteJSONList[Head, Item, Row any](out io.Writer, header Head, field string, items []Item, newRow func(Item) Row, indented bool) error {
	var text bytes.Buffer
	if err := WriteJSON(&text, header, indented); err != nil {
		return err
	}
	arrayPrefix, arraySuffix := `,"`+field+`":[`, "]}\n"
	if indented {
		arrayPrefix, arraySuffix = ",\n  \""+field+`": [`, "\n  ]\n}\n"
	}
	if _, err := out.Write(append(bytes.TrimSpace(bytes.TrimSuffix(text.Bytes(), []byte("}\n"))), arrayPrefix...)); err != nil {
		return err
	}
	err := parallel.WriteChunks(out, len(items), func(text *bytes.Buffer, start, end uint32) error {
		if start > 0 {
			text.WriteByte(',')
		}
		return encodeRows(text, items[start:end], newRow, indented)
	})
	if err == nil {
		_, err = io.WriteString(out, arraySuffix)
	}
	return err
}

// encodeRows appends the rows of items to out as a JSON array without its brackets.
func encodeRows[Item, Row any](out *bytes.Buffer, items []Item, newRow func(Item) Row, indented bool) error {
	var buffer bytes.Buffer
	if err := WriteJSON(&buffer, parallel.Map(items, newRow), indented); err != nil {
		return err
	}
	text := bytes.TrimRight(bytes.TrimSuffix(buffer.Bytes()[1:], []byte("]\n")), "\n")
	if indented {
		text = bytes.ReplaceAll(text, []byte("\n"), []byte("\n  "))
	}
	out.Write(text)
	return nil
}

// StreamedList is a JSON object whose last field is a list with rows that are built as they are written.
type StreamedList struct {
	write func(out io.Writer, indented bool) error
}

// NewStreamedList returns the object that WriteJSONList writes for the same arguments.
func NewStreamedList[Head, Item, Row any](header Head, field string, items []Item, newRow func(Item) Row) StreamedList {
	return StreamedList{func(out io.Writer, indented bool) error {
		return WriteJSONList(out, header, field, items, newRow, indented)
	}}
}

// MarshalJSON returns the complete object.
func (l StreamedList) MarshalJSON() ([]byte, error) {
	var text bytes.Buffer
	err := l.write(&text, false)
	return text.Bytes(), err
}

// WriteJSON writes value on one line, or indented. It also escapes DEL and the C1 control characters, which JSON allows
// and a terminal would interpret.
func WriteJSON[T any](out io.Writer, value T, indented bool) error {
	var buffer bytes.Buffer
	encoder := json.NewEncoder(&buffer)
	encoder.SetEscapeHTML(false)
	if indented {
		encoder.SetIndent("", "  ")
	}
	if err := encoder.Encode(value); err != nil {
		return err
	}
	text := buffer.Bytes()
	if bytes.IndexByte(text, 0x7f) >= 0 || bytes.IndexByte(text, 0xc2) >= 0 {
		for r := rune(0x7f); r < 0xa0; r++ {
			text = bytes.ReplaceAll(text, []byte(string(r)), fmt.Appendf(nil, `\u%04x`, r))
		}
	}
	_, err := out.Write(text)
	return err
}
