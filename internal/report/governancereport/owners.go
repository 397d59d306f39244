package governancereport

import (
	"strings"

	"riffle/internal/catalog"
	"riffle/internal/report"
	"riffle/internal/sliceutil"
	"riffle/internal/textformat"
	"riffle/model"
)

func describeOwnerContact(owners []catalog.Summary) string {
	switch names := textformat.JoinWithAnd(sliceutil.Map(owners, func(owner catalog.Summary) string { return owner.Name })); {
	case len(owners) == 0:
		return "No owner is known."
	case owners[0].Flags.HasAny(model.FlagDeactivated):
		return "Nobody owns it since " + names + " left."
	default:
		return "Ask " + names + "."
	}
}

// FormatOwners joins the names of owners, and marks the former employees.
func FormatOwners(owners []catalog.Summary) string {
	return strings.Join(sliceutil.Map(owners, func(owner catalog.Summary) string { return report.FormatNameWithStatus(&owner) }), ", ")
}
