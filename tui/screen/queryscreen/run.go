package queryscreen

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"riffle/internal/catalog"
	"riffle/internal/jobs"
	"riffle/internal/jobs/lookup"
	"riffle/internal/report/peoplereport"
	"riffle/internal/textformat"
	"riffle/model"
	"riffle/tui/keymap"
	"riffle/tui/nodeview"
	"riffle/tui/render"
	"riffle/tui/screen"
	"riffle/tui/widget"
)

// RunScreen reads the dates of a job run or backfill, and then shows its progress.
type RunScreen struct {
	screen.NoRefs
	widget.Form
	screen.Task
	host       screen.Host
	job        *jobs.Job
	isBackfill bool

	startDateField, endDateField, downstreamField *widget.FormField
	options                                       jobs.BackfillOptions // parsed from the fields

	confirmation *jobs.ConfirmationRequiredError
	progress     atomic.Pointer[jobs.BackfillStatus]
	hasEnded     bool
	runErr       error
}

func newRunScreen(host screen.Host, job *jobs.Job, isBackfill bool) *RunScreen {
	const dateHint = "A date such as 2026-03-31, or today or yesterday."
	r, defaultDay := &RunScreen{host: host, job: job, isBackfill: isBackfill}, jobs.DefaultDay(host.Now())
	r.startDateField = r.AddField(&widget.FormField{Label: "from", Hint: dateHint, IsHidden: !isBackfill}, model.DayOf(defaultDay.Time().AddDate(-1, 0, 1)).String())
	r.endDateField = r.AddField(&widget.FormField{Label: "to", Hint: dateHint}, defaultDay.String())
	r.downstreamField = r.AddField(&widget.FormField{Label: "downstream", Hint: "Also backfill the jobs that read its target, and theirs, in order.", Options: []string{"no", "yes"}, IsHidden: !isBackfill}, "no")
	if !isBackfill {
		r.endDateField.Label, r.FocusIndex = "date", 1
	}
	r.OnChange = r.handleChange
	r.handleChange()
	return r
}

func (r *RunScreen) handleChange() {
	parseDay := func(e *widget.FormField) model.Day {
		day, err := jobs.ParseDay(e.Value(), r.host.Now())
		e.ErrorText, e.Note = "", day.Time().Weekday().String()
		if err != nil {
			e.ErrorText = err.Error()
		}
		return day
	}
	r.options = jobs.BackfillOptions{StartDay: parseDay(r.startDateField), EndDay: parseDay(r.endDateField), IncludeDownstream: r.downstreamField.Value() == "yes"}
	if !r.isBackfill || r.startDateField.ErrorText+r.endDateField.ErrorText != "" {
		return
	}
	days := int(r.options.EndDay) - int(r.options.StartDay) + 1
	r.endDateField.Note += ", " + textformat.FormatQuantity(days, "day") + " in all"
	if days < 1 {
		r.endDateField.ErrorText = "this is before the start"
	}
}

// Title implements screen.Screen.
func (r *RunScreen) Title() string {
	if r.isBackfill {
		return "Backfill"
	}
	return "Run"
}

func (r *RunScreen) isShowingForm() bool {
	return !r.IsRunning() && !r.hasEnded && r.confirmation == nil
}

// ActiveField implements screen.TextInput.
func (r *RunScreen) ActiveField() *widget.Field {
	if r.isShowingForm() {
		return r.Form.ActiveField()
	}
	return nil
}

// findOutput returns the job's output node: its metric, or else its target table.
func (r *RunScreen) findOutput() (catalog.Ref, bool) {
	n, found := lookup.FindJobOutput(r.host.Catalog(), r.job)
	return catalog.Ref{Node: n}, found
}

// SelectedRef implements screen.Screen.
func (r *RunScreen) SelectedRef() (catalog.Ref, bool) {
	if !r.hasEnded {
		return catalog.Ref{}, false
	}
	return r.findOutput()
}

