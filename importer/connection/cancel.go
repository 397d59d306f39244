package connection

import (
	"context"
	"database/sql"
	"strconv"
	"time"

	"github.com/jackc/pgx/v5/stdlib"
)

// CancelTimeout limits how long a server-side query cancellation may take.
const CancelTimeout = 3 * time.Second

// NewQueryCanceler returns a function that cancels, on the server, the query that conn is running. Canceling the context is
// not enough: the MySQL driver only closes the socket, which a busy server does not notice, and the PostgreSQL driver
// sends its cancel request too late for a process that is exiting.
func (k Kind) NewQueryCanceler(ctx context.Context, db *sql.DB, conn *sql.Conn) (cancel func(), err error) {
	cancelQuery := func(context.Context) error { return nil }
	switch k {
	case MySQL:
		var id uint64
		err = conn.QueryRowContext(ctx, "SELECT CONNECTION_ID()").Scan(&id)
		cancelQuery = func(ctx context.Context) error {
			_, err := db.ExecContext(ctx, "KILL QUERY "+strconv.FormatUint(id, 10))
			return err
		}
	case Postgres, Redshift:
		err = conn.Raw(func(raw any) error {
			cancelQuery = raw.(*stdlib.Conn).Conn().PgConn().CancelRequest
			return nil
		})
	}
	return func() {
		ctx, cancelTimeout := context.WithTimeout(context.WithoutCancel(ctx), CancelTimeout)
		defer cancelTimeout()
		_ = cancelQuery(ctx) // the query may already have finished
	}, err
}
