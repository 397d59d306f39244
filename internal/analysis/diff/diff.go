package diff

import (
	"cmp"
	"slices"

	"riffle/internal/analysis/incident"
	"riffle/internal/catalog"
	"riffle/model"
	"riffle/model/parallel"
)

// Diff lists the changes between two catalogs. It references the memory of neither, so both may be closed.
type Diff struct {
	Additions, Removals, Modifications []Change // each ordered with breaking changes first, then by rank

	BreakingCount       int // nodes that have a breaking change
	UnknownColumnsCount int // tables whose SQL changed, and whose columns are not known on both sides
	UnmeasuredCount     int // changes without an Impact, because impactNodeBudget was exhausted
}

// ChangeAction is what happened to a node, or to a part of one.
type ChangeAction string

// The actions.
const (
	ActionAdded   ChangeAction = "added"
	ActionRemoved ChangeAction = "removed"
	ActionChanged ChangeAction = "changed"
)

// Change is a node that was added, removed or changed. Its Summary is from the new catalog, unless it was removed.
type Change struct {
	catalog.Summary
	Action     ChangeAction           `json:"action"`
	IsBreaking bool                   `json:"breaking"`
	Deltas     []Delta                `json:"changes"`
	Impact     *incident.ImpactTotals `json:"-"` // nil if the change affects no data, or was not measured

	impactRoots    []catalog.Ref // where the impact analysis starts; empty if the change affects no data
	usesOldCatalog bool          // impactRoots refers to the old catalog, because the new one lacks the edges
}

// Delta is one difference in a node.
type Delta struct {
	Subject  string       `json:"what"` // one of the Delta constants, a prop's key, or a relation
	Action   ChangeAction `json:"action"`
	Name     string       `json:"name,omitempty"` // of the column, tag or other node
	OldValue string       `json:"old,omitempty"`
	NewValue string       `json:"new,omitempty"`
	Patch    string       `json:"patch,omitempty"` // of SQL, as a unified diff

	Readers []BrokenReader `json:"readers,omitempty"` // non-empty if the delta is breaking

	hasLostLineage bool // a reader's column lineage was removed along with the column
}

// The values of Delta.Subject.
const (
	DeltaNode        = "node"
	DeltaName        = "name"
	DeltaMerge       = "merge"
	DeltaSQL         = "sql"
	DeltaColumn      = "column"
	DeltaType        = "type"
	DeltaInput       = "input"
	DeltaDescription = "description"
	DeltaTag         = "tag"
)

// BrokenReader is a node that still reads a removed node, or a removed or retyped column.
type BrokenReader struct {
	ID          model.ID `json:"id"`
	Name        string   `json:"name"`
	IsUncertain bool     `json:"unknown,omitempty"` // column lineage is missing, so it may not read the column
}

// CompareCatalogs returns the changes from before to after, in time linear in their size.
func CompareCatalogs(before, after *catalog.Catalog) *Diff {
	matcher := matchNodes(before, after)
	d := &Diff{Additions: []Change{}, Removals: []Change{}, Modifications: []Change{}}
	type chunkResult struct {
		changes             []Change
		unknownColumnsCount int
	}
	chunks := parallel.MapChunks(after.Len(), func(lo, hi uint32) (result chunkResult) {
		for n := lo; n < hi; n++ {
			change, hasUnknownColumns := matcher.compareNode(n)
			if change != nil {
				result.changes = append(result.changes, *change)
			}
			if hasUnknownColumns {
				result.unknownColumnsCount++
			}
		}
		return result
	})
	for _, chunk := range chunks {
		d.addChanges(chunk.changes...)
		d.UnknownColumnsCount += chunk.unknownColumnsCount
	}
	for n := range model.NodeIndex(before.Len()) {
		if matcher.isRemoved(n) {
			d.addChanges(matcher.buildRemovalChange(n))
		}
	}
	for _, changes := range [][]Change{d.Additions, d.Removals, d.Modifications} {
		slices.SortFunc(changes, func(a, b Change) int {
			return cmp.Or(b.computeSortPriority()-a.computeSortPriority(), cmp.Compare(b.Rank, a.Rank), cmp.Compare(a.ID, b.ID))
		})
	}
	matcher.measureImpacts(d)
	return d
}

func (c *Change) computeSortPriority() int {
	if c.IsBreaking {
		return 2
	}
	return min(1, len(c.impactRoots))
}

func (d *Diff) addChanges(changes ...Change) {
	for _, change := range changes {
		change.Deltas = append([]Delta{}, change.Deltas...)
		change.IsBreaking = slices.ContainsFunc(change.Deltas, func(e Delta) bool { return len(e.Readers) > 0 })
		if change.IsBreaking {
			d.BreakingCount++
		}
		switch change.Action {
		case ActionAdded:
			d.Additions = append(d.Additions, change)
		case ActionRemoved:
			d.Removals = append(d.Removals, change)
		case ActionChanged:
			d.Modifications = append(d.Modifications, change)
		}
	}
}
