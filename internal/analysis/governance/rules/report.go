package rules

import "slices"

// Report is the result of Check.
type Report struct {
	Outcomes         []RuleOutcome `json:"rules"` // highest severity first
	DisabledRules    []string      `json:"off"`
	FailOn           Severity      `json:"fail_on"`
	FixedCount       int           `json:"fixed,omitempty"`           // baseline entries that match no finding
	UnusedExceptions []string      `json:"idle_exceptions,omitempty"` // exceptions that match no finding
	Findings         []Finding     `json:"-"`                         // ordered as Outcomes, then by rank
}

// Status is the result of running one rule.
type Status string

// The statuses. A rule that had nothing to check has StatusNoData, not StatusPassed.
const (
	StatusPassed Status = "passed"
	StatusFailed Status = "failed"
	StatusNoData Status = "no data"
)

// RuleOutcome holds the status and counts of one rule.
type RuleOutcome struct {
	*Rule
	Status         Status `json:"status"`
	NoDataReason   string `json:"why,omitempty"` // set with StatusNoData
	CheckedCount   int    `json:"judged"`
	FindingCount   int    `json:"findings"`
	AcceptedCount  int    `json:"accepted,omitempty"` // findings that the baseline suppresses
	ExceptedCount  int    `json:"excepted,omitempty"`
	findingsOffset int
}

func (o *RuleOutcome) resolveStatus() {
	switch {
	case o.FindingCount > 0:
		o.Status, o.NoDataReason = StatusFailed, ""
	case o.NoDataReason != "":
		o.Status = StatusNoData
	case o.CheckedCount > 0:
		o.Status = StatusPassed
	default:
		o.Status, o.NoDataReason = StatusNoData, o.noDataReason
	}
}

// ListFindings returns the findings of o, which must be one of r.Outcomes.
func (r *Report) ListFindings(o RuleOutcome) []Finding {
	return r.Findings[o.findingsOffset : o.findingsOffset+o.FindingCount]
}

// IsFailure reports whether any finding is at least as severe as FailOn.
func (r *Report) IsFailure() bool {
	return slices.ContainsFunc(r.Outcomes, func(o RuleOutcome) bool { return o.FindingCount > 0 && o.Severity.ordinal() >= r.FailOn.ordinal() })
}

// ListRulesWithStatus returns the names of the rules whose outcome has status.
func (r *Report) ListRulesWithStatus(status Status) (names []string) {
	for _, outcome := range r.Outcomes {
		if outcome.Status == status {
			names = append(names, outcome.Name)
		}
	}
	return names
}
