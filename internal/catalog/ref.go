package catalog

import (
	"slices"
	"strings"

	"riffle/internal/sliceutil"
	"riffle/model"
)

// Ref is a node, or one of its columns.
type Ref struct {
	Node   model.NodeIndex
	Column string
}

// Normalize returns r with its column in lowercase, for use as a map key.
func (r Ref) Normalize() Ref { return Ref{r.Node, strings.ToLower(r.Column)} }

// IsColumn reports whether ref names a column.
func IsColumn(ref Ref) bool { return ref.Column != "" }

// ExtractNodes returns the node of each ref.
func ExtractNodes(refs []Ref) []model.NodeIndex {
	return sliceutil.Map(refs, func(ref Ref) model.NodeIndex { return ref.Node })
}

// FormatRef returns the name of ref's node, followed by #column if ref has a column.
func (c *Catalog) FormatRef(ref Ref) string {
	if ref.Column == "" {
		return c.Name(ref.Node)
	}
	return c.Name(ref.Node) + "#" + ref.Column
}

// FormatUnambiguousName returns a text that resolves to n: its name if that is unambiguous, and otherwise its ID.
func (c *Catalog) FormatUnambiguousName(n model.NodeIndex) string {
	if name := c.Name(n); !c.IsPartial() && slices.Equal(findBestMatches(c, name), []model.NodeIndex{n}) {
		return name
	}
	return string(c.Graph.ID(n))
}

// FormatRefTexts returns the GraphExtent.RefText of each ref.
func (c *Catalog) FormatRefTexts(refs ...Ref) []string { return sliceutil.Map(refs, c.Backend.RefText) }

// TranslateRef returns the ref in c that has the same ID and column as ref in the catalog from.
func (c *Catalog) TranslateRef(from *Catalog, ref Ref) (Ref, bool) {
	n, found := c.Graph.Find(from.Graph.ID(ref.Node))
	return Ref{n, ref.Column}, found
}
