package diff

import (
	"slices"
	"strings"
	"unicode"

	"riffle/internal/catalog"
	"riffle/internal/sliceutil"
	"riffle/model"
)

// findReadersOfRemoved returns the nodes that still read a removed node. A reader whose edge was removed too counts unless its SQL
// or inputs changed.
func (m *nodeMatcher) findReadersOfRemoved(oldIndex model.NodeIndex) (readers []BrokenReader) {
	placeholder := m.oldToNew[oldIndex] // a placeholder remains if usage or an edge still refers to the node
	if placeholder != model.NoNode {
		readers = listDirectReaders(m.newCatalog, placeholder)
	}
	if m.oldCatalog.Kind(oldIndex) == model.KindChart { // the BI tool's list of a dashboard's charts is authoritative
		return readers
	}
	for _, reader := range m.oldCatalog.ListNeighbors(oldIndex, model.Downstream) {
		if newIndex := m.oldToNew[reader]; m.isUnmodifiedReader(reader) && (placeholder == model.NoNode || m.newCatalog.Graph.ListOpsBetween(placeholder, newIndex) == 0) {
			readers = append(readers, newBrokenReader(m.newCatalog, newIndex, false))
		}
	}
	return readers
}

// isUnmodifiedReader reports whether an old node still exists, with the same SQL and no new input.
func (m *nodeMatcher) isUnmodifiedReader(oldIndex model.NodeIndex) bool {
	const notCached, unmodified, modified = 0, 1, 2
	if m.unmodifiedCache[oldIndex].Load() == notCached {
		result := uint32(unmodified)
		if newIndex := m.oldToNew[oldIndex]; newIndex == model.NoNode || m.isRemoved(oldIndex) || m.hasNewSQLOrInput(oldIndex, newIndex) {
			result = modified
		}
		m.unmodifiedCache[oldIndex].Store(result)
	}
	return m.unmodifiedCache[oldIndex].Load() == unmodified
}

func (m *nodeMatcher) hasNewSQLOrInput(oldIndex, newIndex model.NodeIndex) bool {
	return hasSQLChanged(new(m.oldCatalog.Graph.Node(oldIndex)), new(m.newCatalog.Graph.Node(newIndex))) || slices.ContainsFunc(m.newCatalog.Graph.Upstream.Row(newIndex), func(input model.NodeIndex) bool {
		return m.newToOld[input] == model.NoNode || m.oldCatalog.Graph.ListOpsBetween(m.newToOld[input], oldIndex) == 0
	})
}

// addColumnReaders sets Readers on each of deltas that removes or retypes a column.
func (m *nodeMatcher) addColumnReaders(oldIndex, newIndex model.NodeIndex, deltas []Delta) {
	if !slices.ContainsFunc(deltas, func(d Delta) bool { return d.Action != ActionAdded }) {
		return
	}
	hops := catalog.ReadNeighborEdges(m.newCatalog, newIndex, model.Downstream)
	var formerReaders []formerReader
	if slices.ContainsFunc(deltas, func(d Delta) bool { return d.Action == ActionRemoved }) {
		formerReaders = m.findFormerReaders(oldIndex, newIndex)
	}
	for i := range deltas {
		delta := &deltas[i]
		if delta.Action == ActionAdded {
			continue
		}
		steps := catalog.FollowColumn(catalog.Ref{Node: newIndex, Column: delta.Name}, hops, model.Downstream)
		currentReaders := collectReaders(m.newCatalog, newIndex, steps)
		delta.Readers = currentReaders
		if delta.Action == ActionRemoved {
			for _, reader := range formerReaders {
				steps = append(steps, reader.listRemainingUses(catalog.Ref{Node: oldIndex, Column: delta.Name})...)
			}
			delta.Readers = collectReaders(m.newCatalog, newIndex, steps)
			delta.hasLostLineage = len(delta.Readers) > len(currentReaders)
		}
	}
}

