package openlineage

import (
	"bytes"
	"cmp"
	"hash/maphash"
	"slices"
	"strconv"
	"strings"

	"github.com/valyala/fastjson"

	"riffle/importer"
	"riffle/model"
	"riffle/model/redact"
)

// The keys of entityState.Facets that the code looks up. Most are facet names from the specification.
const (
	declaredFacetKey   = "declared" // lineage declared outside any run
	parentFacetKey     = "parent"
	symlinksFacetKey   = "symlinks"
	dataSourceFacetKey = "dataSource"
	jobTypeFacetKey    = "jobType"
	tasksFacetKey      = "airflow"
	taskStateFacetKey  = "airflowState"
)

// facetData holds the fields that riffle stores from one facet. It is empty for a deleted facet.
type facetData struct {
	EventTime   timestamp        `json:"at"`
	Description string           `json:"description,omitempty"`
	Columns     []model.Column   `json:"columns,omitempty"`
	Props       []storedProp     `json:"props,omitempty"`
	Tags        []string         `json:"tags,omitempty"`
	Owners      []string         `json:"owners,omitempty"`
	Tests       []model.DataTest `json:"tests,omitempty"`
	Unresolved  []string         `json:"unresolved,omitempty"`
	Text        string           `json:"text,omitempty"` // a data source's URI, a job's type or a task's state
	Links       []entityLink     `json:"links,omitempty"`
	Lineage     *eventLineage    `json:"shape,omitempty"`

	hash uint64 // of the facet's JSON; not stored
}

type storedProp struct {
	Key       string `json:"k"`
	Value     string `json:"v"`
	IsLiteral bool   `json:"n,omitempty"`
}

// entityLink is a relation to another job or dataset. An empty From or To means the entity that has the facet.
type entityLink struct {
	From entityRef `json:"from,omitempty"`
	Type string    `json:"type,omitempty"`
	To   entityRef `json:"to"`
}

func (f *facetData) setText(key, value string) {
	if value != "" {
		f.Props = append(f.Props, storedProp{Key: key, Value: value})
	}
}

func (f *facetData) setCount(key string, v *fastjson.Value) {
	if count, declared := importer.ParseCount(v); declared {
		f.Props = append(f.Props, storedProp{key, strconv.FormatInt(count, 10), true})
	}
}

// winsTieWith reports whether f replaces other, which has the same event time. The longer JSON encoding wins, then the
// greater one.
func (f *facetData) winsTieWith(other *facetData) bool {
	if f.hash != 0 && f.hash == other.hash {
		return false
	}
	f.redactSecrets()
	other.redactSecrets()
	current, incoming := marshalJSON(f), marshalJSON(other)
	return cmp.Or(len(current)-len(incoming), bytes.Compare(current, incoming)) > 0
}

func (f *facetData) redactSecrets() {
	f.Description, f.Text = redact.URLs(f.Description), redact.URLs(f.Text)
	for i := range f.Props {
		f.Props[i].Value = redact.Text(f.Props[i].Value)
	}
	for i := range f.Columns {
		f.Columns[i].Description = redact.URLs(f.Columns[i].Description)
	}
}

// facetReader decodes one facet into f.
type facetReader func(f *facetData, facet *fastjson.Value)

// readFacets stores the facets for which findReader returns a reader, and ignores the others.
func (r *eventReader) readFacets(t *entityState, facets *fastjson.Object, eventTime timestamp, findReader func(name []byte) facetReader) {
	facets.Visit(func(name []byte, facet *fastjson.Value) {
		read := findReader(name)
		if read == nil || facet.Type() != fastjson.TypeObject {
			return
		}
		old := t.Facets[string(name)]
		if old != nil && old.EventTime > eventTime {
			return
		}
		r.scratchBuffer = facet.MarshalTo(r.scratchBuffer[:0])
		hash := maphash.Bytes(hashSeed, r.scratchBuffer)
		if old != nil && old.hash == hash {
			old.EventTime = eventTime
			return
		}
		f := newFacetData(facet, eventTime, read)
		f.hash = hash
		t.setFacet(string(name), f)
	})
}

func newFacetData(facet *fastjson.Value, eventTime timestamp, read facetReader) *facetData {
	f := &facetData{EventTime: eventTime}
	if !facet.GetBool("_deleted") {
		read(f, facet)
	}
	return f
}

func (r *eventReader) readDataset(v *fastjson.Value, job entityRef, h eventHeader) *entityState {
	t, eventTime := r.lookupEntity(datasetPrefix, v), h.eventTime
	for _, group := range [...]string{"facets", "inputFacets", "outputFacets"} {
		facets := v.Get(group)
		if facets == nil {
			continue
		}
		r.readFacets(t, facets.GetObject(), eventTime, findDatasetFacetReader)
		// Several jobs may test one dataset, and each replaces only its own results.
		if facet := getObject(facets, "dataQualityAssertions"); facet != nil {
			t.setFacet("assertions "+string(job), newFacetData(facet, eventTime, readAssertions))
		}
	}
	// A run that has not succeeded reports zeros.
	if facet := getObject(v, "outputFacets", "outputStatistics"); facet != nil && h.eventType == "COMPLETE" {
		f := &facetData{EventTime: eventTime}
		f.setCount("rows_written", facet.Get("rowCount"))
		f.setCount("bytes_written", facet.Get("size"))
		if change := getLifecycleChange(v); change == "CREATE" || change == "OVERWRITE" { // only then do the statistics cover the entire dataset
			f.Props = nil
			readSize(f, facet)
		}
		t.setFacet("outputStatistics", f)
	}
	return t
}

