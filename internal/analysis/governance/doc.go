// Package governance finds stale nodes and single points of failure in a catalog, and runs the checks of package rules
// on it. It returns data; governancereport formats it.
package governance
