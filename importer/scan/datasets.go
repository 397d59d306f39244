package scan

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"riffle/importer/connection"
	"riffle/importer/scan/parquet"
	"riffle/importer/sql/sqlimport"
	"riffle/model"
)

const propPartitionedBy = "partitioned_by"

// listDatasets lists the Parquet datasets in a directory or on S3.
func (s *Scan) listDatasets(ctx context.Context) error {
	storage := parquet.NewDirectoryStorage(s.address.Path())
	if s.address.Kind == connection.S3 {
		client, err := s.address.NewS3Client()
		if err != nil {
			return err
		}
		storage = parquet.NewS3Storage(client, s.address.Server(), s.address.Path())
	}
	datasets, skips, err := parquet.FindDatasets(ctx, storage)
	s.skips = skips
	switch {
	case err != nil:
		return err
	case len(datasets) == 0 && len(skips) > 0:
		return fmt.Errorf("%s: %s", skips[0].Location, skips[0].Text)
	case len(datasets) == 0:
		return errors.New("there are no Parquet files here")
	}
	for _, d := range datasets {
		if name := strings.Split(d.Location, "/"); !matchesAnyPattern(s.ExcludePatterns, name...) {
			s.addDataset(d, name)
		}
	}
	return nil
}

func (s *Scan) addDataset(d *parquet.Dataset, name []string) {
	t := &scannedTable{Node: sqlimport.NewFileNode(d.Location), nameParts: name}
	t.Priority, t.Location, t.Columns = model.PriorityDefinition, model.Location{Platform: s.location.Platform, Env: s.location.Env}, d.Columns
	s.tables = append(s.tables, t)
	var sizes []int64
	var total int64
	for _, file := range d.Files {
		sizes, total = append(sizes, file.Size), total+file.Size
		if file.ModTime.After(t.UpdatedAt) {
			t.UpdatedAt = file.ModTime.UTC()
		}
	}
	t.Props.SetText(model.PropFormat, d.Format)
	t.Props.SetInt(model.PropBytes, total)
	t.Props.SetInt(model.PropFiles, int64(len(sizes)))
	slices.Sort(sizes)
	if len(sizes) > 1 {
		formatSize := func(i int) string { return humanize.Bytes(uint64(sizes[i])) }
		t.Props.SetText("file_sizes", formatSize(0)+" to "+formatSize(len(sizes)-1)+", median "+formatSize(len(sizes)/2))
	}
	if d.PartitionCount > 0 {
		t.Props.SetInt(model.PropPartitions, int64(d.PartitionCount))
		t.Props.SetInt(model.PropLargestPartition, d.LargestPartitionSize)
	}
	for _, key := range d.PartitionKeys {
		t.addPartitionKey(model.Column{Name: key, Type: "string"})
	}
	if d.Format != parquet.PlainFormat { // a table format's files also contain deleted rows
		return
	}
	t.Props.SetInt(model.PropRows, d.RowCount)
	if d.FooterCount < len(sizes) {
		t.Props.SetText("rows_estimated_from", fmt.Sprintf("%d of its files", d.FooterCount))
	}
	t.readRows = func(ctx context.Context, columns []string, limit int, _ bool, visit func([]sql.NullString)) (model.SamplingMethod, error) {
		return model.SampleFirstRows, d.ReadRows(ctx, columns, limit, visit)
	}
}

func (t *scannedTable) addPartitionKey(key model.Column) {
	if !slices.ContainsFunc(t.Columns, func(c model.Column) bool { return strings.EqualFold(c.Name, key.Name) }) {
		t.Columns = append(t.Columns, key)
	}
	t.Props.SetText(propPartitionedBy, strings.TrimPrefix(t.Props.Text(propPartitionedBy)+", "+key.Name, ", "))
}
