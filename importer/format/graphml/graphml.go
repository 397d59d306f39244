// Package graphml reads GraphML as Neo4j, TinkerPop, NetworkX, igraph, Gephi and yEd write it.
package graphml

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"encoding/xml"
	"errors"
	"io"
	"slices"
	"strings"

	"riffle/importer"
	"riffle/importer/format/propgraph"
	"riffle/model"
)

// Format returns the GraphML format. settings maps labels and relationship types to kinds and relations.
func Format(settings propgraph.Settings) importer.Format {
	return importer.Format{Name: "graphml", Recognize: recognizeFile,
		Read: func(ctx context.Context, batch []*importer.File, env *importer.Env) ([]*model.Source, error) {
			return readGraphML(ctx, batch[0], env, propgraph.New(settings))
		}}
}

func recognizeFile(f *importer.File) bool {
	if !bytes.HasPrefix(bytes.TrimSpace(f.Head()), []byte("<")) {
		return false
	}
	for decoder := importer.NewXMLDecoder(bytes.NewReader(f.Head())); ; {
		token, err := decoder.Token()
		if err != nil {
			return bytes.Contains(f.Head(), []byte("<graphml"))
		} else if root, ok := token.(xml.StartElement); ok {
			return root.Name.Local == "graphml"
		}
	}
}

// keyDeclaration is a property declared by a <key> element.
type keyDeclaration struct {
	name      string
	isLiteral bool
}

// openElement is an XML element whose end tag has not been read yet, with the properties found in it so far.
type openElement struct {
	xml.StartElement
	props     model.Props
	propIndex importer.PropIndex
}

func (e *openElement) setProp(prop model.Prop) { e.propIndex.Set(&e.props, prop) }

func getAttribute(e xml.StartElement, name string) string {
	for _, a := range e.Attr {
		if a.Name.Local == name {
			return a.Value
		}
	}
	return ""
}

type graphReader struct {
	file         *importer.File
	decoder      *importer.XMLDecoder
	graph        *propgraph.Graph
	keys         map[string]keyDeclaration
	defaults     map[string]model.Props // by tag: node or edge
	openElements []openElement
}

func readGraphML(ctx context.Context, f *importer.File, env *importer.Env, graph *propgraph.Graph) ([]*model.Source, error) {
	input, err := f.Open()
	if err != nil {
		return nil, err
	}
	defer input.Close()
	r := &graphReader{file: f, decoder: importer.NewXMLDecoder(input), graph: graph, keys: map[string]keyDeclaration{}, defaults: map[string]model.Props{}}
	for count := 0; err == nil; count++ {
		if count%4096 == 0 && ctx.Err() != nil {
			return nil, ctx.Err()
		}
		err = r.readToken()
	}
	if !errors.Is(err, io.EOF) {
		return nil, f.WrapXMLError(r.decoder, err)
	}
	return graph.Finalize(env.NewSourceInfo(f))
}

func (r *graphReader) readToken() error {
	token, err := r.decoder.Token()
	switch t := token.(type) {
	case xml.StartElement:
		if name := t.Name.Local; len(r.openElements) > 0 && (name == "data" || name == "default" || name == "desc") {
			return r.readValue(t)
		}
		r.openElements = append(r.openElements, openElement{StartElement: t})
	case xml.EndElement:
		closed := r.openElements[len(r.openElements)-1]
		r.openElements = r.openElements[:len(r.openElements)-1]
		return r.closeElement(closed)
	}
	return err
}

// readValue stores the text of the element start as a property of its parent. From yEd graphics it takes the first
// label.
func (r *graphReader) readValue(start xml.StartElement) error {
	k, isDeclared := r.keys[getAttribute(start, "key")]
	if !isDeclared {
		k.name = cmp.Or(getAttribute(start, "key"), start.Name.Local)
	}
	var text, label strings.Builder
	for depth, destination := 1, &text; depth > 0; {
		token, err := r.decoder.Token()
		switch t := token.(type) {
		case xml.StartElement:
			depth, destination = depth+1, nil
			if (t.Name.Local == "NodeLabel" || t.Name.Local == "EdgeLabel") && strings.TrimSpace(label.String()) == "" {
				destination = &label
			}
		case xml.EndElement:
			depth, destination = depth-1, nil
		case xml.CharData:
			if destination != nil {
				destination.Write(t)
			}
		case nil:
			return err
		}
	}
	owner := &r.openElements[len(r.openElements)-1]
	owner.setProp(k.newProp(text.String()))
	owner.setProp(model.Prop{Key: "label", Value: strings.TrimSpace(label.String())})
	return nil
}

