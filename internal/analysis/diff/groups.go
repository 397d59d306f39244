package diff

import "slices"

// GroupKind identifies a ChangeGroup.
type GroupKind int

// The kinds of group, in display order. A breaking change is only in GroupBreaking, whatever its Action.
const (
	GroupBreaking GroupKind = iota
	GroupRemoved
	GroupChanged
	GroupAdded
)

// ChangeGroup holds the changes of one GroupKind.
type ChangeGroup struct {
	Kind    GroupKind
	Changes []*Change
}

// GroupChanges partitions the changes by GroupKind and omits empty groups.
func (d *Diff) GroupChanges() []ChangeGroup {
	groups := []ChangeGroup{{Kind: GroupBreaking}, {Kind: GroupRemoved}, {Kind: GroupChanged}, {Kind: GroupAdded}}
	for kind, changes := range [][]Change{GroupRemoved: d.Removals, GroupChanged: d.Modifications, GroupAdded: d.Additions} {
		for i := range changes {
			group := &groups[kind]
			if changes[i].IsBreaking {
				group = &groups[GroupBreaking]
			}
			group.Changes = append(group.Changes, &changes[i])
		}
	}
	return slices.DeleteFunc(groups, func(g ChangeGroup) bool { return len(g.Changes) == 0 })
}
