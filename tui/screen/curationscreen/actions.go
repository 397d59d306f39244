package curationscreen

import (
	"slices"
	"strings"

	"riffle/internal/catalog"
	"riffle/internal/notes"
	"riffle/internal/report"
	"riffle/internal/textformat"
	"riffle/model"
	"riffle/tui/keymap"
	"riffle/tui/screen"
	"riffle/tui/screen/queryscreen"
)

// NewNodeBindings returns the bindings of the selected node that write notes.
func NewNodeBindings(host screen.Host, ref catalog.Ref) []keymap.Binding {
	return []keymap.Binding{
		{Keys: "a", Help: "actions: comment, tag, certify, pin, undo and more", ShortHelp: "actions menu", FooterText: "actions", IsSecondary: true, Run: func() { openMenu(host) }},
		{Keys: "e", Help: "edit its description", ShortHelp: "describe", Run: func() { editDescription(host, ref) }},
		{Keys: "F", Help: "favourite, or no longer", ShortHelp: "favourite", Run: func() { toggleAction(host, model.ActionFavorite, deduplicateNodeRefs(host.ListTargetRefs())) }},
	}
}

func describeTargets(host screen.Host, refs []catalog.Ref) string {
	if len(refs) == 1 {
		return host.Catalog().FormatRef(refs[0])
	}
	return textformat.FormatQuantity(len(refs), "marked node")
}

// deduplicateNodeRefs returns refs without their columns and without duplicates.
func deduplicateNodeRefs(refs []catalog.Ref) (nodes []catalog.Ref) {
	for _, ref := range refs {
		ref.Column = ""
		if !slices.Contains(nodes, ref) {
			nodes = append(nodes, ref)
		}
	}
	return nodes
}

// writeForEach writes each of edits for each of refs, and reports whether that succeeded.
func writeForEach(host screen.Host, refs []catalog.Ref, edits ...notes.Edit) bool {
	var allEdits []notes.Edit
	for _, ref := range refs {
		for _, edit := range edits {
			edit.Ref = ref
			allEdits = append(allEdits, edit)
		}
	}
	return WriteNotes(host, "", allEdits...)
}

// isActiveOnAll reports whether action is in effect on all of nodes.
func isActiveOnAll(host screen.Host, action model.Action, nodes []catalog.Ref) bool {
	user := host.CurrentUser()
	return !slices.ContainsFunc(nodes, func(ref catalog.Ref) bool {
		switch flags := host.Catalog().BuildSummary(ref.Node).Flags; action {
		case model.ActionCertify:
			return !flags.HasAny(model.FlagCertified)
		case model.ActionDeprecate:
			return !flags.HasAny(model.FlagDeprecated)
		}
		return !notes.IsActionActive(host.Catalog(), user, action, ref.Node)
	})
}

func toggleAction(host screen.Host, action model.Action, nodes []catalog.Ref) {
	if isRemoval := isActiveOnAll(host, action, nodes); action != model.ActionDeprecate || isRemoval {
		writeForEach(host, nodes, notes.Edit{Action: action, IsRemoval: isRemoval})
		return
	}
	openPicker(host, nodes, pickerOptions{
		heading: "What replaces " + describeTargets(host, nodes) + "?", noneLabel: "Nothing does",
		listSuggestions: func(nodes []catalog.Ref) []model.NodeIndex {
			sameKind, _ := host.Catalog().ListTopRanked([]model.Kind{host.Catalog().Kind(nodes[0].Node)}, 20)
			return slices.DeleteFunc(sameKind, func(n model.NodeIndex) bool { return slices.Contains(nodes, catalog.Ref{Node: n}) })
		},
		onPick: func(nodes []catalog.Ref, other *model.NodeIndex) {
			writeForEach(host, nodes, notes.Edit{Action: action, RelatedNode: other})
		},
	})
}

