package openlineage

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/klauspost/compress/zstd"

	"riffle/model"
	"riffle/model/flatdata"
)

// A source's state is the stateVersion line, followed by a storedState as JSON, compressed with zstd.
const (
	statePrefix  = "openlineage state "
	stateVersion = statePrefix + "1\n"
)

// storedState is the serialized form of an eventState. It lists each distinct lineage once, because most runs of a job share
// one.
type storedState struct {
	eventState
	Lineages []*eventLineage `json:"shapes"`
}

// restoreState returns the eventState of a stored source, or an empty one if it has none.
func restoreState(source *model.Source) (*eventState, error) {
	if source == nil || !bytes.HasPrefix(source.State.All(), []byte(statePrefix)) {
		return newEventState(), nil
	}
	compressed, known := bytes.CutPrefix(source.State.All(), []byte(stateVersion))
	if !known {
		return nil, fmt.Errorf("the source %q was written by a newer riffle; upgrade, or import under another --source", source.Name)
	}
	var stored *eventState
	text, err := zstd.DecodeTo(nil, compressed)
	if err == nil {
		stored, err = unmarshalState(text)
	}
	if err != nil {
		return nil, fmt.Errorf("the earlier events of the source %q cannot be read: %w", source.Name, err)
	}
	return stored, nil
}

func unmarshalState(text []byte) (*eventState, error) {
	stored := storedState{eventState: *newEventState()}
	if err := json.Unmarshal(text, &stored); err != nil {
		return nil, err
	}
	return &stored.eventState, stored.resolveLineageIndexes()
}

// resolveLineageIndexes converts each run's LineageIndexes to pointers. A state may come from an edited export, so every
// index and pointer is validated.
func (s *storedState) resolveLineageIndexes() error {
	errCorrupt := errors.New("the stored state is corrupt")
	if s.Entities == nil || slices.Contains(s.Lineages, nil) {
		return errCorrupt
	}
	for _, t := range s.Entities {
		if t == nil || slices.Contains(slices.Collect(maps.Values(t.Facets)), nil) {
			return errCorrupt
		}
		for _, r := range t.Runs {
			if r == nil || slices.ContainsFunc(r.LineageIndexes, func(i int) bool { return i < 0 || i >= len(s.Lineages) }) {
				return errCorrupt
			}
			for _, i := range r.LineageIndexes {
				r.lineages = append(r.lineages, s.Lineages[i])
			}
		}
	}
	return nil
}

// marshalState returns the state as JSON, without secrets. Equal states give equal bytes.
func (es *eventState) marshalState() []byte {
	stored := storedState{eventState: *es}
	byContent, byPointer := map[string]int{}, map[*eventLineage]int{}
	var lineages []*eventLineage
	for _, t := range es.Entities {
		for _, f := range t.Facets {
			f.redactSecrets()
		}
		for _, r := range t.Runs {
			for _, s := range r.lineages {
				if _, seen := byPointer[s]; !seen {
					byPointer[s], lineages = 0, append(lineages, s)
				}
			}
		}
	}
	contents := make([]string, len(lineages))
	for i, s := range lineages {
		contents[i] = string(marshalJSON(s))
		byContent[contents[i]] = 0
	}
	for i, content := range slices.Sorted(maps.Keys(byContent)) {
		byContent[content] = i
	}
	stored.Lineages = make([]*eventLineage, len(byContent))
	for i, s := range lineages {
		byPointer[s] = byContent[contents[i]]
		stored.Lineages[byPointer[s]] = s
	}
	for _, t := range es.Entities {
		for _, r := range t.Runs {
			r.LineageIndexes = r.LineageIndexes[:0]
			for _, s := range r.lineages {
				r.LineageIndexes = append(r.LineageIndexes, byPointer[s])
			}
			slices.Sort(r.LineageIndexes)
			r.LineageIndexes, r.lineages = slices.Compact(r.LineageIndexes), r.lineages[:0]
			for _, i := range r.LineageIndexes {
				r.lineages = append(r.lineages, stored.Lineages[i])
			}
		}
	}
	return marshalJSON(stored)
}

func marshalJSON[T any](value T) []byte {
	text, _ := json.Marshal(value) // cannot fail: the state has only strings, integers and times within range
	return text
}

// buildSource derives a source from the state, which must not be used afterwards.
func (es *eventState) buildSource(info model.SourceInfo, b *model.Builder) (*model.Source, error) {
	es.pruneRuns()
	state := zstd.EncodeTo([]byte(stateVersion), es.marshalState())
	newRecordWriter(es, b).writeRecords()
	info.Format, info.IsEventSource, info.SnapshotTime = FormatName, true, es.LatestEventTime.toTime()
	source, err := model.Finalize(info, b)
	if err == nil {
		source.State = flatdata.NewArray(state)
	}
	return source, err
}
