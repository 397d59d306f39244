package dbt

import (
	"cmp"
	"strings"

	"github.com/valyala/fastjson"
)

// testDefinition holds the fields that identify the resource that a test checks.
type testDefinition struct {
	attachedTo    string // a unique_id
	column        string
	modelArgument string // of a generic test: "{{ get_where_subquery(ref('orders')) }}"
	fileKey       string // of a generic test: "models.orders"
}

func readTest(v *fastjson.Value) *testDefinition {
	return &testDefinition{
		attachedTo:    cmp.Or(getText(v, "attached_node"), getText(v, "tested_node_unique_id")),
		column:        strings.Trim(getText(v, "column_name"), "\"`"),
		modelArgument: getText(v, "test_metadata", "kwargs", "model"),
		fileKey:       getText(v, "file_key_name"),
	}
}

// findTestedResources returns the resources that the test r checks. A relationships test also depends on its lookup table,
// which it does not check. A singular test checks everything that it reads.
func (r *resource) findTestedResources(byID map[string]*resource) []*resource {
	if r.test.attachedTo != "" && byID[r.test.attachedTo] != nil {
		return []*resource{byID[r.test.attachedTo]}
	}
	if len(r.parents) <= 1 {
		return r.parents
	}
	if r.resourceType == "unit_test" {
		return r.parents[:1]
	}
	argument := strings.NewReplacer(`"`, "'", " ", "").Replace(r.test.modelArgument)
	_, fileKeyName, _ := strings.Cut(r.test.fileKey, ".")
	for _, parent := range r.parents {
		call, key := "ref('"+parent.name+"'", parent.name
		if parent.resourceType == "source" {
			key = strings.TrimSuffix(strings.TrimPrefix(parent.uniqueID, "source."+parent.packageName+"."), "."+parent.name)
			call = "source('" + key + "','" + parent.name + "'"
		}
		if strings.Contains(argument, call) || argument == "" && key == fileKeyName {
			return []*resource{parent}
		}
	}
	return r.parents
}
