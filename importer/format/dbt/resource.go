package dbt

import (
	"cmp"
	"slices"
	"strings"

	"github.com/valyala/fastjson"

	"riffle/importer"
	"riffle/model"
)

// resource is one entry of a manifest.
type resource struct {
	uniqueID, resourceType, packageName, name string
	isDisabled                                bool
	dependsOn                                 []string

	database, schema, identifier, relation string
	customDatabase, customSchema           string
	rootPath                               string

	path, materialization, language string
	rawCode, compiledCode           string
	group                           string
	owners                          []ownerContact

	test     *testDefinition
	metric   *metricDefinition
	measures map[string]string // of a semantic model: each measure's formula, by name

	node          model.Node
	table         model.TableName // nil if the resource is not a table
	parents       []*resource
	edges         []model.Edge // incoming
	outputColumns []string     // all of its columns, if its SQL determines them
}

func readResource(uniqueID string, v *fastjson.Value) *resource {
	config := v.Get("config")
	prefix, _, _ := strings.Cut(uniqueID, ".")
	r := &resource{
		uniqueID: uniqueID, resourceType: cmp.Or(getText(v, "resource_type"), prefix), packageName: parsePackageName(uniqueID), name: getText(v, "name"),
		isDisabled: getText(config, "enabled") == "false",
		database:   getText(v, "database"), schema: getText(v, "schema"),
		customDatabase: getText(config, "database"), customSchema: getText(config, "schema"),
	}
	for _, parent := range v.GetArray("depends_on", "nodes") {
		r.dependsOn = append(r.dependsOn, getText(parent))
	}
	if r.isTest() {
		r.test = readTest(v)
		return r
	}
	r.identifier, r.relation = cmp.Or(getText(v, "identifier"), getText(v, "alias"), r.name), getText(v, "relation_name")
	r.rootPath, r.path = getText(v, "root_path"), strings.ReplaceAll(getText(v, "original_file_path"), `\`, "/")
	r.rawCode = strings.TrimSpace(cmp.Or(getText(v, "raw_code"), getText(v, "raw_sql")))
	r.compiledCode = strings.TrimSpace(cmp.Or(getText(v, "compiled_code"), getText(v, "compiled_sql")))
	r.materialization, r.language = getText(config, "materialized"), getText(v, "language")
	r.group = cmp.Or(getText(v, "group"), getText(config, "group"))
	r.node.Aliases = []string{uniqueID}
	if r.isStub() {
		r.node.Priority = model.PriorityMention
	} else {
		r.readNodeFields(v)
	}
	return r
}

func (r *resource) isTest() bool { return r.resourceType == "test" || r.resourceType == "unit_test" }

// isStub reports whether the resource is a placeholder for another project's model.
func (r *resource) isStub() bool { return r.resourceType == "model" && r.rawCode == "" && r.path == "" }

func (r *resource) isEphemeral() bool {
	return r.resourceType == "model" && r.materialization == "ephemeral"
}

// readNodeFields sets every field of the node except its ID and name, which depend on the complete project.
func (r *resource) readNodeFields(v *fastjson.Value) {
	n, config := &r.node, v.Get("config")
	m := metaSettings{config.Get("meta"), v.Get("meta"), v.Get("source_meta")}
	n.Description = strings.TrimSpace(getText(v, "description"))
	n.Tags = m.appendTags(appendTexts(appendTexts(nil, v, "tags"), config, "tags"))
	r.owners = readOwners(v.Get("owner"), m.findSetting("owner"), m.findSetting("owners"))

	n.Props = make(model.Props, 0, 10)
	n.Props.SetText("resource_type", r.resourceType)
	n.Props.SetText("package", r.packageName)
	n.Props.SetText("path", r.path)
	for _, key := range [...]string{"access", "version", "latest_version", "label", "url", "maturity", "loader"} {
		n.Props.SetText(key, getText(v, key))
	}
	if date := getText(v, "deprecation_date"); date != "" {
		n.Props.SetText("deprecation_date", date)
		n.Tags = importer.AppendUnique(n.Tags, model.TagDeprecated)
	}
	r.setCodeProps()
	r.readTypeSpecificFields(v)
	n.Props.SetText(model.PropLayer, cmp.Or(getText(m.findSetting("layer")), r.inferLayer()))
	m.addProps(&n.Props)
	v.GetObject("columns").Visit(func(key []byte, column *fastjson.Value) {
		n.Columns = append(n.Columns, readColumn(key, column))
	})
}

func (r *resource) setCodeProps() {
	props := &r.node.Props
	if r.resourceType == "model" || r.resourceType == "snapshot" || r.resourceType == "seed" {
		props.SetText("materialized", r.materialization)
	}
	if r.rawCode == "" && r.compiledCode == "" {
		return
	}
	r.language = cmp.Or(r.language, "sql")
	props.SetText("language", r.language)
	if r.language != "sql" { // compiling only appends dbt's own boilerplate
		r.compiledCode = ""
	}
	props.SetText(model.PropSQL, cmp.Or(r.compiledCode, r.rawCode))
	if r.compiledCode != "" && r.compiledCode != r.rawCode {
		props.SetText(model.PropRawSQL, r.rawCode)
	}
}

func (r *resource) readTypeSpecificFields(v *fastjson.Value) {
	n := &r.node
	switch r.resourceType {
	case "source":
		n.Priority = model.PriorityDescription
		n.Props.SetText("location", getText(v, "external", "location"))
		limits := readFreshness(v.Get("freshness"))
		limits = cmp.Or(limits, readFreshness(v.Get("config", "freshness")))
		if limits != (model.Freshness{}) {
			n.Details = &model.Details{Freshness: limits}
		}
	case "exposure":
		n.Props.SetText(model.PropType, getText(v, "type"))
	case "metric":
		n.Props.SetText(model.PropType, cmp.Or(getText(v, "type"), getText(v, "calculation_method")))
		r.metric = readMetric(v)
	case "semantic_model":
		n.Columns, r.measures = readSemanticModel(v)
	case "saved_query":
		n.Props.SetText(propDefinition, formatSavedQuery(v))
	case "function":
		n.Props.SetText("returns", getText(v, "returns", "data_type"))
	}
}

func readColumn(key []byte, v *fastjson.Value) model.Column {
	config := v.Get("config")
	return model.Column{
		Name:        strings.Trim(cmp.Or(getText(v, "name"), string(key)), "\"`"),
		Type:        getText(v, "data_type"),
		Description: strings.TrimSpace(getText(v, "description")),
		Tags:        metaSettings{config.Get("meta"), v.Get("meta")}.appendTags(appendTexts(appendTexts(nil, v, "tags"), config, "tags")),
	}
}

