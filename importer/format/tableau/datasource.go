package tableau

import (
	"cmp"
	"slices"
	"strings"

	"riffle/importer"
	"riffle/importer/sql/sqlimport"
	"riffle/model"
)

// dataSource holds the relations that a Tableau data source joins, and the fields that it defines on them.
type dataSource struct {
	*fieldSet
	id                model.ID
	name, caption     string
	description       string
	line              int
	publishedLocation serverLocation // the published data source that this one refers to
	hasExtract        bool
	relations         []relation
	joinColumns       []fieldReference // columns of relations
	filterFields      []string         // fields
}

// relation is a table, custom SQL or procedure in a data source.
type relation struct {
	name, kind, table, sql string
	line                   int
	connection             *xmlElement
	enclosingNames         []string // names of the enclosing unions and pivots, under which its columns are listed
	isReshaped             bool     // inside a pivot or similar, so the listed columns are not its own
}

func readDataSource(e *xmlElement) *dataSource {
	s := &dataSource{
		fieldSet: newFieldSet(nil), name: cmp.Or(e.getAttribute("name"), e.getAttribute("formatted-name")), caption: e.getAttribute("caption"), line: e.line,
		description: e.getText("desc"), publishedLocation: parseServerLocation(e.findFirst("repository-location"), "datasources"),
		hasExtract: e.findFirst("extract").getAttribute("enabled") == "true",
	}
	connection := e.findFirst("connection")
	s.readOrigins(connection)
	s.readFields(e, s.name)

	connections := map[string]*xmlElement{}
	for _, named := range connection.findAll("named-connections", "named-connection") {
		if inner := named.findFirst("connection"); inner != nil {
			connections[named.getAttribute("name")], connections[""] = inner, inner
		}
	}
	if len(connections) != 2 && connection != nil { // with one named connection, that is already the default
		connections[""] = &xmlElement{attributes: connection.attributes}
	}
	rootRelations := connection.findAll("relation")
	for _, properties := range e.findAll("object-graph", "objects", "object", "properties") {
		if properties.getAttribute("context") != "extract" {
			rootRelations = append(rootRelations, properties.findAll("relation")...)
		}
	}
	for _, rootRelation := range rootRelations {
		s.readRelation(rootRelation, connections, relation{})
	}
	if len(s.relations) == 0 && connection.getAttribute("class") == proxyClass {
		s.relations = []relation{{name: proxyClass, kind: "table", connection: connections[""]}}
	}
	for _, condition := range slices.Concat(e.findAll("filter"), e.findAll("extract", "filter"), e.findAll("object-graph", "relationships")) {
		s.filterFields = append(s.filterFields, findInputFields(condition, s.name)...)
	}
	return s
}

// readOrigins records the source column of each physical field.
func (s *dataSource) readOrigins(connection *xmlElement) {
	for _, record := range connection.findAll("metadata-records", "metadata-record") {
		if local := record.getText("local-name"); record.getAttribute("class") != "capability" && local != "" {
			f, remote := s.declareField(trimBrackets(local)), record.getText("remote-name")
			if connection.getAttribute("class") == proxyClass { // a published field is identified by its caption
				remote = cmp.Or(record.getText("caption"), f.Name)
			}
			f.Name, f.Type = cmp.Or(record.getText("caption"), f.Name), record.getText("local-type")
			f.origins = append(f.origins, fieldReference{trimBrackets(record.getText("parent-name")), remote})
		}
	}
	for _, mapping := range connection.findAll("cols", "map") {
		if f := s.declareField(trimBrackets(mapping.getAttribute("key"))); len(f.origins) == 0 {
			f.origins = slices.Collect(scanReferences(mapping.getAttribute("value"), false))
		}
	}
}

