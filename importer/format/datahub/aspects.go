package datahub

import (
	"cmp"
	"slices"
	"strings"

	"github.com/valyala/fastjson"

	"riffle/importer"
	"riffle/model"
)

// entityReader reads the aspects of one entity into its node.
type entityReader struct {
	*exportState
	node *model.Node
	urn  urn
}

// findAspectReader returns the function that reads aspect into its entity's node and edges, or nil.
func findAspectReader(aspect string) func(entityReader, *fastjson.Value) {
	switch aspect {
	case "datasetproperties", "editabledatasetproperties", "containerproperties", "editablecontainerproperties", "dataflowinfo", "editabledataflowproperties",
		"datajobinfo", "editabledatajobproperties", "editablechartproperties", "editabledashboardproperties", "notebookinfo", "mlmodelgroupproperties":
		return entityReader.readProperties
	case "chartinfo", "dashboardinfo", "mlmodelproperties", "mlfeatureproperties", "mlprimarykeyproperties", "mlfeaturetableproperties", "dataproductproperties":
		return entityReader.readCompositeProperties
	case "trainingdata", "evaluationdata":
		return func(s entityReader, v *fastjson.Value) {
			s.linkFrom(model.RelFeeds, getURNs(v, "trainingData", "evaluationData"))
		}
	case "schemametadata", "editableschemametadata":
		return entityReader.readSchema
	case "upstreamlineage":
		return entityReader.readUpstreams
	case "datajobinputoutput":
		return entityReader.readJobLineage
	case "inputfields":
		return entityReader.readInputFields
	case "siblings":
		return entityReader.readSiblings
	case "ownership":
		return func(s entityReader, v *fastjson.Value) { s.linkFrom(model.RelOwns, getURNs(v, "owners")) }
	case "container":
		return func(s entityReader, v *fastjson.Value) {
			s.linkTo(model.RelPartOf, []urn{urn(getText(v, "container"))})
		}
	case "groupmembership", "nativegroupmembership":
		return func(s entityReader, v *fastjson.Value) {
			s.linkTo(model.RelMemberOf, getURNs(v, "groups", "nativeGroups"))
		}
	case "corpuserinfo", "corpusereditableinfo", "corpgroupinfo", "corpgroupeditableinfo":
		return entityReader.readPerson
	case "globaltags", "glossaryterms", "domains":
		return func(s entityReader, v *fastjson.Value) { s.node.Tags = s.appendTags(s.node.Tags, v) }
	case "deprecation", "datasetdeprecation":
		return entityReader.readDeprecation
	case "viewproperties", "datatransformlogic", "chartquery":
		return entityReader.readCode
	case "subtypes":
		return func(s entityReader, v *fastjson.Value) {
			s.node.Props.SetText(model.PropType, strings.ToLower(getText(v, "typeNames", "0")))
		}
	case "institutionalmemory":
		return func(s entityReader, v *fastjson.Value) {
			s.node.Props.SetText("docs", getText(v, "elements", "0", "url"))
		}
	}
	return nil
}

func (r entityReader) linkFrom(rel model.Rel, others []urn) {
	for _, other := range others {
		if from := r.ensureNode(other); from != nil && from.ID != r.node.ID {
			r.builder.AddLink(from.ID, rel, r.node.ID)
		}
	}
}

func (r entityReader) linkTo(rel model.Rel, others []urn) {
	for _, other := range others {
		if to := r.ensureNode(other); to != nil && to.ID != r.node.ID {
			r.builder.AddLink(r.node.ID, rel, to.ID)
		}
	}
}

func (r entityReader) readProperties(v *fastjson.Value) {
	n, custom := r.node, v.Get("customProperties")
	switch n.ID.Kind() {
	case model.KindTable, model.KindSchema, model.KindFile, model.KindTopic, kindDBTModel: // keep the qualified name from the URN
	case model.KindJob:
		r.linkTo(model.RelPartOf, []urn{urn(r.urn.splitKey()[0])})
		if name := getText(v, "name"); !strings.HasSuffix(n.Name, name) {
			n.Name, n.Aliases = name, append(n.Aliases, n.Name)
		}
	default:
		n.Name = cmp.Or(getText(v, "title"), getText(v, "name"), n.Name)
	}
	n.Description = cmp.Or(getText(v, "description"), n.Description)
	n.Props.SetText(model.PropURL, cmp.Or(getText(v, "chartUrl"), getText(v, "dashboardUrl"), getText(v, "externalUrl")))
	if v.Exists("name") || v.Exists("title") || !v.Exists("created") { // an editable aspect's times are those of the edit
		n.CreatedAt = cmp.Or(convertMillis(getNumber(v, "created", "time")), convertMillis(getNumber(v, "lastModified", "created", "time")), n.CreatedAt)
		n.UpdatedAt = cmp.Or(convertMillis(getNumber(v, "lastModified", "time")), convertMillis(getNumber(v, "lastModified", "lastModified", "time")), n.UpdatedAt)
	}
	for _, tag := range v.GetArray("tags") {
		n.Tags = importer.AppendUnique(n.Tags, getText(tag))
	}
	if getText(custom, "IsCertified") == "true" {
		n.Tags = importer.AppendUnique(n.Tags, model.TagCertified)
	}
	// Custom properties are free-form and may hold secrets, so only these are kept.
	for _, key := range [...]string{"materialization", "dbt_file_path", "schedule", "schedule_interval", "fileloc"} {
		n.Props.SetText(key, getText(custom, key))
	}
}

