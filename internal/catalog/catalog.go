package catalog

import (
	"sync"
	"sync/atomic"
	"time"
	"uuid"

	"riffle/importer/merge"
	"riffle/model"
	"riffle/rank"
	"riffle/rank/search"
	"riffle/store"
)

// NewInMemory returns a catalog of contents that keeps its notes in memory.
func NewInMemory(contents *StoreContents) *Catalog {
	c := newCatalog(contents, nil)
	c.Journal = new(memoryJournal)
	return c
}

// NewPartial returns a catalog of g, which is the loaded part of backend's graph.
func NewPartial(g *model.Graph, backend Backend) *Catalog {
	c := newCatalog(&StoreContents{Graph: g, Index: new(search.Index)}, nil)
	c.Backend = backend
	return c
}

func newEmptyCatalog(now time.Time) (*Catalog, error) {
	g, err := merge.BuildGraph(nil, merge.Settings{}, now)
	if err != nil {
		return nil, err
	}
	g = g.WithNotes(nil).CompactNotes()
	rank.ApplyPageRank(g)
	return NewInMemory(&StoreContents{Graph: g, Index: search.BuildIndex(g)}), nil
}

// Retain adds a reference to c and returns c. Each call needs a matching Close.
func (c *Catalog) Retain() *Catalog {
	c.extraRefCount.Add(1)
	return c
}

// SharesGeneration reports whether c and other differ only in their notes.
func (c *Catalog) SharesGeneration(other *Catalog) bool {
	return c.generationState == other.generationState
}

// Catalog is an immutable graph that is open for queries: one generation, with the notes written since it was
// published.
type Catalog struct {
	Graph   *model.Graph // read-only
	Backend Backend
	*generationState

	NoteLog        store.LogReadResult // the notes that were written after the generation
	LostNoteErrors []string            // an error message for each log that lacks an acknowledged note

	searchIndex     *search.Index
	extraRefCount   atomic.Int32 // references besides the first; negative once all are closed
	reachableCounts sync.Map     // reachabilityKey to int
}

// generationState is the state shared by all catalogs of one generation, which differ only in their notes.
type generationState struct {
	Contents       *StoreContents
	Journal        Journal // nil for an earlier generation or a lake, which accept no notes
	HasRemoteUsers bool    // its users are remote, and must not see local file paths

	reader         *store.Reader // nil for a catalog that is only in memory
	catalogCount   atomic.Int32
	nodesByUUID    func() map[uuid.UUID]model.NodeIndex
	usersByAccount sync.Map // login or email to the []model.NodeIndex of the matching users
}

func newCatalog(contents *StoreContents, reader *store.Reader) *Catalog {
	c := &Catalog{
		Graph: contents.Graph, searchIndex: contents.Index, NoteLog: store.LogReadResult{Offsets: contents.LogOffsets},
		generationState: &generationState{Contents: contents, reader: reader},
	}
	c.Backend, c.nodesByUUID = fullGraphBackend{c}, sync.OnceValue(c.buildUUIDIndex)
	c.catalogCount.Add(1)
	return c
}

// Close releases one reference, and closes the generation's files with the last. The caller must not use c afterwards.
func (c *Catalog) Close() error {
	if c.extraRefCount.Add(-1) != -1 || c.catalogCount.Add(-1) > 0 || c.reader == nil {
		return nil
	}
	return c.reader.Close()
}

// Generation returns the stored generation that c was opened from. Its number is zero for a catalog in memory.
func (c *Catalog) Generation() Generation {
	if c.reader == nil {
		return Generation{}
	}
	return c.reader.Generation
}

// Len returns the number of nodes.
func (c *Catalog) Len() int { return c.Graph.Len() }

// EdgeCount returns the number of distinct edges.
func (c *Catalog) EdgeCount() int { return c.Graph.EdgeCount() }

// HasUsage reports whether any source has usage data.
func (c *Catalog) HasUsage() bool { return len(c.Graph.Coverage) > 0 }

// ComputeSnapshotTimeRange returns the oldest and the newest snapshot time among the imported sources.
func (c *Catalog) ComputeSnapshotTimeRange() (oldest, newest time.Time) {
	for _, source := range c.ListImportedSources() {
		snapshotTime := source.AsOf()
		if oldest.IsZero() || snapshotTime.Before(oldest) {
			oldest = snapshotTime
		}
		if snapshotTime.After(newest) {
			newest = snapshotTime
		}
	}
	return oldest, newest
}
