package governancereport

import (
	"testing"

	"riffle/internal/catalog"
	"riffle/internal/testutil/graphtest"
	"riffle/model"
)

func TestOwnerWordingMarksFormerEmployees(t *testing.T) {
	owners := []catalog.Summary{{Name: "Ada"}, {Name: "Bo", Flags: model.FlagDeactivated}}
	graphtest.AssertEqual(t, FormatOwners(owners), "Ada, Bo (former)")
	graphtest.AssertEqual(t, describeOwnerContact(nil), "No owner is known.")
	graphtest.AssertEqual(t, describeOwnerContact(owners[:1]), "Ask Ada.")
	graphtest.AssertEqual(t, describeOwnerContact(owners[1:]), "Nobody owns it since Bo left.")
}
