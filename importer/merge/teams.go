package merge

import (
	"strings"

	"riffle/model"
)

// mergeTeams merges teams whose names differ only in case, since some tools lower it. Names that also differ in
// separators, and teams that one source defines separately, are recorded as ambiguous matches.
func (resolver *identityResolver) mergeTeams() {
	separators := strings.NewReplacer("_", " ", "-", " ")
	byName, byNormalizedName := map[string]uint32{}, map[string]uint32{}
	for id, end := resolver.findKindRange(model.KindGroup); id < end; id++ {
		if resolver.priorities[id] == model.PriorityDeleted {
			continue
		}
		name := strings.ToLower(resolver.ids.At(id))
		if first, seen := byName[name]; seen {
			resolver.unionOrRecordAmbiguous(id, first, !resolver.areIDsDistinct(id, first))
			continue
		}
		byName[name] = id
		words := separators.Replace(name)
		if first, seen := byNormalizedName[words]; seen {
			resolver.unionOrRecordAmbiguous(id, first, false)
		} else {
			byNormalizedName[words] = id
		}
	}
}
