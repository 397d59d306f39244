package transfer

import (
	"context"
	"database/sql"
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"riffle/importer/connection"
	"riffle/internal/jobs/query"
)

// rowSource is a query that is ready to execute.
type rowSource interface {
	// describeColumns returns the result's columns without executing the query.
	describeColumns(ctx context.Context) ([]column, error)
	// readRows executes the query and calls visit for each row. visit may modify the row, which is reused.
	readRows(ctx context.Context, visit func(row []cellValue) error) error
	close()
}

func openSource(ctx context.Context, address *connection.Address, statement *query.Statement, day time.Time) (rowSource, error) {
	if isPostgres(address.Kind) {
		return openPostgresSource(ctx, address, statement, day)
	}
	reader, err := address.OpenReader(ctx)
	if err != nil {
		return nil, err
	}
	if address.Kind == connection.MySQL { // the default net_write_timeout of one minute is too short for a slow target
		reader.SetupStatements = []string{"SET SESSION character_set_results = utf8mb4, net_write_timeout = 86400, group_concat_max_len = 1073741824"}
	}
	return &sqlSource{reader: reader, statement: statement, day: day}, nil
}

// sqlSource reads from SQLite, MySQL or Trino.
type sqlSource struct {
	reader    *connection.Reader
	statement *query.Statement
	day       time.Time
	columns   []column
}

func (s *sqlSource) close() { _ = s.reader.Close() } // read-only, so a close error loses nothing

func (s *sqlSource) describeColumns(ctx context.Context) ([]column, error) {
	err := s.statement.WrapAsSubquery("SELECT * FROM (", ") AS riffle_rows LIMIT 0").Query(ctx, s.reader, s.day, func(rows *sql.Rows) error {
		types, err := rows.ColumnTypes()
		for _, t := range types {
			typeName, name := strings.ToLower(t.DatabaseTypeName()), t.Name()
			if precision, scale, ok := t.DecimalSize(); ok && typeName == "decimal" {
				typeName = fmt.Sprintf("decimal(%d,%d)", precision, scale)
			} else if ok && (typeName == "varchar" || typeName == "char") {
				typeName = fmt.Sprintf("%s(%d)", typeName, precision)
			}
			if originalName, renamed := strings.CutSuffix(name, ":1"); renamed && s.reader.Kind == connection.SQLite && findColumn(s.columns, originalName) >= 0 {
				name = originalName // SQLite appends ":1" to a duplicate column name
			}
			s.columns = append(s.columns, column{name: name, dataType: parseType(s.reader.Kind, typeName)})
		}
		return err
	})
	return slices.Clone(s.columns), err
}

// buildLosslessQuery wraps the query so that the driver returns every value without loss.
func (s *sqlSource) buildLosslessQuery() *query.Statement {
	engine, changed := s.reader.Kind, false
	var expressions, aliases []string
	for i, c := range s.columns {
		name := engine.QuoteName(c.name)
		if engine == connection.Trino { // Trino columns may be unnamed
			name = "c" + strconv.Itoa(i)
			aliases = append(aliases, name)
		}
		expression := buildLosslessExpression(engine, c.kind, name)
		expressions, changed = append(expressions, expression), changed || expression != name
	}
	if !changed {
		return s.statement
	}
	suffix := ") AS riffle_rows"
	if aliases != nil {
		suffix += " (" + strings.Join(aliases, ", ") + ")"
	}
	return s.statement.WrapAsSubquery("SELECT "+strings.Join(expressions, ", ")+" FROM (", suffix)
}

// buildLosslessExpression returns an expression that selects the column name without loss. It does not rely on changing
// the session's time zone, because the query's result depends on that.
func buildLosslessExpression(engine connection.Kind, k typeKind, name string) string {
	switch {
	case engine == connection.SQLite: // unary plus stops the driver from reformatting a column declared as a date
		return "+" + name
	case engine == connection.Trino && k == kindTimestampTZ: // a local time is ambiguous when daylight saving time ends
		return name + " AT TIME ZONE 'UTC'"
	case engine == connection.MySQL && k == kindTimestampTZ:
		return fmt.Sprintf("CASE WHEN UNIX_TIMESTAMP(%[1]s) > 0 THEN CONCAT(TIMESTAMP '1970-01-01 00:00:00.000000' + "+
			"INTERVAL UNIX_TIMESTAMP(%[1]s) * 1000000 MICROSECOND, '+00:00') WHEN %[1]s IS NOT NULL THEN '0000-00-00 00:00:00' END", name)
	case engine == connection.MySQL && k == kindFloat32: // MySQL prints a FLOAT with only six digits
		return name + " * 1e0"
	}
	return name
}

func (s *sqlSource) readRows(ctx context.Context, visit func(row []cellValue) error) error {
	row, scanners, scanTargets := make([]cellValue, len(s.columns)), make([]valueScanner, len(s.columns)), make([]any, len(s.columns))
	for i := range scanners {
		scanners[i].columnType, scanTargets[i] = s.columns[i].dataType, &scanners[i]
	}
	return s.buildLosslessQuery().Query(ctx, s.reader, s.day, func(rows *sql.Rows) error {
		for rows.Next() {
			if err := rows.Scan(scanTargets...); err != nil {
				return err
			}
			for i := range row {
				row[i] = scanners[i].cellValue
			}
			if err := visit(row); err != nil {
				return err
			}
		}
		return nil
	})
}

// valueScanner is a sql.Scanner that converts a driver value to a value.
type valueScanner struct {
	cellValue
	columnType dataType
}

func (s *valueScanner) Scan(src any) (err error) {
	text, storageKind := s.text[:0], kindNull
	switch v := src.(type) {
	case nil:
		s.kind = kindNull
		return nil
	case int64:
		text, storageKind = strconv.AppendInt(text, v, 10), kindInteger
	case uint64:
		text = strconv.AppendUint(text, v, 10)
	case float32:
		text = appendFloat(text, float64(v), kindFloat32)
	case float64:
		text, storageKind = appendFloat(text, v, s.getFloatKind()), kindFloat64
	case string:
		text, storageKind = append(text, v...), kindText
		if s.columnType.engine == connection.Trino && s.columnType.kind == kindBinary {
			var raw []byte
			raw, err = base64.StdEncoding.DecodeString(v)
			text = hex.AppendEncode(text[:0], raw)
		}
	case []byte:
		text, storageKind = s.appendBytes(text, v), kindBinary
	default:
		return fmt.Errorf("the driver returned a value of unsupported type %T", src)
	}
	s.text, s.kind = text, s.columnType.kind
	if s.columnType.engine == connection.SQLite {
		s.kind = storageKind
	} else if s.kind == kindNull {
		s.kind = kindText
	}
	return err
}

func (s *valueScanner) getFloatKind() typeKind {
	if s.columnType.engine == connection.MySQL {
		return s.columnType.kind
	}
	return kindFloat64
}

func (s *valueScanner) appendBytes(text, src []byte) []byte {
	switch {
	case s.columnType.engine == connection.SQLite || s.columnType.kind == kindBinary:
		return hex.AppendEncode(text, src)
	case s.columnType.baseName == "bit":
		var bits uint64
		for _, b := range src {
			bits = bits<<8 | uint64(b)
		}
		return strconv.AppendUint(text, bits, 10)
	}
	return append(text, src...)
}
