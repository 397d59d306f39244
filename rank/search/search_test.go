package search

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"riffle/importer/format/snapshot"
	"riffle/importer/importertest"
	"riffle/model"
	"riffle/model/flatdata"
	"riffle/model/integrity"
)

const portSnapshot = `{"type":"snapshot","version":1,"source":"port-prod","taken":"2027-01-01T06:00:00Z"}
{"type":"node","id":"table:trips","updated":"2026-01-01T00:00:00Z"}
{"type":"node","id":"table:sea.port.trips","aliases":["model.port.voyages"],"description":"All of them."}
{"type":"node","id":"table:port.trips_daily","updated":"2026-06-01T00:00:00Z","tags":["PII","Gold Tier"]}
{"type":"node","id":"table:port.trips_old","tags":["deprecated","pii_free"]}
{"type":"node","id":"table:port.trips_checked","tags":["certified"],"props":{"status":"failed"}}
{"type":"node","id":"table:port.roundtrips"}
{"type":"node","id":"table:port.trip_log"}
{"type":"node","id":"table:port.boats","columns":[{"name":"trips"},{"name":"DOCK_FEE"},{"name":"hullLength"}]}
{"type":"node","id":"table:port.crews","description":"Who sails.\nOne row for each of the trips, with its dock fee.","columns":[{"name":"dock_id"},{"name":"fee"}]}
{"type":"node","id":"table:port.berths","tags":["trips"],"columns":[{"name":"old_dock_fee","description":"In guilders."}]}
{"type":"node","id":"table:port.tolls","props":{"sql":"select 1\n  from   port.trips\nwhere x"}}
{"type":"node","id":"table:port.harbour_dues"}
{"type":"node","id":"table:port.dues_harbour"}
{"type":"node","id":"table:port.reservation_berth_daily"}
{"type":"node","id":"table:port.host_2024"}
{"type":"node","id":"table:port.cost"}
{"type":"node","id":"chart:1","name":"HTTPServerLoad"}
{"type":"node","id":"chart:2","name":"Café Заказы 每日订单明细"}
{"type":"node","id":"chart:3","name":"%"}
{"type":"node","id":"user:ann@port.example","name":"Ann O'Neill"}
{"type":"node","id":"group:pilots"}
{"type":"node","id":"group:pilots-north"}
{"type":"edge","from":"user:ann@port.example","rel":"created","to":"table:port.boats"}
{"type":"edge","from":"group:pilots","rel":"owns","to":"table:port.crews"}
{"type":"edge","from":"group:pilots-north","rel":"owns","to":"table:port.tolls"}
{"type":"edge","from":"user:ann@port.example","rel":"consumed","to":"table:port.trips_old","day":"2027-01-01","count":90}
{"type":"edge","from":"user:ann@port.example","rel":"consumed","to":"table:port.crews","day":"2027-01-01","count":70}
{"type":"edge","from":"user:ann@port.example","rel":"consumed","to":"table:port.trips_daily","day":"2027-01-01","count":50}
`

func buildPortGraph(t *testing.T) *model.Graph {
	return importertest.ImportGraph(t, snapshot.Format, importertest.WriteFile(t, "port.jsonl", portSnapshot))
}

func mustParseQuery(t testing.TB, text string) Query {
	t.Helper()
	q, err := ParseQuery(text)
	if err != nil {
		t.Fatal(err)
	}
	return q
}

func searchKeys(t *testing.T, g *model.Graph, ix *Index, r Request) string {
	t.Helper()
	hits, err := ix.FindTopHits(t.Context(), g, r)
	if err != nil {
		t.Fatal(err)
	}
	var keys []string
	for _, hit := range hits {
		keys = append(keys, strings.TrimPrefix(g.ID(hit.Node).Key(), "port."))
	}
	return strings.Join(keys, " ")
}

