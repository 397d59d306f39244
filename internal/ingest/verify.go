package ingest

import (
	"context"
	"errors"
	"fmt"

	"riffle/internal/catalog"
	"riffle/internal/sliceutil"
	"riffle/internal/textformat"
	"riffle/model/integrity"
	"riffle/store"
)

// VerifyReport is the result of Verify.
type VerifyReport struct {
	Generations       []VerifiedGeneration `json:"generations"`
	IsCorrupt         bool                 `json:"damaged"`
	NoteLogErrors     []string             `json:"notes,omitempty"`    // errors in the note logs
	RestoredNoteCount int                  `json:"restored,omitempty"` // notes that the logs had lost, and that were restored from a generation
	LogErrors         []string             `json:"logs,omitempty"`     // errors in the logs of page views, events and runs
	CurrentGeneration int                  `json:"current"`            // the generation in use afterwards; zero for none
}

// VerifiedGeneration is a generation, with the error message for its corruption, if any.
type VerifiedGeneration struct {
	catalog.Generation
	Corruption string `json:"damage,omitempty"`
}

// Verify reads every byte of every generation. It quarantines the corrupt ones, and makes the newest valid one current.
// It then checks the logs.
func (s WritableStore) Verify(ctx context.Context) (*VerifyReport, error) {
	result, err := s.verifyGenerations(ctx)
	if err != nil {
		return result, err
	}
	result.LogErrors = s.Storage().VerifyLogs()
	return result, s.Read(func(c *catalog.Catalog) error { return s.verifyNotes(c, result) })
}

// verifyNotes appends to the logs the notes that only the generation of c has, because a rollback relies on the logs.
func (s WritableStore) verifyNotes(c *catalog.Catalog, result *VerifyReport) error {
	logged := s.Storage().ReadNotes(nil)
	result.NoteLogErrors = sliceutil.SortedUnion(logged.Problems, c.LostNoteErrors)
	loggedSet := noteSet{notes: logged.Notes}
	missing := loggedSet.addMissingNotes(c.Contents.Graph.Notes.All()).notes
	if len(missing) == 0 {
		return nil
	}
	if err := s.Storage().AddNotes(missing...); err != nil {
		return fmt.Errorf("the logs have lost %s that the current generation still has: %w", textformat.FormatQuantity(len(missing), "note"), err)
	}
	result.RestoredNoteCount = len(missing)
	return nil
}

// verifyGenerations checks every generation, and rolls back if any is corrupt.
func (s WritableStore) verifyGenerations(ctx context.Context) (*VerifyReport, error) {
	result, _, err := s.checkGenerations()
	if err != nil || !result.IsCorrupt {
		return result, err
	}
	writer, err := s.Storage().Lock(ctx, func() {})
	if err != nil {
		return result, err
	}
	defer writer.Unlock()
	result, checks, err := s.checkGenerations() // repeated under the lock, because an import may have run in between
	if err != nil || !result.IsCorrupt {
		return result, err
	}
	return result, writer.RollBack(checks)
}

// checkGenerations checks every generation without modifying the store.
func (s WritableStore) checkGenerations() (*VerifyReport, []store.VerifyResult, error) {
	current, err := s.Storage().CurrentGeneration()
	_, isCorrupt := errors.AsType[*integrity.CorruptionError](err)
	if err != nil && !isCorrupt && !errors.Is(err, store.ErrEmpty) {
		return nil, nil, err
	}
	result := &VerifyReport{Generations: []VerifiedGeneration{}, IsCorrupt: isCorrupt}
	if errors.Is(err, store.ErrEmpty) {
		return result, nil, nil
	}
	checks := s.Storage().VerifyAll(func() store.Contents { return catalog.NewContents() })
	result.IsCorrupt = isCorrupt || len(checks) == 0 || checks[0].Generation != current
	for _, check := range checks {
		verified := VerifiedGeneration{Generation: check.Generation}
		if _, isCorrupt := errors.AsType[*integrity.CorruptionError](check.Err); isCorrupt {
			result.IsCorrupt, verified.Corruption = true, check.Err.Error()
		} else if check.Err != nil {
			return nil, nil, check.Err
		} else if result.CurrentGeneration == 0 {
			result.CurrentGeneration = check.Number
		}
		result.Generations = append(result.Generations, verified)
	}
	return result, checks, nil
}
