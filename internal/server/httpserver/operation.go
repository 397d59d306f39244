package httpserver

import (
	"cmp"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"riffle/internal/operation"
	"riffle/internal/report"
	"riffle/internal/server/access"
)

// newOperationRoute returns the route of a query from the registry.
func (h *apiHandler) newOperationRoute(op operation.Operation) route {
	spec := op.Describe()
	return route{
		pattern: "GET " + formatOperationPath(spec), requiredScope: access.ScopeRead, queryParameters: listQueryParameters(op.NewCall(operation.FrontEndHTTP).Parameters),
		handle: func(r *apiRequest) error {
			if err := spec.CheckBackend(r.readCapabilities()); err != nil {
				return err
			}
			return r.runWithSemaphore(h.querySemaphore, func(r *apiRequest) error { return h.runOperation(r, op) })
		},
	}
}

func formatOperationPath(spec *operation.Spec) string {
	return apiPrefix + strings.ReplaceAll(spec.Name, " ", "/")
}

// queryParameter is a name that a route accepts in its query.
type queryParameter struct {
	name         string
	isRepeatable bool
}

func listQueryParameters(parameters *operation.ParameterSet) (accepted []queryParameter) {
	for _, argument := range parameters.Arguments.Query {
		accepted = append(accepted, queryParameter{argument.Name, argument.IsRepeated})
	}
	for _, flag := range listHTTPFlags(parameters) {
		accepted = append(accepted, queryParameter{flag.Name, flag.ValueType == operation.TypeList})
	}
	return accepted
}

func listHTTPFlags(parameters *operation.ParameterSet) []*operation.Parameter {
	return slices.DeleteFunc(slices.Clone(parameters.Flags), func(flag *operation.Parameter) bool { return flag.FrontEnds&operation.FrontEndHTTP == 0 })
}

func (h *apiHandler) runOperation(r *apiRequest, op operation.Operation) error {
	call := op.NewCall(operation.FrontEndHTTP)
	args, err := r.bindParameters(call.Parameters)
	if err != nil {
		return err
	}
	out := &report.Printer{Format: report.FormatJSON, IsQuiet: true}
	env := &operation.Env{Catalog: r.openCatalog(), Printer: out, User: r.user, Now: h.Now, StaleSettings: h.StaleSettings, CheckSettings: h.CheckSettings}
	result, err := call.Run(r.Context(), env, args)
	if err != nil {
		return err
	}
	if paged, isPaged := result.Value.(operation.PagedResult); isPaged {
		r.setNextPageLink(call.Parameters, paged)
	}
	return writeJSON(r, result.Value)
}

// bindParameters sets parameters from the request's query, and returns the positional arguments.
func (r *apiRequest) bindParameters(parameters *operation.ParameterSet) (args []string, err error) {
	for _, flag := range listHTTPFlags(parameters) {
		for _, text := range r.query[flag.Name] {
			if err := setParameter(flag, text); err != nil {
				return nil, err
			}
		}
	}
	for _, argument := range parameters.Arguments.Query {
		if argument.IsRequired && !r.query.Has(argument.Name) {
			return nil, statusErrorf(http.StatusBadRequest, "the parameter %q is required, as in ?%[1]s=core.orders", argument.Name)
		}
		args = append(args, r.query[argument.Name]...)
	}
	return args, nil
}

func setParameter(flag *operation.Parameter, text string) error {
	value := text
	switch flag.ValueType {
	case operation.TypeCount, operation.TypeSeed: // decimal only, whereas flag.Set would parse 010 as octal
		number, err := strconv.ParseUint(text, 10, 64)
		if err != nil {
			return statusErrorf(http.StatusBadRequest, "%s must be a whole number, 0 or more, not %.40q", flag.Name, text)
		}
		if flag.ValueType == operation.TypeCount && number >= 1<<30 {
			return statusErrorf(http.StatusBadRequest, "%s must be a whole number from 0 to a billion, not %.40q", flag.Name, text)
		}
		value = strconv.FormatUint(number, 10)
	case operation.TypeChoice:
		value = cmp.Or(text, flag.Choices[0])
	}
	if err := flag.Set(value); err != nil {
		return statusErrorf(http.StatusBadRequest, "invalid value %.40q for %s: %v", text, flag.Name, err)
	}
	return nil
}

// setNextPageLink sets the Link header, if there are rows after those of result.
func (r *apiRequest) setNextPageLink(parameters *operation.ParameterSet, result operation.PagedResult) {
	if parameters.Page == nil || !parameters.Page.HasNext(result) {
		return
	}
	nextQuery := url.Values{}
	maps.Copy(nextQuery, r.query)
	nextQuery.Set("offset", strconv.Itoa(parameters.Page.EndOffset()))
	for _, flag := range parameters.Flags {
		if flag.ValueType == operation.TypeSeed && !flag.IsSet { // the next page must come from the same sample
			nextQuery.Set(flag.Name, flag.String())
		}
	}
	r.responseWriter.Header().Set("Link", fmt.Sprintf(`<%s?%s>; rel="next"`, r.URL.EscapedPath(), nextQuery.Encode()))
}