// readRelation adds the leaf relations under e, ignoring the duplicates that a file contains for older Tableau
// versions.
func (s *dataSource) readRelation(e *xmlElement, connections map[string]*xmlElement, parent relation) {
	for _, clause := range e.findAll("clause") {
		clause.traverse(func(expression *xmlElement) bool {
			s.joinColumns = slices.AppendSeq(s.joinColumns, scanReferences(expression.getAttribute("op"), true))
			return true
		})
	}
	r, inner := parent, e.findAll("relation")
	r.name, r.kind, r.table, r.line = e.getAttribute("name"), e.getAttribute("type"), e.getAttribute("table"), e.line
	if len(inner) > 0 && r.kind != "join" && r.kind != "collection" {
		r.enclosingNames, r.isReshaped = append(slices.Clone(r.enclosingNames), r.name), r.isReshaped || r.kind != "union"
	}
	for _, child := range inner {
		s.readRelation(child, connections, r)
	}
	if r.kind == "text" {
		r.sql = strings.NewReplacer("<<", "<", ">>", ">", "\r\n", "\n", "\r", "\n").Replace(e.getText())
	}
	r.connection = connections[e.getAttribute("connection")]
	if len(inner) == 0 && !slices.ContainsFunc(s.relations, func(other relation) bool { return other.name == r.name && other.table == r.table }) {
		s.relations = append(s.relations, r)
	}
}

func (fr *fileReader) addDataSource(s *dataSource, isCompleteFile bool) {
	n := fr.newPartNode(importer.KindDataset, s.name, cmp.Or(s.caption, s.name))
	if isCompleteFile {
		n.ID = model.NewLocatedID(importer.KindDataset, fr.location, fr.key)
		if fr.publishedName != "" {
			n = fr.newPublishedSourceNode(fr.location.Host, fr.key)
		}
		n.Name = cmp.Or(s.caption, fr.title)
	}
	s.id, s.caption, n.Description = n.ID, n.Name, s.description
	if s.hasExtract {
		n.Props.SetBool("extract", true)
	}
	for _, f := range s.orderedFields {
		n.Columns = append(n.Columns, f.Column)
	}
	var uses sqlimport.ColumnUsage
	inputs := map[string][]model.ID{} // by the name under which their columns are listed
	for _, r := range s.relations {
		if id := fr.addRelation(s, r, &n); id != "" {
			names := append([]string{r.name}, r.enclosingNames...)
			for _, name := range names {
				inputs[name] = append(inputs[name], id)
			}
			uses.MergeEdge(model.Edge{From: id, HasCompleteColumns: !r.isReshaped && r.connection.getAttribute("class") != proxyClass && s.hasColumnsOf(names)})
		}
	}
	if len(s.relations) == 0 {
		fr.skipUnresolved(&n, s.line, "a data source that names no table", n.Name)
	}
	if !s.traceColumns(&uses, inputs) {
		uses.MarkIncomplete()
	}
	uses.AddEdges(&fr.Builder, n.ID)
	fr.AddNode(&n)
}

func (fr *fileReader) skipUnresolved(n *model.Node, line int, reason, name string) {
	fr.AddSkip(model.Skip{Location: fr.file.FormatLocation(line), Reason: reason, Text: name})
	sqlimport.AddUnresolvedReason(n, reason+": "+name)
}

func (s *dataSource) hasColumnsOf(relations []string) bool {
	return slices.ContainsFunc(s.orderedFields, func(f *dataField) bool {
		return slices.ContainsFunc(f.origins, func(origin fieldReference) bool { return slices.Contains(relations, origin.qualifier) })
	})
}

// traceColumns adds the lineage from the relations' columns to the fields, and reports whether it is complete.
func (s *dataSource) traceColumns(uses *sqlimport.ColumnUsage, inputs map[string][]model.ID) bool {
	isComplete := true
	addColumn := func(column fieldReference, output string) {
		for _, id := range inputs[column.qualifier] {
			uses.AddColumn(id, column.name, output)
		}
	}
	traceField := func(f *dataField, output string) {
		if f == nil {
			isComplete = false
			return
		}
		closure, isClosureComplete := s.findTransitiveInputs(f)
		isComplete = isComplete && isClosureComplete
		for _, input := range closure {
			for _, origin := range input.origins {
				addColumn(origin, output)
			}
		}
	}
	for _, f := range s.orderedFields {
		traceField(f, f.Name)
	}
	for _, name := range s.filterFields {
		traceField(s.resolveField(name), "")
	}
	for _, column := range s.joinColumns {
		addColumn(column, "")
		if column.qualifier == "" {
			traceField(s.resolveField(column.name), "")
		}
	}
	return isComplete
}
