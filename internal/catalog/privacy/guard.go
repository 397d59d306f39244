// Package privacy determines which columns may hold personal data or secrets, by propagating tags along column lineage,
// and redacts their values from data profiles.
package privacy

import (
	"slices"
	"strings"

	"riffle/internal/catalog"
	"riffle/model"
	"riffle/model/redact"
)

// Guard identifies the columns that may hold personal data or secrets, so that their values are neither read nor shown.
// It is conservative: a tag or description from any source marks a column, and nothing unmarks it.
type Guard struct {
	catalog          *catalog.Catalog
	isPersonalTag    func(string) bool // matches the configured patterns
	sensitiveColumns map[model.NodeIndex]columnSet
	tablesByName     map[string]map[string][]model.NodeIndex // by table name, then by schema
}

// columnSet is a set of lowercase column names.
type columnSet map[string]bool

const allColumns = "*"

func (s columnSet) contains(column string) bool { return s[allColumns] || s[strings.ToLower(column)] }

// add adds column, and reports whether it is new. Adding a struct's field also adds the struct column.
func (s columnSet) add(column string) bool {
	isNew := !s[strings.ToLower(column)]
	structColumn, _, _ := strings.Cut(column, ".")
	s[strings.ToLower(column)], s[strings.ToLower(structColumn)] = true, true
	return isNew
}

// NewSourceGuard returns a Guard for the tables and files of source.
func NewSourceGuard(c *catalog.Catalog, source *model.Source) *Guard {
	var nodes []model.NodeIndex
	for _, n := range c.Graph.NodeByLocalID[slices.Index(c.Graph.Sources, source)].All() {
		if n != model.NoNode && (c.Kind(n) == model.KindTable || c.Kind(n) == model.KindFile) {
			nodes = append(nodes, n)
		}
	}
	return newGuard(c, nodes...)
}

// newGuard returns a Guard for nodes. It propagates sensitive columns to them from every upstream node, and from every
// table with the same name.
func newGuard(c *catalog.Catalog, nodes ...model.NodeIndex) *Guard {
	g := &Guard{c, CompileGlobs(c.Contents.PersonalTags).MatchString, map[model.NodeIndex]columnSet{}, map[string]map[string][]model.NodeIndex{}}
	successors := map[model.NodeIndex][]model.NodeIndex{}
	var worklist []model.NodeIndex
	for queue := slices.Clone(nodes); len(queue) > 0; queue = queue[1:] {
		n := queue[0]
		if g.sensitiveColumns[n] != nil {
			continue
		}
		g.sensitiveColumns[n] = g.findMarkedColumns(n)
		if len(g.sensitiveColumns[n]) > 0 {
			worklist = append(worklist, n)
		}
		for _, predecessor := range slices.Concat(c.Graph.Upstream.Row(n), g.findSameNameTables(n)) {
			successors[predecessor], queue = append(successors[predecessor], n), append(queue, predecessor)
		}
	}
	for ; len(worklist) > 0; worklist = worklist[1:] {
		for _, successor := range successors[worklist[0]] {
			if successor != worklist[0] && g.propagateColumns(worklist[0], successor) {
				worklist = append(worklist, successor)
			}
		}
	}
	return g
}

// findMarkedColumns returns the columns of n that a source or note marks as personal, or that are named like secrets.
// If a source marks the node but none of its columns, every column is included.
func (g *Guard) findMarkedColumns(n model.NodeIndex) columnSet {
	set, statements := columnSet{}, []model.Node{g.catalog.Graph.Node(n)}
	for _, m := range g.catalog.Graph.Members.Row(n) { // the merged node has only one source's description
		statements = append(statements, g.catalog.Graph.Sources[m.SourceIndex].DecodeStatements(m.LocalID)...)
	}
	for _, s := range statements {
		hasMarkedColumn := false
		for _, column := range s.Columns {
			if g.indicatesPersonalData(column.Tags, column.Description) {
				hasMarkedColumn = true
				set.add(column.Name)
			} else if redact.IsSecretName(strings.TrimSuffix(strings.ToLower(column.Name), "_hash")) {
				set.add(column.Name)
			}
		}
		if !hasMarkedColumn && g.indicatesPersonalData(s.Tags, s.Description) {
			set.add(allColumns)
		}
	}
	return set
}