// Bindings implements screen.Screen.
func (r *RunScreen) Bindings() []keymap.Binding {
	switch {
	case r.IsRunning():
		return []keymap.Binding{{Keys: "esc ctrl+c", Help: "stop; the days that are done stay done", FooterText: "stop", Run: r.Stop}}
	case r.confirmation != nil:
		return []keymap.Binding{
			{Keys: "y", Help: "yes, write to it", FooterText: "write to it", Run: func() { r.startRun(true) }},
			{Keys: "n esc", Help: "no, leave it alone", FooterText: "leave it alone", Run: func() { r.confirmation = nil }},
		}
	case r.hasEnded && r.runErr != nil:
		return []keymap.Binding{{Keys: "enter", Help: "back to the dates, to go on from where it stopped", FooterText: "try again", Run: func() { r.hasEnded = false }}}
	case r.hasEnded:
		ref, found := r.findOutput()
		if !found {
			return nil
		}
		return []keymap.Binding{{Keys: "enter", Help: "open what it made", FooterText: "open the " + string(r.host.Catalog().Kind(ref.Node)), Run: func() { r.host.OpenPage(ref) }}}
	}
	return append([]keymap.Binding{
		{Keys: "enter", Help: "start", FooterText: strings.ToLower(r.Title()), Run: func() {
			if !r.FocusFirstError() {
				r.startRun(false)
			}
		}},
		{Keys: "esc", Help: "back", FooterText: "back", Run: r.host.NavigateBack},
	}, r.NewFieldBindings()...)
}

func (r *RunScreen) startRun(isConfirmed bool) {
	host, options := r.host, r.options
	options.IsConfirmed, options.Progress = isConfirmed, func(state jobs.BackfillStatus) { r.progress.Store(&state) }
	r.confirmation = nil
	options.Progress(jobs.BackfillStatus{})
	startDatabaseTask(host, &r.Task, func(ctx context.Context) error {
		job, err := host.Config().Databases.FindJob(ctx, r.job.Path) // the file may have been fixed since a failed run
		if err != nil {
			return err
		} else if r.isBackfill {
			state, err := host.Config().Databases.RunBackfill(ctx, job, options)
			options.Progress(state)
			return err
		}
		outcome, err := host.Config().Databases.RunJob(ctx, job, jobs.RunOptions{Day: options.EndDay, IsConfirmed: isConfirmed, Progress: func(_ string, rows int64) {
			options.Progress(jobs.BackfillStatus{RowCount: rows})
		}})
		state := jobs.BackfillStatus{RecordError: outcome.RecordError, Seconds: outcome.Seconds}
		state.AddResult(outcome)
		options.Progress(state)
		return err
	}, func(err error) {
		if confirmation, ok := errors.AsType[*jobs.ConfirmationRequiredError](err); ok {
			r.confirmation = confirmation
			return
		}
		r.hasEnded, r.runErr = true, err
		host.ReloadCatalog()
		if host.CurrentScreen() != r {
			host.ShowStatusLine(render.NewText(render.StyleTitle, r.job.Name+": ").Join(r.drawOutcome()))
		}
	})
}

func (r *RunScreen) drawOutcome() render.Line {
	state := r.progress.Load()
	summary := textformat.FormatQuantity(state.RowCount, "row") + " in " + formatDuration(time.Duration(state.Seconds*float64(time.Second)))
	switch {
	case errors.Is(r.runErr, context.Canceled):
		return render.NewText(render.StyleWarn, "Stopped.")
	case r.runErr != nil:
		return render.NewText(render.StyleFailed, "✗ Failed.")
	case len(state.Warnings) > 0 || state.RecordError != "":
		return render.NewText(render.StyleWarn, "✓ "+summary+", with a warning.")
	case r.isBackfill:
		return render.NewText(render.StyleOK, "✓ "+textformat.FormatQuantity(state.CompletedRunCount, "run")+", "+summary+".")
	}
	return render.NewText(render.StyleOK, "✓ "+r.options.EndDay.String()+": "+summary+".")
}

