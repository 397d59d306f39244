package amundsen

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"slices"
	"strings"

	"riffle/importer"
	"riffle/model"
	"riffle/model/redact"
)

// tableAccumulator accumulates the data that several files give about one table.
type tableAccumulator struct {
	model.Node
	schemaID      model.ID
	propIndex     importer.PropIndex
	packedColumns []byte // varint-encoded; a large catalog has millions of columns, and structs would take twice the input's size
}

func (t *tableAccumulator) setProp(key, value string) {
	t.propIndex.Set(&t.Props, model.Prop{Key: key, Value: value})
}

func (r *rowReader) getOrCreateTable(k resourceKey) *tableAccumulator {
	n := k.newTableNode()
	if r.tables[n.ID] == nil {
		n.Priority = model.PriorityMention
		r.tables[n.ID] = &tableAccumulator{Node: n, schemaID: k.newSchemaNode().ID}
	}
	return r.tables[n.ID]
}

// withTable calls update with the table that the current row identifies, creating it if necessary.
func (r *rowReader) withTable(update func(*tableAccumulator) error) error {
	if err := r.requireCells(platformColumn, tableColumn); err != nil {
		return err
	}
	if k := (resourceKey{r.CellText(platformColumn), r.CellText(clusterColumn), r.CellText(schemaColumn), r.CellText(tableColumn), ""}); k != r.lastKey {
		r.lastKey, r.lastTable = k, r.getOrCreateTable(k)
	}
	return update(r.lastTable)
}

// resolveKey parses text, a key from the cell in column, and returns its table and column name.
func (r *rowReader) resolveKey(column int, text string) (*tableAccumulator, string, error) {
	k, ok := parseKey(text)
	if !ok || k.table == "" {
		return nil, "", r.WrapCellError(column, fmt.Errorf("%.80q is not a key like hive://gold.schema/table", redact.Text(text)))
	}
	return r.getOrCreateTable(k), strings.Clone(k.column), nil
}

func (r *rowReader) cloneList(column int) []string {
	list := r.SplitList(column)
	for i := range list {
		list[i] = strings.Clone(list[i])
	}
	return list
}

func (r *rowReader) readTable() error {
	const description, tags, isView, descriptionSource = firstDataColumn, firstDataColumn + 1, firstDataColumn + 2, firstDataColumn + 3
	return r.withTable(func(t *tableAccumulator) error {
		t.Priority, t.Tags = model.PriorityDescription, append(t.Tags, r.cloneList(tags)...)
		// A programmatic description is stored as a property, so that it does not replace the description.
		if sourceName := r.cloneText(descriptionSource); sourceName != "" && sourceName != "description" {
			t.setProp(sourceName, r.cloneText(description))
		} else {
			t.Description = cmp.Or(r.cloneText(description), t.Description)
		}
		view, _, err := r.ParseBool(isView)
		if view {
			t.setProp(model.PropType, "view")
		}
		return err
	})
}

func (r *rowReader) readColumn() error {
	const name, kind, description, order, badges = firstDataColumn, firstDataColumn + 1, firstDataColumn + 2, firstDataColumn + 3, firstDataColumn + 4
	return r.withTable(func(t *tableAccumulator) error {
		position, err := r.ParseNumber(order)
		t.Priority, t.packedColumns = model.PriorityDescription, binary.AppendVarint(t.packedColumns, int64(position))
		for _, text := range [...]string{r.CellText(name), r.CellText(kind), r.CellText(description), strings.Join(r.SplitList(badges), ",")} {
			t.packedColumns = append(binary.AppendUvarint(t.packedColumns, uint64(len(text))), text...)
		}
		return cmp.Or(err, r.requireCells(name))
	})
}

// unpackColumns decodes packedColumns, ordered by sort_order.
func (t *tableAccumulator) unpackColumns() []model.Column {
	type orderedColumn struct {
		position int64
		model.Column
	}
	var unpacked []orderedColumn
	rest := t.packedColumns
	nextText := func() string {
		length, size := binary.Uvarint(rest)
		value := rest[size:][:length]
		rest = rest[size+len(value):]
		return string(value)
	}
	for len(rest) > 0 {
		position, size := binary.Varint(rest)
		rest = rest[size:]
		unpacked = append(unpacked, orderedColumn{position, model.Column{Name: nextText(), Type: nextText(), Description: nextText(), Tags: strings.FieldsFunc(nextText(), func(c rune) bool { return c == ',' })}})
	}
	slices.SortStableFunc(unpacked, func(a, b orderedColumn) int { return cmp.Compare(a.position, b.position) })
	columns := make([]model.Column, len(unpacked))
	for i := range unpacked {
		columns[i] = unpacked[i].Column
	}
	return columns
}

func (r *rowReader) readBadges() error {
	return r.withTable(func(t *tableAccumulator) error {
		t.Tags = append(t.Tags, r.cloneList(firstDataColumn)...)
		return nil
	})
}

func (r *rowReader) readOwners() error {
	return r.withTable(func(t *tableAccumulator) error {
		for _, owner := range r.SplitList(firstDataColumn) {
			r.builder.AddLink(model.NewAccountID(owner), model.RelOwns, t.ID)
		}
		return nil
	})
}

