package dbt

import (
	"cmp"
	"net/mail"
	"slices"
	"strings"

	"github.com/valyala/fastjson"

	"riffle/importer"
	"riffle/model"
)

// metaSettings lists a resource's "meta" objects, in order of precedence. Their content is arbitrary, so only known keys are
// imported.
type metaSettings []*fastjson.Value

func (m metaSettings) forEachSetting(visit func(key string, value *fastjson.Value)) {
	for _, settings := range m {
		if object := settings.GetObject(); object != nil && object.Len() > 0 {
			object.Visit(func(key []byte, value *fastjson.Value) { visit(strings.ToLower(string(key)), value) })
		}
	}
}

func (m metaSettings) findSetting(targetKey string) (found *fastjson.Value) {
	m.forEachSetting(func(key string, value *fastjson.Value) {
		if key == targetKey && found == nil {
			found = value
		}
	})
	return found
}

// appendTags appends to list a tag for each flag that is set, such as contains_pii.
func (m metaSettings) appendTags(list []string) []string {
	m.forEachSetting(func(key string, value *fastjson.Value) {
		key = strings.TrimPrefix(strings.TrimPrefix(strings.TrimPrefix(key, "is_"), "has_"), "contains_")
		switch key {
		case "pii", "phi", "sensitive", model.TagCertified, model.TagDeprecated:
			if !slices.Contains([]string{"", "false", "no", "none", "n", "0"}, strings.ToLower(getText(value))) {
				list = importer.AppendUnique(list, key)
			}
		}
	})
	return list
}

func (m metaSettings) addProps(props *model.Props) {
	m.forEachSetting(func(key string, value *fastjson.Value) {
		key = strings.TrimPrefix(key, "model_")
		switch key {
		case "maturity", "domain", "team", "tier", "sla", "criticality", "priority", "classification", "retention", "schedule", "url":
			if props.Text(key) == "" {
				props.SetText(key, strings.Join(appendTexts(nil, value), ", "))
			}
		}
	})
}

// ownerContact is a person or a team, as a project names them.
type ownerContact struct{ name, email, chat string }

// readOwners takes names, addresses, {name, email} objects, and lists of any of them.
func readOwners(declared ...*fastjson.Value) []ownerContact {
	var owners []ownerContact
	for _, list := range declared {
		for _, v := range getItems(list) {
			if v.Type() != fastjson.TypeObject {
				owners = append(owners, parseOwners(getText(v))...)
				continue
			}
			name, emails, chat := strings.TrimSpace(getText(v, "name")), appendTexts(nil, v, "email"), strings.TrimSpace(getText(v, "slack"))
			parsedOwners := parseOwners(strings.Join(emails, ","))
			switch {
			case len(parsedOwners) == 1 && parsedOwners[0].email != "":
				parsedOwners[0].name, parsedOwners[0].chat = cmp.Or(name, parsedOwners[0].name), chat
			case len(parsedOwners) <= 1 && name != "":
				parsedOwners = []ownerContact{{name: name, chat: chat}}
			}
			owners = append(owners, parsedOwners...)
		}
	}
	return owners
}

func parseOwners(list string) []ownerContact {
	items := []string{list}
	if strings.Contains(list, "@") { // otherwise a comma may be part of one name
		items = strings.FieldsFunc(list, func(r rune) bool { return r == ',' || r == ';' })
	}
	var owners []ownerContact
	for _, item := range items {
		item = strings.TrimSpace(item)
		if address, err := mail.ParseAddress(item); err == nil {
			owners = append(owners, ownerContact{name: address.Name, email: strings.ToLower(address.Address)})
		} else if name := strings.TrimLeft(item, "@#"); name != item && name != "" {
			owners = append(owners, ownerContact{name: name, chat: item})
		} else if name != "" {
			owners = append(owners, ownerContact{name: name})
		}
	}
	return owners
}

// buildNode returns the user, or the group if the name is a team's.
func (o ownerContact) buildNode(groups map[string]*resource) model.Node {
	kind, key := model.KindUser, strings.ToLower(cmp.Or(o.email, o.name))
	words := strings.FieldsFunc(key, func(r rune) bool { return strings.ContainsRune(" _-/", r) })
	if o.email == "" && (groups[key] != nil || strings.HasPrefix(o.chat, "#") || slices.ContainsFunc(words, isTeamWord)) {
		kind = model.KindGroup
	}
	n := model.Node{ID: model.NewID(kind, key), Priority: model.PriorityDescription, Part: manifestPart, Name: o.name}
	n.Props.SetText(model.PropEmail, o.email)
	n.Props.SetText(model.PropChat, o.chat)
	return n
}

func isTeamWord(word string) bool {
	switch word {
	case "team", "squad", "group", "engineering", "analytics", "data", "platform", "finance", "marketing", "sales", "product", "operations":
		return true
	}
	return false
}
