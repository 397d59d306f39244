package model

import (
	"slices"
	"strings"
)

// Kind is the type of a node, such as table or dashboard. Any string is allowed.
type Kind string

// The kinds that have built-in behavior.
const (
	KindTable      Kind = "table"
	KindSchema     Kind = "schema"
	KindFile       Kind = "file"
	KindTopic      Kind = "topic"
	KindJob        Kind = "job"
	KindWorkflow   Kind = "workflow"
	KindChart      Kind = "chart"
	KindDashboard  Kind = "dashboard"
	KindWorkbook   Kind = "workbook"
	KindMetric     Kind = "metric"
	KindExperiment Kind = "experiment"
	KindPost       Kind = "post"
	KindProduct    Kind = "product"
	KindUser       Kind = "user"
	KindGroup      Kind = "group"
)

// KindReference is the kind of an ID that refers to the single node matching some text; see NewReferenceID. Its source
// declares it with PriorityDeleted, so it appears in a graph only as a member of that node.
const KindReference Kind = "reference"

// KnownKinds lists the kinds that have built-in behavior.
var KnownKinds = []Kind{KindTable, KindSchema, KindFile, KindTopic, KindJob, KindWorkflow, KindChart, KindDashboard, KindWorkbook, KindMetric, KindExperiment, KindPost, KindProduct, KindUser, KindGroup}

// IsKnown reports whether k is in KnownKinds.
func (k Kind) IsKnown() bool { return slices.Contains(KnownKinds, k) }

// DisplayName returns the singular noun that users see for the kind.
func (k Kind) DisplayName() string {
	switch k {
	case KindUser:
		return "person"
	case KindGroup:
		return "team"
	}
	return strings.ReplaceAll(string(k), "_", " ")
}

// MatchesName reports whether word, in lower case, is the kind or its display name, in the singular or the plural.
func (k Kind) MatchesName(word string) bool {
	return word == string(k) || word == Pluralize(string(k)) || word == k.DisplayName() || word == Pluralize(k.DisplayName())
}

// Pluralize returns the plural of an English noun.
func Pluralize(noun string) string {
	switch {
	case noun == "person":
		return "people"
	case strings.HasSuffix(noun, "sis"):
		return strings.TrimSuffix(noun, "is") + "es"
	case strings.HasSuffix(noun, "s"), strings.HasSuffix(noun, "x"), strings.HasSuffix(noun, "ch"), strings.HasSuffix(noun, "sh"):
		return noun + "es"
	case len(noun) > 1 && strings.HasSuffix(noun, "y") && !strings.ContainsAny(noun[len(noun)-2:], "aeiou"):
		return strings.TrimSuffix(noun, "y") + "ies"
	}
	return noun + "s"
}
