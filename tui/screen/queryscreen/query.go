package queryscreen

import (
	"context"
	"errors"
	"strings"

	"riffle/importer/connection"
	"riffle/internal/catalog"
	"riffle/internal/jobs"
	"riffle/internal/jobs/lookup"
	"riffle/internal/jobs/query"
	"riffle/internal/report/pagereport"
	"riffle/internal/textformat"
	"riffle/model"
	"riffle/tui/keymap"
	"riffle/tui/screen"
	"riffle/tui/widget"
)

// QueryScreen shows a SQL editor above the rows of the last query.
type QueryScreen struct {
	host     screen.Host
	table    *catalog.Ref   // the table that the screen was opened from, or nil
	columns  []model.Column // the columns of table
	job      *jobs.Job      // the job that the screen was opened from or has drafted, or nil
	address  *connection.Address
	editor   *widget.CodeEditor
	day      model.Day
	rowLimit int

	screen.Task
	grid          *widget.Grid
	lastStatement *query.Statement // produced the rows in grid
	errorText     string           // shown in place of the grid
}

// maxGridRows is the maximum number of rows that the grid holds.
const maxGridRows = 100 * query.DefaultLimit

func newQueryScreen(host screen.Host, sql string) *QueryScreen {
	return &QueryScreen{host: host, editor: widget.NewCodeEditor(sql), day: jobs.DefaultDay(host.Now()), rowLimit: query.DefaultLimit}
}

func openTableQuery(host screen.Host, ref catalog.Ref) {
	q := newQueryScreen(host, "")
	q.table, q.columns = &ref, pagereport.NewPage(host.Catalog(), ref.Node).Columns
	if address := lookup.FindConnection(host.Catalog(), ref.Node, host.Config().Databases.Connections, host.Config().Databases.Getenv); address != nil {
		q.setConnection(address)
	}
	host.Open(q)
}

func openJobQuery(host screen.Host, job *jobs.Job) {
	address, err := host.Config().Databases.Connections.Resolve(job.From, host.Config().Databases.Getenv)
	if err != nil {
		host.ShowWarning("%v", err)
		return
	}
	q := newQueryScreen(host, strings.TrimSpace(job.SQL))
	q.job, q.address = job, address
	host.Open(q)
}

// setConnection changes the connection, and regenerates the starter query if that has not been edited.
func (q *QueryScreen) setConnection(address *connection.Address) {
	if code := q.editor.Code(); q.table != nil && (code == "" || q.address != nil && code == lookup.BuildStarterQuery(q.host.Catalog(), *q.table, q.address)) {
		q.editor.SetCode(lookup.BuildStarterQuery(q.host.Catalog(), *q.table, address))
	}
	q.address, q.grid, q.lastStatement, q.errorText, q.editor.IsActive = address, nil, nil, "", true
}

// Title implements screen.Screen.
func (*QueryScreen) Title() string { return "Query" }

// ActiveField implements screen.TextInput.
func (q *QueryScreen) ActiveField() *widget.Field { return q.editor.ActiveOrNil() }

// SelectedRef implements screen.Screen.
func (*QueryScreen) SelectedRef() (catalog.Ref, bool) { return catalog.Ref{}, false }

// OnCatalogChange implements screen.Screen.
func (q *QueryScreen) OnCatalogChange(previous *catalog.Catalog) bool {
	if q.table != nil && !screen.TranslateRef(q.host, previous, q.table) {
		q.table = nil
	}
	return true
}

// Bindings implements screen.Screen.
func (q *QueryScreen) Bindings() []keymap.Binding {
	cancel := keymap.Binding{Keys: "esc ctrl+c", Help: "cancel the query", FooterText: "cancel", Run: q.Stop}
	switch {
	case q.IsRunning() && q.editor.IsActive:
		return append(q.newEditorBindings(), cancel)
	case q.IsRunning():
		return append(q.grid.Bindings(), cancel)
	case q.address == nil:
		return []keymap.Binding{{Keys: "ctrl+t", Help: "choose a connection", FooterText: "choose a connection", Run: q.chooseConnection}, q.newBackBinding()}
	}
	run := keymap.Binding{Keys: "ctrl+r f5", Help: "run the query", ShortHelp: "run", FooterText: "run", Run: func() { q.runQuery(func() {}) }}
	commonBindings := []keymap.Binding{
		{Keys: "ctrl+s", Help: "save the query as a job", ShortHelp: "save as a job", FooterText: "save as a job", Run: q.draftJob},
		{Keys: "ctrl+p", Help: "earlier queries", FooterText: "history", Run: q.chooseFromHistory},
		{Keys: "ctrl+g", Help: "set the date that :ds stands for", ShortHelp: "date of :ds", FooterText: "date", IsSecondary: true, Run: q.promptForDay},
		{Keys: "ctrl+t", Help: "choose a connection", ShortHelp: "connection", FooterText: "connection", IsSecondary: true, Run: q.chooseConnection},
	}
	if !q.editor.IsActive {
		run.FooterText = ""
		return append(append(q.newGridBindings(), run), commonBindings...)
	}
	bindings := []keymap.Binding{run}
	if q.grid != nil && q.errorText == "" {
		bindings = append(bindings, keymap.Binding{Keys: "tab shift+tab", Help: "go to the rows", FooterText: "rows", Run: func() { q.editor.IsActive = false }})
	}
	bindings = append(bindings, commonBindings...)
	if q.host.Config().IsLocal {
		bindings = append(bindings, keymap.Binding{Keys: "ctrl+o", Help: "go on in $EDITOR", FooterText: "$EDITOR", IsSecondary: true, Run: func() { q.host.OpenEditor(q.editor.Code(), q.editor.SetCode) }})
	}
	return append(append(bindings, q.newBackBinding()), q.newEditorBindings()...)
}

