package catalog

import (
	"slices"
	"strings"

	"riffle/model"
)

// Author is a person who writes notes. The person need not have a node in the catalog.
type Author struct {
	ID      model.ID // recorded in new notes
	Name    string
	Node    model.NodeIndex // model.NoNode unless IsKnown
	IsKnown bool
	IDs     []model.ID // every ID that earlier notes may have recorded
}

// ResolveAuthor returns the author for account, which is a login, an email or an ID. IsKnown is set if exactly one user
// matches. An empty account gives the anonymous author.
func (c *Catalog) ResolveAuthor(account string) Author {
	account = strings.TrimPrefix(strings.TrimSpace(account), string(model.KindUser)+":")
	if account == "" {
		return Author{ID: model.AnonymousUser, Name: model.AnonymousUser.Key(), Node: model.NoNode, IDs: []model.ID{model.AnonymousUser}}
	}
	id := model.NewAccountID(account)
	n, found := c.Graph.Find(id)
	if !found {
		if matches := findUsersByAccount(c, account); len(matches) == 1 {
			n, found = matches[0], true
		}
	}
	if !found {
		return Author{ID: id, Name: account, Node: model.NoNode, IDs: []model.ID{id}}
	}
	author := c.ResolveNodeAuthor(n)
	if !slices.Contains(author.IDs, id) {
		author.IDs = append(author.IDs, id)
	}
	return author
}

// ResolveNodeAuthor returns the author for the user node n.
func (c *Catalog) ResolveNodeAuthor(n model.NodeIndex) Author {
	return Author{ID: c.Graph.ID(n), Name: c.Name(n), Node: n, IsKnown: true, IDs: append(c.ListAlternateIDs(n), c.Graph.ID(n))}
}

// findUsersByAccount returns the users whose key, email or login equals account, or else those whose email has account
// as its local part. The result is cached, and must not be modified.
func findUsersByAccount(c *Catalog, account string) []model.NodeIndex {
	if matches, isCached := c.usersByAccount.Load(account); isCached {
		return matches.([]model.NodeIndex)
	}
	var exactMatches, localPartMatches []model.NodeIndex
	var node model.Node
	users := c.Graph.FindKindRange(model.KindUser)
	for n := users.Start; n < users.End; n++ {
		c.Graph.ReadNodeInto(n, &node)
		key, email := node.ID.Key(), node.Props.Text(model.PropEmail)
		isAccount := func(text string) bool { return strings.EqualFold(text, account) }
		hasLocalPart := func(text string) bool { localPart, _, _ := strings.Cut(text, "@"); return isAccount(localPart) }
		if isAccount(key) || isAccount(email) || isAccount(node.Props.Text(model.PropLogin)) {
			exactMatches = append(exactMatches, n)
		} else if hasLocalPart(key) || hasLocalPart(email) {
			localPartMatches = append(localPartMatches, n)
		}
	}
	if len(exactMatches) == 0 {
		exactMatches = localPartMatches
	}
	c.usersByAccount.Store(account, exactMatches)
	return exactMatches
}

// IsAuthorOf reports whether a wrote note.
func (a Author) IsAuthorOf(note *model.ResolvedNote) bool { return slices.Contains(a.IDs, note.Author) }

// LookupAuthorName returns the name of the user id, or the key of id if there is no such node.
func (c *Catalog) LookupAuthorName(id model.ID) string {
	if n, found := c.Graph.Find(id); found {
		return c.Name(n)
	}
	return id.Key()
}
