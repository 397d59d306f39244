package queryscreen

import (
	"context"
	"time"

	"riffle/internal/catalog"
	"riffle/internal/jobs"
	"riffle/model"
	"riffle/tui/keymap"
	"riffle/tui/screen"
)

// NewNodeBindings returns the bindings of ref that use a database. There are none over SSH, or on a lake.
func NewNodeBindings(host screen.Host, ref catalog.Ref) []keymap.Binding {
	if host.Config().Databases == nil || host.IsRemote() || host.Catalog().IsPartial() {
		return nil
	} else if host.Catalog().Kind(ref.Node) == model.KindTable {
		return []keymap.Binding{{Keys: "Q", Help: "query it, and make a job of the query", ShortHelp: "query", FooterText: "query", Run: func() { openTableQuery(host, ref) }}}
	}
	entry := host.Config().Databases.FindJobEntry(host.Catalog(), ref.Node)
	if entry == nil {
		return nil
	}
	withJob := func(open func(*jobs.Job)) func() {
		return func() {
			if job, err := host.Config().Databases.FindJob(host.Context(), entry.Definition.Job.Name); err != nil {
				host.ShowWarning("%v", err)
			} else {
				open(job)
			}
		}
	}
	return []keymap.Binding{
		{Keys: "R", Help: "run the job for a day", ShortHelp: "run", FooterText: "run", Run: withJob(func(job *jobs.Job) { host.Open(newRunScreen(host, job, false)) })},
		{Keys: "b", Help: "backfill the job", ShortHelp: "backfill", FooterText: "backfill", Run: withJob(func(job *jobs.Job) { host.Open(newRunScreen(host, job, true)) })},
		{Keys: "Q", Help: "try the job's query, and edit the job", ShortHelp: "query, edit", FooterText: "edit", Run: withJob(func(job *jobs.Job) { openJobQuery(host, job) })},
	}
}

func formatDuration(d time.Duration) string {
	if d < time.Second {
		return max(time.Millisecond, d.Round(time.Millisecond)).String()
	}
	return d.Round(100 * time.Millisecond).String()
}

// startDatabaseTask is Host.StartTask for work that uses a database.
func startDatabaseTask(host screen.Host, t *screen.Task, work func(context.Context) error, onDone func(error)) {
	prepare := host.Config().Databases.Prepare
	host.StartTask(t, func(ctx context.Context) error {
		if err := prepare(ctx); err != nil {
			return err
		}
		return work(ctx)
	}, onDone)
}
