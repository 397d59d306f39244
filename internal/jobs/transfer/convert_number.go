package transfer

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"strconv"

	"riffle/importer/connection"
)

var errNotNumber = errors.New("is not a plain number")

// decimal is an exact number, without leading or trailing zeros.
type decimal struct {
	isNegative        bool
	integer, fraction []byte
}

func isAllDigits(text []byte) bool {
	for _, c := range text {
		if c < '0' || c > '9' {
			return false
		}
	}
	return true
}

// parseDecimal parses v as an exact number. It rejects text with leading zeros, because converting a code such as "007"
// to 7 loses information.
func parseDecimal(v cellValue) (n decimal, ok bool) {
	text := v.text
	switch v.kind {
	case kindBoolean:
		if text[0] == 't' {
			n.integer = []byte("1")
		}
		return n, true
	case kindFloat32, kindFloat64:
		f, err := v.parseFloat()
		return convertFloatToDecimal(f, v.kind), err == nil && isFinite(f)
	}
	text, n.isNegative = bytes.CutPrefix(text, []byte("-"))
	integer, fraction, _ := bytes.Cut(text, []byte("."))
	if len(integer) == 0 || !isAllDigits(integer) || !isAllDigits(fraction) || v.kind == kindText && len(integer) > 1 && integer[0] == '0' {
		return n, false
	}
	n.integer, n.fraction = bytes.TrimLeft(integer, "0"), bytes.TrimRight(fraction, "0")
	n.isNegative = n.isNegative && len(n.integer)+len(n.fraction) > 0
	return n, true
}

// convertFloatToDecimal returns the exact digits of f if it is an integer, and otherwise the shortest digits that round-trip.
func convertFloatToDecimal(f float64, k typeKind) decimal {
	fractionDigits := -1
	if f == math.Trunc(f) {
		fractionDigits = 0
	}
	n, _ := parseDecimal(cellValue{kindDecimal, strconv.AppendFloat(nil, f, 'f', fractionDigits, getFloatBitSize(k))})
	return n
}

func (d decimal) equals(other decimal) bool {
	return d.isNegative == other.isNegative && bytes.Equal(d.integer, other.integer) && bytes.Equal(d.fraction, other.fraction)
}

func (d decimal) format() []byte {
	text := make([]byte, 0, len(d.integer)+len(d.fraction)+3)
	if d.isNegative {
		text = append(text, '-')
	}
	text = append(text, d.integer...)
	if len(d.integer) == 0 {
		text = append(text, '0')
	}
	if len(d.fraction) > 0 {
		text = append(append(text, '.'), d.fraction...)
	}
	return text
}

// toFloat returns the float of kind k that round-trips to d, and whether one exists.
func (d decimal) toFloat(k typeKind) (float64, bool) {
	f, err := strconv.ParseFloat(string(d.format()), getFloatBitSize(k))
	return f, err == nil && convertFloatToDecimal(f, k).equals(d)
}

func getFloatBitSize(k typeKind) int {
	if k == kindFloat32 {
		return 32
	}
	return 64
}

func isFinite(f float64) bool { return !math.IsNaN(f) && !math.IsInf(f, 0) }

// parseFloat parses a float, NaN or an infinity. A float32 becomes the float64 with the same shortest representation:
// 0.1 stays 0.1.
func (v cellValue) parseFloat() (float64, error) {
	f, err := strconv.ParseFloat(string(v.text), getFloatBitSize(v.kind))
	if err == nil && v.kind == kindFloat32 {
		return strconv.ParseFloat(strconv.FormatFloat(f, 'g', -1, 32), 64)
	}
	return f, err
}

// isNonFinite reports whether v is a numeric NaN or infinity.
func (v cellValue) isNonFinite() bool {
	isNumber := v.kind == kindDecimal || v.kind == kindFloat32 || v.kind == kindFloat64
	return isNumber && (string(v.text) == "NaN" || bytes.HasSuffix(v.text, []byte("Infinity")))
}

func appendFloat(text []byte, f float64, k typeKind) []byte {
	switch {
	case math.IsInf(f, 1):
		return append(text, "Infinity"...)
	case math.IsInf(f, -1):
		return append(text, "-Infinity"...)
	case f == 0 || 1e-4 <= math.Abs(f) && math.Abs(f) < 1e15:
		return strconv.AppendFloat(text, f, 'f', -1, getFloatBitSize(k))
	}
	return strconv.AppendFloat(text, f, 'e', -1, getFloatBitSize(k))
}

func (t *dataType) convertInteger(v cellValue) (cellValue, error) {
	n, ok := parseDecimal(v)
	if !ok {
		return v, errNotNumber
	} else if len(n.fraction) > 0 {
		return v, errors.New("would be rounded")
	}
	text := n.format()
	_, err := strconv.ParseInt(string(text), 10, t.bitSize)
	if t.isUnsigned {
		_, err = strconv.ParseUint(string(text), 10, t.bitSize)
	}
	if err != nil || t.baseName == "year" && len(n.integer) != 4 { // 24 would become 2024
		return v, errors.New("is out of range")
	}
	return cellValue{kindInteger, text}, nil
}

func (t *dataType) convertDecimal(v cellValue) (cellValue, error) {
	if v.isNonFinite() && t.engine == connection.Postgres && (t.precision == 0 || v.text[0] == 'N') {
		return v, nil
	}
	n, ok := parseDecimal(v)
	if !ok {
		return v, errNotNumber
	}
	if err := t.checkPrecision(n); err != nil || v.kind == kindDecimal {
		return v, err
	}
	return cellValue{kindDecimal, n.format()}, nil
}

func (t *dataType) checkPrecision(n decimal) error {
	trailingZeros := len(n.integer) - len(bytes.TrimRight(n.integer, "0"))
	switch {
	case t.precision == 0:
	case len(n.fraction) > max(t.scale, 0) || len(n.integer) > 0 && trailingZeros < -t.scale:
		return fmt.Errorf("would be rounded to %d places; round it in the query", t.scale)
	case len(n.integer) > max(t.precision-t.scale, 0) || n.isNegative && t.isUnsigned:
		return errors.New("is out of range")
	}
	return nil
}

func (t *dataType) convertFloat(v cellValue) (cellValue, error) {
	if v.isNonFinite() && t.engine != connection.MySQL {
		return cellValue{t.kind, v.text}, nil
	}
	f, err := v.parseFloat()
	isExact := err == nil && isFinite(f) && (v.kind == kindFloat32 || v.kind == kindFloat64 && (t.kind == kindFloat64 || float64(float32(f)) == f))
	if !isExact || t.precision > 0 {
		n, ok := parseDecimal(v)
		if !ok {
			return v, errNotNumber
		}
		if err := t.checkPrecision(n); err != nil {
			return v, err
		}
		f, ok = n.toFloat(t.kind)
		if !ok {
			return v, errors.New("would be rounded; cast it in the query")
		}
	}
	if t.kind == kindFloat32 { // write all digits, because MySQL parses a double and then narrows it
		f = float64(float32(f))
	}
	return cellValue{kindFloat64, appendFloat(nil, f, kindFloat64)}, nil
}
