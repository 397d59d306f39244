package datahub

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// patchOperation is one operation of a JSON Patch. DataHub's paths identify list items by URN, not by index.
type patchOperation struct {
	Op    string `json:"op"`
	Path  string `json:"path"`
	Value any    `json:"value"`
}

type jsonObject = map[string]any

func (s *exportState) applyPatches(a *aspect) {
	if len(a.patches) == 0 {
		return
	}
	var body jsonObject
	if json.Unmarshal([]byte(a.body), &body) != nil || body == nil {
		body = jsonObject{}
	}
	for _, c := range a.patches {
		operations, err := readPatch(c.body)
		if err != nil {
			s.addSkip(c.Line, "a patch that cannot be applied", err.Error())
		}
		for _, o := range operations {
			if err := o.applyToObject(body, splitPath(o.Path)); err != nil {
				s.addSkip(c.Line, "a patch that cannot be applied", fmt.Sprintf("%s %s: %v", o.Op, o.Path, err))
			}
		}
	}
	patched, _ := json.Marshal(body) // all of it came from JSON
	a.body, a.patches = string(patched), nil
}

func readPatch(body string) ([]patchOperation, error) {
	var wrapped struct {
		Patch []patchOperation `json:"patch"`
	}
	if strings.HasPrefix(body, "[") {
		body = `{"patch":` + body + "}"
	}
	if json.Unmarshal([]byte(body), &wrapped) != nil || wrapped.Patch == nil {
		return nil, errors.New("it is not a list of operations")
	}
	return wrapped.Patch, nil
}

// splitPath splits a JSON Pointer. It also accepts the paths of older clients, which do not escape the slashes in a URN.
func splitPath(path string) []string {
	var steps []string
	for step := range strings.SplitSeq(strings.TrimPrefix(path, "/"), "/") {
		step = strings.ReplaceAll(strings.ReplaceAll(step, "~1", "/"), "~0", "~")
		if last := len(steps) - 1; last >= 0 && isURN(steps[last]) && strings.Count(steps[last], "(") > strings.Count(steps[last], ")") {
			steps[last] += "/" + step
		} else {
			steps = append(steps, step)
		}
	}
	return steps
}

func isURN(text string) bool { return strings.HasPrefix(text, urnPrefix) }

func (o patchOperation) applyToObject(target jsonObject, path []string) error {
	key, rest := path[0], path[1:]
	list, isList := target[key].([]any)
	switch {
	case o.Op != "add" && o.Op != "replace" && o.Op != "remove":
		return errors.New("only add, replace and remove are known")
	case len(rest) == 0 && o.Op == "remove":
		delete(target, key)
	case len(rest) == 0:
		target[key] = o.Value
	case key == "fineGrainedLineages":
		return o.applyToColumns(target, list, rest)
	case (key == "editableSchemaFieldInfo" || key == "fields") && len(rest) > 1:
		index := slices.IndexFunc(list, func(item any) bool { return getItemID(item) == rest[0] })
		if index < 0 {
			index, list = len(list), append(list, jsonObject{"fieldPath": rest[0]})
		}
		field, isObject := list[index].(jsonObject)
		target[key] = list
		if !isObject {
			return errors.New("the field is not an object")
		}
		return o.applyToObject(field, rest[1:])
	case isList || key == "editableSchemaFieldInfo" || isItemPath(key, rest):
		target[key] = o.applyToList(list, rest)
	default:
		inner, isObject := target[key].(jsonObject)
		if !isObject {
			inner = jsonObject{}
			target[key] = inner
		}
		return o.applyToObject(inner, rest)
	}
	return nil
}

// isItemPath reports whether a path leads to an item of a list. A tag's or a term's URN may follow its source, which may be empty.
func isItemPath(key string, rest []string) bool {
	return isURN(rest[0]) || rest[0] == "-" || key == "tags" || key == "terms" || key == "owners"
}

func getItemID(item any) string {
	fields, _ := item.(jsonObject)
	for _, key := range identifierKeys {
		if id, found := fields[key].(string); found {
			return id
		}
	}
	id, _ := item.(string)
	return id
}

func (o patchOperation) applyToList(list []any, path []string) []any {
	if o.Op != "remove" {
		if getItemID(o.Value) == "" {
			return append(list, path[0])
		}
		return append(list, o.Value)
	}
	return slices.DeleteFunc(list, func(item any) bool {
		fields, _ := item.(jsonObject)
		_, isOwner := fields["owner"]
		// One person may own an entity in several roles. Remove only the role in the path.
		otherRole := isOwner && len(path) > 1 && path[1] != "" && fields["type"] != path[1]
		return getItemID(item) != "" && slices.Contains(path, getItemID(item)) && !otherRole
	})
}

// applyToColumns reads a column's edge from the path: operation, downstream field, then perhaps query and upstream field.
func (o patchOperation) applyToColumns(target jsonObject, list []any, path []string) error {
	fields := slices.DeleteFunc(slices.Clone(path), func(step string) bool { return urn(step).parseEntityType() != "schemaField" })
	declared, _ := o.Value.(jsonObject)
	switch {
	case o.Op != "remove" && declared["upstreams"] != nil:
		list = append(list, declared)
	case o.Op != "remove" && len(fields) == 2:
		list = append(list, jsonObject{"downstreams": []any{fields[0]}, "upstreams": []any{fields[1]}})
	case o.Op == "remove" && len(fields) > 0:
		for _, item := range list {
			edge, _ := item.(jsonObject)
			downstreams, _ := edge["downstreams"].([]any)
			upstreams, _ := edge["upstreams"].([]any)
			if slices.Contains(downstreams, any(fields[0])) {
				edge["upstreams"] = slices.DeleteFunc(upstreams, func(field any) bool { return len(fields) == 1 || field == fields[1] })
			}
		}
	default:
		return errors.New("the path names no pair of fields")
	}
	target["fineGrainedLineages"] = list
	return nil
}
