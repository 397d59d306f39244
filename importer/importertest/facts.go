package importertest

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"riffle/model"
)

// ListFacts lists sources' edges and usage, sorted, as "from rel to" and "user consumed resource day count".
func ListFacts(sources ...*model.Source) []string {
	var facts []string
	for _, source := range sources {
		for localID := range uint32(source.IDs.Len()) {
			for _, row := range source.Edges.Row(localID) {
				facts = append(facts, fmt.Sprint(source.ID(localID), " ", source.Rels[row.Rel], " ", source.ID(row.To)))
			}
			for _, row := range source.Usage.Row(localID) {
				u, day := source.DecodeUsage(localID, row), "undated"
				if u.Day != model.UndatedDay {
					day = u.Day.String()
				}
				facts = append(facts, fmt.Sprint(u.User, " consumed ", strings.TrimSuffix(string(u.Resource)+"#"+u.Column, "#"), " ", day, " ", u.Count))
			}
		}
	}
	slices.Sort(facts)
	return slices.Compact(facts)
}

// ExpectFacts fails the test unless the listed items equal expected, in any order.
func ExpectFacts(t testing.TB, sources []*model.Source, expected ...string) {
	t.Helper()
	if got := ListFacts(sources...); !slices.Equal(got, slices.Sorted(slices.Values(expected))) {
		t.Errorf("got\n\t%s\nexpected\n\t%s", strings.Join(got, "\n\t"), strings.Join(slices.Sorted(slices.Values(expected)), "\n\t"))
	}
}
