package dbt

import (
	"cmp"
	"slices"
	"strings"

	"riffle/importer"
	"riffle/model"
	"riffle/model/redact"
)

// project holds a manifest's resources, with their node IDs assigned and their dependencies resolved.
type project struct {
	file            *importer.File
	state           sourceState
	location        model.Location
	nodes           []*resource // the resources that become graph nodes, sorted by unique_id
	tests           []*resource
	nodesByUniqueID map[string]*resource
	groups          map[string]*resource // by name, in lower case
	skips           []model.Skip
}

func newProject(manifest *artifact, env *importer.Env) *project {
	p := &project{
		file: manifest.file, location: model.Location{Platform: model.ParsePlatform(manifest.adapter)},
		nodesByUniqueID: make(map[string]*resource, len(manifest.resources)), groups: map[string]*resource{},
	}
	slices.SortFunc(manifest.resources, func(a, b *resource) int { return strings.Compare(a.uniqueID, b.uniqueID) })
	p.classifyResources(manifest)
	p.assignTableIDs()
	p.state = inferTarget(manifest).resolveState(env.Sources, p.sharesTables)
	p.state.InvocationID = manifest.invocationID
	for _, r := range p.nodes {
		if r.table == nil {
			p.assignNonTableID(r)
		}
		p.resolveParents(r)
		if r.metric != nil {
			r.node.Props.SetText(propDefinition, r.metric.formatFormula(r.parents))
		}
	}
	for _, test := range p.tests {
		p.resolveParents(test)
		for _, r := range test.findTestedResources(p.nodesByUniqueID) {
			details := importer.EnsureDetails(&r.node)
			details.Tests = append(details.Tests, model.DataTest{ID: test.uniqueID, Name: test.name, Column: test.test.column})
		}
	}
	return p
}

func (p *project) classifyResources(manifest *artifact) {
	const disabled = "disabled in the dbt project"
	for _, uniqueID := range manifest.disabledIDs {
		p.addSkip(disabled, uniqueID)
	}
	for _, r := range manifest.resources {
		switch {
		case r.isDisabled:
			p.addSkip(disabled, r.uniqueID)
		case r.isTest():
			p.tests = append(p.tests, r)
		case r.resourceType == "group":
			p.groups[strings.ToLower(r.name)] = r
		case r.resourceType == "operation" || r.resourceType == "sql_operation" || r.resourceType == "rpc":
			p.addSkip("a dbt hook or operation is not lineage", r.uniqueID)
		default:
			p.nodes, p.nodesByUniqueID[r.uniqueID] = append(p.nodes, r), r
		}
	}
}

func (p *project) addSkip(reason, text string) {
	p.skips = append(p.skips, model.Skip{Location: p.file.FormatLocation(0), Reason: reason, Text: text})
}

func (r *resource) addUnresolved(reason string) {
	details := importer.EnsureDetails(&r.node)
	details.UnresolvedReasons = importer.AppendUnique(details.UnresolvedReasons, reason)
}

func (p *project) resolveParents(r *resource) {
	seen := make(map[string]bool, len(r.dependsOn))
	for _, uniqueID := range r.dependsOn {
		switch parent := p.nodesByUniqueID[uniqueID]; {
		case seen[uniqueID]:
		case parent != nil:
			r.parents = append(r.parents, parent)
		case !r.isTest():
			r.addUnresolved("it depends on " + uniqueID + ", which is disabled or not in the manifest")
		}
		seen[uniqueID] = true
	}
}

