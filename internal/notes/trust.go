package notes

import (
	"slices"

	"riffle/internal/catalog"
	"riffle/model"
)

// FindTrustNote returns the note that currently certifies or deprecates n.
func FindTrustNote(c *catalog.Catalog, n model.NodeIndex) (model.ResolvedNote, bool) {
	flags := c.Graph.Flags.At(n)
	if !flags.HasAny(model.FlagCertified | model.FlagDeprecated) {
		return model.ResolvedNote{}, false
	}
	for _, note := range slices.Backward(c.Graph.Notes.ListBySubject(n)) {
		if !note.IsUndone && (note.Action == model.ActionCertify && flags.HasAny(model.FlagCertified) || note.Action == model.ActionDeprecate && flags.HasAny(model.FlagDeprecated)) {
			return note, !note.IsRemoval
		}
	}
	return model.ResolvedNote{}, false
}

// FindSuccessor returns the replacement for the deprecated node n, if a note names one.
func FindSuccessor(c *catalog.Catalog, n model.NodeIndex) (model.NodeIndex, bool) {
	if note, found := FindTrustNote(c, n); found && note.Action == model.ActionDeprecate {
		return note.RelatedIndex, note.RelatedIndex != model.NoNode
	}
	return model.NoNode, false
}
