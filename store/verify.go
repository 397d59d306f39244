package store

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
)

// QuarantineDir is the directory to which RollBack moves corrupt generations. It is also the extension given to corrupt
// logs.
const QuarantineDir = "damaged"

// VerifyResult is the result of verifying one generation. Err is nil if the generation is valid.
type VerifyResult struct {
	Generation
	Err error
}

// VerifyAll verifies each retained generation, newest first, reading each into a new value from newContents.
func (s Store) VerifyAll(newContents func() Contents) []VerifyResult {
	current, err := s.CurrentGeneration()
	all := s.scanGenerations()
	if i := slices.Index(all, current); err == nil && i >= 0 { // otherwise CURRENT may be corrupt, so verify every generation
		all = all[i:]
	}
	results := make([]VerifyResult, len(all))
	for i, g := range all {
		results[i] = VerifyResult{g, s.Verify(g, newContents())}
	}
	return results
}

// RollBack makes the newest valid generation in results current, or empties the store if there is none. It moves the
// corrupt generations to QuarantineDir, to be examined or deleted.
func (w *Writer) RollBack(results []VerifyResult) error {
	name := noGeneration
	for _, result := range results {
		if result.Err == nil {
			name = result.String()
			break
		}
	}
	err := w.writeCurrentFile(name)
	for _, result := range results {
		if err == nil && result.Err != nil {
			err = w.quarantineGeneration(result.Generation)
		}
	}
	return err
}

func (w *Writer) quarantineGeneration(g Generation) error {
	if _, err := w.createSharedDir(QuarantineDir); err != nil {
		return err
	}
	destination := filepath.Join(w.Dir, QuarantineDir, g.String())
	for pathExists(destination) { // generation numbers are reused after a rollback
		destination += "+"
	}
	return os.Rename(w.generationPath(g), destination)
}

// VerifyLogs returns a message for each corrupt log of page views, pending events or pending runs.
func (s Store) VerifyLogs() (problems []string) {
	report := func(path string, isValid bool, err error) {
		err = ignoreNotExist(err)
		if err != nil && !errors.Is(err, os.ErrPermission) {
			problems = append(problems, err.Error())
		} else if err == nil && !isValid {
			problems = append(problems, fmt.Sprintf("%s is damaged or truncated", path))
		}
	}
	months, _ := os.ReadDir(filepath.Join(s.Dir, viewsDir)) // a missing directory means that there are none
	for _, month := range months {
		paths, _ := listLogs(filepath.Join(s.Dir, viewsDir, month.Name())) // fails for a stray file, which holds no logs
		for _, path := range paths {
			data, err := os.ReadFile(path)
			_, isValid, versionErr := parseLog(data)
			report(path, isValid, errors.Join(err, versionErr))
		}
	}
	paths, err := listEventFiles(filepath.Join(s.Dir, eventsDir))
	report(eventsDir, true, err)
	for _, path := range paths {
		_, isValid, err := readEventFile(path)
		report(path, isValid || !pathExists(deriveAckPath(path)) && !pathExists(path), err) // a server may have just compacted it
	}
	paths, err = listLogs(filepath.Join(s.Dir, runsDir))
	report(runsDir, true, err)
	for _, path := range paths {
		_, isValid, err := readRunFile(path)
		report(path, isValid, err)
	}
	return problems
}
