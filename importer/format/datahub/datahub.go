// Package datahub reads DataHub's file exports, as described in docs/reference/formats/datahub.md.
package datahub

import (
	"cmp"
	"context"
	"slices"

	"riffle/importer"
	"riffle/model"
)

// Format reads metadata change events and proposals. Each file is a source.
var Format = importer.Format{Name: "datahub", Recognize: recognizeFile, Read: readExport}

func recognizeFile(f *importer.File) bool {
	return f.StartsWithJSONObject() && (f.HeadHasKey("proposedSnapshot", '{') ||
		f.HeadHasKey("aspectName", '"') && (f.HeadHasKey("entityUrn", '"') || f.HeadHasKey("changeType", '"')))
}

func readExport(ctx context.Context, batch []*importer.File, env *importer.Env) ([]*model.Source, error) {
	file := batch[0]
	info := env.NewSourceInfo(file)
	var readers []*changeReader
	if err := file.ForEachObject(ctx, nil, func() importer.ObjectHandler {
		readers = append(readers, new(changeReader))
		return readers[len(readers)-1].readRecord
	}); err != nil {
		importer.SetErrorSource(err, info.Name)
		return nil, err
	}
	var changes []*aspectChange
	var newest int64
	for _, r := range readers {
		changes, newest, r.changes = append(changes, r.changes...), max(newest, r.lastObservedMillis), nil
	}
	slices.SortStableFunc(changes, func(a, b *aspectChange) int { return cmp.Compare(a.Sequence, b.Sequence) })
	if len(changes) > 0 && !slices.ContainsFunc(changes, func(c *aspectChange) bool { return c.errorMessage == "" }) {
		return nil, file.Errorf(changes[0].Line, "no valid record: %s", changes[0].errorMessage)
	}
	x := newExportState(file)
	for _, c := range changes {
		x.applyChange(c)
	}
	if err := x.writeEntities(ctx); err != nil {
		return nil, err
	}
	info.SnapshotTime = convertMillis(newest)
	return importer.FinalizeSource(info, &x.builder)
}
