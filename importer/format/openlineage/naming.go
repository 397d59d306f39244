package openlineage

import (
	"cmp"
	"strings"
	"unicode"

	"riffle/importer"
	"riffle/model"
)

// NewJobID returns the id of a job. An Airflow task's name is dag_id.task_id.
func NewJobID(namespace, name string) model.ID { return model.NewID(model.KindJob, namespace+"/"+name) }

// NewWorkflowID returns the id of a job that only holds others, such as an Airflow DAG.
func NewWorkflowID(namespace, name string) model.ID {
	return model.NewID(model.KindWorkflow, namespace+"/"+name)
}

// NewAirflowLocation returns the location of the DAGs and tasks in namespace. A word such as "dev" in namespace sets the
// environment.
func NewAirflowLocation(namespace string) model.Location {
	location := model.Location{Platform: "airflow", Host: namespace}
	for word := range strings.FieldsFuncSeq(namespace, func(r rune) bool { return !unicode.IsLetter(r) }) {
		location.Env = cmp.Or(location.Env, parseEnvironment(word))
	}
	return location.Normalize()
}

// parseEnvironment returns the environment that a word names, if any.
func parseEnvironment(word string) string {
	switch env := (model.Location{Env: word}).Normalize().Env; env {
	case "prod", "dev", "staging", "test", "qa":
		return env
	}
	return ""
}

// nodeIdentity is the ID, name and location of a job's or dataset's node.
type nodeIdentity struct {
	id       model.ID
	name     string
	location model.Location
}

// namespaceAddress is a parsed namespace or data source URI.
type namespaceAddress struct {
	scheme, host, path string
	isURI              bool
}

func parseAddress(namespace string) namespaceAddress {
	scheme, rest, isURI := strings.Cut(strings.TrimPrefix(namespace, "jdbc:"), ":")
	a := namespaceAddress{scheme: strings.ToLower(scheme), path: rest, isURI: isURI && strings.HasPrefix(rest, "/")}
	if rest, hasHost := strings.CutPrefix(rest, "//"); hasHost {
		a.scheme, _, _ = strings.Cut(a.scheme, "+") // a driver's name
		a.host, a.path, _ = strings.Cut(rest, "/")
		a.host, _, _ = strings.Cut(a.host, ";")
	}
	a.scheme, a.path = importer.NormalizeScheme(a.scheme), strings.Trim(a.path, "/")
	switch a.scheme {
	case "unitycatalog":
		a.scheme = "databricks"
	case "fabric-warehouse":
		a.scheme = "fabric"
	}
	return a
}

func (a namespaceAddress) isStorage() bool { return importer.InferKind(a.scheme) == model.KindFile }

// isLabel reports whether the namespace is an arbitrary label that identifies no platform.
func (a namespaceAddress) isLabel() bool {
	switch model.ParsePlatform(a.scheme) {
	case "bigquery", "hive", "snowflake", "postgres", "mysql", "redshift", "trino", "duckdb", "sqlite", "mssql", "oracle", "clickhouse",
		"databricks", "glue", "athena", "kafka", "pubsub", "hbase", "redis", "cassandra", "mongodb", "arn", "aws":
		return false
	}
	return !a.isURI && !a.isStorage()
}

// identifyDataset returns the identity of a dataset. isTable is true if a symlink declares it to be a table, regardless of
// its namespace.
func identifyDataset(dataset entityRef, isTable bool) nodeIdentity {
	namespace, name := dataset.splitName()
	a := parseAddress(namespace)
	if catalog, isGlue := strings.CutPrefix(strings.TrimPrefix(namespace, "arn:"), "aws:glue:"); isGlue {
		region, account, _ := strings.Cut(strings.Trim(catalog, "/"), ":")
		return identifyTable(model.Location{Platform: "glue", Host: strings.Trim(account+"."+region, ".")}, strings.ReplaceAll(strings.TrimPrefix(name, "table/"), "/", "."))
	}
	if a.isStorage() {
		if isTable { // the namespace is the warehouse directory, and only that distinguishes two catalogs
			return identifyTable(model.Location{Platform: "hive", Host: strings.Trim(a.host+"/"+a.path, "/")}, name)
		}
		return identifyFile(a, name)
	}
	if a.isLabel() {
		return identifyLabeledDataset(namespace, name)
	}
	location := model.Location{Platform: model.Platform(a.scheme), Host: a.host[strings.LastIndexByte(a.host, '@')+1:]}.Normalize()
	switch importer.InferKind(a.scheme) {
	case model.KindTopic:
		return nodeIdentity{model.NewLocatedID(model.KindTopic, location, name), name, location}
	case importer.KindDataset:
		return nodeIdentity{model.NewLocatedID(importer.KindDataset, location, strings.TrimPrefix(a.path+"/"+name, "/")), name, location}
	}
	switch location.Platform {
	case "arn", "aws":
		return nodeIdentity{id: model.NewID(importer.KindDataset, namespace+"/"+name), name: name}
	case "athena":
		name = strings.TrimPrefix(strings.ToLower(name), "awsdatacatalog.") // its one default catalog is Glue
	case "azurekusto":
		name = strings.ReplaceAll(name, "/", ".")
	case "snowflake":
		location.Host = strings.TrimSuffix(location.Host, ".snowflakecomputing.com")
	case "duckdb", "sqlite":
		location.Host, a.path = strings.Trim(location.Host+"/"+a.path, "/"), ""
	}
	if a.isURI && a.path != "" {
		return identifyTableWithPath(location, a.path, name)
	}
	return identifyTable(location, name)
}

