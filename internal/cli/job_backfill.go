package cli

import (
	"context"
	"errors"
	"time"

	"github.com/spf13/cobra"

	"riffle/internal/jobs"
	"riffle/internal/report"
	"riffle/internal/report/jobreport"
)

// backfillLogInterval is the time between two lines of progress when standard error is not a terminal.
const backfillLogInterval = 10 * time.Second

// jobBackfillCommand holds the flags and the progress display of `riffle job backfill`.
type jobBackfillCommand struct {
	app                *app
	options            jobs.BackfillOptions
	startDate, endDate string
	maxParallelDays    uint8

	statusLine  statusLine
	lastLogTime time.Time
}

func newJobBackfillCommand(a *app) *cobra.Command {
	c := &jobBackfillCommand{app: a, statusLine: statusLine{shell: a.Shell}}
	cmd := &cobra.Command{
		Use:   "backfill FILE --start DATE [--end DATE]",
		Short: "Run a job for each day of a range",
		Long: `Run a job for each day from --start to --end, both included, several at once where that is safe.
It stops at the first failure. After that or an interruption, the same command resumes from
where it stopped, unless the job has been edited. A backfill that had finished runs again in full.`,
		Example: "  riffle job backfill daily_revenue --start 2026-03-25 --end 2026-03-31 --downstream",
		Args:    cobra.ExactArgs(1),
		RunE:    withJobService(a, c.run),
	}
	flags := cmd.Flags()
	flags.StringVar(&c.startDate, "start", "", "the first `date`")
	flags.StringVar(&c.endDate, "end", "yesterday", "the last `date`")
	flags.Uint8Var(&c.maxParallelDays, "parallel", 0, "run this `number` of days at once, where that is safe (default: depends on the target)")
	flags.BoolVar(&c.options.IncludeDownstream, "downstream", false, "then backfill the jobs that read its target, and theirs, in order")
	flags.BoolVar(&c.options.ShouldRestart, "restart", false, "run again the days that an interrupted backfill had completed")
	flags.BoolVarP(&c.options.IsConfirmed, "yes", "y", false, yesFlagUsage)
	return cmd
}

func (c *jobBackfillCommand) run(ctx context.Context, service *jobs.Service, args []string) (err error) {
	if c.startDate == "" {
		return usageErrorf("give the first date with --start")
	}
	c.options.StartDay, err = parseDateFlag("start", c.startDate, c.app.Now())
	if err != nil {
		return err
	}
	c.options.EndDay, err = parseDateFlag("end", c.endDate, c.app.Now())
	if err != nil {
		return err
	}
	job, err := service.FindJob(ctx, args[0])
	if err != nil {
		return err
	}
	c.options.MaxParallelDays, c.options.Progress = int(c.maxParallelDays), c.showProgress
	status, err := runWithConfirmation(c.app, &c.options.IsConfirmed, func() (jobs.BackfillStatus, error) { return service.RunBackfill(ctx, job, c.options) })
	c.statusLine.clear()
	return errors.Join(err, jobreport.PrintBackfill(c.app.newDefaultPrinter(), status))
}

// showProgress draws a progress bar on a terminal, and otherwise writes a line once in each backfillLogInterval.
func (c *jobBackfillCommand) showProgress(status jobs.BackfillStatus) {
	switch {
	case status.LastResult.Job == "": // the first call, before any run
		jobreport.NotifyResumedRuns(c.app.newDefaultPrinter(), status)
	case c.app.IsErrorTerminal:
		c.statusLine.draw(report.FormatProgressBar(int64(status.CompletedRunCount), int64(status.TotalRunCount), 16) + " " + jobreport.FormatBackfillProgress(status))
	case time.Since(c.lastLogTime) > backfillLogInterval:
		c.lastLogTime = time.Now()
		c.app.printNotice("%s", jobreport.FormatBackfillProgress(status))
	}
}