// simulateStoredIndex returns a copy of ix as a store would open it, after calling modify on the bytes of each section.
func simulateStoredIndex(ix *Index, modify func(data []byte)) *Index {
	sections, opened := map[string][]byte{}, new(Index)
	ix.VisitSections(func(name string, section flatdata.Section) { sections[name] = section.Bytes() })
	opened.VisitSections(func(name string, section flatdata.Section) {
		data := slices.Clone(sections[name])
		section.Attach(name, data, integrity.ComputeBlockChecksums(data))
		modify(data)
	})
	return opened
}

func TestQueriesReturnExpectedHits(t *testing.T) {
	g := buildPortGraph(t)
	ix := simulateStoredIndex(BuildIndex(g), func([]byte) {})
	for text, expected := range map[string]string{
		"TRIPS":                          "trips sea.port.trips trips_checked trips_daily trips_old roundtrips trip_log boats crews berths tolls",
		"dock_fee":                       "boats crews berths",
		"harbour_dues":                   "harbour_dues dues_harbour",
		"dues harbour":                   "dues_harbour harbour_dues",
		"har du":                         "harbour_dues dues_harbour",
		"harb":                           "dues_harbour harbour_dues",
		"bour":                           "dues_harbour harbour_dues",
		"habrour_dues":                   "harbour_dues dues_harbour",
		"trips_":                         "trips_checked trips_daily trips_old sea.port.trips trips roundtrips trip_log boats crews berths tolls",
		"rsrvdly":                        "reservation_berth_daily",
		"resbeda":                        "reservation_berth_daily",
		"harbourxdues":                   "harbour_dues dues_harbour",
		"rbd":                            "reservation_berth_daily",
		"cost":                           "cost",
		"2023":                           "",
		"boats hull":                     "boats",
		"boats length":                   "boats",
		"guilders":                       "berths",
		"server http":                    "1",
		"cafe ЗАКАЗ":                     "2",
		"закзаы":                         "2",
		"订单":                             "2",
		"%":                              "3",
		"???":                            "",
		"chart:2":                        "2",
		"table:port.harb":                "harbour_dues dues_harbour",
		"model.port.voyages":             "sea.port.trips",
		"voyages":                        "sea.port.trips",
		"o'neill":                        "ann@port.example",
		"kind:teams kind:people":         "ann@port.example pilots pilots-north",
		"kind:char":                      "1 2 3",
		"-kind:table,chart -kind:person": "pilots pilots-north",
		"kind: cost":                     "cost",
		"owner:pilots":                   "crews",
		"owner:pilots*":                  "crews tolls",
		"owner:ann owner:north":          "boats tolls",
		`owner:"Ann O'Neill"`:            "boats",
		"owner:ann@port.example":         "boats",
		"tag:pii":                        "trips_daily",
		"tag:pii*":                       "trips_daily trips_old",
		`tag:pii* tag:"gold tier"`:       "trips_daily",
		"col:dock_fee":                   "boats",
		"col:hull_length":                "boats",
		"col:dock":                       "crews berths boats",
		"cost source:prod":               "cost",
		"cost source:dev":                "",
		"is:failing":                     "trips_checked",
		"is:owned is:undocumented":       "boats tolls",
		"is:unused is:documented":        "sea.port.trips",
		"is:unused kind:chart":           "",
		"is:used is:unowned":             "trips_daily trips_old",
	} {
		if got := searchKeys(t, g, ix, Request{Query: mustParseQuery(t, text)}); got != expected {
			t.Errorf("%s: got %q, expected %q", text, got, expected)
		}
	}
}

