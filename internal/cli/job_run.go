package cli

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"riffle/internal/jobs"
	"riffle/internal/report/jobreport"
	"riffle/internal/textformat"
	"riffle/model"
)

// jobGracePeriod is how long an interrupted job may take to roll back and to record its failure.
const jobGracePeriod = 10 * time.Second

const yesFlagUsage = "write to an existing table that the job did not create, without confirmation"

// jobRunCommand holds the flags of `riffle job run`.
type jobRunCommand struct {
	app     *app
	options jobs.RunOptions
	date    string
	isQuiet bool
}

func newJobRunCommand(a *app) *cobra.Command {
	c := &jobRunCommand{app: a}
	cmd := &cobra.Command{
		Use:   "run FILE…",
		Short: "Run a job for one day",
		Long: `Run a job for one day. It replaces that day's rows, or the whole table if the job has no
partition, in one transaction: a rerun never duplicates, and a failure leaves the old rows.
Several jobs, or a directory of them, run in the order of their lineage.`,
		Example: "  riffle job run jobs/daily_revenue.toml --date 2026-03-31",
		Args:    cobra.MinimumNArgs(1),
		RunE:    withJobService(a, c.run),
	}
	flags := cmd.Flags()
	flags.StringVar(&c.date, "date", "yesterday", "the run's `date`, :ds")
	flags.BoolVarP(&c.isQuiet, "quiet", "q", false, "print only errors and warnings")
	flags.BoolVarP(&c.options.IsConfirmed, "yes", "y", false, yesFlagUsage)
	return cmd
}

func (c *jobRunCommand) run(ctx context.Context, service *jobs.Service, paths []string) (err error) {
	c.options.Day, err = parseDateFlag("date", c.date, c.app.Now())
	if err != nil {
		return err
	}
	loadedJobs, err := loadValidJobs(ctx, c.app, service, paths)
	if err != nil {
		return err
	}
	status := &statusLine{shell: c.app.Shell}
	c.options.Progress = func(jobName string, rowCount int64) {
		status.draw(jobName + ": " + textformat.FormatQuantity(rowCount, "row"))
	}
	runs, err := runWithConfirmation(c.app, &c.options.IsConfirmed, func() ([]jobs.RunResult, error) { return service.RunJobs(ctx, loadedJobs, c.options) })
	status.clear()
	return errors.Join(err, jobreport.PrintRuns(c.app.newDefaultPrinter(), runs, c.isQuiet))
}

func parseDateFlag(flagName, value string, now time.Time) (model.Day, error) {
	day, err := jobs.ParseDay(value, now)
	if err != nil {
		return 0, fmt.Errorf("--%s: %w", flagName, err)
	}
	return day, nil
}

// runWithConfirmation calls run. If that requires confirmation and the user gives it, it sets *isConfirmed and calls run again.
func runWithConfirmation[Result any](a *app, isConfirmed *bool, run func() (Result, error)) (Result, error) {
	promptGracePeriod := a.setGracePeriod(jobGracePeriod)
	result, err := run()
	confirmationErr, ok := errors.AsType[*jobs.ConfirmationRequiredError](err)
	switch {
	case !ok:
		return result, err
	case !a.IsInputTerminal || !a.IsErrorTerminal:
		return result, fmt.Errorf("%w\nNothing was changed. To allow it, run once with --yes; the confirmation is remembered", err)
	}
	a.setGracePeriod(promptGracePeriod)
	if !promptForConfirmation(a.Shell, confirmationErr) {
		return result, errors.New("nothing was changed")
	}
	*isConfirmed = true
	a.setGracePeriod(jobGracePeriod)
	return run()
}

// promptForConfirmation lists the tables in request, and reports whether the user agrees to write to them.
func promptForConfirmation(shell Shell, request *jobs.ConfirmationRequiredError) bool {
	for _, change := range request.OwnershipChanges {
		description := textformat.SanitizeLine(change.String())
		fmt.Fprintf(shell.Err, "%s%s.\n", strings.ToUpper(description[:1]), description[1:])
	}
	fmt.Fprint(shell.Err, "Go on, now and in later runs? [y/N] ")
	reply, _ := bufio.NewReader(shell.In).ReadString('\n') // end of input counts as "no"
	reply = strings.ToLower(strings.TrimSpace(reply))
	return reply == "y" || reply == "yes"
}
