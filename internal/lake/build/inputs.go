package build

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/parquet-go/parquet-go"
	"golang.org/x/sync/errgroup"

	"riffle/internal/lake/objectstore"
)

// buildInput is a file or directory that the user specified.
type buildInput struct {
	store      objectstore.Store
	name       string // in the store
	isNodeList bool
	files      []inputFile
}

type inputFile struct {
	objectstore.Object
	isParquet bool
	rowCount  int64
	columns   []inputColumn // the file's own, followed by the partition columns from its directory names
}

type inputColumn struct {
	name           string
	kind           columnKind
	partitionValue string // only for a partition column
}

type columnKind int

const (
	unsupportedColumn columnKind = iota
	textColumn
	integerColumn
	decimalColumn
	boolColumn
	partitionColumn
)

func (in *buildInput) String() string { return in.store.Locate(in.name) }

// openInput finds an input's files, and reads the footers of those that are Parquet.
func openInput(ctx context.Context, location string, getenv func(string) string) (*buildInput, error) {
	in := new(buildInput)
	objects, err := in.listFiles(ctx, location, getenv)
	if err != nil {
		return nil, err
	}
	in.files = make([]inputFile, len(objects))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(16)
	for i, object := range objects {
		in.files[i].Object = object
		group.Go(func() error { return in.readSchema(ctx, &in.files[i]) })
	}
	return in, group.Wait()
}

func (in *buildInput) listFiles(ctx context.Context, location string, getenv func(string) string) (objects []objectstore.Object, err error) {
	in.store, err = objectstore.Open(location, getenv)
	if err != nil {
		return nil, err
	}
	if directory, isLocal := in.store.(objectstore.Directory); isLocal {
		info, err := os.Stat(string(directory))
		switch {
		case err != nil:
			return nil, fmt.Errorf("%s: %w", location, cmp.Or(errors.Unwrap(err), err))
		case info.Mode().IsRegular():
			in.store, in.name = objectstore.Directory(filepath.Dir(string(directory))), filepath.Base(string(directory))
			return []objectstore.Object{{Name: in.name, Size: info.Size()}}, nil
		case !info.IsDir():
			return nil, fmt.Errorf("%s: a lake is built from files, not from a pipe", location)
		}
	}
	objects, err = in.store.List(ctx, "")
	if err == nil && len(objects) == 0 && objectstore.IsS3(location) {
		object, err := in.store.ReadAt(ctx, "", make([]byte, 1), 0)
		if !errors.Is(err, fs.ErrNotExist) {
			return []objectstore.Object{object}, err
		}
	}
	objects = slices.DeleteFunc(objects, func(o objectstore.Object) bool { return isHidden(o.Name) })
	if err == nil && len(objects) == 0 {
		err = fmt.Errorf("%s: there are no files here", in)
	}
	slices.SortFunc(objects, func(a, b objectstore.Object) int { return cmp.Compare(a.Name, b.Name) })
	return objects, err
}

// isHidden reports whether Spark ignores the file name, as it does _SUCCESS.
func isHidden(name string) bool {
	return slices.ContainsFunc(strings.Split(name, "/"), func(part string) bool {
		return strings.HasPrefix(part, ".") || strings.HasPrefix(part, "_") && !strings.Contains(part, "=")
	})
}

func (in *buildInput) openParquet(ctx context.Context, file *inputFile) (*parquet.File, error) {
	parquetFile, err := parquet.OpenFile(objectstore.NewReaderAt(ctx, in.store, file.Object), file.Size,
		parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true), parquet.ReadBufferSize(1<<20))
	if err != nil {
		return nil, fmt.Errorf("%s: invalid or truncated Parquet file: %w", in.store.Locate(file.Name), err)
	}
	return parquetFile, nil
}

func (in *buildInput) readSchema(ctx context.Context, file *inputFile) error {
	magic := make([]byte, 4)
	if file.Size < int64(len(magic)) {
		return nil
	}
	if _, err := in.store.ReadAt(ctx, file.Name, magic, 0); err != nil || string(magic) != "PAR1" {
		return err
	}
	parquetFile, err := in.openParquet(ctx, file)
	if err != nil {
		return err
	}
	file.isParquet, file.rowCount = true, parquetFile.NumRows()
	for _, c := range parquetFile.Root().Columns() {
		file.columns = append(file.columns, inputColumn{name: c.Name(), kind: classifyColumn(c)})
	}
	for directory := range strings.SplitSeq(path.Dir(file.Name), "/") {
		if name, value, found := strings.Cut(directory, "="); found && !slices.Contains(file.listColumnNames(), name) {
			if unescaped, err := url.PathUnescape(value); err == nil {
				value = unescaped
			}
			file.columns = append(file.columns, inputColumn{name, partitionColumn, strings.TrimPrefix(value, "__HIVE_DEFAULT_PARTITION__")})
		}
	}
	return nil
}

func (f *inputFile) listColumnNames() (names []string) {
	for _, c := range f.columns {
		names = append(names, c.name)
	}
	return names
}

// isUniform reports whether Spark would read the input as one table with the same rows as riffle does.
func (in *buildInput) isUniform() bool {
	isSameColumn := func(a, b inputColumn) bool { return a.name == b.name && a.kind == b.kind }
	return !isHidden(in.name) && !slices.ContainsFunc(in.files, func(f inputFile) bool {
		return !f.isParquet || !slices.EqualFunc(f.columns, in.files[0].columns, isSameColumn) || !isHadoopPathSafe(formatSparkURL(in.store, f.Name))
	})
}

// formatSparkURL returns the URL by which Spark refers to an object. Hadoop takes the path literally, without
// percent-encoding.
func formatSparkURL(store objectstore.Store, name string) string {
	location := store.Locate(name)
	if rest, isS3 := strings.CutPrefix(location, "s3://"); isS3 {
		return "s3a://" + rest
	}
	return "file:///" + strings.TrimPrefix(filepath.ToSlash(location), "/")
}
