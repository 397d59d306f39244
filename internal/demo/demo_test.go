package demo

import (
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"riffle/importer/importertest"
	"riffle/model"
)

// graphFixture queries the demo's graph by node name.
type graphFixture struct {
	*testing.T
	*model.Graph
}

func newFixtureAt(t *testing.T, now time.Time) graphFixture {
	t.Helper()
	sources, err := BuildSources(now)
	if err != nil {
		t.Fatal(err)
	}
	return graphFixture{t, importertest.MergeSources(t, sources...)}
}

func newFixture(t *testing.T) graphFixture { return newFixtureAt(t, importertest.Now) }

func (f graphFixture) filterNodes(predicate func(n model.NodeIndex) bool) []model.NodeIndex {
	var nodes []model.NodeIndex
	for n := range model.NodeIndex(f.Len()) {
		if predicate(n) {
			nodes = append(nodes, n)
		}
	}
	return nodes
}

func (f graphFixture) findNode(name string) model.NodeIndex {
	f.Helper()
	nodes := f.filterNodes(func(n model.NodeIndex) bool { return f.Name(n) == name })
	if len(nodes) != 1 {
		f.Fatalf("%d nodes are called %q", len(nodes), name)
	}
	return nodes[0]
}

func (f graphFixture) listFlaggedNodes(flags model.Flags) []model.NodeIndex {
	return f.filterNodes(func(n model.NodeIndex) bool { return f.Flags.At(n).HasAny(flags) })
}

func (f graphFixture) hasKind(n model.NodeIndex, kind model.Kind) bool {
	return f.FindRangeOfNode(n).Kind == kind
}

func (f graphFixture) assertNodeNames(label string, nodes []model.NodeIndex, expected ...string) {
	f.Helper()
	var got []string
	for _, n := range nodes {
		got = append(got, f.Name(n))
	}
	slices.Sort(got)
	slices.Sort(expected)
	if !slices.Equal(got, expected) {
		f.Errorf("%s: got %q, expected %q", label, got, expected)
	}
}

func TestSourcesMergeWithoutPlaceholders(t *testing.T) {
	s := newFixture(t)
	for kind, expected := range map[model.Kind]int{
		model.KindTable: 47, model.KindJob: 17, model.KindWorkflow: 3, model.KindChart: 14, model.KindDashboard: 6, model.KindMetric: 6, model.KindUser: 24, model.KindGroup: 5,
	} {
		if got := s.FindKindRange(kind).Len(); got != expected {
			t.Errorf("%d nodes of kind %s, expected %d", got, kind, expected)
		}
	}
	s.assertNodeNames("placeholders", s.listFlaggedNodes(model.FlagPlaceholder))
	s.assertNodeNames("former employees", s.listFlaggedNodes(model.FlagDeactivated), "Gordon Baird")
	s.assertNodeNames("service accounts", s.listFlaggedNodes(model.FlagNonHuman), "report-mailer")
	s.assertNodeNames("company metrics", s.listFlaggedNodes(model.FlagCompanyMetric), "Net revenue", "Passengers carried", "On-time departures")
	s.assertNodeNames("left without an owner", s.FilterLinks(s.OutLinks.Row(s.findNode("Gordon Baird")), model.RelOwns), "core.fct_fuel", "estimate_fuel")
	if members := s.Members.RowLen(s.findNode("core.fct_payments")); members != 3 || s.AmbiguousMatches.Len() > 0 {
		t.Errorf("core.fct_payments is in %d sources, expected 3; %d ambiguous matches", members, s.AmbiguousMatches.Len())
	}
	if points := s.Node(s.findNode("Net revenue")).Series; len(points) != seriesDays {
		t.Errorf("%d points", len(points))
	}
}

func TestSourcesAreDeterministic(t *testing.T) {
	a, b := newFixture(t), newFixture(t)
	if !slices.Equal(importertest.ListFacts(a.Sources...), importertest.ListFacts(b.Sources...)) {
		t.Error("edges or usage differ")
	}
	for n := range model.NodeIndex(a.Len()) {
		if !reflect.DeepEqual(a.Node(n), b.Node(n)) {
			t.Errorf("%s differs", a.ID(n))
		}
	}
}