func TestCompleteNameMatchesRankFirst(t *testing.T) {
	names := []string{"stg_new_order_items_tmp", "stg_new_order_items", "stg_order_items_daily_tmp", "stg_order_items_daily", "items_order_stg", "stg_order_items"}
	snapshotText := `{"type":"snapshot","version":1}` + "\n"
	for i, name := range names { // in rank order
		snapshotText += fmt.Sprintf(`{"type":"edge","from":"user:u","rel":"consumed","to":"table:port.%s","day":"2027-01-01","count":%d}`+"\n", name, 9-i)
	}
	g := importertest.ImportGraph(t, snapshot.Format, importertest.WriteFile(t, "names.jsonl", snapshotText))
	for text, order := range map[string][]int{"order": {0, 1, 2, 3, 4, 5}, "stg_ord_ite": {5, 4, 1, 3, 0, 2}, "stg_order_it": {5, 3, 4, 2, 1, 0}, "stgordritms": {5, 0, 1, 2, 3, 4}} {
		var expected []string
		for _, i := range order {
			expected = append(expected, names[i])
		}
		if got := searchKeys(t, g, BuildIndex(g), Request{Query: mustParseQuery(t, text)}); got != strings.Join(expected, " ") {
			t.Errorf("%s: got %s, expected %s", text, got, expected)
		}
	}
}

func TestMatchScoreOverridesRank(t *testing.T) {
	for _, test := range []struct{ text, first, second string }{
		{"hubspot owner", "stg_hubspot__owner", "stg_hubspot__owner_team_tmp"}, // one word left out
		{"ads ad report", "ads_ad_daily_report", "ads_daily_report"},           // a word of the name matches only one query word
		{"shop_customer_p", "shop_customer_plan", "shop_customers"},            // a prefix ranks above a typo
		{"ads_keyword_rep", "ads_keyword_report", "ads__keyword_report"},       // an exact prefix, separators included
		{"its a", "Its A Sin", "Think Its All Right"},
		{"_users", "_users", "users"},
		{"users_", "users_tmp", "users"},
	} {
		text := `{"type":"snapshot","version":1}` + "\n"
		for i, name := range []string{"port." + test.first, "port." + test.second} { // the second ranks higher
			if strings.Contains(name, " ") {
				name = name[len("port."):]
			}
			text += fmt.Sprintf(`{"type":"node","id":"chart:%d","name":%q}`+"\n", i, name)
		}
		text += `{"type":"edge","from":"user:u","rel":"consumed","to":"chart:1","day":"2027-01-01","count":5}` + "\n"
		g := importertest.ImportGraph(t, snapshot.Format, importertest.WriteFile(t, "names.jsonl", text))
		if got := searchKeys(t, g, BuildIndex(g), Request{Query: mustParseQuery(t, test.text)}); got != "0 1" {
			t.Errorf("%s: got %s, expected %s before %s", test.text, got, test.first, test.second)
		}
	}
}

func TestSortByRecencyAndViews(t *testing.T) {
	g := buildPortGraph(t)
	for order, expected := range map[Order]string{ByRecency: "trips_daily trips trips_old", ByViews: "trips_old crews trips_daily"} {
		if got := searchKeys(t, g, BuildIndex(g), Request{Query: mustParseQuery(t, "trips"), Order: order, Limit: 3}); got != expected {
			t.Errorf("order %d: got %q, expected %q", order, got, expected)
		}
	}
}

func TestEditsOverrideIndexedText(t *testing.T) {
	g := buildPortGraph(t)
	crews, _ := g.Find("table:port.crews")
	ix := BuildIndex(g)
	edited := ix.withEdits(g, map[model.NodeIndex]EditableText{crews: {Description: "Deckhands.", Tags: []string{"rota"}, Comments: []string{"Ask the bosun."}}})
	for text, expected := range map[string][2]string{"sails": {"crews", ""}, "deckhands": {"", "crews"}, "tag:rota": {"", "crews"}, "crews bosun": {"", "crews"}, "guilders": {"berths", "berths"}} {
		r := Request{Query: mustParseQuery(t, text)}
		if got := [2]string{searchKeys(t, g, ix, r), searchKeys(t, g, edited, r)}; got != expected {
			t.Errorf("%s: got %q, expected %q", text, got, expected)
		}
	}
}

