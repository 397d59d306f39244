package notes_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"riffle/internal/catalog"
	"riffle/internal/notes"
	"riffle/internal/testutil/graphtest"
	"riffle/model"
)

// replayNotes is the reference implementation: it applies each note that is not undone to the facts in declared.
func replayNotes(declared []string, notes []model.Note) []string {
	facts := slices.Clone(declared)
	setFact := func(isPresent bool, words ...any) {
		fact := strings.TrimSpace(fmt.Sprintln(words...))
		facts = slices.DeleteFunc(facts, func(f string) bool { return f == fact })
		if isPresent {
			facts = append(facts, fact)
		}
	}
	replaceFacts := func(isRemoval bool, substring string, words ...any) {
		facts = slices.DeleteFunc(facts, func(f string) bool { return strings.Contains(f, substring) })
		for _, fact := range declared {
			setFact(isRemoval && strings.Contains(fact, substring) || slices.Contains(facts, fact), fact)
		}
		if !isRemoval {
			setFact(true, words...)
		}
	}
	for _, n := range notes {
		if slices.ContainsFunc(notes, func(undo model.Note) bool { return undo.Action == model.ActionUndo && undo.Text == n.ID }) {
			continue
		}
		switch n.Action {
		case model.ActionDescribe:
			replaceFacts(n.IsRemoval, string(n.Node)+" says", n.Node, "says", n.Text)
		case model.ActionSetOwner:
			replaceFacts(n.IsRemoval, "owns "+string(n.Node), n.RelatedNode, "owns", n.Node)
		case model.ActionTag:
			setFact(!n.IsRemoval, n.Node, "is", n.Text)
		case model.ActionCertify:
			setFact(!n.IsRemoval, n.Node, "is certified")
			if !n.IsRemoval {
				setFact(false, n.Node, "is deprecated")
			}
		case model.ActionFavorite:
			setFact(!n.IsRemoval, n.Author, "favorited", n.Node)
		case model.ActionPin:
			setFact(!n.IsRemoval, n.RelatedNode, "pinned", n.Node)
		case model.ActionLink:
			setFact(!n.IsRemoval, n.RelatedNode, n.Rel, n.Node)
		}
	}
	slices.Sort(facts)
	return facts
}

func newRandomEdit(fixture *graphtest.StoreFixture, random *rand.Rand) notes.Edit {
	pick := func(names ...string) string { return names[random.IntN(len(names))] }
	table := func() catalog.Ref { return fixture.ResolveRef(pick("a", "b", "c")) }
	person := new(fixture.ResolveRef(pick("ann", "bob", "crew")).Node)
	edits := []notes.Edit{
		{Action: model.ActionDescribe, Text: pick("wheat", "barley")}, {Action: model.ActionTag, Text: pick("pii", "deprecated", "company")}, {Action: model.ActionCertify},
		{Action: model.ActionFavorite}, {Action: model.ActionPin, RelatedNode: person}, {Action: model.ActionSetOwner, RelatedNode: person},
		{Action: model.ActionLink, Rel: model.RelOwns, RelatedNode: person}, {Action: model.ActionLink, Rel: model.Rel(pick("feeds", "feeds", "likes")), RelatedNode: new(table().Node)},
	}
	if written := fixture.Graph.Notes.All(); len(written) > 0 {
		edits = append(edits, notes.Edit{Action: model.ActionUndo, Text: written[len(written)-1-random.IntN(min(8, len(written)))].ID})
	}
	edit := edits[random.IntN(len(edits))]
	edit.Ref, edit.IsRemoval = table(), random.IntN(3) == 0
	return edit
}

