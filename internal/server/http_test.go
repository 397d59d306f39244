package server_test

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/getkin/kin-openapi/openapi3filter"
	"github.com/getkin/kin-openapi/routers"
	"github.com/getkin/kin-openapi/routers/legacy"

	"riffle/internal/server/httpserver"
	"riffle/model"
)

var loadOpenAPIRouter = sync.OnceValues(func() (routers.Router, error) {
	text, err := httpserver.BuildOpenAPIDocument()
	if err != nil {
		return nil, err
	}
	doc, err := openapi3.NewLoader().LoadFromData(text)
	if err != nil {
		return nil, err
	}
	return legacy.NewRouter(doc)
})

func validateAgainstOpenAPI(t *testing.T, response httpResponse) {
	t.Helper()
	router, err := loadOpenAPIRouter()
	requireNoError(t, err)
	request := response.Request.Clone(t.Context())
	request.URL.Path = request.URL.EscapedPath()
	route, params, err := router.FindRoute(request)
	if err != nil && response.StatusCode != http.StatusOK {
		return
	}
	requireNoError(t, err)
	requireNoError(t, openapi3filter.ValidateResponse(t.Context(), &openapi3filter.ResponseValidationInput{
		RequestValidationInput: &openapi3filter.RequestValidationInput{Request: request, PathParams: params, Route: route},
		Status:                 response.StatusCode, Header: response.Header, Body: io.NopCloser(strings.NewReader(response.body)),
	}))
}

func formatUUID(id model.ID) string { return id.UUID().String() }

func TestResponsesMatchCommandJSON(t *testing.T) {
	s := newServerFixture(t).startServer()
	for _, c := range [][2]string{
		{"nodes/table/core.orders", "show core.orders"},
		{"nodes/" + formatUUID("table:core.orders"), "show core.orders"},
		{"nodes/file/" + url.PathEscape("s3://lake/a b"), "show " + formatUUID("file:s3://lake/a b")},
		{"search?q=orders&kind=tables&sort=views", "search orders --kind tables --sort views"},
		{"top?limit=2", "top --limit 2"},
		{"sample?seed=4&kind=table&downstream=0", "sample --seed 4 --kind table --downstream 0"},
		{"upstream?ref=core.orders%23id", "upstream core.orders#id"},
		{"downstream?ref=raw.orders&depth=2", "downstream raw.orders --depth 2"},
		{"impact?ref=raw.orders&ref=takings&kind=table", "impact raw.orders takings --kind table"},
		{"cause?ref=takings", "cause takings"},
		{"whatif?ref=raw.orders", "whatif raw.orders"},
		{"order?ref=raw.orders", "order raw.orders"},
		{"path?from=raw.orders&to=takings", "path raw.orders takings"},
	} {
		if got, expected := s.getAPI(c[0]).body, s.runRiffle(strings.Fields(c[1]+" --json")...); got != expected {
			t.Errorf("%s:\ngot      %s\nexpected %s", c[0], got, expected)
		}
	}
	unescaped, err := s.tryRequest("GET", "/api/v1/nodes/file/s3://lake/a%20b", "reading", "")
	requireNoError(t, err)
	assertContains(t, unescaped.String(), `200 {"id":"file:s3://lake/a b"`)
	assertContains(t, s.getAPI("openapi.yaml").String(), "200 openapi: 3")
	assertContains(t, s.sendRequest("GET", "/healthz", "", "").String(), `200 {"status":"ok","generation":1,"newest":"2027-01-01T06:00:00Z"`)
}

func TestPagesConcatenateToCompleteList(t *testing.T) {
	s := newServerFixture(t).startServer()
	parseRows := func(a httpResponse) (all []string) {
		var list struct {
			Results []json.RawMessage
			Waves   [][]json.RawMessage
		}
		requireNoError(t, json.Unmarshal([]byte(a.body), &list))
		for stage, stageRows := range append(list.Waves, list.Results) {
			for _, row := range stageRows {
				all = append(all, fmt.Sprint(stage, string(row)))
			}
		}
		return all
	}
	for _, path := range []string{
		"search?q=kind:table", "top?kind=table", "sample?seed=1", "downstream?ref=raw.orders", "impact?ref=raw.orders", "whatif?ref=raw.orders",
		"order?ref=raw.orders", "edges/" + formatUUID("table:core.orders") + "?direction=both",
	} {
		allRows := parseRows(s.getAPI(path + "&limit=0"))
		var pagedRows []string
		for next := path + "&limit=3"; next != ""; {
			page := s.getAPI(next)
			assertContains(t, page.body, fmt.Sprintf(`"total":%d,`, len(allRows)))
			pagedRows = append(pagedRows, parseRows(page)...)
			next, _, _ = strings.Cut(strings.TrimPrefix(page.Header.Get("Link"), "</api/v1/"), ">")
		}
		if len(allRows) <= 3 || !slices.Equal(pagedRows, allRows) || len(parseRows(s.getAPI(path+"&offset=99"))) > 0 {
			t.Errorf("%s: the pages hold %v, and the complete list %v", path, pagedRows, allRows)
		}
	}
}

