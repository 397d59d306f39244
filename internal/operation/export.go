package operation

import (
	"context"
	"io"
	"strings"

	"riffle/importer/format/snapshot"
	"riffle/internal/analysis/subgraph"
	"riffle/internal/catalog"
	"riffle/internal/catalog/privacy"
	"riffle/internal/ingest"
	"riffle/internal/textformat"
	"riffle/model"
)

type exportParams struct {
	refs, sources                   []string
	outputPath, search              string
	searchFlag                      *Parameter
	scope                           ScopeFlags
	includesValues, includesViewers bool
}

// exportResult is written as a snapshot, even with --json.
type exportResult struct {
	write func(out io.Writer) error
	slice *subgraph.Slice // nil for the whole catalog
}

func defineExport() Operation {
	return &Definition[exportParams, exportResult]{
		Name: "export", Usage: "[REF…]",
		Summary: "Write the store, or a slice of it, as a snapshot",
		Description: `Write the store as a snapshot, which restores every source when it is imported.

With REFs or --search, write a slice to attach to a ticket and open offline: the REFs with
their lineage, or the matches. It keeps owners and teams, and leaves out who viewed what.`,
		Example:              "  riffle export -o company.jsonl.zst\n  riffle export core.fct_payments --depth 2 -o payments.jsonl\n  riffle export --search 'tag:pii' -o pii.jsonl",
		RequiredCapabilities: catalog.CanTraverse,
		Declare: func(s *ParameterSet, p *exportParams) {
			s.DeclareOptionalRefs(&p.refs)
			s.DeclareScope(&p.scope)
			s.DeclarePath(&p.outputPath, "output", "write to this `file`, compressed if it ends in .gz or .zst").WithShorthand("o")
			s.DeclareList(&p.sources, "source", "export only the source with this `name`; repeatable")
			s.DeclareBool(&p.includesValues, "with-values", "keep the value distributions and sample rows that scans took")
			p.searchFlag = s.DeclareText(&p.search, "search", "", "slice out the matches of this `text`; with --depth or --direction, their lineage too")
			s.DeclareBool(&p.includesViewers, "with-viewers", "keep in a slice who viewed, favourited and pinned what")
			s.MarkExclusive("source", "search")
		},
		Run: runExport,
		Print: func(env *Env, p *exportParams, result exportResult) error {
			if slice := result.slice; slice != nil {
				env.Printer.PrintNotice("The slice has %s.", textformat.FormatQuantity(slice.Len(), "node"))
				if slice.HasMore {
					env.Printer.PrintNotice("More lies beyond depth %d.", p.scope.depth)
				}
				env.Printer.NotifyTruncation(slice.Truncation, p.scope.depth)
			}
			return env.Printer.WriteOutput(p.outputPath, result.write)
		},
	}
}

func runExport(ctx context.Context, env *Env, p *exportParams) (exportResult, error) {
	slice, err := extractRequestedSlice(ctx, env, p)
	if err != nil {
		return exportResult{}, err
	}
	exported, filterValues := env.Catalog, snapshot.DropValues
	if slice != nil {
		exported = slice.Catalog
	}
	if p.includesValues && !env.Catalog.IsPartial() {
		// The complete catalog identifies personal data that a slice alone would miss.
		filterValues = func(id model.ID, values *model.DataProfile) *model.DataProfile {
			return privacy.RedactProfileByID(env.Catalog, id, values)
		}
	}
	write := func(out io.Writer) error {
		return ingest.ExportWithValues(ctx, exported, out, filterValues, p.sources...)
	}
	return exportResult{write, slice}, nil
}

// extractRequestedSlice returns the slice that p asks for, or nil for the whole catalog.
func extractRequestedSlice(ctx context.Context, env *Env, p *exportParams) (*subgraph.Slice, error) {
	hasNoStart := len(p.refs) == 0 && p.search == ""
	switch {
	case len(p.refs) > 0 && len(p.sources) > 0:
		return nil, catalog.RequestErrorf("a slice takes from every source, so it cannot be used with --source")
	case p.searchFlag.IsSet && strings.TrimSpace(p.search) == "":
		return nil, catalog.RequestErrorf("--search needs some text")
	case hasNoStart && p.scope.IsSet():
		return nil, catalog.RequestErrorf("--depth, --direction and --any-relation need a REF or --search to start from")
	case hasNoStart && !env.Catalog.IsPartial():
		return nil, nil
	}
	request := subgraph.SliceRequest{Refs: p.refs, TraversalScope: p.scope.BuildScope(), Search: p.search, IncludePersonal: p.includesViewers}
	if len(p.refs) == 0 && !p.scope.IsSet() {
		request.Directions = nil
	}
	return subgraph.ExtractSlice(ctx, env.Catalog, request, env.Now())
}
