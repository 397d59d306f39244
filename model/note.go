package model

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
)

// Action is what a note does. A note with an action unknown to this version is preserved and has no effect.
type Action string

// The actions.
const (
	ActionDescribe  Action = "describe" // Text is the description
	ActionComment   Action = "comment"
	ActionTag       Action = "tag" // Text is the tag
	ActionCertify   Action = "certify"
	ActionDeprecate Action = "deprecate" // RelatedNode is the successor, if any
	ActionFavorite  Action = "favorite"
	ActionFollow    Action = "follow"
	ActionPin       Action = "pin"     // RelatedNode is the team
	ActionReorder   Action = "reorder" // moves one of RelatedNode's pins to Position
	ActionSetOwner  Action = "own"     // RelatedNode is the sole owner
	ActionLink      Action = "link"    // adds or hides the edge from RelatedNode to Node with relation Rel
	ActionUndo      Action = "undo"    // Text is the ID of the note to undo
	ActionView      Action = "view"
)

// MaxNoteTextBytes is the maximum length of a note's Text.
const MaxNoteTextBytes = 1 << 20

// Note is one user action, such as a comment or a tag. It refers to nodes by ID, so it stays valid across imports.
type Note struct {
	ID          string    `json:"id"`
	CreatedAt   time.Time `json:"at"`
	Author      ID        `json:"author"`
	Action      Action    `json:"action"`
	IsRemoval   bool      `json:"off,omitempty"` // the note reverses its action, such as by removing a tag
	Node        ID        `json:"node"`
	Column      string    `json:"column,omitempty"`
	RelatedNode ID        `json:"other,omitempty"`
	Rel         Rel       `json:"rel,omitempty"`
	Text        string    `json:"text,omitempty"`
	Position    int       `json:"place,omitempty"` // starts at 1
	// CreatesRelatedNode means that RelatedNode is a user or group that no source has, and that the note creates its node.
	CreatesRelatedNode bool `json:"introduces,omitempty"`

	// Alternative IDs, which resolve the nodes after the source of the primary ID has been removed.
	NodeIDs        []ID `json:"node_ids,omitempty"`
	RelatedNodeIDs []ID `json:"other_ids,omitempty"`
}

// Validate returns an error if a field that the note's action requires is missing or invalid.
func (n *Note) Validate() error {
	switch {
	case n.ID == "" || n.Action == "" || n.CreatedAt.IsZero():
		return errors.New(`a note needs an "id", an "action" and a time "at"`)
	case !n.Author.IsValid() || !n.Node.IsValid():
		return errors.New(`a note needs an "author" and a "node", each an id such as user:ada`)
	case len(n.Text) > MaxNoteTextBytes:
		return fmt.Errorf("the note's text has %d bytes; the limit is %d", len(n.Text), MaxNoteTextBytes)
	case n.Text == "" && (n.Action == ActionComment || n.Action == ActionTag || n.Action == ActionUndo || n.Action == ActionDescribe && !n.IsRemoval):
		return errors.New("the text is empty")
	case n.CreatesRelatedNode && n.RelatedNode.Kind() != KindUser && n.RelatedNode.Kind() != KindGroup:
		return fmt.Errorf(`a note with "introduces" needs an "other" of kind user or group, got %q`, n.RelatedNode)
	case !n.RelatedNode.IsValid() && (n.Action == ActionPin || n.Action == ActionReorder || n.Action == ActionLink || n.Action == ActionSetOwner && !n.IsRemoval):
		return fmt.Errorf(`a note with action %q needs an "other" node`, n.Action)
	case n.Action == ActionLink && (n.Rel == "" || n.Rel == RelConsumed):
		return errors.New(`a link needs a relation other than "consumed"`)
	case n.Position < 0 || n.Action == ActionReorder && n.Position == 0:
		return fmt.Errorf("pin position must be at least 1, got %d", n.Position)
	}
	return nil
}

// editsFields reports whether the note changes the description or tags of its node.
func (n *Note) editsFields() bool {
	return n.Action == ActionDescribe || n.Action == ActionTag || n.Action == ActionCertify || n.Action == ActionDeprecate
}

// FindColumn returns the index of the column called name, or -1. An exact match is preferred to one that ignores case.
func FindColumn(columns []Column, name string) int {
	if i := slices.IndexFunc(columns, func(c Column) bool { return c.Name == name }); i >= 0 {
		return i
	}
	return slices.IndexFunc(columns, func(c Column) bool { return strings.EqualFold(c.Name, name) })
}

// applyEdits applies notes, oldest first, to the fields that the node's sources declare.
func (n *Node) applyEdits(notes []ResolvedNote) {
	declared := map[*string]string{}
	for _, note := range notes {
		description, tags := &n.Description, &n.Tags
		if note.IsUndone {
			continue
		}
		if note.Column != "" {
			i := FindColumn(n.Columns, note.Column)
			if i < 0 {
				continue
			}
			description, tags = &n.Columns[i].Description, &n.Columns[i].Tags
		}
		switch note.Action {
		case ActionDescribe:
			if _, isSaved := declared[description]; !isSaved {
				declared[description] = *description
			}
			*description = note.Text
			if note.IsRemoval {
				*description = declared[description]
			}
		case ActionTag:
			setTag(tags, note.Text, !note.IsRemoval)
		case ActionCertify, ActionDeprecate:
			tag, opposite := TagCertified, TagDeprecated
			if note.Action == ActionDeprecate {
				tag, opposite = opposite, tag
			}
			setTag(tags, tag, !note.IsRemoval)
			if !note.IsRemoval {
				setTag(tags, opposite, false)
			}
		}
	}
}

func setTag(tags *[]string, tag string, isPresent bool) {
	isSameTag := func(other string) bool { return strings.EqualFold(other, tag) }
	if !isPresent {
		*tags = slices.DeleteFunc(*tags, isSameTag)
	} else if !slices.ContainsFunc(*tags, isSameTag) {
		*tags = append(*tags, tag)
	}
}

func (e *recordEncoder) writeNote(n *Note) {
	e.writeTime(n.CreatedAt)
	for _, text := range []string{n.ID, string(n.Author), string(n.Action), string(n.Node), n.Column, string(n.RelatedNode), string(n.Rel), n.Text} {
		e.writeString(text)
	}
	e.writeBool(n.IsRemoval)
	e.writeBool(n.CreatesRelatedNode)
	e.writeUvarint(uint64(n.Position))
	writeStrings(e, n.NodeIDs)
	writeStrings(e, n.RelatedNodeIDs)
}

func (d *recordDecoder) readNote() Note {
	return Note{
		CreatedAt: d.readTime(), ID: d.readString(), Author: ID(d.readString()), Action: Action(d.readString()),
		Node: ID(d.readString()), Column: d.readString(),
		RelatedNode: ID(d.readString()), Rel: Rel(d.readString()), Text: d.readString(),
		IsRemoval: d.readUvarint() == 1, CreatesRelatedNode: d.readUvarint() == 1, Position: int(d.readUvarint()),
		NodeIDs: readStrings[ID](d, nil), RelatedNodeIDs: readStrings[ID](d, nil),
	}
}

// QueryViewText is the Text of an ActionView note that records a query of a table's rows.
const QueryViewText = "query"
