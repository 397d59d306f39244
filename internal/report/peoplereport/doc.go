// Package peoplereport builds and renders the reports about people: home pages, alerts, recommendations, the pages of
// persons and teams, and company metrics.
package peoplereport
