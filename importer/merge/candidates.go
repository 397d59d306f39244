package merge

import (
	"slices"

	"riffle/model"
)

// groupTablesByName returns the tables whose name equals, or is a suffix of, another table's name, with their candidates filled
// in.
func (resolver *identityResolver) groupTablesByName(index *tableIndex, settings Settings) []*tableGroup {
	type groupKey struct {
		location  model.Location
		name      string
		isDeleted bool
	}
	var all []*tableGroup
	byGroupKey, byID, envs := map[groupKey]*tableGroup{}, map[uint32]*tableGroup{}, resolver.findLinkedEnvs()
	getTableGroup := func(id uint32) *tableGroup {
		if byID[id] == nil {
			location, name := resolver.resolveTableName(id, new(model.Node), nil)
			location, isReplica := settings.resolveOriginalLocation(location)
			if isReplica {
				resolver.replicas.Add(id)
			}
			if location.Env == "" && !resolver.replicas.Has(id) {
				location.Env = envs[resolver.findRoot(id)]
			}
			key := groupKey{model.Location{Platform: location.Platform.Family(), Host: location.Host, Env: location.Env}, location.Platform.FormatName(name), resolver.priorities[id] == model.PriorityDeleted}
			if byGroupKey[key] == nil {
				byGroupKey[key] = &tableGroup{location: location, name: name, isDeleted: key.isDeleted}
				all = append(all, byGroupKey[key])
			}
			byID[id] = byGroupKey[key]
			byID[id].ids = append(byID[id].ids, id)
		}
		return byID[id]
	}
	index.forEachSuffixGroup(func(ids []uint32, count int) {
		var live, deleted []*tableGroup
		liveCount := 0
		for i, id := range ids {
			switch t := getTableGroup(id); {
			case !t.isDeleted && i < count:
				live, liveCount = append(live, t), liveCount+1
			case !t.isDeleted:
				live = append(live, t)
			case i < count:
				deleted = append(deleted, t)
			}
		}
		resolver.findCandidates(live, liveCount)
		for _, t := range deleted {
			t.candidates = slices.DeleteFunc(slices.Clone(live), func(other *tableGroup) bool { return !t.isCompatibleWith(other) || other.isLessSpecificThan(t) })
		}
	})
	return all
}

// findLinkedEnvs returns, by root, the environment of each set of IDs that were declared identical. An unqualified name in
// such a set inherits that environment, so it cannot merge with a table in another one.
func (resolver *identityResolver) findLinkedEnvs() map[uint32]string {
	envs := map[uint32]string{}
	var scratch model.Node
	for id := range uint32(resolver.ids.Len()) {
		if root := resolver.findRoot(id); root != id {
			for _, member := range [...]uint32{root, id} {
				if envs[root] == "" && !resolver.replicas.Has(member) {
					location, _ := resolver.resolveTableName(member, &scratch, nil)
					envs[root] = location.Env
				}
			}
		}
	}
	return envs
}

// findCandidates compares tables[:count], which have the same name, with each other and with the remaining tables,
// whose names are longer.
func (resolver *identityResolver) findCandidates(tables []*tableGroup, count int) {
	var combinedMask uint8
	for _, t := range tables[:count] {
		combinedMask |= t.computeLocationMask()
	}
	for i, t := range tables[:count] {
		others := tables
		if t.computeLocationMask() == combinedMask { // avoids a quadratic comparison of same-named tables on many hosts
			others = tables[count:]
		}
		for _, other := range others {
			if other == t || !t.isCompatibleWith(other) {
				continue
			}
			if t.isLessSpecificThan(other) {
				t.candidates = append(t.candidates, other)
			}
			if len(other.name) > len(t.name) && other.isLessSpecificThan(t) {
				other.candidates = append(other.candidates, t)
			}
		}
		// Case sensitivity is unknown without a platform, so names that differ only in case are ambiguous.
		if i > 0 && t != tables[0] && t.location.Platform == "" && !t.location.ConflictsWith(tables[0].location) &&
			tables[0].location.Platform == "" && !t.isCompatibleWith(tables[0]) && model.Platform("hive").IsSameName(t.name, tables[0].name) {
			resolver.unionOrRecordAmbiguous(t.ids[0], tables[0].ids[0], false)
		}
	}
}
