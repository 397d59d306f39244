package transfer

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"sync"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/stdlib"

	"riffle/importer/connection"
)

// databaseSession is one database connection. Closing it rolls back any open transaction and releases its locks.
type databaseSession struct {
	*sql.Conn
	engine            connection.Kind
	db                *sql.DB
	stopCancelWatcher func() // stops watching the context, and waits until any cancel request has been sent
}

// openSession connects to address. When ctx is canceled, the session sends the server a cancel request.
func openSession(ctx context.Context, address *connection.Address) (*databaseSession, error) {
	db, err := address.OpenWriter(ctx)
	if err != nil {
		return nil, err
	}
	s := &databaseSession{engine: address.Kind, db: db, stopCancelWatcher: func() {}}
	s.Conn, err = db.Conn(ctx)
	if err != nil {
		return nil, errors.Join(err, db.Close())
	}
	cancel, err := s.engine.NewQueryCanceler(ctx, db, s.Conn)
	if err != nil {
		s.close()
		return nil, err
	}
	cancel = sync.OnceFunc(cancel)
	stop := context.AfterFunc(ctx, cancel)
	s.stopCancelWatcher = func() {
		stop()
		if ctx.Err() != nil {
			cancel()
		}
	}
	return s, nil
}

func (s *databaseSession) close() {
	s.stopCancelWatcher()
	_, _ = s.Close(), s.db.Close() // the server cleans up either way
}

// execStatements executes statements in order, and stops at the first error.
func (s *databaseSession) execStatements(ctx context.Context, statements ...string) error {
	for _, statement := range statements {
		if _, err := s.ExecContext(ctx, statement); err != nil {
			return err
		}
	}
	return nil
}

// forEachRow scans each row of query into scanTargets, and calls visit.
func (s *databaseSession) forEachRow(ctx context.Context, query string, args, scanTargets []any, visit func()) error {
	rows, err := s.QueryContext(ctx, query, args...)
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		if err := rows.Scan(scanTargets...); err != nil {
			return err
		}
		visit()
	}
	return rows.Err()
}

// withPgConn calls fn with the session's underlying PostgreSQL connection.
func (s *databaseSession) withPgConn(fn func(*pgconn.PgConn) error) error {
	return s.Raw(func(driver any) error { return fn(driver.(*stdlib.Conn).Conn().PgConn()) })
}

// addPostgresContext appends to err the row and column, or the key, from a PostgreSQL error's context or detail field.
func addPostgresContext(err error) error {
	if pgErr, ok := errors.AsType[*pgconn.PgError](err); ok && pgErr.Where+pgErr.Detail != "" {
		detail := pgErr.Where
		if detail == "" {
			detail = pgErr.Detail
		}
		return fmt.Errorf("%w: %.200q", err, detail)
	}
	return err
}