func TestFailedLoadAffectsRevenueDashboardAtAnyHour(t *testing.T) {
	for hours := 0; hours < 7*24; hours += 5 {
		now := importertest.Now.Add(-time.Duration(hours) * time.Hour).In(time.FixedZone("", (hours%24-11)*3600))
		s := newFixtureAt(t, now)
		s.assertNodeNames("failed", s.listFlaggedNodes(model.FlagFailed), "load_payments")
		s.assertNodeNames("failing tests", s.listFlaggedNodes(model.FlagTestsFailing), "core.fct_payments")
		s.assertNodeNames("late", s.listFlaggedNodes(model.FlagLate), "raw.payments", "raw.weather")
		s.assertNodeNames("in the future", s.filterNodes(func(n model.NodeIndex) bool { return s.UpdatedAt(n).After(now) }))
		s.assertNodeNames("older than an input", s.filterNodes(func(n model.NodeIndex) bool {
			return s.hasKind(n, model.KindTable) && slices.ContainsFunc(s.Upstream.Row(n), func(input model.NodeIndex) bool {
				return s.hasKind(input, model.KindTable) && s.UpdateTimes.At(input) > s.UpdateTimes.At(n)
			})
		}), "core.fct_payments", "marts.revenue_daily")

		upstream := s.Traverse(model.Upstream, 0, s.findNode("Daily revenue"))
		if !slices.Contains(upstream.NodesAtDepth(5), s.findNode("load_payments")) || upstream.VisitedNodes.Has(s.findNode("raw.weather")) {
			t.Error("the failed load should be five steps upstream, and the late weather not upstream at all")
		}
		s.assertNodeNames("top dashboard", []model.NodeIndex{s.NodesByKindAndRank.At(s.FindKindRange(model.KindDashboard).Start)}, "Daily revenue")
	}
}

func TestLineageTopology(t *testing.T) {
	s := newFixture(t)
	s.assertNodeNames("in cycles", s.filterNodes(func(n model.NodeIndex) bool {
		return s.Traverse(model.Downstream, 0, s.Downstream.Row(n)...).VisitedNodes.Has(n)
	}),
		"core.loyalty_points", "core.loyalty_tiers", "core.loyalty_bonuses", "load_positions", "raw.vessel_positions")
	for _, expected := range []struct {
		from, to string
		op       model.Op
	}{
		{"raw.vessel_positions", "load_positions", model.OpReadDelta},
		{"erase_customers", "core.dim_customer", model.OpDelete},
		{"build_customers", "core.dim_customer", model.OpInsert},
	} {
		if edges := s.ListFeedEdgesBetween(s.findNode(expected.from), s.findNode(expected.to)); len(edges) != 1 || edges[0].Op != expected.op {
			t.Errorf("%s to %s: got %v, expected one %s", expected.from, expected.to, edges, expected.op)
		}
	}
	s.assertNodeNames("a diamond's sides", s.filterNodes(func(n model.NodeIndex) bool {
		return slices.Contains(s.Upstream.Row(n), s.findNode("marts.revenue_daily")) && slices.Contains(s.Downstream.Row(n), s.findNode("Daily revenue"))
	}), "Revenue by day", "Revenue by route")
}

func (f graphFixture) findColumn(n model.NodeIndex, name string) model.Column {
	f.Helper()
	for _, column := range f.Node(n).Columns {
		if column.Name == name {
			return column
		}
	}
	f.Errorf("%s has no column %s", f.ID(n), name)
	return model.Column{}
}

func TestEmailReachesTwoDashboardsAndOneUntaggedTable(t *testing.T) {
	s := newFixture(t)
	var dashboards, untagged []model.NodeIndex
	var traceColumn func(n model.NodeIndex, column string)
	traceColumn = func(n model.NodeIndex, column string) {
		if s.hasKind(n, model.KindDashboard) {
			dashboards = append(dashboards, n)
		} else if s.hasKind(n, model.KindTable) && !slices.Contains(s.findColumn(n, column).Tags, "pii") {
			untagged = append(untagged, n)
		}
		for _, next := range s.Downstream.Row(n) {
			for _, pair := range s.ListFeedEdgesBetween(n, next)[0].Columns {
				if pair.From == column {
					traceColumn(next, pair.To)
				}
			}
		}
	}
	traceColumn(s.findNode("raw.customers"), "email")
	s.assertNodeNames("dashboards", dashboards, "Campaigns", "Help desk")
	s.assertNodeNames("untagged", untagged, "marts.campaign_audience")
}

