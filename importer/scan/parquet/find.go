// Package parquet groups Parquet files into datasets, and reads their footers and rows.
package parquet

import (
	"cmp"
	"context"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"riffle/model"
)

// PlainFormat is the format of a dataset that has no table format such as Delta or Iceberg.
const PlainFormat = "parquet"

// maxFootersRead is the maximum number of footers read per dataset. The row count of the other files is estimated from their
// size.
const maxFootersRead = 1000

// Dataset is one file, or a directory of files that form one table.
type Dataset struct {
	Location             string
	Format               string // PlainFormat, or the table format that tracks the files
	Files                []File
	Columns              []model.Column // the union over all files, newest file first
	PartitionKeys        []string       // from directories named key=value
	PartitionCount       int
	LargestPartitionSize int64 // in bytes
	RowCount             int64
	FooterCount          int // number of files whose footers were read

	storage Storage
}

var (
	partitionNamePattern = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(?:[^=]+=.*|(?:19|20)\d\d(?:[-_]?\d\d){0,3})$`)
	})
	partFilePattern = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(?:(?:part|data|file|chunk|batch)[-_.]?\d|data\.|\d[\d_-]*(?:\.|$)|\d{5}|[0-9a-f]{8}[-_0-9a-f])`)
	})
)

// FindDatasets lists the datasets in storage. Invalid Parquet files are returned as skips.
func FindDatasets(ctx context.Context, storage Storage) ([]*Dataset, []model.Skip, error) {
	l := &fileGrouper{root: storage.Root(), partFiles: map[string][]File{}, standaloneFiles: map[string][]File{}, tableFormats: map[string]string{}}
	if err := storage.List(ctx, l.addFile); err != nil {
		return nil, nil, err
	}
	footers, err := readFooters(ctx, storage, l.selectFooterFiles())
	if err != nil {
		return nil, nil, err
	}
	l.groupStandaloneFiles(footers)
	var datasets []*Dataset
	var skips []model.Skip
	for _, location := range slices.Sorted(maps.Keys(l.partFiles)) {
		d := &Dataset{Location: location, Format: cmp.Or(l.tableFormats[location], PlainFormat), storage: storage}
		if table, inData := strings.CutSuffix(location, "/data"); inData && l.tableFormats[table] == "iceberg" {
			d.Location, d.Format = table, "iceberg"
		}
		for _, file := range l.partFiles[location] {
			if footerErr := footers[file.Location].err; footerErr == nil {
				d.Files = append(d.Files, file)
			} else if hasParquetExtension(file.Location) {
				skips = append(skips, model.Skip{Location: file.Location, Reason: "a file that is not sound Parquet", Text: footerErr.Error()})
			}
		}
		d.computeStatistics(footers)
		if d.FooterCount > 0 {
			datasets = append(datasets, d)
		}
	}
	return datasets, skips, nil
}

// fileGrouper groups files into datasets.
type fileGrouper struct {
	root            string
	partFiles       map[string][]File // by dataset location
	standaloneFiles map[string][]File // by directory: files that are not named like part files
	tableFormats    map[string]string
}

func hasParquetExtension(name string) bool {
	return slices.Contains([]string{".parquet", ".parq", ".pq"}, strings.ToLower(path.Ext(name)))
}

func (g *fileGrouper) addFile(file File) {
	if file.Location == g.root {
		g.partFiles[g.root] = []File{file}
		return
	}
	names := strings.Split(strings.TrimPrefix(file.Location[len(g.root):], "/"), "/")
	pathAtDepth := func(depth int) string {
		return strings.Join(append([]string{strings.TrimSuffix(g.root, "/")}, names[:depth]...), "/")
	}
	last := len(names) - 1
	if last > 0 && names[last-1] == "metadata" && strings.HasSuffix(names[last], ".metadata.json") {
		g.tableFormats[pathAtDepth(last-1)] = "iceberg"
	}
	for depth, name := range names {
		if format := map[string]string{"_delta_log": "delta", ".hoodie": "hudi"}[name]; format != "" {
			g.tableFormats[pathAtDepth(depth)] = format
		}
		if name == "" || name[0] == '.' || name[0] == '_' && !strings.Contains(name, "=") { // hidden and temporary files
			return
		}
	}
	// Hive and Trino write files without an extension.
	isPart := partFilePattern().MatchString(names[last])
	if !hasParquetExtension(names[last]) && (!isPart || strings.Contains(names[last], ".")) {
		return
	}
	if depth := slices.IndexFunc(names[:last], partitionNamePattern().MatchString); depth >= 0 {
		isPart, last = true, depth
	}
	if isPart {
		g.partFiles[pathAtDepth(last)] = append(g.partFiles[pathAtDepth(last)], file)
	} else {
		g.standaloneFiles[pathAtDepth(last)] = append(g.standaloneFiles[pathAtDepth(last)], file)
	}
}

