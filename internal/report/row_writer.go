package report

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"strconv"
	"strings"

	"riffle/internal/jobs/query"
	"riffle/internal/sliceutil"
	"riffle/internal/textformat"
)

// RowWriter writes the rows of a query result as they arrive.
type RowWriter interface {
	query.RowSink
	// FinishOutput is told whether the limit left rows out.
	FinishOutput(isTruncated bool) error
}

// FormatValue formats value for display on one line. The text "NULL" is quoted, to distinguish it from null.
func FormatValue(value query.Value) string {
	switch {
	case value.Kind == query.NullValue:
		return "NULL"
	case value.Text == "NULL":
		return `"NULL"`
	}
	return escapeControlCharacters(value.Text, false)
}

// escapeControlCharacters replaces line breaks, tabs and control characters with Go escape sequences. If escapeBackslashes is set it
// also doubles backslashes, so that the result can be decoded.
func escapeControlCharacters(text string, escapeBackslashes bool) string {
	if textformat.SanitizeLine(text) == text && (!escapeBackslashes || !strings.Contains(text, `\`)) {
		return text
	}
	var out strings.Builder
	for _, r := range text {
		if character := string(r); textformat.SanitizeLine(character) != character || escapeBackslashes && r == '\\' {
			out.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}

// delimitedRowWriter writes each row as one record of delimited cells.
type delimitedRowWriter struct {
	out        *bufio.Writer
	separator  string
	hasHeader  bool
	formatCell func(query.Value) string
}

// NewTSVRowWriter returns a writer of tab-separated rows without a header. Null is \N, and special characters have backslash
// escapes.
func NewTSVRowWriter(out io.Writer) RowWriter {
	return &delimitedRowWriter{bufio.NewWriter(out), "\t", false, func(value query.Value) string {
		if value.Kind == query.NullValue {
			return `\N`
		}
		return escapeControlCharacters(value.Text, true)
	}}
}

// NewCSVRowWriter returns a writer of CSV with a header. As in PostgreSQL's CSV, null is an empty field and an empty string is
// "".
func NewCSVRowWriter(out io.Writer) RowWriter {
	return &delimitedRowWriter{bufio.NewWriter(out), ",", true, formatCSVValue}
}

func formatCSVValue(value query.Value) string {
	if value.Kind != query.TextValue {
		return value.Text
	}
	lines := strings.Split(strings.Map(func(r rune) rune {
		if r >= ' ' && r <= '~' || r == '\n' || r == '\r' || r == '\t' {
			return r
		}
		return []rune(textformat.SanitizeLine(string(r)))[0]
	}, value.Text), "\n")
	text := strings.Join(mapCells(lines, escapeFormulas), "\n")
	if text == "" || strings.ContainsAny(text, ",\"\r\n") || strings.TrimSpace(text) != text {
		return `"` + strings.ReplaceAll(text, `"`, `""`) + `"`
	}
	return text
}

func (w *delimitedRowWriter) WriteHeader(columns []query.Column) error {
	if !w.hasHeader {
		return nil
	}
	return w.WriteRow(buildHeaderRow(columns))
}

func buildHeaderRow(columns []query.Column) []query.Value {
	names := make([]query.Value, len(columns))
	for i, column := range columns {
		names[i] = query.Value{Kind: query.TextValue, Text: column.Name}
	}
	return names
}

func (w *delimitedRowWriter) WriteRow(values []query.Value) error {
	for i, value := range values {
		if i > 0 {
			_, _ = w.out.WriteString(w.separator) // WriteByte below returns the first error
		}
		_, _ = w.out.WriteString(w.formatCell(value))
	}
	return w.out.WriteByte('\n')
}

func (w *delimitedRowWriter) FinishOutput(bool) error { return w.out.Flush() }

type jsonRowWriter struct {
	out      *bufio.Writer
	rowCount int
}

// NewJSONRowWriter returns a writer of one JSON object. Each row is an array, since column names may repeat, and numbers keep
// all their digits.
func NewJSONRowWriter(out io.Writer) RowWriter { return &jsonRowWriter{out: bufio.NewWriter(out)} }

func (w *jsonRowWriter) WriteHeader(columns []query.Column) error {
	return w.writeValue(`{"columns":`, columns, `,"rows":[`)
}

func (w *jsonRowWriter) writeValue(prefix string, value any, suffix string) error {
	var text strings.Builder
	if err := WriteJSON(&text, value, false); err != nil {
		return err
	}
	_, err := w.out.WriteString(prefix + strings.TrimSuffix(text.String(), "\n") + suffix)
	return err
}

func (w *jsonRowWriter) WriteRow(values []query.Value) error {
	row := make([]any, len(values))
	for i, value := range values {
		if (value.Kind == query.NumberValue || value.Kind == query.BooleanValue) && json.Valid([]byte(value.Text)) {
			row[i] = json.RawMessage(value.Text)
		} else if value.Kind != query.NullValue {
			row[i] = value.Text
		}
	}
	w.rowCount++
	if w.rowCount == 1 {
		return w.writeValue("\n", row, "")
	}
	return w.writeValue(",\n", row, "")
}

func (w *jsonRowWriter) FinishOutput(isTruncated bool) error {
	fmt.Fprintf(w.out, "\n],\"count\":%d,\"truncated\":%t}\n", w.rowCount, isTruncated)
	return w.out.Flush()
}

type alignedRowWriter struct {
	query.Result
	out io.Writer
}

// NewAlignedRowWriter returns a writer of aligned text. It buffers the rows until Finish, because the column widths depend on
// all of them.
func NewAlignedRowWriter(out io.Writer) RowWriter { return &alignedRowWriter{out: out} }

func (w *alignedRowWriter) FinishOutput(bool) error {
	out, layouts := bufio.NewWriter(w.out), MeasureColumns(&w.Result)
	titles := sliceutil.Map(layouts, func(layout ColumnLayout) string { return layout.Title })
	underlines := sliceutil.Map(layouts, func(layout ColumnLayout) string { return strings.Repeat("-", layout.Width) })
	WriteLine(out, alignCells(titles, layouts))
	WriteLine(out, alignCells(underlines, layouts))
	for _, row := range w.Rows {
		WriteLine(out, alignCells(sliceutil.Map(row, FormatValue), layouts))
	}
	return out.Flush()
}

// MeasureColumns returns a layout for each column of result. A column is numeric if all its values but the nulls are numbers.
func MeasureColumns(result *query.Result) []ColumnLayout {
	layouts := make([]ColumnLayout, len(result.Columns))
	for j, column := range result.Columns {
		layout := ColumnLayout{Title: escapeControlCharacters(column.Name, false)}
		layout.expandToFit(layout.Title)
		hasNumber, hasNonNumber := false, false
		for _, row := range result.Rows {
			layout.expandToFit(FormatValue(row[j]))
			hasNumber = hasNumber || row[j].Kind == query.NumberValue
			hasNonNumber = hasNonNumber || row[j].Kind != query.NumberValue && row[j].Kind != query.NullValue
		}
		layout.IsNumeric = hasNumber && !hasNonNumber
		layouts[j] = layout
	}
	return layouts
}

// WriteRows writes a complete result to w.
func WriteRows(w RowWriter, result *query.Result) error {
	err := w.WriteHeader(result.Columns)
	for i := 0; i < len(result.Rows) && err == nil; i++ {
		err = w.WriteRow(result.Rows[i])
	}
	if err != nil {
		return err
	}
	return w.FinishOutput(result.IsTruncated)
}
