package operation

import (
	"context"
	"math"
	"slices"

	"riffle/internal/catalog"
	"riffle/internal/sliceutil"
	"riffle/model"
)

// UnlimitedArguments is the MaxCount of Arguments that may repeat without limit.
const UnlimitedArguments = math.MaxInt

// Arguments describes an operation's positional arguments. The zero value allows none.
type Arguments struct {
	MinCount, MaxCount int
	Stdin              StdinUse
	Complete           Completer
	// Query lists the query parameters that hold the arguments over HTTP, in order.
	Query []QueryArgument
	// RemoteHelp is set for arguments that may be paths, which no remote user can give. It is a sentence on what the operation does without them.
	RemoteHelp string
}

// StdinUse says when the command line reads more arguments from standard input, one from each line.
type StdinUse uint8

// The uses of standard input.
const (
	StdinNever     StdinUse = iota
	StdinForDash            // in place of the argument "-"
	StdinByDefault          // also when there is no argument
)

// QueryArgument is a query parameter that holds positional arguments.
type QueryArgument struct {
	Name, Description      string
	IsRequired, IsRepeated bool
}

// refHelp and stdinHelp are paragraphs for a Spec's Description.
const (
	refHelp = `A REF is an id, a UUID, an alias such as a dbt unique_id, a name as SQL would spell
it, or an unambiguous tail of a name. REF#column is one of its columns.`
	stdinHelp = "With no REF, or with -, they are read from standard input, one a line."
)

// DeclareArgs declares the positional arguments.
func (s *ParameterSet) DeclareArgs(target *[]string, arguments Arguments) {
	s.Arguments = arguments
	s.addResolver(func(_ *Env, args []string) error {
		*target = args
		return nil
	})
}

// DeclareRefTexts declares one REF or more, for an operation that loads and resolves them itself.
func (s *ParameterSet) DeclareRefTexts(target *[]string) { s.DeclareArgs(target, newRefArguments()) }

// DeclareRefs declares one REF or more, resolved in a full graph.
func (s *ParameterSet) DeclareRefs(target *[]catalog.Ref) {
	s.Arguments = newRefArguments()
	s.addResolver(func(env *Env, args []string) (err error) {
		*target, err = env.Catalog.ResolveAll(args)
		return err
	})
}

// DeclareNodeRefs is DeclareRefs for an operation that has no result by column.
func (s *ParameterSet) DeclareNodeRefs(target *[]catalog.Ref) {
	s.DeclareRefs(target)
	s.addResolver(func(env *Env, _ []string) error {
		if slices.ContainsFunc(*target, catalog.IsColumn) {
			env.Printer.PrintNotice("A column stands for its whole node here.")
		}
		return nil
	})
}

func newRefArguments() Arguments {
	return Arguments{MaxCount: UnlimitedArguments, Stdin: StdinByDefault, Complete: completeRef, Query: []QueryArgument{{
		Name: "ref", IsRequired: true, IsRepeated: true,
		Description: "An id, UUID, alias, name or unambiguous tail of a name, with an optional %23column. Repeatable.",
	}}}
}

const completionLimit = 100

func completeRef(ctx context.Context, c *catalog.Catalog, prefix string) []string {
	return catalog.CompleteRef(ctx, c, prefix, completionLimit)
}

func completeKind(kind model.Kind) Completer {
	return func(_ context.Context, c *catalog.Catalog, prefix string) []string {
		return catalog.CompleteNameOfKind(c, prefix, kind, completionLimit)
	}
}

// CompleteSource completes the names of sources.
func CompleteSource(_ context.Context, c *catalog.Catalog, _ string) []string {
	return sliceutil.Map(catalog.ListSourceInfos(c), func(source model.SourceInfo) string { return source.Name })
}
