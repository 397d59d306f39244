package jobs

import (
	"cmp"
	"context"
	"database/sql"
	"fmt"
	"net"
	"strings"
	"time"

	"riffle/importer/connection"
	"riffle/importer/format/jobfile"
	"riffle/internal/jobs/query"
	"riffle/model"
)

// resolvedConnection is a named connection and, if it was reachable, an open reader.
type resolvedConnection struct {
	info       jobfile.ConnectionInfo
	address    *connection.Address     // nil if the configuration is missing or invalid
	reader     *connection.Reader      // nil unless connecting was attempted and succeeded
	connectErr error                   // why resolving or connecting failed
	serverID   string                  // equal for all connections to the same server
	viewInputs map[model.ID][]model.ID // cached results of queryViewInputs
}

// connectionCache resolves each named connection once.
type connectionCache struct {
	*Service
	shouldConnect bool // connect to the servers; otherwise use only the configuration
	byName        map[string]*resolvedConnection
}

func (service *Service) newConnectionCache(shouldConnect bool) *connectionCache {
	return &connectionCache{service, shouldConnect, map[string]*resolvedConnection{}}
}

func (cache *connectionCache) close() {
	for _, conn := range cache.byName {
		if conn.reader != nil {
			_ = conn.reader.Close() // read-only, so a close error loses nothing
			conn.reader = nil
		}
	}
}

func (cache *connectionCache) resolveConnection(ctx context.Context, name string) *resolvedConnection {
	if conn := cache.byName[name]; conn != nil {
		return conn
	}
	conn := &resolvedConnection{info: jobfile.ResolveConnection(cache.Connections, name, cache.Getenv), viewInputs: map[model.ID][]model.ID{}}
	cache.byName[name], conn.serverID = conn, cmp.Or(conn.info.Location.Host, name)
	if _, isConfigured := cache.Connections[name]; !isConfigured {
		conn.connectErr = fmt.Errorf("no connection is named %q", name)
		return conn
	}
	conn.address, conn.connectErr = cache.Connections.Resolve(name, cache.Getenv)
	if conn.connectErr != nil {
		return conn
	}
	conn.serverID = deriveServerID(conn.address)
	if cache.shouldConnect {
		conn.reader, conn.connectErr = conn.address.OpenReader(ctx)
		if conn.connectErr == nil {
			conn.queryServerIdentity(ctx)
		}
		conn.connectErr = conn.address.WrapError(conn.connectErr)
	}
	return conn
}

func deriveServerID(address *connection.Address) string {
	if address.Kind == connection.SQLite {
		return resolvePath(address.Path())
	}
	location := address.BuildLocation()
	if host, port := location.SplitHost(); host == "localhost" || net.ParseIP(strings.Trim(host, "[]")).IsLoopback() {
		return "localhost:" + port
	}
	return location.Host
}

// queryServerIdentity queries the server's identity and search path. On error, the values derived from the URL remain.
func (conn *resolvedConnection) queryServerIdentity(ctx context.Context) {
	switch conn.address.Kind {
	case connection.Postgres:
		var schemas []string
		const identityQuery = "SELECT extract(epoch FROM pg_postmaster_start_time())::text, current_database()::text, unnest(current_schemas(false))::text"
		_ = conn.reader.ForEachRow(ctx, identityQuery, func(row []sql.NullString) {
			schemas = append(schemas, row[2].String)
			conn.serverID, conn.info.Database, conn.info.Schemas, conn.info.IsFromServer = "started "+row[0].String, row[1].String, schemas, true
		})
	case connection.MySQL:
		_ = conn.reader.ForEachRow(ctx, "SELECT concat_ws(' ', @@hostname, @@port, @@datadir)", func(row []sql.NullString) { conn.serverID = row[0].String })
	}
}

func (cache *connectionCache) resolveJob(ctx context.Context, job *Job) *jobfile.ResolvedJob {
	resolved := &jobfile.ResolvedJob{Job: *job, From: cache.resolveConnection(ctx, job.From).info, To: cache.resolveConnection(ctx, job.TargetConnection()).info}
	resolved.Job.Path = toAbsolutePath(job.Path)
	return resolved
}

// buildTableKey returns a key that identifies table across all connections to the same server.
func (conn *resolvedConnection) buildTableKey(table model.ID) string {
	_, name := table.SplitLocation()
	return conn.serverID + "\x00" + name
}

// describeQuery returns the column names of the query text, without reading any rows.
func (conn *resolvedConnection) describeQuery(ctx context.Context, text string, day time.Time) (names []string, err error) {
	statement, err := query.Parse(conn.address.Kind, "SELECT * FROM ("+text+") AS riffle_query LIMIT 0")
	if err != nil {
		return nil, err
	}
	err = statement.Query(ctx, conn.reader, day, func(rows *sql.Rows) (err error) {
		names, err = rows.Columns()
		return err
	})
	return names, err
}

// describeTable returns the column names and the qualified name of table.
func (conn *resolvedConnection) describeTable(ctx context.Context, table model.ID) ([]string, model.TableName, error) {
	name, parts, err := splitTableID(table)
	if err != nil {
		return nil, nil, err
	}
	columns, err := conn.describeQuery(ctx, "SELECT * FROM "+conn.address.Kind.QuoteName(parts...), time.Time{})
	return columns, name, err
}

func (conn *resolvedConnection) isSQLite() bool {
	return conn.address != nil && conn.address.Kind == connection.SQLite
}
