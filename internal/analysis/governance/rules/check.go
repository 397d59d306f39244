package rules

import (
	"cmp"
	"fmt"
	"slices"

	"riffle/model"
	"riffle/model/parallel"
)

// Request holds the parameters of Check.
type Request struct {
	Settings
	SelectedRules []string // names of the rules or groups to run; empty for all
}

// Check runs the rules that request selects on g, and omits the findings that baseline accepts. The flows callback
// returns the direct downstream flows of a column. It must group them by target node, with any unknown flow last in its
// group.
func Check(g *model.Graph, listFlows func(ColumnRef) []Flow, request Request, baseline Baseline) *Report {
	c := &ruleChecker{graph: g, Settings: request.withDefaults(), rules: ListRules()}
	report := &Report{FailOn: c.FailOn, DisabledRules: []string{}, Outcomes: []RuleOutcome{}}
	for i := range c.rules {
		rule := &c.rules[i]
		rule.Severity = cmp.Or(c.SeverityOverrides[rule.Name], c.SeverityOverrides[rule.Group], rule.Severity)
		if len(request.SelectedRules) > 0 && !slices.ContainsFunc(request.SelectedRules, rule.matchesName) {
			rule.Severity = SeverityOff
		} else if rule.Severity == SeverityOff {
			report.DisabledRules = append(report.DisabledRules, rule.Name)
		}
	}
	var scanners []*nodeScanner
	lineagePass, tracingPass := c.newPass(), c.newPass()
	parallel.Run(func() {
		scanners = c.scanNodes()
		tracingPass.tracePersonalData(scanners, listFlows)
	}, func() {
		lineagePass.checkProducts()
		lineagePass.checkCycles()
		lineagePass.checkIdentity()
	})
	passes := []*checkPass{lineagePass, tracingPass}
	for _, s := range scanners {
		passes = append(passes, s.checkPass)
	}
	c.mergePasses(report, passes, baseline)
	return report
}

// ruleChecker holds the read-only state that all passes share.
type ruleChecker struct {
	graph *model.Graph
	Settings
	rules []Rule
}

func (c *ruleChecker) isEnabled(rule ruleID) bool { return c.rules[rule].Severity != SeverityOff }

// checkPass accumulates the counts and findings of one goroutine, indexed by ruleID.
type checkPass struct {
	*ruleChecker
	checkedCounts       [ruleCount]int
	findings            [ruleCount][]Finding
	inconclusiveReasons [ruleCount]string // why a rule cannot pass even though its checkedCounts entry is positive
}

func (c *ruleChecker) newPass() *checkPass { return &checkPass{ruleChecker: c} }

// addFinding records a finding of rule on node n. The returned pointer is valid until the next call.
func (p *checkPass) addFinding(rule ruleID, n model.NodeIndex, format string, args ...any) *Finding {
	p.findings[rule] = append(p.findings[rule], Finding{Rule: &p.rules[rule], Node: n, RelatedNode: model.NoNode, Message: fmt.Sprintf(format, args...)})
	return &p.findings[rule][len(p.findings[rule])-1]
}

// addEdgeFinding records a finding on n, which is one end of the edge between from and to.
func (p *checkPass) addEdgeFinding(rule ruleID, n, from, to model.NodeIndex, format string, args ...any) {
	f := p.addFinding(rule, n, format, args...)
	f.RelatedNode, f.Path = from, newPath(from, to)
	if n == from {
		f.RelatedNode = to
	}
}

// mergePasses merges the results of passes into report, ordered by severity and then by rank. It counts but omits the
// findings that baseline or an exception suppresses.
func (c *ruleChecker) mergePasses(report *Report, passes []*checkPass, baseline Baseline) {
	matcher, accepted := c.newExceptionMatcher(), baseline.newMatcher(c.graph)
	order := make([]ruleID, ruleCount)
	for i := range order {
		order[i] = ruleID(i)
	}
	slices.SortStableFunc(order, func(a, b ruleID) int { return c.rules[b].Severity.ordinal() - c.rules[a].Severity.ordinal() })
	for _, rule := range order {
		if !c.isEnabled(rule) {
			continue
		}
		outcome, start := RuleOutcome{Rule: &c.rules[rule]}, len(report.Findings)
		for _, p := range passes {
			outcome.CheckedCount, outcome.NoDataReason = outcome.CheckedCount+p.checkedCounts[rule], cmp.Or(outcome.NoDataReason, p.inconclusiveReasons[rule])
			for _, f := range p.findings[rule] {
				switch {
				case accepted.matchFinding(f):
					outcome.AcceptedCount++
					matcher.matchFinding(f)
				case matcher.matchFinding(f):
					outcome.ExceptedCount++
				default:
					report.Findings = append(report.Findings, f)
				}
			}
		}
		slices.SortStableFunc(report.Findings[start:], func(a, b Finding) int {
			return cmp.Compare(c.graph.RankOrdinals.At(a.Node), c.graph.RankOrdinals.At(b.Node))
		})
		outcome.FindingCount, outcome.findingsOffset = len(report.Findings)-start, start
		outcome.resolveStatus()
		report.Outcomes = append(report.Outcomes, outcome)
	}
	wasChecked := func(name string) bool {
		return slices.ContainsFunc(report.Outcomes, func(o RuleOutcome) bool { return o.matchesName(name) && o.Status != StatusNoData })
	}
	report.FixedCount, report.UnusedExceptions = accepted.countUnmatched(wasChecked), matcher.listUnused(wasChecked)
}