// listActions returns the action menu's entries for refs.
func listActions(host screen.Host, refs []catalog.Ref) []keymap.Binding {
	nodes := deduplicateNodeRefs(refs)
	newToggleBinding := func(key string, action model.Action, label, undoLabel string) keymap.Binding {
		if isActiveOnAll(host, action, nodes) {
			label = undoLabel
		}
		return keymap.Binding{Keys: key, Help: label, Run: func() { toggleAction(host, action, nodes) }}
	}
	var actions []keymap.Binding
	if len(refs) == 1 {
		actions = append(queryscreen.NewNodeBindings(host, refs[0]), keymap.Binding{Keys: "e", Help: "edit the description", Run: func() { editDescription(host, refs[0]) }})
	}
	actions = append(actions,
		keymap.Binding{Keys: "c", Help: "comment", Run: func() { addComment(host, refs) }},
		keymap.Binding{Keys: "t", Help: "edit the tags", Run: func() { editTags(host, refs) }},
		newToggleBinding("F", model.ActionFavorite, "favourite", "no longer a favourite"),
		newToggleBinding("f", model.ActionFollow, "follow", "stop following"),
		newToggleBinding("C", model.ActionCertify, "certify", "remove the certification"),
		newToggleBinding("D", model.ActionDeprecate, "deprecate, with a successor", "remove the deprecation"),
		keymap.Binding{Keys: "p", Help: "pin for a team, or unpin", Run: func() { pinForTeam(host, nodes) }},
		keymap.Binding{Keys: "o", Help: "set the owner", Run: func() { setOwner(host, nodes) }},
		keymap.Binding{Keys: "<", Help: "add something that feeds it", Run: func() { addEdge(host, nodes, model.Upstream) }},
		keymap.Binding{Keys: ">", Help: "add something that it feeds", Run: func() { addEdge(host, nodes, model.Downstream) }},
	)
	if len(nodes) == 1 {
		actions = append(actions, keymap.Binding{Keys: "x", Help: "hide a wrong edge", Run: func() { hideEdge(host, nodes) }})
	}
	if note, found := notes.FindLastNote(host.Catalog(), host.CurrentUser()); found {
		lastNote := report.NewNoteRow(host.Catalog(), note)
		actions = append(actions, keymap.Binding{Keys: "u", Help: "undo: " + lastNote.ActionText + ", " + lastNote.SubjectName, Run: func() { undoNote(host, note.ID) }})
	}
	return actions
}

func undoNote(host screen.Host, id string) {
	WriteNotes(host, "", notes.Edit{Action: model.ActionUndo, Text: id})
}

func editDescription(host screen.Host, ref catalog.Ref) {
	previousText := catalog.ReadDescription(host.Catalog(), ref)
	openTextDialog(host, "Describe "+host.Catalog().FormatRef(ref), "Saved empty, it goes back to what the sources say.", previousText, []catalog.Ref{ref}, func(refs []catalog.Ref, text string) bool {
		return text == strings.TrimSpace(previousText) || writeForEach(host, refs, notes.Edit{Action: model.ActionDescribe, Text: text, IsRemoval: text == ""})
	})
}

func addComment(host screen.Host, refs []catalog.Ref) {
	openTextDialog(host, "Comment on "+describeTargets(host, refs), "What should the next person know?", "", refs, func(refs []catalog.Ref, text string) bool {
		return text == "" || writeForEach(host, refs, notes.Edit{Action: model.ActionComment, Text: text})
	})
}

// editTags opens a dialog to edit the tags that all of refs have.
func editTags(host screen.Host, refs []catalog.Ref) {
	commonTags := catalog.ReadTags(host.Catalog(), refs[0])
	for _, ref := range refs[1:] {
		tags := catalog.ReadTags(host.Catalog(), ref)
		commonTags = slices.DeleteFunc(commonTags, func(tag string) bool { return !slices.Contains(tags, tag) })
	}
	commonTags = slices.DeleteFunc(commonTags, func(tag string) bool { return strings.Contains(tag, ",") }) // a tag with a comma cannot be parsed back
	openTextDialog(host, "Tags of "+describeTargets(host, refs), "Separate them with commas.", strings.Join(commonTags, ", "), refs, func(refs []catalog.Ref, text string) bool {
		var edits []notes.Edit
		newTags := strings.FieldsFunc(text, func(r rune) bool { return r == ',' || r == '\n' })
		for i := range newTags {
			newTags[i] = strings.TrimSpace(newTags[i])
		}
		for i, tag := range slices.Concat(commonTags, newTags) {
			if tag != "" && slices.Contains(commonTags, tag) != slices.Contains(newTags, tag) {
				edits = append(edits, notes.Edit{Action: model.ActionTag, Text: tag, IsRemoval: i < len(commonTags)})
			}
		}
		return len(edits) == 0 || writeForEach(host, refs, edits...)
	})
}

