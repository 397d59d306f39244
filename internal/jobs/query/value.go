package query

import (
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"riffle/importer/connection"
)

// ValueKind classifies a Value.
type ValueKind uint8

// The value kinds.
const (
	NullValue ValueKind = iota
	TextValue
	NumberValue
	BooleanValue
	BinaryValue // formatted as \x00ff
)

// Value is a result cell as text, without rounding or truncation.
type Value struct {
	Kind ValueKind
	Text string
}

// convertValue converts a driver value from a column of type typeName.
func convertValue(scanned any, kind connection.Kind, typeName string) Value {
	switch v := scanned.(type) {
	case nil:
		return Value{}
	case bool:
		return Value{BooleanValue, strconv.FormatBool(v)}
	case int64, uint64:
		return Value{NumberValue, fmt.Sprint(v)}
	case float32:
		return newFloatValue(float64(v), 32)
	case float64:
		if typeName == "float4" && kind != connection.SQLite {
			return newFloatValue(v, 32)
		}
		return newFloatValue(v, 64)
	case time.Time:
		return Value{TextValue, formatTime(v, typeName)}
	case []byte:
		if kind == connection.SQLite || isOneOf(typeName, "bytea", "bit", "geometry", "vector") || strings.HasSuffix(typeName, "blob") || strings.HasSuffix(typeName, "binary") {
			return newBinaryValue(v)
		}
		return convertText(string(v), kind, typeName)
	case string:
		return convertText(v, kind, typeName)
	}
	return Value{TextValue, fmt.Sprint(scanned)}
}

func newBinaryValue(data []byte) Value { return Value{BinaryValue, `\x` + hex.EncodeToString(data)} }

func newFloatValue(v float64, bitSize int) Value {
	switch magnitude := math.Abs(v); {
	case math.IsNaN(v) || math.IsInf(v, 0):
		return Value{TextValue, strings.NewReplacer("+", "", "Inf", "Infinity").Replace(fmt.Sprint(v))}
	case magnitude != 0 && (magnitude < 1e-6 || magnitude >= 1e21):
		return Value{NumberValue, strconv.FormatFloat(v, 'e', -1, bitSize)}
	}
	return Value{NumberValue, strconv.FormatFloat(v, 'f', -1, bitSize)}
}

func formatTime(t time.Time, typeName string) string {
	layout, era := "2006-01-02 15:04:05.999999999", ""
	switch typeName {
	case "date":
		layout = time.DateOnly
	case "timestamptz":
		t, layout = t.UTC(), layout+"-07:00"
	}
	year := t.Year()
	if year <= 0 {
		year, era = 1-year, " BC"
	}
	return fmt.Sprintf("%04d", year) + t.Format(strings.TrimPrefix(layout, "2006")) + era
}

// convertText classifies a value that the driver returned as text: decimals, and all Trino values.
func convertText(v string, kind connection.Kind, typeName string) Value {
	isNumeric := isOneOf(strings.TrimPrefix(typeName, "unsigned "), "numeric", "decimal", "tinyint", "smallint", "integer", "bigint", "real", "double")
	switch {
	case !utf8.ValidString(v):
		return newBinaryValue([]byte(v))
	case kind == connection.SQLite: // a SQLite column's declared type does not constrain its values
	case isNumeric && v != "" && isDigit(v[len(v)-1]): // not NaN or Infinity
		return Value{NumberValue, v}
	case typeName == "boolean":
		return Value{BooleanValue, v}
	case typeName == "varbinary":
		if data, err := base64.StdEncoding.DecodeString(v); err == nil {
			return newBinaryValue(data)
		}
	}
	return Value{TextValue, v}
}
