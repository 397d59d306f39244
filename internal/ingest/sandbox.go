package ingest

import (
	"context"
	"errors"
	"sync"

	"riffle/importer/format/jobfile"
	"riffle/internal/catalog"
	"riffle/store"
)

// Sandbox is a catalog in memory whose jobs and runs persist in a store that holds nothing else. The demo uses it.
type Sandbox struct {
	jobStore WritableStore

	mutex          sync.Mutex
	currentCatalog *catalog.Catalog
	jobGeneration  catalog.Generation // the generation of jobStore that current includes
}

// NewSandbox takes ownership of c, which is a catalog in memory. The directory of jobStore need not exist.
func NewSandbox(c *catalog.Catalog, jobStore WritableStore) *Sandbox {
	return &Sandbox{jobStore: jobStore, currentCatalog: c}
}

// Open returns the catalog with the current jobs and runs, including those that other processes recorded.
func (s *Sandbox) Open() (*catalog.Catalog, error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if err := s.refreshCatalog(); err != nil {
		return nil, err
	}
	return s.currentCatalog.Retain(), nil
}

// OpenNewer returns the sandbox's catalog if it has jobs, runs or notes that current lacks, and otherwise nil.
func (s *Sandbox) OpenNewer(current *catalog.Catalog) (*catalog.Catalog, error) {
	c, err := s.Open()
	if err != nil || !c.SharesGeneration(current) {
		return c, err
	}
	return current.WithNewNotes(), c.Close()
}

func (s *Sandbox) refreshCatalog() error {
	if next := s.currentCatalog.WithNewNotes(); next != nil {
		s.currentCatalog = next
	}
	generation, err := s.jobStore.Storage().CurrentGeneration()
	if errors.Is(err, store.ErrEmpty) || err == nil && generation == s.jobGeneration {
		return nil
	}
	return s.jobStore.Read(s.rebuildCatalog)
}

// rebuildCatalog rebuilds the current catalog with the jobs and runs of stored.
func (s *Sandbox) rebuildCatalog(stored *catalog.Catalog) error {
	states, err := ReadJobStates(stored.Graph.Sources)
	if err != nil {
		return err
	}
	sources, now := s.currentCatalog.ListImportedSources(), s.jobStore.Now()
	for name, state := range states { // rebuild each source against the tables that its jobs read
		source, err := state.BuildSource(name, sources)
		if err != nil {
			return err
		}
		source.ImportedAt = now.UTC()
		sources = withSource(sources, source)
	}
	contents, err := buildContents(sources, collectNotes(s.currentCatalog), s.jobStore.Settings, now, func(Stage) {})
	if err != nil {
		return err
	}
	next, err := catalog.NewInMemory(contents).AttachJournal(s.currentCatalog.Journal)
	if err == nil {
		s.currentCatalog, s.jobGeneration = next, stored.Generation()
	}
	return err
}

// RecordRun implements JobStore.
func (s *Sandbox) RecordRun(records ...jobfile.RunRecord) error {
	return s.jobStore.RecordRun(records...)
}

// CompactJobs implements JobStore.
func (s *Sandbox) CompactJobs(ctx context.Context, jobs ...jobfile.ResolvedJob) error {
	return s.jobStore.CompactJobs(ctx, jobs...)
}

// EnsureJobsDir implements JobStore.
func (s *Sandbox) EnsureJobsDir() (string, error) { return s.jobStore.EnsureJobsDir() }
