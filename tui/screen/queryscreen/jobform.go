package queryscreen

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"

	"riffle/importer/format/jobfile"
	"riffle/internal/catalog"
	"riffle/internal/catalog/ownership"
	"riffle/internal/jobs"
	"riffle/internal/jobs/lookup"
	"riffle/tui/keymap"
	"riffle/tui/screen"
	"riffle/tui/widget"
)

// jobForm makes a job of the query that a QueryScreen last ran.
type jobForm struct {
	screen.NoRefs
	widget.Form
	host        screen.Host
	queryScreen *QueryScreen
	grid        *widget.Grid
	baseJob     jobs.Job // the settings that have no field, and the job's file path

	name, description, owner, workflow, schedule, priority *widget.FormField
	destination, target, partition, metric, value, day     *widget.FormField

	hasTriedSave bool          // makes empty fields show their errors too
	saveProblems jobs.Problems // from the last save, until a field changes
	formError    string        // a validation error that belongs to no field
	saveTask     screen.Task
	previewJob   screen.BackgroundJob
	preview      *jobs.JobPreview
}

func newJobForm(q *QueryScreen) *jobForm {
	host := q.host
	f := &jobForm{host: host, queryScreen: q, grid: widget.NewGrid(q.grid.Result)}
	f.baseJob = jobs.NewDraft(q.lastStatement, q.grid.Result, q.day)
	if q.job != nil {
		f.baseJob = *q.job
		f.baseJob.SQL = q.lastStatement.Text
	} else if user := host.CurrentUser(); user.IsKnown && len(ownership.ListTeams(host.Catalog(), user.Node)) == 1 {
		f.baseJob.Owner = host.Catalog().Name(ownership.ListTeams(host.Catalog(), user.Node)[0])
	} else if host.Config().User != "" {
		f.baseJob.Owner = string(user.ID)
	}
	f.baseJob.From = q.address.Name
	f.addFields(&f.baseJob)
	f.target.IsEdited = f.baseJob.Target != f.baseJob.Name
	f.OnChange = f.handleChange
	f.handleChange()
	return f
}

func (f *jobForm) addFields(j *jobs.Job) {
	var columns []string
	for _, column := range f.grid.Columns {
		columns = append(columns, column.Name)
	}
	listOptionalColumns := func() []string { return append([]string{""}, columns...) }
	priority := ""
	if j.Priority != 0 {
		priority = strconv.Itoa(j.Priority)
	}
	f.name = f.AddField(&widget.FormField{Key: jobfile.KeyName, Label: "name", Hint: "Names the job and its file, such as daily_revenue."}, j.Name)
	f.destination = f.AddField(&widget.FormField{Key: jobfile.KeyTo, Label: "write to", Hint: "The connection that holds the target.", Options: lookup.ListDatabaseConnections(f.host.Config().Databases.Connections, f.host.Config().Databases.Getenv)}, j.TargetConnection())
	f.target = f.AddField(&widget.FormField{Key: jobfile.KeyTarget, Label: "target", Hint: "The table to fill. A missing one is created. A report may do without."}, j.Target)
	f.partition = f.AddField(&widget.FormField{Key: jobfile.KeyPartition, Label: "partition", Placeholder: "none", Hint: "The column that holds the run's date, which the query calls :ds.", Options: listOptionalColumns()}, j.Partition)
	f.schedule = f.AddField(&widget.FormField{Key: jobfile.KeySchedule, Label: "schedule", Placeholder: "none", Hint: "Minute, hour, day, month and weekday, or @daily. Airflow or cron keeps it: see riffle job export."}, j.Schedule)
	f.metric = f.AddField(&widget.FormField{Key: jobfile.KeyMetric, Label: "report", Placeholder: "none", Hint: "Name a metric to chart the result on its page, and among the company's metrics."}, j.Report.Metric)
	f.value = f.AddField(&widget.FormField{Key: jobfile.KeyValue, Label: "  value", Hint: "The column that holds the metric's number.", Options: columns}, cmp.Or(j.Report.Value, jobs.SuggestValueColumn(f.grid.Result)))
	f.day = f.AddField(&widget.FormField{Key: jobfile.KeyDay, Label: "  day", Placeholder: "the run's date", Hint: "The column that dates each number.", Options: listOptionalColumns()}, j.Report.Day)
	f.owner = f.AddField(&widget.FormField{Key: jobfile.KeyOwner, Label: "owner", Placeholder: "nobody", Hint: "A team, or a person's email."}, j.Owner)
	f.description = f.AddField(&widget.FormField{Label: "description", Hint: "Shown on the pages of the job, its table and its metric."}, j.Description)
	f.workflow = f.AddField(&widget.FormField{Key: jobfile.KeyWorkflow, Label: "workflow", Placeholder: "none", Hint: "Jobs of one workflow are exported together, in the order of their lineage."}, j.Workflow)
	f.priority = f.AddField(&widget.FormField{Key: jobfile.KeyPriority, Label: "priority", Placeholder: "0", Hint: "Where jobs wait for their turn, a higher number goes first."}, priority)
}

