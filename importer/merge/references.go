package merge

import (
	"cmp"
	"slices"
	"strings"
	"uuid"

	"riffle/model"
)

// matchRank ranks how a node matches a reference's text. Only the highest rank counts.
type matchRank uint8

const (
	matchSuffix matchRank = iota + 1
	matchName
	matchPageURL // a URL without its query string
	matchAlias
)

// referenceMatch is an ID of kind model.KindReference, with its best match so far.
type referenceMatch struct {
	id          uint32
	kind        model.Kind
	bestRank    matchRank
	target      uint32
	isAmbiguous bool
}

// referenceIndex finds references by normalized text.
type referenceIndex struct {
	references        []*referenceMatch
	byText            map[string][]*referenceMatch
	byPageURL         map[string][]*referenceMatch
	hasURLs, hasUUIDs bool // whether any text is a URL, or a version 5 UUID
}

// mergeReferences merges each reference with its unique best match. It runs on every merge, so usage finds its resource
// regardless of import order.
func (resolver *identityResolver) mergeReferences() []*referenceMatch {
	first, end := resolver.findKindRange(model.KindReference)
	if first == end {
		return nil
	}
	index := referenceIndex{byText: map[string][]*referenceMatch{}, byPageURL: map[string][]*referenceMatch{}}
	for id := first; id < end; id++ {
		if resolver.priorities[id] == model.PriorityDeleted && resolver.findRoot(id) == id {
			index.addReference(id, model.ID(resolver.ids.At(id)))
		}
	}
	var record model.Node
	for id := range uint32(resolver.ids.Len()) {
		if kind := model.ID(resolver.ids.At(id)).Kind(); resolver.priorities[id] != model.PriorityDeleted && kind != model.KindUser && kind != model.KindGroup {
			resolver.matchReferences(id, &index, &record)
		}
	}
	for _, r := range index.references {
		if r.bestRank > 0 && !r.isAmbiguous {
			resolver.union(r.id, r.target)
		}
	}
	return index.references
}

func (index *referenceIndex) addReference(id uint32, text model.ID) {
	kind, key := text.SplitReference()
	r := &referenceMatch{id: id, kind: kind}
	index.references, key = append(index.references, r), normalizeReference(key)
	index.byText[key] = append(index.byText[key], r)
	if page, _, found := strings.Cut(key, "?"); found {
		index.byPageURL[normalizeReference(page)] = append(index.byPageURL[normalizeReference(page)], r)
	}
	index.hasURLs = index.hasURLs || strings.Contains(key, "/")
	index.hasUUIDs = index.hasUUIDs || len(key) == len(uuid.Nil().String()) && key[14] == '5'
}

// normalizeReference normalizes a name or URL for comparison: it lowers the case and removes the scheme, quotes and a trailing
// slash.
func normalizeReference(text string) string {
	text = strings.TrimPrefix(strings.TrimPrefix(strings.ToLower(text), "https://"), "http://")
	return strings.TrimSuffix(strings.ReplaceAll(strings.ReplaceAll(text, `"`, ""), "\u00a0", " "), "/")
}

// matchReferences matches the names, aliases and URL of id against the references in index.
func (resolver *identityResolver) matchReferences(id uint32, index *referenceIndex, record *model.Node) {
	text := model.ID(resolver.ids.At(id))
	updateMatches := func(references []*referenceMatch, rank matchRank) {
		for _, r := range references {
			switch {
			case r.kind != "" && r.kind != text.Kind():
			case rank > r.bestRank:
				r.bestRank, r.target, r.isAmbiguous = rank, id, false
			case rank == r.bestRank && resolver.findRoot(r.target) != resolver.findRoot(id):
				r.isAmbiguous = true
			}
		}
	}
	matchByName := func(name string) {
		name = normalizeReference(name)
		updateMatches(index.byText[name], matchName)
		for found := text.Kind() == model.KindTable; found; {
			_, name, found = strings.Cut(name, ".")
			if found {
				updateMatches(index.byText[name], matchSuffix)
			}
		}
	}
	updateMatches(index.byText[normalizeReference(string(text))], matchAlias)
	matchByName(text.DefaultName())
	if index.hasUUIDs {
		updateMatches(index.byText[text.UUID().String()], matchAlias)
	}
	for _, m := range resolver.members.Row(id) {
		source := resolver.sources[m.SourceIndex]
		source.ForEachIdentity(m.LocalID, record, func() {
			if record.Name != "" && record.Name != text.Key() {
				matchByName(record.Name)
			}
			for _, alias := range record.Aliases {
				updateMatches(index.byText[normalizeReference(alias)], matchAlias)
			}
		})
		if !index.hasURLs {
			continue
		}
		for _, n := range source.DecodeStatements(m.LocalID) {
			if link := normalizeReference(n.Props.Text(model.PropURL)); link != "" {
				updateMatches(index.byText[link], matchAlias)
				updateMatches(index.byPageURL[link], matchPageURL)
			}
		}
	}
}

// UnmatchedResource is an ID that has usage in one source and matches no node in any other.
type UnmatchedResource struct {
	ID          model.ID
	IsAmbiguous bool // the ID is a reference that matches several nodes
}

// FindUnmatchedResources returns the resources with usage in source that would merge with no node in others.
func FindUnmatchedResources(source *model.Source, others []*model.Source, settings Settings) []UnmatchedResource {
	resolver := newIdentityResolver(append([]*model.Source{source}, others...))
	references := resolver.mergeIdentities(settings)
	known := model.NewNodeSet(resolver.ids.Len())
	for _, ids := range resolver.idNumbers[1:] {
		for _, id := range ids {
			if resolver.priorities[id] != model.PriorityDeleted {
				known.Add(resolver.findRoot(id))
			}
		}
	}
	var unmatched []UnmatchedResource
	for local, id := range resolver.idNumbers[0] {
		if source.Usage.RowLen(uint32(local)) > 0 && !known.Has(resolver.findRoot(id)) {
			position, found := slices.BinarySearchFunc(references, id, func(r *referenceMatch, id uint32) int { return cmp.Compare(r.id, id) })
			unmatched = append(unmatched, UnmatchedResource{model.ID(strings.Clone(resolver.ids.At(id))), found && references[position].isAmbiguous})
		}
	}
	return unmatched
}
