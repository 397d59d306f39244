// Package faults holds only tests. They inject faults into a store: killed writers, full and read-only disks, several accounts,
// corrupt files, and upgrades. .ci/faults runs them with more iterations.
package faults
