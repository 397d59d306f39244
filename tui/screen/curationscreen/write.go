package curationscreen

import (
	"riffle/internal/notes"
	"riffle/internal/report"
	"riffle/internal/textformat"
	"riffle/tui/screen"
)

// WriteNotes writes edits, switches to the catalog that includes them, and shows status, or a generated summary if
// status is empty. On failure it shows a warning and returns false. Node indexes do not change.
func WriteNotes(host screen.Host, status string, edits ...notes.Edit) bool {
	written, err := notes.Write(host.Catalog(), host.CurrentUser(), host.Now(), edits...)
	if err != nil {
		host.ShowWarning("Not saved: %v", err)
		return false
	}
	host.SetCatalog(written.Catalog)
	if rows := report.NewNoteRows(host.Catalog(), written.Notes); status == "" && len(rows) == 1 {
		status = rows[0].SubjectName + ": " + rows[0].ActionText + "."
	} else if status == "" {
		status = "Wrote " + textformat.FormatQuantity(len(rows), "note") + "."
	}
	if !host.Catalog().PersistsNotes() {
		status = "Until you quit: " + status
	}
	host.ShowStatus("%s", status)
	return true
}
