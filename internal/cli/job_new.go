package cli

import (
	"cmp"
	"context"
	"strings"

	"github.com/spf13/cobra"

	"riffle/importer"
	"riffle/internal/jobs"
	"riffle/internal/report/jobreport"
)

// jobNewCommand holds the flags of `riffle job new`.
type jobNewCommand struct {
	app       *app
	job       jobs.Job
	outputDir string
}

func newJobNewCommand(a *app) *cobra.Command {
	c := &jobNewCommand{app: a}
	cmd := &cobra.Command{
		Use:   "new NAME",
		Short: "Check a new job, write its file, and put it into the graph",
		Example: `  riffle job new daily_sales --on warehouse --target sales --partition day --schedule '0 6 * * *' \
    --sql 'select day, sum(amount) as total from orders where day = :ds group by day' --metric Revenue --value total`,
		Args: cobra.ExactArgs(1),
	}
	job, flags := &c.job, cmd.Flags()
	flags.StringVar(&job.SQL, "sql", "", "the `query`, in which :ds is the run's date (default: standard input)")
	flags.StringVar(&job.From, "on", "", "the `connection` that the query runs on: the file's from (default: the only one)")
	flags.StringVar(&job.To, "to", "", "the `connection` that holds the target (default: the same)")
	flags.StringVar(&job.Target, "target", "", "the `table` to write (default: the job's name, unless it has a --metric)")
	flags.StringVar(&job.Partition, "partition", "", "the `column` that holds the run's date")
	flags.StringVar(&job.Schedule, "schedule", "0 6 * * *", "when it runs, in `cron` syntax")
	flags.StringVar(&job.Owner, "owner", "", "a `team` or a person (default: you)")
	flags.StringVar(&job.Workflow, "workflow", "", "the `workflow` that it is part of")
	flags.StringVar(&job.Description, "description", "", "what it produces, in `words`")
	flags.IntVar(&job.Priority, "priority", 0, "a higher `number` goes first")
	flags.StringVar(&job.Report.Metric, "metric", "", "publish the result as the series of the metric with this `name`")
	flags.StringVar(&job.Report.Value, "value", "", "the `column` that holds the metric's number")
	flags.BoolVar(&job.Report.ShouldSum, "sum", false, "add up the metric's rows of one day")
	flags.StringVar(&c.outputDir, "dir", "", "the `directory` to write NAME.toml in (default: the jobs directory)")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		// A job file calls its connection "from", so here the global --from is a synonym of --on.
		if len(a.fromPaths) == 1 && job.From == "" {
			job.From, a.fromPaths = a.fromPaths[0], nil
		}
		return withJobService(a, c.run)(cmd, args)
	}
	return cmd
}

func (c *jobNewCommand) run(ctx context.Context, service *jobs.Service, args []string) error {
	c.job.Name = strings.TrimSuffix(args[0], ".toml")
	if err := c.applyDefaults(service); err != nil {
		return err
	}
	if err := service.SaveJobInDirectory(ctx, &c.job, cmp.Or(c.outputDir, service.Dir)); err != nil {
		return err
	}
	return jobreport.PrintNewJob(c.app.newDefaultPrinter(), &c.job, c.app.useDemo)
}

// applyDefaults fills the fields of the job that no flag has set. The default SQL is standard input.
func (c *jobNewCommand) applyDefaults(service *jobs.Service) error {
	job := &c.job
	if !job.HasReport() {
		job.Target = cmp.Or(job.Target, strings.ReplaceAll(job.Name, "-", "_"))
	}
	job.Owner = cmp.Or(job.Owner, service.FormatOwner(c.app.resolveCurrentUser()))
	if len(service.Connections) == 1 {
		for connectionName := range service.Connections {
			job.From = cmp.Or(job.From, connectionName)
		}
	}
	switch {
	case job.From == "":
		return usageErrorf("name the connection that the query runs on with --on")
	case job.SQL == "" && c.app.IsInputTerminal:
		return usageErrorf("give the query with --sql, or pipe it in; the explorer's query pane has a form too")
	case job.SQL != "" && job.SQL != importer.StdinPath:
		return nil
	}
	sql, err := importer.NewStream("standard input", c.app.In).ReadAll()
	job.SQL = strings.ReplaceAll(string(sql), "\r\n", "\n")
	return err
}
