package governancereport

import (
	"fmt"
	"strings"

	"riffle/internal/analysis/governance/rules"
	"riffle/internal/textformat"
)

// DescribeOutcome returns a rule's counts ("2 findings, 14 judged"), or the reason why it had no data.
func DescribeOutcome(outcome rules.RuleOutcome) string {
	if outcome.Status == rules.StatusNoData {
		return outcome.NoDataReason
	}
	var parts []string
	if outcome.FindingCount > 0 {
		parts = append(parts, textformat.FormatQuantity(outcome.FindingCount, "finding"))
	}
	if outcome.AcceptedCount > 0 {
		parts = append(parts, textformat.FormatCount(outcome.AcceptedCount)+" accepted")
	}
	if outcome.ExceptedCount > 0 {
		parts = append(parts, textformat.FormatCount(outcome.ExceptedCount)+" excepted")
	}
	return strings.Join(append(parts, textformat.FormatCount(outcome.CheckedCount)+" judged"), ", ")
}

// FormatCheckSummaryLine summarizes a check: "3 findings; 1 rule failed, 8 passed, 2 had no data".
func FormatCheckSummaryLine(checkReport *rules.Report) string {
	findings := textformat.FormatQuantity(len(checkReport.Findings), "finding")
	if len(checkReport.Findings) == 0 {
		findings = "no findings"
	}
	countRules := func(status rules.Status) int { return len(checkReport.ListRulesWithStatus(status)) }
	return fmt.Sprintf("%s; %s failed, %d passed, %d had no data",
		findings, textformat.FormatQuantity(countRules(rules.StatusFailed), "rule"), countRules(rules.StatusPassed), countRules(rules.StatusNoData))
}

// ListCheckCaveats describes, a sentence each, the findings that the baseline, exceptions and disabled rules suppress,
// and the baseline entries and exceptions that no longer match a finding.
func ListCheckCaveats(checkReport *rules.Report) (caveats []string) {
	acceptedCount, exceptedCount := 0, 0
	for _, outcome := range checkReport.Outcomes {
		acceptedCount += outcome.AcceptedCount
		exceptedCount += outcome.ExceptedCount
	}
	addCaveat := func(format string, findingCount int) {
		if findingCount > 0 {
			caveats = append(caveats, fmt.Sprintf(format, textformat.FormatQuantity(findingCount, "finding")))
		}
	}
	addCaveat("The baseline accepts %s.", acceptedCount)
	addCaveat("The baseline still lists %s that went away; write it again.", checkReport.FixedCount)
	addCaveat("Exceptions cover %s.", exceptedCount)
	for _, exception := range checkReport.UnusedExceptions {
		caveats = append(caveats, "The exception to "+exception+" covers no finding.")
	}
	if len(checkReport.DisabledRules) > 0 {
		caveats = append(caveats, "Turned off: "+strings.Join(checkReport.DisabledRules, ", ")+".")
	}
	return caveats
}
