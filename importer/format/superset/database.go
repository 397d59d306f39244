package superset

import (
	"cmp"
	"net/url"
	"path"
	"regexp"
	"strings"
	"sync"

	"riffle/importer/sql/lineage"
	"riffle/importer/sql/sqlimport"
	"riffle/model"
)

// databaseInfo holds the location and defaults from a connection URI, without credentials.
type databaseInfo struct {
	name            string
	location        model.Location
	catalog, schema string // defaults for unqualified names
}

var templatePattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?s)\{\{.*?\}\}|\{%.*?%\}|\$\{[^}]*\}`) })

func isTemplate(text string) bool {
	return strings.Contains(text, "{") && templatePattern().MatchString(text)
}

// maskTemplates replaces the template expressions in name with "(unknown)".
func maskTemplates(name string) string {
	return templatePattern().ReplaceAllLiteralString(name, "(unknown)")
}

// parseDatabase reads a SQLAlchemy URI, whose password may hold any character.
func parseDatabase(uri, name string) *databaseInfo {
	scheme, rest, found := strings.Cut(strings.TrimSpace(uri), "://")
	if !found || isTemplate(scheme) {
		return &databaseInfo{name: name}
	}
	rest, rawQuery, _ := strings.Cut(trimCredentials(rest), "?")
	host, uriPath, _ := strings.Cut(rest, "/")
	if unescaped, err := url.PathUnescape(uriPath); err == nil {
		uriPath = unescaped
	}
	query, _ := url.ParseQuery(rawQuery) // the valid parameters are returned despite an error
	db := &databaseInfo{name: name, location: model.Location{Platform: parseSchemePlatform(scheme), Host: host}.Normalize()}
	db.catalog, db.schema, _ = strings.Cut(uriPath, "/")
	switch platform := db.location.Platform; {
	case platform == "bigquery":
		db.location.Host, db.catalog, db.schema = "", host, uriPath
	case platform == "snowflake":
		db.location.Host, _, _ = strings.Cut(db.location.Host, ".snowflakecomputing.com")
	case platform == "databricks", platform == "athena":
		db.catalog, db.schema = cmp.Or(query.Get("catalog"), query.Get("catalog_name")), cmp.Or(query.Get("schema"), uriPath)
	case platform == "starrocks", platform == "doris":
		db.catalog, db.schema, found = strings.Cut(uriPath, ".")
		if !found {
			db.catalog, db.schema = "", uriPath
		}
	case platform == "duckdb":
		file := path.Base("/" + strings.TrimPrefix(uriPath, "md:"))
		db.catalog, db.schema = strings.Trim(strings.TrimSuffix(file, path.Ext(file)), "/:"), ""
	case platform == "sqlite":
		db.location.Host, db.catalog, db.schema = strings.Trim(uriPath, "/"), "", ""
	case platform == "oracle", platform == "db2", platform == "druid", platform == "pinot": // the path names a service
		db.catalog, db.schema = "", ""
	case !sqlimport.HasCatalogs(platform):
		db.catalog, db.schema = "", uriPath
	}
	if isTemplate(db.location.Host) {
		db.location.Host = ""
	}
	return db
}

func trimCredentials(address string) string {
	at := strings.IndexByte(address, '@')
	if at < 0 {
		return address
	}
	if user, _, _ := strings.Cut(address[:at], ":"); strings.ContainsAny(user, "/?") {
		return address // the @ is in the path or the query
	}
	beforeQuery, _, _ := strings.Cut(address[at:], "?")
	return address[at+strings.LastIndexByte(beforeQuery, '@')+1:]
}

func parseSchemePlatform(scheme string) model.Platform {
	engine, _, _ := strings.Cut(strings.ToLower(scheme), "+")
	switch engine {
	case "clickhousedb":
		return "clickhouse"
	case "pydoris":
		return "doris"
	case "exa":
		return "exasol"
	case "teradatasql":
		return "teradata"
	case "ibm_db_sa":
		return "db2"
	}
	return model.ParsePlatform(engine)
}

// newNamePart follows SQLAlchemy's convention: a lower-case name is unquoted, even on platforms that convert unquoted
// names to upper case.
func newNamePart(text string) model.NamePart {
	return model.NamePart{Text: text, IsQuoted: text != strings.ToLower(text)}
}

// newScope returns the dialect, location and default namespace for a dataset's SQL.
func (b *bundleReader) newScope(db *databaseInfo, catalog, schema string) sqlimport.Scope {
	dialect, _ := lineage.ParseDialect(cmp.Or(string(db.location.Platform), b.env.Dialect)) // lenient if unknown
	if dialect == lineage.MySQL && sqlimport.HasCatalogs(db.location.Platform) && db.location.Platform != "" {
		dialect = lineage.LenientDialect // StarRocks uses MySQL's syntax, but has catalogs
	}
	scope := sqlimport.Scope{Dialect: dialect, Location: db.location, Catalog: b.knownTables, Schema: newNamePart(cmp.Or(schema, db.schema))}
	switch {
	case catalog != "":
		scope.Database = newNamePart(catalog)
	case db.location.Platform == "snowflake":
		scope.Database = sqlimport.ParseNamePart(db.catalog)
	default:
		scope.Database = newNamePart(db.catalog)
	}
	return scope
}