func TestColumnLineageAgreesWithColumnsAndSQL(t *testing.T) {
	s := newFixture(t)
	for _, n := range s.filterNodes(func(n model.NodeIndex) bool { return !s.hasKind(n, model.KindJob) }) {
		node, hasInput := s.Node(n), map[string]bool{}
		sql := node.Props.Text(model.PropSQL)
		for _, input := range s.Upstream.Row(n) {
			for _, pair := range s.ListFeedEdgesBetween(input, n)[0].Columns {
				hasInput[pair.To] = true
				if source := s.findColumn(input, pair.From); sql != "" && !strings.Contains(sql, source.Name) {
					t.Errorf("the SQL of %s does not read %s", node.Name, source.Name)
				}
			}
		}
		for _, column := range node.Columns {
			if sql != "" && !hasInput[column.Name] {
				t.Errorf("nothing feeds %s#%s", node.Name, column.Name)
			}
		}
	}
}

func TestOneChainIsUnusedFor100Days(t *testing.T) {
	s, today := newFixture(t), model.DayOf(importertest.Now)
	unused := s.filterNodes(func(n model.NodeIndex) bool {
		return !s.hasKind(n, model.KindUser) && !s.hasKind(n, model.KindGroup) && !s.hasKind(n, model.KindWorkflow) &&
			!slices.ContainsFunc(s.Traverse(model.Downstream, 0, n).Nodes, func(descendant model.NodeIndex) bool { return s.ViewCounts.At(descendant) > 0 })
	})
	s.assertNodeNames("unread", unused, "build_web_funnel", "raw.web_events", "staging.stg_web_sessions", "marts.web_funnel")
	for _, n := range unused {
		for _, m := range s.Members.Row(n) {
			for _, row := range s.Sources[m.SourceIndex].Usage.Row(m.LocalID) {
				if row.Day >= today-100 || s.UsageWindows[m.SourceIndex].FirstDay != today-usageDays {
					t.Errorf("%s was read on %s, in %v", s.ID(n), row.Day, s.UsageWindows[m.SourceIndex])
				}
			}
		}
	}
}

func TestDemoHasCurationNotes(t *testing.T) {
	s := newFixture(t)
	s.assertNodeNames("deprecated", s.listFlaggedNodes(model.FlagDeprecated), "marts.revenue_monthly_v1")
	s.assertNodeNames("still reading it", s.Downstream.Row(s.findNode("marts.revenue_monthly_v1")), "Gross revenue by month")
	s.assertNodeNames("undocumented or unowned", s.filterNodes(func(n model.NodeIndex) bool {
		return s.hasKind(n, model.KindTable) && (!s.Flags.At(n).HasAny(model.FlagDocumented) || len(s.FilterLinks(s.InLinks.Row(n), model.RelOwns)) == 0)
	}), "core.sailing_lookup")
	if userCount := s.CountPeople(s.findNode("core.sailing_lookup")); userCount < 15 {
		t.Errorf("only %d people use core.sailing_lookup", userCount)
	}
	for teams, team := s.FindKindRange(model.KindGroup), s.FindKindRange(model.KindGroup).Start; teams.Contains(team); team++ {
		if len(s.FilterLinks(s.OutLinks.Row(team), model.RelPinned)) == 0 {
			t.Errorf("%s has no pins", s.ID(team))
		}
	}
	if !s.Flags.At(s.findNode("core.fct_payments")).HasAny(model.FlagCertified) {
		t.Error("core.fct_payments should be certified")
	}
}

func BenchmarkBuildSources(b *testing.B) {
	for b.Loop() {
		if _, err := BuildSources(importertest.Now); err != nil {
			b.Fatal(err)
		}
	}
}
