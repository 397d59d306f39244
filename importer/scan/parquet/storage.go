package parquet

import (
	"context"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/minio/minio-go/v7"
)

// File is one file of a storage.
type File struct {
	Location string // a path with slashes, or a URL
	Size     int64
	ModTime  time.Time
}

// Storage is a tree of files.
type Storage interface {
	// Root returns the location of the top directory, or of the single file.
	Root() string
	List(ctx context.Context, visit func(File)) error
	ReadAt(ctx context.Context, file File, buffer []byte, offset int64) error
}

type directoryStorage string

// NewDirectoryStorage returns a Storage for the local files under an absolute path.
func NewDirectoryStorage(path string) Storage { return directoryStorage(path) }

func (s directoryStorage) Root() string { return filepath.ToSlash(string(s)) }

func (s directoryStorage) List(ctx context.Context, visit func(File)) error {
	root := string(s)
	if info, err := os.Stat(root); err != nil {
		return err
	} else if info.IsDir() {
		root += string(filepath.Separator) // makes WalkDir follow a symbolic link
	}
	return filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
			visit(File{filepath.ToSlash(path), info.Size(), info.ModTime()})
		}
		return ctx.Err()
	})
}

func (directoryStorage) ReadAt(_ context.Context, file File, buffer []byte, offset int64) error {
	opened, err := os.Open(file.Location)
	if err != nil {
		return err
	}
	defer opened.Close()
	_, err = opened.ReadAt(buffer, offset)
	return err
}

type s3Storage struct {
	client       *minio.Client
	name, prefix string
}

// NewS3Storage returns a Storage for the S3 objects under prefix.
func NewS3Storage(client *minio.Client, name, prefix string) Storage {
	return s3Storage{client, name, prefix}
}

func (s s3Storage) objectURL(key string) string { return "s3://" + s.name + "/" + key }

func (s s3Storage) Root() string { return strings.TrimSuffix(s.objectURL(s.prefix), "/") }

func (s s3Storage) List(ctx context.Context, visit func(File)) error {
	for object := range s.client.ListObjectsIter(ctx, s.name, minio.ListObjectsOptions{Prefix: s.prefix, Recursive: true}) {
		if object.Err != nil {
			return object.Err
		}
		// The prefix "orders" also lists "orders_old".
		if location := s.objectURL(object.Key); strings.HasPrefix(location+"/", s.Root()+"/") {
			visit(File{location, object.Size, object.LastModified})
		}
	}
	return ctx.Err()
}

func (s s3Storage) ReadAt(ctx context.Context, file File, buffer []byte, offset int64) error {
	var options minio.GetObjectOptions
	if err := options.SetRange(offset, offset+int64(len(buffer))-1); err != nil {
		return err
	}
	body, _, _, err := minio.Core{Client: s.client}.GetObject(ctx, s.name, strings.TrimPrefix(file.Location, s.objectURL("")), options)
	if err != nil {
		return err
	}
	defer body.Close()
	_, err = io.ReadFull(body, buffer)
	return err
}
