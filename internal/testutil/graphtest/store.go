package graphtest

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"riffle/internal/catalog"
	"riffle/internal/ingest"
	"riffle/internal/notes"
	"riffle/internal/sliceutil"
	"riffle/model"
)

// StoreFixture is a store in a temporary directory, with an open catalog to write notes to.
type StoreFixture struct {
	*catalog.Catalog
	T     testing.TB
	Store ingest.WritableStore
	Now   time.Time
}

// NewStoreFixture returns an empty store whose clock reads Now.
func NewStoreFixture(t testing.TB) *StoreFixture {
	f := &StoreFixture{T: t, Now: Now}
	f.Store = ingest.WritableStore{Dir: t.TempDir(), Now: func() time.Time { return f.Now }}
	f.ReplaceCatalog(f.Store.Open())
	t.Cleanup(func() { f.ReplaceCatalog(nil, nil) })
	return f
}

// ReplaceCatalog closes the current catalog and switches to next. It fails the test if err is not nil.
func (f *StoreFixture) ReplaceCatalog(next *catalog.Catalog, err error) {
	f.T.Helper()
	if err == nil && f.Catalog != nil {
		err = f.Close()
	}
	f.Catalog = next
	if err != nil {
		f.T.Fatal(err)
	}
}

// ApplyWriteResult is ReplaceCatalog for the results of notes.Write.
func (f *StoreFixture) ApplyWriteResult(written notes.WriteResult, err error) {
	f.ReplaceCatalog(written.Catalog, err)
}

// ImportText imports text as standard input, and reopens the catalog.
func (f *StoreFixture) ImportText(text string) *ingest.ImportReport {
	f.T.Helper()
	report, err := f.Store.Import(f.T.Context(), ingest.ImportRequest{Inputs: []ingest.ImportInput{{Paths: []string{"-"}}}, Stdin: strings.NewReader(text), IsForced: true})
	if err != nil || len(report.Failures) > 0 {
		f.T.Fatal(err, report.Failures)
	}
	f.ReplaceCatalog(f.Store.Open())
	return report
}

// ImportSource imports records as the source named source. Each record is JSON, or an edge written as "from rel to".
func (f *StoreFixture) ImportSource(source string, records ...string) *StoreFixture {
	f.T.Helper()
	var text strings.Builder
	fmt.Fprintf(&text, `{"type":"snapshot","version":1,"source":%q}`, source)
	for _, record := range records {
		if words := strings.Fields(record); record[0] != '{' {
			record = fmt.Sprintf(`{"type":"edge","from":%q,"rel":%q,"to":%q}`, ParseID(words[0]), words[1], ParseID(words[2]))
		}
		text.WriteString("\n" + record)
	}
	f.ImportText(text.String())
	return f
}

// ResolveRef resolves name, and fails the test on an error.
func (f *StoreFixture) ResolveRef(name string) catalog.Ref {
	f.T.Helper()
	ref, err := f.Resolve(name)
	if err != nil {
		f.T.Fatal(err)
	}
	return ref
}

// WriteNotes writes edits as account, and switches to the catalog that includes them.
func (f *StoreFixture) WriteNotes(account string, edits ...notes.Edit) {
	f.T.Helper()
	f.ApplyWriteResult(notes.Write(f.Catalog, f.ResolveAuthor(account), f.Now, edits...))
}

// SearchNames returns the names of the nodes that match the search query text, separated by spaces.
func (f *StoreFixture) SearchNames(text string) string {
	f.T.Helper()
	list, err := f.Search(f.T.Context(), catalog.SearchRequest{Text: text})
	if err != nil {
		f.T.Fatal(err)
	}
	return strings.Join(sliceutil.Map(list.Results, func(match catalog.SearchMatch) string { return match.Name }), " ")
}

// FormatActionNames returns the names of the nodes of actions, separated by spaces.
func (f *StoreFixture) FormatActionNames(actions []notes.UserAction) string {
	return strings.Join(sliceutil.Map(notes.ExtractActionNodes(actions), f.Name), " ")
}

// ListFacts lists, in sorted order, everything that notes can change, and checks that the graph's arrays agree on it.
func (f *StoreFixture) ListFacts() (facts []string) {
	g := f.Graph
	for n := range model.NodeIndex(g.Len()) {
		node, id := g.Node(n), g.ID(n)
		AssertEqual(f.T, g.Flags.At(n)&^(model.FlagUsageKnown|model.FlagNoAliases), node.ComputeFlags(f.Now))
		if node.Description != "" {
			facts = append(facts, fmt.Sprint(id, " says ", node.Description))
			AssertEqual(f.T, slices.Contains(strings.Fields(f.SearchNames(node.Description)), node.Name), true)
		}
		for _, tag := range node.Tags {
			facts = append(facts, fmt.Sprint(id, " is ", tag))
		}
		for _, to := range g.Downstream.Row(n) {
			facts = append(facts, fmt.Sprint(id, " feeds ", g.ID(to)))
			AssertEqual(f.T, g.HasEdge(n, model.RelFeeds, to) && g.ListOpsBetween(n, to) != 0, true)
		}
		for _, link := range g.OutLinks.Row(n) {
			facts = append(facts, fmt.Sprint(id, " ", g.Rels[link.Rel], " ", g.ID(link.Node)))
			AssertEqual(f.T, g.HasEdge(n, g.Rels[link.Rel], link.Node), true)
		}
	}
	AssertEqual(f.T, [3]int{g.Upstream.ValueCount(), g.DownstreamOps.Len(), g.InLinks.ValueCount()}, [3]int{g.Downstream.ValueCount(), g.Downstream.ValueCount(), g.OutLinks.ValueCount()})
	slices.Sort(facts)
	return facts
}