// identifyTableWithPath returns the identity of a table whose server URI has a path. The path is the database, unless name
// includes one.
func identifyTableWithPath(location model.Location, path, name string) nodeIdentity {
	parts := 0
	switch location.Platform {
	case "postgres", "redshift", "mssql", "snowflake", "trino", "db2":
		parts = 3
	case "mysql", "hive", "clickhouse", "mongodb", "cassandra":
		parts = 2
	default:
		location.Host += "/" + path
	}
	table := parseName(location.Platform, name)
	if len(table) == parts-1 {
		database, _, _ := strings.Cut(path, "/")
		table = append(model.NewUnquotedName(database), table...)
	}
	return newTableIdentity(location, table)
}

func identifyTable(location model.Location, name string) nodeIdentity {
	return newTableIdentity(location, parseName(location.Platform, name))
}

func newTableIdentity(location model.Location, name model.TableName) nodeIdentity {
	location = location.Normalize()
	return nodeIdentity{model.NewTableID(location, name), location.Platform.FormatName(name), location}
}

// parseName reads a name as SQL would or, failing that, by its dots. An escaped dot is part of a name.
func parseName(platform model.Platform, name string) model.TableName {
	if parsed, err := platform.ParseName(name); err == nil && !strings.Contains(name, `\.`) {
		return parsed
	}
	parts := strings.Split(strings.ReplaceAll(name, `\.`, refSeparator), ".")
	table := model.NewUnquotedName(parts...)
	for i, part := range table {
		text := strings.ReplaceAll(part.Text, refSeparator, ".")
		table[i] = model.NamePart{Text: text, IsQuoted: strings.ContainsAny(text, ". /")}
	}
	if len(table) == 0 {
		return model.NewQuotedName(name)
	}
	return table
}

// identifyLabeledDataset returns the identity of a dataset whose namespace is only a label, which is used as its host or its
// environment.
func identifyLabeledDataset(namespace, name string) nodeIdentity {
	if a := parseAddress(name); a.isURI && a.isStorage() {
		return identifyFile(a, "")
	}
	location := model.Location{Host: namespace}
	if env := parseEnvironment(namespace); env != "" {
		location = model.Location{Env: env}
	}
	return nodeIdentity{model.NewID(model.KindTable, namespace+"/"+name), name, location.Normalize()}
}

func identifyFile(a namespaceAddress, name string) nodeIdentity {
	if nameAddress := parseAddress(name); nameAddress.isURI && nameAddress.scheme == a.scheme {
		nameAddress.host = cmp.Or(nameAddress.host, a.host)
		a, name = nameAddress, ""
	}
	path := strings.Trim(a.path+"/"+strings.Trim(name, "/"), "/")
	switch {
	case a.host != "":
		path = strings.TrimSuffix(a.scheme+"://"+a.host+"/"+path, "/")
	case a.scheme == "file":
		path = "/" + path
	default:
		path = a.scheme + ":/" + path
	}
	return nodeIdentity{model.NewID(model.KindFile, path), path, model.Location{Platform: model.Platform(a.scheme)}}
}

// ParseOwnerIDs returns the IDs of the users and groups in a comma-separated list.
func ParseOwnerIDs(names string) (ids []model.ID) {
	var f facetData
	f.addOwners(names, "")
	for _, owner := range f.Owners {
		ids = append(ids, model.ID(strings.ToLower(owner)))
	}
	return ids
}

// NewDatasetNode returns a placeholder node for a dataset.
func NewDatasetNode(namespace, name string) model.Node {
	identity := identifyDataset(newRef(datasetPrefix, namespace, name), false)
	return model.Node{ID: identity.id, Priority: model.PriorityMention, Name: identity.name, Location: identity.location}
}
