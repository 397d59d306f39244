package merge

import (
	"slices"
	"strings"

	"riffle/model"
)

// findKindRange returns the half-open range of ID numbers of kind.
func (resolver *identityResolver) findKindRange(kind model.Kind) (first, end uint32) {
	first, _ = resolver.ids.Search(string(kind) + ":")
	end, _ = resolver.ids.Search(string(kind) + ";")
	return first, end
}

// accountIndex indexes user IDs by lower-case email and login.
type accountIndex struct {
	byEmail           map[string]uint32
	byLocalPart       map[string][]uint32
	byLogin           map[string][]uint32 // users that declare a login, in a property or in the ID
	byLoginID         map[string][]uint32 // users whose ID is a login and who have no email
	accountsWithEmail []uint32
}

// mergeUsers merges users with equal emails. A login without an email merges with the only user who declares that
// login, or else the only user whose email has it as the local part. Several candidates are recorded as ambiguous
// matches.
func (resolver *identityResolver) mergeUsers() {
	a := accountIndex{byEmail: map[string]uint32{}, byLocalPart: map[string][]uint32{}, byLogin: map[string][]uint32{}, byLoginID: map[string][]uint32{}}
	for id, end := resolver.findKindRange(model.KindUser); id < end; id++ {
		if resolver.priorities[id] != model.PriorityDeleted && model.ID(resolver.ids.At(id)) != model.AnonymousUser {
			resolver.indexAccount(id, &a)
		}
	}
	hasEmail := map[uint32]bool{}
	for _, id := range a.accountsWithEmail {
		hasEmail[resolver.findRoot(id)] = true
	}
	// Match every login before merging any, so that the result does not depend on map order.
	type loginMatch struct {
		id, other uint32
		isCertain bool
	}
	var loginMatches []loginMatch
	for login, ids := range a.byLoginID {
		ids = slices.DeleteFunc(ids, func(id uint32) bool { return hasEmail[resolver.findRoot(id)] })
		for _, id := range ids {
			others := resolver.selectRepresentatives(a.byLogin[login], id)
			if len(others) == 0 {
				others = resolver.selectRepresentatives(a.byLocalPart[login], id)
			}
			if len(others) == 0 && id != ids[0] {
				others = ids[:1] // the same login in different case
			}
			for _, other := range others {
				loginMatches = append(loginMatches, loginMatch{id, other, len(others) == 1 && !resolver.areIDsDistinct(id, other)})
			}
		}
	}
	for _, v := range loginMatches {
		resolver.unionOrRecordAmbiguous(v.id, v.other, v.isCertain)
	}
}

func (resolver *identityResolver) indexAccount(id uint32, a *accountIndex) {
	const dataHubUserPrefix = "urn:li:corpuser:"
	addEmail := func(email string) {
		if first, seen := a.byEmail[email]; seen {
			resolver.union(id, first)
			return
		}
		local, _, _ := strings.Cut(email, "@")
		a.byEmail[email], a.byLocalPart[local], a.accountsWithEmail = id, append(a.byLocalPart[local], id), append(a.accountsWithEmail, id)
	}
	addAccount := func(account string) {
		account = strings.TrimPrefix(strings.ToLower(account), dataHubUserPrefix)
		if model.IsEmail(account) {
			addEmail(account)
		} else if account != "" {
			a.byLogin[account] = append(a.byLogin[account], id)
		}
	}
	key, hasEmail := strings.TrimPrefix(strings.ToLower(model.ID(resolver.ids.At(id)).Key()), dataHubUserPrefix), false
	for _, m := range resolver.members.Row(id) {
		for _, n := range resolver.sources[m.SourceIndex].DecodeStatements(m.LocalID) {
			if email := strings.ToLower(strings.TrimSpace(n.Props.Text(model.PropEmail))); model.IsEmail(email) {
				addEmail(email)
				hasEmail = true
			}
			for _, login := range append(slices.DeleteFunc(n.Aliases, func(alias string) bool { return !strings.HasPrefix(alias, dataHubUserPrefix) }), n.Props.Text(model.PropLogin)) {
				if !strings.EqualFold(strings.TrimPrefix(login, dataHubUserPrefix), key) {
					addAccount(login)
				}
			}
		}
	}
	if hasEmail || model.IsEmail(key) {
		addAccount(key)
	} else {
		a.byLoginID[key] = append(a.byLoginID[key], id)
	}
}

// selectRepresentatives returns one representative of each set in ids, excluding the set that contains except.
func (resolver *identityResolver) selectRepresentatives(ids []uint32, except uint32) []uint32 {
	var representatives []uint32
	seen := map[uint32]bool{resolver.findRoot(except): true}
	for _, id := range ids {
		if root := resolver.findRoot(id); !seen[root] {
			seen[root], representatives = true, append(representatives, id)
		}
	}
	return representatives
}
