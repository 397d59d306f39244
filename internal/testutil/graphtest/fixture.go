// Package graphtest builds catalogs for tests: declared edge by edge (Fixture), generated at random (RandomGraph), or
// imported into a temporary store (StoreFixture).
package graphtest

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"riffle/internal/catalog"
	"riffle/internal/ingest"
	"riffle/internal/sliceutil"
	"riffle/model"
)

// Now is the current time of every fixture.
var Now = time.Date(2027, 1, 2, 6, 0, 0, 0, time.UTC)

// Fixture builds a catalog for a test. A name without a kind prefix refers to a table. Its Catalog is nil until BuildCatalog.
type Fixture struct {
	*catalog.Catalog
	T                testing.TB
	Builder          *model.Builder
	FinalizedSources []*model.Source
}

// New returns a fixture with the lineage in chains, as AddChain takes them.
func New(t testing.TB, chains ...string) *Fixture {
	return (&Fixture{T: t, Builder: new(model.Builder)}).AddChain(chains...)
}

// ParseID returns name as an ID, which is a table's unless name has a kind prefix.
func ParseID(name string) model.ID {
	if strings.Contains(name, ":") {
		return model.ID(name)
	}
	return model.NewID(model.KindTable, name)
}

// AddChain adds lineage that is written as "a > b > c".
func (f *Fixture) AddChain(chains ...string) *Fixture {
	for _, chain := range chains {
		names := strings.Split(chain, " > ")
		for i, to := range names[1:] {
			f.AddEdge(names[i], to, model.Edge{})
		}
	}
	return f
}

// AddEdge adds a lineage edge with the attributes of edge.
func (f *Fixture) AddEdge(from, to string, edge model.Edge) *Fixture {
	edge.From, edge.Rel, edge.To = ParseID(from), model.RelFeeds, ParseID(to)
	f.Builder.AddEdge(&edge)
	return f
}

// AddColumnEdge adds an edge with complete column lineage. Each of pairs is "a>b" for a value that flows, or "a?" for a
// filter.
func (f *Fixture) AddColumnEdge(from, to string, pairs ...string) *Fixture {
	edge := model.Edge{HasCompleteColumns: true}
	for _, pair := range pairs {
		if fromColumn, toColumn, isDirect := strings.Cut(pair, ">"); isDirect {
			edge.Columns = append(edge.Columns, model.ColumnPair{From: fromColumn, To: toColumn})
		} else {
			edge.IndirectColumns = append(edge.IndirectColumns, model.ColumnPair{From: strings.TrimSuffix(pair, "?")})
		}
	}
	return f.AddEdge(from, to, edge)
}

// AddNode declares node under name.
func (f *Fixture) AddNode(name string, node model.Node) *Fixture {
	node.ID = ParseID(name)
	f.Builder.AddNode(&node)
	return f
}

// SetProp sets one prop of the node name.
func (f *Fixture) SetProp(name, key, value string) *Fixture {
	return f.AddNode(name, model.Node{Props: model.Props{{Key: key, Value: value}}})
}

// SetFailed sets the status of each of names to failed.
func (f *Fixture) SetFailed(names ...string) *Fixture {
	for _, name := range names {
		f.SetProp(name, model.PropStatus, "failed")
	}
	return f
}

// SetUpdated sets the update time of the node name to hoursAgo before Time.
func (f *Fixture) SetUpdated(name string, hoursAgo int) *Fixture {
	return f.AddNode(name, model.Node{UpdatedAt: Now.Add(-time.Duration(hoursAgo) * time.Hour)})
}

// AddLink adds an edge of the relation rel.
func (f *Fixture) AddLink(from string, rel model.Rel, to string) *Fixture {
	f.Builder.AddLink(ParseID(from), rel, ParseID(to))
	return f
}

// AddUsage records that each of users read the node name count times on the day of Time.
func (f *Fixture) AddUsage(name string, count uint64, users ...string) *Fixture {
	for _, user := range users {
		f.Builder.AddUsage(model.Usage{User: model.ID(user), Resource: ParseID(name), Day: model.DayOf(Now), Count: count})
	}
	return f
}

// FinalizeSource finalizes the current source with info, and starts another.
func (f *Fixture) FinalizeSource(info model.SourceInfo) *Fixture {
	source, err := model.Finalize(info, f.Builder)
	if err != nil {
		f.T.Fatal(err)
	}
	f.FinalizedSources, f.Builder = append(f.FinalizedSources, source), new(model.Builder)
	return f
}

// BuildCatalog finalizes the current source, and merges all sources into Catalog.
func (f *Fixture) BuildCatalog() *Fixture {
	var err error
	f.Catalog, err = ingest.BuildCatalog(f.FinalizeSource(model.SourceInfo{Name: "source", SnapshotTime: Now}).FinalizedSources, ingest.Settings{}, Now)
	if err != nil {
		f.T.Fatal(err)
	}
	return f
}

