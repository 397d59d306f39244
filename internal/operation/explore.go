package operation

import (
	"context"
	"fmt"
	"strings"

	"riffle/internal/catalog"
	"riffle/internal/report"
	"riffle/internal/report/pagereport"
	"riffle/internal/textformat"
	"riffle/model"
)

const defaultSearchLimit = 20

func defineExploreOperations() []Operation {
	return []Operation{
		defineSearch(), defineTop(), defineShow(),
		defineLineage(model.Upstream, "List all that feeds a node or a column"),
		defineLineage(model.Downstream, "List all that a node or a column feeds"),
	}
}

func defineSearch() Operation {
	type params struct {
		words []string
		kinds []model.Kind
		order string
		page  Page
	}
	return &Definition[params, catalog.ResultList[catalog.SearchMatch]]{
		Name: "search", Usage: "WORDS…",
		Summary: "Find nodes by name, column, description or SQL",
		Description: `Find nodes by name, column, description or SQL. Words match in any order, also as
fragments, abbreviations and with one typo. Filters: kind: owner: tag: col: source: is:`,
		Example: "  riffle search pay refund\n  riffle search col:email is:certified --kind table",
		Formats: report.ListFormats(), RemoteFrontEnds: FrontEndSSH | FrontEndHTTP,
		Declare: func(s *ParameterSet, p *params) {
			s.DeclareArgs(&p.words, Arguments{MinCount: 1, MaxCount: UnlimitedArguments, Complete: completeRef, Query: []QueryArgument{{Name: "q", Description: "Words and filters", IsRequired: true}}})
			s.DeclareKinds(&p.kinds)
			s.DeclareChoice(&p.order, "sort", "the order", "rank", "relevance", "recent", "views")
			s.DeclarePaging(&p.page, defaultSearchLimit)
		},
		Run: func(ctx context.Context, env *Env, p *params) (list catalog.ResultList[catalog.SearchMatch], err error) {
			order, err := catalog.ParseOrder(p.order)
			if err != nil {
				return list, err
			}
			list, err = env.Catalog.Search(ctx, catalog.SearchRequest{Text: strings.Join(p.words, " "), Kinds: p.kinds, Order: order, Limit: p.page.EndOffset()})
			list.Results = p.page.SelectItems(list.Results)
			return list, err
		},
		Print: func(env *Env, _ *params, list catalog.ResultList[catalog.SearchMatch]) error {
			if list.TotalCount == 0 && env.Printer.IsTerminal {
				env.Printer.PrintNotice("Nothing matches.")
			}
			return printPage(env, list, report.NewMatchTable(list.Results))
		},
	}
}

func defineTop() Operation {
	type params struct {
		kinds []model.Kind
		page  Page
	}
	return &Definition[params, catalog.ResultList[catalog.Summary]]{
		Name:    "top",
		Summary: "List the highest-ranked nodes",
		Example: "  riffle top --kind dashboard",
		Formats: report.ListFormats(), RemoteFrontEnds: FrontEndSSH | FrontEndHTTP,
		Declare: func(s *ParameterSet, p *params) {
			s.DeclareKinds(&p.kinds)
			s.DeclarePaging(&p.page, defaultSearchLimit)
		},
		Run: func(_ context.Context, env *Env, p *params) (catalog.ResultList[catalog.Summary], error) {
			nodes, total := env.Catalog.ListTopRanked(p.kinds, p.page.EndOffset())
			return catalog.ResultList[catalog.Summary]{TotalCount: total, Results: env.Catalog.ListSummaries(p.page.SelectItems(nodes))}, nil
		},
		Print: func(env *Env, _ *params, list catalog.ResultList[catalog.Summary]) error {
			return printPage(env, list, report.NewSummaryTable(list.Results))
		},
	}
}

