package transfer

import (
	"bytes"
	"encoding/hex"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"riffle/importer/connection"
)

// convertValue converts the non-null v to the format of a column of type t, or returns an error that describes the
// loss. Servers silently round and truncate some values, so conversion is never left to them.
func (t *dataType) convertValue(v cellValue, from *dataType) (cellValue, error) {
	switch {
	case t.engine == connection.SQLite:
		return t.convertForSQLite(v)
	case t.kind == kindBinary:
		return t.convertBinary(v)
	case v.kind == kindBinary:
		return v, errors.New("is binary; encode it in the query")
	}
	switch t.kind {
	case kindBoolean:
		return convertBoolean(v)
	case kindInteger:
		return t.convertInteger(v)
	case kindDecimal:
		return t.convertDecimal(v)
	case kindFloat32, kindFloat64:
		return t.convertFloat(v)
	case kindDate, kindTimestamp, kindTimestampTZ:
		return t.convertDateTime(v)
	case kindTime:
		return t.convertTime(v)
	case kindOther:
		if t.mayLoseData(from) {
			return v, errors.New("may be rounded or cut; cast it in the query")
		}
	}
	return t.convertText(v, from.isPadded)
}

// mayLoseData reports whether t, a type of kindOther, could silently alter a value of type from.
func (t *dataType) mayLoseData(from *dataType) bool {
	isJSON := func(t *dataType) bool { return strings.HasPrefix(t.baseName, "json") }
	switch {
	case t.declaration == from.declaration || isJSON(t):
		return false
	case strings.Contains(t.declaration, "(") || strings.HasPrefix(t.baseName, "interval ") || slices.Contains([]string{"money", `"char"`}, t.baseName):
		return true
	}
	return from.kind != kindText && from.baseName != t.baseName
}

func convertBoolean(v cellValue) (cellValue, error) {
	switch string(v.text) {
	case "true", "t", "1":
		return cellValue{kindBoolean, []byte("true")}, nil
	case "false", "f", "0":
		return cellValue{kindBoolean, []byte("false")}, nil
	}
	return v, errors.New("is neither true nor false")
}

// normalizeText returns the text of v in an engine-independent format.
func normalizeText(v cellValue) []byte {
	switch v.kind {
	case kindTimestamp, kindTimestampTZ:
		if m, ok := parseDateTime(v.text); ok {
			return m.format(v.kind, "+00:00")
		}
	case kindTime:
		if bytes.IndexByte(v.text, '.') >= 0 {
			return bytes.TrimSuffix(bytes.TrimRight(v.text, "0"), []byte("."))
		}
	}
	return v.text
}

func (t *dataType) convertText(v cellValue, wasPadded bool) (cellValue, error) {
	text := normalizeText(v)
	switch {
	case !utf8.Valid(text):
		return v, errors.New("is not UTF-8")
	case isPostgres(t.engine) && bytes.IndexByte(text, 0) >= 0:
		return v, errors.New("contains a NUL character")
	case t.isPadded && !wasPadded && bytes.HasSuffix(text, []byte(" ")):
		return v, errors.New("would lose the spaces at its end")
	case t.length == 0 || len(text) <= t.length:
	case t.isLengthInBytes:
		return v, fmt.Errorf("is %d bytes long", len(text))
	case utf8.RuneCount(text) > t.length:
		return v, fmt.Errorf("is %d characters long", utf8.RuneCount(text))
	}
	if t.engine == connection.MySQL && !t.isAllowedMember(text) {
		return v, errors.New("is not one of the choices of the enum or set")
	}
	return cellValue{kindText, text}, nil
}

// isAllowedMember reports whether text exactly matches the members of a MySQL enum or set. It is true for other types.
// MySQL itself ignores case, and treats a number as a member index.
func (t *dataType) isAllowedMember(text []byte) bool {
	if t.baseName != "enum" && (t.baseName != "set" || len(text) == 0) {
		return true
	}
	members := []string{string(text)}
	if t.baseName == "set" {
		members = strings.Split(members[0], ",")
	}
	allowed := "," + t.declaration[len(t.baseName)+1:len(t.declaration)-1] + ","
	return !slices.ContainsFunc(members, func(member string) bool { return !strings.Contains(allowed, ","+quoteLiteral(member)+",") })
}

func (t *dataType) convertBinary(v cellValue) (cellValue, error) {
	if v.kind == kindText {
		v = cellValue{kindBinary, hex.AppendEncode(nil, v.text)}
	}
	size := len(v.text) / 2
	switch {
	case v.kind != kindBinary:
		return v, errors.New("is not binary")
	case t.length > 0 && size > t.length:
		return v, fmt.Errorf("is %d bytes long", size)
	case t.isPadded && size < t.length:
		return v, errors.New("would be padded with zeros")
	}
	return v, nil
}

// String returns a truncated form of v for error messages.
func (v cellValue) String() string {
	const maxLength = 48
	switch {
	case v.kind == kindNull:
		return "NULL"
	case v.kind == kindBinary:
		return fmt.Sprintf("0x%.*s", maxLength, v.text)
	case utf8.RuneCount(v.text) > maxLength:
		return fmt.Sprintf("%.*q…", maxLength, v.text)
	}
	return fmt.Sprintf("%q", v.text)
}
