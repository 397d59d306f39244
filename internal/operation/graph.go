package operation

import (
	"cmp"
	"context"
	"io"
	"strings"

	"riffle/internal/analysis/subgraph"
	"riffle/internal/catalog"
	"riffle/internal/report"
	"riffle/internal/report/graphreport"
	"riffle/internal/sliceutil"
	"riffle/model"
)

func defineGraphOperations() []Operation {
	return []Operation{defineGraph(), defineSample(), defineWeakBridges()}
}

// DeclareOptionalRefs declares any number of REFs. With none, it does not read standard input.
func (s *ParameterSet) DeclareOptionalRefs(target *[]string) {
	s.DeclareArgs(target, Arguments{MaxCount: UnlimitedArguments, Stdin: StdinForDash, Complete: completeRef})
}

func defineGraph() Operation {
	type params struct {
		refs       []string
		scope      ScopeFlags
		outputPath string
	}
	return &Definition[params, *subgraph.Subgraph]{
		Name: "graph", Usage: "[REF…]",
		Summary:     "Write a lineage diagram, in DOT or Mermaid",
		Description: "Write the lineage around some nodes, or without a REF all of it, for Graphviz or Mermaid.\n\n" + refHelp,
		Example:     "  riffle graph core.fct_payments --depth 2 | dot -Tsvg > payments.svg\n  riffle graph core.fct_payments --direction upstream --format mermaid",
		Formats:     []report.Format{report.FormatDOT, report.FormatMermaid, report.FormatJSON}, RemoteFrontEnds: FrontEndSSH, RequiredCapabilities: catalog.CanTraverse,
		Declare: func(s *ParameterSet, p *params) {
			s.DeclareOptionalRefs(&p.refs)
			s.DeclareScope(&p.scope)
			s.DeclarePath(&p.outputPath, "output", "write to this `file`").WithShorthand("o")
		},
		Run: func(ctx context.Context, env *Env, p *params) (*subgraph.Subgraph, error) {
			if len(p.refs) == 0 && p.scope.IsSet() {
				return nil, catalog.RequestErrorf("--depth, --direction and --any-relation need a REF to start from")
			}
			return subgraph.Build(ctx, env.Catalog, p.refs, p.scope.BuildScope())
		},
		Print: func(env *Env, p *params, graph *subgraph.Subgraph) error {
			defer env.Printer.NotifyTruncation(graph.Truncation, p.scope.depth)
			if graph.HasMore {
				defer env.Printer.PrintNotice("More lies beyond depth %d; each box counts its neighbours that are left out.", p.scope.depth)
			}
			return env.Printer.WriteOutput(p.outputPath, func(out io.Writer) error { return graphreport.WriteGraph(env.Printer, out, graph) })
		},
	}
}

func defineSample() Operation {
	type params struct {
		words, criteria              []string
		kinds                        []model.Kind
		upstream, downstream, degree string
		page                         Page
		seed                         uint64
		bridges                      bool
	}
	type result struct {
		catalog.SampleList
		bridges graphreport.BridgeDocument // with --suspects
	}
	return &Definition[params, result]{
		Name: "sample", Usage: "[FILTER…]",
		Summary: "Sample random nodes that match filters",
		Description: `Sample random nodes that match filters. The filters and words are those of search; a lake
takes only kind: and tag:. The same --seed selects the same nodes, and on a store a larger --limit adds to them.`,
		Example: "  riffle sample --kind table --downstream 0 --limit 20\n  riffle sample tag:pii --upstream 3.. --seed 7\n  riffle --lake ./ids sample --degree 5.. --where country=FR --where age=18..30",
		Formats: report.ListFormats(), RemoteFrontEnds: FrontEndSSH | FrontEndHTTP, RequiredCapabilities: catalog.CanTraverse,
		Declare: func(s *ParameterSet, p *params) {
			s.DeclareArgs(&p.words, Arguments{MaxCount: UnlimitedArguments, Query: []QueryArgument{{Name: "q", Description: "The filters and words of a search"}}})
			s.DeclareKinds(&p.kinds)
			s.DeclareText(&p.upstream, "upstream", "", "how many nodes directly feed it: a `range` such as 0, 3..10, 3.. or ..10")
			s.DeclareText(&p.downstream, "downstream", "", "how many nodes it directly feeds: a `range`")
			s.DeclareText(&p.degree, "degree", "", "how many edges it has, of any relation and either way: a `range`")
			s.DeclareList(&p.criteria, "where", "a `test` of a prop, the name or a tag: KEY, KEY=VALUE, KEY!=VALUE or KEY=3..10; repeatable")
			s.DeclareSeed(&p.seed)
			s.DeclarePaging(&p.page, catalog.DefaultSampleSize).WithShorthand("n").Usage = "the sample size; 0 for all, shuffled"
			s.DeclareBool(&p.bridges, "suspects", "list the suspect edges around the sampled nodes, as riffle suspects does").RestrictTo(FrontEndCommandLine)
		},
		Run: func(ctx context.Context, env *Env, p *params) (r result, err error) {
			upstream, upstreamErr := catalog.ParseCountRange(p.upstream)
			downstream, downstreamErr := catalog.ParseCountRange(p.downstream)
			degree, degreeErr := catalog.ParseCountRange(p.degree)
			criteria, criteriaErr := catalog.ParseCriteria(p.criteria)
			if err := cmp.Or(upstreamErr, downstreamErr, degreeErr, criteriaErr); err != nil {
				return r, err
			}
			request := catalog.SampleRequest{
				Query: strings.Join(p.words, " "), Kinds: p.kinds, UpstreamRange: upstream, DownstreamRange: downstream, DegreeRange: degree,
				Criteria: criteria, Size: p.page.EndOffset(), Seed: p.seed,
			}
			if p.bridges {
				r.bridges, err = findSampledBridges(ctx, env.Catalog, request, subgraph.DefaultBridgeDepth)
				return r, err
			}
			r.SampleList, err = env.Catalog.Backend.SampleNodes(ctx, request)
			r.Results = p.page.SelectItems(r.Results)
			return r, err
		},
		Print: func(env *Env, p *params, r result) error {
			if p.bridges {
				return graphreport.PrintBridges(env.Printer, r.bridges)
			}
			return graphreport.PrintSample(env.Printer, r.SampleList)
		},
	}
}

