package incidentreport

import (
	"testing"

	"riffle/internal/analysis/incident"
)

func TestDescribeAffectedPeopleDistinguishesUnknownFromZero(t *testing.T) {
	for expected, totals := range map[string]incident.ImpactTotals{
		"no usage data, so people are unknown and the order is by rank": {},
		"no known person in 28 days":                                    {HasUsageData: true},
		"1 person":                                                      {HasUsageData: true, ConsumerCount: 1},
		"1,200 people in 2 teams":                                       {HasUsageData: true, ConsumerCount: 1200, TeamCount: 2},
	} {
		if got := DescribeAffectedPeople(totals); got != expected {
			t.Errorf("got %q, expected %q", got, expected)
		}
	}
}
