package httpserver

import (
	"cmp"
	"encoding"
	"encoding/json"
	"reflect"
	"slices"
	"strings"
	"time"

	"riffle/internal/catalog"
	"riffle/internal/sliceutil"
)

// jsonTypeProvider is a type that encodes itself as a value of another type.
type jsonTypeProvider interface{ JSONType() reflect.Type }

var nodeSchema = yamlObject{"$ref": "#/components/schemas/Node"}

// describeType returns the OpenAPI schema of the JSON encoding of type t. enclosingTypes lists the structs that
// contain it, to stop the recursion at a recursive type.
func describeType(t reflect.Type, enclosingTypes []reflect.Type) yamlObject {
	if t.Kind() == reflect.Pointer {
		schema := describeType(t.Elem(), enclosingTypes)
		if len(enclosingTypes) == 0 {
			return schema
		}
		if schema["$ref"] != nil { // OpenAPI ignores the siblings of a $ref
			return yamlObject{"nullable": true, "allOf": []yamlObject{schema}}
		}
		schema["nullable"] = true
		return schema
	}
	switch value := reflect.New(t).Interface().(type) {
	case *catalog.Summary:
		return nodeSchema
	case *time.Time:
		return yamlObject{"type": "string", "format": "date-time"}
	case jsonTypeProvider:
		return describeType(value.JSONType(), enclosingTypes)
	case json.Marshaler:
		return yamlObject{}
	case encoding.TextMarshaler:
		return yamlObject{"type": "string"}
	}
	switch kind := t.Kind(); {
	case kind == reflect.Bool:
		return yamlObject{"type": "boolean"}
	case kind >= reflect.Int && kind <= reflect.Uint64:
		return yamlObject{"type": "integer"}
	case kind == reflect.Float32, kind == reflect.Float64:
		return yamlObject{"type": "number"}
	case kind == reflect.String:
		return yamlObject{"type": "string"}
	case kind == reflect.Slice, kind == reflect.Array:
		return yamlObject{"type": "array", "items": describeType(t.Elem(), enclosingTypes)}
	case kind == reflect.Map:
		return yamlObject{"type": "object", "additionalProperties": describeType(t.Elem(), enclosingTypes)}
	case kind == reflect.Struct && !slices.Contains(enclosingTypes, t):
		return describeStruct(t, append(slices.Clip(enclosingTypes), t))
	}
	return yamlObject{}
}

// describeStruct follows the fields' json tags, and takes their descriptions from doc tags. An embedded Summary is the schema Node.
func describeStruct(t reflect.Type, enclosingTypes []reflect.Type) yamlObject {
	properties, required, isNode := yamlObject{}, []string(nil), false
	var addFields func(t reflect.Type)
	addFields = func(t reflect.Type) {
		for field := range t.Fields() {
			name, options, _ := strings.Cut(field.Tag.Get("json"), ",")
			switch isEmbedded := field.Anonymous && name == ""; {
			case isEmbedded && field.Type == reflect.TypeFor[catalog.Summary]():
				isNode = true
			case isEmbedded && field.Type.Kind() == reflect.Pointer:
				addFields(field.Type.Elem())
			case isEmbedded && field.Type.Kind() == reflect.Struct:
				addFields(field.Type)
			case field.IsExported() && name != "-":
				name = cmp.Or(name, field.Name)
				schema := describeType(field.Type, enclosingTypes)
				if doc := field.Tag.Get("doc"); doc != "" && schema["$ref"] == nil {
					schema["description"] = doc
				}
				properties[name] = schema
				if !strings.Contains(options, "omit") {
					required = sliceutil.AppendUnique(required, name)
				}
			}
		}
	}
	addFields(t)
	schema := yamlObject{"type": "object", "properties": properties}
	if len(required) > 0 {
		schema["required"] = required
	}
	if isNode {
		return yamlObject{"allOf": []yamlObject{nodeSchema, schema}}
	}
	return schema
}