// readCompositeProperties reads the properties of an entity that is made from others.
func (r entityReader) readCompositeProperties(v *fastjson.Value) {
	r.readProperties(v)
	r.linkFrom(model.RelFeeds, getURNs(v, "inputs", "inputEdges", "charts", "chartEdges", "datasets", "datasetEdges", "dashboards",
		"sources", "mlFeatures", "mlPrimaryKeys", "trainingJobs"))
	r.linkTo(model.RelFeeds, getURNs(v, "downstreamJobs"))
	r.linkFrom(model.RelPartOf, getURNs(v, "assets"))
	r.linkTo(model.RelPartOf, getURNs(v, "groups"))
}

func (r entityReader) readSchema(v *fastjson.Value) {
	indexByName := make(map[string]int, len(r.node.Columns))
	for i, column := range r.node.Columns {
		indexByName[column.Name] = i
	}
	// An edit may remain after its column is removed, and must not add the column again.
	canAddColumns := v.Exists("fields") || len(indexByName) == 0
	for _, field := range slices.Concat(v.GetArray("fields"), v.GetArray("editableSchemaFieldInfo")) {
		name := parseColumnName(getText(field, "fieldPath"))
		i, known := indexByName[name]
		if name == "" || !known && !canAddColumns {
			continue
		} else if !known {
			i, indexByName[name], r.node.Columns = len(r.node.Columns), len(r.node.Columns), append(r.node.Columns, model.Column{Name: name})
		}
		column := &r.node.Columns[i]
		column.Type = cmp.Or(column.Type, getText(field, "nativeDataType"))
		column.Description = cmp.Or(getText(field, "description"), column.Description)
		column.Tags = r.appendTags(r.appendTags(column.Tags, field.Get("globalTags")), field.Get("glossaryTerms"))
	}
}

// appendTags appends the display names of tags, glossary terms and domains.
func (s *exportState) appendTags(tags []string, v *fastjson.Value) []string {
	for _, u := range getURNs(v, "tags", "terms", "domains") {
		if e := s.entities[u]; u.parseEntityType() == "" || e != nil && e.isRemoved {
			continue
		}
		name := cmp.Or(getText(s.parseAspect(u, "tagproperties"), "name"), getText(s.parseAspect(u, "glossaryterminfo"), "name"), getText(s.parseAspect(u, "domainproperties"), "name"), u.decodeName())
		if u.parseEntityType() == "domain" {
			name = "domain=" + name
		}
		tags = importer.AppendUnique(tags, strings.TrimPrefix(name, "dbt:")) // DataHub's prefix to dbt's own tags
	}
	return tags
}

func (r entityReader) readPerson(v *fastjson.Value) {
	n := r.node
	n.Name = cmp.Or(getText(v, "displayName"), getText(v, "fullName"), n.Name)
	n.Description = cmp.Or(getText(v, "description"), getText(v, "aboutMe"), n.Description)
	n.Props.SetText("title", getText(v, "title"))
	n.Props.SetText("department", getText(v, "departmentName"))
	n.Props.SetText(model.PropChat, getText(v, "slack"))
	if n.ID.Kind() == model.KindGroup {
		n.Props.SetText(model.PropEmail, getText(v, "email"))
	}
	if active := v.Get("active"); active != nil && active.Type() == fastjson.TypeFalse {
		n.Props.SetBool(model.PropActive, false)
	}
	if v.GetBool("system") {
		n.Props.SetBool(model.PropService, true)
	}
	r.linkFrom(model.RelMemberOf, getURNs(v, "members", "admins"))
	r.linkTo("reports_to", []urn{urn(getText(v, "managerUrn"))})
}

func (r entityReader) readDeprecation(v *fastjson.Value) {
	if v.GetBool("deprecated") {
		r.node.Tags = importer.AppendUnique(r.node.Tags, model.TagDeprecated)
		r.node.Props.SetText("deprecation", getText(v, "note"))
	}
}

func (r entityReader) readCode(v *fastjson.Value) {
	code := cmp.Or(getText(v, "viewLogic"), getText(v, "rawQuery"), getText(v, "transforms", "0", "queryStatement", "value"))
	if compiled := getText(v, "formattedViewLogic"); compiled != "" {
		r.node.Props.SetText(model.PropSQL, compiled)
		r.node.Props.SetText(model.PropRawSQL, code)
	} else if language := getText(v, "viewLanguage"); !isDBT(r.urn) && (language == "" || strings.EqualFold(language, "sql")) {
		r.node.Props.SetText(model.PropSQL, code)
	} else {
		r.node.Props.SetText(model.PropRawSQL, code)
	}
}

func (r entityReader) readSiblings(v *fastjson.Value) {
	for _, sibling := range getURNs(v, "siblings") {
		if other := r.ensureNode(sibling); other != nil && other.ID != r.node.ID {
			r.node.SameAs = append(r.node.SameAs, other.ID)
		}
	}
}
