package httpserver

import (
	"bytes"
	"cmp"
	_ "embed"
	"errors"
	"strconv"
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"

	"riffle/internal/operation"
)

// resourcesYAML is the OpenAPI document without the registry's queries.
//
//go:embed resources.yaml
var resourcesYAML []byte

// yamlObject is a mapping in the OpenAPI document.
type yamlObject = map[string]any

func getOpenAPIDocument(r *apiRequest) error {
	document, err := BuildOpenAPIDocument()
	if err != nil {
		return err
	}
	r.responseWriter.Header().Set("Content-Type", "application/yaml")
	_, _ = r.responseWriter.Write(document) // fails only if the client has disconnected
	return nil
}

// BuildOpenAPIDocument returns the OpenAPI document: resources, and a path for each query that the registry offers.
var BuildOpenAPIDocument = sync.OnceValues(func() ([]byte, error) {
	var document struct {
		OpenAPI    string                `yaml:"openapi"`
		Info       yaml.Node             `yaml:"info"`
		Security   yaml.Node             `yaml:"security"`
		Paths      yamlObject            `yaml:"paths"`
		Components map[string]yamlObject `yaml:"components"`
	}
	if err := yaml.Unmarshal(resourcesYAML, &document); err != nil {
		return nil, err
	}
	for _, op := range operation.ListOfferedOperations(operation.FrontEndHTTP) {
		document.Paths[formatOperationPath(op.Describe())] = yamlObject{"get": describeOperation(op)}
	}
	var text bytes.Buffer
	encoder := yaml.NewEncoder(&text)
	encoder.SetIndent(2)
	err := errors.Join(encoder.Encode(document), encoder.Close())
	return text.Bytes(), err
})

func describeOperation(op operation.Operation) yamlObject {
	spec, parameters := op.Describe(), op.NewCall(operation.FrontEndHTTP).Parameters
	var parameterObjects []yamlObject
	for _, argument := range parameters.Arguments.Query {
		schema := yamlObject{"type": "string"}
		if argument.IsRepeated {
			schema = yamlObject{"type": "array", "items": schema}
		}
		parameterObjects = append(parameterObjects, yamlObject{"name": argument.Name, "in": "query", "required": argument.IsRequired, "description": argument.Description, "schema": schema})
	}
	for _, flag := range listHTTPFlags(parameters) {
		parameterObjects = append(parameterObjects, yamlObject{"name": flag.Name, "in": "query", "description": strings.ReplaceAll(flag.Usage, "`", ""), "schema": describeFlagValue(flag)})
	}
	return yamlObject{
		"operationId": cmp.Or(spec.OperationID, strings.ReplaceAll(spec.Name, " ", "_")), "summary": spec.Summary, "parameters": parameterObjects,
		"responses": yamlObject{
			"200": yamlObject{
				"description": "What `riffle " + spec.Name + " --json` prints",
				"content":     yamlObject{"application/json": yamlObject{"schema": describeType(op.ResultType(), nil)}},
			},
			"default": yamlObject{"$ref": "#/components/responses/Refusal"},
		},
	}
}

func describeFlagValue(flag *operation.Parameter) yamlObject {
	switch flag.ValueType {
	case operation.TypeBool:
		return yamlObject{"type": "boolean"}
	case operation.TypeCount:
		defaultValue, _ := strconv.Atoi(flag.String()) // it was formatted from an int
		return yamlObject{"type": "integer", "minimum": 0, "default": defaultValue}
	case operation.TypeSeed:
		return yamlObject{"type": "integer", "minimum": 0}
	case operation.TypeInt:
		return yamlObject{"type": "integer"}
	case operation.TypeChoice:
		return yamlObject{"type": "string", "enum": flag.Choices, "default": flag.String()}
	case operation.TypeList:
		return yamlObject{"type": "array", "items": yamlObject{"type": "string"}}
	}
	return yamlObject{"type": "string"}
}
