// Package connection resolves a URL, or the name of a configured connection, to an
// Address and opens it. The password stays inside the Address and is never printed.
//
//	address, err := connections.Resolve("warehouse", os.Getenv)
//	reader, err := address.OpenReader(ctx) // or address.OpenWriter(ctx)
//
// # Trino
//
// The package has its own Trino driver because github.com/trinodb/trino-go-client (measured at v1.6.0) changes
// results and credential handling:
//
//   - It has no way to return values as the server's text. It truncates timestamp(12) to nanoseconds, and returns
//     arrays, maps and rows as Go values that cannot be scanned into a string.
//   - It sends the credentials to whichever host a response's nextUri names.
//   - It rejects a password or token over HTTP, even on loopback, which trino+http:// allows.
//   - With its Kerberos dependencies it adds 2.6 MB (5%) to the stripped binary, and 0.5 ms (5%) of CPU time to the
//     start of every command.
package connection

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"riffle/model"
	"riffle/model/redact"
)

// Kind is the protocol of an Address.
type Kind string

// The supported kinds. A database's Kind is also its model.Platform.
const (
	Postgres  Kind = "postgres"
	Redshift  Kind = "redshift"
	MySQL     Kind = "mysql"
	SQLite    Kind = "sqlite"
	Trino     Kind = "trino"
	Airflow   Kind = "airflow"
	S3        Kind = "s3"
	Directory Kind = "file"
)

// Connection is one entry of [connections] in the configuration.
type Connection struct {
	URL           string `toml:"url"`
	Host          string `toml:"host"` // the server's name in other tools' exports, if it differs from the URL's host
	Env           string `toml:"env"`
	BaseDirectory string `toml:"-"` // the base of relative paths

	Attach   map[string]string `toml:"attach"` // paths of additional SQLite files, by schema name
	Platform model.Platform    `toml:"-"`      // overrides the platform in node IDs, for a database that emulates another
}

// Connections are the configured connections, by name.
type Connections map[string]Connection

// Resolve returns the address of a configured connection, or parses nameOrURL as a URL.
func (connections Connections) Resolve(nameOrURL string, getenv func(string) string) (*Address, error) {
	if c, isConfigured := connections[nameOrURL]; isConfigured {
		a, err := c.ParseAddress(getenv)
		if err != nil {
			return nil, fmt.Errorf("connection %s: %w", nameOrURL, err)
		}
		a.Name = nameOrURL
		return a, nil
	}
	if !strings.ContainsAny(nameOrURL, ":$@=") {
		knownNames := cmp.Or(strings.Join(slices.Sorted(maps.Keys(connections)), ", "), "none")
		return nil, fmt.Errorf("%q is neither a URL nor the name of a connection; the configuration has %s", nameOrURL, knownNames)
	}
	return Connection{URL: nameOrURL}.ParseAddress(getenv)
}

// Address identifies a server or a file, and holds its credentials.
type Address struct {
	Name        string // of the configured connection; empty for a bare URL
	Kind        Kind
	IsMetastore bool   // the database holds a Hive metastore
	Host, Env   string // override those that BuildLocation derives from the URL
	Getenv      func(string) string

	url           url.URL // without the password
	httpScheme    string  // http or https, if the URL specifies the transport
	password      string
	attachedFiles map[string]*Address
	platform      model.Platform
}

// ParseAddress parses the connection's URL, replacing each ${NAME} with that environment variable.
func (c Connection) ParseAddress(getenv func(string) string) (*Address, error) {
	text, err := expandVariables(strings.TrimSpace(c.URL), getenv)
	if err != nil {
		return nil, err
	}
	a := &Address{Host: c.Host, Env: c.Env, Getenv: getenv, platform: c.Platform}
	scheme, rest, _ := strings.Cut(strings.TrimPrefix(text, "jdbc:"), ":")
	if !a.parseScheme(strings.ToLower(scheme)) {
		// The URL is omitted: in an unknown format, a password could be anywhere.
		return nil, errors.New("the URL must start with postgres://, redshift://, mysql://, sqlite://, trino://, hive+postgres://, hive+mysql://, airflow://, s3:// or file://")
	}
	if err := a.parseAttachedFiles(c); err != nil {
		return nil, err
	}
	if a.Kind == SQLite || a.Kind == Directory {
		return a, a.parseFilePath(rest, c.BaseDirectory)
	}
	return a, a.parseServerURL(rest)
}

func (a *Address) parseScheme(scheme string) bool {
	scheme, a.IsMetastore = strings.CutPrefix(scheme, "hive+")
	scheme, variant, _ := strings.Cut(scheme, "+") // the variant is a transport, or a SQLAlchemy driver name
	a.Kind = Kind(model.ParsePlatform(scheme))
	switch a.Kind {
	case Postgres, MySQL, SQLite:
		return true
	case Trino, Airflow:
		a.httpScheme = variant
		return !a.IsMetastore && slices.Contains([]string{"", "http", "https"}, variant)
	case "s3a", "s3n":
		a.Kind = S3
	}
	return !a.IsMetastore && slices.Contains([]Kind{Redshift, S3, Directory}, a.Kind)
}