// Draw implements screen.Screen.
func (r *RunScreen) Draw(width, height int) []render.Line {
	pane := render.Pane{Title: render.NewText(render.StyleTitle, r.Title()+" "+r.job.Name), IsFocused: true}
	if r.job.Target != "" {
		pane.Annotation = render.NewText(render.StyleMuted, "into "+r.job.Target+" in "+r.job.TargetConnection())
	}
	if !r.isShowingForm() {
		return pane.Draw(width, height, func(width, height int) []render.Line { return widget.IndentLines(2, r.drawState(width-4, height)) })
	}
	paneHeight := min(height, r.PreferredHeight()+2)
	lines := pane.Draw(width, paneHeight, r.Form.Draw)
	if height-paneHeight < 3 {
		return lines
	}
	code := render.Pane{Title: render.NewText(render.StyleTitle, "Query").Add(render.StyleMuted, " on "+r.job.From)}
	if r.isBackfill && !hasDateParameter(r.job.SQL) {
		code.Annotation = render.NewText(render.StyleWarn, "it has no :ds, so one run does for all days")
	}
	return append(lines, code.Draw(width, height-paneHeight, func(int, int) []render.Line { return widget.IndentLines(1, render.HighlightSQL(r.job.SQL)) })...)
}

func (r *RunScreen) drawState(width, height int) []render.Line {
	lines, state := []render.Line{nil}, r.progress.Load()
	addParagraph := func(style render.Style, text string) {
		lines = append(append(lines, render.WrapText(style, text, width)...), nil)
	}
	if r.confirmation != nil {
		for _, change := range r.confirmation.OwnershipChanges {
			addParagraph(render.StyleWarn, "T"+strings.TrimPrefix(change.String(), "t")+".")
		}
		addParagraph(render.StylePlain, "Write to it? You are asked only once.")
		return lines
	}
	if state.TotalRunCount > 0 && (r.IsRunning() || r.runErr != nil) {
		count := fmt.Sprintf("  %s of %s", textformat.FormatCount(state.CompletedRunCount), textformat.FormatQuantity(state.TotalRunCount, "run"))
		lines = append(lines, render.DrawGauge(float64(state.CompletedRunCount)/float64(state.TotalRunCount), min(60, width-24)).Add(render.StyleTitle, count), nil)
	}
	if state.ResumedRunCount > 0 {
		addParagraph(render.StyleMuted, textformat.FormatQuantity(state.ResumedRunCount, "run")+" had been done before an interruption.")
	}
	switch {
	case r.IsStopping():
		addParagraph(render.StyleWarn, "Stopping…")
	case r.IsRunning():
		parts := []string{"Running for " + formatDuration(r.Elapsed()), textformat.FormatQuantity(state.RowCount, "row")}
		if state.LastResult.Job != "" {
			parts = append(parts, state.LastResult.Job+" "+state.LastResult.Day.String())
		}
		addParagraph(render.StylePlain, strings.Join(parts, " · "))
	default:
		lines = append(lines, r.drawOutcome(), nil)
		if r.runErr != nil && !errors.Is(r.runErr, context.Canceled) {
			addParagraph(render.StylePlain, r.runErr.Error())
		}
		if r.runErr != nil && state.CompletedRunCount > 0 {
			addParagraph(render.StyleMuted, "Each day is whole or as it was. The same backfill goes on from here.")
		}
		for _, warning := range state.Warnings {
			addParagraph(render.StyleWarn, warning+".")
		}
		if state.RecordError != "" {
			addParagraph(render.StyleWarn, "The graph does not show this: "+state.RecordError)
		}
		lines = slices.Concat(lines, r.drawOutput(width, height-len(lines)))
	}
	return lines
}

func (r *RunScreen) drawOutput(width, height int) []render.Line {
	ref, found := r.findOutput()
	if !found || r.runErr != nil {
		return nil
	}
	preview := peoplereport.NewPinPreview(r.host.Catalog(), ref.Node)
	name := render.NewText(render.NewKindStyle(preview.Kind), preview.Name)
	if len(preview.Series) == 0 || height < 5 {
		return []render.Line{name}
	}
	return append([]render.Line{render.JustifyLine(name, nodeview.DrawLatestValue(preview.Series), width)}, nodeview.DrawSeriesChart(preview.Series, width, min(height-3, 14))...)
}

// Progress returns the latest state of the run. It is safe to call from any goroutine.
func (r *RunScreen) Progress() *jobs.BackfillStatus { return r.progress.Load() }