// buildDraft returns the job that the fields describe. An existing job whose name was changed becomes a new job.
func (f *jobForm) buildDraft() *jobs.Job {
	j := f.baseJob
	j.Name = f.name.Value()
	if j.Name != f.baseJob.Name {
		j.Path = ""
	}
	j.Description, j.Owner, j.Workflow, j.Schedule = f.description.Value(), f.owner.Value(), f.workflow.Value(), f.schedule.Value()
	j.Priority, _ = strconv.Atoi(f.priority.Value()) // showProblems reports the error
	j.To, j.Target, j.Partition = f.destination.Value(), f.target.Value(), f.partition.Value()
	if j.To == j.From {
		j.To = ""
	}
	j.Report.Metric, j.Report.Value, j.Report.Day = f.metric.Value(), f.value.Value(), f.day.Value()
	if j.Report.Metric == "" {
		j.Report = jobs.Report{}
	} else {
		j.Report.ShouldSum = j.Report.ShouldSum || jobs.HasMultipleRowsPerDay(f.grid.Result, cmp.Or(j.Report.Day, j.Partition))
	}
	return &j
}

// handleChange updates the dependent fields, the errors and the preview after each edit.
func (f *jobForm) handleChange() {
	if !f.target.IsEdited {
		f.target.SetValue(strings.ReplaceAll(f.name.Value(), "-", "_"))
	}
	f.saveProblems = nil
	j := f.buildDraft()
	f.value.IsHidden, f.day.IsHidden = !j.HasReport(), !j.HasReport() || j.Partition != "" && j.Report.Day == ""
	f.schedule.Note, f.value.Note, f.partition.Note = "run by hand", "", "a run replaces the whole table"
	if schedule, err := jobfile.ParseSchedule(j.Schedule); err == nil {
		f.schedule.Note = schedule.Describe()
	}
	if j.Partition != "" {
		f.partition.Note = "a run replaces one day's rows"
	}
	if j.Report.ShouldSum {
		f.value.Note = "a day's rows are added up"
	}
	f.showProblems()
	f.host.StartJob(&f.previewJob, func(ctx context.Context, _ *catalog.Catalog) func() {
		preview, _ := f.host.Config().Databases.PreviewJob(ctx, j) // saveJob reports the error
		return func() { f.preview = preview }
	})
}

func (f *jobForm) showProblems() {
	problems := append(f.host.Config().Databases.ValidateJob(f.buildDraft()), f.saveProblems...)
	if _, err := strconv.Atoi(cmp.Or(f.priority.Value(), "0")); err != nil {
		problems = append(problems, jobs.Problem{Key: jobfile.KeyPriority, Message: "priority is a whole number"})
	}
	f.formError = ""
	for _, e := range f.Fields {
		e.ErrorText = ""
	}
	for _, p := range problems {
		i := slices.IndexFunc(f.Fields, func(e *widget.FormField) bool { return e.Key == p.Key && e.Key != "" && !e.IsHidden })
		if i < 0 {
			f.formError = cmp.Or(f.formError, p.Message)
		} else if e := f.Fields[i]; f.hasTriedSave || e.Value() != "" {
			e.ErrorText = cmp.Or(e.ErrorText, p.Message)
		}
	}
}

func (f *jobForm) Title() string {
	if f.buildDraft().Path != "" {
		return "Edit job"
	}
	return "New job"
}

func (f *jobForm) OnCatalogChange(*catalog.Catalog) bool {
	f.handleChange()
	return true
}

func (f *jobForm) Bindings() []keymap.Binding {
	if f.saveTask.IsRunning() {
		return []keymap.Binding{{Keys: "esc", Help: "stop checking", FooterText: "cancel", Run: f.saveTask.Stop}}
	}
	return append([]keymap.Binding{
		{Keys: "ctrl+s", Help: "check the job, write its file, and put it into the graph", FooterText: "save", Run: f.saveJob},
		{Keys: "esc", Help: "back to the query, keeping the answers", FooterText: "back to the query", Run: func() {
			j := f.buildDraft()
			if slices.ContainsFunc(f.Fields, func(e *widget.FormField) bool { return e.IsEdited }) {
				f.queryScreen.job = j
			}
			f.host.NavigateBack()
		}},
		{Keys: "enter", Help: "the next field", Run: func() { f.MoveFocus(1) }},
	}, f.NewFieldBindings()...)
}

func (f *jobForm) saveJob() {
	f.hasTriedSave, f.saveProblems = true, nil
	f.showProblems()
	if f.FocusFirstError() || f.formError != "" {
		f.host.ShowWarning("Not saved: %s", cmp.Or(f.FocusedField().ErrorText, f.formError))
		return
	}
	host, j := f.host, f.buildDraft()
	startDatabaseTask(host, &f.saveTask, func(ctx context.Context) error { return host.Config().Databases.SaveJob(ctx, j) }, func(err error) {
		if problems, ok := errors.AsType[jobs.Problems](err); ok {
			f.saveProblems = problems
			f.showProblems()
			f.FocusFirstError()
			host.ShowWarning("Not saved: %s", problems[0].Message)
			return
		} else if err != nil {
			host.ShowWarning("Not saved: %v", err)
			return
		}
		f.queryScreen.job = j
		host.ReloadCatalog()
		if n, found := host.Catalog().FindByID(j.ID()); found && host.CurrentScreen() == f {
			host.NavigateBack() // so that the page replaces the form in the history
			host.OpenPage(catalog.Ref{Node: n})
		}
		host.ShowPathStatus("Saved. R runs it, b backfills. ", j.Path)
	})
}