func defineWeakBridges() Operation {
	type params struct {
		refs               []string
		depth, sampleSize  int
		seed               uint64
		seedFlag, sizeFlag *Parameter
	}
	return &Definition[params, graphreport.BridgeDocument]{
		Name: "suspects", Usage: "[REF…]",
		Summary: "Find weak edges that are the only link between two dense clusters",
		Description: `Find the weak edges that are the only link between two dense clusters, as when two people's identifiers
are wrongly joined. Direction and relation do not matter. Without a REF, look around random nodes.

` + refHelp,
		Example: "  riffle suspects email:ann@example.com\n  riffle suspects --limit 500 --seed 7 --json\n" +
			"  riffle suspects email:ann@example.com --format dot | dot -Tsvg > ann.svg",
		Formats: append(report.ListFormats(), report.FormatDOT, report.FormatMermaid), RemoteFrontEnds: FrontEndSSH, RequiredCapabilities: catalog.CanTraverse,
		Declare: func(s *ParameterSet, p *params) {
			s.DeclareOptionalRefs(&p.refs)
			s.DeclareCount(&p.depth, "depth", subgraph.DefaultBridgeDepth, "the maximum number of hops from each node; 0 for no limit")
			p.sizeFlag = s.DeclareCount(&p.sampleSize, "limit", catalog.DefaultSampleSize, "without a REF, the number of nodes to sample; 0 for all").WithShorthand("n")
			p.seedFlag = s.DeclareSeed(&p.seed)
		},
		Run: func(ctx context.Context, env *Env, p *params) (graphreport.BridgeDocument, error) {
			if len(p.refs) == 0 {
				return findSampledBridges(ctx, env.Catalog, catalog.SampleRequest{Size: p.sampleSize, Seed: p.seed}, p.depth)
			}
			if p.seedFlag.IsSet || p.sizeFlag.IsSet {
				return graphreport.BridgeDocument{}, catalog.RequestErrorf("--seed and --limit select random start nodes, so they cannot be used with a REF")
			}
			refSelection, err := env.Catalog.Backend.LoadRefs(ctx, p.refs...)
			if err != nil {
				return graphreport.BridgeDocument{}, err
			}
			return findBridges(ctx, refSelection, p.depth)
		},
		Print: func(env *Env, _ *params, document graphreport.BridgeDocument) error {
			return graphreport.PrintBridges(env.Printer, document)
		},
	}
}

func findBridges(ctx context.Context, refSelection catalog.RefSelection, depth int) (graphreport.BridgeDocument, error) {
	neighborhoods, err := subgraph.LoadNeighborhoods(ctx, refSelection, depth)
	if err != nil {
		return graphreport.BridgeDocument{}, err
	}
	return graphreport.BridgeDocument{WeakBridges: neighborhoods.FindBridges(), Neighborhoods: neighborhoods}, nil
}

// findSampledBridges is findBridges around the nodes of a random sample.
func findSampledBridges(ctx context.Context, c *catalog.Catalog, request catalog.SampleRequest, depth int) (graphreport.BridgeDocument, error) {
	sample, err := c.Backend.SampleNodes(ctx, request)
	if err != nil {
		return graphreport.BridgeDocument{}, err
	}
	nodes := sliceutil.Map(sample.Results, func(node catalog.Summary) model.NodeIndex { return node.Node })
	document, err := findBridges(ctx, catalog.SelectNodes(sample.Catalog, nodes), depth)
	document.Seed, document.Sample = &sample.Seed, sample
	return document, err
}
