package diff

import (
	"riffle/internal/analysis/incident"
	"riffle/internal/catalog"
)

// impactNodeBudget is the approximate total number of nodes that the impact analyses of one diff may visit. Without it, a
// diff in which every node changed would take quadratic time.
const impactNodeBudget = 3_000_000

// measureImpacts sets the Impact of each change in d, breaking changes first, until impactNodeBudget is exhausted.
func (m *nodeMatcher) measureImpacts(d *Diff) {
	budget := impactNodeBudget
	for _, group := range d.GroupChanges() {
		for _, change := range group.Changes {
			if len(change.impactRoots) == 0 {
				continue
			}
			c := m.newCatalog
			if change.usesOldCatalog {
				c = m.oldCatalog
			}
			if budget <= 0 {
				d.UnmeasuredCount++
				continue
			}
			change.Impact = new(incident.AnalyzeImpact(c, incident.ImpactRequest{BrokenRefs: change.impactRoots}).ComputeTotals())
			cost := 1 + change.Impact.NodeCount
			if catalog.IsColumn(change.impactRoots[0]) {
				cost *= 10 * len(change.impactRoots)
			}
			budget -= cost + c.Len()/1000
		}
	}
}
