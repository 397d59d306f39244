package connection

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"strings"
	"time"
)

// connectTimeout limits the time to establish a connection.
const connectTimeout = 15 * time.Second

// OpenWriter opens the database for writing. A missing SQLite file is created.
func (a *Address) OpenWriter(ctx context.Context) (*sql.DB, error) {
	if a.Kind == Trino {
		return nil, errors.New("riffle only reads from Trino")
	}
	return a.openDatabase(ctx, true)
}

// OpenReader opens the database read-only.
func (a *Address) OpenReader(ctx context.Context) (*Reader, error) {
	db, err := a.openDatabase(ctx, false)
	if err != nil {
		return nil, err
	}
	return &Reader{Kind: a.Kind, db: db}, nil
}

func (a *Address) openDatabase(ctx context.Context, isWritable bool) (db *sql.DB, err error) {
	switch a.Kind {
	case Postgres, Redshift:
		db, err = a.openPostgres()
	case MySQL:
		db, err = a.openMySQL()
	case SQLite:
		db, err = a.openSQLite(isWritable)
	case Trino:
		db, err = a.openTrino()
	default:
		err = errors.New("the address is not a database")
	}
	if err != nil {
		return nil, err
	}
	if err := db.PingContext(ctx); err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return db, nil
}

// Reader is a connection on which the database itself rejects writes.
type Reader struct {
	Kind            Kind
	SetupStatements []string // statements run at the start of each transaction, such as SET LOCAL
	db              *sql.DB
}

// Close closes the connection pool.
func (r *Reader) Close() error { return r.db.Close() }

// Query runs query in its own read-only transaction and passes the rows to read. If read returns before the last row,
// the query is canceled.
func (r *Reader) Query(ctx context.Context, query string, read func(*sql.Rows) error, args ...any) error {
	conn, err := r.db.Conn(ctx)
	if err != nil {
		return err
	}
	defer conn.Close()
	if r.Kind == MySQL { // DDL commits the transaction implicitly and then runs in the session's access mode
		if _, err := conn.ExecContext(ctx, "SET SESSION TRANSACTION READ ONLY"); err != nil {
			return err
		}
	}
	cancel, err := r.Kind.NewQueryCanceler(ctx, r.db, conn)
	if err != nil {
		return err
	}
	tx, err := conn.BeginTx(ctx, &sql.TxOptions{ReadOnly: true})
	if err != nil {
		return err
	}
	defer tx.Rollback() //nolint:errcheck // the transaction is read-only
	for _, statement := range r.SetupStatements {
		if _, err := tx.ExecContext(ctx, statement); err != nil {
			return err
		}
	}
	ctx, cancelContext := context.WithCancel(ctx)
	defer func() {
		if ctx.Err() != nil {
			cancel()
		}
		cancelContext()
	}()
	rows, err := tx.QueryContext(ctx, query, args...)
	if err != nil {
		return err
	}
	defer rows.Close()
	err = read(rows)
	if err == nil {
		err = rows.Err()
	}
	if rows.Next() { // Close would fetch all remaining rows
		cancelContext()
	}
	return err
}

// ForEachRow runs query and calls visit with each row as text. The row slice is reused.
func (r *Reader) ForEachRow(ctx context.Context, query string, visit func(row []sql.NullString)) error {
	return r.Query(ctx, query, func(rows *sql.Rows) error {
		names, err := rows.Columns()
		row, destinations := make([]sql.NullString, len(names)), make([]any, len(names))
		for i := range row {
			destinations[i] = &row[i]
		}
		for err == nil && rows.Next() {
			err = rows.Scan(destinations...)
			if err == nil {
				visit(row)
			}
		}
		return err
	})
}

// QuoteName quotes each part of a qualified name for this database and joins them with dots. Empty parts are omitted.
func (k Kind) QuoteName(parts ...string) string {
	quote := `"`
	if k == MySQL {
		quote = "`"
	}
	var quoted []string
	for _, part := range parts {
		if part != "" {
			quoted = append(quoted, fmt.Sprint(quote, strings.ReplaceAll(part, quote, quote+quote), quote))
		}
	}
	return strings.Join(quoted, ".")
}
