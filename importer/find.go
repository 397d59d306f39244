package importer

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// FileBatch is a set of files of one format that are read together.
type FileBatch struct {
	Format *Format
	Files  []*File
}

// ImportPlan is the result of file discovery: the batches to read, the files to skip, and the errors.
type ImportPlan struct {
	Batches      []FileBatch // in the order of the formats
	SkippedPaths []string
	Failures     []error
}

// MeasureProgress returns the number of bytes of the batches that have been read, and their total size, if it is known.
func (p *ImportPlan) MeasureProgress() (done, total int64) {
	for _, batch := range p.Batches {
		for _, f := range batch.Files {
			done, total = done+f.BytesRead(), total+f.Size
		}
	}
	return done, total
}

type fileFinder struct {
	ImportPlan
	formats           []Format
	filesByFormat     [][]*File // parallel to formats
	unrecognizedFiles []unrecognizedFile
	visitedPaths      map[string]bool
}

// FindFiles detects the format of the files at paths, including those in directories and archives. An unrecognized file is a
// failure if the user specified it, and is skipped otherwise.
func FindFiles(ctx context.Context, paths []string, stdin io.Reader, formats []Format) *ImportPlan {
	f := &fileFinder{formats: formats, filesByFormat: make([][]*File, len(formats)), visitedPaths: map[string]bool{}}
	for _, path := range paths {
		if path == StdinPath {
			f.addFile(ctx, NewStream("standard input", stdin))
			continue
		}
		root, _ := filepath.Abs(path) // fails only without a working directory, and then visitPath fails too
		previousCount := len(f.unrecognizedFiles)
		if found := f.visitPath(ctx, path, root); !found && ctx.Err() == nil {
			f.Failures = append(f.Failures, &Error{Path: path, Err: fmt.Errorf("nothing to import in this directory; %s", f.buildHint(f.unrecognizedFiles[previousCount:]))})
		}
	}
	f.assignCompanions()
	for i := range formats {
		for _, files := range formats[i].groupFiles(f.filesByFormat[i]) {
			f.Batches = append(f.Batches, FileBatch{&formats[i], files})
		}
	}
	return &f.ImportPlan
}

func (f *Format) groupFiles(files []*File) [][]*File {
	if f.GroupFiles != nil && len(files) > 0 {
		return f.GroupFiles(files)
	}
	return slices.Collect(slices.Chunk(files, 1))
}

// visitPath adds the file or the directory tree at path, and reports whether it recorded a file or a failure.
func (f *fileFinder) visitPath(ctx context.Context, path, root string) (found bool) {
	info, err := os.Stat(path)
	if err != nil {
		return f.addFailure((&File{Path: path}).WrapReadError(0, err))
	}
	// Symbolic links are followed, so a directory can be reached twice, or from inside itself.
	if target, err := filepath.EvalSymlinks(path); err == nil {
		target, _ = filepath.Abs(target)
		if f.visitedPaths[target] {
			return true
		}
		f.visitedPaths[target] = true
		defer func() { f.visitedPaths[target] = found || info.IsDir() }() // a skipped file may still be specified explicitly
	}
	if !info.IsDir() {
		return f.addFile(ctx, newDiskFile(path, root, info))
	}
	entries, err := os.ReadDir(path)
	if err != nil {
		return f.addFailure((&File{Path: path}).WrapReadError(0, err))
	}
	for _, entry := range entries {
		if nested := filepath.Join(path, entry.Name()); ctx.Err() == nil && !f.shouldSkipEntry(nested) {
			found = f.visitPath(ctx, nested, root) || found
		}
	}
	return found
}

func (f *fileFinder) shouldSkipEntry(path string) bool {
	if f.isIgnoredName(path) {
		return true
	}
	// Opening a named pipe in a directory would block forever.
	if info, err := os.Stat(path); errors.Is(err, os.ErrNotExist) || err == nil && !info.IsDir() && !info.Mode().IsRegular() {
		f.SkippedPaths = append(f.SkippedPaths, path)
		return true
	}
	return false
}

func (f *fileFinder) isIgnoredName(path string) bool {
	if name := filepath.Base(path); strings.HasPrefix(name, ".") || name == "node_modules" || name == "__MACOSX" {
		return true
	}
	return slices.ContainsFunc(f.formats, func(format Format) bool { return format.ShouldIgnore != nil && format.ShouldIgnore(path) })
}

func (f *fileFinder) addFile(ctx context.Context, file *File) bool {
	if err := file.ReadHead(); err != nil {
		return f.addFailure(err)
	}
	if file.isZip() || file.isTar() {
		return f.addArchive(ctx, file)
	}
	return f.assignFormat(file)
}

func (f *fileFinder) assignFormat(file *File) bool {
	for i := range f.formats {
		if f.formats[i].Recognize(file) {
			f.filesByFormat[i] = append(f.filesByFormat[i], file)
			return true
		}
	}
	var failure error
	hint := suggestFix(file)
	switch {
	case !file.IsExplicit():
		f.SkippedPaths = append(f.SkippedPaths, file.Path)
	case len(bytes.TrimSpace(file.head)) == 0:
		failure = file.Errorf(1, "the file is empty")
	case hint != "":
		failure = file.Errorf(1, "not in a known format: %s", hint)
	case bytes.IndexByte(file.head, 0) >= 0:
		failure = file.Errorf(1, "this is binary data, not text; %s", f.describeFormats())
	default:
		failure = file.checkJSONHead()
		if failure == nil {
			failure = file.Errorf(1, "not in a known format; %s", f.describeFormats())
		}
	}
	file.head, f.unrecognizedFiles = nil, append(f.unrecognizedFiles, unrecognizedFile{file, failure, hint})
	return failure != nil
}

func (f *fileFinder) addFailure(err error) bool {
	f.Failures = append(f.Failures, err)
	return true
}

func (f *fileFinder) describeFormats() string {
	names := make([]string, len(f.formats))
	for i, format := range f.formats {
		names[i] = format.Name
	}
	return "riffle reads " + strings.Join(names, ", ")
}
