// Package writeback writes descriptions back to a database, as the comments of its tables and columns.
package writeback

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"riffle/importer/connection"
	"riffle/model"
)

// Description is the description of a table, or of one of its columns.
type Description struct {
	Node   model.ID `json:"node"`
	Table  string   `json:"table"` // qualified, in SQL syntax
	Column string   `json:"column,omitempty"`
	Text   string   `json:"-"`
}

// Label returns "table" or "table#column".
func (d Description) Label() string { return strings.TrimSuffix(d.Table+"#"+d.Column, "#") }

// PlanStep is the planned action for one description: a SQL statement, or the reason that it is skipped.
type PlanStep struct {
	Description
	SQL    string `json:"sql,omitempty"`
	Reason string `json:"reason,omitempty"`
}

// Plan lists the statements that a push would execute.
type Plan struct {
	SetupStatements []string   `json:"setup"` // sets the session's encoding and SQL mode for Statements
	Statements      []PlanStep `json:"statements"`
	SkippedSteps    []PlanStep `json:"skipped"`
	UpToDateCount   int        `json:"current"` // descriptions that the database already has
}

// databaseTable is a table in the target database.
type databaseTable struct {
	name model.TableName
	// loadSlots returns the comment slots of the table, whose column is "", and of each of its columns.
	loadSlots        func(context.Context) ([]commentSlot, error)
	columnSkipReason string // set if column comments cannot be written
}

// commentSlot is the current comment of a table or column, and the means to set it.
type commentSlot struct {
	column, comment string
	// buildSQL returns the statement that sets the comment to text, or an error if the slot cannot hold text.
	buildSQL func(text string) (string, error)
}

// NewPlan compares descriptions with the database's current comments. It changes nothing.
func NewPlan(ctx context.Context, address *connection.Address, descriptions []Description) (*Plan, error) {
	listTables := listPostgresTables
	switch {
	case address.IsMetastore:
		listTables = listMetastoreTables
	case address.Kind == connection.MySQL:
		listTables = listMySQLTables
	case address.Kind != connection.Postgres:
		return nil, errors.New("descriptions can be pushed to postgres://, mysql://, hive+postgres:// and hive+mysql://")
	}
	reader, err := address.OpenReader(ctx)
	if err != nil {
		return nil, err
	}
	defer reader.Close()
	tables, err := listTables(ctx, reader, address.Path())
	if err != nil {
		return nil, err
	}
	plan := &Plan{SetupStatements: buildSetupStatements(address.Kind), Statements: []PlanStep{}, SkippedSteps: []PlanStep{}}
	for _, match := range matchTables(address.BuildLocation().Platform, tables, descriptions) {
		var slots []commentSlot
		if match.skipReason == "" {
			slots, err = match.table.loadSlots(ctx)
			if err != nil {
				return nil, err
			}
		}
		for _, d := range match.descriptions {
			if match.skipReason == "" && d.Column != "" {
				plan.addStep(d, slots, match.table.columnSkipReason)
			} else {
				plan.addStep(d, slots, match.skipReason)
			}
		}
	}
	return plan, nil
}

// tableMatch pairs the descriptions of one node with its database table.
type tableMatch struct {
	descriptions []Description
	table        *databaseTable
	skipReason   string
}

// matchTables finds the table for each node. descriptions must be grouped by node.
func matchTables(platform model.Platform, tables []databaseTable, descriptions []Description) []tableMatch {
	byLastPart := map[string][]*databaseTable{}
	lastPart := func(name model.TableName) string { return strings.ToLower(name[len(name)-1].Text) }
	for i := range tables {
		byLastPart[lastPart(tables[i].name)] = append(byLastPart[lastPart(tables[i].name)], &tables[i])
	}
	var matches []tableMatch
	matchCounts := map[*databaseTable]int{}
	for i, d := range descriptions {
		if i > 0 && d.Node == descriptions[i-1].Node {
			matches[len(matches)-1].descriptions = append(matches[len(matches)-1].descriptions, d)
			continue
		}
		m := tableMatch{descriptions: []Description{d}, skipReason: "the database has no such table"}
		if name, err := platform.ParseName(d.Table); err == nil {
			candidates := slices.DeleteFunc(slices.Clone(byLastPart[lastPart(name)]), func(t *databaseTable) bool { return len(name) > len(t.name) || !platform.IsSameName(name, t.name) })
			if len(candidates) == 1 {
				m.table, m.skipReason = candidates[0], ""
				matchCounts[m.table]++
			} else if len(candidates) > 1 {
				m.skipReason = fmt.Sprintf("its name matches %d tables in the database", len(candidates))
			}
		}
		matches = append(matches, m)
	}
	for i := range matches {
		if matchCounts[matches[i].table] > 1 {
			matches[i].skipReason = "another edited node matches the same table; name the one to push"
		}
	}
	return matches
}

func (p *Plan) addStep(d Description, slots []commentSlot, skipReason string) {
	columns := make([]model.Column, len(slots))
	for i, slot := range slots {
		columns[i].Name = slot.column
	}
	step := PlanStep{Description: d}
	switch i := model.FindColumn(columns, d.Column); {
	case i < 0:
		step.Reason = cmp.Or(skipReason, "the table has no such column")
	case slots[i].comment == d.Text:
		p.UpToDateCount++
		return
	default:
		var err error
		step.SQL, err = slots[i].buildSQL(d.Text)
		if err != nil {
			step.SQL, step.Reason = "", err.Error()
		} else if strings.ContainsFunc(step.SQL, unicode.IsControl) { // a terminal would interpret it when the plan is printed
			step.SQL, step.Reason = "", "its text or name has a control character"
		}
	}
	if step.Reason != "" {
		p.SkippedSteps = append(p.SkippedSteps, step)
	} else {
		p.Statements = append(p.Statements, step)
	}
}

// Apply executes the plan in one transaction, and returns the number of statements committed. That can be nonzero after
// an error, because MySQL commits each ALTER TABLE implicitly.
func (p *Plan) Apply(ctx context.Context, address *connection.Address) (appliedCount int, err error) {
	db, err := address.OpenWriter(ctx)
	if err != nil {
		return 0, err
	}
	defer db.Close()
	tx, err := db.BeginTx(ctx, nil)
	if err != nil {
		return 0, err
	}
	defer tx.Rollback() //nolint:errcheck // it fails after a commit
	for _, statement := range p.SetupStatements {
		if _, err := tx.ExecContext(ctx, statement); err != nil {
			return 0, err
		}
	}
	for _, step := range p.Statements {
		if _, err := tx.ExecContext(ctx, step.SQL); err != nil {
			return appliedCount, fmt.Errorf("%s: %w", step.Label(), err)
		}
		if address.Kind == connection.MySQL && !address.IsMetastore {
			appliedCount++
		}
	}
	if err := tx.Commit(); err != nil {
		return appliedCount, err
	}
	return len(p.Statements), nil
}