// ResolveRef returns the ref for "name" or "name#column". It fails the test if there is no such node.
func (f *Fixture) ResolveRef(text string) catalog.Ref {
	f.T.Helper()
	name, column, _ := strings.Cut(text, "#")
	n, found := f.FindByID(ParseID(name))
	if !found {
		f.T.Fatalf("no node %s", name)
	}
	return catalog.Ref{Node: n, Column: column}
}

// ResolveRefs returns the Ref of each of texts.
func (f *Fixture) ResolveRefs(texts ...string) []catalog.Ref {
	return sliceutil.Map(texts, f.ResolveRef)
}

// FormatNames returns the names of nodes, separated by spaces.
func (f *Fixture) FormatNames(nodes []model.NodeIndex) string {
	return strings.Join(sliceutil.Map(nodes, f.Name), " ")
}

// FormatSteps formats steps as "b#x:1 c:2~ d:2?": ref and depth, with ~ if indirect and ? if unknown.
func (f *Fixture) FormatSteps(steps []catalog.LineageStep) string {
	return strings.Join(sliceutil.Map(steps, func(step catalog.LineageStep) string {
		return fmt.Sprintf("%s:%d%s", f.FormatRef(step.Ref), step.Depth, [...]string{"", "~", "?"}[step.Uncertainty()])
	}), " ")
}

// SelectPathEndpoints returns the selection for a search of the paths between from and to.
func (f *Fixture) SelectPathEndpoints(from, to catalog.Ref) catalog.PathSelection {
	exhaustive := catalog.SearchBound{IsExhaustive: true}
	return catalog.PathSelection{Catalog: f.Catalog, From: from, To: to, ForwardBound: exhaustive, BackwardBound: exhaustive}
}

// SetProps sets props of the node name. pairs alternates keys and values.
func (f *Fixture) SetProps(name string, pairs ...string) *Fixture {
	for pair := range slices.Chunk(pairs, 2) {
		f.SetProp(name, pair[0], pair[1])
	}
	return f
}

// AddTags tags a node, or one of its columns.
func (f *Fixture) AddTags(ref string, tags ...string) *Fixture {
	if name, column, found := strings.Cut(ref, "#"); found {
		return f.AddNode(name, model.Node{Columns: []model.Column{{Name: column, Tags: tags}}})
	}
	return f.AddNode(ref, model.Node{Tags: tags})
}

// SetLayer adds the node name, which is written "product.name", to that product, with its layer and view props. An
// empty view means a table.
func (f *Fixture) SetLayer(name, layer, view string) *Fixture {
	product, _, _ := strings.Cut(name, ".")
	return f.SetProps(name, model.PropLayer, layer, model.PropView, view).AddLink(name, model.RelPartOf, "product:"+product)
}

// AddTable defines a table with columns written as "name type".
func (f *Fixture) AddTable(name string, columns ...string) *Fixture {
	return f.AddNode(name, model.Node{Columns: ParseColumns(columns...)})
}

// ParseColumns parses columns that are written as "name type".
func ParseColumns(texts ...string) []model.Column {
	return sliceutil.Map(texts, func(text string) model.Column {
		name, columnType, _ := strings.Cut(text, " ")
		return model.Column{Name: name, Type: columnType}
	})
}

// SetDeactivated marks user as deactivated.
func (f *Fixture) SetDeactivated(user string) *Fixture {
	return f.SetProp(user, model.PropActive, "false")
}

// AddTeam adds members to team.
func (f *Fixture) AddTeam(team string, members ...string) *Fixture {
	for _, member := range members {
		f.AddLink(member, model.RelMemberOf, team)
	}
	return f
}

// AddClique adds an edge with weight between each pair of size nodes, named prefix0, prefix1 and so on.
func (f *Fixture) AddClique(prefix string, size int, weight float64) *Fixture {
	for i := range size {
		for j := range i {
			f.AddWeightedEdge(fmt.Sprint(prefix, i), fmt.Sprint(prefix, j), weight)
		}
	}
	return f
}

// AddWeightedEdge adds a lineage edge with weight.
func (f *Fixture) AddWeightedEdge(from, to string, weight float64) *Fixture {
	return f.AddEdge(from, to, model.Edge{Weight: weight})
}

// AddReads records that user read the node name once on each of the days that are daysAgo before Time.
func (f *Fixture) AddReads(name string, user model.ID, daysAgo ...int) *Fixture {
	for _, dayCount := range daysAgo {
		f.Builder.AddUsage(model.Usage{User: user, Resource: ParseID(name), Day: model.DayOf(Now) - model.Day(dayCount), Count: 1})
	}
	return f
}

// NewWithUsage is New with usage data that covers tables for 100 days.
func NewWithUsage(t *testing.T, chains ...string) *Fixture {
	return New(t, chains...).AddReads("clock", "user:a", 0, 99)
}