func pinForTeam(host screen.Host, nodes []catalog.Ref) {
	openPicker(host, nodes, pickerOptions{
		heading: "Pin or unpin " + describeTargets(host, nodes) + " for", kinds: []model.Kind{model.KindGroup},
		listSuggestions: func([]catalog.Ref) []model.NodeIndex { return notes.ListPinOwners(host.Catalog(), host.CurrentUser()) },
		onPick: func(nodes []catalog.Ref, team *model.NodeIndex) {
			hasUnpinned := slices.ContainsFunc(nodes, func(ref catalog.Ref) bool { return !host.Catalog().HasEdge(*team, model.RelPinned, ref.Node) })
			writeForEach(host, nodes, notes.Edit{Action: model.ActionPin, RelatedNode: team, IsRemoval: !hasUnpinned})
		},
	})
}

func setOwner(host screen.Host, nodes []catalog.Ref) {
	openPicker(host, nodes, pickerOptions{
		heading: "Who owns " + describeTargets(host, nodes) + "?", kinds: []model.Kind{model.KindUser, model.KindGroup}, noneLabel: "Whoever the sources say",
		onPick: func(nodes []catalog.Ref, owner *model.NodeIndex) {
			writeForEach(host, nodes, notes.Edit{Action: model.ActionSetOwner, RelatedNode: owner, IsRemoval: owner == nil})
		},
	})
}

// newFeedEdit returns an edit that adds, or if isRemoval hides, the lineage edge between n and other, which lies in
// direction d from n.
func newFeedEdit(n, other model.NodeIndex, d model.Direction, isRemoval bool) notes.Edit {
	if d == model.Downstream {
		n, other = other, n
	}
	return notes.Edit{Action: model.ActionLink, Ref: catalog.Ref{Node: n}, RelatedNode: &other, Rel: model.RelFeeds, IsRemoval: isRemoval}
}

func addEdge(host screen.Host, nodes []catalog.Ref, d model.Direction) {
	heading := "What feeds " + describeTargets(host, nodes) + "?"
	if d == model.Downstream {
		heading = "What does " + describeTargets(host, nodes) + " feed?"
	}
	openPicker(host, nodes, pickerOptions{heading: heading, onPick: func(nodes []catalog.Ref, other *model.NodeIndex) {
		var edits []notes.Edit
		for _, ref := range nodes {
			edits = append(edits, newFeedEdit(ref.Node, *other, d, false))
		}
		WriteNotes(host, "", edits...)
	}})
}

func hideEdge(host screen.Host, nodes []catalog.Ref) {
	openPicker(host, nodes, pickerOptions{
		heading: "Hide the edge between " + describeTargets(host, nodes) + " and", isSearchDisabled: true,
		listSuggestions: func(nodes []catalog.Ref) []model.NodeIndex {
			return slices.Concat(host.Catalog().ListNeighbors(nodes[0].Node, model.Upstream), host.Catalog().ListNeighbors(nodes[0].Node, model.Downstream))
		},
		onPick: func(nodes []catalog.Ref, other *model.NodeIndex) {
			d := model.Downstream
			if host.Catalog().HasEdge(*other, model.RelFeeds, nodes[0].Node) {
				d = model.Upstream
			}
			WriteNotes(host, "", newFeedEdit(nodes[0].Node, *other, d, true))
		},
	})
}
