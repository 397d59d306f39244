package operation

import (
	"context"
	"fmt"

	"riffle/internal/analysis/incident"
	"riffle/internal/catalog"
	"riffle/internal/report"
	"riffle/internal/report/incidentreport"
	"riffle/model"
)

func defineIncidentOperations() []Operation {
	return []Operation{defineImpact(), defineCause(), definePath(), defineOrder(), defineWhatIf()}
}

func defineImpact() Operation {
	type params struct {
		refs                     []catalog.Ref
		kinds                    []model.Kind
		grouping                 incidentreport.Grouping
		depth                    int
		page                     Page
		showsAudience, showsNote bool
	}
	type result struct {
		incidentreport.ImpactDocument
		impact *incident.Impact
	}
	return &Definition[params, result]{
		Name: "impact", Usage: "REF…",
		Summary: "List the nodes and people affected if these nodes break",
		Description: `List everything downstream, by the number of people who used it in 28 days and then by
rank. The owners and consumers are those of the broken nodes too.

` + refHelp + "\n" + stdinHelp,
		Example: `  riffle impact core.fct_payments --group team
  riffle impact 'core.fct_payments#net_amount' --tell
  riffle impact core.fct_payments --note --format markdown
  riffle search is:failed --limit 0 | riffle impact`,
		Formats: report.ListFormats(), RemoteFrontEnds: FrontEndSSH | FrontEndHTTP,
		Declare: func(s *ParameterSet, p *params) {
			s.DeclareKinds(&p.kinds)
			s.DeclareRefs(&p.refs)
			s.DeclareDepth(&p.depth)
			s.DeclarePaging(&p.page, 0)
			s.DeclareChoice(&p.grouping, "group", "group the list by", incidentreport.GroupByNone, incidentreport.GroupByKind, incidentreport.GroupByTeam, incidentreport.GroupByDepth).RestrictTo(FrontEndCommandLine)
			s.DeclareBool(&p.showsAudience, "tell", "list whom to notify instead: the owners and the consumers").RestrictTo(FrontEndCommandLine)
			s.DeclareBool(&p.showsNote, "note", "write an incident note instead, as text or with --format markdown").RestrictTo(FrontEndCommandLine)
			s.MarkExclusive("tell", "note")
		},
		Run: func(_ context.Context, env *Env, p *params) (result, error) {
			r := result{impact: incident.AnalyzeImpact(env.Catalog, incident.ImpactRequest{BrokenRefs: p.refs, Depth: p.depth})}
			// A hub has hundreds of thousands of rows, so only those that will be shown are made.
			switch listing := (incidentreport.ImpactListOptions{Kinds: p.kinds, Grouping: p.grouping, Limit: p.page.EndOffset()}); {
			case p.showsNote:
			case env.Printer.IsJSON():
				r.ImpactDocument = incidentreport.NewImpactDocument(env.Catalog, r.impact, listing)
			case !p.showsAudience:
				r.ResultList = incidentreport.ListAffectedNodes(env.Catalog, r.impact, listing)
			}
			r.Results = p.page.SelectItems(r.Results)
			return r, nil
		},
		Print: func(env *Env, p *params, r result) error {
			switch {
			case p.showsNote:
				return incidentreport.PrintNote(env.Printer, incidentreport.NewNote(env.Catalog, r.impact))
			case env.Printer.IsJSON():
				return env.Printer.PrintJSON(r)
			case p.showsAudience:
				return incidentreport.PrintAudience(env.Printer, env.Catalog, r.impact)
			}
			return incidentreport.PrintImpact(env.Printer, r.impact, r.ResultList)
		},
	}
}

func defineCause() Operation {
	type params struct {
		refs                     []catalog.Ref
		page                     Page
		showsOnlySharedAncestors bool
	}
	return &Definition[params, incidentreport.CauseDocument]{
		Name: "cause", Usage: "REF…",
		Summary: "Find what failed, or is late, upstream of something broken",
		Description: `List the failed, late and test-failing nodes among the REFs and all that is upstream, the
most upstream first. A node is late if it is past its declared freshness, or older than
one of its inputs. For several REFs, also list the ancestors that they all share.

` + refHelp + "\n" + stdinHelp,
		Example: "  riffle cause 'Daily revenue'\n  riffle cause marts.revenue_daily marts.route_load --shared",
		Formats: report.ListFormats(), RemoteFrontEnds: FrontEndSSH | FrontEndHTTP,
		Declare: func(s *ParameterSet, p *params) {
			s.DeclareNodeRefs(&p.refs)
			s.DeclarePaging(&p.page, 0)
			s.DeclareBool(&p.showsOnlySharedAncestors, "shared", "list only the ancestors that all the REFs share, healthy or not").RestrictTo(FrontEndCommandLine)
		},
		Run: func(_ context.Context, env *Env, p *params) (incidentreport.CauseDocument, error) {
			causes := incident.FindCauses(env.Catalog, p.refs)
			if p.showsOnlySharedAncestors && len(causes.Symptoms) < 2 {
				return incidentreport.CauseDocument{}, catalog.RequestErrorf("listing shared ancestors needs two nodes or more")
			}
			list := incidentreport.NewCauseDocument(env.Catalog, causes, p.page.EndOffset())
			if p.showsOnlySharedAncestors {
				list.ResultList = catalog.NewList(list.SharedAncestors)
			}
			list.Results = p.page.SelectItems(list.Results)
			return list, nil
		},
		Print: func(env *Env, p *params, list incidentreport.CauseDocument) error {
			return incidentreport.PrintCauses(env.Printer, list, !p.showsOnlySharedAncestors)
		},
	}
}

