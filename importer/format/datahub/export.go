package datahub

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/valyala/fastjson"

	"riffle/importer"
	"riffle/model"
)

// exportState holds the entities of one file, after all of its changes are applied.
type exportState struct {
	file            *importer.File
	builder         model.Builder
	entities        map[urn]*entity
	orderedEntities []*entity // in order of first appearance
	reportedAspects map[string]bool
	lookupParser    fastjson.Parser

	instancesByPlatform map[string][]string // the platform instances of each platform
	dbtSiblings         map[urn]urn         // the warehouse table that each dbt dataset represents
	nodesByURN          map[urn]*model.Node
}

type entity struct {
	urn        urn
	line       int
	aspects    []*aspect
	timeSeries []*aspectChange
	isRemoved  bool
}

type aspect struct {
	name    string
	body    string
	patches []*aspectChange // not yet applied
}

func newExportState(file *importer.File) *exportState {
	return &exportState{file: file, entities: map[urn]*entity{}, reportedAspects: map[string]bool{},
		instancesByPlatform: map[string][]string{}, dbtSiblings: map[urn]urn{}, nodesByURN: map[urn]*model.Node{}}
}

func (s *exportState) addSkip(line int, reason, text string) {
	s.builder.AddSkip(model.Skip{Location: s.file.FormatLocation(line), Reason: reason, Text: text})
}

func (s *exportState) applyChange(c *aspectChange) {
	if c.errorMessage != "" {
		s.addSkip(c.Line, "not a valid record", c.errorMessage)
		return
	}
	e := s.entities[c.urn]
	if e == nil {
		e = &entity{urn: c.urn, line: c.Line}
		s.entities[c.urn], s.orderedEntities = e, append(s.orderedEntities, e)
	}
	e.isRemoved = false
	switch old := e.findAspect(c.aspect); {
	case c.changeType == "DELETE" && (c.aspect == "" || strings.HasSuffix(c.aspect, "key")):
		*e = entity{urn: c.urn, line: c.Line, isRemoved: true}
	case c.changeType == "DELETE":
		e.aspects = slices.DeleteFunc(e.aspects, func(a *aspect) bool { return a == old })
	case c.body == "":
		if kind, _ := mapEntityKind(c.urn); kind != "" && !isRedundantAspect(c.aspect) && !s.reportedAspects[c.aspect] {
			s.reportedAspects[c.aspect] = true
			s.addSkip(c.Line, "an aspect that riffle does not read, here and wherever it recurs", c.aspect)
		}
	case isTimeSeriesAspect(c.aspect):
		e.timeSeries = append(e.timeSeries, c)
	case old == nil && c.changeType == "PATCH":
		e.aspects = append(e.aspects, &aspect{c.aspect, "{}", []*aspectChange{c}})
	case old == nil:
		e.aspects = append(e.aspects, &aspect{name: c.aspect, body: c.body})
	case c.changeType == "PATCH":
		old.patches = append(old.patches, c)
	case c.changeType != "CREATE" && c.changeType != "CREATE_ENTITY": // those never overwrite
		old.body, old.patches = c.body, nil
	}
}

func (e *entity) findAspect(name string) *aspect {
	if e != nil {
		for _, a := range e.aspects {
			if a.name == name {
				return a
			}
		}
	}
	return nil
}

// parseAspect returns an aspect of any entity, or nil. It is valid until the next call.
func (s *exportState) parseAspect(entityURN urn, name string) *fastjson.Value {
	a := s.entities[entityURN].findAspect(name)
	if a == nil {
		return nil
	}
	v, _ := s.lookupParser.Parse(a.body) // cannot fail: it was parsed when it was read
	return v
}

func (s *exportState) writeEntities(ctx context.Context) error {
	for _, e := range s.orderedEntities {
		for _, a := range e.aspects {
			s.applyPatches(a)
		}
		e.isRemoved = e.isRemoved || s.parseAspect(e.urn, "status").GetBool("removed")
		s.addPlatformInstance(e.urn)
	}
	for _, e := range s.orderedEntities {
		s.findDBTSibling(e)
	}
	var parser fastjson.Parser
	for _, e := range s.orderedEntities {
		if err := ctx.Err(); err != nil {
			return err
		}
		s.writeEntity(e, &parser)
	}
	s.separateEnvironments()
	for _, name := range slices.Sorted(maps.Keys(s.nodesByURN)) {
		if n := s.nodesByURN[name]; n != nil {
			keepNewestRuns(n)
			s.builder.AddNode(n)
		}
	}
	return nil
}

func (s *exportState) writeEntity(e *entity, parser *fastjson.Parser) {
	if e.isRemoved {
		s.addSkip(e.line, "deleted in DataHub", string(e.urn))
		return
	}
	switch kind, isAuxiliary := mapEntityKind(e.urn); {
	case e.urn.parseEntityType() == "assertion":
		s.writeAssertion(e, parser)
	case e.urn.parseEntityType() == "dataProcessInstance":
		s.writeRun(e, parser)
	case kind == "" && !isAuxiliary:
		s.addSkip(e.line, "a type of entity that riffle does not show", string(e.urn))
	}
	n := s.ensureNode(e.urn)
	if n == nil {
		return
	}
	n.Priority = model.PriorityDescription
	// Editable aspects come last, so that manual edits overwrite ingested values.
	slices.SortFunc(e.aspects, func(a, b *aspect) int {
		key := func(a *aspect) string {
			if strings.Contains(a.name, "editable") {
				return "~" + a.name
			}
			return a.name
		}
		return cmp.Compare(key(a), key(b))
	})
	for _, a := range e.aspects {
		if readAspect := findAspectReader(a.name); readAspect != nil {
			v, _ := parser.Parse(a.body) // cannot fail: it was parsed when it was read
			readAspect(entityReader{s, n, e.urn}, v)
		}
	}
	entityReader{s, n, e.urn}.readTimeSeries(e.timeSeries, parser)
}