func TestEdgeRoutesReturnEdges(t *testing.T) {
	s := newServerFixture(t).startServer()
	raw, core := formatUUID("table:raw.orders"), formatUUID("table:core.orders")
	assertContains(t, s.getAPI("edges/"+raw+"/feeds/"+core).body, `"ops":["insert"],"columns":[["order_id","id"]],"sources":["company"]`)
	assertContains(t, s.getAPI("edges/"+core+"/feeds/"+raw).String(), "404", "no edge core.orders feeds raw.orders")
	assertContains(t, s.getAPI("edges/"+core+"?direction=in").body, `"total":3`, `"rel":"owns"`, `"count":3`)
	assertContains(t, s.getAPI("edges/"+core+"?relation=feeds&direction=out").body, `"total":2`)
}

func compressGzip(text string) string {
	var compressed bytes.Buffer
	w, _ := gzip.NewWriterLevel(&compressed, gzip.BestSpeed)
	_, _ = io.WriteString(w, text)
	_ = w.Close()
	return compressed.String()
}

func TestErrorResponsesStateTheReason(t *testing.T) {
	s := newServerFixture(t).startServer()
	for _, c := range [][2]string{
		{"nodes/table/nothing", `404 {"error":"nothing is called`},
		{"nodes/orders", `400 {"error":"\"orders\" is not a valid UUID`},
		{"impact?ref=orders", `409 {"error":"\"orders\" fits 2 nodes","candidates":[{`},
		{"impact", `400 {"error":"the parameter \"ref\" is required`},
		{"impact?ref=takings&dept=1", `400 {"error":"unknown parameter \"dept\"`},
		{"search?q=a&limit=-1", `400 {"error":"limit must be`},
		{"search?q=a&q=b", `400 {"error":"give q only once`},
		{"search?q=is:odd", "400 "},
		{"lineage", "405 "},
		{"nowhere", "404 "},
	} {
		assertContains(t, s.getAPI(c[0]).String(), c[1])
	}
	assertContains(t, s.postAPI("lineage", compressGzip(strings.Repeat(" ", httpserver.MaxBodyBytes+1)), "Content-Encoding", "gzip").String(), "413", "32 MiB")
	assertContains(t, s.postAPI("lineage", "{}", "Content-Encoding", "gzip").String(), "400", "cannot be read")
	assertContains(t, s.postAPI("lineage", "{}", "Content-Encoding", "br").String(), "415")
	assertContains(t, s.postAPI("notes", `{"action":"view","ref":"takings"}`).String(), "400", "describe comment")
	assertContains(t, s.postAPI("notes", `{"action":"comment","ref":"takings","text":"x","author":"user:eve"}`).String(), "400", "author")
	assertContains(t, s.postAPI("notes", `{"action":"comment","ref":"takings","text":"x","off":true}`).String(), "400", "cannot remove a comment")
	assertContains(t, s.postAPI("notes", `{"action":"favorite","ref":"takings","other":"ada@example.com"}`).String(), "400", "is valid only with")
	assertContains(t, s.postAPI("notes", `{"action":"own","ref":"takings","other":"ada@example.com","rel":"created"}`).String(), "400", "is valid only with")
}

func TestMalformedNoteErrorsNameJSONTypes(t *testing.T) {
	s := newServerFixture(t).startServer()
	for body, expected := range map[string]string{
		`[]`:                               `the body must be a JSON object, got array`,
		`{"action":7}`:                     `\"action\" must be a string, got number`,
		`{"action":"tag","rel":{}}`:        `\"rel\" must be a string, got object`,
		`{"action":"tag","off":"yes"}`:     `\"off\" must be a boolean, got string`,
		`{"action":"tag","author":"root"}`: `unknown field \"author\"`,
		``:                                 `the body is empty`,
	} {
		assertContains(t, s.postAPI("notes", body).String(), `400 {"error":"invalid note: `+expected+`"}`)
	}
}

