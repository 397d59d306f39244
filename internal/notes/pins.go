package notes

import (
	"slices"

	"riffle/internal/catalog"
	"riffle/internal/catalog/ownership"
	"riffle/model"
)

// ListPins returns the nodes that the group or user owner has pinned, in pin order.
func ListPins(c *catalog.Catalog, owner model.NodeIndex) []UserAction {
	notes := c.Graph.Notes.ListByRelatedNode(owner)
	candidates := c.Graph.FilterLinks(c.Graph.OutLinks.Row(owner), model.RelPinned)
	for _, note := range notes {
		if note.Action == model.ActionPin && note.SubjectIndex != model.NoNode {
			candidates = append(candidates, note.SubjectIndex)
		}
	}
	slices.Sort(candidates)
	var pins []UserAction
	for _, n := range slices.Compact(candidates) {
		if c.Graph.IsEdgeDeclared(owner, model.RelPinned, n) {
			pins = append(pins, UserAction{Node: n})
		}
	}
	for _, note := range notes {
		if !note.IsUndone && note.SubjectIndex != model.NoNode {
			pins = applyPinNote(pins, &note)
		}
	}
	return pins
}

// ListPinnedNodes returns the nodes of ListPins.
func ListPinnedNodes(c *catalog.Catalog, owner model.NodeIndex) []model.NodeIndex {
	return ExtractActionNodes(ListPins(c, owner))
}

// applyPinNote returns pins after note has added, removed or moved one. Other notes change nothing.
func applyPinNote(pins []UserAction, note *model.ResolvedNote) []UserAction {
	isPinNote := note.Action == model.ActionPin || note.Action == model.ActionLink && note.Rel == model.RelPinned
	if !isPinNote && note.Action != model.ActionReorder {
		return pins
	}
	index := slices.IndexFunc(pins, func(pin UserAction) bool { return pin.Node == note.SubjectIndex })
	if index < 0 && isPinNote && !note.IsRemoval {
		index, pins = len(pins), append(pins, UserAction{note.SubjectIndex, note.Author, note.CreatedAt})
	}
	if index < 0 || !note.IsRemoval && note.Position == 0 {
		return pins
	}
	pin := pins[index]
	pins = slices.Delete(pins, index, index+1)
	if note.IsRemoval {
		return pins
	}
	return slices.Insert(pins, min(note.Position-1, len(pins)), pin)
}

// ListPinOwners returns the pin lists that are offered to author: those of the author's teams, or else the author's
// own.
func ListPinOwners(c *catalog.Catalog, author catalog.Author) []model.NodeIndex {
	if !author.IsKnown {
		return nil
	} else if teams := ownership.ListTeams(c, author.Node); len(teams) > 0 {
		return teams
	}
	return []model.NodeIndex{author.Node}
}
