package store

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
)

// Writer holds the store's exclusive write lock.
type Writer struct {
	Store
	lock *flock.Flock
}

// Lock acquires the store's write lock. If another process holds it, Lock calls onWait and blocks until the lock is
// free or ctx is done.
func (s Store) Lock(ctx context.Context, onWait func()) (*Writer, error) {
	w := &Writer{s, flock.New(filepath.Join(s.Dir, "LOCK"), flock.SetPermissions(0o666))}
	err := os.MkdirAll(filepath.Join(s.Dir, generationsDir), 0o777)
	locked := false
	if err == nil {
		s.sharePermissions(filepath.Join(s.Dir, generationsDir))
		locked, err = w.lock.TryLock()
		s.sharePermissions(w.lock.Path())
	}
	if err == nil && !locked {
		onWait()
		_, err = w.lock.TryLockContext(ctx, 25*time.Millisecond)
	}
	if err != nil {
		return nil, s.wrapAccessError("write to", err)
	}
	return w, nil
}

// Unlock releases the write lock.
func (w *Writer) Unlock() { _ = w.lock.Close() } // closing the file releases the lock even if Close fails

// Publish writes contents as a new generation and makes it current. The last step is atomic: until then, readers see
// the previous generation, and a crash leaves it current.
func (w *Writer) Publish(ctx context.Context, contents Contents, now time.Time, isCompaction bool) (Generation, error) {
	current, err := w.CurrentGeneration()
	if errors.Is(err, ErrEmpty) {
		err = w.writeCurrentFile(noGeneration)
	}
	if err != nil {
		return Generation{}, wrapPublishError(err)
	}
	w.removeUnpublishedGenerations(current)

	g := Generation{Number: current.Number + 1, CreatedAt: now.UTC().Truncate(time.Second), IsCompaction: isCompaction}
	tempPath := w.generationPath(g) + tempDirSuffix
	defer os.RemoveAll(tempPath)
	err = w.writeGeneration(ctx, tempPath, contents)
	if err == nil {
		err = renameDurably(tempPath, w.generationPath(g))
	}
	if err == nil {
		err = w.writeCurrentFile(g.String())
	}
	if err != nil {
		if published, readErr := w.readCurrentFile(); readErr != nil || published != g {
			w.removeGeneration(g)
		}
		return Generation{}, wrapPublishError(err)
	}
	w.pruneGenerations(now)
	return g, nil
}

func wrapPublishError(err error) error {
	if pathError, ok := errors.AsType[*fs.PathError](err); ok && !errors.Is(err, fs.ErrPermission) {
		err = pathError.Err
	}
	return fmt.Errorf("cannot write to the store, which is unchanged: %w", err)
}

func (w *Writer) writeCurrentFile(name string) error {
	return w.writeDurably(filepath.Join(w.Dir, currentFile), []byte(name+"\n"))
}
