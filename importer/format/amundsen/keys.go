package amundsen

import (
	"strings"

	"riffle/model"
	"riffle/model/redact"
)

// resourceKey holds the parts of an Amundsen key, database://cluster.schema/table/column, in which "database" is the platform.
type resourceKey struct{ platform, cluster, schema, table, column string }

func parseKey(text string) (k resourceKey, ok bool) {
	k.platform, text, _ = strings.Cut(redact.URLs(text), "://")
	container, text, _ := strings.Cut(text, "/")
	k.cluster, k.schema, ok = strings.Cut(container, ".")
	k.table, k.column, _ = strings.Cut(text, "/")
	return k, ok && k.platform != "" && k.schema != ""
}

// ParseTableKey returns the table node for an Amundsen table key, or false if text is not one.
func ParseTableKey(text string) (model.Node, bool) {
	if k, ok := parseKey(text); ok && k.table != "" && k.column == "" && !strings.Contains(k.table, ".") {
		return k.newTableNode(), true
	}
	return model.Node{}, false
}

// resolveLocation interprets the cluster part. Amundsen's extractors put the database name there on platforms with three-part
// names, and an installation label otherwise.
func (k resourceKey) resolveLocation() (location model.Location, database string) {
	location.Platform = model.ParsePlatform(k.platform)
	switch location.Platform {
	case "snowflake", "bigquery", "postgres", "redshift", "mssql":
		if k.cluster != "gold" && k.cluster != "master" { // default cluster names, which are not databases
			return location, k.cluster
		}
	case "mysql":
		if k.cluster == "def" { // MySQL's only catalog
			return location, ""
		}
	}
	location.Host = k.cluster
	return location.Normalize(), ""
}

// newTableNode treats names as unquoted, since the extractors write them in lower case on every platform.
func (k resourceKey) newTableNode() model.Node {
	location, database := k.resolveLocation()
	name := model.NewUnquotedName(database, k.schema, k.table)
	return model.Node{ID: model.NewTableID(location, name), Priority: model.PriorityDescription, Name: location.Platform.FormatName(name),
		Aliases: []string{k.platform + "://" + k.cluster + "." + k.schema + "/" + k.table}}
}

func (k resourceKey) newSchemaNode() model.Node {
	location, database := k.resolveLocation()
	name := location.Platform.FormatName(model.NewUnquotedName(database, k.schema))
	return model.Node{ID: model.NewLocatedID(model.KindSchema, location, name), Priority: model.PriorityDescription, Name: name, Location: location}
}
