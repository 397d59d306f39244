package sqlfiles

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"riffle/importer/sql/lineage"
	"riffle/importer/sql/sqlimport"
	"riffle/model"
)

// productMember is a table or view created by a script of a project that follows the data product conventions.
type productMember struct {
	lineage.WriteTarget
	layerAssignment
	id           model.ID
	violation    string        // why it matches no convention
	op           model.Op      // of a view: read, insert or delete
	writtenTable lineage.Table // the target of an insert or delete view
}

// productSet holds the data products of one project. writeMembers and linkJob do nothing on a nil productSet.
type productSet struct {
	*project
	rules        *conventionRules
	scope        sqlimport.Scope
	members      []*productMember
	membersByID  map[model.ID]*productMember
	tablesByName map[[2]string][]lineage.Table // by product and by the lowercase last part of the name
}

// findProducts returns nil for a project that does not follow the conventions.
func findProducts(project *project, rules *conventionRules, scope sqlimport.Scope) *productSet {
	p := &productSet{project: project, rules: rules, scope: scope, membersByID: map[model.ID]*productMember{}, tablesByName: map[[2]string][]lineage.Table{}}
	for _, s := range p.scripts {
		for _, target := range s.Targets {
			if target.Op == lineage.OpCreate && target.Table.Kind == lineage.StoredTable {
				p.addMember(s, target)
			}
		}
	}
	if !p.followsConventions() {
		return nil
	}
	return p
}

// qualifyScriptPath returns the path of s prefixed with the project's directory name, which may be the name of a product.
func (p *productSet) qualifyScriptPath(s *sqlScript) string {
	return filepath.Base(p.info.Path) + "/" + s.path
}

func (p *productSet) addMember(s *sqlScript, target lineage.WriteTarget) {
	node := p.scope.BuildTableNode(target.Table)
	m := &productMember{WriteTarget: target, id: node.ID, layerAssignment: p.rules.assignLayer(p.rules.pathPatterns, p.qualifyScriptPath(s)), op: model.OpRead}
	switch byName := p.rules.assignLayer(p.rules.namePatterns, strings.ReplaceAll(node.Name, `"`, "")); {
	case m.product != "":
	case byName.product != "":
		m.layerAssignment = byName
	default:
		m.violation = "neither its path nor its name gives a product and a layer"
	}
	if !target.IsView {
		key := [2]string{m.product, sqlimport.LowercaseLastPart(target.Table.Name)}
		p.tablesByName[key] = append(p.tablesByName[key], target.Table)
	} else if m.product != "" {
		m.matchWrittenTable(model.OpDelete, p.rules.deletePatterns, p.qualifyScriptPath(s))
		m.matchWrittenTable(model.OpInsert, p.rules.insertPatterns, p.qualifyScriptPath(s))
	}
	if p.membersByID[m.id] == nil {
		p.membersByID[m.id], p.members = m, append(p.members, m)
	}
}

// matchWrittenTable makes m an op view if one of patterns matches its name or path. The written table is assumed to be
// in the view's schema.
func (m *productMember) matchWrittenTable(op model.Op, patterns []*regexp.Regexp, path string) {
	name := slices.Clone(m.Table.Name)
	last := &name[len(name)-1]
	field := matchPatterns(patterns, last.Text)
	if field == nil {
		field = matchPatterns(patterns, path)
	}
	if field != nil && m.op == model.OpRead {
		if table := strings.Trim(field("table"), "_"); table != "" {
			last.Text, m.op, m.writtenTable = table, op, lineage.Table{Name: name}
		}
	}
}

// followsConventions reports whether the project is organized as data products. The default conventions require more
// evidence than explicit ones, because many ordinary projects have directories named input and output.
func (p *productSet) followsConventions() bool {
	layers, names, hasStrongSignal := map[layerAssignment]bool{}, map[string]bool{}, false
	for _, m := range p.members {
		if m.IsView && m.product != "" {
			layers[m.layerAssignment], names[m.product] = true, true
			hasStrongSignal = hasStrongSignal || m.layer == "domain" || m.op != model.OpRead
		}
	}
	hasMultipleLayers := len(layers) > len(names)
	writesInDomain := slices.ContainsFunc(p.members, func(m *productMember) bool { return m.layer == "domain" && m.op != model.OpRead })
	return p.rules.hasProjectFile || p.rules.isConfigured && len(names) > 0 || hasMultipleLayers && (hasStrongSignal || len(names) > 1) || writesInDomain
}

