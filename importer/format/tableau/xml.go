package tableau

import (
	"encoding/xml"
	"strings"

	"riffle/importer"
)

// xmlElement is an XML element. A nil *element is a missing one, and behaves as an empty element.
type xmlElement struct {
	tag, text  string
	line       int
	attributes []xml.Attr
	children   []*xmlElement
}

// trimFeatureFlag removes the prefix of a feature flag, as in _.fcp.ObjectModelEncapsulateLegacy.true...relation.
func trimFeatureFlag(name string) string {
	if _, trimmed, found := strings.Cut(name, "..."); found && strings.HasPrefix(name, "_.fcp.") {
		return trimmed
	}
	return name
}

func (e *xmlElement) getAttribute(attribute string) string {
	for i := 0; e != nil && i < len(e.attributes); i++ {
		if trimFeatureFlag(e.attributes[i].Name.Local) == attribute {
			return e.attributes[i].Value
		}
	}
	return ""
}

// findAll returns the descendants at a path of tags.
func (e *xmlElement) findAll(path ...string) (found []*xmlElement) {
	if e == nil {
		return nil
	} else if len(path) == 0 {
		return []*xmlElement{e}
	}
	for _, child := range e.children {
		if child.tag == path[0] {
			found = append(found, child.findAll(path[1:]...)...)
		}
	}
	return found
}

func (e *xmlElement) findFirst(path ...string) *xmlElement {
	if found := e.findAll(path...); len(found) > 0 {
		return found[0]
	}
	return nil
}

// traverse calls visit for e and, recursively, for the children of each element for which it returns true.
func (e *xmlElement) traverse(visit func(*xmlElement) bool) {
	if e != nil && visit(e) {
		for _, child := range e.children {
			child.traverse(visit)
		}
	}
}

// getText returns all text in the first element at path. In formatted text, Tableau writes Æ before white space that
// XML would drop.
func (e *xmlElement) getText(path ...string) string {
	var text strings.Builder
	e.findFirst(path...).traverse(func(inner *xmlElement) bool {
		if inner.tag == "run" {
			text.WriteString(strings.NewReplacer("Æ\n", "\n", "Æ ", " ").Replace(inner.text))
		} else {
			text.WriteString(inner.text)
		}
		return true
	})
	return strings.TrimSpace(text.String())
}

// isPresentationTag reports whether tag names a large element that is irrelevant to lineage.
func isPresentationTag(tag string) bool {
	switch tag {
	case "thumbnails", "windows", "style", "external", "aliases", "members", "dictionary", "attributes", "zone-style", "devicelayouts", "actions":
		return true
	}
	return false
}

// xmlReader builds a file's element tree, except that it passes each data source, worksheet and dashboard to handlePart
// and discards it, so that a large workbook is never entirely in memory.
type xmlReader struct {
	*importer.XMLDecoder
	root       *xmlElement
	handlePart func(root, part *xmlElement) error
}

func readXML(f *importer.File, handlePart func(root, handlePart *xmlElement) error) (*xmlElement, error) {
	input, err := f.Open()
	if err != nil {
		return nil, err
	}
	defer input.Close()
	r := &xmlReader{XMLDecoder: importer.NewXMLDecoder(input), handlePart: handlePart}
	err = r.readContent(new(xmlElement), 0)
	if err != nil {
		return nil, f.WrapXMLError(r.XMLDecoder, err)
	}
	return r.root, nil
}

// readContent reads the content of e up to its end tag. At depth zero it reads the root element.
func (r *xmlReader) readContent(e *xmlElement, depth int) error {
	var text strings.Builder // comments and CDATA split the text into several tokens
	for {
		token, err := r.Token()
		if err != nil {
			return err
		}
		switch token := token.(type) {
		case xml.EndElement:
			return nil
		case xml.CharData:
			if len(e.children) == 0 {
				text.Write(token)
				e.text = text.String()
			}
		case xml.StartElement:
			if err := r.readChild(e, token, depth); err != nil || depth == 0 {
				return err
			}
		}
	}
}

func (r *xmlReader) readChild(parent *xmlElement, start xml.StartElement, depth int) error {
	e := &xmlElement{tag: trimFeatureFlag(start.Name.Local), attributes: start.Attr}
	e.line = r.Line()
	if depth == 0 {
		r.root = e
	}
	parent.text = strings.TrimSpace(parent.text)
	if isPresentationTag(e.tag) {
		return r.Skip()
	}
	if err := r.readContent(e, depth+1); err != nil {
		return err
	}
	if depth == 2 && r.root.tag == "workbook" && parent.tag == e.tag+"s" {
		return r.handlePart(r.root, e)
	}
	parent.children = append(parent.children, e)
	return nil
}
