package openlineage

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"riffle/importer"
	"riffle/model"
	"riffle/model/redact"
)

const (
	oneDay = timestamp(24 * time.Hour)

	lineageWindow        = 30 * oneDay  // runs this long before a job's latest run still contribute edges
	incompleteRunTimeout = 365 * oneDay // how long to wait for a run's missing start or end event
)

// timestamp is a time in nanoseconds since 1970; zero is unknown.
type timestamp int64

func (t timestamp) toTime() time.Time {
	if t == 0 {
		return time.Time{}
	}
	return time.Unix(0, int64(t)).UTC()
}

// entityRef identifies a job or a dataset as events do: jobPrefix or datasetPrefix, the namespace, refSeparator and the
// name.
type entityRef string

const (
	jobPrefix, datasetPrefix = 'j', 'd'
	refSeparator             = "\x1f"
)

func newRef(prefix byte, namespace, name string) entityRef {
	return entityRef(string(prefix) + redact.URLs(namespace) + refSeparator + redact.URLs(name))
}

func (r entityRef) isJob() bool { return r != "" && r[0] == jobPrefix }

func (r entityRef) splitName() (namespace, name string) {
	namespace, name, _ = strings.Cut(string(r[min(1, len(r)):]), refSeparator)
	return namespace, name
}

// eventState is the accumulated state of all events read so far.
type eventState struct {
	LatestEventTime timestamp                  `json:"latest"`
	Entities        map[entityRef]*entityState `json:"things"`
}

// entityState is the accumulated state of one job or dataset.
type entityState struct {
	Facets map[string]*facetData `json:"facts,omitempty"` // the newest version of each facet
	Runs   map[string]*runState  `json:"runs,omitempty"`
	tableLifecycle
}

// tableLifecycle holds the latest time of each type of lifecycle change of a dataset.
type tableLifecycle struct {
	WrittenAt timestamp               `json:"written,omitempty"`
	SeenAt    timestamp               `json:"seen,omitempty"` // known to exist
	DroppedAt timestamp               `json:"dropped,omitempty"`
	RenamedTo map[entityRef]timestamp `json:"renamed,omitempty"` // by its new name
}

// runState is the accumulated state of one run's events.
type runState struct {
	StartedAt      timestamp    `json:"s,omitempty"`
	EndedAt        timestamp    `json:"e,omitempty"`
	ActiveAt       timestamp    `json:"a,omitempty"` // its last RUNNING event, or one with no type
	OtherEventAt   timestamp    `json:"n,omitempty"` // its last OTHER event
	Status         model.Status `json:"t,omitempty"`
	RowCount       int64        `json:"r,omitempty"`
	Message        string       `json:"m,omitempty"`
	LineageIndexes []int        `json:"l,omitempty"` // the stored form of lineages: indexes into storedState.Lineages

	lineages []*eventLineage
}

// lastEventTime returns the time of the run's newest event, except for OTHER events, which may follow its end.
func (r *runState) lastEventTime() timestamp { return max(r.StartedAt, r.EndedAt, r.ActiveAt) }

func (r *runState) mergeRun(other *runState) {
	if r.StartedAt == 0 || other.StartedAt != 0 && other.StartedAt < r.StartedAt {
		r.StartedAt = other.StartedAt
	}
	if other.EndedAt > r.EndedAt || other.EndedAt == r.EndedAt && (r.Status == "" || other.Status == model.StatusFailed) {
		r.EndedAt, r.Status = other.EndedAt, other.Status
	}
	r.ActiveAt, r.OtherEventAt = max(r.ActiveAt, other.ActiveAt), max(r.OtherEventAt, other.OtherEventAt)
	r.RowCount, r.Message = max(r.RowCount, other.RowCount), max(r.Message, other.Message)
	for _, s := range other.lineages {
		if !slices.Contains(r.lineages, s) {
			r.lineages = append(r.lineages, s)
		}
	}
}

// isIncomplete reports whether a late event could still change the run's effect: its end event, or the START event that
// lists the datasets of a successful run.
func (r *runState) isIncomplete() bool {
	return r.EndedAt == 0 || r.Status == model.StatusOK && r.StartedAt == 0 && len(r.lineages) == 0
}

func newEventState() *eventState { return &eventState{Entities: map[entityRef]*entityState{}} }

func (es *eventState) ensureEntity(name entityRef) *entityState {
	t := es.Entities[name]
	if t == nil {
		t = new(entityState)
		es.Entities[name] = t
	}
	return t
}

