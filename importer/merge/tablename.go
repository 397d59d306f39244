package merge

import (
	"cmp"
	"slices"
	"strings"

	"riffle/model"
	"riffle/model/flatdata"
)

// resolveTableName returns the location and qualified name of id. The name is nil if id does not merge by name or is not a
// valid SQL name. Records are decoded into scratch.
func (resolver *identityResolver) resolveTableName(id uint32, scratch *model.Node, buffer model.TableName) (model.Location, model.TableName) {
	text := model.ID(resolver.ids.At(id))
	if text.Kind() != model.KindTable {
		return resolver.resolveNonTableName(id, scratch, buffer)
	}
	location, key := text.SplitLocation()
	hasLocation := location != model.Location{}
	declaredName, bestPriority := "", model.PriorityDeleted+1
	for _, m := range resolver.members.Row(id) {
		resolver.sources[m.SourceIndex].ForEachIdentity(m.LocalID, scratch, func() {
			if scratch.Priority == model.PriorityDeleted && resolver.priorities[id] != model.PriorityDeleted {
				return
			}
			location = location.WithDefaults(scratch.Location)
			if scratch.Name != "" && scratch.Priority < bestPriority {
				declaredName, bestPriority = scratch.Name, scratch.Priority
			}
		})
	}
	location = location.Normalize()
	byKey, _ := location.Platform.AppendName(buffer, key) // nil if the key is not a valid name
	if declaredName == key || declaredName == "" || hasLocation && byKey != nil {
		return location, byKey
	}
	// The declared name may be just a label, and the key may be opaque or start with its location. Use the more
	// qualified one.
	byName, _ := location.Platform.ParseName(declaredName)
	byKey = trimLocationPrefix(byKey, location)
	if len(byKey) > len(byName) && (len(byKey) > 1 || byName == nil) {
		return location, byKey
	}
	return location, byName
}

// resolveNonTableName returns a name for topics, files and jobs that different tools name alike but locate with different
// precision, so that the table rules merge them too. The name has one part, which cannot equal a table's.
func (resolver *identityResolver) resolveNonTableName(id uint32, scratch *model.Node, buffer model.TableName) (model.Location, model.TableName) {
	text := model.ID(resolver.ids.At(id))
	var location model.Location
	var name string
	switch text.Kind() {
	case model.KindTopic:
		location, name = text.SplitLocation()
	case model.KindFile, "dataset":
		// On other platforms the host is part of the name, as an S3 bucket is.
		location, name = text.SplitLocation()
		if !slices.Contains([]model.Platform{"hdfs", "redis", "elasticsearch", "opensearch"}, location.Platform) {
			name = ""
		}
	case model.KindJob, model.KindWorkflow:
		for _, m := range resolver.members.Row(id) {
			resolver.sources[m.SourceIndex].ForEachIdentity(m.LocalID, scratch, func() {
				if scratch.Location.Platform == "airflow" { // all tools name Airflow tasks dag.task
					location, name = location.WithDefaults(scratch.Location), cmp.Or(name, scratch.Name)
				}
			})
		}
	}
	if name == "" {
		return model.Location{}, nil
	}
	return location.Normalize(), append(buffer, model.NamePart{Text: string(text.Kind()) + "\x00" + name, IsQuoted: true})
}

func trimLocationPrefix(name model.TableName, location model.Location) model.TableName {
	for len(name) > 1 {
		prefix := model.Location{Platform: model.Platform(name[0].Text), Host: name[0].Text, Env: name[0].Text}.Normalize()
		if prefix.Platform != location.Platform && prefix.Host != location.Host && prefix.Env != location.Env && !strings.Contains(name[0].Text, ":") {
			break
		}
		name = name[1:]
	}
	return name
}

// tableIndex finds, by case-insensitive hash, the few tables whose name equals or is a suffix of another's. Only those
// need the slower platform-specific comparison.
type tableIndex struct {
	ids          []uint32
	suffixHashes []uint64 // for each table, the hashes of its last name part, its last two, and so on
	offsets      []uint32
}

func newTableIndex(size int) *tableIndex {
	return &tableIndex{ids: make([]uint32, 0, size), suffixHashes: make([]uint64, 0, 2*size), offsets: make([]uint32, 1, size+1)}
}

func (t *tableIndex) addTable(id uint32, name model.TableName) {
	const basis, prime = 14695981039346656037, 1099511628211 // FNV-1a
	hash := uint64(basis)
	for _, n := range slices.Backward(name) {
		for _, b := range []byte(strings.ToLower(n.Text)) {
			hash = (hash ^ uint64(b)) * prime
		}
		hash *= prime
		t.suffixHashes = append(t.suffixHashes, hash)
	}
	t.ids, t.offsets = append(t.ids, id), append(t.offsets, uint32(len(t.suffixHashes)))
}

func (t *tableIndex) appendIndex(otherIndex *tableIndex) {
	for _, offset := range otherIndex.offsets[1:] {
		t.offsets = append(t.offsets, uint32(len(t.suffixHashes))+offset)
	}
	t.ids, t.suffixHashes = append(t.ids, otherIndex.ids...), append(t.suffixHashes, otherIndex.suffixHashes...)
}

// forEachSuffixGroup yields each group of two or more tables in which one name equals or is a suffix of the others. ids[:count]
// have exactly that name.
func (t *tableIndex) forEachSuffixGroup(yield func(ids []uint32, count int)) {
	const longerNameFlag = 1 << 31
	hasLength := map[uint32]bool{}
	keyed := make([]flatdata.KeyedIndex, len(t.ids))
	for i, id := range t.ids {
		keyed[i] = flatdata.KeyedIndex{Key: t.suffixHashes[t.offsets[i+1]-1] >> 24, Index: id} // 40 bits sort faster; a collision only costs a comparison
		if length := t.offsets[i+1] - t.offsets[i]; i == 0 || length != t.offsets[i]-t.offsets[i-1] {
			hasLength[length] = true
		}
	}
	for length := range hasLength {
		for i, id := range t.ids {
			if t.offsets[i+1]-t.offsets[i] > length {
				keyed = append(keyed, flatdata.KeyedIndex{Key: t.suffixHashes[t.offsets[i]+length-1] >> 24, Index: id | longerNameFlag})
			}
		}
	}
	flatdata.SortByKey(keyed)
	var ids []uint32
	for start, end := 0, 0; start < len(keyed); start = end {
		count := 0
		for ids = ids[:0]; end < len(keyed) && keyed[end].Key == keyed[start].Key; end++ {
			ids = append(ids, keyed[end].Index&^longerNameFlag)
			if keyed[end].Index&longerNameFlag == 0 {
				count++
			}
		}
		if count > 0 && len(ids) > 1 {
			yield(ids, count)
		}
	}
}
