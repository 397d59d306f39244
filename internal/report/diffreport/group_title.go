package diffreport

import "riffle/internal/analysis/diff"

// FormatGroupTitle returns the heading of a group of changes.
func FormatGroupTitle(group diff.ChangeGroup) string {
	return [...]string{
		diff.GroupBreaking: "Breaking", diff.GroupRemoved: "Removed", diff.GroupChanged: "Changed", diff.GroupAdded: "Added",
	}[group.Kind]
}
