package openlineage

import (
	"cmp"
	"errors"
	"fmt"
	"hash/maphash"
	"strings"
	"time"

	"github.com/valyala/fastjson"

	"riffle/importer"
	"riffle/model"
	"riffle/model/redact"
)

// eventHeader holds the required fields of an event.
type eventHeader struct {
	eventTime        timestamp
	eventType, runID string
	job, dataset     *fastjson.Value // one of them is set
}

func readHeader(v *fastjson.Value, now time.Time) (eventHeader, error) {
	h := eventHeader{eventType: strings.ToUpper(getText(v, "eventType")), runID: getText(v, "run", "runId"), job: getObject(v, "job"), dataset: getObject(v, "dataset")}
	var err error
	h.eventTime, err = readTime(getText(v, "eventTime"), now)
	if err != nil {
		return h, err
	}
	switch {
	case h.job == nil && h.dataset == nil:
		return h, errors.New(`it has neither a "job" nor a "dataset"`)
	case !hasQualifiedName(cmp.Or(h.job, h.dataset)):
		return h, errors.New(`its job or dataset needs a "namespace" and a "name"`)
	case h.job != nil && getObject(v, "run") != nil && h.runID == "":
		return h, errors.New(`its run has no "runId"`)
	}
	switch h.eventType {
	case "", "START", "RUNNING", "COMPLETE", "ABORT", "FAIL", "OTHER":
	default:
		return h, fmt.Errorf(`"eventType" is %.40q, not START, RUNNING, COMPLETE, ABORT, FAIL or OTHER`, h.eventType)
	}
	for _, key := range [...]string{"inputs", "outputs"} {
		if list := v.Get(key); list != nil && list.Type() != fastjson.TypeArray && list.Type() != fastjson.TypeNull {
			return h, fmt.Errorf("%q is not a list", key)
		}
		for i, dataset := range v.GetArray(key) {
			if !hasQualifiedName(dataset) {
				return h, fmt.Errorf(`%s[%d] needs a "namespace" and a "name"`, key, i)
			}
		}
	}
	return h, nil
}

// readTime parses an eventTime. It rejects a time far in the future, which would expire all real runs of its job.
func readTime(text string, now time.Time) (timestamp, error) {
	if text == "" {
		return 0, errors.New(`it has no "eventTime"`)
	}
	eventTime, err := importer.ParseTime(text)
	if err != nil {
		return 0, fmt.Errorf(`"eventTime": %w`, err)
	}
	if eventTime.Unix() < 0 || eventTime.Year() > 2200 || !now.IsZero() && eventTime.Sub(now) > time.Duration(incompleteRunTimeout) {
		return 0, fmt.Errorf(`"eventTime" is %s, which is before 1970 or more than a year ahead`, text)
	}
	return max(1, timestamp(eventTime.UnixNano())), nil
}

func hasQualifiedName(v *fastjson.Value) bool {
	namespace := v.Get("namespace")
	return namespace != nil && namespace.Type() == fastjson.TypeString && len(v.GetStringBytes("name")) > 0
}

func getText(v *fastjson.Value, keys ...string) string { return string(v.GetStringBytes(keys...)) }

// getObject returns the object at the keys, or nil for anything else.
func getObject(v *fastjson.Value, keys ...string) *fastjson.Value {
	v = v.Get(keys...)
	if v == nil || v.Type() != fastjson.TypeObject {
		return nil
	}
	return v
}

// eventReader accumulates events in an eventState. Most events repeat the facets and lineage of their job's previous run, so
// it identifies those by a hash and does not decode them again.
type eventReader struct {
	*eventState
	now time.Time

	refCache      map[string]entityRef
	lineageCache  map[uint64]*eventLineage
	scratchBuffer []byte
	keyBuffer     []byte
}

var hashSeed = maphash.MakeSeed()

func newEventReader(now time.Time) *eventReader {
	return &eventReader{eventState: newEventState(), now: now, refCache: map[string]entityRef{}, lineageCache: map[uint64]*eventLineage{}}
}

func (r *eventReader) internRef(prefix byte, v *fastjson.Value) entityRef {
	r.keyBuffer = appendName(append(r.keyBuffer[:0], prefix), v)
	name, known := r.refCache[string(r.keyBuffer)]
	if !known {
		name = newRef(prefix, getText(v, "namespace"), getText(v, "name"))
		r.refCache[string(r.keyBuffer)] = name
	}
	return name
}

