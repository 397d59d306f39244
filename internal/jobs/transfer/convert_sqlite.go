package transfer

import (
	"errors"
	"strconv"
	"strings"
)

// inferSQLiteAffinity returns the kind to which SQLite converts the column's values where possible
// (https://sqlite.org/datatype3.html). It returns kindNull for BLOB affinity, which converts nothing.
func (t *dataType) inferSQLiteAffinity() typeKind {
	contains := func(word string) bool { return strings.Contains(t.baseName, word) }
	switch {
	case contains("int"):
		return kindDecimal
	case contains("char") || contains("clob") || contains("text"):
		return kindText
	case contains("blob") || t.baseName == "":
		return kindNull
	case contains("real") || contains("floa") || contains("doub"): //nolint:misspell // the substrings that SQLite matches
		return kindFloat64
	}
	return kindDecimal
}

// convertForSQLite chooses the SQLite storage class for v: integer, real, text or blob.
func (t *dataType) convertForSQLite(v cellValue) (cellValue, error) {
	affinity := t.inferSQLiteAffinity()
	switch {
	case v.kind == kindBinary:
		return v, nil
	case affinity == kindText:
		return cellValue{kindText, normalizeText(v)}, nil
	case v.isNonFinite() && v.text[0] == 'N':
		return v, errors.New("would become NULL")
	case v.isNonFinite() || v.kind == kindFloat32 || v.kind == kindFloat64:
		f, err := v.parseFloat()
		return cellValue{kindFloat64, appendFloat(nil, f, kindFloat64)}, err
	case v.kind != kindBoolean && v.kind != kindInteger && v.kind != kindDecimal && (affinity == kindNull || !isNumericInSQLite(v.text)):
		return cellValue{kindText, normalizeText(v)}, nil
	}
	n, ok := parseDecimal(v)
	if !ok {
		return v, errors.New("would become a number")
	}
	text := n.format()
	if _, err := strconv.ParseInt(string(text), 10, 64); err == nil && affinity != kindFloat64 {
		return cellValue{kindInteger, text}, nil
	}
	if _, isExact := n.toFloat(kindFloat64); isExact {
		return cellValue{kindFloat64, text}, nil
	}
	if affinity != kindNull {
		return v, errors.New("would be rounded; declare the column as " + sqliteWideDecimal + " or TEXT")
	}
	return cellValue{kindText, v.text}, nil
}

// isNumericInSQLite reports whether numeric affinity would convert text to a number.
func isNumericInSQLite(text []byte) bool {
	trimmed, _, _ := strings.Cut(string(text), "\x00")
	trimmed = strings.Trim(trimmed, " \t\n\v\f\r")
	if strings.Trim(trimmed, "0123456789+-.eE") != "" {
		return false
	}
	_, err := strconv.ParseFloat(trimmed, 64)
	return err == nil || errors.Is(err, strconv.ErrRange)
}
