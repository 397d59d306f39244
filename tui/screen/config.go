package screen

import (
	"riffle/internal/analysis/diff"
	"riffle/internal/analysis/governance"
	"riffle/internal/analysis/governance/rules"
	"riffle/internal/catalog"
)

// GenerationHistory lists and opens a store's generations.
type GenerationHistory interface {
	ListGenerations() ([]catalog.Generation, error)
	diff.GenerationOpener
}

// Config is the part of a session's options that screens read.
type Config struct {
	// History gives access to the store's earlier generations. It may be nil.
	History GenerationHistory
	// User is the login, email or ID of the session's user.
	User string
	// ShouldRecordViews counts each opened page and each query as a view.
	ShouldRecordViews bool
	// StaleSettings says when a table counts as unused, and what storage costs.
	StaleSettings governance.StaleSettings
	// RuleSettings holds the severities, exceptions and thresholds of the rules.
	RuleSettings rules.Settings
	// Databases gives queries and jobs their databases. It may be nil.
	Databases *DatabaseServices
	// Getenv reads the environment of the user's terminal.
	Getenv func(string) string
	// IsLocal is true if the user is at this machine, and so may use its clipboard, files, editor and job control.
	IsLocal bool
}
