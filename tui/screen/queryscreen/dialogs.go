package queryscreen

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"riffle/internal/jobs"
	"riffle/internal/jobs/lookup"
	"riffle/internal/report"
	"riffle/internal/textformat"
	"riffle/model"
	"riffle/tui/render"
	"riffle/tui/screen/dialog"
	"riffle/tui/widget"
)

// drawConnectionHelp explains that the table has no connection, and how to configure one.
func (q *QueryScreen) drawConnectionHelp(width, _ int) []render.Line {
	services, location, name := q.host.Config().Databases, model.Location{}, "this table"
	if q.table != nil {
		location, name = lookup.FindLocation(q.host.Catalog(), q.table.Node), q.host.Catalog().Name(q.table.Node)
	}
	var lines []render.Line
	addParagraph := func(style render.Style, text string) {
		lines = append(append(lines, render.WrapText(style, text, width-2)...), nil)
	}
	addParagraph(render.StylePlain, fmt.Sprintf("No configured connection leads to %s, which is in %s.", name, cmp.Or(location.String(), "a place that no source names")))
	if url := lookup.BuildURLTemplate(location); url != "" {
		addParagraph(render.StylePlain, "Add one to "+services.ConfigPath+", and start riffle again:")
		addParagraph(render.StyleLiteral, fmt.Sprintf("  [connections.warehouse]\n  url = %q", url))
	} else {
		addParagraph(render.StylePlain, "riffle queries SQLite, PostgreSQL, Redshift, MySQL and Trino, which can reach many others.")
	}
	names := lookup.ListDatabaseConnections(services.Connections, services.Getenv)
	for _, name := range names {
		if _, err := services.Connections.Resolve(name, services.Getenv); err != nil {
			addParagraph(render.StyleWarn, err.Error())
		}
	}
	if len(names) > 0 {
		addParagraph(render.StyleMuted, "If "+strings.Join(names, " or ")+" has this table after all, choose it with ctrl+t. A connection's host key gives the name by which other tools know its server.")
	}
	return widget.IndentLines(1, lines)
}

func (q *QueryScreen) chooseConnection() {
	var choices []widget.Row
	for _, name := range lookup.ListDatabaseConnections(q.host.Config().Databases.Connections, q.host.Config().Databases.Getenv) {
		address, err := q.host.Config().Databases.Connections.Resolve(name, q.host.Config().Databases.Getenv)
		r := widget.Row{Line: render.NewText(render.StylePlain, name), RightLine: render.NewText(render.StyleWarn, "cannot be used"), OnOpen: func() { q.host.ShowWarning("%v", err) }}
		if err == nil {
			r.RightLine, r.OnOpen = render.NewText(render.StyleMuted, address.String()).TruncateStart(48), func() { q.setConnection(address) }
		}
		choices = append(choices, r)
	}
	if len(choices) == 0 {
		q.host.ShowWarning("No database is configured.")
	} else {
		dialog.OpenChoice(q.host, "Connections", choices)
	}
}

func (q *QueryScreen) chooseFromHistory() {
	entries, err := q.host.Config().Databases.Queries.List()
	if err != nil {
		q.host.ShowWarning("Cannot read the history: %v", err)
		return
	} else if len(entries) == 0 {
		q.host.ShowWarning("You have run no query yet.")
		return
	}
	choices := make([]widget.Row, len(entries))
	for i, entry := range entries {
		notes := []string{report.DescribeQueryOutcome(entry), textformat.FormatAge(entry.ExecutedAt, q.host.Now())}
		if entry.Connection != q.address.Name {
			notes = append([]string{render.NewText(render.StylePlain, entry.Connection).TruncateStart(16).String()}, notes...)
		}
		choices[i] = widget.Row{Line: render.NewText(render.StylePlain, strings.Join(strings.Fields(entry.SQL), " ")), RightLine: render.NewText(render.StyleMuted, strings.Join(notes, " · ")), OnOpen: func() {
			// The history stores a URL without its credentials, so only a named connection can be restored.
			if address, err := q.host.Config().Databases.Connections.Resolve(entry.Connection, q.host.Config().Databases.Getenv); err == nil && address.Name != "" {
				q.setConnection(address)
			} else {
				q.host.ShowWarning("This ran on %s, and would now run on %s.", entry.Connection, q.address.Name)
			}
			q.editor.SetCode(entry.SQL)
			q.editor.IsActive = true
		}}
	}
	dialog.OpenChoice(q.host, "Earlier queries", choices)
}

func (q *QueryScreen) promptForDay() {
	dialog.OpenPrompt(q.host, "The date that :ds stands for", q.day.String(), func(text string) error {
		day, err := jobs.ParseDay(text, q.host.Now())
		if err != nil {
			return err
		}
		q.day = day
		if q.lastStatement != nil && q.lastStatement.UsesDate() {
			q.runQuery(func() {})
		}
		return nil
	})
}

func (q *QueryScreen) copyCell() {
	q.host.CopyToClipboard("the cell", textformat.SanitizeText(q.grid.Rows[q.grid.CursorRow][q.grid.CursorColumn].Text))
}

func (q *QueryScreen) chooseExport() {
	host, result := q.host, q.grid.Result
	description := textformat.FormatQuantity(len(result.Rows), "row")
	if result.IsTruncated {
		description = "the first " + description
	}
	var copyChoices, saveChoices []widget.Row
	for _, format := range []struct {
		name      string
		newWriter func(io.Writer) report.RowWriter
	}{{"CSV", report.NewCSVRowWriter}, {"JSON", report.NewJSONRowWriter}} {
		write := func(out io.Writer) error { return report.WriteRows(format.newWriter(out), result) }
		copyChoices = append(copyChoices, widget.Row{Line: render.NewText(render.StylePlain, "Copy as "+format.name), OnOpen: func() {
			var text strings.Builder
			_ = write(&text) // a strings.Builder never fails
			host.CopyToClipboard(description+" as "+format.name, text.String())
		}})
		saveChoices = append(saveChoices, widget.Row{Line: render.NewText(render.StylePlain, "Save as "+format.name), OnOpen: func() {
			dialog.OpenPrompt(host, "Save "+description+" in a new file", "rows."+strings.ToLower(format.name), func(path string) error { return q.saveRows(path, description, write) })
		}})
	}
	dialog.OpenChoice(host, "Export "+description, append(copyChoices, saveChoices...))
}

// saveRows creates the file at path and calls write on it. It never overwrites a file.
func (q *QueryScreen) saveRows(path, description string, write func(io.Writer) error) error {
	if rest, ok := strings.CutPrefix(strings.TrimSpace(path), "~/"); ok {
		path = filepath.Join(cmp.Or(q.host.Config().Getenv("HOME"), q.host.Config().Getenv("USERPROFILE")), rest)
	}
	path, err := filepath.Abs(strings.TrimSpace(path))
	if err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if errors.Is(err, fs.ErrExist) {
		return fmt.Errorf("%s is there already; give another name", filepath.Base(path))
	} else if err != nil {
		return err
	} else if err := errors.Join(write(file), file.Close()); err != nil {
		return errors.Join(err, os.Remove(path))
	}
	q.host.ShowPathStatus("Wrote "+description+" to ", path)
	return nil
}
