package operation

import "slices"

// Group is a section of `riffle --help`.
type Group struct {
	ID, Title  string
	Operations []Operation
}

// The groups' IDs.
const (
	GroupExplore    = "explore"
	GroupIncident   = "incident"
	GroupPeople     = "people"
	GroupCuration   = "curate"
	GroupGovernance = "govern"
	GroupData       = "data"
)

// ListGroups returns the registry: every operation, by group. A subcommand comes after its parent.
func ListGroups() []Group {
	return []Group{
		{GroupExplore, "Find and trace:", slices.Concat(defineExploreOperations(), defineGraphOperations())},
		{GroupIncident, "Handle an incident:", append(defineIncidentOperations(), defineDiff())},
		{GroupPeople, "People and teams:", definePeopleOperations()},
		{GroupCuration, "Curate metadata:", slices.Concat(defineAnnotationOperations(), defineLinkOperations(), defineNoteOperations())},
		{GroupGovernance, "Clean up and enforce rules:", defineGovernanceOperations()},
		{GroupData, "Get data in and out:", defineSourceOperations()},
	}
}

// ListOfferedOperations returns the operations that frontEnd offers.
func ListOfferedOperations(frontEnd FrontEnd) (offered []Operation) {
	for _, group := range ListGroups() {
		for _, op := range group.Operations {
			if op.Describe().IsOffered(frontEnd) {
				offered = append(offered, op)
			}
		}
	}
	return offered
}
