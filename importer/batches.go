package importer

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"
)

// GroupByKey returns one batch for each distinct key, sorted by key.
func GroupByKey(files []*File, key func(*File) string) [][]*File {
	groups := map[string][]*File{}
	for _, f := range files {
		k := key(f)
		groups[k] = append(groups[k], f)
	}
	var batches [][]*File
	for _, k := range slices.Sorted(maps.Keys(groups)) {
		batches = append(batches, groups[k])
	}
	return batches
}

// GroupByDirectory returns one batch for each directory.
func GroupByDirectory(files []*File) [][]*File { return GroupByKey(files, (*File).Directory) }

// GroupByRoot returns one batch for each path that the user specified.
func GroupByRoot(files []*File) [][]*File {
	return GroupByKey(files, func(f *File) string { return f.RootPath })
}

// GroupAll returns all files as one batch.
func GroupAll(files []*File) [][]*File { return [][]*File{files} }

// SortByPath returns a copy of batch sorted by absolute path.
func SortByPath(batch []*File) []*File {
	return slices.SortedFunc(slices.Values(batch), func(a, b *File) int { return cmp.Compare(a.AbsPath, b.AbsPath) })
}

// Directory returns the absolute path of the directory that contains the file.
func (f *File) Directory() string { return filepath.Dir(f.AbsPath) }