func (g *Guard) indicatesPersonalData(tags []string, description string) bool {
	return model.IndicatesPersonalData(description) || slices.ContainsFunc(tags, model.IndicatesPersonalData) || slices.ContainsFunc(tags, g.isPersonalTag)
}

// findSameNameTables returns the tables with the name and schema of n, in any location or database. They may be copies
// of n, or n under another host name.
func (g *Guard) findSameNameTables(n model.NodeIndex) []model.NodeIndex {
	splitName := func(n model.NodeIndex) (schema, table string) {
		name, _ := model.Platform("").ParseName(strings.ToLower(g.catalog.Graph.Names.At(n))) // nil if it is not SQL
		name = append(make(model.TableName, 2), name...)
		if g.catalog.Kind(n) != model.KindTable {
			return "", ""
		}
		return name[len(name)-2].Text, name[len(name)-1].Text
	}
	schema, table := splitName(n)
	if table == "" {
		return nil
	}
	if g.tablesByName[table] == nil {
		g.tablesByName[table] = map[string][]model.NodeIndex{}
		for _, other := range g.catalog.Graph.FindNameCandidates(model.LastNamePart(g.catalog.Graph.Names.At(n))) {
			if otherSchema, otherTable := splitName(other); otherTable == table {
				g.tablesByName[table][otherSchema] = append(g.tablesByName[table][otherSchema], other)
			}
		}
	}
	return slices.Concat(g.tablesByName[table][schema], g.tablesByName[table][""])
}

// propagateColumns propagates the sensitive columns of from to the node to, and reports whether that added any. Where
// column lineage is incomplete, each column is assumed to keep its name.
func (g *Guard) propagateColumns(from, to model.NodeIndex) (changed bool) {
	inputColumns, outputColumns := g.sensitiveColumns[from], g.sensitiveColumns[to]
	edges := g.catalog.Graph.ListFeedEdgesBetween(from, to)
	keepsNames := !catalog.HasCompleteColumns(edges)
	for _, edge := range edges {
		for _, pair := range edge.Columns {
			if pair.From == allColumns && pair.To == allColumns {
				keepsNames = true
			} else if pair.From == allColumns || inputColumns.contains(pair.From) {
				changed = outputColumns.add(pair.To) || changed
			}
		}
	}
	if !keepsNames {
		return changed
	}
	var declaredColumns []model.Column
	if inputColumns[allColumns] && len(edges) > 0 {
		declaredColumns = g.catalog.Graph.Node(from).Columns
	}
	for _, column := range declaredColumns {
		changed = outputColumns.add(column.Name) || changed
	}
	for column := range inputColumns {
		if column != allColumns || declaredColumns == nil {
			changed = outputColumns.add(column) || changed
		}
	}
	return changed
}

// IsRedacted reports whether the values of column in table must not be read or shown. That is true of every table that g
// does not cover.
func (g *Guard) IsRedacted(table model.ID, column string) bool {
	n := g.catalog.Graph.FindFirstNode(table, nil)
	return g.sensitiveColumns[n] == nil || g.sensitiveColumns[n].contains(column)
}

// RedactProfile returns profile without the columns of n that have been marked sensitive since it was read.
func RedactProfile(c *catalog.Catalog, n model.NodeIndex, profile *model.DataProfile) *model.DataProfile {
	if profile == nil {
		return nil
	}
	return profile.RedactColumns(newGuard(c, n).sensitiveColumns[n].contains)
}

// RedactProfileByID is RedactProfile for the node id. It returns nil if c has no such node.
func RedactProfileByID(c *catalog.Catalog, id model.ID, profile *model.DataProfile) *model.DataProfile {
	if n := c.Graph.FindFirstNode(id, nil); n != model.NoNode {
		return RedactProfile(c, n, profile)
	}
	return nil
}
