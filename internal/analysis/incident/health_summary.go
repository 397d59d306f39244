package incident

import (
	"riffle/internal/catalog"
	"riffle/model"
)

// OverallHealth summarizes the health of a node and everything upstream of it. Its values appear in JSON.
type OverallHealth string

// The values for when no node is known to be unhealthy. Any other value is a catalog.Health value, with upstreamPrefix
// if the unhealthy node is upstream.
const (
	OverallOK            OverallHealth = "ok"
	OverallPartlyChecked OverallHealth = "partly checked" // some nodes have no health information
	OverallUnknown       OverallHealth = "unknown"
	upstreamPrefix                     = "upstream "
)

// HealthSummary is the combined health of a node and everything upstream of it.
type HealthSummary struct {
	OverallHealth OverallHealth
	Status        model.Status // failed, warn or ok; empty unless it is known
	// Cause is the least healthy of those nodes, or nil if none is known to be unhealthy.
	Cause *RootCauseCandidate
	// CheckedCount counts the nodes that have a run, test or timestamp to assess; UncheckedCount those that need one and
	// have none.
	CheckedCount, UncheckedCount int
}

// SummarizeHealth assesses n and its upstream nodes as FindCauses does, and returns the worst result.
func SummarizeHealth(c *catalog.Catalog, n model.NodeIndex) HealthSummary {
	a := NewAncestorGraph(c, []model.NodeIndex{n})
	assessments := assessHealth(c, a)
	worst, checkedCount, uncheckedCount := 0, 0, 0
	for v, assessment := range assessments {
		if severityDelta := assessment.health.Severity() - assessments[worst].health.Severity(); severityDelta > 0 || severityDelta == 0 && worst > 0 {
			worst = v // a tie goes to the most distant vertex, unless n itself is among the tied
		}
		switch flags := c.Graph.Flags.At(a.Visits[v].Node); {
		case flags.HasAny(model.FlagUnresolved):
			uncheckedCount++
		case assessment.isChecked:
			checkedCount++
		case assessment.role != roleVirtual, a.Predecessors.RowLen(uint32(v)) == 0: // a view with inputs is as healthy as they are
			uncheckedCount++
		}
	}
	healthSummary := HealthSummary{CheckedCount: checkedCount, UncheckedCount: uncheckedCount}
	switch worstAssessment := assessments[worst]; {
	case worstAssessment.health != "":
		healthSummary.OverallHealth, healthSummary.Status = OverallHealth(worstAssessment.health), worstAssessment.health.Status()
		healthSummary.Cause = &RootCauseCandidate{Node: a.Visits[worst].Node, Health: worstAssessment.health, NewerInput: worstAssessment.newerInput}
		if worst > 0 {
			healthSummary.OverallHealth = upstreamPrefix + healthSummary.OverallHealth
		}
	case checkedCount == 0:
		healthSummary.OverallHealth = OverallUnknown
	case uncheckedCount > 0:
		healthSummary.OverallHealth = OverallPartlyChecked
	default:
		healthSummary.OverallHealth, healthSummary.Status = OverallOK, model.StatusOK
	}
	return healthSummary
}
