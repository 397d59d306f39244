package catalog

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"riffle/importer"
	"riffle/model/integrity"
	"riffle/store"
)

// Generation identifies one published version of a store.
type Generation = store.Generation

// Store opens the catalogs in a store directory.
type Store struct {
	Dir string

	Now func() time.Time
}

// Storage returns the underlying storage.
func (s Store) Storage() store.Store { return store.Store{Dir: s.Dir} }

// Open opens the current generation. A store with none gives an empty catalog.
func (s Store) Open() (*Catalog, error) {
	contents := NewContents()
	reader, err := s.Storage().OpenCurrent(contents)
	var c *Catalog
	if errors.Is(err, store.ErrEmpty) {
		c, err = newEmptyCatalog(s.Now())
	} else if err == nil {
		c = newCatalog(contents, reader)
	}
	if err != nil {
		return nil, err
	}
	return c.AttachJournal(s.Storage())
}

// OpenGeneration opens g, which is one of the results of ListGenerations. The catalog accepts no notes.
func (s Store) OpenGeneration(g Generation) (*Catalog, error) {
	contents := NewContents()
	reader, err := s.Storage().Open(g, contents)
	if err != nil {
		return nil, err
	}
	return newCatalog(contents, reader), nil
}

// OpenNewer returns the store's catalog if it has a generation or notes that current lacks, and otherwise nil.
func (s Store) OpenNewer(current *Catalog) (*Catalog, error) {
	isModified := current.reader != nil && current.reader.DetectModification()
	if generation, err := s.Storage().CurrentGeneration(); !isModified && (errors.Is(err, store.ErrEmpty) || err == nil && generation == current.Generation()) {
		return current.WithNewNotes(), nil
	}
	return s.Open()
}

// ListGenerations returns the retained generations, newest first.
func (s Store) ListGenerations() ([]Generation, error) {
	generations, err := s.Storage().ListGenerations()
	if errors.Is(err, store.ErrEmpty) {
		return nil, nil
	}
	return generations, err
}

// OpenAt opens an earlier generation. version is a generation number, a time, or a date, which means the end of that
// day. If every retained generation was created later, OpenAt returns the newest whose source data is from that time or
// earlier.
func (s Store) OpenAt(version string) (*Catalog, error) {
	history, err := s.ListGenerations()
	if err != nil {
		return nil, err
	}
	if number, err := strconv.Atoi(version); err == nil && len(version) < len("20060102") {
		if i := slices.IndexFunc(history, func(g Generation) bool { return g.Number == number }); i >= 0 {
			return s.OpenGeneration(history[i])
		}
		return nil, newNoGenerationError("numbered "+version, history)
	}
	cutoff, err := importer.ParseTime(version)
	if err != nil {
		return nil, &RequestError{err.Error()}
	}
	if hour, minute, second := cutoff.Clock(); hour+minute+second == 0 && !strings.Contains(version, ":") { // a date without a time, in any format
		cutoff = time.Date(cutoff.Year(), cutoff.Month(), cutoff.Day()+1, 0, 0, 0, -1, s.Now().Location())
	}
	if i := slices.IndexFunc(history, func(g Generation) bool { return !g.CreatedAt.After(cutoff) }); i >= 0 {
		return s.OpenGeneration(history[i])
	}
	for _, g := range history {
		c, err := s.OpenGeneration(g)
		if err != nil {
			return nil, err
		}
		if _, newest := c.ComputeSnapshotTimeRange(); !newest.After(cutoff) {
			return c, nil
		}
		if err := c.Close(); err != nil {
			return nil, err
		}
	}
	return nil, newNoGenerationError("from "+version+" or before", history)
}

func newNoGenerationError(criterion string, history []Generation) error {
	detail := "the store is empty"
	if len(history) > 0 {
		oldest := history[len(history)-1]
		detail = fmt.Sprintf("the oldest retained is %d, created %s", oldest.Number, oldest.CreatedAt.Format(time.RFC3339))
	}
	return &RequestError{fmt.Sprintf("no generation %s; %s", criterion, detail)}
}

// Read opens the current catalog, calls use with it, and closes it. A corruption panic in any of these is returned as
// an error.
func (s Store) Read(use func(*Catalog) error) error {
	return integrity.RunGuarded(func() error {
		c, err := s.Open()
		if err != nil {
			return err
		}
		defer c.Close()
		return use(c)
	})
}

// FindLastImports returns the generations of the previous import and of the latest.
func (s Store) FindLastImports() (previous, latest Generation, err error) {
	history, err := s.ListGenerations()
	if err != nil {
		return previous, latest, err
	}
	imports := slices.DeleteFunc(history, func(g Generation) bool { return g.IsCompaction })
	if len(imports) < 2 {
		return previous, latest, &RequestError{"the store has no earlier import to compare with; import again, or name two files"}
	}
	return imports[1], imports[0], nil
}
