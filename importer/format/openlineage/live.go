package openlineage

import (
	"errors"
	"fmt"
	"time"
	"unicode/utf8"

	"github.com/valyala/fastjson"

	"riffle/importer"
	"riffle/model"
)

var parserPool fastjson.ParserPool

// DigestEvents reduces events to one line of JSON that contains everything that ApplyDigests needs, and no secrets. rejections has
// one entry for each event: its validation error, or nil. If every event is rejected, digest is nil.
func DigestEvents(events [][]byte, now time.Time) (digest []byte, rejections []error) {
	parser := parserPool.Get()
	defer parserPool.Put(parser)
	r, rejections := newEventReader(now), make([]error, len(events))
	for i, event := range events {
		if !utf8.Valid(event) {
			rejections[i] = errors.New("the event is not UTF-8 text")
		} else if v, err := parser.ParseBytes(event); err != nil {
			rejections[i] = importer.WrapJSONError(err)
		} else {
			rejections[i] = r.readEvent(v)
		}
	}
	if r.LatestEventTime == 0 {
		return nil, rejections
	}
	return r.marshalState(), rejections
}

// ApplyDigests returns the named source with digests added to the events of stored, which may be nil.
func ApplyDigests(name string, stored *model.Source, digests [][]byte) (*model.Source, error) {
	info := model.SourceInfo{Name: name}
	if stored != nil {
		info.Path = stored.Path
		if !stored.IsEventSource || stored.Format != FormatName {
			return nil, fmt.Errorf("the source %q does not hold OpenLineage events; import it under another name, and remove it", name)
		}
	}
	all, err := restoreState(stored)
	if err != nil {
		return nil, err
	}
	b := new(model.Builder)
	for _, digest := range digests {
		if part, err := unmarshalState(digest); err != nil {
			b.AddSkip(newInvalidEventSkip("a live event", err))
		} else {
			all.mergeState(part)
		}
	}
	return all.buildSource(info, b)
}
