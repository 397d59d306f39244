package build

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"riffle/importer/format/propgraph"
	"riffle/model"
)

// importerKeywords are the ID prefixes and relation names that the importer interprets. The SQL either applies the same
// mapping or rejects the row.
type importerKeywords struct {
	prefixes             map[model.Kind][]string // the empty kind lists the prefixes that only the importer can handle
	Rels, ConfiguredRels []string
}

func newImporterKeywords(settings propgraph.Settings) importerKeywords {
	mapping := propgraph.NewMapping(settings)
	v := importerKeywords{prefixes: map[model.Kind][]string{}}
	v.Rels, v.ConfiguredRels = mapping.ListKnownRelationships()
	for _, label := range mapping.ListKnownLabels() {
		class := mapping.ClassifyLabels(label)
		if class.Kind == model.KindFile {
			class.Kind = ""
		}
		v.prefixes[class.Kind] = append(v.prefixes[class.Kind], label)
	}
	return v
}

// BuildKindExpression returns a SQL expression for the node kind that the text before the first colon in column
// denotes.
func (k importerKeywords) BuildKindExpression(column string) string {
	prefix := fmt.Sprintf("substring_index(%s, ':', 1)", column)
	key := fmt.Sprintf("replace(%s, '_', '')", prefix)
	var allPrefixes []string
	var cases strings.Builder
	for _, kind := range slices.Sorted(maps.Keys(k.prefixes)) {
		allPrefixes = append(allPrefixes, k.prefixes[kind]...)
		if kind != "" {
			fmt.Fprintf(&cases, "\n    WHEN %s IN %s THEN %s", key, quoteLiteralList(k.prefixes[kind]), quoteLiteral(string(kind)))
		}
	}
	return fmt.Sprintf("CASE\n    WHEN %s NOT IN %s THEN %s%s\n    ELSE '' END", key, quoteLiteralList(allPrefixes), prefix, &cases)
}
