package operation

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"riffle/internal/catalog"
	"riffle/internal/sliceutil"
	"riffle/model"
)

// DeclareDepth declares --depth.
func (s *ParameterSet) DeclareDepth(target *int) *Parameter {
	return s.DeclareCount(target, "depth", 0, "the maximum number of hops; 0 for no limit")
}

// DeclareKinds declares --kind.
func (s *ParameterSet) DeclareKinds(target *[]model.Kind) {
	var words []string
	s.DeclareCommaList(&words, "kind", "list only nodes of this `kind`; repeatable").Complete = func(_ context.Context, c *catalog.Catalog, _ string) []string {
		return listKindNames(c)
	}
	s.addResolver(func(env *Env, _ []string) error {
		*target = env.Catalog.ParseKinds(words)
		// Any word may be a kind, so an absent one is no error. But a typo must not pass for an empty result.
		for _, kind := range *target {
			if names := listKindNames(env.Catalog); len(names) > 0 && !slices.Contains(names, string(kind)) {
				env.Printer.PrintNotice("No node is of the kind %q; the kinds are %s.", kind, strings.Join(names, ", "))
			}
		}
		return nil
	})
}

func listKindNames(c *catalog.Catalog) []string {
	return sliceutil.Map(c.KindCounts(), func(kind catalog.KindCount) string { return string(kind.Kind) })
}

// DeclareSeed declares --seed, which is random unless given. Over HTTP, the link to the next page carries it.
func (s *ParameterSet) DeclareSeed(target *uint64) *Parameter {
	usage := "the `number` that seeds the sample, to repeat it (default: random)"
	seed := s.add(target, TypeSeed, "seed", usage, func(text string) (uint64, error) { return strconv.ParseUint(text, 0, 64) })
	s.addResolver(func(*Env, []string) error {
		if !seed.IsSet {
			*target = catalog.NewSeed()
		}
		return nil
	})
	return seed
}

// ScopeFlags are --depth, --direction and --any-relation.
type ScopeFlags struct {
	depth              int
	direction          string
	followsAnyRelation bool
	flags              []*Parameter
}

// DeclareScope declares the flags of target.
func (s *ParameterSet) DeclareScope(target *ScopeFlags) {
	target.flags = []*Parameter{
		s.DeclareCount(&target.depth, "depth", 0, "the maximum number of hops from each REF; 0 for no limit"),
		s.DeclareChoice(&target.direction, "direction", "the direction to traverse", "both", model.Upstream.String(), model.Downstream.String()),
		s.DeclareBool(&target.followsAnyRelation, "any-relation", "traverse edges of any relation in both directions, as in an identity graph, and not only lineage"),
	}
	s.MarkExclusive("any-relation", "direction")
}

// IsSet reports whether the user gave any of the flags.
func (f *ScopeFlags) IsSet() bool {
	return slices.ContainsFunc(f.flags, func(flag *Parameter) bool { return flag.IsSet })
}

// BuildScope returns the scope that the flags select.
func (f *ScopeFlags) BuildScope() catalog.TraversalScope {
	directions := slices.DeleteFunc(catalog.ListBothDirections(), func(d model.Direction) bool { return f.direction == d.Reverse().String() })
	return catalog.TraversalScope{Directions: directions, MaxDepth: f.depth, FollowsAnyRelation: f.followsAnyRelation}
}
