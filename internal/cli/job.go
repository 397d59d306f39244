package cli

import (
	"context"

	"github.com/spf13/cobra"

	"riffle/internal/jobs"
	"riffle/internal/operation"
	"riffle/internal/report"
	"riffle/internal/report/jobreport"
)

func newJobCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "job",
		Short: "Turn a query into a daily table or report",
		Long: `Turn a query into a daily table or report. A job is one TOML file:

  name = "daily_revenue"
  owner = "finance"
  schedule = "0 6 * * *"
  from = "warehouse"    # a connection of the configuration
  to = "reports"        # by default the same
  target = "revenue"
  partition = "day"     # without it, a run replaces the whole table
  sql = "select day, sum(amount) as total from orders where day = :ds group by day"

:ds is the run's date. riffle checks and runs jobs; cron or Airflow schedules them.
Wherever a command takes a job's file, the job's name works too.`,
		Args: cobra.NoArgs,
		RunE: showHelp,
	}
	cmd.AddCommand(
		newJobNewCommand(a), newJobListCommand(a), newJobCheckCommand(a), newJobRunCommand(a), newJobBackfillCommand(a), newJobExportCommand(a),
	)
	return cmd
}

// jobCommandFunc is the implementation of a subcommand of `riffle job`.
type jobCommandFunc func(ctx context.Context, service *jobs.Service, args []string) error

// withJobService converts run to a cobra RunE, which first opens the job service.
func withJobService(a *app, run jobCommandFunc) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		if len(a.fromPaths) > 0 || a.atRevision != "" || a.lakeURL != "" {
			return usageErrorf("jobs are kept in the store, so they cannot be used with --from, --at or --lake")
		}
		service, err := a.newJobService()
		if err != nil {
			return err
		}
		if err := a.prepareDatabases(cmd.Context()); err != nil {
			return err
		}
		return run(cmd.Context(), service, args)
	}
}

// loadJobs loads the jobs at paths. With no paths it loads all jobs, and warns of those whose files are missing.
func loadJobs(ctx context.Context, a *app, service *jobs.Service, paths []string) ([]*jobs.Job, []jobs.Problem, error) {
	loadedJobs, problems, err := service.LoadJobs(ctx, paths...)
	if err == nil && len(paths) == 0 {
		for _, warning := range service.DescribeMissingJobs(loadedJobs) {
			a.printNotice("%s.", warning)
		}
	}
	return loadedJobs, problems, err
}

// loadValidJobs calls loadJobs, and fails if any file is invalid or there are no jobs.
func loadValidJobs(ctx context.Context, a *app, service *jobs.Service, paths []string) ([]*jobs.Job, error) {
	loadedJobs, problems, err := loadJobs(ctx, a, service, paths)
	switch {
	case err != nil:
		return nil, err
	case len(problems) > 0:
		return nil, jobs.Problems(problems)
	case len(loadedJobs) == 0:
		return nil, newNoJobsError(service)
	}
	return loadedJobs, nil
}

func newNoJobsError(service *jobs.Service) error {
	return usageErrorf("there are no jobs in %s or in the store; name their directory, or create one with `riffle job new`", service.Dir)
}

func newJobListCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{Use: "list [PATH…]", Short: "List jobs with their schedules and last runs"}
	var format report.Format
	addFormatFlag(a, cmd, &format, report.ListFormats()...)
	cmd.RunE = withJobService(a, func(ctx context.Context, service *jobs.Service, paths []string) error {
		loadedJobs, problems, err := loadJobs(ctx, a, service, paths)
		if err != nil {
			return err
		}
		summaries, err := service.ListJobs(ctx, loadedJobs)
		if err != nil {
			return err
		}
		if len(summaries)+len(problems) == 0 {
			a.printNotice("There are no jobs in %s or in the store. Make one with `riffle job new`.", service.Dir)
		}
		if err := jobreport.PrintJobs(a.newPrinter(format), summaries, a.Now()); err != nil || len(problems) == 0 {
			return err
		}
		return jobs.Problems(problems)
	})
	return cmd
}

func newJobCheckCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:   "check [PATH…]",
		Short: "Find errors that would stop jobs from running",
		Long: `Find unknown keys, connections, tables and columns, bad schedules, cycles, duplicate names,
and two jobs that write one table. It queries each connection that is reachable, and otherwise the
graph; it reads no rows. With no path it checks all jobs. The exit status is 3 if it finds anything.`,
		RunE: withJobService(a, func(ctx context.Context, service *jobs.Service, paths []string) error {
			loadedJobs, loadProblems, err := loadJobs(ctx, a, service, paths)
			if err != nil {
				return err
			}
			if len(loadedJobs)+len(loadProblems) == 0 {
				return newNoJobsError(service)
			}
			result, err := service.CheckJobs(ctx, loadedJobs...)
			if err != nil {
				return err
			}
			result.JobCount, result.Findings = result.JobCount+len(loadProblems), append(result.Findings, loadProblems...)
			if err := jobreport.PrintCheck(a.newDefaultPrinter(), result); err != nil || len(result.Findings) == 0 {
				return err
			}
			return operation.ErrFindings
		}),
	}
}
