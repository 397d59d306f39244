package transfer

import (
	"fmt"
	"slices"
	"strings"

	"riffle/importer/connection"
)

// typeKind is a family of types whose values share a text format.
type typeKind uint8

const (
	kindNull    typeKind = iota // a NULL value, or a column of unknown type
	kindBoolean                 // true or false
	kindInteger
	kindDecimal // never with an exponent
	kindFloat32
	kindFloat64
	kindText
	kindBinary // in hexadecimal
	kindDate
	kindTime
	kindTimestamp   // without a zone
	kindTimestampTZ // with a zone
	kindOther       // in the server's text format: JSON, UUID, interval, array
)

// cellValue is one field of a row, as text. The source owns text, which is valid until the next row.
type cellValue struct {
	kind typeKind
	text []byte
}

// column is a column of a result or of a table.
type column struct {
	name string
	dataType
	isNotNull bool   // NULL would be rejected, or silently replaced
	comment   string // may be untypedComment or unindexedComment
}

// dataType describes the values that a column can hold.
type dataType struct {
	engine      connection.Kind
	declaration string // in the engine's syntax: numeric(10,2)
	baseName    string // in lower case, without arguments: numeric
	kind        typeKind

	bitSize         int // of an integer
	isUnsigned      bool
	precision       int  // of a decimal; 0 is unlimited
	scale           int  // fractional digits of a decimal or of seconds
	length          int  // of text or bytes; 0 is unlimited
	isLengthInBytes bool // length counts bytes, not characters
	isPadded        bool // values are padded to length
	isUserDefined   bool // another database may lack the type
}

// parseType parses a type declaration in the syntax of engine.
func parseType(engine connection.Kind, declaration string) dataType {
	t := dataType{engine: engine, declaration: declaration}
	base, rest, _ := strings.Cut(strings.ToLower(declaration), "(")
	var first, second int
	argumentCount, _ := fmt.Sscanf(strings.ReplaceAll(rest, " ", ""), "%d,%d", &first, &second) // either may be missing
	words := strings.Fields(base + rest[strings.LastIndexByte(rest, ')')+1:])
	t.isUnsigned = slices.Contains(words, "unsigned")
	t.baseName = strings.Join(slices.DeleteFunc(words, func(w string) bool { return w == "unsigned" || w == "zerofill" }), " ")
	t.kind = classifyType(engine, t.baseName)
	switch t.kind {
	case kindInteger:
		t.bitSize, t.isUnsigned = getIntegerBitSize(t.baseName), t.isUnsigned || t.baseName == "bit"
	case kindDecimal:
		t.precision, t.scale = first, second
	case kindFloat32, kindFloat64:
		if argumentCount == 2 { // MySQL's float(7,2) rounds
			t.precision, t.scale = first, second
		}
	case kindText, kindBinary:
		t.length, t.isLengthInBytes = first, engine == connection.Redshift
		t.isPadded = slices.Contains([]string{"char", "character", "bpchar", "binary"}, t.baseName)
		if t.baseName == "name" {
			t.length, t.isLengthInBytes = getMaxIdentifierLength(connection.Postgres), true
		}
	case kindTime, kindTimestamp, kindTimestampTZ:
		t.scale = first
		if argumentCount == 0 && engine != connection.MySQL {
			t.scale = maxFractionDigits
		}
	}
	return t
}

// maxFractionDigits is the highest fractional-second precision of any target: microseconds.
const maxFractionDigits = 6

func classifyType(engine connection.Kind, base string) typeKind {
	if engine == connection.MySQL {
		switch base {
		case "timestamp":
			return kindTimestampTZ
		case "bit", "year":
			return kindInteger
		case "float":
			return kindFloat32
		case "geometry", "vector":
			return kindBinary
		}
	}
	switch base {
	case "", "null", "unknown":
		return kindNull
	case "boolean", "bool":
		return kindBoolean
	case "tinyint", "smallint", "mediumint", "int", "integer", "bigint":
		return kindInteger
	case "numeric", "decimal", strings.ToLower(sqliteWideDecimal):
		return kindDecimal
	case "real":
		return kindFloat32
	case "double", "double precision", "float":
		return kindFloat64
	case "text", "tinytext", "mediumtext", "longtext", "varchar", "character varying", "char", "character", "bpchar", "name", "enum", "set":
		return kindText
	case "bytea", "blob", "tinyblob", "mediumblob", "longblob", "binary", "varbinary", "binary varying", "varbyte":
		return kindBinary
	case "date":
		return kindDate
	case "time", "time without time zone":
		return kindTime
	case "datetime", "timestamp", "timestamp without time zone":
		return kindTimestamp
	case "timestamptz", "timestamp with time zone":
		return kindTimestampTZ
	}
	return kindOther
}

func getIntegerBitSize(base string) int {
	switch base {
	case "tinyint":
		return 8
	case "smallint", "year":
		return 16
	case "mediumint":
		return 24
	case "int", "integer":
		return 32
	}
	return 64
}

// isPostgres reports whether engine uses the PostgreSQL wire protocol.
func isPostgres(engine connection.Kind) bool {
	return engine == connection.Postgres || engine == connection.Redshift
}

// isSupersetOf reports whether t holds every value of from in its server's text format, so that no value needs
// conversion.
func (t dataType) isSupersetOf(from dataType) bool {
	switch {
	case t.engine != from.engine || !isPostgres(t.engine) || t.kind != from.kind:
		return false
	case t.declaration == from.declaration:
		return true
	}
	switch t.kind {
	case kindInteger:
		return t.bitSize >= from.bitSize
	case kindDecimal:
		return t.precision == 0 || from.precision > 0 && t.scale >= from.scale && t.precision-t.scale >= from.precision-from.scale
	case kindText:
		return !t.isPadded && !from.isPadded && (t.length == 0 || from.length > 0 && t.length >= from.length && t.isLengthInBytes == from.isLengthInBytes)
	case kindTime, kindTimestamp, kindTimestampTZ:
		return t.scale >= from.scale
	}
	return false
}
