package model

import (
	"slices"
	"strings"
	"time"
)

// SourcePriority ranks how authoritative a statement about a node is. Where statements disagree, the lower value wins.
type SourcePriority int8

// The priorities, highest first.
const (
	PriorityNote        SourcePriority = iota - 1 // a user wrote it in a note
	PriorityDefinition                            // the source defines the entity
	PriorityDescription                           // the source has facts about an entity defined elsewhere
	PriorityMention                               // the source only refers to the entity
	PriorityDeleted                               // the source no longer has the entity, but keeps its past usage
)

// Node is one source's statement about an entity, or the merge of such statements. A source may have several statements
// about one ID.
type Node struct {
	ID          ID                         `json:"id"`
	Priority    SourcePriority             `json:"-"`
	Part        string                     `json:"part,omitempty"` // a label by which an importer finds and replaces its own statements
	Name        string                     `json:"name,omitempty"` // for a table, the qualified SQL name
	Description string                     `json:"description,omitempty"`
	Location    Location                   `json:"place,omitzero"`
	CreatedAt   time.Time                  `json:"created,omitzero"`
	UpdatedAt   time.Time                  `json:"updated,omitzero"`
	Tags        []string                   `json:"tags,omitempty"`
	Aliases     []string                   `json:"aliases,omitempty"` // its names in other tools; used for lookup, never for merging
	SameAs      []ID                       `json:"same_as,omitempty"` // other IDs of the same entity
	Props       Props                      `json:"props,omitempty"`
	Columns     []Column                   `json:"columns,omitempty"`
	*Details    `json:"details,omitempty"` // nil where there are none
}

// Column is one column of a table, or one field of anything else.
type Column struct {
	Name        string   `json:"name"`
	Type        string   `json:"type,omitempty"`
	Description string   `json:"description,omitempty"`
	Tags        []string `json:"tags,omitempty"`
}

// The tags that have built-in behavior.
const (
	TagCompany    = "company"
	TagCertified  = "certified"
	TagDeprecated = "deprecated"
)

// HasTag reports whether the node carries a tag, in any letter case.
func (n *Node) HasTag(tag string) bool {
	return slices.ContainsFunc(n.Tags, func(t string) bool { return strings.EqualFold(t, tag) })
}

// DetailsOrZero returns the node's details, or the zero Details if it has none.
func (n *Node) DetailsOrZero() Details {
	if n.Details == nil {
		return Details{}
	}
	return *n.Details
}

// LatestRunStatus returns the outcome of the node's latest run, or "" if unknown.
func (n *Node) LatestRunStatus() Status {
	if declared := n.Props.Text(PropStatus); declared != "" {
		return Status(strings.ToLower(declared))
	}
	if n.Details != nil && len(n.Runs) > 0 {
		return n.Runs[0].Status
	}
	return ""
}

// Flags are boolean properties of a node, stored so that lists and filters need not decode its records.
type Flags uint16

// The flags.
const (
	FlagFailed       Flags = 1 << iota // its latest run failed
	FlagTestsFailing                   // at least one of its tests failed
	FlagLate                           // older than its declared freshness allows, at the time of its source's data
	FlagPlaceholder                    // only mentioned: no source describes it
	FlagCertified
	FlagDeprecated
	FlagCompanyMetric // a company-wide metric
	FlagDeactivated   // a user whose account is no longer active
	FlagNonHuman      // a service account, or the anonymous user
	FlagDocumented
	FlagUsageKnown // covered by some source's usage, so zero views means that it is unused
	FlagUnresolved // some of its inputs could not be resolved
	FlagNoAliases  // known to have one ID and no alias, so a list need not decode its records

	FlagsUnhealthy = FlagFailed | FlagTestsFailing | FlagLate
)

// HasAny reports whether any flag in mask is set.
func (f Flags) HasAny(mask Flags) bool { return f&mask != 0 }

// ComputeFlags returns the flags that follow from the node's own fields. FlagLate is evaluated at time now.
func (n *Node) ComputeFlags(now time.Time) Flags {
	var flags Flags
	setIf := func(flag Flags, condition bool) {
		if condition {
			flags |= flag
		}
	}
	setIf(FlagFailed, n.LatestRunStatus() == StatusFailed)
	setIf(FlagPlaceholder, n.Priority >= PriorityMention)
	setIf(FlagCertified, n.HasTag(TagCertified))
	setIf(FlagDeprecated, n.HasTag(TagDeprecated))
	setIf(FlagCompanyMetric, n.HasTag(TagCompany))
	setIf(FlagDocumented, n.Description != "")
	if n.ID.Kind() == KindUser {
		setIf(FlagDeactivated, strings.EqualFold(n.Props.Text(PropActive), "false"))
		setIf(FlagNonHuman, n.ID == AnonymousUser || n.Props.Text(PropService) == "true")
	}
	if n.Details != nil {
		setIf(FlagTestsFailing, slices.ContainsFunc(n.Tests, func(t DataTest) bool { return t.Status == StatusFailed }))
		setIf(FlagLate, n.Freshness.IsLate(n.UpdatedAt, now))
		setIf(FlagUnresolved, len(n.UnresolvedReasons) > 0)
	}
	return flags
}

// IsView reports whether the node is known to be computed on each read, by any of the props that sources use for that.
// A materialized view stores its data, so it is not one.
func (n *Node) IsView() bool {
	for _, prop := range n.Props {
		switch prop.Key {
		case PropView:
			return prop.Value != "" && prop.Value != "false"
		case PropType, "table_type", "materialized", PropFormat:
			tableType := strings.ToLower(prop.Value)
			modifier, isView := strings.CutSuffix(tableType, "view")
			if isView && n.ID.Kind() != KindChart && !strings.Contains(modifier, "materiali") || tableType == "ephemeral" {
				return true
			}
		}
	}
	return false
}
