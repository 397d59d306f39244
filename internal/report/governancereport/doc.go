// Package governancereport renders the governance analyses: rule checks, stale nodes and single points of failure.
package governancereport