func readFreshness(v *fastjson.Value) model.Freshness {
	seconds := func(limit string) model.Seconds {
		count := model.Seconds(v.GetInt(limit, "count"))
		switch getText(v, limit, "period") {
		case "minute":
			return count * 60
		case "hour":
			return count * 60 * 60
		case "day":
			return count * 24 * 60 * 60
		}
		return 0
	}
	return model.Freshness{WarnAfter: seconds("warn_after"), ErrorAfter: seconds("error_after")}
}

// inferLayer derives a model's layer by convention: from the outermost directory with a known name, or else from the prefix
// of its name.
func (r *resource) inferLayer() string {
	if r.resourceType == "source" {
		return "source"
	}
	if r.resourceType != "model" {
		return ""
	}
	prefix, _, _ := strings.Cut(r.name, "_")
	directories := strings.Split(r.path, "/")
	for _, word := range slices.Concat(directories[:len(directories)-1], []string{prefix}) {
		word = strings.TrimLeft(strings.ToLower(word), "0123456789_-")
		switch word {
		case "staging", "stg", "base":
			return "staging"
		case "intermediate", "int":
			return "intermediate"
		case "marts", "mart", "fct", "fact", "dim":
			return "marts"
		case "bronze", "silver", "gold":
			return word
		}
	}
	return ""
}
