package openlineage

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"riffle/model"
)

// dataset is one dataset under all the names that events gave it.
type dataset struct {
	nodeIdentity
	tableLifecycle
	refs        []entityRef
	sameAs      []model.ID
	facets      []namedFacet
	formerNames []string // its names before it was renamed
	hasEdges    bool     // it is an endpoint of an edge

	mergedInto *dataset // the union-find parent, set when a symlink joins two datasets
}

type namedFacet struct {
	*facetData
	name string
}

func (d *dataset) findRoot() *dataset {
	for d.mergedInto != nil {
		d = d.mergedInto
	}
	return d
}

// removedAt returns when the dataset was last dropped or renamed.
func (d *dataset) removedAt() timestamp {
	return slices.Max(append(slices.Collect(maps.Values(d.RenamedTo)), d.DroppedAt))
}

func (d *dataset) isRemoved() bool { return d.removedAt() != 0 && d.removedAt() >= d.SeenAt }

// datasetIndex determines which refs in an eventState denote the same dataset.
type datasetIndex struct {
	tableRefs  map[entityRef]bool   // the refs that a symlink declares to be tables
	sourceURIs map[entityRef]string // the data source URI for a namespace that is only a label, keyed by dataset and by namespace
	byRef      map[entityRef]*dataset
	byID       map[model.ID]*dataset
}

func newDatasetIndex(l *eventState, names []entityRef) *datasetIndex {
	x := &datasetIndex{tableRefs: map[entityRef]bool{}, sourceURIs: map[entityRef]string{}, byRef: map[entityRef]*dataset{}, byID: map[model.ID]*dataset{}}
	for _, name := range names {
		x.addNamingHints(name, l.Entities[name])
	}
	for _, name := range names {
		for _, other := range listSymlinks(l.Entities[name]) {
			x.unionDatasets(x.findDataset(name), x.findDataset(other.To))
		}
	}
	for _, name := range names {
		d, t := x.findDataset(name), l.Entities[name]
		d.mergeLifecycle(t.tableLifecycle)
		d.facets = appendFacets(d.facets, t)
	}
	for _, d := range x.listDatasets() {
		// A table that is renamed may keep its path, and is then one dataset under both names.
		maps.DeleteFunc(d.RenamedTo, func(to entityRef, _ timestamp) bool { return x.findDataset(to) == d })
	}
	return x
}

func appendFacets(facets []namedFacet, t *entityState) []namedFacet {
	for _, name := range slices.Sorted(maps.Keys(t.Facets)) {
		facets = append(facets, namedFacet{t.Facets[name], name})
	}
	return facets
}

func listSymlinks(t *entityState) []entityLink {
	if f := t.Facets[symlinksFacetKey]; f != nil {
		return f.Links
	}
	return nil
}

func (di *datasetIndex) addNamingHints(name entityRef, t *entityState) {
	for _, other := range listSymlinks(t) {
		di.tableRefs[other.To] = di.tableRefs[other.To] || other.Type == "TABLE"
	}
	namespace, _ := name.splitName()
	if f := t.Facets[dataSourceFacetKey]; f != nil && parseAddress(namespace).isLabel() {
		if a := parseAddress(f.Text); a.isURI && !a.isStorage() {
			di.sourceURIs[name] = f.Text
			if known, seen := di.sourceURIs[entityRef(namespace)]; !seen {
				di.sourceURIs[entityRef(namespace)] = f.Text
			} else if known != f.Text {
				di.sourceURIs[entityRef(namespace)] = "" // the namespace's datasets have different URIs
			}
		}
	}
}

func (di *datasetIndex) findDataset(name entityRef) *dataset {
	if di.byRef[name] == nil {
		resolvedRef := name
		namespace, rest := name.splitName()
		if uri := cmp.Or(di.sourceURIs[name], di.sourceURIs[entityRef(namespace)]); uri != "" {
			resolvedRef = newRef(datasetPrefix, uri, rest)
		}
		identity := identifyDataset(resolvedRef, di.tableRefs[name])
		if di.byID[identity.id] == nil {
			di.byID[identity.id] = &dataset{nodeIdentity: identity}
		}
		di.byRef[name] = di.byID[identity.id]
		d := di.byRef[name].findRoot()
		d.refs = append(d.refs, name)
	}
	return di.byRef[name].findRoot()
}

// unionDatasets merges two datasets. The result has the identity of the table, if one of them is a table.
func (di *datasetIndex) unionDatasets(a, b *dataset) {
	if a == b {
		return
	}
	if isTable := b.id.Kind() == model.KindTable; isTable != (a.id.Kind() == model.KindTable) && isTable || a.id.Kind() == b.id.Kind() && b.id < a.id {
		a, b = b, a
	}
	b.mergedInto, a.refs, a.sameAs = a, append(a.refs, b.refs...), append(append(a.sameAs, b.id), b.sameAs...)
}

func (di *datasetIndex) listDatasets() []*dataset {
	var all []*dataset
	for _, id := range slices.Sorted(maps.Keys(di.byID)) {
		if d := di.byID[id]; d.mergedInto == nil {
			all = append(all, d)
		}
	}
	return all
}

// followRenames returns the dataset that d, read or written at eventTime, has since been renamed to, and whether that still
// exists. A reader stays with a name that is in use again, because it will read that name next. A writer's output follows
// the rename.
func (di *datasetIndex) followRenames(d *dataset, eventTime timestamp, written bool) (current *dataset, exists bool) {
	for wasRenamed := false; ; wasRenamed = true {
		isRemoved := d.isRemoved()
		if !written && !isRemoved {
			return d, true
		}
		isLater := func(t timestamp) bool { return t > eventTime || t == eventTime && isRemoved && !wasRenamed }
		next, renamedAt := entityRef(""), timestamp(0)
		for to, t := range d.RenamedTo {
			if isLater(t) && (renamedAt == 0 || t < renamedAt || t == renamedAt && to < next) {
				next, renamedAt = to, t
			}
		}
		if dropped := isLater(d.DroppedAt) && (renamedAt == 0 || d.DroppedAt < renamedAt); dropped || next == "" {
			return d, !dropped
		}
		d, eventTime = di.findDataset(next), renamedAt
	}
}

// listAliases returns the dataset's names as they appear in events.
func (d *dataset) listAliases() []string {
	aliases := slices.Clone(d.formerNames)
	for _, name := range d.refs {
		namespace, rest := name.splitName()
		aliases = append(aliases, strings.TrimSuffix(namespace, "/")+"/"+strings.TrimPrefix(rest, "/"))
	}
	slices.Sort(aliases)
	return slices.Compact(aliases)
}
