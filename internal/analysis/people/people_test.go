package people_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"riffle/internal/analysis/governance"
	"riffle/internal/analysis/incident"
	"riffle/internal/analysis/people"
	"riffle/internal/catalog/ownership"
	"riffle/internal/notes"
	"riffle/internal/report"
	"riffle/internal/report/incidentreport"
	"riffle/internal/report/pagereport"
	"riffle/internal/report/peoplereport"
	"riffle/internal/sliceutil"
	"riffle/internal/testutil/graphtest"
	"riffle/model"
)

func formatExperts(s *graphtest.Fixture, name string) string {
	return strings.Join(sliceutil.Map(pagereport.ListExperts(s.Catalog, s.ResolveRef(name).Node), func(e pagereport.ExpertRow) string { return e.Name + ": " + e.Reason }), "; ")
}

func TestExpertsAreAuthorsAndActiveTopUsers(t *testing.T) {
	s := graphtest.New(t, "job:load > fares").AddTeam("group:finance", "user:cy").SetDeactivated("user:old").SetProp("user:bot", model.PropService, "true").
		AddLink("user:old", model.RelCreated, "fares").AddLink("user:bot", model.RelOwns, "fares").AddLink("group:finance", model.RelOwns, "fares").
		AddLink("user:ada", model.RelOwns, "job:load").
		AddUsage("fares", 900, "user:bot", "user:old", "").AddUsage("fares", 90, "user:bo").AddUsage("fares", 89, "user:cy").BuildCatalog()
	graphtest.AssertEqual(t, formatExperts(s, "fares"), "cy: 89 views, in the owning team; bo: 90 views; ada: keeps its job; old: created it, 900 views")
}

func TestAuthorIsExpertRegardlessOfUsageRank(t *testing.T) {
	s := graphtest.New(t).AddLink("user:ada", model.RelCreated, "fares").AddUsage("fares", 1, "user:ada")
	for i := range 20 {
		s.AddUsage("fares", uint64(100+i), fmt.Sprint("user:u", i))
	}
	graphtest.AssertEqual(t, formatExperts(s.BuildCatalog(), "fares"), "ada: created it, 1 view; u19: 119 views; u18: 118 views; u17: 117 views; u16: 116 views; u15: 115 views")
}

func TestExpertsListDeactivatedUsersLastAndOmitServiceAccounts(t *testing.T) {
	for seed := range uint64(200) {
		r, s, hasActiveUser := rand.New(rand.NewPCG(seed, 0)), graphtest.New(t, "a > fares"), false
		for i := range r.IntN(14) {
			user, accountType := fmt.Sprint("user:u", i), r.IntN(3)
			hasActiveUser = hasActiveUser || accountType == 0
			switch accountType {
			case 1:
				s.SetDeactivated(user)
			case 2:
				s.SetProp(user, model.PropService, "true")
			}
			s.AddUsage("fares", 1+r.Uint64N(50), user)
			if r.IntN(4) == 0 {
				s.AddLink(user, model.RelCreated, "fares")
			}
		}
		experts := pagereport.ListExperts(s.BuildCatalog().Catalog, s.ResolveRef("fares").Node)
		graphtest.AssertEqual(t, slices.IsSortedFunc(experts, func(a, b pagereport.ExpertRow) int {
			return ownership.CompareDeactivatedLast(s.Catalog, a.Node, b.Node)
		}), true)
		graphtest.AssertEqual(t, slices.ContainsFunc(experts, func(e pagereport.ExpertRow) bool { return e.Flags.HasAny(model.FlagNonHuman) }), false)
		graphtest.AssertEqual(t, len(experts) > 0 && !experts[0].IsDeactivated, hasActiveUser)
	}
}

