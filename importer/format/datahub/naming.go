package datahub

import (
	"cmp"
	"net/url"
	"slices"
	"strings"

	"riffle/importer"
	"riffle/model"
)

// Node kinds that riffle displays but does not treat specially.
const (
	kindDBTModel  model.Kind = "model"
	kindContainer model.Kind = "folder"
)

// mapEntityKind returns the kind of node that an entity becomes, or "". isAuxiliary is true for an entity that only
// contributes to other nodes.
func mapEntityKind(u urn) (kind model.Kind, isAuxiliary bool) {
	switch u.parseEntityType() {
	case "dataset":
		return model.KindTable, false
	case "chart":
		return model.KindChart, false
	case "dashboard":
		return model.KindDashboard, false
	case "dataJob":
		return model.KindJob, false
	case "dataFlow":
		return model.KindWorkflow, false
	case "corpuser":
		return model.KindUser, false
	case "corpGroup":
		return model.KindGroup, false
	case "container":
		return kindContainer, false
	case "dataProduct":
		return model.KindProduct, false
	case "notebook":
		return "notebook", false
	case "mlModel", "mlModelGroup":
		return "ml_model", false
	case "mlFeature", "mlPrimaryKey":
		return "feature", false
	case "mlFeatureTable":
		return "feature_table", false
	case "tag", "glossaryTerm", "domain", "query", "assertion", "dataProcessInstance", "dataPlatform", "dataPlatformInstance":
		return "", true
	}
	return "", false
}

// ensureNode returns the node for u, creating it on first use. It returns nil if the entity is deleted or has no node kind.
func (s *exportState) ensureNode(u urn) *model.Node {
	n, known := s.nodesByURN[u]
	if known {
		return n
	}
	kind, _ := mapEntityKind(u)
	if e := s.entities[u]; kind != "" && (e == nil || !e.isRemoved) {
		n = &model.Node{Priority: model.PriorityMention, Aliases: []string{string(u)}}
		s.assignIdentity(n, u, kind)
		if !n.ID.IsValid() {
			s.addSkip(0, "a URN that cannot be read", string(u))
			n = nil
		}
	}
	s.nodesByURN[u] = n
	return n
}

func (s *exportState) assignIdentity(n *model.Node, u urn, kind model.Kind) {
	parts := u.splitKey()
	key, isTriple := u.parseDatasetKey()
	switch {
	case kind == model.KindTable:
		if isTriple {
			s.identifyDataset(n, u, key)
		}
	case kind == model.KindUser:
		s.identifyUser(n, u)
	case kind == model.KindGroup:
		n.ID, n.Name = model.NewID(kind, strings.ToLower(unescapeName(u.decodeName()))), unescapeName(u.decodeName())
	case kind == kindContainer:
		s.identifyContainer(n, u)
	case kind == model.KindJob:
		if flow, ok := urn(parts[0]).parseDatasetKey(); ok && len(parts) > 1 {
			setIdentity(n, kind, flow.toLocation(), flow.name+"."+decodeURNPart(strings.Join(parts[1:], ",")))
		}
	case isTriple && kind != model.KindChart && kind != model.KindDashboard:
		setIdentity(n, kind, key.toLocation(), key.name)
	case len(parts) == 1:
		setIdentity(n, kind, model.Location{}, u.decodeName())
	case kind == "feature":
		setIdentity(n, kind, model.Location{}, decodeURNPart(strings.Join(parts, ".")))
	default:
		setIdentity(n, kind, model.Location{Platform: model.Platform(parsePlatformName(parts[0]))}, decodeURNPart(strings.Join(parts[1:], ",")))
	}
}

func (k datasetKey) toLocation() model.Location {
	return model.Location{Platform: model.Platform(k.platform), Env: k.env}.Normalize()
}

func setIdentity(n *model.Node, kind model.Kind, location model.Location, name string) {
	n.ID, n.Name, n.Location = model.NewLocatedID(kind, location, name), name, location
}

// unescapeName decodes the name of a user or group, which DataHub's directory sources percent-encode.
func unescapeName(name string) string {
	if unescaped, err := url.PathUnescape(name); err == nil {
		return unescaped
	}
	return name
}

func (s *exportState) identifyUser(n *model.Node, u urn) {
	n.Name = strings.TrimPrefix(unescapeName(u.decodeName()), "@")
	n.ID = model.NewID(model.KindUser, strings.ToLower(n.Name))
	email := strings.ToLower(cmp.Or(getText(s.parseAspect(u, "corpuserinfo"), "email"), getText(s.parseAspect(u, "corpusereditableinfo"), "email"), n.Name))
	if !strings.Contains(email, "@") {
		return
	}
	n.Props.SetText(model.PropEmail, email)
	if email != n.ID.Key() {
		n.ID, n.SameAs = model.NewID(model.KindUser, email), []model.ID{n.ID}
	}
}

