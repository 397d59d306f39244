package model

import (
	"cmp"
	"strings"
)

// Location identifies the system that holds an entity. An empty field is unknown.
type Location struct {
	Platform Platform `json:"platform,omitempty"`
	Host     string   `json:"host,omitempty"` // server, with or without its port, or account
	Env      string   `json:"env,omitempty"`
}

// Normalize returns the location with each field in its canonical form.
func (l Location) Normalize() Location {
	if l == (Location{}) {
		return l
	}
	env := strings.ToLower(l.Env)
	switch env {
	case "production", "prd":
		env = "prod"
	case "development":
		env = "dev"
	}
	return Location{ParsePlatform(string(l.Platform)), strings.ToLower(l.Host), env}
}

// ConflictsWith reports whether two normalized locations differ in a field that both specify.
func (l Location) ConflictsWith(other Location) bool {
	host, port := l.SplitHost()
	otherHost, otherPort := other.SplitHost()
	return areKnownToDiffer(l.Platform.Family(), other.Platform.Family()) || areKnownToDiffer(l.Env, other.Env) ||
		areKnownToDiffer(host, otherHost) || areKnownToDiffer(port, otherPort)
}

// SplitHost returns the host without its port, and the port if it has one.
func (l Location) SplitHost() (host, port string) {
	start := strings.IndexByte(l.Host, ']') + 1 // an IPv6 address is in brackets
	rest, port, _ := strings.Cut(l.Host[start:], ":")
	return l.Host[:start+len(rest)], port
}

func areKnownToDiffer[T ~string](a, b T) bool { return a != "" && b != "" && a != b }

// WithDefaults returns l with its unknown fields, and its port, taken from other.
func (l Location) WithDefaults(other Location) Location {
	host := cmp.Or(l.Host, other.Host)
	if strings.HasPrefix(other.Host, host+":") {
		host = other.Host
	}
	return Location{cmp.Or(l.Platform, other.Platform), host, cmp.Or(l.Env, other.Env)}
}

func (l Location) String() string {
	return strings.Join(strings.Fields(string(l.Platform)+" "+l.Host+" "+l.Env), " ")
}

// Platform is the type of system that holds an entity, in lower case, such as postgres.
type Platform string

// ParsePlatform returns the canonical platform for name, resolving the synonyms that tools use.
func ParsePlatform(name string) Platform {
	name = strings.ToLower(strings.TrimSpace(name))
	switch name {
	case "postgresql", "pg":
		return "postgres"
	case "mariadb":
		return "mysql"
	case "sqlserver", "sql server", "tsql", "t-sql":
		return "mssql"
	case "presto":
		return "trino"
	case "awsathena":
		return "athena"
	case "sqlite3":
		return "sqlite"
	}
	return Platform(name)
}

// Family returns one name for the engines that share their tables through a metastore.
func (p Platform) Family() Platform {
	switch p {
	case "spark", "databricks", "glue", "athena", "impala":
		return "hive"
	}
	return p
}
