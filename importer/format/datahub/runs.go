package datahub

import (
	"cmp"
	"strings"

	"github.com/valyala/fastjson"

	"riffle/importer"
	"riffle/model"
)

// parseResultStatus reads result.type. An event's own status of COMPLETE only says that it ended.
func parseResultStatus(event *fastjson.Value) model.Status {
	switch getText(event, "result", "type") {
	case "SUCCESS":
		return model.StatusOK
	case "FAILURE", "ERROR":
		return model.StatusFailed
	case "SKIPPED":
		return model.StatusSkipped
	case "UP_FOR_RETRY":
		return model.StatusRunning
	}
	return ""
}

// writeAssertion adds an assertion as a test to the dataset that it checks.
func (s *exportState) writeAssertion(e *entity, parser *fastjson.Parser) {
	info := s.parseAspect(e.urn, "assertioninfo")
	test := model.DataTest{ID: cmp.Or(getText(info, "customProperties", "dbt_unique_id"), string(e.urn))}
	var assertee urn
	var nativeType string
	info.GetObject().Visit(func(key []byte, v *fastjson.Value) {
		if declared := cmp.Or(getText(v, "dataset"), getText(v, "entity")); strings.HasSuffix(string(key), "Assertion") && declared != "" {
			assertee, nativeType = urn(declared), cmp.Or(getText(v, "nativeType"), getText(v, "type"), getText(v, "operator"))
			_, test.Column = urn(cmp.Or(getText(v, "fields", "0"), getText(v, "field"))).parseSchemaField()
			test.Column = cmp.Or(test.Column, getText(v, "fieldValuesAssertion", "field", "path"), getText(v, "fieldMetricAssertion", "field", "path"))
		}
	})
	test.Name = cmp.Or(getText(info, "description"), nativeType, strings.ToLower(getText(info, "type")), e.urn.decodeName())
	for _, c := range e.timeSeries {
		event, _ := parser.Parse(c.body) // cannot fail: it was parsed when it was read
		assertee = cmp.Or(assertee, urn(getText(event, "asserteeUrn")))
		if eventTime, status := convertMillis(getNumber(event, "timestampMillis")), parseResultStatus(event); status != "" && !eventTime.Before(test.ExecutedAt) {
			test.ExecutedAt, test.Status, test.FailureCount = eventTime, status, getNumber(event, "result", "unexpectedCount")
			test.Message = getText(event, "result", "nativeResults", "message")
			if status == model.StatusFailed && getText(event, "result", "nativeResults", "status") == "warn" {
				test.Status = model.StatusWarn
			}
		}
	}
	if n := s.ensureNode(assertee); n != nil {
		importer.EnsureDetails(n).Tests, n.Priority = append(importer.EnsureDetails(n).Tests, test), model.PriorityDescription
	} else {
		s.addSkip(e.line, "an assertion about nothing that is shown", string(e.urn))
	}
}

// writeRun adds a run to its job or flow or, where it has neither, to the datasets that it built.
func (s *exportState) writeRun(e *entity, parser *fastjson.Parser) {
	run := model.Run{ID: e.urn.decodeName()}
	for _, c := range e.timeSeries {
		event, _ := parser.Parse(c.body) // cannot fail: it was parsed when it was read
		switch eventTime := convertMillis(getNumber(event, "timestampMillis")); {
		case getText(event, "status") == "STARTED" && !eventTime.Before(run.StartedAt):
			run.StartedAt = eventTime
		case getText(event, "status") == "COMPLETE" && !eventTime.Before(run.EndedAt):
			run.EndedAt, run.Status = eventTime, parseResultStatus(event)
		}
	}
	parent := urn(getText(s.parseAspect(e.urn, "dataprocessinstancerelationships"), "parentTemplate"))
	inputs := getURNs(s.parseAspect(e.urn, "dataprocessinstanceinput"), "inputs", "inputEdges")
	outputs := getURNs(s.parseAspect(e.urn, "dataprocessinstanceoutput"), "outputs", "outputEdges")
	owners := outputs
	if job := s.ensureNode(parent); job != nil {
		owners = []urn{parent}
		if job.ID.Kind() == model.KindJob && s.entities[parent].findAspect("datajobinputoutput") == nil {
			entityReader{s, job, parent}.linkFrom(model.RelFeeds, inputs)
			entityReader{s, job, parent}.linkTo(model.RelFeeds, outputs)
		}
	}
	if run.LatestTime().IsZero() {
		return
	} else if run.EndedAt.IsZero() {
		run.Status = model.StatusRunning
	}
	for _, owner := range owners {
		if n := s.ensureNode(owner); n != nil {
			importer.EnsureDetails(n).Runs, n.Priority = append(importer.EnsureDetails(n).Runs, run), model.PriorityDescription
		}
	}
}

func keepNewestRuns(n *model.Node) {
	if n.Details != nil && len(n.Runs) > 0 {
		n.Runs = importer.RetainNewestRuns(n.Runs)
		n.Props.SetText(model.PropStatus, string(n.Runs[0].Status))
	}
}
