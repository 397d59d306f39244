package superset

import (
	"fmt"
	"hash/crc32"
	"maps"
	"slices"
	"strings"

	"riffle/importer"
	"riffle/model"
)

// finalizeSource finalizes the source, and names it after the top-level assets exported: the dashboards or, if there are none,
// the charts, and so on. Their UUIDs are stored as the source's state, so that a later export can find and replace it.
func (b *bundleReader) finalizeSource(batch []*importer.File, path string) ([]*model.Source, error) {
	kind := dashboardAsset
	for kind >= databaseAsset && len(b.titles[kind]) == 0 {
		kind--
	}
	if kind < databaseAsset {
		if batch[0].IsExplicit() {
			return nil, batch[0].Errorf(0, "this is only the metadata file of a Superset bundle; import the directory that contains it")
		}
		return nil, nil
	}
	if len(batch) == 1 && batch[0].IsExplicit() {
		path = batch[0].AbsPath
	}
	uuids := slices.Sorted(maps.Keys(b.titles[kind]))
	name := b.env.ResolveSourceName(b.findPreviousExport(uuids, path), b.generateSourceName(kind, uuids))
	return importer.FinalizeSourceWithState(model.SourceInfo{Name: name, Path: path, SnapshotTime: b.exportTime}, []byte(strings.Join(uuids, "\n")), &b.Builder)
}

// findPreviousExport returns the name of the existing source that shares more than half of uuids, or shares any and has the
// same path. It returns "" if there is none.
func (b *bundleReader) findPreviousExport(uuids []string, path string) (name string) {
	bestOverlap := 0.0
	for _, source := range b.env.Sources {
		if source.Format != formatName || !strings.HasPrefix(source.Name, formatName+":") {
			continue
		}
		previousUUIDs, sharedCount := strings.Split(string(source.State.All()), "\n"), 0
		for _, uuid := range previousUUIDs {
			if _, found := slices.BinarySearch(uuids, uuid); found {
				sharedCount++
			}
		}
		if overlap := float64(sharedCount) / float64(max(len(previousUUIDs), len(uuids))); overlap > bestOverlap && (overlap > 0.5 || source.Path == path) {
			name, bestOverlap = source.Name, overlap
		}
	}
	return name
}

func (b *bundleReader) generateSourceName(kind assetType, uuids []string) string {
	label := kind.String() + "s"
	if len(uuids) == 1 {
		label = strings.Join(strings.Fields(b.titles[kind][uuids[0]]), "_")
	}
	for sum := crc32.ChecksumIEEE([]byte(strings.Join(uuids, ""))); ; sum++ {
		if name := fmt.Sprintf("%s:%s-%08x", formatName, label, sum); b.env.FindSource(name) == nil {
			return name
		}
	}
}