func TestTokenScopesAndRevocation(t *testing.T) {
	s := newServerFixture(t).startServer()
	assertContains(t, s.sendRequest("GET", "/api/v1/top", "writing", "").String(), "403", "scope read")
	assertContains(t, s.sendRequest("POST", "/api/v1/lineage", "reading", "{}").String(), "403", "scope write")
	assertContains(t, s.sendRequest("POST", "/api/v1/notes", "reading", "{}").String(), "403")
	s.writeFile("tokens", "\ufeff# the team\r\nviewer read\r\nviewer Read other\r\n")
	assertContains(t, s.getAPI("top").String(), "401")
	assertContains(t, s.sendRequest("GET", "/api/v1/top", "other", "").String(), "200")
	assertContains(t, s.log.String(), "tokens:2", "expected three words")
	requireNoError(t, os.Remove(s.joinPath("tokens")))
	assertContains(t, s.sendRequest("GET", "/api/v1/top", "other", "").String(), "401")
}

func TestGeneratedTokenIsPrintedOnceAndPersists(t *testing.T) {
	s := newServerFixture(t).startServer("--tokens", "")
	token := regexp.MustCompile(`riffle_\w+`).FindString(s.log.String())
	s.stop()
	s.startServer("--tokens", "")
	assertContains(t, s.sendRequest("GET", "/api/v1/top", token, "").String(), "200")
	tokenFile, err := os.ReadFile(s.joinPath("store/serve/tokens"))
	requireNoError(t, err)
	if strings.Contains(s.log.String()+string(tokenFile), token) {
		t.Errorf("the token was printed again or stored unhashed")
	}
}

func TestNoteHasTokenAuthorAndIsVisibleImmediately(t *testing.T) {
	s := newServerFixture(t).startServer()
	assertContains(t, s.postAPI("notes", `{"action":"describe","ref":"takings","text":"Money in."}`).String(), `200 {"id":"chart:takings"`)
	assertContains(t, s.getAPI("nodes/chart/takings").body, "Money in.")
	assertContains(t, s.postAPI("notes", `{"action":"link","ref":"takings","other":"marts.refunds"}`).String(), "200")
	assertContains(t, s.getAPI("downstream?ref=marts.refunds").body, "chart:takings")
	assertContains(t, s.readNoteLogs(), `"author":"user:ada@example.com"`)
}

func TestSourcesOmitAbsolutePaths(t *testing.T) {
	s := newServerFixture(t)
	requireNoError(t, os.Mkdir(s.joinPath("more"), 0o777))
	s.runRiffle("import", s.joinPath("company.jsonl"), s.writeFile("more/company.jsonl", companySnapshot))
	s.startServer()
	output := s.getAPI("nodes/table/core.orders").body + s.runOverSSH(s.adaKey, "sources --json")
	assertContains(t, output, `"more/company.jsonl"`)
	if strings.Contains(output, s.dir) {
		t.Errorf("the server's directory is in %s", output)
	}
}

func TestNoRequestFailsWhileImportsPublish(t *testing.T) {
	s := newServerFixture(t).startServer()
	var readers sync.WaitGroup
	for range 3 {
		readers.Go(func() {
			for t.Context().Err() == nil {
				a, err := s.tryRequest("GET", "/api/v1/impact?ref=raw.orders", "reading", "")
				if err != nil || a.StatusCode != http.StatusOK {
					t.Error(err, a.body)
					return
				} else if a.Header.Get("Riffle-Generation") == "9" {
					return
				}
			}
		})
	}
	for range 8 {
		s.runRiffle("import", s.joinPath("company.jsonl"), "--source", "company")
	}
	readers.Wait()
}

func TestConnectionLimitIsReported(t *testing.T) {
	s := newServerFixture(t).startServer("--max-connections", "1")
	idleConnection, err := net.Dial("tcp", strings.TrimPrefix(s.baseURL, "http://"))
	requireNoError(t, err)
	assertContains(t, s.getAPI("top").String(), "503", "limit of 1 connections")
	requireNoError(t, idleConnection.Close())
	waitForText(t, "200", func() string { return s.getAPI("top").String() })

	s.startExplorer(s.adaKey, "xterm", "").waitForScreen("riffle")
	assertContains(t, s.runOverSSH(s.adaKey, "top"), "limit of 1 sessions", "exit 1")
}

func TestServerServesHTTPS(t *testing.T) {
	s, certificateSource := newServerFixture(t), httptest.NewTLSServer(nil)
	defer certificateSource.Close()
	key, err := x509.MarshalPKCS8PrivateKey(certificateSource.TLS.Certificates[0].PrivateKey)
	requireNoError(t, err)
	s.startServer("--tls-key", s.writeFile("key.pem", string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key}))),
		"--tls-cert", s.writeFile("cert.pem", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificateSource.Certificate().Raw}))))
	response, err := certificateSource.Client().Get(s.baseURL + "/healthz")
	requireNoError(t, err)
	requireNoError(t, response.Body.Close())
	if cmp.Or(response.TLS, new(tls.ConnectionState)).Version < tls.VersionTLS12 || response.StatusCode != http.StatusOK {
		t.Errorf("got %+v", response)
	}
}
