package report

import (
	"cmp"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
)

// tempFileSuffix ends the name of a temporary file, after the ID of the process that writes it. It is distinctive, so that
// removeAbandonedTempFiles never matches another program's file.
const tempFileSuffix = ".riffle-part"

// WriteOutput calls write with p.Out if path is "" or "-". Otherwise it writes a temporary file and renames it to path,
// so that a failure leaves the old file intact.
func (p *Printer) WriteOutput(path string, write func(io.Writer) error) error {
	if path == "" || path == "-" {
		return write(p.Out)
	}
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	tempPath, mode, isReplacement := path+"."+strconv.Itoa(os.Getpid())+tempFileSuffix, os.FileMode(0o666), false
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return writeFile(path, path, mode, false, write) // a pipe or a device cannot be replaced
	} else if err == nil {
		mode, isReplacement = info.Mode().Perm(), true
	}
	removeAbandonedTempFiles(path)
	defer os.Remove(tempPath)
	if err := writeFile(tempPath, path, mode, isReplacement, write); err != nil {
		if pathErr, ok := errors.AsType[*os.PathError](err); ok {
			pathErr.Path = path
		}
		return err
	}
	return os.Rename(tempPath, path)
}

// writeFile writes the file at path, compressed if finalPath has the extension .gz, .zst or .zstd. It returns only the
// first error, since later ones repeat it.
func writeFile(path, finalPath string, mode os.FileMode, shouldSync bool, write func(io.Writer) error) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, mode)
	if err != nil {
		return err
	}
	var compressor io.WriteCloser
	switch filepath.Ext(finalPath) {
	case ".gz":
		compressor = gzip.NewWriter(file)
	case ".zst", ".zstd":
		compressor, _ = zstd.NewWriter(file) // fails only for an invalid option
	}
	if compressor == nil {
		err = write(file)
	} else {
		err = cmp.Or(write(compressor), compressor.Close())
	}
	if err == nil && shouldSync { // otherwise a power failure after the rename could lose both files
		err = file.Sync()
	}
	return cmp.Or(err, file.Close())
}

// removeAbandonedTempFiles removes the temporary files for path that were left by processes that have exited.
func removeAbandonedTempFiles(path string) {
	entries, _ := os.ReadDir(filepath.Dir(path)) // a directory may be writable but not readable
	for _, entry := range entries {
		rest, hasPrefix := strings.CutPrefix(entry.Name(), filepath.Base(path)+".")
		pidText, hasSuffix := strings.CutSuffix(rest, tempFileSuffix)
		if pid, err := strconv.Atoi(pidText); hasPrefix && hasSuffix && err == nil && pid > 0 && hasProcessExited(pid) {
			_ = os.Remove(filepath.Join(filepath.Dir(path), entry.Name()))
		}
	}
}

func hasProcessExited(pid int) bool {
	process, err := os.FindProcess(pid)
	if err != nil { // only on Windows
		return true
	}
	defer func() { _ = process.Release() }()
	return errors.Is(process.Signal(syscall.Signal(0)), os.ErrProcessDone)
}
