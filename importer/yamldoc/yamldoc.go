// Package yamldoc provides untyped access to YAML whose schema varies between a tool's versions.
package yamldoc

import (
	"encoding/json"
	"iter"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"riffle/importer"
)

// Value is a node of a YAML document. The zero Value represents a missing node, and every method accepts it.
type Value struct{ node *yaml.Node }

// Parse parses data, which must start at line 1 of f so that errors have correct line numbers.
func Parse(f *importer.File, data []byte) (Value, error) {
	if len(data) > MaxSize {
		return Value{}, f.Errorf(1, "the YAML is larger than the limit of %d MiB", MaxSize>>20)
	}
	var document yaml.Node
	if err := yaml.Unmarshal(data, &document); err != nil {
		line, cause := 1, strings.TrimPrefix(err.Error(), "yaml: ")
		if position, rest, found := strings.Cut(cause, ": "); found {
			if number, err := strconv.Atoi(strings.TrimPrefix(position, "line ")); err == nil {
				line, cause = number, rest
			}
		}
		if strings.HasPrefix(cause, "exceeded max depth") { // the parser's own depth limit, which exceeds MaxNesting
			return Value{}, f.WrapReadError(line, newNestingError())
		}
		return Value{}, f.Errorf(line, "not valid YAML: %s", cause)
	}
	if len(document.Content) == 0 {
		return Value{}, nil
	}
	var size expandedSize
	if err := size.addNode(document.Content[0], 0); err != nil {
		return Value{}, f.WrapReadError(size.lastLine, err)
	}
	return resolveAlias(document.Content[0]), nil
}

func resolveAlias(node *yaml.Node) Value {
	if node.Kind == yaml.AliasNode {
		node = node.Alias
	}
	return Value{node}
}

func (v Value) hasKind(kind yaml.Kind) bool { return v.node != nil && v.node.Kind == kind }

// IsMap reports whether the value is a mapping.
func (v Value) IsMap() bool { return v.hasKind(yaml.MappingNode) }

// Line returns the line on which the value starts, or zero if it is missing.
func (v Value) Line() int {
	if v.node == nil {
		return 0
	}
	return v.node.Line
}

// Entries yields a map's keys and values in order.
func (v Value) Entries() iter.Seq2[string, Value] {
	return func(yield func(string, Value) bool) {
		for i := 0; v.IsMap() && i+1 < len(v.node.Content); i += 2 {
			if !yield(v.node.Content[i].Value, resolveAlias(v.node.Content[i+1])) {
				return
			}
		}
	}
}

// Get returns the value at a path of keys. If a key is duplicated the last one wins, as in PyYAML.
func (v Value) Get(path ...string) Value {
	for _, pathKey := range path {
		var match Value
		for key, value := range v.Entries() {
			if key == pathKey {
				match = value
			}
		}
		v = match
	}
	return v
}

// Text returns the source text of the scalar at path, or "" for null and for non-scalars.
func (v Value) Text(path ...string) string {
	v = v.Get(path...)
	switch {
	case v.hasKind(yaml.ScalarNode) && v.node.ShortTag() != "!!null":
		return v.node.Value
	case v.isTemplate():
		return "{{ }}"
	}
	return ""
}

// isTemplate reports whether the value is an unquoted {{ name }}, which YAML parses as a mapping whose key is a
// mapping.
func (v Value) isTemplate() bool {
	return v.IsMap() && len(v.node.Content) == 2 && v.node.Content[0].Kind == yaml.MappingNode
}

// IsTrue reports whether the value at path is a YAML 1.1 true: true, yes or on.
func (v Value) IsTrue(path ...string) bool {
	text := strings.ToLower(v.Text(path...))
	return text == "true" || text == "yes" || text == "on"
}

// ListItems returns the sequence at path. A single mapping or scalar is returned as a sequence of one.
func (v Value) ListItems(path ...string) []Value {
	v = v.Get(path...)
	if v.IsMap() || v.Text() != "" {
		return []Value{v}
	} else if !v.hasKind(yaml.SequenceNode) {
		return nil
	}
	items := make([]Value, len(v.node.Content))
	for i, node := range v.node.Content {
		items[i] = resolveAlias(node)
	}
	return items
}

// ListTexts returns the non-empty scalars among ListItems, trimmed.
func (v Value) ListTexts(path ...string) (texts []string) {
	for _, item := range v.ListItems(path...) {
		if text := strings.TrimSpace(item.Text()); text != "" {
			texts = append(texts, text)
		}
	}
	return texts
}

// DecodeEmbeddedJSON returns the content of a scalar that holds JSON. Any other value is returned unchanged.
func (v Value) DecodeEmbeddedJSON() Value {
	var content any
	var node yaml.Node
	if !v.hasKind(yaml.ScalarNode) || json.Unmarshal([]byte(v.node.Value), &content) != nil || node.Encode(content) != nil {
		return v
	}
	return Value{&node}
}