func (k keyDeclaration) newProp(text string) model.Prop {
	text = strings.TrimSpace(text)
	if k.isLiteral {
		text = strings.ToLower(text) // Python writes True
	}
	if k.isLiteral && text == "nan" { // igraph writes NaN for a missing value
		text = ""
	}
	return model.Prop{Key: k.name, Value: text, IsLiteral: k.isLiteral && json.Valid([]byte(text))}
}

func (r *graphReader) closeElement(e openElement) error {
	for _, fallback := range r.defaults[e.Name.Local] {
		if !e.propIndex.Has(e.props, fallback.Key) {
			e.setProp(fallback)
		}
	}
	switch e.Name.Local {
	case "key":
		r.declareKey(e)
	case "node":
		return r.addNode(e)
	case "edge":
		return r.addEdge(e)
	case "hyperedge":
		r.graph.AddSkip(model.Skip{Location: r.file.FormatLocation(r.decoder.Line()), Reason: "a hyperedge"})
	}
	return nil
}

func (r *graphReader) declareKey(e openElement) {
	id, kind := getAttribute(e.StartElement, "id"), getAttribute(e.StartElement, "attr.type")
	k := keyDeclaration{cmp.Or(getAttribute(e.StartElement, "attr.name"), id), kind != "" && kind != "string"}
	r.keys[id] = k
	domain, fallback := cmp.Or(getAttribute(e.StartElement, "for"), "all"), k.newProp(e.props.Text("default"))
	for _, tag := range [...]string{"node", "edge"} {
		if fallback.Value != "" && (domain == tag || domain == "all") {
			r.defaults[tag] = append(r.defaults[tag], fallback)
		}
	}
}

// popProp removes the first property among names that the element has, and returns its value.
func (e *openElement) popProp(names ...string) string {
	for _, name := range names {
		if i := slices.IndexFunc(e.props, func(p model.Prop) bool { return strings.EqualFold(p.Key, name) }); i >= 0 {
			value := e.props[i].Value
			e.props = slices.Delete(e.props, i, i+1)
			return value
		}
	}
	return ""
}

func (r *graphReader) addNode(e openElement) error {
	id := getAttribute(e.StartElement, "id")
	if id == "" {
		return errors.New(`a node has no "id"`)
	}
	if r.graph.HasNode(id) {
		r.graph.AddSkip(model.Skip{Location: r.file.FormatLocation(r.decoder.Line()), Reason: "a second node with one id", Text: id})
		return nil
	}
	labels := cmp.Or(e.popProp("labels", "labelV", "kind"), getAttribute(e.StartElement, "labels"))
	if labels == "" {
		labels = e.popProp("type")
	}
	r.graph.AddNode(&propgraph.Node{Ref: id, Name: propgraph.DeriveNameFromRef(id), Labels: strings.Split(labels, ":"), Props: e.props})
	return nil
}

func (r *graphReader) addEdge(e openElement) error {
	from, to := getAttribute(e.StartElement, "source"), getAttribute(e.StartElement, "target")
	if from == "" || to == "" {
		return errors.New(`an edge lacks its "source" or "target"`)
	}
	directed, defaultType := getAttribute(e.StartElement, "directed"), propgraph.DefaultDirectedType
	if directed == "false" || directed == "" && len(r.openElements) > 0 && getAttribute(r.openElements[len(r.openElements)-1].StartElement, "edgedefault") == "undirected" {
		defaultType = propgraph.DefaultUndirectedType
	}
	relationship := cmp.Or(getAttribute(e.StartElement, "label"), e.popProp("labelE", "rel", "relation", "relationship", "label", "type"), defaultType)
	return r.graph.AddRelationship(&propgraph.Relationship{From: from, Type: relationship, To: to, Props: e.props})
}
