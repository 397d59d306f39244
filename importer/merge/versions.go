package merge

import (
	"fmt"
	"slices"

	"riffle/model"
)

// ApplyVersions returns the source that replaces old, which may be nil, after one import has read versions. Versions with the
// same Taken time are parts of one snapshot, as are all versions if isSingleSnapshot is set. The others apply in time
// order, so the newest state wins and daily usage accumulates.
func ApplyVersions(old *model.Source, versions []*model.Source, isSingleSnapshot bool) (*model.Source, error) {
	last := versions[len(versions)-1]
	for _, version := range append([]*model.Source{old}, versions...) {
		// An event source cannot be rebuilt once its files are gone, so no other format may replace it.
		if version != nil && version.IsEventSource && version.Format != last.Format || version != old && last.IsEventSource && !version.IsEventSource {
			return nil, fmt.Errorf("a source cannot mix %s with %s; give one of them another --source", version.Format, last.Format)
		}
	}
	if last.IsEventSource { // each version already includes the previous ones
		return last, nil
	}
	versions = slices.Clone(versions)
	slices.SortStableFunc(versions, func(a, b *model.Source) int { return a.SnapshotTime.Compare(b.SnapshotTime) })
	for len(versions) > 0 {
		parts := 1
		for parts < len(versions) && (isSingleSnapshot || versions[parts].SnapshotTime.Equal(versions[0].SnapshotTime)) {
			parts++
		}
		next, err := CombineParts(versions[:parts])
		if err == nil && old != nil {
			next, err = MigrateHistory(old, next)
		}
		if err != nil {
			return nil, err
		}
		old, versions = next, versions[parts:]
	}
	return old, nil
}

// CombineParts combines the parts of a snapshot, or all files imported under one --source name, into one source.
func CombineParts(parts []*model.Source) (*model.Source, error) {
	if len(parts) == 1 {
		return parts[0], nil
	}
	info := parts[0].SourceInfo
	for _, part := range parts {
		if part.SnapshotTime.After(info.SnapshotTime) {
			info.SnapshotTime = part.SnapshotTime
		}
	}
	combined, err := model.UnionSources(info, parts...)
	// Identical copies of one export, such as an archive and its extracted directory, keep that export's state.
	if state := parts[0].State.All(); err == nil && !slices.ContainsFunc(parts, func(part *model.Source) bool { return !slices.Equal(part.State.All(), state) }) {
		combined.State = parts[0].State
	}
	return combined, err
}