func TestParseQueryRejectsInvalidInput(t *testing.T) {
	for text, expected := range map[string]string{"is:shiny": "is:shiny; expected one of failing, ", strings.Repeat("a ", 65): "65 words"} {
		if _, err := ParseQuery(text); err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("%s: got %v, expected %q", text, err, expected)
		}
	}
}

func TestEmptyGraphHasNoHits(t *testing.T) {
	g := importertest.MergeSources(t)
	ix := simulateStoredIndex(BuildIndex(g), func([]byte) {}).withEdits(g, nil)
	for _, text := range []string{"", "rsrvdly a.b", "table:x", "owner:a col:b tag:c source:d", "is:unused"} {
		if hits, total, err := ix.FindTopHitsWithTotal(t.Context(), g, Request{Query: mustParseQuery(t, text)}); len(hits) != 0 || total != 0 || err != nil {
			t.Errorf("%s: got %v, %d, %v", text, hits, total, err)
		}
	}
}

func TestCancellationAndCorruptionReturnErrors(t *testing.T) {
	g := buildPortGraph(t)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := BuildIndex(g).CountByKind(ctx, g, Query{}); !errors.Is(err, context.Canceled) {
		t.Errorf("canceled: got %v", err)
	}
	err := integrity.RunGuarded(func() error {
		_, err := simulateStoredIndex(BuildIndex(g), func(data []byte) { clear(data) }).CountByKind(t.Context(), g, mustParseQuery(t, "trips"))
		return err
	})
	if _, isCorruption := errors.AsType[*integrity.CorruptionError](err); !isCorruption {
		t.Errorf("corrupt index: got %v", err)
	}
}

func TestFindHighlights(t *testing.T) {
	for text, expected := range map[string]string{
		"dues harb": "port.[harb]our_[dues]",
		"bour":      "har[bour]_dues",
		"rsrvdly":   "[r]e[s]e[rv]ation_berth_[d]ai[ly]",
		"rbd":       "port.[r]eservation_[b]erth_[d]aily",
		"habrour":   "[harbour]_dues",
		"server":    "HTTP[Server]Load",
		"cafe заК":  "İ [Café] [Зак]азы",
		"订单":        "每日[订单]明细",
		"d":         "old_[d]ues",
		"tag:dues":  "dues",
	} {
		got := strings.NewReplacer("[", "", "]", "").Replace(expected)
		for _, span := range slices.Backward(mustParseQuery(t, text).FindHighlights(got)) {
			got = got[:span.Start] + "[" + got[span.Start:span.End] + "]" + got[span.End:]
		}
		if got != expected {
			t.Errorf("%s: got %s, expected %s", text, got, expected)
		}
	}
}

func TestBuildSnippet(t *testing.T) {
	g, q := buildPortGraph(t), mustParseQuery(t, "port trips")
	hits, _ := BuildIndex(g).FindTopHits(t.Context(), g, Request{Query: q})
	got := map[string]string{}
	for _, hit := range hits {
		if !hit.Tier.IsNameMatch() {
			got[hit.Tier.String()] = q.BuildSnippet(new(g.Node(hit.Node)), hit.Tier)
		}
	}
	expected := map[string]string{"column": "trips", "description": "One row for each of the trips, with its dock fee.", "notes": "trips", "SQL": "from port.trips"}
	if !maps.Equal(got, expected) {
		t.Errorf("got %q, expected %q", got, expected)
	}
	long := strings.Repeat("море ", 99) + "trips" + strings.Repeat(" море", 99)
	if got, expected := q.BuildSnippet(new(model.Node), TierNotes, long), "…море море море trips"+strings.Repeat(" море", 9)+" м…"; got != expected {
		t.Errorf("got %q, expected %q", got, expected)
	}
}

// withEdits is like WithNotes, but takes the edited texts directly.
func (idx *Index) withEdits(g *model.Graph, texts map[model.NodeIndex]EditableText) *Index {
	edited, indexed := *idx, indexEdits(g, texts)
	edited.edits = func() *editOverlay { return indexed }
	return &edited
}
