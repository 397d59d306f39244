// Package propgraph imports property graphs with arbitrary schemas: it maps labels to kinds, and relationship types to
// relations and their direction.
package propgraph

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"unicode"

	"riffle/importer"
	"riffle/importer/tabular"
	"riffle/model"
)

// Settings are the [graph] table of the configuration file. Map keys match regardless of case and punctuation.
type Settings struct {
	Labels        map[string]string `toml:"labels"`        // maps a label to a kind, or to "ignore"
	Relationships map[string]string `toml:"relationships"` // maps a type to a relation, optionally followed by "reversed", or to "ignore"
	Properties    []string          `toml:"properties"`    // additional text properties to keep; "*" keeps all
}

const ignoreSetting = "ignore"

// Mapping applies Settings on top of the defaults. It is not safe for concurrent use.
type Mapping struct {
	labels, relationships map[string]string
	properties            []string
	relationCache         map[string]relationRule
}

// NewMapping returns the mapping for the settings s.
func NewMapping(s Settings) *Mapping {
	normalizeKeys := func(entries map[string]string) map[string]string {
		normalized := map[string]string{}
		for _, word := range slices.Sorted(maps.Keys(entries)) {
			normalized[tabular.NormalizeKey(word)] = strings.ToLower(strings.TrimSpace(entries[word]))
		}
		return normalized
	}
	return &Mapping{normalizeKeys(s.Labels), normalizeKeys(s.Relationships), s.Properties, map[string]relationRule{}}
}

// LabelClass is the result of classifying a node's labels.
type LabelClass struct {
	Kind      model.Kind // empty if no label implies one
	Platform  model.Platform
	Tags      []string // the remaining labels
	IsIgnored bool
}

// ClassifyLabels derives a LabelClass from labels. Their order is ignored, since exports sort them.
func (m *Mapping) ClassifyLabels(labels ...string) LabelClass {
	var class LabelClass
	bestPriority, bestLabel, isView := 0, "", false
	for _, label := range slices.Sorted(slices.Values(labels)) {
		key := tabular.NormalizeKey(label)
		kind, priority := m.lookupKind(key)
		switch {
		case kind == ignoreSetting:
			return LabelClass{IsIgnored: true}
		case priority == 0 && isPlatformLabel(key):
			class.Platform = model.ParsePlatform(key)
			continue
		case priority == 0 && isGenericLabel(key):
			continue
		case priority == 0:
			kind, priority = model.Kind(toSnakeCase(label)), 1
			class.Tags = append(class.Tags, label)
		}
		if priority > bestPriority {
			class.Kind, bestPriority, bestLabel, isView = kind, priority, label, key == "view" && priority < configuredPriority
		}
	}
	class.Tags = slices.DeleteFunc(class.Tags, func(tag string) bool { return tag == bestLabel })
	if class.Kind == model.KindTable && bestPriority < configuredPriority && importer.IsBIPlatform(class.Platform) {
		class.Kind = importer.KindDataset
		if isView { // in a BI tool, a view is a chart
			class.Kind = model.KindChart
		}
	}
	return class
}

const configuredPriority = 4

var kindSynonyms = []struct {
	kind  model.Kind
	words []string
}{
	{model.KindTable, []string{"view", "materializedview", "dataset", "relation", "seed"}},
	{model.KindJob, []string{"task", "process", "script", "etl"}},
	{model.KindWorkflow, []string{"dag", "pipeline", "flow"}},
	{model.KindChart, []string{"slice", "worksheet", "sheet", "look", "visualization", "visualisation"}},
	{model.KindDashboard, []string{"report"}},
	{model.KindMetric, []string{"kpi", "measure"}},
	{model.KindPost, []string{"knowledgepost", "article"}},
	{model.KindProduct, []string{"dataproduct"}},
	{model.KindUser, []string{"person", "people", "employee"}},
	{model.KindGroup, []string{"team", "department"}},
}

// lookupKind returns the kind for a normalized label and its priority over other labels, which is zero if the label is
// unknown.
func (m *Mapping) lookupKind(key string) (model.Kind, int) {
	if kind := m.labels[key]; kind != "" {
		return model.Kind(cmp.Or(toSnakeCase(kind), "node")), configuredPriority
	}
	for _, word := range [...]string{key, strings.TrimSuffix(key, "s")} {
		if kind := model.Kind(word); kind.IsKnown() {
			return kind, 3
		}
		for _, entry := range kindSynonyms {
			if slices.Contains(entry.words, word) {
				return entry.kind, 2
			}
		}
	}
	return "", 0
}

var genericLabels = []string{"", "entity", "node", "vertex", "resource", "asset", "dataasset", "object", "thing", "org", "knowledge", "knowledgerepo"}

func isGenericLabel(key string) bool { return slices.Contains(genericLabels, key) }

var platformLabels = []string{
	"hive", "presto", "trino", "spark", "databricks", "athena", "glue", "snowflake", "bigquery", "redshift", "postgres", "postgresql",
	"mysql", "mariadb", "mssql", "sqlserver", "oracle", "clickhouse", "duckdb", "sqlite", "druid", "kafka", "s3", "hdfs", "airflow",
}

func isPlatformLabel(key string) bool {
	return importer.IsBIPlatform(model.Platform(key)) || slices.Contains(platformLabels, key)
}

// toSnakeCase converts TagClass, isPartOf and HAS-TYPE to tag_class, is_part_of and has_type.
func toSnakeCase(word string) string {
	var out strings.Builder
	hasSeparator, isAfterLower := false, false
	for _, r := range word {
		if !unicode.IsLetter(r) && !unicode.IsDigit(r) {
			hasSeparator = true
			continue
		}
		if out.Len() > 0 && (hasSeparator || isAfterLower && unicode.IsUpper(r)) {
			out.WriteByte('_')
		}
		out.WriteRune(unicode.ToLower(r))
		hasSeparator, isAfterLower = false, unicode.IsLower(r)
	}
	return out.String()
}

// IsKnownLabel reports whether a label has a kind, configured or by default.
func (m *Mapping) IsKnownLabel(label string) bool {
	_, priority := m.lookupKind(tabular.NormalizeKey(label))
	return priority > 0
}
