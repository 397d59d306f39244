package transfer

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"riffle/importer/connection"
)

// loadPlan maps each result column to a target column.
type loadPlan struct {
	sourceColumns, targetColumns []column
	convertedIndexes             []int // the columns whose values need validation and conversion
	partitionIndex               int   // -1 without a partition
	day                          string
}

func formatColumnNames(columns []column) string {
	var list []string
	for _, c := range columns {
		list = append(list, fmt.Sprintf("%q", c.name))
	}
	return strings.Join(list, ", ")
}

// validateResultColumns rejects an empty column list and duplicate names. It returns the index of the partition column,
// or -1 if partition is empty.
func validateResultColumns(columns []column, partition string) (int, error) {
	if len(columns) == 0 {
		return -1, errors.New("the query has no columns")
	}
	for i, c := range columns {
		if slices.ContainsFunc(columns[:i], func(other column) bool { return other.name == c.name }) {
			return -1, fmt.Errorf("the query has two columns called %q; rename one with AS", c.name)
		}
	}
	if partition == "" {
		return -1, nil
	}
	index := findColumn(columns, partition)
	if index < 0 {
		index = findColumn(columns, strings.Trim(partition, "\"`"))
	}
	if index < 0 {
		return -1, fmt.Errorf("the partition %q is not a column of the query, which has %s", partition, formatColumnNames(columns))
	}
	return index, nil
}

func (t dataType) isValidPartitionType() bool {
	return slices.Contains([]typeKind{kindNull, kindText, kindDate, kindTimestamp, kindTimestampTZ}, t.kind) || t.engine == connection.SQLite
}

func newPartitionTypeError(c column) error {
	return fmt.Errorf("the partition %q is not a date, a timestamp or text", c.name)
}

func newLoadPlan(sourceColumns []column, target *tableMetadata, partitionIndex int, day string) (*loadPlan, error) {
	p := &loadPlan{sourceColumns: sourceColumns, partitionIndex: partitionIndex, day: day}
	for i, c := range sourceColumns {
		index := findColumn(target.columns, c.name)
		if index < 0 {
			return nil, fmt.Errorf("the table has no column %q, only %s; add that column, or drop the table and backfill", c.name, formatColumnNames(target.columns))
		}
		targetColumn := target.columns[index]
		if slices.Contains(p.targetColumns, targetColumn) {
			return nil, fmt.Errorf("two columns of the query map to the target column %q", targetColumn.name)
		}
		p.targetColumns = append(p.targetColumns, targetColumn)
		if !targetColumn.isSupersetOf(c.dataType) {
			p.convertedIndexes = append(p.convertedIndexes, i)
		}
	}
	if partitionIndex >= 0 && !p.targetColumns[partitionIndex].isValidPartitionType() {
		return nil, newPartitionTypeError(p.targetColumns[partitionIndex])
	}
	return p, nil
}

// convertRow converts row in place to the target's types, and checks that it belongs to the partition.
func (p *loadPlan) convertRow(row []cellValue) error {
	for _, i := range p.convertedIndexes {
		targetColumn := &p.targetColumns[i]
		if row[i].kind == kindNull {
			if targetColumn.isNotNull {
				return fmt.Errorf("column %q takes no NULL", targetColumn.name)
			}
			continue
		}
		converted, err := targetColumn.convertValue(row[i], &p.sourceColumns[i].dataType)
		if err != nil {
			return fmt.Errorf("column %q is %s, and %s %w", targetColumn.name, targetColumn.declaration, row[i], err)
		}
		row[i] = converted
	}
	if p.partitionIndex >= 0 && !p.isInPartition(row[p.partitionIndex]) {
		return p.newOutsidePartitionError(row[p.partitionIndex])
	}
	return nil
}

// isInPartition is the client-side equivalent of buildPartitionPredicate.
func (p *loadPlan) isInPartition(v cellValue) bool {
	text := v.text
	if v.kind == kindTimestampTZ && !bytes.HasSuffix(text, []byte("+00")) {
		text = normalizeText(v)
	}
	if v.kind == kindNull || v.kind == kindBinary || len(text) < len(p.day) || string(text[:len(p.day)]) != p.day {
		return false
	}
	if v.kind != kindText && text[len(text)-1] == 'C' { // BC
		return false
	}
	return len(text) == len(p.day) || text[len(p.day)] == ' ' || text[len(p.day)] == 'T'
}

func (p *loadPlan) newOutsidePartitionError(v cellValue) error {
	c, zone := p.targetColumns[p.partitionIndex], ""
	if c.kind == kindTimestampTZ {
		zone = " in UTC"
	}
	return fmt.Errorf("column %q holds %s, which is outside the partition %s%s", c.name, v, p.day, zone)
}

// buildPartitionPredicate returns the SQL condition for the rows that the run replaces. p.day has been validated as a date,
// so it needs no escaping.
func (p *loadPlan) buildPartitionPredicate() string {
	if p.partitionIndex < 0 {
		return "1 = 1"
	}
	c := p.targetColumns[p.partitionIndex]
	name := c.engine.QuoteName(c.name)
	textPredicate := fmt.Sprintf("(%[1]s = '%[2]s' OR %[1]s LIKE '%[2]s %%' OR %[1]s LIKE '%[2]sT%%')", name, p.day)
	switch {
	case c.engine == connection.SQLite: // SQLite can use an index for the range, but not for LIKE
		return fmt.Sprintf("%[1]s >= '%[2]s' AND %[1]s < '%[2]sU' AND %[3]s", name, p.day, textPredicate)
	case c.kind == kindText:
		return textPredicate
	case c.kind == kindDate:
		return fmt.Sprintf("%s = '%s'", name, p.day)
	}
	start, _ := time.Parse(time.DateOnly, p.day)
	formatBound := func(t time.Time) []byte { return dateTime{time: t}.format(c.kind, getUTCSuffix(c.engine)) }
	return fmt.Sprintf("%[1]s >= '%[2]s' AND %[1]s < '%[3]s'", name, formatBound(start), formatBound(start.AddDate(0, 0, 1)))
}
