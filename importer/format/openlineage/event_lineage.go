package openlineage

import (
	"cmp"
	"hash/maphash"
	"slices"
	"strings"

	"github.com/valyala/fastjson"

	"riffle/model"
)

// eventLineage is the lineage that one event declares.
type eventLineage struct {
	Inputs  []entityRef     `json:"in,omitempty"`
	Outputs []entityRef     `json:"out,omitempty"`
	Targets []lineageTarget `json:"targets,omitempty"`
	Drops   []entityRef     `json:"drops,omitempty"`
	Renames []entityLink    `json:"renames,omitempty"`
}

// lineageTarget is a dataset or job whose inputs the event lists.
type lineageTarget struct {
	To           entityRef   `json:"to"`
	Flows        []inputFlow `json:"flows,omitempty"`
	Fields       []string    `json:"fields,omitempty"` // the output columns that Flows cover
	IsExhaustive bool        `json:"exact,omitempty"`  // from the lineage facet: it has no other inputs
	// LacksTransformationTypes is true if the producer does not distinguish direct from indirect inputs, so it may omit columns
	// that only filter.
	LacksTransformationTypes bool `json:"unmarked,omitempty"`
}

type inputFlow struct {
	From            entityRef          `json:"from"`
	Columns         []model.ColumnPair `json:"columns,omitempty"`
	IndirectColumns []model.ColumnPair `json:"indirect,omitempty"`
}

func getLifecycleChange(dataset *fastjson.Value) string {
	return strings.ToUpper(getText(dataset, "facets", "lifecycleStateChange", "lifecycleStateChange"))
}

// internLineage returns an event's lineage, or nil if it has none. Events with equal lineage share one value.
func (r *eventReader) internLineage(job entityRef, lineage *fastjson.Value, inputs, outputs []*fastjson.Value) *eventLineage {
	if len(inputs)+len(outputs)+len(lineage.GetArray("entries")) == 0 {
		return nil
	}
	hashInput := r.scratchBuffer[:0]
	hashInput = append(hashInput, job...)
	if lineage != nil {
		hashInput = lineage.MarshalTo(hashInput)
	}
	for listIndex, list := range [...][]*fastjson.Value{inputs, outputs} {
		for _, dataset := range list {
			hashInput = appendName(append(hashInput, byte(listIndex)), dataset)
			dataset.GetObject("facets").Visit(func(name []byte, facet *fastjson.Value) {
				if string(name) == "columnLineage" || string(name) == "lineage" || string(name) == "lifecycleStateChange" {
					hashInput = facet.MarshalTo(append(hashInput, name...))
				}
			})
		}
	}
	r.scratchBuffer = hashInput
	hash := maphash.Bytes(hashSeed, hashInput)
	s := r.lineageCache[hash]
	if s == nil {
		s = r.readLineage(job, lineage, inputs, outputs)
		r.lineageCache[hash] = s
	}
	return s
}

func (r *eventReader) readLineage(job entityRef, lineage *fastjson.Value, inputs, outputs []*fastjson.Value) *eventLineage {
	s := new(eventLineage)
	for _, entry := range lineage.GetArray("entries") {
		if to := r.resolveEntityRef(entry, job); to != "" {
			s.Targets = append(s.Targets, r.readTarget(to, entry, job, true))
		}
	}
	for _, input := range inputs {
		if name := r.internRef(datasetPrefix, input); !r.readLifecycle(s, name, input) {
			s.Inputs = append(s.Inputs, name)
		}
	}
	for _, output := range outputs {
		name := r.internRef(datasetPrefix, output)
		if r.readLifecycle(s, name, output) {
			continue
		}
		s.Outputs = append(s.Outputs, name)
		if slices.ContainsFunc(s.Targets, func(t lineageTarget) bool { return t.To == name }) {
			continue // the lineage facet takes precedence
		}
		if facet := output.Get("facets", "lineage"); facet.Exists("inputs") || facet.Exists("fields") {
			s.Targets = append(s.Targets, r.readTarget(name, facet, job, true))
		} else if t := r.readTarget(name, output.Get("facets", "columnLineage"), job, false); len(t.Flows) > 0 {
			s.Targets = append(s.Targets, t)
		}
	}
	return s
}

// readLifecycle records a DROP or a RENAME, and reports whether it was a DROP.
func (r *eventReader) readLifecycle(s *eventLineage, name entityRef, dataset *fastjson.Value) bool {
	change := getLifecycleChange(dataset)
	if change == "DROP" {
		s.Drops = append(s.Drops, name)
	} else if before := dataset.Get("facets", "lifecycleStateChange", "previousIdentifier"); change == "RENAME" && hasQualifiedName(before) {
		s.Renames = append(s.Renames, entityLink{From: r.internRef(datasetPrefix, before), To: name})
	}
	return change == "DROP"
}

// resolveEntityRef returns the dataset or job that a lineage facet refers to, or "". A job without a name is eventJob.
func (r *eventReader) resolveEntityRef(v *fastjson.Value, eventJob entityRef) entityRef {
	switch isJob := strings.EqualFold(getText(v, "type"), "JOB"); {
	case isJob && hasQualifiedName(v):
		return r.internRef(jobPrefix, v)
	case isJob:
		return eventJob
	case hasQualifiedName(v):
		return r.internRef(datasetPrefix, v)
	}
	return ""
}

// readTarget reads a columnLineage facet or an entry of a lineage facet, which differ only in their keys.
func (r *eventReader) readTarget(to entityRef, facet *fastjson.Value, job entityRef, exact bool) lineageTarget {
	t := lineageTarget{To: to, IsExhaustive: exact}
	addInputs := func(inputs *fastjson.Value, column string) {
		for _, input := range inputs.GetArray() {
			if from := r.resolveEntityRef(input, job); from != "" {
				t.addInput(from, input, column)
			}
		}
	}
	addInputs(cmp.Or(facet.Get("inputs"), facet.Get("dataset")), "")
	facet.GetObject("fields").Visit(func(column []byte, field *fastjson.Value) {
		t.Fields = append(t.Fields, string(column))
		addInputs(cmp.Or(field.Get("inputFields"), field.Get("inputs")), string(column))
	})
	return t
}

// addInput records that input affects column, or every column if column is empty.
func (t *lineageTarget) addInput(from entityRef, input *fastjson.Value, column string) {
	index := slices.IndexFunc(t.Flows, func(f inputFlow) bool { return f.From == from })
	if index < 0 {
		index, t.Flows = len(t.Flows), append(t.Flows, inputFlow{From: from})
	}
	pair, steps := model.ColumnPair{From: getText(input, "field"), To: column}, input.GetArray("transformations")
	if pair.From == "" {
		return
	}
	isDirect := func(step *fastjson.Value) bool { return !strings.EqualFold(getText(step, "type"), "INDIRECT") }
	f := &t.Flows[index]
	if column != "" && (len(steps) == 0 || slices.ContainsFunc(steps, isDirect)) {
		f.Columns, t.LacksTransformationTypes = append(f.Columns, pair), t.LacksTransformationTypes || len(steps) == 0
	} else {
		f.IndirectColumns = append(f.IndirectColumns, pair)
	}
}
