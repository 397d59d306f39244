// Package store keeps a catalog on disk as immutable Badger databases, called generations, and publishes each by
// atomically replacing one small file. It also keeps the append-only logs of notes, page views, events and runs that
// await compaction into a generation. docs/internals/store.md describes the format, and the write order that makes it crash-safe.
package store

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"riffle/model/flatdata"
	"riffle/model/integrity"
)

// FormatVersion changes whenever a stored array or record changes its meaning.
const FormatVersion = 1

const (
	currentFile     = "CURRENT"
	generationsDir  = "generations"
	noGeneration    = "none" // the content of CURRENT before the first import, so that a missing file always means corruption
	timestampLayout = "20060102T150405Z"
)

// ErrEmpty is returned when nothing has been imported yet.
var ErrEmpty = errors.New("the store is empty")

// Store is a directory of generations and logs. The directory is created by the first write.
type Store struct{ Dir string }

// Contents is the data of a generation. Its exported fields are stored as JSON, and its sections as arrays that are
// memory-mapped when read.
type Contents interface {
	VisitSections(flatdata.SectionVisitor)
}

// Generation identifies one published version of the store.
type Generation struct {
	Number    int       `json:"number"`
	CreatedAt time.Time `json:"created"`
	// IsCompaction marks a generation that only compacted notes or live events. Such generations never displace imports from the
	// history.
	IsCompaction bool `json:"folded,omitempty"`
}

func (g Generation) String() string {
	name := fmt.Sprintf("%06d-%s", g.Number, g.CreatedAt.UTC().Format(timestampLayout))
	if g.IsCompaction {
		name += "-folded"
	}
	return name
}

func parseGeneration(name string) (Generation, bool) {
	number, rest, _ := strings.Cut(name, "-")
	timestamp, isCompaction := strings.CutSuffix(rest, "-folded")
	g := Generation{IsCompaction: isCompaction}
	g.Number, _ = strconv.Atoi(number) // an invalid part fails the comparison below
	g.CreatedAt, _ = time.Parse(timestampLayout, timestamp)
	return g, g.String() == name
}

func (s Store) generationPath(g Generation) string {
	return filepath.Join(s.Dir, generationsDir, g.String())
}

// wrapAccessError returns the error for a failure to access the store's directory. verb is the attempted operation.
func (s Store) wrapAccessError(verb string, err error) error {
	if info, statErr := os.Stat(s.Dir); statErr == nil && !info.IsDir() {
		return fmt.Errorf("the store must be a directory, and %s is a file; to query a file, use --from", s.Dir)
	}
	return fmt.Errorf("cannot %s the store: %w", verb, err)
}

// CurrentGeneration returns the generation that readers should open, or ErrEmpty.
func (s Store) CurrentGeneration() (Generation, error) {
	listed := s.scanGenerations() // listed first, because CURRENT is created before any generation
	g, err := s.readCurrentFile()
	switch {
	case errors.Is(err, fs.ErrNotExist) && len(listed) > 0:
		return Generation{}, &integrity.CorruptionError{Section: currentFile + ", which is missing"}
	case errors.Is(err, fs.ErrNotExist):
		return Generation{}, ErrEmpty
	case err != nil:
		return Generation{}, err
	}
	// CURRENT has no checksum. A flipped bit can produce another valid name only among generations created in the same
	// second, so use the newest of those.
	if i := slices.IndexFunc(listed, func(later Generation) bool { return later.Number > g.Number && later.CreatedAt.Equal(g.CreatedAt) }); i >= 0 {
		return listed[i], nil
	}
	return g, nil
}

// readCurrentFile returns the generation that the CURRENT file names.
func (s Store) readCurrentFile() (Generation, error) {
	text, err := os.ReadFile(filepath.Join(s.Dir, currentFile))
	name := strings.TrimSuffix(string(text), "\n")
	if err != nil {
		return Generation{}, s.wrapAccessError("read", err)
	} else if name == noGeneration {
		return Generation{}, ErrEmpty
	}
	g, ok := parseGeneration(name)
	if !ok {
		return Generation{}, &integrity.CorruptionError{Section: currentFile}
	}
	return g, nil
}

// ListGenerations returns the published generations that are still retained, newest first.
func (s Store) ListGenerations() ([]Generation, error) {
	current, err := s.CurrentGeneration()
	if err != nil {
		return nil, err
	}
	all := s.scanGenerations()
	if !slices.Contains(all, current) {
		if latest, _ := s.CurrentGeneration(); latest != current { // a writer replaced and removed it meanwhile
			return s.ListGenerations()
		}
		return nil, &integrity.CorruptionError{Section: s.generationPath(current) + ", which is missing"}
	}
	return slices.DeleteFunc(all, func(g Generation) bool { return g.Number > current.Number }), nil
}

// scanGenerations returns the completely written generations, published or not, newest first.
func (s Store) scanGenerations() []Generation {
	entries, _ := os.ReadDir(filepath.Join(s.Dir, generationsDir)) // a missing directory means that there are none
	var all []Generation
	for _, entry := range entries {
		if g, ok := parseGeneration(entry.Name()); ok {
			all = append(all, g)
		}
	}
	slices.SortFunc(all, func(a, b Generation) int { return b.Number - a.Number })
	return all
}
