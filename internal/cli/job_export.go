package cli

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"riffle/internal/jobs"
	"riffle/internal/report/jobreport"
)

// jobExportCommand holds the flags of `riffle job export`.
type jobExportCommand struct {
	app                               *app
	airflowDir, programPath, timeZone string
	useCron                           bool
}

func newJobExportCommand(a *app) *cobra.Command {
	c := &jobExportCommand{app: a}
	cmd := &cobra.Command{
		Use:   "export [PATH…] --airflow DIR | --cron",
		Short: "Write Airflow DAGs or crontab lines that run jobs",
		Long: `Write Airflow DAGs or crontab lines that call riffle to run jobs: all, or those named. They hold
the paths of this program, its configuration, its store and the job files, and no SQL or secret.
Under both, a scheduled run's date is the day before it fires.`,
		Example: "  riffle job export --airflow ~/airflow/dags\n  riffle job export jobs/ --cron",
		RunE:    withJobService(a, c.run),
	}
	flags := cmd.Flags()
	flags.StringVar(&c.airflowDir, "airflow", "", "write a file of DAGs for each workflow into this `directory`")
	flags.BoolVar(&c.useCron, "cron", false, "print crontab lines")
	flags.StringVar(&c.programPath, "riffle", "", "the `path` at which the scheduler finds riffle (default: this program's)")
	flags.StringVar(&c.timeZone, "timezone", "", "the `zone` of Airflow's schedules and dates, such as Europe/Oslo (default: this machine's)")
	return cmd
}

func (c *jobExportCommand) run(ctx context.Context, service *jobs.Service, paths []string) error {
	if err := c.validateFlags(); err != nil {
		return err
	}
	loadedJobs, err := loadValidJobs(ctx, c.app, service, paths)
	if err != nil {
		return err
	}
	options := jobs.ExportOptions{TimeZone: cmp.Or(c.timeZone, detectTimeZone(c.app.Getenv))}
	options.Command, err = c.buildCommandLine()
	if err != nil {
		return err
	}
	var result jobreport.ExportResult
	if c.useCron {
		result.Crontab, result.Notices, err = service.ExportCron(ctx, loadedJobs, options)
	} else {
		result.Files, result.Notices, err = service.ExportAirflow(ctx, loadedJobs, c.airflowDir, options)
		result.TimeZone = options.TimeZone
	}
	if err != nil {
		return err
	}
	return jobreport.PrintExport(c.app.newDefaultPrinter(), result)
}

func (c *jobExportCommand) validateFlags() error {
	switch _, err := time.LoadLocation(c.timeZone); {
	case c.useCron == (c.airflowDir != ""):
		return usageErrorf("give either --airflow DIR or --cron")
	case c.useCron && c.timeZone != "":
		return usageErrorf("cron uses its machine's time zone, so --timezone is only for --airflow")
	case err != nil || c.timeZone == "Local":
		return usageErrorf("%q is not a time zone; write one like Europe/Oslo or UTC", c.timeZone)
	}
	return nil
}

// buildCommandLine returns the arguments with which a scheduler runs riffle on the current configuration and store.
func (c *jobExportCommand) buildCommandLine() (args []string, err error) {
	programPath := c.programPath
	if programPath == "" {
		programPath, err = os.Executable()
		if err != nil {
			return nil, err
		}
	}
	if c.app.useDemo {
		return []string{programPath, "--demo"}, nil
	}
	configPath, configErr := filepath.Abs(c.app.config.Path)
	storeDir, storeErr := filepath.Abs(c.app.newWritableStore().Dir)
	return []string{programPath, "--config", configPath, "--store", storeDir}, cmp.Or(configErr, storeErr)
}

// detectTimeZone returns the IANA name of this machine's time zone, or "UTC" if it has none.
func detectTimeZone(getenv func(string) string) string {
	zonePath, _ := os.Readlink("/etc/localtime") // absent on Windows
	name := cmp.Or(strings.TrimPrefix(getenv("TZ"), ":"), zonePath)
	if _, zoneName, found := strings.Cut(name, "zoneinfo/"); found {
		name = zoneName
	}
	if _, err := time.LoadLocation(name); err != nil || name == "" {
		return "UTC"
	}
	return name
}
