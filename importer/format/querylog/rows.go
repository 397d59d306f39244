package querylog

import (
	"context"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/valyala/fastjson"

	"riffle/importer"
	"riffle/importer/tabular"
	"riffle/model"
)

// embeddedJSONParsers parse the JSON that a row holds as text, with one parser for each field.
type embeddedJSONParsers [fieldCount]fastjson.Parser

func (e *embeddedJSONParsers) parseField(f logField, text string) (*fastjson.Value, error) {
	if text == "" {
		return nil, nil
	}
	value, err := e[f].Parse(text)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", fieldLayout()[f].Names[0], importer.WrapJSONError(err))
	}
	if inner := value.Get(fieldLayout()[f].Names[0]); inner != nil { // a nested record wrapped in an object under its column name
		return inner, nil
	}
	return value, nil
}

type csvRow struct {
	*tabular.Rows
	embeddedJSONParsers
}

func (r *csvRow) readText(f logField) string {
	if text := r.CellText(f); text != `\N` && text != "NULL" && text != "null" {
		return text
	}
	return ""
}

func (r *csvRow) parseTime(f logField) (time.Time, error) {
	if r.readText(f) == "" {
		return time.Time{}, nil
	}
	return r.ParseTime(f)
}

func (r *csvRow) parseCount(f logField) (uint64, error) { return r.ParseCount(f) }
func (r *csvRow) parseJSON(f logField) (*fastjson.Value, error) {
	return r.parseField(f, r.readText(f))
}

func readCSVLog(ctx context.Context, in *fileImport) error {
	header, _ := tabular.FindHeader(in.file, isLogHeader)
	rows, err := fieldLayout().OpenWithHeader(in.file, header)
	if err != nil {
		return err
	}
	defer rows.Close()
	rows.AllowInvalidUTF8 = true // literals may be in any encoding, and are not stored
	row, queue := &csvRow{Rows: rows}, in.newQueue()
	defer queue.close()
	return rows.ForEach(ctx, func() error {
		if len(rows.Cells()) <= max(rows.CellIndex(fieldQueryText), rows.CellIndex(fieldUserName), rows.CellIndex(fieldStartTime)) && len(rows.Cells()) > 1 {
			return fmt.Errorf("the row has %d cells and the header has %d; the file may be truncated", len(rows.Cells()), len(rows.Headings))
		}
		rec, isFinished, err := readRecord(row, in.logFormat)
		rec.line = rows.RowLine()
		if isFinished && err == nil {
			queue.addRecord(rec)
		}
		return err
	})
}

type jsonRow struct {
	embeddedJSONParsers
	values     [fieldCount]*fastjson.Value
	ranks      [fieldCount]int
	matchCache map[string]fieldMatch // caches matchField, by the key as the file writes it
}

// fieldMatch is the field that a JSON key names. If a row has several keys for one field, the lowest rank wins. Rank
// zero means no match.
type fieldMatch struct{ field, rank int }

func (r *jsonRow) matchField(key string) fieldMatch {
	key = tabular.NormalizeKey(key)
	for f, column := range fieldLayout() {
		for i, name := range column.Names {
			if tabular.NormalizeKey(name) == key {
				return fieldMatch{f, i + 1}
			}
		}
	}
	return fieldMatch{}
}

func (r *jsonRow) loadObject(object *fastjson.Value, prefix string) {
	object.GetObject().Visit(func(key []byte, value *fastjson.Value) {
		if prefix != "" {
			key = append([]byte(prefix), key...)
		}
		name, seen := r.matchCache[string(key)]
		if !seen {
			name = r.matchField(string(key))
			r.matchCache[string(key)] = name
		}
		switch {
		case value.Type() == fastjson.TypeNull:
		case string(key) == "ioMetadata":
			r.loadObject(value, "ioMetadata.")
		case name.rank == 0 && isWrapperKey(string(key)):
			r.loadObject(value, "")
		case name.rank > 0 && (r.values[name.field] == nil || name.rank < r.ranks[name.field]):
			r.values[name.field], r.ranks[name.field] = value, name.rank
		}
	})
}

func (r *jsonRow) readText(f logField) string {
	switch value := r.values[f]; {
	case value == nil:
		return ""
	case value.Type() == fastjson.TypeString:
		return strings.TrimSpace(string(value.GetStringBytes()))
	default:
		return value.String()
	}
}

func (r *jsonRow) parseTime(f logField) (time.Time, error) { return parseOptionalTime(r.readText(f)) }

func parseOptionalTime(text string) (time.Time, error) {
	if text == "" {
		return time.Time{}, nil
	}
	return tabular.ParseTime(text)
}

func (r *jsonRow) parseCount(f logField) (uint64, error) {
	if r.values[f] == nil {
		return 0, nil
	}
	number, err := strconv.ParseFloat(r.readText(f), 64)
	if err != nil || number < 0 || number > model.MaxUsageCount || number != math.Trunc(number) {
		return 0, fmt.Errorf("%.60q is not a valid query count", r.readText(f))
	}
	return uint64(number), nil
}

func (r *jsonRow) parseJSON(f logField) (*fastjson.Value, error) {
	if value := r.values[f]; value == nil || value.Type() != fastjson.TypeString {
		return value, nil
	}
	return r.parseField(f, r.readText(f))
}

func readJSONLog(ctx context.Context, in *fileImport) error {
	return in.readObjects(ctx, nil, func() objectParser {
		row := &jsonRow{matchCache: map[string]fieldMatch{}}
		return func(object *fastjson.Value) (queryRecord, bool, error) {
			clear(row.values[:])
			row.loadObject(object, "")
			return readRecord(row, in.logFormat)
		}
	})
}

// readJSONString returns the string at path in value, or "".
func readJSONString(value *fastjson.Value, path ...string) string {
	return string(value.GetStringBytes(path...))
}