func TestPopularResourcesSortByPeopleAndFallBackToOwned(t *testing.T) {
	s := graphtest.New(t).AddTeam("group:a", "user:ada", "user:bo", "user:old").SetDeactivated("user:old").AddTeam("group:idle", "user:cy").
		AddUsage("shared", 1, "user:ada", "user:bo").AddUsage("pet", 99, "user:ada").AddUsage("past", 500, "user:old").AddUsage("other", 9, "user:zed").
		AddLink("user:cy", model.RelCreated, "made").AddLink("group:idle", model.RelOwns, "made").BuildCatalog()
	formatPopular := func(team string) string {
		return strings.Join(sliceutil.Map(people.ListPopularResources(s.Catalog, s.ResolveRef(team).Node), func(usage people.TeamUsage) string {
			return fmt.Sprint(s.Name(usage.Node), " ", usage.PeopleCount, usage.ViewCount)
		}), ", ")
	}
	graphtest.AssertEqual(t, formatPopular("group:a"), "shared 2 2, pet 1 99")
	graphtest.AssertEqual(t, formatPopular("group:idle"), "made 0 0")
}

func TestHealthSummaryIsNeverOKWithoutHealthData(t *testing.T) {
	s := graphtest.New(t, "blind > metric:unknown", "good > chart:c > metric:ok", "good > metric:part", "blind > metric:part",
		"job:load > fed > metric:affected", "good > metric:broken").
		SetProp("good", model.PropStatus, "ok").SetFailed("job:load", "metric:broken").AddNode("metric:alone", model.Node{}).BuildCatalog()
	for name, expected := range map[string]incident.OverallHealth{
		"unknown": incident.OverallUnknown, "alone": incident.OverallUnknown, "ok": incident.OverallOK, "part": incident.OverallPartlyChecked, "affected": "upstream failed", "broken": "failed",
	} {
		graphtest.AssertEqual(t, incidentreport.NewHealthSummaryRow(s.Catalog, s.ResolveRef("metric:"+name).Node).OverallHealth, expected)
	}
	graphtest.AssertEqual(t, incidentreport.NewHealthSummaryRow(s.Catalog, s.ResolveRef("metric:affected").Node).Reason, "load: its last run failed")
}

func TestMetricValuesAreFormatted(t *testing.T) {
	for value, expected := range map[float64]string{0: "0", 0.123456: "0.1235", 91.256: "91.26", -1234567.5: "-1,234,567.5", 1e300: "1e+300"} {
		graphtest.AssertEqual(t, report.FormatMetricValue(value), expected)
	}
}

func formatAlerts(s *graphtest.Fixture, user string, now time.Time) string {
	return strings.Join(sliceutil.Map(peoplereport.ListAlerts(s.Catalog, s.ResolveAuthor(user), governance.StaleSettings{}, now), func(a peoplereport.AlertRow) string { return a.Message }), "\n")
}

func writeNote(s *graphtest.Fixture, user string, edit notes.Edit) *graphtest.Fixture {
	s.T.Helper()
	written, err := notes.Write(s.Catalog, s.ResolveAuthor(user), graphtest.Now, edit)
	if err != nil {
		s.T.Fatal(err)
	}
	s.Catalog = written.Catalog
	return s
}

func TestFailureAlertsMaintainersAndFollowersOnce(t *testing.T) {
	s := graphtest.New(t, "job:load > raw > job:build > mart > dashboard:sales", "mart > raw", "job:other > elsewhere").
		SetFailed("job:load", "job:other").AddTeam("group:finance", "user:ada").
		AddLink("user:ada", model.RelCreated, "mart").AddLink("group:finance", model.RelOwns, "mart").AddLink("user:ada", model.RelOwns, "dashboard:sales").
		AddLink("user:ada", model.RelCreated, "elsewhere").AddLink("user:bo", model.RelOwns, "elsewhere").AddLink("user:cy", model.RelOwns, "job:other").
		AddNode("raw", model.Node{Details: &model.Details{Freshness: model.Freshness{Status: model.StatusWarn}}}).BuildCatalog()
	graphtest.AssertEqual(t, formatAlerts(s, "ada", graphtest.Now), "load failed, upstream of your dashboard sales and 1 more")
	graphtest.AssertEqual(t, formatAlerts(s, "bo", graphtest.Now), "other failed, upstream of your table elsewhere")
	graphtest.AssertEqual(t, formatAlerts(s, "cy", graphtest.Now), "your job other failed")
	graphtest.AssertEqual(t, formatAlerts(s, "stranger", graphtest.Now), "")
	writeNote(s, "stranger", notes.Edit{Action: model.ActionFollow, Ref: s.ResolveRef("mart")})
	graphtest.AssertEqual(t, formatAlerts(s, "stranger", graphtest.Now), "load failed, upstream of mart, which you follow")
}