func (p *productSet) writeMembers(w *sourceWriter) {
	if p == nil {
		return
	}
	for _, m := range p.members {
		node := p.scope.BuildTableNode(m.Table)
		node.Priority = model.PriorityDefinition
		node.Props.SetText(model.PropLayer, m.layer)
		if m.IsView {
			node.Props.SetText(model.PropView, m.op.String())
			node.Props.SetText(model.PropUnconventional, m.violation)
		}
		w.AddNode(&node)
		linkToProduct(w, m.id, m.product)
		if m.op != model.OpRead {
			p.addWriteEdge(w, m)
		}
	}
	for _, s := range p.scripts {
		if isDefinitionOnly(s) {
			p.addReadEdges(w, s)
		}
	}
}

func linkToProduct(w *sourceWriter, id model.ID, product string) {
	if product != "" {
		node := model.Node{ID: model.NewID(model.KindProduct, product), Name: product}
		w.AddNode(&node)
		w.AddLink(id, model.RelPartOf, node.ID)
	}
}

// linkJob adds job to the product that the path of its script s implies.
func (p *productSet) linkJob(w *sourceWriter, s *sqlScript, job model.ID) {
	if p != nil {
		linkToProduct(w, job, p.rules.assignLayer(p.rules.pathPatterns, p.qualifyScriptPath(s)).product)
	}
}

// addWriteEdge adds the edge from an insert or delete view to the table that it writes. It prefers a table in the
// view's schema, and then the product's only table with that name.
func (p *productSet) addWriteEdge(w *sourceWriter, m *productMember) {
	key := [2]string{m.product, sqlimport.LowercaseLastPart(m.writtenTable.Name)}
	if candidates := p.tablesByName[key]; len(candidates) == 1 && p.membersByID[p.scope.BuildTableID(m.writtenTable)] == nil {
		m.writtenTable = candidates[0]
	}
	edge := model.Edge{From: m.id, Rel: model.RelFeeds, To: p.scope.AddTableReference(&w.Builder, m.writtenTable), Op: m.op}
	columns, targets := p.scope.BuildParseOptions().Columns(m.Table.Name), p.scope.BuildParseOptions().Columns(m.writtenTable.Name)
	edge.HasCompleteColumns = columns != nil
	for _, column := range columns {
		switch {
		case m.op == model.OpDelete:
			edge.IndirectColumns = append(edge.IndirectColumns, model.ColumnPair{From: column})
		case targets == nil || slices.ContainsFunc(targets, func(target string) bool { return strings.EqualFold(target, column) }):
			edge.Columns = append(edge.Columns, model.ColumnPair{From: column, To: column})
		default:
			edge.HasCompleteColumns = false
		}
	}
	w.AddEdge(&edge)
}

// addReadEdges adds the input edges of the views in s. A view reads the table that it writes only to compute the
// change, so that edge is OpReadDelta.
func (p *productSet) addReadEdges(w *sourceWriter, s *sqlScript) {
	for _, edge := range s.Edges {
		record := p.scope.ConvertEdge(edge, p.scope.BuildTableID(edge.To))
		if m := p.membersByID[record.To]; m != nil && m.op != model.OpRead && p.isSameTable(edge.From, m.writtenTable) {
			record.Op = model.OpReadDelta
		}
		w.AddEdge(&record)
	}
}

// isSameTable reports whether read refers to table. A less qualified name matches, unless the project defines a table
// with exactly that name.
func (p *productSet) isSameTable(read, table lineage.Table) bool {
	id, tableID := p.scope.BuildTableID(read), p.scope.BuildTableID(table)
	return id == tableID || p.membersByID[id] == nil && strings.HasSuffix(tableID.DefaultName(), "."+id.DefaultName())
}
