package httpserver

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"

	"riffle/internal/catalog"
	"riffle/internal/notes"
	"riffle/model"
)

// noteRequest is the body of POST /notes: a notes.Edit whose nodes are given as REFs.
type noteRequest struct {
	Action     model.Action `json:"action"`
	Ref        string       `json:"ref"`
	Text       string       `json:"text"`
	RelatedRef string       `json:"other"`
	Rel        model.Rel    `json:"rel"`
	IsRemoval  bool         `json:"off"`
}

// validate rejects an unknown action, and any field that the action would silently ignore.
func (n noteRequest) validate() error {
	actions := []model.Action{
		model.ActionDescribe, model.ActionComment, model.ActionTag, model.ActionCertify, model.ActionDeprecate, model.ActionFavorite, model.ActionFollow, model.ActionPin, model.ActionSetOwner, model.ActionLink,
	}
	actionsWithRelatedNode := []model.Action{model.ActionDeprecate, model.ActionPin, model.ActionSetOwner, model.ActionLink}
	switch {
	case !slices.Contains(actions, n.Action) || n.Ref == "":
		return statusErrorf(http.StatusBadRequest, `a note needs a "ref", and an "action" that is one of %v`, actions)
	case n.IsRemoval && n.Action == model.ActionComment:
		return statusErrorf(http.StatusBadRequest, `"off" cannot remove a comment; riffle undo can`)
	case n.RelatedRef != "" && !slices.Contains(actionsWithRelatedNode, n.Action):
		return statusErrorf(http.StatusBadRequest, `"other" is valid only with the actions %v`, actionsWithRelatedNode)
	case n.Rel != "" && n.Action != model.ActionLink:
		return statusErrorf(http.StatusBadRequest, `"rel" is valid only with the action %s`, model.ActionLink)
	}
	return nil
}

func (n noteRequest) resolveEdit(c *catalog.Catalog) (edit notes.Edit, err error) {
	if err := n.validate(); err != nil {
		return edit, err
	}
	edit = notes.Edit{Action: n.Action, IsRemoval: n.IsRemoval, Text: n.Text, Rel: n.Rel}
	if n.Action == model.ActionLink {
		edit.Rel = cmp.Or(n.Rel, model.RelFeeds)
	}
	edit.Ref, err = c.Resolve(n.Ref)
	if err != nil || n.RelatedRef == "" {
		return edit, err
	}
	related, err := c.Resolve(n.RelatedRef)
	edit.RelatedNode = &related.Node
	return edit, err
}

// decodeNote parses body, which must hold exactly one note. Field names are matched case-insensitively.
func decodeNote(body []byte) (n noteRequest, err error) {
	decoder := json.NewDecoder(bytes.NewReader(body))
	decoder.DisallowUnknownFields()
	err = decoder.Decode(&n)
	if typeErr, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return n, statusErrorf(http.StatusBadRequest, "invalid note: %s", describeTypeError(typeErr))
	}
	switch {
	case errors.Is(err, io.EOF):
		return n, statusErrorf(http.StatusBadRequest, "invalid note: the body is empty")
	case err != nil:
		return n, statusErrorf(http.StatusBadRequest, "invalid note: %s", strings.TrimPrefix(err.Error(), "json: "))
	case decoder.InputOffset() < int64(len(body)):
		return n, statusErrorf(http.StatusBadRequest, "send one note at a time")
	}
	return n, nil
}

// describeTypeError restates err in terms of JSON types, because its own message names Go types.
func describeTypeError(err *json.UnmarshalTypeError) string {
	if err.Field == "" {
		return "the body must be a JSON object, got " + err.Value
	}
	return fmt.Sprintf("%q must be a %s, got %s", err.Field, describeType(err.Type, nil)["type"], err.Value)
}

func (h *apiHandler) writeNote(r *apiRequest) error {
	body, err := r.readBody(h.uploadSemaphore)
	if err != nil {
		return err
	}
	note, err := decodeNote(body)
	if err != nil {
		return err
	}
	edit, err := note.resolveEdit(r.openCatalog())
	if err != nil {
		return err
	}
	result, err := notes.Write(r.cachedCatalog, r.cachedCatalog.ResolveAuthor(r.user), h.Now(), edit)
	if err != nil {
		return err
	}
	updatedCatalog := result.Catalog
	defer updatedCatalog.Close()
	h.Logger.Info("note written", "user", r.user, "action", edit.Action, "node", updatedCatalog.FormatRef(edit.Ref))
	_ = h.LiveCatalog.Refresh() // so that the next request sees the note; the server's poll of the store logs any failure
	return writeJSON(r, updatedCatalog.BuildSummary(edit.Ref.Node))
}
