package connection

import (
	"cmp"
	"database/sql"
	"errors"
	"fmt"
	"net"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"
)

// parsePostgresConfig interprets the URL as psql does, including the PG* variables, ~/.pgpass and ~/.pg_service.conf.
func (a *Address) parsePostgresConfig() (*pgx.ConnConfig, error) {
	u := a.url
	u.Scheme, u.Path = "postgres", cmp.Or(u.Path, "/")
	if a.Kind == Redshift && u.Port() == "" {
		u.Host = net.JoinHostPort(u.Hostname(), "5439")
	}
	u.RawQuery = strings.ReplaceAll(u.RawQuery, "+", "%20") // pgx does not decode + as a space
	config, err := pgx.ParseConfig(u.String())
	if err != nil {
		if cause := errors.Unwrap(err); cause != nil { // the outer error quotes the URL
			err = cause
		}
		return nil, fmt.Errorf("invalid connection settings: %w", err)
	}
	config.Password = cmp.Or(a.password, a.Getenv("PGPASSWORD"), config.Password)
	config.ConnectTimeout = cmp.Or(config.ConnectTimeout, connectTimeout)
	config.RuntimeParams["application_name"] = cmp.Or(config.RuntimeParams["application_name"], "riffle")
	config.RuntimeParams["client_encoding"] = "UTF8"
	config.DefaultQueryExecMode = pgx.QueryExecModeDescribeExec // avoids named prepared statements, which a connection pooler would lose
	return config, nil
}

func (a *Address) openPostgres() (*sql.DB, error) {
	config, err := a.parsePostgresConfig()
	if err != nil {
		return nil, err
	}
	return stdlib.OpenDB(*config), nil
}