func findSharedFacetReader(name []byte) facetReader {
	switch string(name) {
	case "documentation":
		return func(f *facetData, v *fastjson.Value) { f.Description = getText(v, "description") }
	case "ownership":
		return func(f *facetData, v *fastjson.Value) {
			for _, owner := range v.GetArray("owners") {
				f.addOwners(getText(owner, "name"), getText(owner, "type"))
			}
		}
	case "tags":
		return readTags
	}
	return nil
}

func findDatasetFacetReader(name []byte) facetReader {
	switch string(name) {
	case "schema":
		return func(f *facetData, v *fastjson.Value) { f.Columns = appendColumns(nil, "", v) }
	case dataSourceFacetKey:
		return func(f *facetData, v *fastjson.Value) {
			f.Text, _, _ = strings.Cut(redact.URLs(getText(v, "uri")), "?")
		}
	case symlinksFacetKey:
		return func(f *facetData, v *fastjson.Value) {
			for _, other := range v.GetArray("identifiers") {
				if hasQualifiedName(other) {
					f.Links = append(f.Links, entityLink{Type: strings.ToUpper(getText(other, "type")), To: parseRef(datasetPrefix, other)})
				}
			}
		}
	case "dataQualityMetrics":
		return readSize
	case "storage":
		return func(f *facetData, v *fastjson.Value) {
			f.setText(model.PropFormat, getText(v, "fileFormat"))
			f.setText("storage", getText(v, "storageLayer"))
		}
	case "datasetType":
		return func(f *facetData, v *fastjson.Value) {
			f.setText(model.PropType, strings.ToLower(getText(v, "datasetType")))
		}
	}
	return findSharedFacetReader(name)
}

func findJobFacetReader(name []byte) facetReader {
	switch string(name) {
	case "sql":
		return func(f *facetData, v *fastjson.Value) { f.setText(model.PropSQL, getText(v, "query")) }
	case "sourceCodeLocation":
		return func(f *facetData, v *fastjson.Value) {
			f.setText("code", cmp.Or(getText(v, "url"), getText(v, "repoUrl")))
		}
	case jobTypeFacetKey:
		return func(f *facetData, v *fastjson.Value) {
			f.Text = strings.ToUpper(getText(v, "jobType"))
			f.setText("integration", strings.ToLower(getText(v, "integration")))
			f.setText(model.PropType, strings.ToLower(f.Text))
		}
	case tasksFacetKey:
		return readTasks
	}
	return findSharedFacetReader(name)
}

func parseRef(prefix byte, v *fastjson.Value) entityRef {
	return newRef(prefix, getText(v, "namespace"), getText(v, "name"))
}

func readSize(f *facetData, v *fastjson.Value) {
	f.setCount(model.PropRows, v.Get("rowCount"))
	f.setCount(model.PropBytes, cmp.Or(v.Get("bytes"), v.Get("size")))
	f.setCount(model.PropFiles, v.Get("fileCount"))
}

// appendColumns lists nested fields under their dotted paths.
func appendColumns(columns []model.Column, prefix string, parent *fastjson.Value) []model.Column {
	for _, field := range parent.GetArray("fields") {
		if name := getText(field, "name"); name != "" {
			columns = append(columns, model.Column{Name: prefix + name, Type: getText(field, "type"), Description: getText(field, "description")})
			columns = appendColumns(columns, prefix+name+".", field)
		}
	}
	return columns
}

func readTags(f *facetData, v *fastjson.Value) {
	for _, item := range v.GetArray("tags") {
		tag, value := getText(item, "key"), getText(item, "value")
		if value != "" && value != tag && !strings.EqualFold(value, "true") {
			tag = redact.Text(tag + "=" + value)
		}
		if field := getText(item, "field"); tag != "" && field != "" {
			f.Columns = append(f.Columns, model.Column{Name: field, Tags: []string{tag}})
		} else if tag != "" {
			f.Tags = append(f.Tags, tag)
		}
	}
}

// addOwners takes a name, or Airflow's list of them. Airflow masks a name that is also a secret as ***.
func (f *facetData) addOwners(names, role string) {
	for name := range strings.SplitSeq(names, ",") {
		kind := model.KindUser
		name = strings.TrimPrefix(importer.ExtractEmailAddress(strings.TrimSpace(name)), "urn:li:")
		if prefix, rest, found := strings.Cut(name, ":"); found {
			role, name = strings.TrimPrefix(prefix, "corp"), rest // DataHub's corpuser and corpGroup
		}
		name = strings.TrimLeft(strings.TrimSpace(name), "@")
		words := strings.FieldsFunc(strings.ToLower(role+" "+name), func(r rune) bool { return strings.ContainsRune(" _-", r) })
		if !strings.Contains(name, "@") && (slices.Contains(words, "team") || slices.Contains(words, "group")) {
			kind = model.KindGroup
		}
		if name != "" && !strings.Contains(name, "***") {
			f.Owners = append(f.Owners, string(model.NewID(kind, name)))
		}
	}
}