func TestGraphMatchesReplayedNotes(t *testing.T) {
	records := []string{
		`{"type":"node","id":"table:a","description":"oats","tags":["certified","pii"]}`, "a feeds b", "b feeds c",
		"user:ann owns a", "group:crew owns a", "user:bob owns b", "user:ann favorited c", "group:crew pinned b",
	}
	for seed := range uint64(4) {
		fixture, random := graphtest.NewStoreFixture(t).ImportSource("s", records...), rand.New(rand.NewPCG(seed, 1))
		declared := fixture.ListFacts()
		for step := range 150 {
			if next, err := notes.Write(fixture.Catalog, fixture.ResolveAuthor([]string{"ann", "bob"}[step%2]), fixture.Now, newRandomEdit(fixture, random)); err == nil {
				fixture.ReplaceCatalog(next.Catalog, nil)
			}
			if random.IntN(25) == 0 {
				fixture.ImportSource("s", records...)
			}
			if got, expected := fixture.ListFacts(), replayNotes(declared, fixture.Graph.Notes.All()); !slices.Equal(got, expected) {
				t.Fatalf("seed %d, step %d:\ngot      %q\nexpected %q", seed, step, got, expected)
			}
			fixture.Graph.ForEachNode(0, model.NodeIndex(fixture.Len()), func(n model.NodeIndex, viewed *model.Node) {
				node := fixture.Graph.Node(n)
				graphtest.AssertEqual(t, viewed.Description+strings.Join(viewed.Tags, ","), node.Description+strings.Join(node.Tags, ","))
			})
			pins := slices.Sorted(slices.Values(strings.Fields(fixture.FormatActionNames(notes.ListPins(fixture.Catalog, fixture.ResolveRef("crew").Node)))))
			graphtest.AssertEqual(t, len(pins), len(fixture.Graph.FilterLinks(fixture.Graph.OutLinks.Row(fixture.ResolveRef("crew").Node), model.RelPinned)))
		}
	}
}

func TestPinOrderFollowsNotes(t *testing.T) {
	fixture := graphtest.NewStoreFixture(t).ImportSource("s", "group:crew pinned a", "b feeds c", "user:ann@example.com member_of group:crew")
	crew := new(fixture.ResolveRef("crew").Node)
	fixture.WriteNotes("ann", notes.Edit{Action: model.ActionPin, Ref: fixture.ResolveRef("c"), RelatedNode: crew}, notes.Edit{Action: model.ActionPin, Ref: fixture.ResolveRef("b"), RelatedNode: crew})
	graphtest.AssertEqual(t, fixture.FormatActionNames(notes.ListPins(fixture.Catalog, *crew)), "a c b")
	fixture.WriteNotes("bob", notes.Edit{Action: model.ActionReorder, Ref: fixture.ResolveRef("b"), RelatedNode: crew, Position: 1}, notes.Edit{Action: model.ActionReorder, Ref: fixture.ResolveRef("a"), RelatedNode: crew, Position: 9})
	graphtest.AssertEqual(t, fixture.FormatActionNames(notes.ListPins(fixture.Catalog, *crew)), "b c a")
	graphtest.AssertEqual(t, notes.ListPins(fixture.Catalog, *crew)[0].Author, "user:ann@example.com")
	last, _ := notes.FindLastNote(fixture.Catalog, fixture.ResolveAuthor("bob"))
	fixture.WriteNotes("bob", notes.Edit{Action: model.ActionUndo, Text: last.ID}, notes.Edit{Action: model.ActionPin, Ref: fixture.ResolveRef("c"), RelatedNode: crew, IsRemoval: true})
	graphtest.AssertEqual(t, fixture.FormatActionNames(notes.ListPins(fixture.Catalog, *crew)), "b a")
}

func TestLaterNoteWinsDespiteClockSkew(t *testing.T) {
	fixture := graphtest.NewStoreFixture(t).ImportSource("s", "a feeds b")
	fixture.ApplyWriteResult(notes.Write(fixture.Catalog, fixture.ResolveAuthor("fast"), fixture.Now.AddDate(1, 0, 0), notes.Edit{Action: model.ActionDescribe, Ref: fixture.ResolveRef("a"), Text: "early"}))
	fixture.WriteNotes("ann", notes.Edit{Action: model.ActionDescribe, Ref: fixture.ResolveRef("a"), Text: "late"})
	graphtest.AssertEqual(t, fixture.Description(fixture.ResolveRef("a").Node), "late")
}
