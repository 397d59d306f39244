package transfer

import (
	"context"
	"errors"
	"fmt"
	"hash/fnv"
	"os"

	"riffle/importer/connection"
)

// targetTable is the engine-specific part of writing a table. A run calls acquireLock, inspectTable, createTable if
// necessary, begin, newLoader and commit.
type targetTable interface {
	// acquireLock waits until no other run is writing day, or any day if day is empty.
	acquireLock(ctx context.Context, day string) error
	// inspectTable returns nil if the table is missing.
	inspectTable(ctx context.Context) (*tableMetadata, error)
	// createTable atomically creates the table and records job as its owner. It returns false if another run created it
	// first.
	createTable(ctx context.Context, definition, job string, partition *column) (bool, error)
	// setOwner records job as the table's owner. It is called outside the run's transaction.
	setOwner(ctx context.Context, existing *tableMetadata, job string) error
	begin(ctx context.Context) error
	newLoader(ctx context.Context, columns []column) (rowLoader, error)
	commit(ctx context.Context) error
	base() *baseTarget
}

// rowLoader bulk-loads rows that are already converted to the target's types.
type rowLoader interface {
	addRow(row []cellValue) error
	// finish flushes, and returns the number of rows that the table accepted. If cause is not nil, it only releases
	// resources.
	finish(cause error) (int64, error)
}

var errNotTable = errors.New("the target is not an ordinary table")

// tableMetadata describes an existing table.
type tableMetadata struct {
	columns          []column
	comment          string
	ownerJob         string
	unwritableReason error // set if the table cannot be a target
}

// baseTarget holds the fields and default methods that every targetTable shares.
type baseTarget struct {
	*databaseSession
	schema, name string
}

func (t *baseTarget) base() *baseTarget           { return t }
func (t *baseTarget) quotedName() string          { return t.engine.QuoteName(t.schema, t.name) }
func (t *baseTarget) begin(context.Context) error { return nil }

// commit ignores cancellation once COMMIT is sent, so that the outcome is always known.
func (t *baseTarget) commit(ctx context.Context) error {
	t.stopCancelWatcher()
	if ctx.Err() != nil {
		return ctx.Err()
	}
	return t.execStatements(context.WithoutCancel(ctx), "COMMIT")
}

func openTarget(ctx context.Context, address *connection.Address, name string) (targetTable, error) {
	parts, err := parseTargetName(address.Kind, name)
	if err != nil {
		return nil, err
	}
	if address.Kind == connection.SQLite { // open only the target's file: a transaction would also lock and sync attached files
		address, err = address.ResolveSchemaFile(parts[1])
		if err != nil {
			return nil, err
		}
		parts[1] = "main"
	}
	session, err := openSession(ctx, address)
	if err != nil {
		return nil, err
	}
	d := baseTarget{databaseSession: session, schema: parts[1], name: parts[2]}
	var t targetTable
	switch address.Kind {
	case connection.SQLite:
		t = &sqliteTarget{d}
	case connection.MySQL:
		t, err = openMySQLTarget(ctx, d)
	default:
		t, err = openPostgresTarget(ctx, d, parts[0])
	}
	if err != nil {
		session.close()
	}
	return t, err
}

// computeLockKey returns an advisory lock key that is the same on every machine.
func computeLockKey(parts ...string) int64 {
	hash := fnv.New64a()
	fmt.Fprintf(hash, "riffle %q", parts)
	return int64(hash.Sum64())
}

// InspectTable returns the metadata of the table called name. It changes nothing.
func InspectTable(ctx context.Context, to *connection.Address, name string) (TableInfo, error) {
	if to.Kind == connection.SQLite {
		if _, err := os.Stat(to.Path()); errors.Is(err, os.ErrNotExist) {
			return TableInfo{}, nil
		}
	}
	t, err := openTarget(ctx, to, name)
	if err != nil {
		return TableInfo{}, to.WrapError(err)
	}
	defer t.base().close()
	found, err := t.inspectTable(ctx)
	if found == nil || err != nil {
		return TableInfo{}, to.WrapError(err)
	}
	result := TableInfo{Exists: true, OwnerJob: found.ownerJob, UnwritableReason: found.unwritableReason}
	for _, c := range found.columns {
		result.Columns = append(result.Columns, Column{c.name, c.declaration})
	}
	return result, nil
}
