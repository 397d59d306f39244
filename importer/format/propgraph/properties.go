package propgraph

import (
	"encoding/json"
	"slices"
	"strings"

	"riffle/importer"
	"riffle/importer/tabular"
	"riffle/model"
)

// propertyRole is the node attribute that a property supplies.
type propertyRole uint8

const (
	roleUnknown    propertyRole = iota
	roleWellKnown               // a well-known property, kept as a prop
	roleConfigured              // listed in Settings.Properties
	roleName
	roleTitle
	roleID
	roleUUID
	roleQualifiedName
	roleDatabase
	roleSchema
	rolePlatform
	roleDescription
	roleCreated
	roleUpdated
	roleTags
	roleEmail
	roleLogin
	roleActive
	roleCount
)

func classifyProperty(property string) propertyRole {
	key := tabular.NormalizeKey(property)
	for r, keys := range [...]string{
		roleWellKnown: "url sql rows bytes files partitions format layer status chat type owner team role schedule cluster env domain",
		roleName:      "name", roleTitle: "title displayname fullname label caption tablename", roleID: "id key", roleUUID: "uuid guid",
		roleQualifiedName: "qualifiedname fullyqualifiedname fqn", roleDatabase: "database db catalog", roleSchema: "schema schemaname", rolePlatform: "platform",
		roleDescription: "description desc comment summary", roleCreated: "created createdat", roleUpdated: "updated updatedat modified lastmodified lastupdated",
		roleTags: "tags", roleEmail: "email mail", roleLogin: "login username ldap", roleActive: "active isactive",
	} {
		if slices.Contains(strings.Fields(keys), key) {
			return propertyRole(r)
		}
	}
	return roleUnknown
}

func (g *Graph) getPropertyRole(property string) propertyRole {
	r, isCached := g.roleCache[property]
	if !isCached {
		r = classifyProperty(property)
		if r == roleUnknown && slices.ContainsFunc(g.mapping.properties, func(configuredName string) bool {
			return configuredName == "*" || tabular.NormalizeKey(configuredName) == tabular.NormalizeKey(property)
		}) {
			r = roleConfigured
		}
		g.roleCache[strings.Clone(property)] = r
	}
	return r
}

// acceptProperty accepts any number or boolean, but text only for known or configured property names, since text may contain
// secrets. It records the names that it rejects.
func (g *Graph) acceptProperty(p model.Prop) bool {
	if g.getPropertyRole(p.Key) != roleUnknown || p.IsLiteral && p.Value[0] != '[' && p.Value[0] != '{' {
		return true
	}
	if !g.droppedProperties[p.Key] {
		g.droppedProperties[strings.Clone(p.Key)] = true
	}
	return false
}

// valuesByRole holds a node's property values by role. If several have one role, the alphabetically first name wins.
type valuesByRole [roleCount]string

func (g *Graph) groupByRole(n *Node) (f valuesByRole) {
	slices.SortFunc(n.Props, func(a, b model.Prop) int { return strings.Compare(a.Key, b.Key) })
	for _, p := range slices.Backward(n.Props) {
		f[g.getPropertyRole(p.Key)] = strings.TrimSpace(p.Value)
	}
	return f
}

// setNodeAttributes fills in the attributes of node that do not affect its ID.
func (g *Graph) setNodeAttributes(node *model.Node, n *Node, f *valuesByRole) {
	node.Description = f[roleDescription]
	node.Tags = append(slices.Clip(node.Tags), splitList(f[roleTags])...)
	var index importer.PropIndex
	set := func(p model.Prop) { index.Set(&node.Props, p) }
	for _, p := range n.Props {
		switch r := g.getPropertyRole(p.Key); r {
		case roleUnknown, roleConfigured:
			set(p)
		case roleWellKnown:
			p.Key = tabular.NormalizeKey(p.Key)
			set(p)
		case roleEmail:
			set(model.Prop{Key: model.PropEmail, Value: p.Value})
		case roleLogin:
			set(model.Prop{Key: model.PropLogin, Value: p.Value})
		case roleActive:
			node.Props.SetBool(model.PropActive, !slices.Contains([]string{"false", "no", "0"}, strings.ToLower(p.Value)))
		case roleID, roleUUID:
			if DeriveNameFromRef(p.Value) != "" && p.Value != string(node.ID) && p.Value != node.Name {
				node.Aliases = append(node.Aliases, p.Value)
			}
		case roleCreated, roleUpdated:
			switch timestamp, err := tabular.ParseTime(trimZoneName(p.Value)); {
			case err != nil:
				set(p) // keep an unparsable date as text
			case r == roleCreated:
				node.CreatedAt = timestamp
			default:
				node.UpdatedAt = timestamp
			}
		}
	}
}

func splitList(text string) []string {
	var items []string
	if text == "" || json.Unmarshal([]byte(text), &items) == nil {
		return items
	}
	for item := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == ',' || r == ';' }) {
		items = append(items, strings.TrimSpace(item))
	}
	return items
}