// formerReader is a node that read a table in the old catalog, and was not modified along with that table.
type formerReader struct {
	catalog.NeighborEdges // from the table, in the old catalog
	newIndex              model.NodeIndex
	columnSets            []map[string]bool // the lower-case names in each complete column list, in the new catalog
	sqlIdentifiers        map[string]bool   // the lower-case identifiers in its SQL, if it has any
}

func (m *nodeMatcher) findFormerReaders(oldIndex, newIndex model.NodeIndex) (readers []formerReader) {
	for _, hop := range catalog.ReadNeighborEdges(m.oldCatalog, oldIndex, model.Downstream) {
		if hop.Neighbor == oldIndex || !m.isUnmodifiedReader(hop.Neighbor) {
			continue
		}
		reader := formerReader{NeighborEdges: hop, newIndex: m.oldToNew[hop.Neighbor]}
		edges := m.newCatalog.Graph.ListFeedEdgesBetween(newIndex, reader.newIndex)
		if len(edges) > 0 && !hop.HasCompleteColumns || joinMissingNames(listColumnPairs(hop.Edges), listColumnPairs(edges)) != "" {
			continue // the new edge is as informative as the old one, or shows that other columns are read instead
		}
		for _, list := range collectColumnLists(m.newCatalog, reader.newIndex) {
			if list.isComplete() {
				reader.columnSets = append(reader.columnSets, newLowerCaseSet(sliceutil.Map(list.columns, func(c model.Column) string { return c.Name })))
			}
		}
		node := m.newCatalog.Graph.Node(reader.newIndex)
		reader.sqlIdentifiers = newLowerCaseSet(splitIdentifiers(node.Props.Text(model.PropSQL) + " " + node.Props.Text(model.PropRawSQL)))
		readers = append(readers, reader)
	}
	return readers
}

// listRemainingUses returns the reader's old uses of column, as steps in the new catalog. It omits uses whose output column was
// removed too, and uses through `select *`.
func (r formerReader) listRemainingUses(column catalog.Ref) (steps []catalog.LineageStep) {
	if len(r.sqlIdentifiers) > 0 && slices.ContainsFunc(splitIdentifiers(column.Column), func(word string) bool { return !r.sqlIdentifiers[strings.ToLower(word)] }) {
		return nil
	}
	for _, step := range catalog.FollowColumn(column, []catalog.NeighborEdges{r.NeighborEdges}, model.Downstream) {
		lacksColumn := func(columns map[string]bool) bool { return !columns[step.Normalize().Column] }
		step.Node = r.newIndex
		if !catalog.IsColumn(step.Ref) || !slices.ContainsFunc(r.columnSets, lacksColumn) {
			steps = append(steps, step)
		}
	}
	return steps
}

func splitIdentifiers(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}

func newLowerCaseSet(words []string) map[string]bool {
	set := map[string]bool{}
	for _, word := range words {
		set[strings.ToLower(word)] = true
	}
	return set
}

// collectReaders returns the distinct nodes of steps other than from, certain readers first. It sorts steps in place.
func collectReaders(c *catalog.Catalog, from model.NodeIndex, steps []catalog.LineageStep) (readers []BrokenReader) {
	slices.SortStableFunc(steps, func(a, b catalog.LineageStep) int { return a.Uncertainty() - b.Uncertainty() })
	visited := map[model.NodeIndex]bool{from: true}
	for _, step := range steps {
		if !visited[step.Node] {
			visited[step.Node], readers = true, append(readers, newBrokenReader(c, step.Node, step.IsUnknown))
		}
	}
	return readers
}

func listDirectReaders(c *catalog.Catalog, n model.NodeIndex) []BrokenReader {
	return collectReaders(c, n, catalog.NewDirectSteps(c.ListNeighbors(n, model.Downstream)))
}

func newBrokenReader(c *catalog.Catalog, n model.NodeIndex, isUncertain bool) BrokenReader {
	return BrokenReader{c.Graph.ID(n), c.Name(n), isUncertain}
}
