package objectstore

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strconv"
)

// Directory is a store in the local file system, identified by its absolute path.
type Directory string

func newDirectory(path string) (Store, error) {
	path, err := filepath.Abs(path)
	return Directory(path), err
}

// Locate implements Store.
func (d Directory) Locate(name string) string {
	return filepath.Join(string(d), filepath.FromSlash(name))
}

// Get implements Store.
func (d Directory) Get(_ context.Context, name string) (io.ReadCloser, error) {
	return os.Open(d.Locate(name))
}

// ReadAt implements Store.
func (d Directory) ReadAt(ctx context.Context, name string, buffer []byte, offset int64) (Object, error) {
	file, err := os.Open(d.Locate(name))
	if err != nil {
		return Object{}, err
	}
	defer file.Close()
	_, err = file.ReadAt(buffer, offset)
	if errors.Is(err, io.EOF) {
		return Object{}, fmt.Errorf("%s: %w", file.Name(), errTruncated)
	} else if err != nil {
		return Object{}, err
	}
	info, err := file.Stat()
	if err != nil {
		return Object{}, err
	}
	return Object{name, info.Size(), strconv.FormatInt(info.ModTime().UnixNano(), 36)}, ctx.Err()
}

// Put implements Store.
func (d Directory) Put(_ context.Context, name string, content io.Reader, _ int64) error {
	target := d.Locate(name)
	if err := os.MkdirAll(filepath.Dir(target), 0o777); err != nil {
		return err
	}
	file, err := os.Create(target + "." + rand.Text() + ".tmp") // unlike CreateTemp, this follows the umask
	if err != nil {
		return err
	}
	_, err = io.Copy(file, content)
	err = errors.Join(err, file.Sync(), file.Close())
	if err == nil {
		err = os.Rename(file.Name(), target)
	}
	if err != nil {
		return errors.Join(err, os.Remove(file.Name()))
	}
	return nil
}

// List implements Store.
func (d Directory) List(ctx context.Context, directory string) (objects []Object, err error) {
	root := d.Locate(directory)
	err = fs.WalkDir(os.DirFS(root), ".", func(name string, entry fs.DirEntry, err error) error {
		if errors.Is(err, fs.ErrNotExist) {
			return nil
		} else if err != nil || entry.IsDir() {
			return errors.Join(err, ctx.Err())
		}
		name = path.Join(directory, name)
		info, err := os.Stat(d.Locate(name))
		if err == nil {
			objects = append(objects, Object{Name: name, Size: info.Size()})
		}
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("%s: %w", root, err)
	}
	return objects, nil
}

// Remove implements Store.
func (d Directory) Remove(_ context.Context, name string) error {
	if err := os.Remove(d.Locate(name)); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	for directory := path.Dir(name); directory != "." && removeIfEmpty(d.Locate(directory)); {
		directory = path.Dir(directory)
	}
	return nil
}

// removeIfEmpty removes directory if it is empty and not a symbolic link.
func removeIfEmpty(directory string) (removed bool) {
	info, err := os.Lstat(directory)
	return err == nil && info.IsDir() && os.Remove(directory) == nil
}
