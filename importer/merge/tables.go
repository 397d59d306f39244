package merge

import (
	"cmp"
	"slices"
	"strings"

	"riffle/model"
)

// tableGroup groups the IDs that have exactly the same name and location.
type tableGroup struct {
	ids         []uint32
	location    model.Location
	name        model.TableName
	candidates  []*tableGroup // compatible tables that have a name part or location component that this one lacks
	isAmbiguous bool
	isDeleted   bool // only its past usage remains, which is attributed to its unique match
}

// computeLocationMask returns a bit mask of the known location components: platform, host, port and environment.
func (t *tableGroup) computeLocationMask() (mask uint8) {
	_, port := t.location.SplitHost()
	for i, component := range [...]string{string(t.location.Platform), t.location.Host, port, t.location.Env} {
		if component != "" {
			mask |= 1 << i
		}
	}
	return mask
}

// isLessSpecificThan reports whether other has a longer name or a location component that t does not have.
func (t *tableGroup) isLessSpecificThan(other *tableGroup) bool {
	return len(other.name) > len(t.name) || other.computeLocationMask()&^t.computeLocationMask() != 0
}

// isCompatibleWith reports whether no known name part or location component distinguishes t from other.
func (t *tableGroup) isCompatibleWith(other *tableGroup) bool {
	platform := cmp.Or(t.location.Platform, other.location.Platform)
	return !t.location.ConflictsWith(other.location) && platform.IsSameName(t.name, other.name)
}

// mergeTables merges tables with equal names and locations. A table with a shorter name or a less specific location
// merges with its candidates only if they can all be the same table; otherwise each pair is recorded as an ambiguous
// match.
func (resolver *identityResolver) mergeTables(index *tableIndex, settings Settings) {
	var live, deleted []*tableGroup
	for _, t := range resolver.groupTablesByName(index, settings) {
		if t.isDeleted {
			deleted = append(deleted, t)
			continue
		}
		resolver.dropIncompatibleCandidates(t)
		t.isAmbiguous, live = resolver.isAmbiguous(t), append(live, t)
	}
	for _, t := range live {
		for _, id := range t.ids[1:] {
			resolver.unionOrRecordAmbiguous(id, t.ids[0], !resolver.sharesOnlyLabel(t, id))
		}
		// A less specific form of an ambiguous table must not merge, since it would connect that table to its other
		// candidates.
		isCertain := !t.isAmbiguous && !slices.ContainsFunc(t.candidates, func(other *tableGroup) bool { return other.isAmbiguous && !other.isLessSpecificThan(t) })
		for _, other := range t.candidates {
			resolver.unionOrRecordAmbiguous(t.ids[0], other.ids[0], isCertain && !other.isAmbiguous)
		}
	}
	for _, t := range deleted {
		if len(t.candidates) > 0 && !slices.ContainsFunc(t.candidates, func(other *tableGroup) bool { return !resolver.isMerged(other, t.candidates[0]) }) {
			for _, id := range t.ids {
				resolver.union(id, t.candidates[0].ids[0])
			}
		}
	}
}

func (resolver *identityResolver) isMerged(a, b *tableGroup) bool {
	return resolver.findRoot(a.ids[0]) == resolver.findRoot(b.ids[0])
}

// dropIncompatibleCandidates removes the candidates that are incompatible with a candidate that t was declared identical to.
func (resolver *identityResolver) dropIncompatibleCandidates(t *tableGroup) {
	if i := slices.IndexFunc(t.candidates, func(other *tableGroup) bool { return resolver.isMerged(t, other) }); i >= 0 {
		declaredMatch := t.candidates[i]
		t.candidates = slices.DeleteFunc(t.candidates, func(other *tableGroup) bool { return !declaredMatch.isCompatibleWith(other) })
	}
}

func (resolver *identityResolver) unionOrRecordAmbiguous(lessSpecific, candidate uint32, isCertain bool) {
	if isCertain {
		resolver.union(lessSpecific, candidate)
	} else {
		resolver.ambiguousMatches = append(resolver.ambiguousMatches, model.AmbiguousMatch{LessSpecificNode: lessSpecific, Candidate: candidate})
	}
}

// isAmbiguous reports whether the candidates of t cannot all denote the same table as t.
func (resolver *identityResolver) isAmbiguous(t *tableGroup) bool {
	combined := tableGroup{location: t.location, name: t.name}
	for _, other := range t.candidates {
		combined.location.Platform = cmp.Or(combined.location.Platform, other.location.Platform)
	}
	for _, other := range t.candidates {
		if !combined.isCompatibleWith(other) || len(other.name) != len(t.name) && resolver.areTablesDistinct(t, other) {
			return true
		}
		combined.location = combined.location.WithDefaults(other.location)
		if len(other.name) > len(combined.name) {
			combined.name = other.name
		}
	}
	return false
}

// sharesOnlyLabel reports whether id shares only an unqualified name with t.ids[0] and one source treats them as distinct,
// as with two entities labeled "orders".
func (resolver *identityResolver) sharesOnlyLabel(t *tableGroup, id uint32) bool {
	return len(t.name) == 1 && !strings.EqualFold(resolver.ids.At(id), resolver.ids.At(t.ids[0])) && resolver.areIDsDistinct(id, t.ids[0])
}

func (resolver *identityResolver) areTablesDistinct(a, b *tableGroup) bool {
	return slices.ContainsFunc(a.ids, func(first uint32) bool {
		return slices.ContainsFunc(b.ids, func(other uint32) bool { return resolver.areIDsDistinct(first, other) })
	})
}

// areIDsDistinct reports whether some source treats a and b as distinct: it defines both, or one feeds the other.
func (resolver *identityResolver) areIDsDistinct(a, b uint32) bool {
	if resolver.findRoot(a) == resolver.findRoot(b) {
		return false
	}
	for _, first := range resolver.members.Row(a) {
		source := resolver.sources[first.SourceIndex]
		for _, other := range resolver.members.Row(b) {
			if other.SourceIndex == first.SourceIndex && (source.ReadPriority(first.LocalID) == model.PriorityDefinition && source.ReadPriority(other.LocalID) == model.PriorityDefinition ||
				source.HasFeedEdge(first.LocalID, other.LocalID) || source.HasFeedEdge(other.LocalID, first.LocalID)) {
				return true
			}
		}
	}
	return false
}
