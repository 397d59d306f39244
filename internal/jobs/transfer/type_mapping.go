package transfer

import (
	"fmt"
	"strings"

	"riffle/importer/connection"
)

// buildColumnDefinitions returns the parenthesized column list of a CREATE TABLE statement for engine. User-defined
// types are preserved only if sameDatabase is set.
func buildColumnDefinitions(engine connection.Kind, columns []column, sameDatabase bool) (string, error) {
	var out []string
	for _, c := range columns {
		if err := validateIdentifier(engine, c.name); err != nil {
			return "", fmt.Errorf("%w; name the column with AS", err)
		}
		t, declaration := c.dataType, ""
		if len(columns) > maxVarcharColumns && engine == connection.MySQL {
			t.length = 0
		}
		if t.engine == engine && engine == connection.Postgres && t.kind != kindNull && (sameDatabase || !t.isUserDefined) {
			declaration = t.declaration
		} else {
			declaration = mapType(engine, t)
		}
		if engine == connection.MySQL && c.comment != "" {
			declaration += " COMMENT " + quoteLiteral(c.comment)
		}
		out = append(out, strings.TrimSpace(engine.QuoteName(c.name)+" "+declaration))
	}
	return "(" + strings.Join(out, ", ") + ")", nil
}

// mapType returns the type declaration in engine that holds the values of t.
func mapType(engine connection.Kind, t dataType) string {
	switch engine {
	case connection.SQLite:
		return mapSQLiteType(t)
	case connection.MySQL:
		return mapMySQLType(t)
	}
	return mapPostgresType(t, engine == connection.Redshift)
}

// maxVarcharColumns is the number of varchar(255) columns that always fits MySQL's row size limit of 65,535 bytes.
const maxVarcharColumns = 60

// isDecimalWithin reports whether t has an explicit precision and scale within maxPrecision and maxScale.
func (t dataType) isDecimalWithin(maxPrecision, maxScale int) bool {
	return 0 < t.precision && t.precision <= maxPrecision && 0 <= t.scale && t.scale <= min(maxScale, t.precision)
}

// mapSignedInteger returns the smallest standard SQL type that holds the integer type t.
func mapSignedInteger(t dataType) string {
	if t.isUnsigned {
		t.bitSize++
	}
	switch {
	case t.bitSize <= 16:
		return "smallint"
	case t.bitSize <= 32:
		return "integer"
	case t.bitSize <= 64:
		return "bigint"
	}
	return "numeric(20,0)"
}

func mapPostgresType(t dataType, isRedshift bool) string {
	chooseType := func(postgresName, redshiftName string) string {
		if isRedshift {
			return redshiftName
		}
		return postgresName
	}
	switch t.kind {
	case kindBoolean:
		return "boolean"
	case kindInteger:
		return mapSignedInteger(t)
	case kindDecimal:
		if t.isDecimalWithin(38, 37) || !isRedshift && t.isDecimalWithin(1000, 1000) {
			return fmt.Sprintf("numeric(%d,%d)", t.precision, t.scale)
		}
		return chooseType("numeric", "numeric(38,18)")
	case kindFloat32:
		return "real"
	case kindFloat64:
		return "double precision"
	case kindBinary:
		return chooseType("bytea", "varbyte")
	case kindDate:
		return "date"
	case kindTime:
		return "time"
	case kindTimestamp:
		return "timestamp"
	case kindTimestampTZ:
		return "timestamptz"
	}
	if t.baseName == "uuid" || t.baseName == "json" {
		return chooseType(t.baseName, "varchar(65535)")
	}
	if isRedshift && t.length > 0 { // Redshift measures length in bytes
		if !t.isLengthInBytes {
			t.length *= 4
		}
		return fmt.Sprintf("varchar(%d)", min(t.length, 65535))
	}
	return chooseType("text", "varchar(65535)")
}

func mapMySQLType(t dataType) string {
	switch t.kind {
	case kindBoolean:
		return "boolean"
	case kindInteger:
		if t.isUnsigned && t.bitSize == 64 {
			return "bigint unsigned"
		}
		return mapSignedInteger(t)
	case kindDecimal:
		if t.isDecimalWithin(65, 30) {
			return fmt.Sprintf("decimal(%d,%d)", t.precision, t.scale)
		}
		return "decimal(65,27)" // 38 digits before the point
	case kindFloat32, kindFloat64: // MySQL prints only six digits of a float
		return "double"
	case kindBinary:
		return "longblob"
	case kindDate:
		return "date"
	case kindTime:
		return "time(6)"
	case kindTimestamp:
		return "datetime(6)"
	case kindTimestampTZ:
		return "timestamp(6) NULL"
	}
	if t.baseName == "uuid" {
		return "varchar(36)"
	}
	if 0 < t.length && t.length <= 255 {
		return fmt.Sprintf("varchar(%d)", t.length)
	}
	return "longtext"
}

// sqliteWideDecimal is a type name that contains BLOB, so that SQLite applies no conversion. A DECIMAL column would
// round values to 15 digits.
const sqliteWideDecimal = "DECIMAL_BLOB"

func mapSQLiteType(t dataType) string {
	switch t.kind {
	case kindNull:
		return ""
	case kindBoolean:
		return "BOOLEAN"
	case kindInteger:
		if t.isUnsigned && t.bitSize == 64 {
			return sqliteWideDecimal + "(20,0)"
		}
		return "INTEGER"
	case kindDecimal:
		if t.isDecimalWithin(15, 15) {
			return fmt.Sprintf("DECIMAL(%d,%d)", t.precision, t.scale)
		} else if t.precision > 0 {
			return fmt.Sprintf("%s(%d,%d)", sqliteWideDecimal, t.precision, t.scale)
		}
		return sqliteWideDecimal
	case kindFloat32, kindFloat64:
		return "REAL"
	case kindBinary:
		return "BLOB"
	case kindDate:
		return "DATE"
	case kindTime:
		return "TIME"
	case kindTimestamp:
		return "DATETIME"
	case kindTimestampTZ:
		return "TIMESTAMPTZ"
	}
	return "TEXT"
}