// mergeState merges other into the state. other must not be used afterwards.
func (es *eventState) mergeState(other *eventState) {
	es.LatestEventTime = max(es.LatestEventTime, other.LatestEventTime)
	for name, incoming := range other.Entities {
		current := es.Entities[name]
		if current == nil {
			es.Entities[name] = incoming
			continue
		}
		for facet, f := range incoming.Facets {
			current.setFacet(facet, f)
		}
		for id, r := range incoming.Runs {
			current.ensureRun(id).mergeRun(r)
		}
		current.mergeLifecycle(incoming.tableLifecycle)
	}
}

func (l *tableLifecycle) mergeLifecycle(other tableLifecycle) {
	l.WrittenAt, l.SeenAt, l.DroppedAt = max(l.WrittenAt, other.WrittenAt), max(l.SeenAt, other.SeenAt), max(l.DroppedAt, other.DroppedAt)
	for to, eventTime := range other.RenamedTo {
		if l.RenamedTo == nil {
			l.RenamedTo = map[entityRef]timestamp{}
		}
		l.RenamedTo[to] = max(l.RenamedTo[to], eventTime)
	}
}

func (s *entityState) ensureRun(id string) *runState {
	if s.Runs == nil {
		s.Runs = map[string]*runState{}
	}
	r := s.Runs[id]
	if r == nil {
		r = new(runState)
		s.Runs[id] = r
	}
	return r
}

// setFacet stores f unless a newer version of the facet exists. For equal event times, winsTieWith decides.
func (s *entityState) setFacet(facet string, f *facetData) {
	if s.Facets == nil {
		s.Facets = map[string]*facetData{}
	}
	if old := s.Facets[facet]; old == nil || f.EventTime > old.EventTime || f.EventTime == old.EventTime && f.winsTieWith(old) {
		s.Facets[facet] = f
	}
}

// sortRunIDs returns the ids of a job's runs, newest first.
func (s *entityState) sortRunIDs() []string {
	type timedRun struct {
		id        string
		eventTime timestamp
	}
	runs := make([]timedRun, 0, len(s.Runs))
	for id, r := range s.Runs {
		runs = append(runs, timedRun{id, r.lastEventTime()})
	}
	slices.SortFunc(runs, func(a, b timedRun) int { return cmp.Or(cmp.Compare(b.eventTime, a.eventTime), cmp.Compare(b.id, a.id)) })
	ids := make([]string, len(runs))
	for i, r := range runs {
		ids[i] = r.id
	}
	return ids
}

// updateLifecycles records the effect on its datasets of a successful run, or of an event outside any run.
func (es *eventState) updateLifecycles(s *eventLineage, eventTime timestamp, didWrite bool) {
	for _, name := range s.Inputs {
		es.ensureEntity(name).mergeLifecycle(tableLifecycle{SeenAt: eventTime})
	}
	for _, name := range s.Outputs {
		es.ensureEntity(name).mergeLifecycle(tableLifecycle{SeenAt: eventTime})
		if didWrite {
			es.ensureEntity(name).mergeLifecycle(tableLifecycle{WrittenAt: eventTime})
		}
	}
	for _, name := range s.Drops {
		es.ensureEntity(name).mergeLifecycle(tableLifecycle{DroppedAt: eventTime})
	}
	for _, rename := range s.Renames {
		es.ensureEntity(rename.From).mergeLifecycle(tableLifecycle{RenamedTo: map[entityRef]timestamp{rename.To: eventTime}})
		es.ensureEntity(rename.To).mergeLifecycle(tableLifecycle{SeenAt: eventTime})
	}
}

// applySuccessfulRuns updates the dataset lifecycles from the newest successful run with each lineage, which supersedes the
// older ones.
func (es *eventState) applySuccessfulRuns(runs []*runState) {
	lastSuccessTimes := map[*eventLineage]timestamp{}
	for _, r := range runs {
		for _, s := range r.lineages {
			if r.Status == model.StatusOK {
				lastSuccessTimes[s] = max(lastSuccessTimes[s], r.EndedAt)
			}
		}
	}
	for s, eventTime := range lastSuccessTimes {
		es.updateLifecycles(s, eventTime, true)
	}
}

// pruneRuns removes the runs that cannot affect the records, whatever events arrive later.
func (es *eventState) pruneRuns() {
	var pruned []*runState
	for _, job := range es.Entities {
		latest, successes := timestamp(0), 0
		for i, id := range job.sortRunIDs() {
			r := job.Runs[id]
			latest = max(latest, r.lastEventTime())
			age := latest - cmp.Or(r.lastEventTime(), r.OtherEventAt)
			if r.Status == model.StatusOK {
				// Keep two, because a late FAIL event can invalidate the last success.
				successes++
				if successes <= 2 {
					continue
				}
			}
			if i >= importer.MaxRetainedRuns && age > lineageWindow && (!r.isIncomplete() || age > incompleteRunTimeout) {
				pruned = append(pruned, r)
				delete(job.Runs, id)
			}
		}
	}
	es.applySuccessfulRuns(pruned)
}
