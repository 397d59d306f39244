// Package importer discovers the files to import and passes each to its format. A format is a package under importer/format
// that exports a Format, and is listed in that package.
package importer

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"time"

	"riffle/importer/merge"
	"riffle/model"
	"riffle/model/flatdata"
)

// Format reads one kind of file.
type Format struct {
	Name string

	// Recognize reports whether a file is in this format, even if it is malformed, so that the format can report a specific
	// error. It should rarely need more than File.Head.
	Recognize func(*File) bool

	// ShouldIgnore reports whether a file or directory found during traversal is an auxiliary output of this format's tool, which no
	// format should read. Optional.
	ShouldIgnore func(path string) bool

	// NewCompanionMatcher returns a predicate that reports whether an unrecognized file belongs with one of the recognized files, as a
	// file of rows does with its header file. Such a file has no Head. Optional.
	NewCompanionMatcher func(recognized []*File) func(other *File) bool

	// GroupFiles splits the recognized files into batches that succeed or fail as a unit. If it is nil, each file is a batch.
	GroupFiles func([]*File) [][]*File

	// Read converts a batch to sources, usually one. Each replaces the stored source with the same name. After an error nothing
	// is replaced, except that an event source may be returned with the error; it then contains the events of the valid files.
	Read func(ctx context.Context, batch []*File, env *Env) ([]*model.Source, error)
}

// Options are the user's options for one import.
type Options struct {
	Source           string // the name of the resulting source
	Dialect          string // the default SQL dialect
	Database, Schema string // the defaults for unqualified names in SQL
}

// Env is the context in which a format reads a batch.
type Env struct {
	Options
	Now      time.Time
	Identity merge.Settings // the configured rules for merging nodes

	// Sources are those in the store, as replaced by this import's earlier batches.
	Sources []*model.Source

	// Notes receives the notes found in valid files. They belong to no source.
	Notes []model.Note
}

// FindSource returns the source with the given name, or nil.
func (e *Env) FindSource(name string) *model.Source {
	for _, source := range e.Sources {
		if source.Name == name {
			return source
		}
	}
	return nil
}

// ResolveSourceName returns the name for a source: Options.Source if it is set, else declaredName, else path.
func (e *Env) ResolveSourceName(declaredName, path string) string {
	return cmp.Or(e.Source, declaredName, path)
}

// NewSourceInfo returns the name and path of a source that consists of the file f.
func (e *Env) NewSourceInfo(f *File) model.SourceInfo {
	return model.SourceInfo{Name: e.ResolveSourceName("", f.AbsPath), Path: f.AbsPath}
}

// NewBatchSourceInfo returns the name and path of a source that consists of batch. A single file that the user specified is named by
// its path. Otherwise the name includes format, which distinguishes two batches in one directory.
func (e *Env) NewBatchSourceInfo(format string, batch []*File) model.SourceInfo {
	if len(batch) == 1 && batch[0].IsExplicit() {
		return e.NewSourceInfo(batch[0])
	}
	path := batch[0].Directory()
	if slices.ContainsFunc(batch, func(f *File) bool { return f.Directory() != path }) {
		path = filepath.Dir(path)
	}
	return model.SourceInfo{Name: e.ResolveSourceName("", format+":"+path), Path: path}
}

// FinalizeSource builds one source from builders, in the form that Format.Read returns.
func FinalizeSource(info model.SourceInfo, builders ...*model.Builder) ([]*model.Source, error) {
	source, err := model.Finalize(info, builders...)
	if err != nil {
		return nil, &Error{Path: info.Path, Source: info.Name, Err: err}
	}
	return []*model.Source{source}, nil
}

// FinalizeSourceWithState is like FinalizeSource, but also stores state for the source's next import.
func FinalizeSourceWithState(info model.SourceInfo, state []byte, builders ...*model.Builder) ([]*model.Source, error) {
	sources, err := FinalizeSource(info, builders...)
	if err == nil {
		sources[0].State = flatdata.NewArray(state)
	}
	return sources, err
}
