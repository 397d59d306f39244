// Package resultscreen shows the result of an analysis as tabs of rows with a detail pane. The incident and governance
// screens are built on it.
package resultscreen
