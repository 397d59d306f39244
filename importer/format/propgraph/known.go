package propgraph

import (
	"maps"
	"slices"
	"strings"

	"riffle/importer"
	"riffle/model"
)

// ListKnownLabels returns, sorted, the normalized form of every label that has a built-in or configured meaning.
func (m *Mapping) ListKnownLabels() []string {
	labels := slices.Concat(slices.Collect(maps.Keys(m.labels)), genericLabels, platformLabels)
	for _, platform := range importer.BIPlatforms {
		labels = append(labels, string(platform))
	}
	for _, kind := range model.KnownKinds {
		labels = append(labels, string(kind), string(kind)+"s")
	}
	for _, entry := range kindSynonyms {
		for _, word := range entry.words {
			labels = append(labels, word, word+"s")
		}
	}
	slices.Sort(labels)
	return slices.Compact(labels)
}

// ListKnownRelationships returns the normalized relationship types that have a built-in meaning, and those that are configured.
func (m *Mapping) ListKnownRelationships() (builtIn, configured []string) {
	for _, entry := range listRelationSynonyms() {
		builtIn = append(builtIn, strings.Fields(entry.forwardNames+" "+entry.backwardNames)...)
	}
	return builtIn, slices.Sorted(maps.Keys(m.relationships))
}
