package writeback

import (
	"context"
	"slices"

	"riffle/importer/connection"
	"riffle/internal/catalog"
	"riffle/model"
)

// PushPlan is the plan for writing edited descriptions back to a database.
type PushPlan struct {
	*Plan
	OtherLocationCount int `json:"elsewhere"` // descriptions of tables that are known to be in another location
}

// PlanPush builds the statements that write edited descriptions to address: those of the tables and columns in refs, or
// all if refs is empty.
func PlanPush(ctx context.Context, c *catalog.Catalog, address *connection.Address, refs []catalog.Ref) (*PushPlan, error) {
	var descriptions []Description
	plan, tables := new(PushPlan), c.Graph.FindKindRange(model.KindTable)
	for n := tables.Start; n < tables.End; n++ {
		if !c.Graph.Notes.HasEdits(n) {
			continue
		}
		node := c.Graph.Node(n)
		edited := slices.DeleteFunc(listEditedDescriptions(c, n, &node), func(d Description) bool {
			return len(refs) > 0 && !slices.Contains(refs, catalog.Ref{Node: n}) && !slices.Contains(refs, catalog.Ref{Node: n, Column: d.Column})
		})
		if node.Location.Normalize().ConflictsWith(address.BuildLocation()) {
			plan.OtherLocationCount += len(edited)
		} else {
			descriptions = append(descriptions, edited...)
		}
	}
	var err error
	plan.Plan, err = NewPlan(ctx, address, descriptions)
	return plan, address.WrapError(err)
}

// listEditedDescriptions returns the current descriptions of table n and its columns that come from notes.
func listEditedDescriptions(c *catalog.Catalog, n model.NodeIndex, node *model.Node) (edited []Description) {
	name := node.Name
	if location, qualified := node.ID.SplitLocation(); location.Platform != "" { // the ID then has the most qualified name
		name = qualified
	}
	seenColumns := map[string]bool{}
	for _, note := range slices.Backward(c.Graph.Notes.ListBySubject(n)) {
		if i := model.FindColumn(node.Columns, note.Column); note.Action != model.ActionDescribe || note.IsUndone || note.Column != "" && i < 0 {
			continue
		} else if note.Column != "" {
			note.Column = node.Columns[i].Name
		}
		if !seenColumns[note.Column] && !note.IsRemoval {
			edited = append(edited, Description{Node: node.ID, Table: name, Column: note.Column, Text: note.Text})
		}
		seenColumns[note.Column] = true
	}
	slices.Reverse(edited)
	return edited
}
