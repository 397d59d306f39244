package merge_test

import (
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"riffle/importer/importertest"
	"riffle/model"
)

// mergeUserSpecs merges one source per entry of users, each given as "key [email=…] [login=…] [alias=…]". It returns
// the keys of each node and the number of ambiguous matches.
func mergeUserSpecs(t *testing.T, users []string) (string, int) {
	var sources []*model.Source
	for i, user := range users {
		fields := strings.Fields(user)
		n := model.Node{ID: model.NewID(model.KindUser, fields[0])}
		for _, field := range fields[1:] {
			if name, value, _ := strings.Cut(field, "="); name == "alias" {
				n.Aliases = []string{value}
			} else {
				n.Props.SetText(name, value)
			}
		}
		var b model.Builder
		b.AddNode(&n)
		source, err := model.Finalize(model.SourceInfo{Name: strconv.Itoa(i)}, &b)
		if err != nil {
			t.Fatal(err)
		}
		sources = append(sources, source)
	}
	g := importertest.MergeSources(t, sources...)
	var nodes []string
	for n := range model.NodeIndex(g.Len()) {
		var keys []string
		for _, m := range g.Members.Row(n) {
			keys = append(keys, g.Sources[m.SourceIndex].ID(m.LocalID).Key())
		}
		nodes = append(nodes, strings.Join(slices.Sorted(slices.Values(keys)), " "))
	}
	return strings.Join(slices.Sorted(slices.Values(nodes)), " | "), g.AmbiguousMatches.Len()
}

func TestUserMergeRules(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, c := range []struct {
		users, expected string
		ambiguousCount  int
	}{
		{"ann@a.org; Ann@A.org; u7 email=ANN@a.org", "Ann@A.org ann@a.org u7", 0},
		{"ann@a.org; ANN; urn:li:corpuser:ann", "ANN ann@a.org urn:li:corpuser:ann", 0},
		{"ann@a.org; ann@b.org; ann; ANN", "ANN | ann | ann@a.org | ann@b.org", 4},
		{"a.lee@a.org login=ann; ann@b.org; ann", "a.lee@a.org ann | ann@b.org", 0},
		{"a.lee@a.org alias=urn:li:corpuser:alee; alee", "a.lee@a.org alee", 0},
		{"a@a.org login=al; b@a.org login=al; al", "a@a.org | al | b@a.org", 2},
		{"ann email=ann@b.org; ann@a.org", "ann | ann@a.org", 0},
		{"bo; BO; cy", "BO bo | cy", 0},
		{"x email=none; y email=none", "x | y", 0},
	} {
		users := strings.Split(c.users, ";")
		for range 4 {
			random.Shuffle(len(users), func(i, j int) { users[i], users[j] = users[j], users[i] })
			if got, matches := mergeUserSpecs(t, users); got != c.expected || matches != c.ambiguousCount {
				t.Errorf("%q: got %s with %d ambiguous matches, expected %s with %d", users, got, matches, c.expected, c.ambiguousCount)
			}
		}
	}
}
