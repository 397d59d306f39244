package transfer

import "context"

// redshiftTarget supports neither advisory locks nor COPY from a client. It uses LOCK on the table, which must exist
// before the transaction begins, because a transaction sees a snapshot taken at its first query.
type redshiftTarget struct{ *postgresTarget }

func (t *redshiftTarget) acquireLock(context.Context, string) error { return nil }

func (t *redshiftTarget) createTable(ctx context.Context, definition, job string, _ *column) (bool, error) {
	if err := t.execStatements(ctx, "BEGIN"); err != nil {
		return false, err
	}
	createErr := t.createOwnedTable(ctx, definition, job)
	if createErr == nil {
		return true, t.execStatements(ctx, "COMMIT")
	}
	if err := t.execStatements(ctx, "ROLLBACK"); err != nil {
		return false, createErr
	}
	if found, err := t.inspectTable(ctx); found == nil || err != nil {
		return false, createErr
	}
	return false, nil
}

func (t *redshiftTarget) begin(ctx context.Context) error {
	return t.execStatements(ctx, "BEGIN", "LOCK "+t.quotedName())
}

func (t *redshiftTarget) newLoader(ctx context.Context, columns []column) (rowLoader, error) {
	const maxParameters = 32767
	return newInsertLoader(ctx, &t.baseTarget, "INSERT", columns, maxParameters), nil
}
