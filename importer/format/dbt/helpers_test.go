package dbt_test

import (
	"encoding/json"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"riffle/importer"
	"riffle/importer/format/dbt"
	"riffle/importer/importertest"
	"riffle/model"
)

type jsonObject = map[string]any

func withFields(base jsonObject, changes ...jsonObject) jsonObject {
	changed := maps.Clone(base)
	for _, change := range changes {
		maps.Copy(changed, change)
	}
	return changed
}

func buildMetadata(schema, generatedAt string) jsonObject {
	return jsonObject{"dbt_schema_version": "https://schemas.getdbt.com/dbt/" + schema + ".json", "generated_at": generatedAt, "invocation_id": schema + generatedAt}
}

// buildResource returns a resource that builds sea.<schema>.<name>.
func buildResource(uniqueID, schema string, parents ...string) jsonObject {
	parts := strings.Split(uniqueID, ".")
	name := parts[len(parts)-1]
	return jsonObject{
		"unique_id": uniqueID, "resource_type": parts[0], "package_name": parts[1], "name": name,
		"database": "sea", "schema": schema, "relation_name": `"sea"."` + schema + `"."` + name + `"`,
		"original_file_path": "models/" + name + ".sql", "depends_on": jsonObject{"nodes": parents},
	}
}

// buildManifest returns a v12 manifest of the project "port", on PostgreSQL.
func buildManifest(entries ...jsonObject) jsonObject {
	m := jsonObject{"nodes": jsonObject{}, "metadata": withFields(buildMetadata("manifest/v12", "2027-01-01T06:00:00Z"), jsonObject{"project_name": "port", "adapter_type": "postgres"})}
	for _, e := range entries {
		section := "nodes"
		switch kind := e["resource_type"].(string); kind {
		case "source", "exposure", "metric", "group", "semantic_model", "unit_test", "function":
			section = kind + "s"
		case "saved_query":
			section = "saved_queries"
		}
		if m[section] == nil {
			m[section] = jsonObject{}
		}
		m[section].(jsonObject)[e["unique_id"].(string)] = e
	}
	return m
}

func withMetadata(artifact, changes jsonObject) jsonObject {
	return withFields(artifact, jsonObject{"metadata": withFields(artifact["metadata"].(jsonObject), changes)})
}

func buildRunResults(command, generatedAt string, entries ...jsonObject) jsonObject {
	return jsonObject{"metadata": buildMetadata("run-results/v6", generatedAt), "args": jsonObject{"which": command}, "results": entries}
}

func buildResult(uniqueID, status string) jsonObject {
	return jsonObject{"unique_id": uniqueID, "status": status}
}

// buildCatalog takes, for each unique_id, "schema.table column:type column:type".
func buildCatalog(tables map[string]string) jsonObject {
	nodes := jsonObject{}
	for uniqueID, table := range tables {
		fields, columns := strings.Fields(table), jsonObject{}
		for i, field := range fields[1:] {
			name, kind, _ := strings.Cut(field, ":")
			columns[name] = jsonObject{"name": name, "type": kind, "index": i + 1}
		}
		schema, name, _ := strings.Cut(fields[0], ".")
		nodes[uniqueID] = jsonObject{"metadata": jsonObject{"database": "sea", "schema": schema, "name": name}, "columns": columns, "stats": jsonObject{}}
	}
	return jsonObject{"metadata": buildMetadata("catalog/v1", "2027-01-01T06:01:00Z"), "nodes": nodes}
}

func encodeJSON(t testing.TB, content any) string {
	if text, isText := content.(string); isText {
		return text
	}
	data, err := json.Marshal(content)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

// writeDirectory writes files, given as text or as JSON values.
func writeDirectory(t testing.TB, files jsonObject) string {
	root := t.TempDir()
	for name, content := range files {
		path := filepath.Join(root, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(encodeJSON(t, content)), 0o644)); err != nil {
			t.Fatal(err)
		}
	}
	return root
}

type testStore struct {
	importer.Env
	t *testing.T
}

func newTestStore(t *testing.T) *testStore { return &testStore{t: t} }

func (s *testStore) tryImport(files jsonObject) error {
	return importertest.ReadFiles(s.t, dbt.Format, &s.Env, writeDirectory(s.t, files))
}

func (s *testStore) importFiles(files jsonObject) *testGraph {
	s.t.Helper()
	return s.mustImport(writeDirectory(s.t, files))
}

func (s *testStore) mustImport(paths ...string) *testGraph {
	s.t.Helper()
	if err := importertest.ReadFiles(s.t, dbt.Format, &s.Env, paths...); err != nil {
		s.t.Fatal(err)
	}
	g := &testGraph{importertest.MergeSources(s.t, s.Sources...), s.t, map[string]model.NodeIndex{}}
	for n := range model.NodeIndex(g.Len()) {
		for _, alias := range g.Node(n).Aliases {
			g.byAlias[alias] = n
		}
	}
	return g
}

func importManifest(t *testing.T, entries ...jsonObject) *testGraph {
	t.Helper()
	return newTestStore(t).importFiles(jsonObject{"manifest.json": buildManifest(entries...)})
}

type testGraph struct {
	*model.Graph
	t       *testing.T
	byAlias map[string]model.NodeIndex
}

// findIndex finds a node by its unique_id or its id.
func (g *testGraph) findIndex(ref string) model.NodeIndex {
	g.t.Helper()
	n, found := g.byAlias[ref]
	if !found {
		n, found = g.Find(model.ID(ref))
		if !found {
			g.t.Fatalf("no node %s", ref)
		}
	}
	return n
}

func (g *testGraph) findNode(ref string) *model.Node {
	g.t.Helper()
	n := g.Node(g.findIndex(ref))
	return &n
}

func (g *testGraph) joinIDs(nodes []model.NodeIndex) string {
	var ids []string
	for _, n := range nodes {
		ids = append(ids, string(g.ID(n)))
	}
	return strings.Join(ids, " ")
}

func (g *testGraph) countSkips() map[string]int {
	counts := map[string]int{}
	for _, source := range g.Sources {
		for skip := range source.DecodeSkips() {
			counts[skip.Reason]++
		}
	}
	return counts
}

func expectEqual[T any](t *testing.T, subject string, got, expected T) {
	t.Helper()
	if !reflect.DeepEqual(got, expected) {
		t.Errorf("%s: got %+v, expected %+v", subject, got, expected)
	}
}

func expectError(t *testing.T, err error, expected string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), expected) || strings.Contains(err.Error(), "\n") {
		t.Errorf("got error %v, expected one line with %q", err, expected)
	}
}
