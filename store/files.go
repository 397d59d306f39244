package store

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
)

// tempFileSuffix marks a file that is still being written.
const tempFileSuffix = ".new"

// writeDurably atomically replaces the file at path with data, and syncs it to disk.
func (s Store) writeDurably(path string, data []byte) error {
	tempPath := path + tempFileSuffix
	_ = os.Remove(tempPath) // a file left by a crash may belong to another user, and not be writable
	err := os.WriteFile(tempPath, data, 0o666)
	if err == nil {
		s.sharePermissions(tempPath)
		err = syncPath(tempPath, os.O_RDWR)
	}
	if err == nil {
		err = renameDurably(tempPath, path)
	}
	if err != nil {
		_ = os.Remove(tempPath)
	}
	return err
}

func renameDurably(from, to string) error {
	if err := os.Rename(from, to); err != nil {
		return err
	}
	return syncDir(filepath.Dir(to))
}

func syncDir(dir string) error {
	if runtime.GOOS == "windows" { // Windows cannot sync a directory, and it journals renames
		return nil
	}
	return syncPath(dir, os.O_RDONLY)
}

func syncPath(path string, flag int) error {
	file, err := os.OpenFile(path, flag, 0)
	if err != nil {
		return err
	}
	return errors.Join(file.Sync(), file.Close())
}

func ignoreNotExist(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

func pathExists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func listFiles(dir, suffix string) (paths []string, err error) {
	entries, err := os.ReadDir(dir)
	for _, entry := range entries {
		if strings.HasSuffix(entry.Name(), suffix) && entry.Type().IsRegular() {
			paths = append(paths, filepath.Join(dir, entry.Name()))
		}
	}
	return paths, ignoreNotExist(err)
}
