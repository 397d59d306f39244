package dbt

import (
	"bytes"
	"cmp"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"riffle/importer"
)

const (
	projectFile = "dbt_project.yml"
	versionKey  = `"dbt_schema_version"`
)

var artifactNames = [...]string{"manifest", "catalog", "run_results", "sources"}

func recognizeFile(f *importer.File) bool {
	if f.Name() == projectFile { // recognized only to report a missing manifest
		return f.IsExplicit() || filepath.Dir(f.AbsPath) == f.RootPath
	}
	head := bytes.TrimSpace(f.Head())
	headContains := func(text string) bool { return bytes.Contains(head, []byte(text)) }
	key := findFirstKey(head)
	switch {
	case key != "" && headContains(versionKey), key == "child_map", key == "parent_map":
		return true
	case isTopLevelKey(key) && headContains(`"unique_id"`) && (headContains(`"resource_type"`) || headContains(`"stats"`) || headContains(`"thread_id"`)):
		return true // with its keys in another order, the metadata can come late
	}
	// A corrupt artifact may be recognizable only by its file name.
	base, isJSON := strings.CutSuffix(f.Name(), ".json")
	return isJSON && slices.Contains(artifactNames[:], base) && !bytes.HasPrefix(head, []byte("[")) &&
		(key == "" || isTopLevelKey(key)) && !json.Valid(head)
}

// findFirstKey returns the first key of a JSON object, or "".
func findFirstKey(head []byte) string {
	rest, isObject := bytes.CutPrefix(head, []byte("{"))
	rest, quoted := bytes.CutPrefix(bytes.TrimSpace(rest), []byte(`"`))
	if key, _, closed := bytes.Cut(rest, []byte(`"`)); isObject && quoted && closed {
		return string(key)
	}
	return ""
}

func isTopLevelKey(key string) bool {
	switch key {
	case "metadata", "macros", "docs", "disabled", "selectors", "group_map", "results", "errors", "args", "elapsed_time":
		return true
	}
	return isResourceSection(key)
}

// isProbableManifest distinguishes a manifest from the other artifacts by its head, or else by its file name.
func isProbableManifest(f *importer.File) bool {
	if _, rest, found := bytes.Cut(f.Head(), []byte(versionKey)); found {
		if quoted := bytes.SplitN(rest, []byte(`"`), 3); len(quoted) == 3 {
			return bytes.Contains(quoted[1], []byte("manifest"))
		}
	}
	key := findFirstKey(bytes.TrimSpace(f.Head()))
	return strings.Contains(f.Name(), "manifest") || key == "child_map" || key == "parent_map" ||
		bytes.Contains(f.Head(), []byte(`"resource_type"`))
}

// groupFiles puts each manifest in a batch with the other artifacts in its directory. Artifacts without a manifest come
// last, one per batch, so that they can be matched to a stored source.
func groupFiles(files []*importer.File) [][]*importer.File {
	var batches, standalone, projects [][]*importer.File
	var reports []*importer.File
	batchesByDirectory := map[string][]int{}
	for _, f := range files {
		switch directory := filepath.Dir(f.AbsPath); {
		case f.Name() == projectFile:
			projects = append(projects, []*importer.File{f})
		case isProbableManifest(f):
			batchesByDirectory[directory] = append(batchesByDirectory[directory], len(batches))
			batches = append(batches, []*importer.File{f})
		default:
			reports = append(reports, f)
		}
	}
	for _, f := range reports {
		siblingBatches := batchesByDirectory[filepath.Dir(f.AbsPath)]
		if len(siblingBatches) > 1 {
			siblingBatches = slices.DeleteFunc(slices.Clone(siblingBatches), func(i int) bool { return getNameVariant(batches[i][0]) != getNameVariant(f) })
		}
		if len(siblingBatches) == 1 {
			batches[siblingBatches[0]] = append(batches[siblingBatches[0]], f)
		} else {
			standalone = append(standalone, []*importer.File{f})
		}
	}
	projects = slices.DeleteFunc(projects, func(project []*importer.File) bool {
		directory := filepath.Dir(project[0].AbsPath) + string(filepath.Separator)
		return slices.ContainsFunc(batches, func(batch []*importer.File) bool { return strings.HasPrefix(batch[0].AbsPath, directory) })
	})
	return slices.Concat(batches, standalone, projects)
}

// getNameVariant returns the file name without the artifact's kind, which is equal for prod_manifest.json and
// prod_catalog.json.
func getNameVariant(f *importer.File) string {
	name := f.Name()
	for _, word := range artifactNames {
		name = strings.Replace(name, word, "", 1)
	}
	return name
}

// isIgnoredPath reports whether path is a dbt project's source code, or an auxiliary file that dbt writes next to its
// artifacts.
func isIgnoredPath(path string) bool {
	hasSibling := func(names ...string) bool {
		return slices.ContainsFunc(names, func(name string) bool {
			_, err := os.Stat(filepath.Join(filepath.Dir(path), name))
			return err == nil
		})
	}
	switch filepath.Base(path) {
	case "dbt_packages", "dbt_modules", "dbt_internal_packages", "partial_parse.msgpack", "graph.gpickle":
		return true
	case "compiled", "run", "generic_tests", "graph_summary.json", "semantic_manifest.json", "perf_info.json", "index.html", "static_index.html":
		if hasSibling("manifest.json", "manifest.json.gz", "run_results.json", "partial_parse.msgpack", filepath.Join("..", projectFile)) {
			return true
		}
	case "profiles.yml", "packages.yml", "package-lock.yml", "dependencies.yml", "selectors.yml":
		return hasSibling(projectFile)
	}
	return isCodeDirectory(path)
}

// isCodeDirectory reports whether path is a directory in which the nearest enclosing dbt project keeps models, seeds, macros
// or logs.
func isCodeDirectory(path string) bool {
	if info, err := os.Stat(path); err != nil || !info.IsDir() {
		return false
	}
	path, _ = filepath.Abs(path) // fails only without a working directory, and then Stat would have failed
	for inner, directory := path, filepath.Dir(path); directory != inner; inner, directory = directory, filepath.Dir(directory) {
		if settings, err := os.ReadFile(filepath.Join(directory, projectFile)); err == nil {
			return slices.ContainsFunc(listCodeDirectories(settings), func(code string) bool { return filepath.Join(directory, code) == path })
		}
	}
	return false
}

func listCodeDirectories(projectSettings []byte) []string {
	var settings map[string]any
	_ = yaml.Unmarshal(projectSettings, &settings) // dbt reports an invalid project file; the defaults apply here
	var directories []string
	for _, setting := range [...][2]string{
		{"model-paths", "models"}, {"seed-paths", "seeds"}, {"test-paths", "tests"}, {"analysis-paths", "analyses"},
		{"macro-paths", "macros"}, {"snapshot-paths", "snapshots"}, {"function-paths", "functions"},
		{"log-path", "logs"}, {"packages-install-path", "dbt_packages"},
	} {
		declared, isList := settings[setting[0]].([]any)
		if !isList {
			declared = []any{settings[setting[0]]}
		}
		for _, value := range declared {
			directory, _ := value.(string)
			directories = append(directories, cmp.Or(directory, setting[1]))
		}
	}
	return directories
}
