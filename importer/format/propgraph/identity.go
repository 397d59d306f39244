package propgraph

import (
	"cmp"
	"fmt"
	"hash/crc32"
	"maps"
	"slices"
	"strings"

	"riffle/importer"
	"riffle/importer/format/amundsen"
	"riffle/importer/sql/sqlimport"
	"riffle/model"
	"riffle/model/flatdata"
	"riffle/model/redact"
)

// ParseNode returns the node for text, which is a table name, a URL, an email address or kind:key. class supplies the kind
// and platform if they are already known.
func (m *Mapping) ParseNode(text string, class LabelClass) model.Node {
	if prefix, key, found := strings.Cut(text, ":"); found && key != "" && !strings.HasPrefix(key, "//") && !strings.ContainsAny(prefix, " .\"`[/") {
		if prefixClass := m.ClassifyLabels(prefix); prefixClass.IsIgnored {
			return model.Node{}
		} else if prefixClass.Kind != "" && (class.Kind == "" || class.Kind == prefixClass.Kind) {
			class.Kind, text = prefixClass.Kind, strings.TrimSpace(key)
		} else if prefixClass.Platform != "" && class.Kind == "" {
			class.Platform, text = prefixClass.Platform, strings.TrimSpace(key)
		}
	}
	if scheme, _, isURL := strings.Cut(text, "://"); isURL && class.Kind == "" {
		class.Kind = importer.InferKind(scheme)
	} else if class.Kind == "" && model.IsEmail(text) {
		class.Kind = model.KindUser
	}
	switch class.Kind {
	case "", model.KindTable:
		return parseTableNode(class.Platform, text)
	case model.KindUser:
		return model.Node{ID: model.NewAccountID(text)}
	case model.KindFile:
		return model.Node{ID: sqlimport.NewFileNode(text).ID}
	}
	return model.Node{ID: model.NewID(class.Kind, text)}
}

func parseTableNode(platform model.Platform, text string) model.Node {
	location, key := model.NewID(model.KindTable, redact.URLs(text)).SplitLocation()
	location.Platform = cmp.Or(location.Platform, platform)
	if name, err := location.Normalize().Platform.ParseName(key); err == nil {
		return model.Node{ID: model.NewTableID(location, name)}
	}
	id := model.NewTableID(location, model.NewQuotedName(strings.Split(key, ".")...))
	if !id.IsValid() { // the name is only punctuation
		id = model.NewTableID(location, model.NewQuotedName(text))
	}
	return model.Node{ID: id, Name: key}
}

// identifyNode returns the node for n with the ID that it gets if its name is unique. The ID is empty if n has no usable
// name.
func (g *Graph) identifyNode(n *Node, f *valuesByRole, class LabelClass) model.Node {
	displayName := cmp.Or(f[roleName], f[roleTitle])
	sourceID := cmp.Or(DeriveNameFromRef(f[roleID]), n.Name)
	class.Platform = cmp.Or(model.ParsePlatform(f[rolePlatform]), class.Platform)
	var node model.Node
	switch {
	case class.Kind == model.KindUser:
		if account := cmp.Or(f[roleEmail], f[roleLogin], sourceID, displayName); account != "" {
			node = g.mapping.ParseNode(account, class)
		}
	case class.Kind == model.KindTable, class.Kind == "" && cmp.Or(f[roleQualifiedName], displayName, sourceID) != "":
		if node, found := amundsen.ParseTableKey(sourceID); found {
			return node
		}
		if text := selectTableName(f, displayName, sourceID); text != "" {
			node = g.mapping.ParseNode(text, class)
			if node.ID.Kind() == model.KindTable {
				return node
			}
		}
	case class.Kind == "":
	case f[roleUUID] != "":
		node.ID = model.NewID(class.Kind, f[roleUUID])
	case strings.HasPrefix(sourceID, string(class.Kind)+":"):
		node = g.mapping.ParseNode(sourceID, class)
	case cmp.Or(displayName, sourceID) != "":
		node = g.mapping.ParseNode(cmp.Or(displayName, sourceID), class)
	}
	node.Name, node.Location.Platform = cmp.Or(displayName, node.Name), class.Platform
	return node
}

// selectTableName returns the most qualified name that the properties give.
func selectTableName(f *valuesByRole, displayName, sourceID string) string {
	switch {
	case f[roleQualifiedName] != "":
		return f[roleQualifiedName]
	case displayName == "", strings.HasSuffix(sourceID, "."+displayName), strings.HasPrefix(sourceID, "table:"):
		return sourceID
	case f[roleSchema] != "" && !strings.Contains(displayName, "."):
		displayName = f[roleSchema] + "." + displayName
		fallthrough
	case !strings.Contains(displayName, "."):
		if f[roleDatabase] != "" && !isPlatformLabel(strings.ToLower(f[roleDatabase])) {
			return f[roleDatabase] + "." + displayName
		}
	}
	return displayName
}

