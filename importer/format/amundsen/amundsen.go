// Package amundsen reads the CSV files that Amundsen's databuilder loads.
package amundsen

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"sync"

	"riffle/importer"
	"riffle/importer/tabular"
	"riffle/model"
)

// Format reads a directory of Amundsen CSV files as one source.
var Format = importer.Format{
	Name:       "amundsen",
	Recognize:  func(f *importer.File) bool { _, found := detectFileType(f); return found },
	GroupFiles: importer.GroupByDirectory,
	Read:       readBatch,
}

// fileType describes one type of CSV file: its columns and the method that reads a row. The first columns identify the
// row's table or dashboard.
type fileType struct {
	layout  tabular.Layout
	readRow func(*rowReader) error
}

// Indexes of the key columns that every table or dashboard file starts with, and of the first column after them.
const (
	platformColumn, productColumn = 0, 0
	clusterColumn                 = 1
	schemaColumn, groupColumn     = 2, 2
	tableColumn, dashboardColumn  = 3, 3
	firstDataColumn               = 4
)

// fileTypes lists the file types. A type precedes any other whose required columns are a subset of its own.
var fileTypes = sync.OnceValue(func() []fileType {
	required, optional := tabular.RequiredColumn, tabular.OptionalColumn
	key := func(tableNames ...string) tabular.Layout {
		return tabular.Layout{required("database", "db", "db_name"), required("cluster"), required("schema", "schema_name"), required(tableNames...)}
	}
	newTableLayout := func(columns ...tabular.Column) tabular.Layout { return append(key("table_name", "table"), columns...) }
	newDashboardLayout := func(columns ...tabular.Column) tabular.Layout {
		return append(tabular.Layout{optional("product"), optional("cluster"), required("dashboard_group_id"), required("dashboard_id")}, columns...)
	}
	return []fileType{
		{newTableLayout(required("name"), required("col_type"), optional("description"), optional("sort_order"), optional("badges")), (*rowReader).readColumn},
		{newTableLayout(required("name"), required("category")), (*rowReader).readBadges},
		{newTableLayout(required("owners")), (*rowReader).readOwners},
		{newTableLayout(required("user_email"), required("read_count"), optional("column")), (*rowReader).readTableUsage},
		{newTableLayout(required("task_id"), required("dag_id"), optional("application_url_template"), optional("generates_table")), (*rowReader).readTask},
		{newTableLayout(required("last_updated_time_epoch")), (*rowReader).readLastUpdated},
		{newTableLayout(required("part_name"), required("part_type")), (*rowReader).readWatermark},
		{newTableLayout(required("source"), optional("source_type")), (*rowReader).readSourceCodeLink},
		{newTableLayout(required("stat_name")), newSkipHandler("column statistics, which hold values from the data")},
		{append(key("name", "table_name", "table"), required("description"), optional("tags"), optional("is_view"), optional("description_source")), (*rowReader).readTable},
		{tabular.Layout{required("source_table_key"), required("target_table_key")}, (*rowReader).readLineage},
		{tabular.Layout{required("source_column_key"), required("target_column_key")}, (*rowReader).readLineage},
		{tabular.Layout{required("schema_key"), required("description")}, (*rowReader).readSchema},
		{tabular.Layout{required("resource_uri"), required("name"), required("url")}, (*rowReader).readReport},
		{tabular.Layout{required("name"), required("tag_type")}, newSkipHandler("a list of tags, which names nothing to tag")},
		{tabular.Layout{required("email"), required("github_username", "employee_type"), required("team_name"), optional("full_name"), optional("first_name"), optional("last_name"),
			optional("slack_id"), optional("is_active"), optional("role_name"), optional("manager_email")}, (*rowReader).readUser},
		{newDashboardLayout(required("dashboard_name"), optional("description"), optional("dashboard_group"), optional("created_timestamp"),
			optional("dashboard_url"), optional("tags")), (*rowReader).readDashboard},
		{newDashboardLayout(required("table_ids")), (*rowReader).readDashboardTables},
		{newDashboardLayout(required("email"), required("view_count")), (*rowReader).readDashboardViews},
		{newDashboardLayout(required("email")), (*rowReader).readDashboardOwner},
		{newDashboardLayout(required("last_modified_timestamp")), (*rowReader).readDashboardModified},
		{newDashboardLayout(required("execution_timestamp"), required("execution_state")), (*rowReader).readDashboardRun},
		{newDashboardLayout(required("query_text"), optional("query_name")), (*rowReader).readDashboardQuery},
	}
})

