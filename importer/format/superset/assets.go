package superset

import (
	"bytes"
	"path/filepath"
	"slices"
	"strings"

	"riffle/importer"
)

// assetType is the type of a file in a bundle. Each type refers only to those before it.
type assetType uint8

const (
	noAsset assetType = iota
	metadataAsset
	databaseAsset
	datasetAsset
	chartAsset
	dashboardAsset
)

func (a assetType) String() string {
	return [...]string{"file", "metadata", "database", "dataset", "chart", "dashboard"}[a]
}

// detectAssetType detects the asset type from the top-level keys in head. If keys are sorted, the distinctive ones may lie
// beyond head, so some types have a second test.
func detectAssetType(head []byte) assetType {
	hasLinePrefix := func(line string) bool {
		return bytes.HasPrefix(head, []byte(line)) || bytes.Contains(head, []byte("\n"+line))
	}
	switch {
	case !isYAMLMap(head):
		return noAsset
	case hasLinePrefix("dashboard_title:"):
		return dashboardAsset
	case hasLinePrefix("slice_name:"), hasLinePrefix("dataset_uuid:") && hasLinePrefix("params:"):
		return chartAsset
	case hasLinePrefix("table_name:") && (hasLinePrefix("database_uuid:") || hasLinePrefix("main_dttm_col:")),
		hasLinePrefix("cache_timeout:") && hasLinePrefix("columns:") && bytes.Contains(head, []byte(" column_name:")):
		return datasetAsset
	case hasLinePrefix("sqlalchemy_uri:") && hasLinePrefix("database_name:"):
		return databaseAsset
	case len(head) < 1000 && hasLinePrefix("version:") && hasLinePrefix("timestamp:") && slices.ContainsFunc(
		[]string{"Dashboard", "Slice", "SqlaTable", "Database", "assets"}, func(kind string) bool { return hasLinePrefix("type: " + kind) }):
		return metadataAsset
	}
	return noAsset
}

// isYAMLMap reports whether head starts with a mapping key, unlike a document that only quotes a bundle.
func isYAMLMap(head []byte) bool {
	for line := range bytes.Lines(head) {
		line = bytes.TrimSpace(line)
		if len(line) > 0 && line[0] != '#' && string(line) != "---" {
			key, _, found := bytes.Cut(line, []byte(":"))
			return found && !bytes.ContainsAny(key, ` "{[<,`)
		}
	}
	return false
}

// locateInBundle returns the bundle directory that contains path, and the asset type that its subdirectory implies.
func locateInBundle(path string) (bundle string, kind assetType) {
	directory := filepath.Dir(path)
	for kind := databaseAsset; kind <= dashboardAsset; kind++ {
		if filepath.Base(directory) == kind.String()+"s" {
			return filepath.Dir(directory), kind
		}
	}
	if parent := filepath.Dir(directory); filepath.Base(parent) == "datasets" {
		return filepath.Dir(parent), datasetAsset
	}
	return directory, noAsset
}

func findBundleDirectory(f *importer.File) string {
	if detectAssetType(f.Head()) == metadataAsset {
		return f.Directory()
	}
	directory, _ := locateInBundle(f.AbsPath)
	return directory
}

// newCompanionFilter returns a predicate for unrecognized YAML files in the same bundles as files, so that a corrupt file fails
// the import instead of being omitted.
func newCompanionFilter(files []*importer.File) func(*importer.File) bool {
	bundles := map[string]bool{}
	for _, f := range files {
		directory, _ := locateInBundle(f.AbsPath)
		bundles[directory] = true
	}
	return func(other *importer.File) bool {
		directory, kind := locateInBundle(other.AbsPath)
		return kind != noAsset && bundles[directory] && strings.HasSuffix(other.Name(), ".yaml")
	}
}
