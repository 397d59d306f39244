// Package diff compares two catalogs, detects breaking changes and measures their downstream impact.
// It returns data; diffreport formats it.
package diff
