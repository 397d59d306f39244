package connection

import (
	"context"
	"database/sql/driver"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"modernc.org/sqlite"
)

func (a *Address) parseAttachedFiles(c Connection) error {
	if len(c.Attach) > 0 && a.Kind != SQLite {
		return errors.New("only a connection to SQLite can attach files")
	}
	a.attachedFiles = map[string]*Address{}
	for schema, path := range c.Attach {
		a.attachedFiles[schema] = &Address{Kind: SQLite, Getenv: a.Getenv}
		if err := a.attachedFiles[schema].parseFilePath(path, c.BaseDirectory); err != nil {
			return fmt.Errorf("attach.%s: %w", schema, err)
		}
	}
	return nil
}

// ListAttachedSchemas returns the sorted schema names of the attached SQLite files.
func (a *Address) ListAttachedSchemas() []string { return slices.Sorted(maps.Keys(a.attachedFiles)) }

// ResolveSchemaFile returns the address of the SQLite file that holds schema. An empty schema means the main database.
func (a *Address) ResolveSchemaFile(schema string) (*Address, error) {
	if schema == "" || strings.EqualFold(schema, "main") {
		mainFile := *a
		mainFile.attachedFiles = nil
		return &mainFile, nil
	}
	for name, file := range a.attachedFiles {
		if strings.EqualFold(name, schema) {
			_, err := os.Stat(file.Path())
			return file, err
		}
	}
	return nil, fmt.Errorf("no file is attached as %q", schema)
}

// attachingConnector runs ATTACH for the address's additional files on each new SQLite connection.
type attachingConnector struct {
	driver.Connector
	address    *Address
	accessMode string
}

func (c attachingConnector) Connect(ctx context.Context) (driver.Conn, error) {
	conn, err := c.Connector.Connect(ctx)
	if err != nil {
		return nil, err
	}
	for _, schema := range c.address.ListAttachedSchemas() {
		file := []driver.NamedValue{{Ordinal: 1, Value: c.address.attachedFiles[schema].formatSQLiteURI("mode=" + c.accessMode)}}
		if _, err := conn.(driver.ExecerContext).ExecContext(ctx, "ATTACH ? AS "+SQLite.QuoteName(schema), file); err != nil {
			return nil, errors.Join(fmt.Errorf("attach.%s: %w", schema, err), conn.Close())
		}
	}
	return conn, nil
}

// DescribeSQLiteQuery returns the result columns of query without running it.
func (r *Reader) DescribeSQLiteQuery(ctx context.Context, query string) (columns []sqlite.ColumnInfo, err error) {
	conn, err := r.db.Conn(ctx)
	if err != nil {
		return nil, err
	}
	defer conn.Close()
	err = conn.Raw(func(raw any) (err error) {
		columns, err = raw.(interface {
			ColumnInfo(string) ([]sqlite.ColumnInfo, error)
		}).ColumnInfo(query)
		return err
	})
	return columns, err
}
