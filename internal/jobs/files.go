package jobs

import (
	"errors"
	"os"
	"path/filepath"
)

func toAbsolutePath(path string) string {
	if abs, err := filepath.Abs(path); err == nil && path != "" {
		return abs
	}
	return path
}

func resolvePath(path string) string {
	if target, err := filepath.EvalSymlinks(path); err == nil && path != "" {
		path = target
	}
	return toAbsolutePath(path)
}

// writeFileAtomically replaces path by renaming a temporary file, because a scheduler may read it at any time.
func writeFileAtomically(path string, text []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	path = resolvePath(path)
	tempPath := filepath.Join(filepath.Dir(path), "."+filepath.Base(path)+".new")
	err := os.WriteFile(tempPath, text, 0o666)
	if err == nil {
		err = os.Rename(tempPath, path)
	}
	if err != nil {
		return errors.Join(err, os.RemoveAll(tempPath))
	}
	return nil
}