// selectFooterFiles returns the files whose footers to read: all standalone files and, for each dataset, the newest file and an
// evenly spaced sample of the rest.
func (g *fileGrouper) selectFooterFiles() []File {
	files := slices.Concat(slices.Collect(maps.Values(g.standaloneFiles))...)
	for _, parts := range g.partFiles {
		slices.SortFunc(parts, compareNewestFirst)
		count := min(len(parts), maxFootersRead)
		for i := range count {
			files = append(files, parts[i*len(parts)/count])
		}
	}
	return files
}

func compareNewestFirst(a, b File) int {
	return cmp.Or(b.ModTime.Compare(a.ModTime), cmp.Compare(b.Location, a.Location))
}

// groupStandaloneFiles makes a directory's standalone files one dataset if they all have the same columns, and otherwise one dataset
// each.
func (g *fileGrouper) groupStandaloneFiles(footers map[string]fileFooter) {
	for directory, files := range g.standaloneFiles {
		validFiles := slices.DeleteFunc(slices.Concat(files, g.partFiles[directory]), func(f File) bool { return footers[f.Location].columns == nil })
		haveSameColumns := len(validFiles) > 1 && !slices.ContainsFunc(validFiles, func(f File) bool {
			return !slices.EqualFunc(footers[f.Location].columns, footers[validFiles[0].Location].columns, func(a, b model.Column) bool { return a.Name == b.Name })
		})
		for _, file := range files {
			if haveSameColumns || g.tableFormats[directory] != "" {
				g.partFiles[directory] = append(g.partFiles[directory], file)
			} else {
				g.partFiles[file.Location] = []File{file}
			}
		}
	}
}

func (d *Dataset) computeStatistics(footers map[string]fileFooter) {
	slices.SortFunc(d.Files, compareNewestFirst)
	var sampledBytes, totalBytes float64 // bytes
	seenColumns, partitionSizes := map[string]bool{}, map[string]int64{}
	for _, file := range d.Files {
		totalBytes += float64(file.Size)
		if directory := path.Dir(strings.TrimPrefix(file.Location, d.Location)); len(directory) > 1 && directory != "/data" {
			if partitionSizes[directory] == 0 {
				d.addPartitionKeys(file)
			}
			partitionSizes[directory] += file.Size
			d.LargestPartitionSize = max(d.LargestPartitionSize, partitionSizes[directory])
		}
		f, opened := footers[file.Location]
		if !opened {
			continue
		}
		d.FooterCount, d.RowCount, sampledBytes = d.FooterCount+1, d.RowCount+f.rowCount, sampledBytes+float64(file.Size)
		for _, column := range f.columns {
			if !seenColumns[column.Name] {
				seenColumns[column.Name], d.Columns = true, append(d.Columns, column)
			}
		}
	}
	d.PartitionCount = len(partitionSizes)
	if d.FooterCount > 0 && d.FooterCount < len(d.Files) {
		d.RowCount = int64(float64(d.RowCount) * totalBytes / sampledBytes)
	}
}

func (d *Dataset) addPartitionKeys(file File) {
	for key := range d.parsePartitionValues(file) {
		if !slices.Contains(d.PartitionKeys, key) {
			d.PartitionKeys = append(d.PartitionKeys, key)
		}
	}
}
