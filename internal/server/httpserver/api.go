// Package httpserver is the HTTP front end: the registry's queries, and resources for nodes, edges, notes and events.
package httpserver

import (
	"context"
	"log/slog"
	"net/http"
	"net/url"
	"runtime"
	"strings"
	"time"

	"riffle/internal/analysis/governance"
	"riffle/internal/analysis/governance/rules"
	"riffle/internal/catalog"
	"riffle/internal/operation"
	"riffle/internal/server/access"
	"riffle/internal/sliceutil"
	"riffle/model/integrity"
)

// The limits of a request.
const (
	MaxBodyBytes    = 32 << 20         // applies both before and after decompression
	QueryTimeout    = 30 * time.Second // includes the wait for a semaphore
	TransferTimeout = 2 * time.Minute  // for reading a request
)

// Options configure a handler.
type Options struct {
	LiveCatalog *catalog.LiveCatalog
	Tokens      *access.Tokens
	// EventReceiver is nil if the server cannot receive events. NoEventsReason then says why.
	EventReceiver  EventReceiver
	NoEventsReason string
	StaleSettings  governance.StaleSettings
	CheckSettings  rules.Settings
	Now            func() time.Time
	Logger         *slog.Logger
}

type apiHandler struct {
	Options
	// These semaphores bound memory use, by limiting the number of concurrent graph queries and of large request bodies.
	querySemaphore, uploadSemaphore chan struct{}
}

const apiPrefix = "/api/v1/"

// route is one operation of the OpenAPI document.
type route struct {
	pattern         string
	requiredScope   access.Scope // zero if no token is required
	queryParameters []queryParameter
	// ignoresQuery accepts any query string, since OpenLineage clients may add their own parameters.
	ignoresQuery bool
	handle       func(*apiRequest) error
}

// listRoutes returns the resources, which resources.yaml describes, and a route for each query that the registry offers.
func (h *apiHandler) listRoutes() []route {
	listEdgesLimited := func(r *apiRequest) error { return r.runWithSemaphore(h.querySemaphore, listEdges) }
	receiveEvents := requireFullGraph("receiving events", h.receiveEvents)
	return append([]route{
		{pattern: "GET /healthz", handle: h.getHealth},
		{pattern: "GET " + apiPrefix + "openapi.yaml", requiredScope: access.ScopeRead, handle: getOpenAPIDocument},
		{pattern: "GET " + apiPrefix + "nodes/{uuid}", requiredScope: access.ScopeRead, handle: getNode},
		{pattern: "GET " + apiPrefix + "nodes/{kind}/{key...}", requiredScope: access.ScopeRead, handle: getNode},
		{pattern: "GET " + apiPrefix + "edges/{uuid}", requiredScope: access.ScopeRead, queryParameters: listQueryParameters(new(edgeListParameters).declareParameters()), handle: listEdgesLimited},
		{pattern: "GET " + apiPrefix + "edges/{from}/{relation}/{to}", requiredScope: access.ScopeRead, handle: getEdge},
		{pattern: "POST " + apiPrefix + "notes", requiredScope: access.ScopeWrite, handle: requireFullGraph("writing notes", h.writeNote)},
		{pattern: "POST " + apiPrefix + "lineage", requiredScope: access.ScopeWrite, ignoresQuery: true, handle: receiveEvents},
		{pattern: "POST " + apiPrefix + "lineage/batch", requiredScope: access.ScopeWrite, ignoresQuery: true, handle: receiveEvents},
	}, sliceutil.Map(operation.ListOfferedOperations(operation.FrontEndHTTP), h.newOperationRoute)...)
}

func requireFullGraph(feature string, handle func(*apiRequest) error) func(*apiRequest) error {
	return func(r *apiRequest) error {
		if err := r.readCapabilities().Require(catalog.HasFullGraph, feature); err != nil {
			return err
		}
		return handle(r)
	}
}

// dispatchRequest checks the token and the query string of r, and calls the handler of route. It is the one place in this front
// end that converts a corruption panic to an error.
func (h *apiHandler) dispatchRequest(route route, r *apiRequest) error {
	if route.requiredScope != 0 {
		scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
		grant, isValidToken := h.Tokens.LookupGrant(strings.TrimSpace(token))
		if !isValidToken || !strings.EqualFold(scheme, "Bearer") {
			r.responseWriter.Header().Set("WWW-Authenticate", `Bearer realm="riffle"`)
			return statusErrorf(http.StatusUnauthorized, `this needs the header "Authorization: Bearer TOKEN", with a token that the server knows`)
		}
		r.user = grant.Name
		if grant.Scopes&route.requiredScope == 0 {
			return statusErrorf(http.StatusForbidden, "this token lacks the scope %s", route.requiredScope)
		}
	}
	if err := r.parseQuery(route); err != nil {
		return err
	}
	return integrity.RunGuarded(func() error { return route.handle(r) })
}

// New returns the API's handler.
func New(options Options) http.Handler {
	return escapeNodeKeys(newAPIHandler(options).newMux())
}

// escapeNodeKeys lets a client send a node key such as s3://lake/orders unescaped. Otherwise mux would redirect to a path
// with a single slash.
func escapeNodeKeys(mux *http.ServeMux) http.HandlerFunc {
	const nodesPrefix = apiPrefix + "nodes/"
	return func(w http.ResponseWriter, r *http.Request) {
		kindAndKey, isNode := strings.CutPrefix(r.URL.Path, nodesPrefix)
		if kind, key, _ := strings.Cut(kindAndKey, "/"); isNode && strings.Contains(key, "/") {
			r = r.Clone(r.Context())
			r.URL.RawPath = nodesPrefix + url.PathEscape(kind) + "/" + url.PathEscape(key)
		}
		mux.ServeHTTP(w, r)
	}
}

func newAPIHandler(options Options) *apiHandler {
	return &apiHandler{options, make(chan struct{}, 2*runtime.GOMAXPROCS(0)), make(chan struct{}, 4)}
}

func (h *apiHandler) newMux() *http.ServeMux {
	mux := http.NewServeMux()
	for _, route := range h.listRoutes() {
		mux.HandleFunc(route.pattern, h.newHandlerFunc(route))
	}
	mux.HandleFunc("/", h.newHandlerFunc(route{requiredScope: access.ScopeRead | access.ScopeWrite, ignoresQuery: true, handle: func(r *apiRequest) error {
		probe := r.Clone(r.Context())
		for _, probe.Method = range []string{http.MethodGet, http.MethodPost} {
			if _, pattern := mux.Handler(probe); pattern != "/" {
				r.responseWriter.Header().Set("Allow", probe.Method)
				return statusErrorf(http.StatusMethodNotAllowed, "this path takes only %s", probe.Method)
			}
		}
		return statusErrorf(http.StatusNotFound, "there is no such path; /api/v1/openapi.yaml lists them")
	}}))
	return mux
}

func (h *apiHandler) newHandlerFunc(route route) http.HandlerFunc {
	return func(w http.ResponseWriter, httpRequest *http.Request) {
		r := &apiRequest{Request: httpRequest, responseWriter: w, liveCatalog: h.LiveCatalog}
		defer r.release()
		if err := h.dispatchRequest(route, r); err != nil {
			h.writeError(r, err)
		} else if h.Logger.Enabled(context.Background(), slog.LevelDebug) {
			h.Logger.Debug("http request", r.logAttributes()...)
		}
	}
}