func appendName(buffer []byte, v *fastjson.Value) []byte {
	return append(append(append(buffer, v.GetStringBytes("namespace")...), refSeparator...), v.GetStringBytes("name")...)
}

// lookupEntity returns the job or dataset that v names, with one map lookup if it already exists.
func (r *eventReader) lookupEntity(prefix byte, v *fastjson.Value) *entityState {
	r.keyBuffer = appendName(append(r.keyBuffer[:0], prefix), v)
	if t := r.Entities[entityRef(r.keyBuffer)]; t != nil {
		return t
	}
	return r.ensureEntity(r.internRef(prefix, v))
}

// readEvent adds one event, or nothing if it returns an error.
func (r *eventReader) readEvent(v *fastjson.Value) error {
	h, err := readHeader(v, r.now)
	if err != nil {
		return err
	}
	r.LatestEventTime = max(r.LatestEventTime, h.eventTime)
	if h.job == nil {
		r.readDatasetEvent(h)
		return nil
	}
	name := r.internRef(jobPrefix, h.job)
	job, inputs, outputs := r.ensureEntity(name), v.GetArray("inputs"), v.GetArray("outputs")
	r.readFacets(job, h.job.GetObject("facets"), h.eventTime, findJobFacetReader)
	for _, list := range [...][]*fastjson.Value{inputs, outputs} {
		for _, dataset := range list {
			r.readDataset(dataset, name, h)
		}
	}
	s := r.internLineage(name, h.job.Get("facets", "lineage"), inputs, outputs)
	if h.runID != "" {
		if facets := v.Get("run", "facets"); facets != nil {
			r.readRunFacets(name, facets, h.eventTime)
		}
		run := readRun(v, h, s)
		job.ensureRun(h.runID).mergeRun(&run)
	} else if s != nil || v.Exists("inputs") || v.Exists("outputs") {
		job.setFacet(declaredFacetKey, &facetData{EventTime: h.eventTime, Lineage: s})
	}
	return nil
}

func (r *eventReader) readDatasetEvent(h eventHeader) {
	dataset := r.readDataset(h.dataset, "", h)
	s := r.internLineage("", nil, nil, []*fastjson.Value{h.dataset})
	r.updateLifecycles(s, h.eventTime, false)
	if facets := h.dataset.Get("facets"); facets.Exists("lineage") || facets.Exists("columnLineage") {
		dataset.setFacet(declaredFacetKey, &facetData{EventTime: h.eventTime, Lineage: s})
	}
}

func readRun(v *fastjson.Value, h eventHeader, s *eventLineage) runState {
	facets := v.Get("run", "facets")
	run := runState{Message: sanitizeMessage(cmp.Or(getText(facets, "errorMessage", "message"), getText(facets, "spark.exception", "message")))}
	switch h.eventType {
	case "START":
		run.StartedAt, run.Status = h.eventTime, model.StatusRunning
	case "RUNNING":
		run.ActiveAt, run.Status = h.eventTime, model.StatusRunning
	case "COMPLETE":
		run.EndedAt, run.Status = h.eventTime, model.StatusOK
	case "FAIL", "ABORT":
		run.EndedAt, run.Status = h.eventTime, model.StatusFailed
		if h.eventType == "ABORT" {
			run.Message = cmp.Or(run.Message, "Aborted")
		}
	case "OTHER":
		run.OtherEventAt = h.eventTime
	default:
		run.ActiveAt = h.eventTime
	}
	for _, output := range v.GetArray("outputs") {
		rows, _ := importer.ParseCount(output.Get("outputFacets", "outputStatistics", "rowCount"))
		run.RowCount += rows
	}
	if s != nil {
		run.lineages = []*eventLineage{s}
	}
	return run
}

// sanitizeMessage redacts and truncates an error message, which is often a complete stack trace.
func sanitizeMessage(text string) string {
	const maxMessageBytes = 1000
	text = strings.TrimSpace(redact.Text(text[:min(len(text), 8*maxMessageBytes)]))
	if len(text) > maxMessageBytes {
		return strings.ToValidUTF8(text[:maxMessageBytes], "") + "…"
	}
	return text
}
