package notes

import (
	"slices"
	"time"

	"riffle/internal/catalog"
	"riffle/internal/sliceutil"
	"riffle/model"
)

// UserAction is a node that a user favorited, followed, pinned or viewed. Author and CreatedAt are zero if the action
// comes from a source and not from a note.
type UserAction struct {
	Node      model.NodeIndex
	Author    model.ID
	CreatedAt time.Time
}

// ListFavorites returns the favorites of author: first those from notes, newest first, and then those from sources, by
// rank.
func ListFavorites(c *catalog.Catalog, author catalog.Author) []UserAction {
	actions, hasNote := listActiveActions(c, model.ActionFavorite, author)
	if author.IsKnown {
		declared := c.Graph.FilterLinks(c.Graph.OutLinks.Row(author.Node), model.RelFavorited)
		c.Graph.SortByRank(declared)
		for _, n := range declared {
			if !hasNote[n] {
				actions = append(actions, UserAction{Node: n})
			}
		}
	}
	return actions
}

// ListFollows returns the nodes that author follows, newest first.
func ListFollows(c *catalog.Catalog, author catalog.Author) []UserAction {
	actions, _ := listActiveActions(c, model.ActionFollow, author)
	return actions
}

// listActiveActions returns the nodes on which author's latest note of action is not a removal, and the set of all
// nodes that have such a note.
func listActiveActions(c *catalog.Catalog, action model.Action, author catalog.Author) (actions []UserAction, hasNote map[model.NodeIndex]bool) {
	hasNote = map[model.NodeIndex]bool{model.NoNode: true}
	for _, note := range slices.Backward(c.Graph.Notes.ListByAuthor(action, author.IDs...)) {
		if !note.IsUndone && !hasNote[note.SubjectIndex] {
			hasNote[note.SubjectIndex] = true
			if !note.IsRemoval {
				actions = append(actions, UserAction{note.SubjectIndex, note.Author, note.CreatedAt})
			}
		}
	}
	return actions, hasNote
}

// IsActionActive reports whether author currently favorites or follows n, according to action.
func IsActionActive(c *catalog.Catalog, author catalog.Author, action model.Action, n model.NodeIndex) bool {
	for _, note := range slices.Backward(c.Graph.Notes.ListBySubject(n)) {
		if note.Action == action && !note.IsUndone && author.IsAuthorOf(&note) {
			return !note.IsRemoval
		}
	}
	return action == model.ActionFavorite && author.IsKnown && c.Graph.HasEdge(author.Node, model.RelFavorited, n)
}

// ExtractActionNodes returns the node of each of actions.
func ExtractActionNodes(actions []UserAction) []model.NodeIndex {
	return sliceutil.Map(actions, func(action UserAction) model.NodeIndex { return action.Node })
}

// ListFavoriteNodes returns the nodes of ListFavorites.
func ListFavoriteNodes(c *catalog.Catalog, author catalog.Author) []model.NodeIndex {
	return ExtractActionNodes(ListFavorites(c, author))
}
