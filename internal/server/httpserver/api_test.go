package httpserver

import (
	"log/slog"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"

	"riffle/internal/server/access"
	"riffle/internal/sliceutil"
)

func TestOpenAPIDocumentListsEveryRouteAndParameter(t *testing.T) {
	document, err := BuildOpenAPIDocument()
	if err != nil {
		t.Fatal(err)
	}
	doc, err := openapi3.NewLoader().LoadFromData(document)
	if err == nil {
		err = doc.Validate(t.Context())
	}
	if err != nil {
		t.Fatal(err)
	}
	var documented, served []string
	formatRoute := func(pattern string, isPublic bool, params []string) string {
		slices.Sort(params)
		if isPublic {
			pattern += " (open)"
		}
		return pattern + " " + strings.Join(params, " ")
	}
	for path, item := range doc.Paths.Map() {
		for method, operation := range item.Operations() {
			var params []string
			for _, param := range operation.Parameters {
				if param.Value.In == openapi3.ParameterInQuery {
					params = append(params, param.Value.Name)
				}
			}
			documented = append(documented, formatRoute(method+" "+path, operation.Security != nil, params))
		}
	}
	for _, route := range newAPIHandler(Options{}).listRoutes() {
		served = append(served, formatRoute(strings.ReplaceAll(route.pattern, "...", ""), route.requiredScope == 0, sliceutil.Map(route.queryParameters, func(p queryParameter) string { return p.name })))
	}
	slices.Sort(documented)
	if !slices.Equal(documented, slices.Sorted(slices.Values(served))) {
		t.Errorf("documented:\n%s\n\nserved:\n%s", strings.Join(documented, "\n"), strings.Join(served, "\n"))
	}
}

func TestEveryRouteExceptHealthRequiresToken(t *testing.T) {
	log := slog.New(slog.DiscardHandler)
	tokens, _ := access.OpenTokens("right", "", log)
	h := newAPIHandler(Options{Tokens: tokens, Logger: log})
	for _, route := range append(h.listRoutes(), route{pattern: "GET /elsewhere"}) {
		method, path, _ := strings.Cut(regexp.MustCompile(`\{.*?\}`).ReplaceAllString(route.pattern, "x"), " ")
		for _, header := range []string{"", "Bearer", "Bearer ", "Bearer wrong", "Basic right", "right"} {
			request, recorder := httptest.NewRequest(method, path, nil), httptest.NewRecorder()
			request.Header.Set("Authorization", header)
			if path == "/healthz" {
				continue
			}
			h.newMux().ServeHTTP(recorder, request)
			if recorder.Code != http.StatusUnauthorized {
				t.Errorf("%s with %q: got %d", route.pattern, header, recorder.Code)
			}
		}
	}
}
