// Package objectstore provides one interface to a local directory and a prefix on S3.
package objectstore

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"riffle/importer/connection"
)

// Store holds objects with slash-separated names. The error for a missing object matches fs.ErrNotExist.
type Store interface {
	// Get opens an object for reading.
	Get(ctx context.Context, name string) (io.ReadCloser, error)
	// ReadAt fills buffer from offset in one request, or returns an error.
	ReadAt(ctx context.Context, name string, buffer []byte, offset int64) (Object, error)
	// Put replaces an object atomically.
	Put(ctx context.Context, name string, content io.Reader, size int64) error
	// List returns the objects at any depth under directory, in unspecified order. A missing directory has none.
	List(ctx context.Context, directory string) ([]Object, error)
	// Remove deletes an object, and any parent directories that become empty.
	Remove(ctx context.Context, name string) error
	// Locate returns an object's path or URL, without secrets. For the empty name it returns the store's own.
	Locate(name string) string
}

// Object describes one object.
type Object struct {
	Name    string
	Size    int64
	Version string // changes when the content changes
}

// IsS3 reports whether a location is on S3.
func IsS3(location string) bool {
	scheme, _, isURL := strings.Cut(strings.ToLower(location), "://")
	return isURL && (scheme == "s3" || scheme == "s3a" || scheme == "s3n")
}

// Open returns the store at a directory path, a file:// URL or an s3:// URL. It makes no request.
func Open(location string, getenv func(string) string) (Store, error) {
	if getenv == nil {
		getenv = os.Getenv
	}
	scheme, _, isURL := strings.Cut(location, "://")
	switch {
	case location == "":
		return nil, errors.New("a lake needs a directory or an s3:// URL")
	case !isURL || strings.ContainsAny(scheme, `/\`):
		return newDirectory(location)
	case !IsS3(location) && !strings.EqualFold(scheme, "file"):
		return nil, fmt.Errorf("%s:// is neither a directory nor s3://; mount it, and specify the directory", scheme)
	}
	address, err := connection.Connection{URL: location}.ParseAddress(getenv)
	if err != nil {
		return nil, err
	}
	if address.Kind == connection.Directory {
		return newDirectory(address.Path())
	}
	return newBucket(address), nil
}

// ReadAll returns the content of an object.
func ReadAll(ctx context.Context, store Store, name string) ([]byte, error) {
	r, err := store.Get(ctx, name)
	if err != nil {
		return nil, err
	}
	defer r.Close()
	data, err := io.ReadAll(r)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", store.Locate(name), err)
	}
	return data, nil
}

// PutFile uploads the local file at path as the object name.
func PutFile(ctx context.Context, store Store, name, path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	return store.Put(ctx, name, file, info.Size())
}

// NewReaderAt adapts an object to io.NewReaderAt, for libraries that take no context.
func NewReaderAt(ctx context.Context, store Store, object Object) io.ReaderAt {
	return io.NewSectionReader(readerAtFunc(func(buffer []byte, offset int64) (int, error) {
		if len(buffer) == 0 {
			return 0, nil
		}
		if _, err := store.ReadAt(ctx, object.Name, buffer, offset); err != nil {
			return 0, err
		}
		return len(buffer), nil
	}), 0, object.Size)
}

type readerAtFunc func([]byte, int64) (int, error)

func (read readerAtFunc) ReadAt(buffer []byte, offset int64) (int, error) {
	return read(buffer, offset)
}

var errTruncated = errors.New("unexpected end of data: the file or the response is truncated")
