package ingestreport

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"riffle/internal/ingest"
	"riffle/internal/report"
	"riffle/internal/textformat"
)

// PrintVerification writes the state of each generation of the store.
func PrintVerification(out *report.Printer, result *ingest.VerifyReport) error {
	return out.PrintList(result, report.Table{
		Columns: []report.Column{{Title: "generation", IsNumeric: true}, {Title: "created"}, {Title: "state"}},
		Len:     len(result.Generations),
		FormatRow: func(i int) []string {
			generation := result.Generations[i]
			return []string{report.FormatNumber(generation.Number), textformat.FormatTimestamp(generation.CreatedAt), cmp.Or(generation.Corruption, "sound")}
		},
	})
}

// NewVerificationError returns an error that lists every problem in result, or nil if there is none.
func NewVerificationError(result *ingest.VerifyReport) error {
	var problems []error
	if result.IsCorrupt && result.CurrentGeneration == 0 {
		problems = append(problems, errors.New("the store was corrupt, and no generation is valid; it is empty now, so import your sources again"))
	} else if result.IsCorrupt {
		problems = append(problems, fmt.Errorf("the store was corrupt; it now uses generation %d, the newest valid one", result.CurrentGeneration))
	}
	if result.RestoredNoteCount > 0 {
		problems = append(problems, fmt.Errorf("the logs had lost %s, now written back from the current generation", textformat.FormatQuantity(result.RestoredNoteCount, "note")))
	}
	if len(result.NoteLogErrors) > 0 {
		problems = append(problems, fmt.Errorf("some notes cannot be read; the others are intact:\n  %s", strings.Join(result.NoteLogErrors, "\n  ")))
	}
	if len(result.LogErrors) > 0 {
		problems = append(problems, fmt.Errorf("some views, events or runs cannot be read; the others are intact:\n  %s", strings.Join(result.LogErrors, "\n  ")))
	}
	return errors.Join(problems...)
}