func definePath() Operation {
	type params struct {
		ends         []string
		alternatives int
	}
	type result struct {
		incidentreport.PathDocument
		ends catalog.PathSelection
	}
	return &Definition[params, result]{
		Name: "path", Usage: "FROM TO", Aliases: []string{"paths"},
		Summary: "Show how data flows from one node or column to another",
		Description: `List the shortest path, with both of its ends, and mark the critical nodes that every
path passes through. A terminal and --json also get the next shortest paths.

` + refHelp + "\n" + stdinHelp,
		Example: "  riffle path raw.payments 'Daily revenue'\n  riffle path 'raw.customers#email' marts.campaign_audience --alternatives 20",
		Formats: report.ListFormats(), RemoteFrontEnds: FrontEndSSH | FrontEndHTTP, RequiredCapabilities: catalog.CanTraverse,
		Declare: func(s *ParameterSet, p *params) {
			s.DeclareArgs(&p.ends, Arguments{MaxCount: 2, Stdin: StdinByDefault, Complete: completeRef, Query: []QueryArgument{
				{Name: "from", Description: "The REF that the path starts at", IsRequired: true},
				{Name: "to", Description: "The REF that the path ends at", IsRequired: true},
			}})
			s.DeclareCount(&p.alternatives, "alternatives", incident.DefaultAlternatives, fmt.Sprintf("how many other paths to look for, up to %d", incident.MaxAlternatives))
		},
		Run: func(ctx context.Context, env *Env, p *params) (result, error) {
			if p.alternatives > incident.MaxAlternatives {
				return result{}, catalog.RequestErrorf("the number of alternatives can be at most %d, got %d", incident.MaxAlternatives, p.alternatives)
			} else if len(p.ends) != 2 {
				return result{}, catalog.RequestErrorf("a path needs two nodes, FROM and TO, and got %d", len(p.ends))
			}
			ends, err := incident.LoadPaths(ctx, env.Catalog, p.ends[0], p.ends[1], p.alternatives)
			if err != nil {
				return result{}, err
			}
			return result{incidentreport.NewPathDocument(ends.Catalog, incident.FindPaths(ends, p.alternatives)), ends}, nil
		},
		Print: func(env *Env, _ *params, r result) error {
			return incidentreport.PrintPaths(env.Printer, r.ends, r.PathDocument)
		},
	}
}

func defineOrder() Operation {
	type params struct {
		refs []catalog.Ref
		page Page
	}
	type result struct {
		incidentreport.RerunDocument
		plan *incident.RerunPlan
	}
	return &Definition[params, result]{
		Name: "order", Usage: "REF…",
		Summary: "List the waves in which to rerun these and all that is downstream",
		Description: `List the waves in which to rerun or backfill the REFs and all that is downstream. A cycle
stays in one wave, a delete runs before the insert into the same table, and inside a wave
the most consumed goes first. --format dbt prints a value for dbt's --select.

` + refHelp + "\n" + stdinHelp,
		Example: "  riffle order raw.payments\n  models=$(riffle order orders --from target/ --format dbt) && dbt build --select \"$models\"",
		Formats: append(report.ListFormats(), report.FormatDbt), RemoteFrontEnds: FrontEndSSH | FrontEndHTTP,
		Declare: func(s *ParameterSet, p *params) {
			s.DeclareNodeRefs(&p.refs)
			s.DeclarePaging(&p.page, 0).RestrictTo(FrontEndHTTP)
		},
		Run: func(_ context.Context, env *Env, p *params) (result, error) {
			plan := incident.PlanReruns(env.Catalog, p.refs)
			return result{incidentreport.NewRerunDocument(env.Catalog, plan, p.page.Offset, p.page.Limit), plan}, nil
		},
		Print: func(env *Env, _ *params, r result) error {
			return incidentreport.PrintRerunPlan(env.Printer, env.Catalog, r.plan, r.RerunDocument)
		},
	}
}

func defineWhatIf() Operation {
	type params struct {
		refs []catalog.Ref
		page Page
	}
	return &Definition[params, incidentreport.WhatIfDocument]{
		Name: "whatif", OperationID: "whatIf", Usage: "REF…", Aliases: []string{"what-if"},
		Summary: "Show what dropping or changing a table or a column would cost",
		Description: `Show what would lose all of its inputs, what would lose some, and what cannot be known
because column lineage is missing. A change reaches the same nodes as a drop.

` + refHelp + "\n" + stdinHelp,
		Example: "  riffle whatif raw.payments\n  riffle whatif 'core.dim_customer#email' --format markdown",
		Formats: report.ListFormats(), RemoteFrontEnds: FrontEndSSH | FrontEndHTTP,
		Declare: func(s *ParameterSet, p *params) {
			s.DeclareRefs(&p.refs)
			s.DeclarePaging(&p.page, 0)
		},
		Run: func(_ context.Context, env *Env, p *params) (incidentreport.WhatIfDocument, error) {
			list := incidentreport.NewWhatIfDocument(env.Catalog, incident.AnalyzeWhatIf(env.Catalog, p.refs), p.page.EndOffset())
			list.Results = p.page.SelectItems(list.Results)
			return list, nil
		},
		Print: func(env *Env, _ *params, list incidentreport.WhatIfDocument) error {
			env.Printer.PrintHeading(list.SummaryLine)
			defer env.Printer.PrintCaveats(list.Caveats...)
			return printPage(env, list, incidentreport.NewEffectTable(list.Results))
		},
	}
}
