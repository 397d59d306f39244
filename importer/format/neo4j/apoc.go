// Package neo4j reads Neo4j's exports: APOC's JSON and CSV, and the CSV files of neo4j-admin.
package neo4j

import (
	"bytes"
	"context"
	"errors"
	"io"
	"strings"

	"github.com/valyala/fastjson"

	"riffle/importer"
	"riffle/importer/format/propgraph"
	"riffle/importer/tabular"
	"riffle/model"
	"riffle/model/flatdata"
)

// NewJSONFormat returns the format of apoc.export.json, which reads labels and relationship types by the settings.
func NewJSONFormat(settings propgraph.Settings) importer.Format {
	return importer.Format{Name: "neo4j json", Recognize: recognizeJSON,
		Read: func(ctx context.Context, batch []*importer.File, env *importer.Env) ([]*model.Source, error) {
			return readJSON(ctx, batch[0], env, propgraph.New(settings))
		}}
}

func recognizeJSON(f *importer.File) bool {
	head := bytes.TrimSpace(f.Head())
	if len(head) == 0 || head[0] != '{' && head[0] != '[' || !bytes.Contains(head, []byte(`"node"`)) && !bytes.Contains(head, []byte(`"relationship"`)) {
		return false
	}
	// The first record may be longer than the head, or truncated.
	found := bytes.Contains(head[:min(len(head), 40)], []byte(`{"type":"node","id":"`)) && bytes.Contains(head, []byte(`"labels":[`))
	s := recordSplitter{data: head, handleRecord: func(record *fastjson.Value) error {
		return forEachEntity(record, func(entity *fastjson.Value) error {
			// A snapshot's nodes look alike, but have ids such as table:orders.
			found = entity.Exists("labels") || entity.Exists("properties") || !model.ID(getText(entity.Get("id"))).IsValid()
			return io.EOF
		})
	}}
	_ = s.readAll() // the head may end inside a record
	return found
}

// forEachEntity finds the nodes and relationships in a value: a query's export nests them in rows, lists and paths.
func forEachEntity(v *fastjson.Value, visit func(*fastjson.Value) error) (err error) {
	switch kind := getEntityType(v); {
	case kind == "node" && v.Exists("id"), kind == "relationship" && v.Exists("label") && v.Exists("start"):
		return visit(v)
	case v.Type() == fastjson.TypeObject:
		v.GetObject().Visit(func(_ []byte, member *fastjson.Value) {
			if err == nil {
				err = forEachEntity(member, visit)
			}
		})
	}
	for _, item := range v.GetArray() {
		if err == nil {
			err = forEachEntity(item, visit)
		}
	}
	return err
}

func getEntityType(v *fastjson.Value) string {
	return tabular.NormalizeKey(string(v.GetStringBytes("type")))
}

type jsonReader struct {
	graph             *propgraph.Graph
	declaredNodes     flatdata.Interner // the nodes that have a record of their own, not only an endpoint of a relationship
	seenRelationships flatdata.Interner
	node              propgraph.Node
	props             model.Props
}

func readJSON(ctx context.Context, f *importer.File, env *importer.Env, graph *propgraph.Graph) ([]*model.Source, error) {
	data, err := f.ReadAll()
	if err != nil {
		return nil, err
	}
	r, skippedCount := &jsonReader{graph: graph}, 0
	s := recordSplitter{data: data, handleRecord: func(record *fastjson.Value) error {
		found := false
		err := forEachEntity(record, func(entity *fastjson.Value) error { found = true; return r.addEntity(entity) })
		if !found {
			skippedCount++
		}
		return errors.Join(err, ctx.Err())
	}}
	err = s.readAll()
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	if err != nil {
		return nil, f.WrapReadError(importer.FindLineNumber(data, s.offset), err)
	}
	for range skippedCount {
		graph.AddSkip(model.Skip{Location: f.Path, Reason: "a value that holds no node or relationship"})
	}
	return graph.Finalize(env.NewSourceInfo(f))
}

func (r *jsonReader) addEntity(entity *fastjson.Value) error {
	if getEntityType(entity) == "node" {
		_, err := r.addNode(entity, true)
		return err
	}
	// A query's rows repeat relationships, which would repeat their counts.
	if id := getText(entity.Get("id")); id != "" && !markSeen(&r.seenRelationships, id) {
		return nil
	}
	from, fromError := r.addNode(entity.Get("start"), false)
	to, toError := r.addNode(entity.Get("end"), false)
	if fromError != nil || toError != nil {
		return errors.New(`a relationship needs a "start" and an "end", each with an "id"`)
	}
	return r.graph.AddRelationship(&propgraph.Relationship{From: from, Type: getText(entity.Get("label")), To: to, Props: r.readProperties(entity)})
}

func markSeen(seen *flatdata.Interner, id string) bool {
	known := seen.Strings.Len()
	return int(seen.Intern(id)) == known
}

func (r *jsonReader) addNode(v *fastjson.Value, isDeclared bool) (string, error) {
	id := getText(v.Get("id"))
	if id == "" {
		return "", errors.New(`a node has no "id"`)
	}
	if isDeclared && markSeen(&r.declaredNodes, id) || !r.graph.HasNode(id) {
		r.node = propgraph.Node{Ref: id, Labels: r.node.Labels[:0], Props: r.readProperties(v)}
		for _, label := range v.GetArray("labels") {
			r.node.Labels = append(r.node.Labels, getText(label))
		}
		r.graph.AddNode(&r.node)
	}
	return id, nil
}

func (r *jsonReader) readProperties(entity *fastjson.Value) model.Props {
	r.props = r.props[:0]
	entity.GetObject("properties").Visit(func(key []byte, v *fastjson.Value) {
		r.props = append(r.props, model.Prop{Key: string(key), Value: getText(v), IsLiteral: v.Type() != fastjson.TypeString})
	})
	return r.props
}

// getText returns a string's content, the JSON of any other value, or "" for null.
func getText(v *fastjson.Value) string {
	switch {
	case v == nil || v.Type() == fastjson.TypeNull:
		return ""
	case v.Type() == fastjson.TypeString:
		return strings.ToValidUTF8(string(v.GetStringBytes()), "\ufffd")
	}
	return v.String()
}
