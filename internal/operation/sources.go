package operation

import (
	"context"

	"riffle/internal/catalog"
	"riffle/internal/report"
)

func defineSourceOperations() []Operation {
	return []Operation{
		defineListSources("sources", "List or remove the store's sources"),
		defineListSources("sources list", "List the sources, with their age and size"),
		defineSkipped(), defineHistory(), defineExport(),
	}
}

func defineListSources(name, summary string) Operation {
	return &Definition[struct{}, catalog.ResultList[catalog.SourceSummary]]{
		Name: name, Summary: summary, Formats: report.ListFormats(), RemoteFrontEnds: FrontEndSSH,
		Run: func(_ context.Context, env *Env, _ *struct{}) (catalog.ResultList[catalog.SourceSummary], error) {
			return catalog.NewList(catalog.SummarizeSources(env.Catalog)), nil
		},
		Print: func(env *Env, _ *struct{}, list catalog.ResultList[catalog.SourceSummary]) error {
			return env.Printer.PrintList(list, report.NewSourceTable(list.Results, env.Now()))
		},
	}
}

// defineSkipped is local, because its rows name this machine's files.
func defineSkipped() Operation {
	type params struct{ sources []string }
	return &Definition[params, catalog.ResultList[catalog.SkippedRecord]]{
		Name: "sources skipped", Usage: "[SOURCE…]", Summary: "List what imports left out, and why", Formats: report.ListFormats(),
		Declare: func(s *ParameterSet, p *params) {
			s.DeclareArgs(&p.sources, Arguments{MaxCount: UnlimitedArguments, Complete: CompleteSource})
		},
		Run: func(_ context.Context, env *Env, p *params) (catalog.ResultList[catalog.SkippedRecord], error) {
			skips, err := catalog.ListSkips(env.Catalog, p.sources...)
			return catalog.NewList(skips), err
		},
		Print: func(env *Env, _ *params, list catalog.ResultList[catalog.SkippedRecord]) error {
			return env.Printer.PrintList(list, report.NewSkipTable(list.Results))
		},
	}
}

func defineHistory() Operation {
	return &Definition[struct{}, catalog.ResultList[catalog.Generation]]{
		Name:    "history",
		Summary: "List the generations kept for --at and diff",
		Formats: report.ListFormats(), RemoteFrontEnds: FrontEndSSH, SkipsCatalog: true,
		Run: func(_ context.Context, env *Env, _ *struct{}) (catalog.ResultList[catalog.Generation], error) {
			if origin := env.Host.Origin(); origin == FromDemo || origin == FromFiles {
				return catalog.ResultList[catalog.Generation]{}, catalog.RequestErrorf("only a store has a history, so it cannot be used with --from or --demo")
			}
			generations, err := env.Host.Store().ListGenerations()
			return catalog.NewList(generations), err
		},
		Print: func(env *Env, _ *struct{}, list catalog.ResultList[catalog.Generation]) error {
			return env.Printer.PrintList(list, report.NewGenerationTable(list.Results))
		},
	}
}
