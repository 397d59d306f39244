package demo

import (
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"

	"riffle/model"
)

const (
	bytesPerValue = 14
	bytesPerFile  = 256 << 20
)

// columnSpec is a table's column, with the "table.column" names that flow into it.
type columnSpec struct {
	model.Column
	inputs []string
}

func (g *sourceGenerator) addTables() {
	columns := map[string][]columnSpec{}
	for _, t := range g.Tables {
		columns[t.Name] = g.parseColumns(t, columns)
	}
	for _, t := range g.Tables {
		jobIndex := slices.IndexFunc(g.Jobs, func(j jobSpec) bool { return slices.Contains(j.Writes, t.Name) })
		if jobIndex < 0 {
			g.errs = append(g.errs, fmt.Errorf("no job writes %s", t.Name))
			continue
		}
		node := model.Node{UpdatedAt: g.findLastSuccess(jobIndex).AddDate(0, 0, -t.DaysBehind), Props: buildTableProps(t, len(columns[t.Name]))}
		for _, c := range columns[t.Name] {
			node.Columns = append(node.Columns, c.Column)
		}
		node.Details = g.generateHealth(t, node.UpdatedAt)
		g.addEntity(&g.warehouseBuilder, t.entitySpec, node)
		for _, input := range t.Reads {
			edge := model.Edge{From: g.lookupID(input), Rel: model.RelFeeds, To: g.lookupID(t.Name), Via: g.lookupID(g.Jobs[jobIndex].Name)}
			if !t.LacksColumnLineage {
				addColumnLineage(&edge, t.SQL, input, columns[input], columns[t.Name])
			}
			g.warehouseBuilder.AddEdge(&edge)
		}
	}
}

// parseColumns parses lines of "name | type | description | inputs | tags". A line with only a name copies that column
// from an input table.
func (g *sourceGenerator) parseColumns(t tableSpec, columnsByTable map[string][]columnSpec) []columnSpec {
	var columns []columnSpec
	for line := range strings.Lines(t.Columns) {
		var fields [5]string
		for i, field := range strings.SplitN(line, "|", len(fields)) {
			fields[i] = strings.TrimSpace(field)
		}
		c := columnSpec{model.Column{Name: fields[0], Type: fields[1], Description: fields[2], Tags: strings.Fields(fields[4])}, strings.Fields(fields[3])}
		for _, input := range t.Reads {
			if i := slices.IndexFunc(columnsByTable[input], func(other columnSpec) bool { return other.Name == c.Name }); c.Type == "" && i >= 0 {
				c = columnSpec{columnsByTable[input][i].Column, []string{model.LastNamePart(input) + "." + c.Name}}
			}
		}
		if c.Type == "" {
			g.errs = append(g.errs, fmt.Errorf("no input of %s has a column %s", t.Name, c.Name))
		}
		columns = append(columns, c)
	}
	return columns
}

// addColumnLineage adds to edge the columns of input that flow into the output table, and those that sql joins, filters
// or groups by.
func addColumnLineage(edge *model.Edge, sql, input string, from, to []columnSpec) {
	_, clauses, _ := strings.Cut(sql, "from ")
	words := strings.FieldsFunc(clauses, func(r rune) bool { return r != '_' && !unicode.IsLetter(r) })
	for _, source := range from {
		qualified := model.LastNamePart(input) + "." + source.Name
		for _, target := range to {
			if slices.Contains(target.inputs, qualified) {
				edge.Columns = append(edge.Columns, model.ColumnPair{From: source.Name, To: target.Name})
			}
		}
		if slices.Contains(words, source.Name) {
			edge.IndirectColumns = append(edge.IndirectColumns, model.ColumnPair{From: source.Name})
		}
	}
	edge.HasCompleteColumns = true
}

func buildTableProps(t tableSpec, columnCount int) model.Props {
	var props model.Props
	layer, _, _ := strings.Cut(t.Name, ".")
	size := 4096 + t.Rows*int64(columnCount)*bytesPerValue
	props.SetText(model.PropLayer, layer)
	props.SetText(model.PropFormat, "parquet")
	props.SetInt(model.PropRows, t.Rows)
	props.SetInt(model.PropBytes, size)
	props.SetInt(model.PropFiles, max(t.Partitions, 1+size/bytesPerFile))
	if t.Partitions > 0 {
		props.SetInt(model.PropPartitions, t.Partitions)
	}
	props.SetText(model.PropSQL, t.SQL)
	return props
}

// generateHealth returns the test results and freshness of t, as checked at the end of the nightly run.
func (g *sourceGenerator) generateHealth(t tableSpec, updated time.Time) *model.Details {
	if t.KeyColumn == "" && !t.HasFreshnessCheck {
		return nil
	}
	details, checked := new(model.Details), g.nightlyRunStart.Add(nightlyRunDuration)
	if t.KeyColumn != "" {
		for _, name := range [...]string{"unique", "not_null"} {
			details.Tests = append(details.Tests, model.DataTest{Name: name, Column: t.KeyColumn, Status: model.StatusOK, ExecutedAt: checked})
		}
	}
	if t.FailingTest != nil {
		test := *t.FailingTest
		test.Status, test.ExecutedAt = model.StatusFailed, checked
		details.Tests = append(details.Tests, test)
	}
	if t.HasFreshnessCheck {
		const warnAfter, errorAfter = 26 * time.Hour, 2 * oneDay
		details.Freshness = model.Freshness{WarnAfter: model.Seconds(warnAfter.Seconds()), ErrorAfter: model.Seconds(errorAfter.Seconds()), Status: model.StatusOK, CheckedAt: checked}
		switch age := checked.Sub(updated); {
		case age > errorAfter:
			details.Freshness.Status = model.StatusFailed
		case age > warnAfter:
			details.Freshness.Status = model.StatusWarn
		}
	}
	return details
}
