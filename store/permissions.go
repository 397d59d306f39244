package store

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// The permissions of the store's directory determine who shares the store. Errors from chmod are ignored: the file may
// belong to another user, and some file systems have no permissions.

// createSharedDir creates the slash-separated subdirectory of the store, with the permissions of the store's directory, and
// returns those permissions.
func (s Store) createSharedDir(subdirectory string) (fs.FileMode, error) {
	if err := os.MkdirAll(s.Dir, 0o777); err != nil {
		return 0, err
	}
	info, err := os.Stat(s.Dir)
	if err != nil {
		return 0, err
	}
	path := s.Dir
	for part := range strings.SplitSeq(subdirectory, "/") {
		path = filepath.Join(path, part)
		if err := os.Mkdir(path, 0o777); err == nil {
			_ = os.Chmod(path, info.Mode())
		} else if !errors.Is(err, fs.ErrExist) {
			return 0, err
		}
	}
	return info.Mode(), nil
}

// sharePermissions grants access to path, regardless of the umask, to the users who can write to the store's directory. If that
// directory is sticky they cannot publish, so they get read access only.
func (s Store) sharePermissions(path string) {
	storeInfo, err := os.Stat(s.Dir)
	if err != nil {
		return
	}
	writeBits := storeInfo.Mode() & 0o022
	granted := writeBits<<1 | writeBits>>1
	if storeInfo.Mode()&fs.ModeSticky == 0 {
		granted |= writeBits
	}
	if info, err := os.Lstat(path); err == nil && granted != 0 && info.IsDir() {
		_ = os.Chmod(path, info.Mode()|granted)
	} else if err == nil && granted != 0 && info.Mode().IsRegular() {
		_ = os.Chmod(path, info.Mode()|granted&0o666)
	}
}