func TestLateUpstreamNodeDoesNotSuppressFailureAlert(t *testing.T) {
	s := graphtest.New(t, "raw > job:build > mart").SetFailed("job:build").AddLink("user:ada", model.RelOwns, "mart").
		AddNode("raw", model.Node{Details: &model.Details{Freshness: model.Freshness{Status: model.StatusWarn}}}).BuildCatalog()
	graphtest.AssertEqual(t, formatAlerts(s, "ada", graphtest.Now), "build failed, upstream of your table mart\nraw is late, upstream of your table mart")
}

func TestOnlyRecentPinsByOthersRaiseAlerts(t *testing.T) {
	s := graphtest.New(t, "a > b > c").AddLink("group:docks", model.RelPinned, "a").BuildCatalog()
	team := s.ResolveRef("group:docks")
	writeNote(writeNote(writeNote(s, "ada", notes.Edit{Action: model.ActionFollow, Ref: team}), "ada", notes.Edit{Action: model.ActionPin, Ref: s.ResolveRef("b"), RelatedNode: &team.Node}), "bo", notes.Edit{Action: model.ActionPin, Ref: s.ResolveRef("c"), RelatedNode: &team.Node})
	graphtest.AssertEqual(t, formatAlerts(s, "ada", graphtest.Now.Add(time.Hour)), "docks, which you follow, pinned c")
	graphtest.AssertEqual(t, formatAlerts(s, "ada", graphtest.Now.AddDate(0, 0, 8)), "")
}

func TestMostViewedAndUnusedAlertsRequireUsageData(t *testing.T) {
	s := graphtest.New(t).AddLink("user:ada", model.RelOwns, "dashboard:top").AddLink("user:ada", model.RelOwns, "unwatched").
		AddLink("user:bo", model.RelOwns, "dashboard:last").AddLink("user:cy", model.RelOwns, "chart:only").
		AddUsage("dashboard:top", 9, "user:x", "user:y").AddUsage("dashboard:last", 1, "user:x", "user:y").AddUsage("chart:only", 5, "user:x", "user:y").BuildCatalog()
	graphtest.AssertEqual(t, formatAlerts(s, "ada", graphtest.Now), "your dashboard top was the most viewed in the last 28 days")
	graphtest.AssertEqual(t, formatAlerts(s, "bo", graphtest.Now)+formatAlerts(s, "cy", graphtest.Now), "")
}

func TestRecommendationsExcludeKnownResourcesAndHaveReasons(t *testing.T) {
	s := graphtest.New(t).AddTeam("group:a", "user:ada", "user:bo", "user:cy").AddLink("group:a", model.RelPinned, "handbook").
		AddUsage("mine", 1, "user:ada", "user:bo", "user:x", "user:y").AddUsage("theirs", 1, "user:bo", "user:cy").AddUsage("alike", 1, "user:x", "user:y").
		AddUsage("retired", 9, "user:bo", "user:cy").AddNode("retired", model.Node{Tags: []string{model.TagDeprecated}}).
		AddUsage("loved", 9, "user:bo", "user:cy").AddLink("user:ada", model.RelFavorited, "loved").AddUsage("pet", 99, "user:bo").BuildCatalog()
	got := sliceutil.Map(peoplereport.ListRecommendations(s.Catalog, s.ResolveAuthor("ada")), func(r peoplereport.RecommendationRow) string { return r.Name + ": " + r.Reason })
	graphtest.AssertEqual(t, strings.Join(got, "; "), "theirs: 2 of your team use this; handbook: pinned by a; alike: often used with mine")
}
