package operation

import (
	"cmp"

	"riffle/internal/catalog"
	"riffle/internal/sliceutil"
)

// DefaultPageSize is the limit of a list over HTTP, where the command line would list everything.
const DefaultPageSize = 100

const limitUsage = "the maximum number of rows; 0 for all"

// Page is the part of a list that a user asked for.
type Page struct {
	Offset int
	Limit  int // zero for all
}

// DeclarePaging declares limit and, over HTTP, offset. The result must implement PagedResult. It returns the limit's parameter.
func (s *ParameterSet) DeclarePaging(target *Page, defaultLimit int) *Parameter {
	if s.frontEnd == FrontEndHTTP {
		defaultLimit = cmp.Or(defaultLimit, DefaultPageSize)
	}
	s.Page = target
	limit := s.DeclareCount(&target.Limit, "limit", defaultLimit, limitUsage)
	s.DeclareCount(&target.Offset, "offset", 0, "the number of rows to skip").RestrictTo(FrontEndHTTP)
	return limit
}

// PagedResult is a result that holds one page of a list. catalog.ResultList implements it.
type PagedResult interface {
	Counts() (rowCount, total int)
}

// EndOffset returns how many rows there are up to the page's end, or zero for all.
func (p Page) EndOffset() int {
	if p.Limit == 0 {
		return 0
	}
	return p.Offset + p.Limit
}

// HasNext reports whether there are rows after the page that result holds.
func (p Page) HasNext(result PagedResult) bool {
	rowCount, total := result.Counts()
	return p.Limit > 0 && rowCount == p.Limit && p.EndOffset() < total
}

// SelectItems returns the items that are on the page. It needs those before it too, and none after it. The result is never nil.
func (p Page) SelectItems[T any](items []T) []T {
	return sliceutil.OrEmpty(catalog.SelectRows(items, catalog.RowRange{Offset: p.Offset, Limit: p.Limit}))
}