// addNodes adds every node to the builder, and returns the ID of each ref, which is empty for an ignored node.
func (g *Graph) addNodes(info model.SourceInfo) (ids flatdata.StringTable) {
	collisions, size := g.findIDCollisions()
	g.collectGarbage()
	ids = flatdata.NewStringTable(len(g.recordIndexes), size)
	// A ref is unique only within its source, so IDs built from refs are prefixed with a hash of the source name.
	scope, ignored := fmt.Sprintf("%08x", crc32.ChecksumIEEE([]byte(info.Name))), 0
	g.forEachNode(func(ref uint32, node *model.Node, n *Node, f *valuesByRole) {
		if node.ID == "" {
			ignored++
			ids.Append("")
			return
		}
		if key := node.ID.Key(); key == "" || collisions.Has(ref) && !hasUniqueID(node, f) {
			node.Name, node.Priority = cmp.Or(node.Name, node.ID.DefaultName(), n.Ref), model.PriorityDefinition
			node.ID = model.NewID(node.ID.Kind(), scope+"/"+n.Ref)
		}
		if g.recordIndexes[ref] == 0 {
			node.Priority = model.PriorityMention
			g.AddSkip(model.Skip{Location: info.Path, Reason: "a relationship names a node that the files lack", Text: n.Ref})
		}
		g.setNodeAttributes(node, n, f)
		g.builder.AddNode(node)
		ids.Append(string(node.ID))
	})
	if ignored > 0 {
		g.AddSkip(model.Skip{Location: info.Path, Reason: "nodes that the configuration ignores", Text: fmt.Sprint(ignored, " nodes")})
	}
	for _, property := range slices.Sorted(maps.Keys(g.droppedProperties)) {
		g.AddSkip(model.Skip{Location: info.Path, Reason: "a text property that [graph] properties does not list", Text: property})
	}
	return ids
}

// findIDCollisions returns the refs whose IDs collide, and the total size of all IDs in bytes.
func (g *Graph) findIDCollisions() (collisions model.NodeSet, size int) {
	var candidateIDs flatdata.Interner
	var firstRef []uint32
	collisions = model.NewNodeSet(len(g.recordIndexes))
	g.forEachNode(func(ref uint32, node *model.Node, _ *Node, _ *valuesByRole) {
		size += len(node.ID)
		if number := candidateIDs.Intern(string(node.ID)); int(number) < len(firstRef) {
			collisions.Add(firstRef[number])
			collisions.Add(ref)
		} else {
			firstRef = append(firstRef, ref)
		}
	})
	return collisions, size
}

// hasUniqueID reports whether the ID of node is unique enough that two nodes with it are the same entity.
func hasUniqueID(node *model.Node, f *valuesByRole) bool {
	switch node.ID.Kind() {
	case model.KindTable:
		return strings.Contains(node.ID.DefaultName(), ".")
	case model.KindUser:
		return f[roleEmail] != "" || f[roleLogin] != ""
	}
	return f[roleUUID] != ""
}

// forEachNode calls visit for each ref in order. An unnamed node has an ID with an empty key, and an ignored node has no
// ID.
func (g *Graph) forEachNode(visit func(ref uint32, node *model.Node, n *Node, f *valuesByRole)) {
	var n Node
	var node model.Node
	var f valuesByRole
	classes := map[string]LabelClass{}
	for ref := range uint32(len(g.recordIndexes)) {
		labels := g.decodeNode(ref, &n)
		class, isCached := classes[labels]
		if !isCached {
			class = g.mapping.ClassifyLabels(strings.Split(labels, "\n")...)
			classes[labels] = class
		}
		if g.recordIndexes[ref] == 0 && !strings.Contains(n.Ref, "/") {
			n.Name = DeriveNameFromRef(n.Ref)
		}
		node, f = model.Node{}, g.groupByRole(&n)
		if !class.IsIgnored {
			node = g.identifyNode(&n, &f, class)
			node.ID, node.Tags = cmp.Or(node.ID, model.NewID(cmp.Or(class.Kind, "node"), "")), class.Tags
		}
		if kind := node.ID.Kind(); kind == model.KindTable || kind == model.KindUser {
			node.Priority = model.PriorityDescription // another system defines tables and users
		}
		visit(ref, &node, &n, &f)
	}
}
