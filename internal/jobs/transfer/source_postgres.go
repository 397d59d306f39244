package transfer

import (
	"bytes"
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"riffle/importer/connection"
	"riffle/internal/jobs/query"
)

// postgresSource reads rows through the PostgreSQL wire protocol, bypassing database/sql. This is as fast as COPY,
// supports parameters, and also works on Redshift.
type postgresSource struct {
	*databaseSession
	cancel context.CancelFunc
	text   string
	args   [][]byte
	kinds  []typeKind
}

func openPostgresSource(ctx context.Context, address *connection.Address, statement *query.Statement, day time.Time) (rowSource, error) {
	ctx, cancel := context.WithCancel(ctx)
	session, err := openSession(ctx, address)
	if err != nil {
		cancel()
		return nil, err
	}
	s := &postgresSource{databaseSession: session, cancel: cancel}
	text, args := statement.BindDate(day)
	for _, arg := range args {
		s.args = append(s.args, fmt.Append(nil, arg))
	}
	// Fix the output format of values. The time zone is unchanged, because the query's result depends on it.
	setupStatements := []string{"BEGIN READ ONLY", "SET LOCAL DateStyle = ISO", "SET LOCAL extra_float_digits = 2"}
	if address.Kind == connection.Postgres {
		setupStatements = append(setupStatements, "SET LOCAL extra_float_digits = 3; SET LOCAL IntervalStyle = postgres; SET LOCAL bytea_output = hex")
	}
	s.text = text
	if err := s.execStatements(ctx, append(setupStatements, statement.ListSetupStatements()...)...); err != nil {
		s.close()
		return nil, err
	}
	return s, nil
}

func (s *postgresSource) close() {
	s.databaseSession.close()
	s.cancel()
}

// firstUserTypeOID is the lowest OID that PostgreSQL assigns to a user-defined type.
const firstUserTypeOID = 16384

func (s *postgresSource) describeColumns(ctx context.Context) (columns []column, err error) {
	var description *pgconn.StatementDescription
	if err := s.withPgConn(func(conn *pgconn.PgConn) error {
		description, err = conn.Prepare(ctx, "", s.text, nil)
		return err
	}); err != nil || len(description.Fields) == 0 {
		return nil, err
	}
	typeNames, calls, scanTargets := make([]string, len(description.Fields)), []string(nil), []any(nil)
	for i, field := range description.Fields {
		calls, scanTargets = append(calls, fmt.Sprintf("format_type(%d, %d)", field.DataTypeOID, field.TypeModifier)), append(scanTargets, &typeNames[i])
	}
	if err := s.QueryRowContext(ctx, "SELECT "+strings.Join(calls, ", ")).Scan(scanTargets...); err != nil {
		return nil, err
	}
	for i, field := range description.Fields {
		if typeNames[i] == "record" || typeNames[i] == "record[]" || typeNames[i] == "void" { // no column can have these types
			typeNames[i] = "unknown"
		}
		c := column{name: field.Name, dataType: parseType(s.engine, typeNames[i])}
		c.isUserDefined = field.DataTypeOID >= firstUserTypeOID || strings.HasPrefix(c.baseName, "reg")
		columns, s.kinds = append(columns, c), append(s.kinds, c.kind)
	}
	return columns, nil
}

func (s *postgresSource) readRows(ctx context.Context, visit func(row []cellValue) error) error {
	row, trueText, falseText := make([]cellValue, len(s.kinds)), []byte("true"), []byte("false")
	return s.withPgConn(func(conn *pgconn.PgConn) error {
		ctx, stop := context.WithCancel(ctx)
		defer stop()
		result := conn.ExecParams(ctx, s.text, s.args, nil, nil, nil)
		for result.NextRow() {
			for i, text := range result.Values() {
				k := s.kinds[i]
				switch {
				case text == nil:
					k = kindNull
				case k == kindNull:
					k = kindText
				case k == kindBinary:
					text = bytes.TrimPrefix(text, []byte(`\x`))
				case k == kindBoolean && text[0] == 't':
					text = trueText
				case k == kindBoolean:
					text = falseText
				}
				row[i] = cellValue{k, text}
			}
			if err := visit(row); err != nil {
				s.cancel()
				stop()
				_, _ = result.Close() // the query was canceled, so its error is expected
				return err
			}
		}
		_, err := result.Close()
		return err
	})
}