func (s *exportState) identifyContainer(n *model.Node, u urn) {
	v := s.parseAspect(u, "containerproperties")
	properties := v.Get("customProperties")
	location := model.Location{Platform: model.Platform(getText(properties, "platform")), Host: getText(properties, "instance"), Env: cmp.Or(getText(properties, "env"), getText(v, "env"))}.Normalize()
	parts := []string{cmp.Or(getText(properties, "catalog"), getText(properties, "metastore")), cmp.Or(getText(properties, "database"), getText(properties, "project_id")),
		cmp.Or(getText(properties, "schema"), getText(properties, "dataset_id"), getText(properties, "unity_schema"))}
	if name := buildTableName(location.Platform, parts); len(name) > 0 && location.Platform != "" && !importer.IsBIPlatform(location.Platform) {
		setIdentity(n, model.KindSchema, location, location.Platform.FormatName(name))
		return
	}
	n.ID, n.Name, n.Location = model.NewID(kindContainer, u.decodeName()), cmp.Or(getText(v, "name"), u.decodeName()), location
}

// buildTableName treats parts as case-sensitive, except for lower-case parts on a platform that stores names in upper case,
// because DataHub converts those to lower case.
func buildTableName(platform model.Platform, parts []string) model.TableName {
	name := model.NewQuotedName(parts...)
	for i, part := range name {
		if platform.FoldCase(model.NamePart{Text: "a"}) == "A" && part.Text == strings.ToLower(part.Text) {
			name[i].IsQuoted = false
		}
	}
	return name
}

func (s *exportState) addPlatformInstance(u urn) {
	instance := urn(getText(s.parseAspect(u, "dataplatforminstance"), "instance"))
	if u.parseEntityType() == "dataPlatformInstance" {
		instance = u
	}
	if parts := instance.splitKey(); len(parts) == 2 {
		platform, name := parsePlatformName(parts[0]), strings.ToLower(decodeURNPart(parts[1]))
		if !slices.Contains(s.instancesByPlatform[platform], name) {
			s.instancesByPlatform[platform] = append(s.instancesByPlatform[platform], name)
		}
	}
}

// splitInstance returns the location and the name for key. A platform instance that prefixes the name becomes the location's
// host.
func (s *exportState) splitInstance(key datasetKey) (model.Location, string) {
	location, name := key.toLocation(), key.name
	for _, instance := range s.instancesByPlatform[key.platform] {
		if end := len(instance); end > len(location.Host) && len(key.name) > end+1 && key.name[end] == '.' && strings.EqualFold(key.name[:end], instance) {
			location.Host, name = instance, key.name[end+1:]
		}
	}
	return location, name
}

func (s *exportState) identifyDataset(n *model.Node, u urn, key datasetKey) {
	location, name := s.splitInstance(key)
	// Ingestion sources may convert a URN to lower case, and keep the original name in qualifiedName.
	if qualified := getText(s.parseAspect(u, "datasetproperties"), "qualifiedName"); location.Platform.FoldCase(model.NamePart{Text: "aA"}) == "aA" && strings.EqualFold(qualified, name) {
		name = qualified
	}
	switch kind := importer.InferKind(key.platform); {
	case key.platform == "dbt":
		s.identifyDBTDataset(n, u, location, name)
	case key.platform == "s3", key.platform == "gcs": // in production, the id that other tools give the path
		path := importer.NormalizeScheme(key.platform) + "://" + strings.Trim(name, "/")
		n.ID, n.Name, n.Location = model.NewID(model.KindFile, path), path, location
		if location.Env != "prod" {
			n.ID = model.NewLocatedID(model.KindFile, location, name)
		}
	case key.platform == "hdfs": // formatted as a URL path
		setIdentity(n, kind, location, strings.Trim(name, "/"))
		n.Name = name
		if location.Host == "" {
			n.ID = model.NewLocatedID(kind, location, "/"+strings.Trim(name, "/"))
		}
	case kind != model.KindTable:
		setIdentity(n, kind, location, name)
	case importer.IsBIPlatform(location.Platform):
		setIdentity(n, importer.KindDataset, location, name)
	default:
		identifyTable(n, location, name)
	}
}

func identifyTable(n *model.Node, location model.Location, name string) {
	if table := buildTableName(location.Platform, strings.Split(name, ".")); len(table) > 0 {
		n.ID, n.Name, n.Location = model.NewTableID(location, table), location.Platform.FormatName(table), location
	}
}
