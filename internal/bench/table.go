//go:build unix

package main

import (
	"fmt"
	"time"

	"riffle/internal/bench/harness"
)

// budgetTable has three cells for each measurement: riffle's value, a peer's value, and whether the budget is met.
type budgetTable struct{ *harness.Table }

// addPeerComparison adds riffle's time and a peer's. The budget is met if the peer takes at least minRatio times as long.
func (t budgetTable) addPeerComparison(label string, elapsed time.Duration, peer string, peerSeconds, minRatio float64) {
	peerElapsed := time.Duration(peerSeconds * float64(time.Second))
	ratio := float64(peerElapsed) / float64(elapsed)
	t.AddCells(label, harness.FormatDuration(elapsed), fmt.Sprintf("%s %s, %.1f×", peer, harness.FormatDuration(peerElapsed), ratio), formatBudgetStatus(fmt.Sprintf("%g×", minRatio), ratio >= minRatio))
}

func (t budgetTable) addDurationBudget(label string, elapsed, limit time.Duration) {
	t.AddCells(label, harness.FormatDuration(elapsed), "", formatBudgetStatus(harness.FormatDuration(limit), elapsed <= limit))
}

func (t budgetTable) addMemoryBudget(label string, bytes, limit int64) {
	t.AddCells(label, fmt.Sprint(bytes/1e6, " MB"), "", formatBudgetStatus(fmt.Sprint(limit/1e6, " MB"), bytes <= limit))
}

func formatBudgetStatus(budget string, isMet bool) string {
	if isMet {
		return budget + ", met"
	}
	return budget + ", **missed**"
}
