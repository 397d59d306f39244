package tabular

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"riffle/importer"
	"riffle/model"
)

// ParseNumber parses a cell as a number with optional thousands separators and a decimal point or comma. An empty cell is
// zero.
func (r *Rows) ParseNumber(column int) (float64, error) { return r.parseNumberCell(column, false) }

// ParseCount parses a cell as an integer from 0 to model.MaxUsageCount. An empty cell is zero.
func (r *Rows) ParseCount(column int) (uint64, error) {
	number, err := r.parseNumberCell(column, true)
	if err == nil && (number < 0 || number > model.MaxUsageCount || number != math.Trunc(number)) {
		return 0, r.WrapCellError(column, fmt.Errorf("%.60q is not a whole number from 0 to %d", r.CellText(column), uint64(model.MaxUsageCount)))
	}
	return uint64(number), err
}

func (r *Rows) parseNumberCell(column int, isInteger bool) (float64, error) {
	text := r.CellText(column)
	if text == "" {
		return 0, nil
	}
	if number, err := strconv.ParseUint(text, 10, 53); err == nil {
		return float64(number), nil
	}
	normalized, isUnambiguous := normalizeNumber(text, r.Separator, isInteger)
	number, err := strconv.ParseFloat(normalized, 64)
	switch {
	case err != nil || number-number != 0:
		return 0, r.WrapCellError(column, fmt.Errorf("%.60q is not a number", text))
	case !isUnambiguous:
		return 0, r.WrapCellError(column, fmt.Errorf("%q could hold a decimal mark or a thousands separator; write it without the separator, or with more or fewer decimals", text))
	}
	return number, nil
}

// normalizeNumber rewrites text for strconv.ParseFloat, or returns "" if its digit grouping is invalid. A single mark
// before three digits, as in 1,500, is resolved by the file's separator and by isInteger; isUnambiguous is false if
// they do not resolve it.
func normalizeNumber(text string, separator byte, isInteger bool) (normalized string, isUnambiguous bool) {
	text = strings.NewReplacer("\u00a0", "'", "\u202f", "'", " ", "'", "’", "'", "−", "-").Replace(text)
	last := strings.LastIndexAny(text, ".,'")
	if last < 0 {
		return text, true
	}
	mark, before, after := text[last], text[:last], text[last+1:]
	decimal := removeDigitGrouping(before) + "." + after
	switch {
	case mark == '\'' || strings.IndexByte(before, mark) >= 0:
		return removeDigitGrouping(text), true
	case strings.ContainsAny(before, ".,'") && removeDigitGrouping(before) == "":
		return "", true
	case strings.ContainsAny(before, ".,'") || removeDigitGrouping(text) == "":
		return decimal, true
	case isInteger && after != "000":
		return removeDigitGrouping(text), true
	case separator == ',' && mark == ',', isInteger && separator == ';' && mark == '.':
		return removeDigitGrouping(text), true
	}
	return decimal, !isInteger && (mark == '.') == (separator != ';')
}

// removeDigitGrouping removes thousands separators from text, or returns "" if they do not delimit groups of three digits.
func removeDigitGrouping(text string) string {
	first := strings.IndexAny(text, ".,'")
	if first < 0 {
		return text
	}
	groups := strings.Split(text, text[first:first+1])
	if firstGroup := strings.TrimLeft(groups[0], "+-"); firstGroup == "" || len(firstGroup) > 3 || firstGroup[0] == '0' {
		return ""
	}
	for _, group := range groups[1:] {
		if len(group) != 3 || strings.Trim(group, "0123456789") != "" {
			return ""
		}
	}
	return strings.Join(groups, "")
}

// SplitList splits a cell at commas and semicolons, and omits empty values.
func (r *Rows) SplitList(column int) []string {
	values := strings.FieldsFunc(r.CellText(column), func(c rune) bool { return c == ',' || c == ';' })
	for i := range values {
		values[i] = strings.TrimSpace(values[i])
	}
	return slices.DeleteFunc(values, func(value string) bool { return value == "" })
}

// ParseBool parses a cell as a boolean. isSet is false for an empty cell.
func (r *Rows) ParseBool(column int) (value, isSet bool, err error) {
	switch strings.TrimSuffix(strings.ToLower(r.CellText(column)), ".") {
	case "":
		return false, false, nil
	case "true", "t", "yes", "y", "1", "1.0":
		return true, true, nil
	case "false", "f", "no", "n", "0", "0.0":
		return false, true, nil
	}
	return false, false, r.WrapCellError(column, fmt.Errorf("%.60q is neither true nor false", r.CellText(column)))
}

// ParseTime parses a cell as importer.ParseTime does, or as a Unix timestamp. Whether 01/02/2027 is day-first or month-first
// is inferred from the column's other dates. An empty cell is the zero time.
func (r *Rows) ParseTime(column int) (time.Time, error) {
	text := r.CellText(column)
	if text == "" {
		return time.Time{}, nil
	}
	order := r.dateOrders[column]
	t, err := parseTimeWithOrder(text, &order)
	if errors.Is(err, importer.ErrDateOrder) {
		order = r.inferDateOrder(r.CellIndex(column))
		if order != importer.UnknownOrder {
			t, err = order.Parse(text)
		}
	}
	if order != importer.UnknownOrder {
		r.dateOrders[column] = order
	}
	if err != nil {
		return t, r.WrapCellError(column, err)
	}
	return t, nil
}

// inferDateOrder scans the following rows for a date in the cell at position whose day and month order is unambiguous.
func (r *Rows) inferDateOrder(position int) (order importer.DateOrder) {
	lookahead := r.scanner
	lookahead.cells = nil
	for order == importer.UnknownOrder && lookahead.scanRow() == nil {
		_, _ = order.Parse(lookahead.getCell(position)) // a bad date is reported at its own row
	}
	return order
}

// ParseTime parses a single value in the formats that Rows accepts for a cell.
func ParseTime(text string) (time.Time, error) {
	return parseTimeWithOrder(text, new(importer.DateOrder))
}

func parseTimeWithOrder(text string, order *importer.DateOrder) (time.Time, error) {
	if len(text) >= 10 && text[4] == '-' {
		return order.Parse(text)
	}
	number, err := strconv.ParseFloat(text, 64)
	switch {
	case err != nil:
	case number >= 1e4 && number < 1e5: // a serial date, whose epoch may be 1900 or 1904
		return time.Time{}, fmt.Errorf("%q looks like a spreadsheet's day number; format the column as dates like 2027-01-31", text)
	default:
		// A Unix timestamp from 2001 to 2128, in seconds, milliseconds, microseconds or nanoseconds.
		for unit := 1.0; unit <= 1e9; unit *= 1000 {
			if seconds := number / unit; seconds >= 1e9 && seconds < 5e9 {
				return time.UnixMicro(int64(math.Round(seconds * 1e6))).UTC(), nil
			}
		}
	}
	return order.Parse(text)
}
