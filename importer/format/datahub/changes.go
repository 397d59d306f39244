package datahub

import (
	"cmp"
	"strings"

	"github.com/valyala/fastjson"

	"riffle/importer"
)

// aspectChange is one record's change to one aspect of an entity.
type aspectChange struct {
	importer.Position
	urn          urn
	aspect       string // in lower case
	changeType   string // in upper case
	body         string // JSON; empty for an aspect that riffle does not read
	errorMessage string // why the record cannot be read
}

// changeReader collects changes, to be applied in the file's order.
type changeReader struct {
	changes            []*aspectChange
	lastObservedMillis int64 // the newest timestamp in any record, in milliseconds
	valueParser        fastjson.Parser
	scratchBuffer      []byte
}

func (r *changeReader) readRecord(record *fastjson.Value, position importer.Position) {
	r.lastObservedMillis = max(r.lastObservedMillis, getNumber(record, "systemMetadata", "lastObserved"))
	if snapshot := record.GetObject("proposedSnapshot"); snapshot != nil {
		snapshot.Visit(func(_ []byte, entity *fastjson.Value) { r.readSnapshot(entity, position) })
		return
	}
	c := &aspectChange{Position: position, urn: urn(getText(record, "entityUrn")), aspect: strings.ToLower(getText(record, "aspectName")), changeType: strings.ToUpper(getText(record, "changeType"))}
	body := cmp.Or(record.Get("aspect", "json"), record.Get("aspect", "value"))
	if body != nil && body.Type() == fastjson.TypeString {
		var err error
		body, err = r.valueParser.ParseBytes(body.GetStringBytes())
		if err != nil {
			c.errorMessage = "in its aspect's value: " + importer.WrapJSONError(err).Error()
		}
	} else if body == nil && c.changeType != "DELETE" {
		c.errorMessage = `it has neither a "proposedSnapshot" nor an "aspect"`
	}
	r.addChange(c, body)
}

func (r *changeReader) readSnapshot(entity *fastjson.Value, position importer.Position) {
	subject := urn(getText(entity, "urn"))
	r.addChange(&aspectChange{Position: position, urn: subject, aspect: "key"}, nil)
	for _, aspect := range entity.GetArray("aspects") {
		aspect.GetObject().Visit(func(class []byte, body *fastjson.Value) {
			name := strings.ToLower(string(class))
			r.addChange(&aspectChange{Position: position, urn: subject, aspect: name[strings.LastIndexByte(name, '.')+1:]}, body)
		})
	}
}

func (r *changeReader) addChange(c *aspectChange, body *fastjson.Value) {
	if c.errorMessage == "" && c.urn.parseEntityType() == "" {
		c.errorMessage = "it names no entity by a URN"
	}
	if body != nil && isSupportedAspect(c.aspect) {
		body.Del("platformSchema") // the bulk of a schema, and a repeat of its fields
		body.Del("fieldProfiles")
		r.lastObservedMillis = max(r.lastObservedMillis, getNumber(body, "timestampMillis"))
		r.scratchBuffer = body.MarshalTo(r.scratchBuffer[:0])
		c.body = string(r.scratchBuffer)
	}
	r.changes = append(r.changes, c)
}

func isSupportedAspect(aspect string) bool {
	return findAspectReader(aspect) != nil || isTimeSeriesAspect(aspect) || isLookupAspect(aspect)
}

// isTimeSeriesAspect reports whether an aspect's records accumulate over time. Those of other aspects replace each other.
func isTimeSeriesAspect(aspect string) bool {
	switch aspect {
	case "datasetusagestatistics", "dashboardusagestatistics", "chartusagestatistics", "datasetprofile", "operation",
		"assertionrunevent", "dataprocessinstancerunevent":
		return true
	}
	return false
}

// isLookupAspect reports whether an aspect is read only to resolve names or to describe other entities.
func isLookupAspect(aspect string) bool {
	switch aspect {
	case "status", "siblings", "dataplatforminstance", "assertioninfo", "queryproperties", "tagproperties", "glossaryterminfo", "domainproperties",
		"dataprocessinstancerelationships", "dataprocessinstanceinput", "dataprocessinstanceoutput":
		return true
	}
	return false
}

// isRedundantAspect reports whether an aspect only repeats others, or serves DataHub's own pages.
func isRedundantAspect(aspect string) bool {
	switch aspect {
	case "browsepaths", "browsepathsv2", "embed", "querysubjects", "queryusagestatistics", "dataprocessinstanceproperties", "corpuserstatus":
		return true
	}
	return strings.HasSuffix(aspect, "key")
}
