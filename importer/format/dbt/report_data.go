package dbt

import (
	"cmp"
	"slices"
	"strings"

	"riffle/importer"
	"riffle/model"
)

// reportData holds the statements that come from a project's catalog, run results and freshness checks.
type reportData struct {
	resourceIndex
	statementsByPart map[string]map[model.ID]*model.Node
	skips            []model.Skip
}

func newReportData(s resourceIndex) *reportData {
	return &reportData{resourceIndex: s, statementsByPart: map[string]map[model.ID]*model.Node{catalogPart: {}, resultsPart: {}, freshnessPart: {}}}
}

// restoreFrom copies the report statements of old for the nodes and tests that still exist.
func (d *reportData) restoreFrom(old *model.Source) {
	for localID := range uint32(old.IDs.Len()) {
		if _, exists := d.priorities[old.ID(localID)]; !exists {
			continue
		}
		for _, n := range old.DecodeStatements(localID) {
			if d.statementsByPart[n.Part] == nil {
				continue
			}
			d.statementsByPart[n.Part][n.ID] = &n
			if n.Details != nil {
				n.Tests = slices.DeleteFunc(n.Tests, func(test model.DataTest) bool {
					return !slices.ContainsFunc(d.nodesByUniqueID[test.ID], func(tested *model.Node) bool { return tested.ID == n.ID })
				})
			}
		}
	}
}

// addReport replaces the catalog, or adds results to those of earlier runs.
func (d *reportData) addReport(report *artifact) {
	if report.kind == resultsKind && !report.isExecution() {
		d.addSkip(report, skipNoRuns, report.command)
		return
	}
	if report.kind == catalogKind {
		clear(d.statementsByPart[catalogPart])
	}
	for i := range report.results {
		result := report.results[i]
		result.endedAt = cmp.Or(result.endedAt, report.generatedAt)
		nodes := d.nodesByUniqueID[result.uniqueID]
		if len(nodes) == 0 && !isHook(result.uniqueID) {
			d.addSkip(report, skipUnknownResource, result.uniqueID)
		}
		for _, n := range nodes {
			switch {
			case report.kind == catalogKind:
				d.addTable(n.ID, result.node)
			case report.kind == freshnessKind:
				addFreshness(d.ensureStatement(freshnessPart, n.ID), &result)
			case result.mapStatus() == "":
			case result.isTest():
				addTest(d.ensureStatement(resultsPart, n.ID), &result)
			default:
				addRun(d.ensureStatement(resultsPart, n.ID), &result, report.invocationID)
			}
		}
	}
}

func isHook(uniqueID string) bool { return strings.HasPrefix(uniqueID, "operation.") }

func (d *reportData) addSkip(report *artifact, reason, text string) {
	d.skips = append(d.skips, model.Skip{Location: report.file.FormatLocation(0), Reason: reason, Text: text})
}

func (d *reportData) ensureStatement(part string, id model.ID) *model.Node {
	n := d.statementsByPart[part][id]
	if n == nil {
		n = &model.Node{ID: id}
		d.statementsByPart[part][id] = n
	}
	n.Details = importer.EnsureDetails(n)
	return n
}

// addTable keeps the first entry about a table: a seed and a source may both have one.
func (d *reportData) addTable(id model.ID, n model.Node) {
	n.ID = id
	if d.statementsByPart[catalogPart][id] == nil {
		d.statementsByPart[catalogPart][id] = &n
	}
}

func addFreshness(n *model.Node, result *resourceResult) {
	if result.endedAt.Before(n.Freshness.CheckedAt) {
		return
	}
	n.UpdatedAt = cmp.Or(result.node.UpdatedAt, n.UpdatedAt)
	n.Freshness = model.Freshness{Status: result.mapStatus(), CheckedAt: result.endedAt}
	if n.Freshness.Status == "" {
		n.Freshness.Message = cmp.Or(result.message, "the freshness check could not run")
	}
}

func addTest(n *model.Node, result *resourceResult) {
	test := model.DataTest{ID: result.uniqueID, Status: result.mapStatus(), FailureCount: result.failureCount, ExecutedAt: result.endedAt}
	if test.Status != model.StatusOK {
		test.Message = result.message
	}
	index, known := slices.BinarySearchFunc(n.Tests, test, func(a, b model.DataTest) int { return cmp.Compare(a.ID, b.ID) })
	if !known {
		n.Tests = slices.Insert(n.Tests, index, test)
	} else if !test.ExecutedAt.Before(n.Tests[index].ExecutedAt) {
		n.Tests[index] = test
	}
}

func addRun(n *model.Node, result *resourceResult, invocation string) {
	run := model.Run{ID: invocation, Status: result.mapStatus(), StartedAt: result.startedAt, EndedAt: result.endedAt, RowCount: result.rowCount, Message: result.message}
	n.Runs = slices.DeleteFunc(n.Runs, func(old model.Run) bool {
		return old.ID == run.ID && (run.ID != "" || old.LatestTime().Equal(run.LatestTime()))
	})
	n.Runs = importer.RetainNewestRuns(slices.Insert(n.Runs, 0, run))
	if result.status == "success" || result.status == "warn" {
		n.UpdatedAt = maxTime(n.UpdatedAt, run.EndedAt)
	}
}

func (d *reportData) writeStatements(b *model.Builder) {
	for part, statements := range d.statementsByPart {
		for id, n := range statements {
			n.Part, n.Priority = part, min(d.priorities[id], model.PriorityDescription)
			if part == resultsPart && len(n.DetailsOrZero().Runs) > 0 {
				n.Props.SetText(model.PropStatus, string(n.Runs[0].Status))
			}
			b.AddNode(n)
		}
	}
	for _, skip := range d.skips {
		b.AddSkip(skip)
	}
}

// The reasons for skipping a report or one of its results.
const (
	skipNoRuns          = "dbt's results of compiling or generating docs are no runs"
	skipUnknownResource = "not in the dbt manifest"
	skipOtherTarget     = "a dbt artifact is about another target's tables than the manifest beside it"
)

func isReportSkip(reason string) bool {
	return reason == skipNoRuns || reason == skipUnknownResource || reason == skipOtherTarget
}
