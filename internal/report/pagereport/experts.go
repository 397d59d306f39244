package pagereport

import (
	"strings"

	"riffle/internal/analysis/people"
	"riffle/internal/catalog"
	"riffle/internal/catalog/ownership"
	"riffle/internal/sliceutil"
	"riffle/internal/textformat"
	"riffle/model"
)

// ExpertRow is a person who knows a resource, with the reason.
type ExpertRow struct {
	ownership.Contact
	Reason    string `json:"reason"`
	ViewCount uint64 `json:"count"` // their views of it in the usage window
}

// ListExperts returns the experts on n, the most relevant first.
func ListExperts(c *catalog.Catalog, n model.NodeIndex) []ExpertRow {
	return sliceutil.Map(people.RankExperts(c, n), func(expert *people.Expert) ExpertRow {
		phrases := [...]string{
			people.ReasonCreator: "created it", people.ReasonOwner: "owns it", people.ReasonJobMaintainer: "keeps its job",
			people.ReasonTopUser: textformat.FormatQuantity(expert.ViewCount, "view"), people.ReasonInOwningTeam: "in the owning team",
		}
		reasons := sliceutil.Map(expert.Reasons, func(reason people.ExpertReason) string { return phrases[reason] })
		return ExpertRow{ownership.ReadContact(c, expert.Node), strings.Join(reasons, ", "), expert.ViewCount}
	})
}
