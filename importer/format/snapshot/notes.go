package snapshot

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"time"

	"riffle/model"
	"riffle/model/redact"
)

type noteRecord struct {
	Type string `json:"type"`
	*model.Note
}

func (r *recordReader) readNote(line []byte) error {
	var note model.Note
	if err := json.Unmarshal(line, &note); err != nil {
		return err
	}
	if note.Action != model.ActionView { // a view keeps the viewer's time zone, which determines its day
		note.CreatedAt = note.CreatedAt.UTC().Truncate(time.Microsecond)
	}
	note.Text = redact.URLs(note.Text)
	if note.ID == "" { // derive the ID from the content, so that a second import adds no duplicate
		text, _ := json.Marshal(note) // it has just been read from JSON
		sum := sha256.Sum256(text)
		note.ID = hex.EncodeToString(sum[:8])
	}
	r.notes = append(r.notes, note)
	return note.Validate()
}
