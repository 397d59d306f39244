package tableau

import (
	"slices"
	"strings"

	"riffle/importer/sql/sqlimport"
	"riffle/model"
)

// worksheetTracer traces a worksheet's shelves to the fields of its data sources.
type worksheetTracer struct {
	model.Node
	columnUsage   sqlimport.ColumnUsage
	inputs        map[string]*sheetInput // by the data source's name
	visitedFields map[*dataField]bool
	// showsAllMeasures is set if Measure Values is on a shelf, which displays measures that no shelf names.
	showsAllMeasures bool
}

type sheetInput struct {
	*fieldSet // includes the calculations defined in this sheet
	id        model.ID
}

func (fr *fileReader) addWorksheet(e *xmlElement) {
	s := &worksheetTracer{Node: fr.addView(model.KindChart, e.getAttribute("name")), inputs: map[string]*sheetInput{}, visitedFields: map[*dataField]bool{}}
	s.Description = e.getText("layout-options", "caption")
	view := e.findFirst("table", "view")
	dependencies := view.findAll("datasource-dependencies")
	for _, entry := range view.findAll("datasources", "datasource") {
		name := entry.getAttribute("name")
		if input := fr.getSheetInput(s, name, entry.line); input != nil {
			// The columns are known to be complete only if the sheet lists its dependencies on this data source.
			s.columnUsage.EnsureInputEdge(input.id).HasCompleteColumns = slices.ContainsFunc(dependencies, func(d *xmlElement) bool { return d.getAttribute("datasource") == name })
		}
	}
	for _, list := range dependencies {
		if input := fr.getSheetInput(s, list.getAttribute("datasource"), list.line); input != nil {
			input.readFields(list, list.getAttribute("datasource"))
		}
	}
	s.readShelves(e, true)
	for _, list := range dependencies {
		s.traceUnshelvedFields(list)
	}
	for _, run := range e.findAll("table", "panes", "pane", "customized-tooltip", "formatted-text", "run") {
		if _, rest, found := strings.Cut(run.text, `<Sheet name="`); found {
			name, _, _ := strings.Cut(rest, `"`)
			fr.embeddedViews = append(fr.embeddedViews, [2]string{s.Name, name})
		}
	}
	s.columnUsage.AddEdges(&fr.Builder, s.ID)
	fr.AddNode(&s.Node)
}

func (fr *fileReader) getSheetInput(s *worksheetTracer, name string, line int) *sheetInput {
	input, exists := s.inputs[name]
	if exists || name == parametersSourceName {
		return input
	}
	if source := fr.dataSources[name]; source != nil {
		input = &sheetInput{newFieldSet(source.fieldSet), source.id}
		s.columnUsage.EnsureInputEdge(source.id)
	} else {
		fr.skipUnresolved(&s.Node, line, "a data source that is not in the workbook", name)
	}
	s.inputs[name] = input
	return input
}

// readShelves traces every field that e and its descendants name. Fields in filters and sorts are not displayed.
func (t *worksheetTracer) readShelves(e *xmlElement, isDisplayed bool) {
	if e.tag == "datasource-dependencies" {
		return
	}
	isDisplayed = isDisplayed && e.tag != "filter" && e.tag != "slices" && !strings.Contains(e.tag, "sort")
	t.readReferences(e.text, isDisplayed)
	for _, attribute := range e.attributes {
		// A field that is a filter's member is selected from Measure Names, and so is displayed.
		t.readReferences(attribute.Value, isDisplayed || attribute.Name.Local == "member")
	}
	for _, child := range e.children {
		t.readShelves(child, isDisplayed)
	}
}

func (t *worksheetTracer) readReferences(text string, isDisplayed bool) {
	for r := range scanReferences(text, false) {
		if input := t.inputs[r.qualifier]; input != nil {
			t.showsAllMeasures = t.showsAllMeasures || r.name == "Multiple Values"
			t.traceField(input, input.resolveField(r.name), isDisplayed)
		}
	}
}

// traceUnshelvedFields traces the fields that the sheet depends on but has on no shelf, such as the linking fields of a blend.
func (t *worksheetTracer) traceUnshelvedFields(dependencies *xmlElement) {
	input := t.inputs[dependencies.getAttribute("datasource")]
	if input == nil {
		return
	}
	for _, column := range dependencies.findAll("column") {
		if f := input.lookupField(trimBrackets(column.getAttribute("name"))); !t.visitedFields[f] {
			t.traceField(input, f, t.showsAllMeasures && column.getAttribute("role") == "measure")
		}
	}
}

func (t *worksheetTracer) traceField(input *sheetInput, f *dataField, isDisplayed bool) {
	if f == nil { // a generated field, such as Latitude
		return
	}
	output := ""
	if isDisplayed {
		output = f.Name
		if !slices.ContainsFunc(t.Columns, func(c model.Column) bool { return c.Name == output }) {
			t.Columns = append(t.Columns, model.Column{Name: output, Type: f.Type})
		}
	}
	closure, isComplete := input.findTransitiveInputs(f)
	for _, used := range closure {
		t.visitedFields[used] = true
		if !used.isSheetLocal {
			t.columnUsage.AddColumn(input.id, used.Name, output)
		}
	}
	if !isComplete {
		t.columnUsage.EnsureInputEdge(input.id).HasCompleteColumns = false
	}
}
