package httpserver

import (
	"fmt"
	"log/slog"
	"net/http/httptest"
	"os"
	"strings"
	"testing"
	"time"

	"riffle/internal/catalog"
	"riffle/internal/lake/lakebackend"
	"riffle/internal/lake/laketest"
	"riffle/internal/server/access"
	"riffle/model"
)

func TestRoutesServeLakeCatalog(t *testing.T) {
	g := laketest.Graph{Edges: []model.Edge{{From: "email:a/b", To: "ip:hub"}}}
	for i := range 3000 {
		g.Edges = append(g.Edges, model.Edge{From: "ip:hub", To: model.NewID("cookie", fmt.Sprint(i))})
	}
	dir, log := laketest.Write(t, g), slog.New(slog.DiscardHandler)
	tokens, _ := access.OpenTokens("right", "", log)
	openLake := func() func(request string, status int, expectedTexts ...string) {
		c, err := lakebackend.Open(t.Context(), dir, lakebackend.Options{NodeBudget: 2000})
		if err != nil {
			t.Fatal(err)
		}
		h := New(Options{LiveCatalog: catalog.NewLiveCatalog(c), Tokens: tokens, Logger: log, Now: time.Now})
		return func(request string, status int, expectedTexts ...string) {
			t.Helper()
			method, path, _ := strings.Cut(request, " ")
			r, recorder := httptest.NewRequest(method, "/api/v1/"+path, nil), httptest.NewRecorder()
			r.Header.Set("Authorization", "Bearer right")
			h.ServeHTTP(recorder, r)
			got := recorder.Header().Get("Link") + recorder.Body.String()
			for _, text := range expectedTexts {
				if recorder.Code != status || !strings.Contains(got, text) || strings.Contains(got, dir) {
					t.Errorf("%s: got %d %.400s, expected %d %s", request, recorder.Code, got, status, text)
				}
			}
		}
	}
	assertResponse := openLake()
	assertResponse("GET nodes/ip/hub", 200, `"upstream":1,"downstream":3000`)
	assertResponse("GET nodes/email/a/b", 200, `"downstream":1`)
	assertResponse("GET nodes/ip/other", 404, "exact id")
	assertResponse("GET downstream?ref=hub&depth=1&offset=100", 200, `"total":3000`, "offset=200")
	assertResponse("GET downstream?ref=email:a/b&limit=1", 200, `"total":2000`, `"partial":true,"budget":2000`)
	assertResponse("GET edges/ip:hub?limit=2", 200, `"total":3001`, "offset=2")
	assertResponse("GET edges/email:a%2Fb/feeds/ip:hub", 200, `"rel":"feeds"`)
	assertResponse("GET edges/ip:hub/feeds/email:a%2Fb", 404, "no edge")
	assertResponse("GET path?from=a/b&to=cookie:2999", 200, `"total":3`)
	assertResponse("GET sample?downstream=1000..&seed=1", 200, `"total":1,`, "ip:hub")
	assertResponse("GET nodes/"+model.ID("ip:hub").UUID().String(), 501, "no index of UUIDs")
	for _, request := range []string{"GET search?q=hub", "GET top", "GET impact?ref=hub", "POST notes", "POST lineage"} {
		assertResponse(request, 501, "not available on a lake")
	}
	assertResponse = openLake()
	if err := os.RemoveAll(dir); err != nil {
		t.Fatal(err)
	}
	assertResponse("GET downstream?ref=hub", 502, "could not be read")
}