// defineShow is not an HTTP route of its own: there a node is the resource /nodes/KIND/KEY.
func defineShow() Operation {
	type params struct {
		refs          []string
		showsOnlyCode bool
	}
	return &Definition[params, pagereport.PageWithRankReasons]{
		Name: "show", Usage: "REF",
		Summary:         "Print a node's details",
		Description:     "Print a node's details.\n\n" + refHelp,
		Example:         "  riffle show core.fct_payments\n  riffle show revenue_daily --sql",
		RemoteFrontEnds: FrontEndSSH, RequiredCapabilities: catalog.CanTraverse,
		Declare: func(s *ParameterSet, p *params) {
			s.DeclareArgs(&p.refs, Arguments{MinCount: 1, MaxCount: 1, Complete: completeRef})
			s.DeclareBool(&p.showsOnlyCode, "sql", "print only its SQL").RestrictTo(FrontEndCommandLine)
		},
		Run: func(ctx context.Context, env *Env, p *params) (pagereport.PageWithRankReasons, error) {
			return pagereport.LoadPage(ctx, env.Catalog, p.refs[0])
		},
		Print: func(env *Env, p *params, page pagereport.PageWithRankReasons) error {
			switch {
			case env.Printer.IsJSON():
				return env.Printer.PrintJSON(page)
			case p.showsOnlyCode && page.FindCode() == "":
				return fmt.Errorf("no SQL is known for %s", page.Name)
			case p.showsOnlyCode:
				return env.Printer.PrintText(textformat.SanitizeText(page.FindCode()) + "\n")
			}
			return pagereport.PrintPage(env.Printer, page, env.Now())
		},
	}
}

func defineLineage(direction model.Direction, summary string) Operation {
	type params struct {
		refs                   []string
		kinds                  []model.Kind
		depth                  int
		page                   Page
		isCountOnly, isIDsOnly bool
	}
	return &Definition[params, report.LineageDocument]{
		Name: direction.String(), Usage: "REF", Summary: summary,
		Description: summary + ", nearest first and then by rank.\n\n" + refHelp,
		Example:     fmt.Sprintf("  riffle %[1]s core.fct_payments --kind table\n  riffle %[1]s 'core.fct_payments#net_amount' --depth 2", direction),
		Formats:     report.ListFormats(), RemoteFrontEnds: FrontEndSSH | FrontEndHTTP, RequiredCapabilities: catalog.CanTraverse,
		Declare: func(s *ParameterSet, p *params) {
			s.DeclareRefTexts(&p.refs)
			s.Arguments.MinCount = 1
			s.DeclareDepth(&p.depth)
			s.DeclareKinds(&p.kinds)
			s.DeclarePaging(&p.page, 0)
			s.DeclareBool(&p.isCountOnly, "count", "print only how many there are").RestrictTo(FrontEndCommandLine)
			s.DeclareBool(&p.isIDsOnly, "no-names", "on a lake, show each node's key, which saves the requests for its name").RestrictTo(FrontEndCommandLine)
		},
		Run: func(ctx context.Context, env *Env, p *params) (report.LineageDocument, error) {
			request := catalog.LineageRequest{Direction: direction, MaxDepth: p.depth, Kinds: p.kinds}
			rows := catalog.RowRange{Offset: p.page.Offset, Limit: p.page.Limit, IsCountOnly: p.isCountOnly, IsIDsOnly: p.isIDsOnly}
			listing, err := env.Catalog.Backend.ListLineage(ctx, p.refs, request, rows)
			return report.LineageDocument{Listing: listing}, err
		},
		Print: func(env *Env, p *params, result report.LineageDocument) error {
			listing := result.Listing
			defer env.Printer.NotifyLineageTruncation(listing, p.depth)
			if p.isCountOnly {
				return env.Printer.PrintLineageCount(listing)
			}
			if listing.TotalCount == 0 && !listing.IsTruncated && env.Printer.IsTerminal {
				env.Printer.PrintNotice("Nothing is known to be %s.", direction)
			}
			return env.Printer.PrintLineage(listing)
		},
	}
}

// printPage prints one page of a list, and says how many rows it leaves out.
func printPage[R PagedResult](env *Env, list R, table report.Table) error {
	defer env.Printer.NotifyOmitted(list.Counts())
	return env.Printer.PrintList(list, table)
}