func (q *QueryScreen) newBackBinding() keymap.Binding {
	return keymap.Binding{Keys: "esc", Help: "back; ] returns to the query", FooterText: "back", Run: q.host.NavigateBack}
}

func (q *QueryScreen) newEditorBindings() []keymap.Binding {
	return append([]keymap.Binding{{Keys: "enter ctrl+j", Help: "start a new line; after a closing semicolon, run", Run: func() {
		if q.editor.IsAtEndOfStatement() && !q.IsRunning() {
			q.runQuery(func() {})
		} else {
			q.editor.InsertNewline()
		}
	}}}, q.editor.Bindings()...)
}

func (q *QueryScreen) newGridBindings() []keymap.Binding {
	bindings := []keymap.Binding{{Keys: "tab shift+tab e i", Help: "edit the query", ShortHelp: "edit", FooterText: "edit", Run: func() { q.editor.IsActive = true }}}
	if !q.grid.IsEmpty() {
		bindings = append(bindings,
			keymap.Binding{Keys: "enter", Help: "show the row whole", ShortHelp: "whole row", FooterText: "row", Run: func() { openRowDialog(q.host, q.grid) }},
			keymap.Binding{Keys: "y", Help: "copy the cell", ShortHelp: "copy cell", FooterText: "copy", Run: q.copyCell})
	}
	bindings = append(bindings, keymap.Binding{Keys: "x X", Help: "copy or save the rows, as CSV or JSON", ShortHelp: "export", FooterText: "export", Run: q.chooseExport})
	if q.grid.IsTruncated {
		bindings = append(bindings, keymap.Binding{Keys: "m", Help: "run again for ten times as many rows", ShortHelp: "more rows", FooterText: "more", Run: q.fetchMoreRows})
	}
	return append(bindings, q.grid.Bindings()...)
}

// parseStatement parses the editor's text. On failure it shows the error and returns nil.
func (q *QueryScreen) parseStatement() *query.Statement {
	statement, err := query.Parse(q.address.Kind, q.editor.Code())
	if validationErr, ok := errors.AsType[*query.ValidationError](err); ok && validationErr.Column > 0 {
		q.editor.MoveCursorTo(validationErr.Line-1, validationErr.Column-1)
	}
	if err != nil {
		q.errorText, q.editor.IsActive = "Not run: "+err.Error()+".", true
	}
	return statement
}

// runQuery runs the editor's statement in the background, and calls onSuccess if it succeeds.
func (q *QueryScreen) runQuery(onSuccess func()) {
	statement := q.parseStatement()
	if statement == nil {
		return
	}
	host, address, day, limit, now := q.host, q.address, q.day, q.rowLimit, q.host.Now()
	var rows *widget.Grid
	var historyErr error
	startDatabaseTask(host, &q.Task, func(ctx context.Context) error {
		result, err := statement.Run(ctx, address, day.Time(), limit)
		entry := query.HistoryEntry{ExecutedAt: now, Connection: address.Name, SQL: statement.Text, HasFailed: err != nil}
		if err == nil {
			rows, entry.RowCount, entry.IsTruncated = widget.NewGrid(result), len(result.Rows), result.IsTruncated
		}
		historyErr = host.Config().Databases.Queries.Add(entry)
		return err
	}, func(err error) {
		switch {
		case errors.Is(err, context.Canceled):
			host.ShowWarning("The query was cancelled.")
			return
		case err != nil:
			q.errorText, q.editor.IsActive = err.Error(), true
			return
		case historyErr != nil:
			host.ShowWarning("The query is not in your history: %v", historyErr)
		}
		if q.grid != nil && q.lastStatement.Text == statement.Text {
			rows.MoveCursor(q.grid.CursorRow, q.grid.CursorColumn)
		}
		q.grid, q.lastStatement, q.errorText = rows, statement, ""
		if host.Config().ShouldRecordViews {
			_ = lookup.RecordQuery(host.Catalog(), host.CurrentUser(), statement, address, host.Now()) // a user with read-only access still sees the rows
		}
		onSuccess()
	})
}

func (q *QueryScreen) fetchMoreRows() {
	if len(q.grid.Rows) >= maxGridRows {
		q.host.ShowWarning("The grid holds at most %s rows. `riffle query --limit 0` prints all.", textformat.FormatCount(maxGridRows))
		return
	}
	q.rowLimit = 10 * len(q.grid.Rows)
	q.runQuery(func() {})
	q.rowLimit = query.DefaultLimit
}

func (q *QueryScreen) draftJob() {
	if q.host.Config().Databases.Graph == nil {
		q.host.ShowWarning("Jobs are kept in the store, and this is not the store as it is now.")
	} else if statement := q.parseStatement(); statement != nil && q.lastStatement != nil && q.errorText == "" && statement.Text == q.lastStatement.Text {
		q.host.Open(newJobForm(q))
	} else if statement != nil {
		q.runQuery(func() {
			if q.host.FocusedScreen() == q {
				q.host.Open(newJobForm(q))
			}
		})
	}
}

// SQL returns the editor's text.
func (q *QueryScreen) SQL() string { return q.editor.Code() }