// assignTableIDs gives an id to each resource that is a table in the warehouse.
func (p *project) assignTableIDs() {
	// Early manifests have no relation_name for a seed, so its name is quoted like those of the project's models.
	quoted := p.quotesByDefault()
	quotingTemplate := model.TableName{{IsQuoted: quoted}, {IsQuoted: quoted}, {IsQuoted: quoted}}
	var withoutRelation []*resource
	for _, r := range p.nodes {
		if r.isEphemeral() || !slices.Contains([]string{"model", "seed", "snapshot", "source"}, r.resourceType) || parseFileRelation(r.relation) != "" {
			continue
		}
		name, err := p.location.Platform.ParseName(r.relation)
		if err != nil {
			withoutRelation = append(withoutRelation, r)
			continue
		}
		p.setTable(r, name)
		if r.resourceType == "model" && !r.isStub() {
			quotingTemplate = name
		}
	}
	for _, r := range withoutRelation {
		name := model.NewUnquotedName(r.database, r.schema, r.identifier)
		name = name[max(0, len(name)-len(quotingTemplate)):]
		for i := range name {
			name[i].IsQuoted = quotingTemplate[len(quotingTemplate)-len(name)+i].IsQuoted
		}
		if len(name) > 0 {
			p.setTable(r, name)
		}
	}
}

func (p *project) setTable(r *resource, name model.TableName) {
	r.table, r.node.ID, r.node.Name, r.node.Location = name, model.NewTableID(p.location, name), p.location.Platform.FormatName(name), p.location
}

// sharesTables reports whether a source has most of the tables that the project builds.
func (p *project) sharesTables(source *model.Source) bool {
	sharedMinusNew := 0
	for _, r := range p.nodes {
		if r.table != nil && r.node.Priority == model.PriorityDefinition {
			if _, found := source.IDs.Search(string(r.node.ID)); found {
				sharedMinusNew++
			} else {
				sharedMinusNew--
			}
		}
	}
	return sharedMinusNew >= 0
}

// assignNonTableID assigns an ID to a resource that is not a table. Like a table's ID, it includes the build target.
func (p *project) assignNonTableID(r *resource) {
	n := &r.node
	if path := parseFileRelation(r.relation); path != "" {
		n.ID, n.Name = p.buildFileID(path), path
		return
	}
	kind, name := r.resourceType, r.name+formatClause("_v", n.Props.Text("version"))
	key := r.packageName + "." + name
	n.Name = name
	if r.resourceType == "exposure" {
		kind, n.Name = cmp.Or(strings.ToLower(n.Props.Text(model.PropType)), kind), cmp.Or(n.Props.Text("label"), name)
		if kind == "analysis" { // the project may have an analysis of that name too
			key = "exposures/" + key
		}
	}
	kind = cmp.Or(strings.ToLower(strings.ReplaceAll(strings.TrimSpace(kind), ":", "_")), "resource") // a kind in an ID is lower case and has no colon
	n.ID = model.NewLocatedID(model.Kind(kind), model.Location{Platform: p.location.Platform, Host: p.state.Target.qualifiedSchema()}, key)
}

// parseFileRelation returns the file of a relation such as 'data/a.csv' or read_csv('data/a.csv'), or "".
func parseFileRelation(relation string) string {
	call, rest, _ := strings.Cut(relation, "'")
	path, _, closed := strings.Cut(rest, "'")
	call = strings.ToLower(strings.TrimSpace(call))
	isFileReader := strings.HasPrefix(call, "read_") || slices.Contains([]string{"", "parquet_scan(", "delta_scan(", "iceberg_scan(", "st_read("}, call)
	if !closed || !isFileReader {
		return ""
	}
	return redact.URLs(path)
}

// buildResourceIndex indexes the project's nodes by the unique_id of their resources and tests.
func (p *project) buildResourceIndex() resourceIndex {
	s := newResourceIndex(len(p.nodes) + len(p.tests))
	for _, r := range p.nodes {
		s.addNode(&r.node)
	}
	return s
}

// buildFileID returns the ID of a file. A relative path is prefixed with the project's name.
func (p *project) buildFileID(path string) model.ID {
	if !strings.Contains(path, "://") && !strings.HasPrefix(path, "/") {
		path = p.state.Target.Project + "/" + path
	}
	return model.NewID(model.KindFile, path)
}

// quotesByDefault reports whether dbt quotes identifiers, which it does unless the platform converts unquoted ones to upper
// case.
func (p *project) quotesByDefault() bool {
	return p.location.Platform.FoldCase(model.NamePart{Text: "a"}) == "a"
}