func detectFileType(f *importer.File) (fileType, bool) {
	types := fileTypes()
	findIndex := func(headings []string) int {
		return slices.IndexFunc(types, func(s fileType) bool { return s.layout.MatchesHeadings(headings) })
	}
	if header, found := tabular.FindHeader(f, func(headings []string) bool { return len(headings) > 1 && findIndex(headings) >= 0 }); found {
		return types[findIndex(header.Headings)], true
	}
	return fileType{}, false
}

type rowReader struct {
	*tabular.Rows
	isSkipRecorded bool // the current file is already recorded as skipped
	builder        model.Builder

	lastKey    resourceKey // caches the lookup, since consecutive rows usually have the same table
	lastTable  *tableAccumulator
	tables     map[model.ID]*tableAccumulator
	schemas    map[model.ID]bool
	dashboards map[model.ID]*model.Node
	queries    map[model.ID]*strings.Builder // SQL by dashboard
	edges      map[[2]model.ID][]model.ColumnPair
}

func readBatch(ctx context.Context, batch []*importer.File, env *importer.Env) ([]*model.Source, error) {
	r := &rowReader{
		tables: map[model.ID]*tableAccumulator{}, schemas: map[model.ID]bool{}, dashboards: map[model.ID]*model.Node{},
		queries: map[model.ID]*strings.Builder{}, edges: map[[2]model.ID][]model.ColumnPair{},
	}
	for _, f := range importer.SortByPath(batch) {
		if err := r.readFile(ctx, f); err != nil {
			return nil, err
		}
	}
	r.finishTables()
	for _, n := range r.dashboards {
		r.builder.AddNode(n)
	}
	return importer.FinalizeSource(env.NewBatchSourceInfo("amundsen", batch), &r.builder)
}

func (r *rowReader) readFile(ctx context.Context, f *importer.File) (err error) {
	s, _ := detectFileType(f)
	r.Rows, err = s.layout.Open(f)
	if err != nil {
		return err
	}
	defer r.Close()
	r.isSkipRecorded = false
	return r.ForEach(ctx, func() error { return s.readRow(r) })
}

func newSkipHandler(reason string) func(*rowReader) error {
	return func(r *rowReader) error {
		if !r.isSkipRecorded {
			r.builder.AddSkip(model.Skip{Location: r.FileLine(), Reason: reason})
		}
		r.isSkipRecorded = true
		return nil
	}
}

// cloneText returns a copy of the cell that is safe to retain.
func (r *rowReader) cloneText(column int) string { return strings.Clone(r.CellText(column)) }

// requireCells returns an error if the cell in any of columns is empty.
func (r *rowReader) requireCells(columns ...int) error {
	for _, column := range columns {
		if r.CellText(column) == "" {
			return r.WrapCellError(column, errors.New("the cell is empty"))
		}
	}
	return nil
}

func (r *rowReader) readUser() error {
	const email, _, team, fullName, firstName, lastName, chat, active, role, manager = 0, 1, 2, 3, 4, 5, 6, 7, 8, 9
	if err := r.requireCells(email); err != nil {
		return err
	}
	n := model.Node{ID: model.NewAccountID(r.CellText(email)), Name: cmp.Or(r.CellText(fullName), strings.TrimSpace(r.CellText(firstName)+" "+r.CellText(lastName)))}
	n.Props.SetText(model.PropEmail, r.CellText(email))
	n.Props.SetText(model.PropChat, r.CellText(chat))
	n.Props.SetText("role", r.CellText(role))
	n.Props.SetText("manager", r.CellText(manager))
	isActive, isSet, err := r.ParseBool(active)
	if isSet {
		n.Props.SetBool(model.PropActive, isActive)
	}
	r.builder.AddNode(&n)
	if name := r.CellText(team); name != "" {
		r.builder.AddNode(&model.Node{ID: model.NewID(model.KindGroup, name), Priority: model.PriorityDescription})
		r.builder.AddLink(n.ID, model.RelMemberOf, model.NewID(model.KindGroup, name))
	}
	return err
}