func (a *Address) parseFilePath(text, directory string) error {
	path := strings.TrimPrefix(text, "//")
	if path == "" {
		return fmt.Errorf("the URL names no file; write it as %s:///path", a.Kind)
	}
	if unescaped, err := url.PathUnescape(path); err == nil {
		path = unescaped
	}
	if filepath.VolumeName(path[1:]) != "" {
		path = path[1:]
	}
	if rest, ok := strings.CutPrefix(path, "~/"); ok {
		path = filepath.Join(a.lookupHomeDirectory(), rest)
	} else if !filepath.IsAbs(path) {
		path = filepath.Join(directory, path)
	}
	path, err := filepath.Abs(path)
	a.url = url.URL{Scheme: string(a.Kind), Path: filepath.ToSlash(path)}
	return err
}

func (a *Address) parseServerURL(text string) error {
	errMalformed := fmt.Errorf("the URL is not of the form %s://user@host:port/name; in a password, write / ? # %% as %%2F %%3F %%23 %%25, or better keep it in the environment", a.Kind)
	u, err := url.Parse(string(a.Kind) + ":" + text)
	if err != nil || u.Opaque != "" || u.Fragment != "" || a.Kind != S3 && strings.Contains(u.EscapedPath(), "@") {
		return errMalformed
	}
	options, err := url.ParseQuery(u.RawQuery)
	if err != nil || strings.Contains(strings.Join(slices.Collect(maps.Keys(options)), ""), "@") {
		return errMalformed
	}
	password, _ := u.User.Password()
	a.password = cmp.Or(password, options.Get("password"))
	user := cmp.Or(u.User.Username(), options.Get("user"))
	options.Del("password")
	options.Del("user")
	u.User, u.RawQuery = nil, options.Encode()
	if user != "" {
		u.User = url.User(user)
	}
	a.url = *u
	if u.Host == "" && a.Kind != Postgres && a.Kind != MySQL {
		return errMalformed
	}
	return nil
}

// expandVariables replaces each ${NAME} in text. A value is URL-escaped if it is a user or password (it precedes an @) or a
// query parameter.
func expandVariables(text string, getenv func(string) string) (string, error) {
	before, rest, found := strings.Cut(text, "${")
	name, after, isClosed := strings.Cut(rest, "}")
	if !found || !isClosed {
		return text, nil
	}
	value := getenv(name)
	if value == "" {
		return "", fmt.Errorf("the URL needs the environment variable %s, which is not set", name)
	}
	if strings.Contains(after, "@") || strings.HasSuffix(before, "=") {
		value = strings.ReplaceAll(url.QueryEscape(value), "+", "%20")
	}
	after, err := expandVariables(after, getenv)
	return before + value + after, err
}

// String returns the URL without its user, password and options.
func (a Address) String() string {
	scheme := string(a.Kind)
	if a.IsMetastore {
		scheme = "hive+" + scheme
	} else if a.httpScheme != "" {
		scheme += "+" + a.httpScheme
	}
	return scheme + "://" + a.url.Host + strings.TrimSuffix(a.url.Path, "/")
}

// IsSameDatabase reports whether two addresses have the same database, user and options.
func (a *Address) IsSameDatabase(other *Address) bool {
	return a.Kind == other.Kind && a.url.String() == other.url.String()
}

// Server returns the URL's host, with its port if it has one. On S3 it is the bucket.
func (a *Address) Server() string { return a.url.Host }

// Path returns a file's absolute path, or else the URL's path: a database, a catalog and schema, or an S3 prefix.
func (a *Address) Path() string {
	if a.Kind == SQLite || a.Kind == Directory {
		return filepath.FromSlash(a.url.Path)
	}
	return strings.Trim(a.url.Path, "/")
}

// QueryParameter returns the URL's query parameter with the given name.
func (a *Address) QueryParameter(name string) string { return a.url.Query().Get(name) }

// FormatHostPort returns the server's host and port, using the database's default port if the URL has none.
func (a *Address) FormatHostPort() string {
	switch a.Kind {
	case Postgres, Redshift:
		if config, err := a.parsePostgresConfig(); err == nil { // PGHOST and PGPORT apply
			return joinHostPort(config.Host, fmt.Sprint(config.Port))
		}
	case MySQL:
		return joinHostPort(a.url.Hostname(), cmp.Or(a.url.Port(), defaultMySQLPort))
	}
	return a.url.Host
}

// BuildLocation returns the platform, host and environment of the address's tables.
func (a *Address) BuildLocation() model.Location {
	location := model.Location{Platform: cmp.Or(a.platform, model.Platform(a.Kind)), Host: a.FormatHostPort(), Env: a.Env}
	if a.Kind == SQLite {
		location.Host = strings.Trim(a.url.Path, "/")
	}
	if a.IsMetastore {
		location.Platform = "hive"
		if a.Kind != SQLite {
			location.Host += "/" + a.Path()
		}
	}
	location.Host = cmp.Or(a.Host, location.Host)
	return location.Normalize()
}

func joinHostPort(host, port string) string {
	if host == "" || strings.HasPrefix(host, "/") { // the directory of a Unix socket
		host = "localhost"
	}
	return net.JoinHostPort(host, port)
}

func (a *Address) lookupHomeDirectory() string {
	return cmp.Or(a.Getenv("HOME"), a.Getenv("USERPROFILE"))
}

// WrapError prefixes err with the connection's name or URL, and redacts secrets from its message. It returns nil for nil.
func (a *Address) WrapError(err error) error {
	if err == nil {
		return nil
	}
	return &redactedError{cmp.Or(a.Name, a.String()) + ": " + redact.Text(err.Error()), err}
}

// redactedError is an error whose message has been redacted. It unwraps to the original.
type redactedError struct {
	message string
	cause   error
}

func (e *redactedError) Error() string { return e.message }
func (e *redactedError) Unwrap() error { return e.cause }