func (r *rowReader) readTableUsage() error {
	const user, count, column = firstDataColumn, firstDataColumn + 1, firstDataColumn + 2
	return r.withTable(func(t *tableAccumulator) error {
		usage, err := r.parseUsage(user, count, t.ID)
		r.builder.AddUsage(usage)
		usage.Column = r.CellText(column)
		if usage.Column != "" && usage.Column != "*" {
			r.builder.AddUsage(usage)
		}
		return err
	})
}

func (r *rowReader) parseUsage(user, count int, resource model.ID) (usage model.Usage, err error) {
	usage.Resource = resource
	if r.CellText(user) != "" {
		usage.User = model.NewAccountID(r.CellText(user))
	}
	usage.Count, err = r.ParseCount(count)
	return usage, err
}

func (r *rowReader) readTask() error {
	const task, dag, link, generates = firstDataColumn, firstDataColumn + 1, firstDataColumn + 2, firstDataColumn + 3
	return r.withTable(func(t *tableAccumulator) error {
		location, name := model.Location{Platform: "airflow", Host: r.CellText(clusterColumn)}, r.CellText(dag)+"."+r.CellText(task)
		workflow := model.Node{ID: model.NewLocatedID(model.KindWorkflow, location, r.CellText(dag)), Priority: model.PriorityDescription, Name: r.CellText(dag)}
		job := model.Node{ID: model.NewLocatedID(model.KindJob, location, name), Priority: model.PriorityDescription, Name: name}
		// A task is often named after its table. Put the DAG last, so that the table's name does not resolve to the
		// task.
		if strings.Contains(r.CellText(task), ".") {
			job.Name, job.Aliases = r.CellText(task)+" ("+r.CellText(dag)+")", []string{name}
			job.ID = model.NewLocatedID(model.KindJob, location, job.Name)
		}
		job.Props.SetText(model.PropURL, strings.ReplaceAll(r.CellText(link), "{dag_id}", r.CellText(dag)))
		r.builder.AddNode(&workflow)
		r.builder.AddNode(&job)
		r.builder.AddLink(job.ID, model.RelPartOf, workflow.ID)
		writes, isSet, err := r.ParseBool(generates)
		if writes || !isSet {
			r.builder.AddLink(job.ID, model.RelFeeds, t.ID)
		} else {
			r.builder.AddLink(t.ID, model.RelFeeds, job.ID)
		}
		return cmp.Or(err, r.requireCells(task, dag))
	})
}

func (r *rowReader) readLastUpdated() error {
	return r.withTable(func(t *tableAccumulator) (err error) {
		t.UpdatedAt, err = r.ParseTime(firstDataColumn)
		return err
	})
}

func (r *rowReader) readWatermark() error {
	const partition, partitionType = firstDataColumn, firstDataColumn + 1
	return r.withTable(func(t *tableAccumulator) error {
		t.setProp(r.cloneText(partitionType), r.cloneText(partition))
		return r.requireCells(partitionType)
	})
}

func (r *rowReader) readSourceCodeLink() error {
	return r.withTable(func(t *tableAccumulator) error {
		t.setProp("code", r.cloneText(firstDataColumn))
		return nil
	})
}

func (r *rowReader) readReport() error {
	const resource, name, link = 0, 1, 2
	t, _, err := r.resolveKey(resource, r.CellText(resource))
	if err == nil {
		t.setProp("report: "+r.CellText(name), r.cloneText(link))
	}
	return err
}

func (r *rowReader) readSchema() error {
	k, ok := parseKey(r.CellText(0))
	if !ok {
		return r.WrapCellError(0, fmt.Errorf("%.80q is not a key like hive://gold.schema", redact.Text(r.CellText(0))))
	}
	n := k.newSchemaNode()
	n.Description, r.schemas[n.ID] = r.CellText(1), true
	r.builder.AddNode(&n)
	return nil
}

func (r *rowReader) readLineage() error {
	from, fromColumn, fromError := r.resolveKey(0, r.CellText(0))
	to, toColumn, toError := r.resolveKey(1, r.CellText(1))
	if err := cmp.Or(fromError, toError); err != nil {
		return err
	}
	endpoints := [2]model.ID{from.ID, to.ID}
	columns := r.edges[endpoints]
	if fromColumn != "" && toColumn != "" {
		columns = append(columns, model.ColumnPair{From: fromColumn, To: toColumn})
	}
	r.edges[endpoints] = columns
	return nil
}

func (r *rowReader) finishTables() {
	for endpoints, columns := range r.edges {
		r.builder.AddEdge(&model.Edge{From: endpoints[0], Rel: model.RelFeeds, To: endpoints[1], Columns: columns})
	}
	for id, t := range r.tables {
		t.Columns, t.Tags = t.unpackColumns(), slices.Compact(slices.Sorted(slices.Values(t.Tags)))
		r.builder.AddNode(&t.Node)
		if r.schemas[t.schemaID] {
			r.builder.AddLink(id, model.RelPartOf, t.schemaID)
		}
		delete(r.tables, id)
	}
}
