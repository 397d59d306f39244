package tableau

import (
	"cmp"
	"path"
	"strings"

	"riffle/importer/sql/lineage"
	"riffle/importer/sql/sqlimport"
	"riffle/model"
)

// proxyClass is the class of a connection to a data source that is published on a server.
const proxyClass = "sqlproxy"

// addRelation adds the table, file or query that r reads and returns its ID. If r is unsupported, it marks source as
// unresolved and returns "".
func (fr *fileReader) addRelation(s *dataSource, r relation, source *model.Node) model.ID {
	switch c := r.connection; {
	case c == nil, c.getAttribute("class") == "federated":
		fr.skipUnresolved(source, r.line, "a relation without a connection", r.name)
	case c.getAttribute("class") == proxyClass:
		host := cmp.Or(parseHost("//"+c.getAttribute("server")), fr.location.Host, s.publishedLocation.host)
		n := fr.newPublishedSourceNode(host, cmp.Or(s.publishedLocation.key, "datasources/"+c.getAttribute("dbname")))
		n.Priority, n.Name = model.PriorityMention, cmp.Or(c.getAttribute("server-ds-friendly-name"), s.publishedLocation.id, c.getAttribute("dbname"))
		fr.AddNode(&n)
		return n.ID
	case c.getAttribute("filename") != "", c.getAttribute("class") == "hyper", c.getAttribute("class") == "dataengine":
		return fr.addFile(r)
	case r.kind == "text":
		return fr.addQuery(s, r)
	case r.kind == "table" && r.table != "":
		scope := fr.newScope(c)
		return scope.AddTableReference(&fr.Builder, lineage.Table{Name: qualifyTableName(scope, r.table)})
	case r.kind == "stored-proc":
		fr.skipUnresolved(source, r.line, "a stored procedure", r.name)
	default:
		fr.skipUnresolved(source, r.line, "a relation that is neither a table nor SQL", r.name)
	}
	return ""
}

func (fr *fileReader) addFile(r relation) model.ID {
	c := r.connection
	name := cmp.Or(c.getAttribute("filename"), c.getAttribute("dbname"))
	if c.getAttribute("class") == "textscan" && r.table != "" { // one connection covers a whole directory
		name = trimBrackets(r.table)
		if dot := strings.LastIndexByte(name, '#'); dot >= 0 {
			name = name[:dot] + "." + name[dot+1:]
		}
	}
	if directory := c.getAttribute("directory"); directory != "" && directory != "." {
		name = strings.TrimRight(directory, `/\`) + "/" + name
	}
	n := sqlimport.NewFileNode(strings.ReplaceAll(name, `\`, "/"))
	if !path.IsAbs(n.Name) && !strings.Contains(n.Name, ":") { // a relative path is specific to its workbook
		n.ID = model.NewLocatedID(model.KindFile, fr.location, fr.key+"/"+n.Name)
	}
	fr.AddNode(&n)
	return n.ID
}

func (fr *fileReader) addQuery(s *dataSource, r relation) model.ID {
	n, scope := fr.newPartNode(queryKind, s.name+"/"+r.name, r.name+" ("+s.caption+")"), fr.newScope(r.connection)
	n.Props.SetText(model.PropSQL, r.sql)
	sql := r.sql
	if initialSQL := strings.TrimSpace(r.connection.getAttribute("one-time-sql")); initialSQL != "" { // it may fill temporary tables
		sql = initialSQL + "\n;" + sql
	}
	scope.AddSelect(&fr.Builder, &n, scope.Parse(sql), sqlimport.NewFixedLocator(fr.file.FormatLocation(r.line)))
	fr.AddNode(&n)
	return n.ID
}

// newScope returns the dialect, location and default namespace of the connection c.
func (fr *fileReader) newScope(c *xmlElement) sqlimport.Scope {
	location := model.Location{Platform: parseConnectorPlatform(c.getAttribute("class")), Host: c.getAttribute("server")}.Normalize()
	database, schema := c.getAttribute("dbname"), c.getAttribute("schema")
	switch {
	case location.Platform == "":
		location.Host = ""
	case location.Platform == "bigquery":
		location.Host, database = "", cmp.Or(c.getAttribute("CATALOG"), c.getAttribute("project"))
	case location.Platform == "snowflake":
		location.Host, _, _ = strings.Cut(location.Host, ".snowflakecomputing.com")
	case location.Host != "" && c.getAttribute("port") != "" && !strings.Contains(location.Host, ":"):
		location.Host += ":" + c.getAttribute("port")
	}
	if !sqlimport.HasCatalogs(location.Platform) {
		database, schema = "", cmp.Or(schema, database)
	}
	dialect, _ := lineage.ParseDialect(cmp.Or(string(location.Platform), fr.env.Dialect)) // lenient if unknown
	isQuoted := location.Platform != "snowflake" && location.Platform != "oracle"         // these treat connection settings as unquoted names
	return sqlimport.Scope{
		Dialect: dialect, Location: location, Catalog: fr.knownTables,
		Database: model.NamePart{Text: database, IsQuoted: isQuoted}, Schema: model.NamePart{Text: schema, IsQuoted: isQuoted},
	}
}

// parseConnectorPlatform maps a connector class to its platform. A generic ODBC or JDBC connector has none.
func parseConnectorPlatform(class string) model.Platform {
	class = strings.TrimSuffix(strings.TrimSuffix(class, "_jdbc"), "_odbc")
	switch {
	case strings.HasPrefix(class, "generic"):
		return ""
	case strings.HasSuffix(class, "hadoophive"):
		return "hive"
	case class == "aurora", class == "googlecloudsql":
		return "mysql"
	case class == "azure_sqldb":
		return "mssql"
	case class == "azure_sql_dw":
		return "synapse"
	case class == "exasolution":
		return "exasol"
	case class == "saphana":
		return "hana"
	}
	return model.ParsePlatform(class)
}

// qualifyTableName qualifies a relation's [schema].[table] with the defaults in scope.
func qualifyTableName(scope sqlimport.Scope, table string) model.TableName {
	parts, _ := cutBracketedName(table)
	if !strings.HasPrefix(table, "[") || len(parts) == 0 {
		parts = strings.Split(table, ".")
	}
	if dot := strings.LastIndexByte(parts[0], '.'); scope.Location.Platform == "bigquery" && len(parts) == 2 && dot > 0 {
		parts = []string{parts[0][:dot], parts[0][dot+1:], parts[1]} // [project.dataset].[table]
	}
	name := model.NewQuotedName(parts...)
	if len(name) == 0 {
		return model.NewQuotedName(table)
	}
	if len(name) == 1 && scope.Schema.Text != "" {
		name = append(model.TableName{scope.Schema}, name...)
	}
	if len(name) == 2 && scope.Database.Text != "" {
		name = append(model.TableName{scope.Database}, name...)
	}
	return name
}
