package tableau

import (
	"cmp"
	"iter"
	"slices"
	"strings"

	"riffle/model"
)

// parametersSourceName is the data source that holds a workbook's parameters, and no data.
const parametersSourceName = "Parameters"

// fieldReference is a bracketed name, with the data source or relation that qualifies it, if any.
type fieldReference struct{ qualifier, name string }

// scanReferences yields the bracketed names in text. If isFormula is set, it skips string literals and comments.
func scanReferences(text string, isFormula bool) iter.Seq[fieldReference] {
	return func(yield func(fieldReference) bool) {
		for text := text; text != ""; {
			var parts []string
			switch {
			case text[0] == '[':
				parts, text = cutBracketedName(text)
			case isFormula && (text[0] == '"' || text[0] == '\''):
				text = skipStringLiteral(text)
			case isFormula && strings.HasPrefix(text, "//"):
				text = text[strings.IndexAny(text+"\n", "\r\n"):]
			case isFormula && strings.HasPrefix(text, "/*"):
				_, text, _ = strings.Cut(text[2:], "*/")
			default:
				text = text[1:]
			}
			if len(parts) == 1 && !yield(fieldReference{name: parts[0]}) || len(parts) > 1 && !yield(fieldReference{parts[0], parts[len(parts)-1]}) {
				return
			}
		}
	}
}

// skipStringLiteral returns what follows the string literal at the start of text. A backslash escapes the next character.
func skipStringLiteral(text string) string {
	for i := 1; i < len(text); i++ {
		switch text[i] {
		case text[0]:
			return text[i+1:]
		case '\\':
			i++
		}
	}
	return ""
}

// cutBracketedName parses [a].[b] at the start of text. A closing bracket inside a part is escaped by doubling.
func cutBracketedName(text string) (parts []string, rest string) {
	for end := 1; end < len(text); end++ {
		if strings.HasPrefix(text[end:], "]]") {
			end++
		} else if text[end] == ']' {
			parts, text = append(parts, strings.ReplaceAll(text[1:end], "]]", "]")), text[end+1:]
			if !strings.HasPrefix(text, ".[") {
				return parts, text
			}
			text, end = text[1:], 0
		}
	}
	return parts, ""
}

// trimBrackets returns the last part of a bracketed name. Other text is returned unchanged.
func trimBrackets(text string) string {
	if strings.HasPrefix(text, "[") {
		if parts, _ := cutBracketedName(text); len(parts) > 0 {
			return parts[len(parts)-1]
		}
	}
	return text
}

// dataField is a physical or calculated column of a data source.
type dataField struct {
	model.Column
	origins      []fieldReference // the relation columns that a physical field reads
	inputs       []string         // the fields that it is calculated from
	isSheetLocal bool             // a calculation defined in a worksheet, not in the data source
	isOpaque     bool             // it contains RAWSQL, which may read any column
}

// fieldSet holds the fields of a data source, or those that a worksheet adds to its parent set.
type fieldSet struct {
	byName               map[string]*dataField
	orderedFields        []*dataField
	fieldNamesByInstance map[string]string // maps an instance name, such as sum:Sales:qk, to the field's name
	parent               *fieldSet
}

func newFieldSet(parent *fieldSet) *fieldSet {
	return &fieldSet{byName: map[string]*dataField{}, fieldNamesByInstance: map[string]string{}, parent: parent}
}

func (f *fieldSet) lookupField(name string) *dataField {
	if f == nil {
		return nil
	}
	return cmp.Or(f.byName[name], f.parent.lookupField(name))
}

func (f *fieldSet) declareField(name string) *dataField {
	if f.byName[name] == nil {
		f.byName[name] = &dataField{Name: name}
		f.orderedFields = append(f.orderedFields, f.byName[name])
	}
	return f.byName[name]
}

// resolveField returns the field for a field name or an instance name, in which the field's name lies between the aggregations
// and the type suffix.
func (f *fieldSet) resolveField(name string) *dataField {
	if found := f.lookupField(cmp.Or(f.fieldNamesByInstance[name], name)); found != nil {
		return found
	}
	const maxParts = 12
	parts := strings.SplitN(name, ":", maxParts)
	for length := len(parts) - 2; length > 0; length-- {
		for start := 1; start+length < len(parts); start++ {
			if found := f.lookupField(strings.Join(parts[start:start+length], ":")); found != nil {
				return found
			}
		}
	}
	return nil
}

// readFields adds the columns, sets and instances that are children of parent, except those that the parent set has.
func (f *fieldSet) readFields(parent *xmlElement, source string) {
	for _, e := range parent.children {
		name := trimBrackets(e.getAttribute("name"))
		switch {
		case e.tag == "column-instance":
			f.fieldNamesByInstance[name] = trimBrackets(e.getAttribute("column"))
		case e.tag != "column" && e.tag != "group", name == "", name[0] == ':', e.getAttribute("datatype") == "table", f.parent.lookupField(name) != nil:
		default:
			declared := f.declareField(name)
			declared.Name, declared.Type = cmp.Or(e.getAttribute("caption"), declared.Name), cmp.Or(e.getAttribute("datatype"), declared.Type)
			declared.Description, declared.inputs = e.getText("desc"), findInputFields(e, source)
			declared.isSheetLocal = f.parent != nil && e.findFirst("calculation") != nil
			declared.isOpaque = strings.Contains(strings.ToUpper(e.findFirst("calculation").getAttribute("formula")), "RAWSQL")
		}
	}
}

// findInputFields returns the fields of a data source that a calculation, group, set, filter or relationship refers to.
func findInputFields(definition *xmlElement, source string) (names []string) {
	definition.traverse(func(e *xmlElement) bool {
		for _, attribute := range []string{"formula", "expression", "column", "level", "member", "field", "op"} {
			for r := range scanReferences(e.getAttribute(attribute), true) {
				if (r.qualifier == "" || r.qualifier == source) && !strings.HasPrefix(r.name, ":") {
					names = append(names, r.name)
				}
			}
		}
		return true
	})
	slices.Sort(names)
	return slices.Compact(names)
}

// findTransitiveInputs returns start and its transitive inputs, and whether that list is known to be complete.
func (f *fieldSet) findTransitiveInputs(start *dataField) (closure []*dataField, isComplete bool) {
	closure, isComplete = []*dataField{start}, true
	seen := map[*dataField]bool{start: true}
	for i := 0; i < len(closure); i++ {
		isComplete = isComplete && !closure[i].isOpaque
		for _, name := range closure[i].inputs {
			if input := f.resolveField(name); input == nil {
				isComplete = false
			} else if !seen[input] {
				seen[input], closure = true, append(closure, input)
			}
		}
	}
	return closure, isComplete
}
