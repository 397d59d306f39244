package cli

import (
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"riffle/internal/lake"
	"riffle/internal/lake/build"
	"riffle/internal/lake/objectstore"
	"riffle/internal/report"
	"riffle/internal/report/lakereport"
)

func newLakeCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "lake",
		Short: "Build a graph too big for one machine, with Spark",
		Args:  cobra.NoArgs,
		RunE:  showHelp,
	}
	cmd.AddCommand(newLakeBuildCommand(a), newLakePublishCommand(a), newLakeInfoCommand(a))
	return cmd
}

// lakeBuildCommand holds the flags of `riffle lake build`.
type lakeBuildCommand struct {
	app            *app
	request        build.Request
	shouldPrintSQL bool
}

func newLakeBuildCommand(a *app) *cobra.Command {
	c := &lakeBuildCommand{app: a}
	cmd := &cobra.Command{
		Use:   "build EDGES… --out URL",
		Short: "Turn edges into a lake, in a directory or on S3",
		Long: `Run a Spark job that turns Parquet, CSV or snapshots into a lake, for riffle --lake to read in place.
EDGES are files, directories or s3:// URLs. An existing lake stays readable until the new one is complete.`,
		Example: `  riffle lake build edges.csv --out ./lake
  riffle lake build s3://acme/edges --nodes s3://acme/nodes --out s3://acme/lake --master yarn`,
		Args: cobra.MinimumNArgs(1),
		RunE: c.run,
	}
	flags := cmd.Flags()
	flags.StringVar(&c.request.OutputLocation, "out", "", "the lake's directory or s3:// `URL`")
	flags.StringArrayVar(&c.request.NodeInputs, "nodes", nil, "a `path` with an id column and the attributes of each node; repeatable")
	flags.IntVar(&c.request.Partitions, "partitions", 0, "the `number` of partitions (default: one for 2.5 million edges)")
	flags.Int64Var(&c.request.HubEdges, "hub-edges", 0, "spread a node with more than this `number` of edges (default 100000, or more in a large lake)")
	flags.BoolVar(&c.request.ShouldForceConversion, "convert", false, "read Parquet with riffle instead of Spark: slower, but it accepts ids in any notation")
	flags.StringVar(&c.request.SparkMaster, "master", "", "Spark's master `URL`, such as yarn (default: Spark's own setting, else this machine)")
	flags.StringArrayVar(&c.request.SparkConf, "conf", nil, "a Spark setting, as `key=value`; repeatable")
	flags.BoolVar(&c.shouldPrintSQL, "print", false, "print the Spark SQL instead of running it")
	return cmd
}

func (c *lakeBuildCommand) run(cmd *cobra.Command, edgeInputs []string) error {
	if err := c.validateFlags(cmd.Flags()); err != nil {
		return err
	}
	a, request, out := c.app, c.request, c.app.newDefaultPrinter()
	request.EdgeInputs, request.GraphSettings, request.Getenv, request.Now, request.ReportProgress = edgeInputs, a.config.Graph, a.Getenv, a.Now, newProgressReporter(out)
	a.setGracePeriod(time.Minute) // to delete the partial output
	if c.shouldPrintSQL {
		sql, skipped, err := build.GenerateSQL(cmd.Context(), request)
		if err != nil {
			return err
		}
		lakereport.NotifySkipped(out, skipped)
		return out.PrintText(sql)
	}
	result, err := build.Run(cmd.Context(), request)
	if err != nil {
		return err
	}
	return lakereport.PrintManifest(out, result.Manifest, result.SkipSummaries)
}

func (c *lakeBuildCommand) validateFlags(flags *pflag.FlagSet) error {
	switch request := &c.request; {
	case request.OutputLocation == "":
		return usageErrorf("--out is required: give --out DIRECTORY or --out s3://BUCKET/PREFIX")
	case flags.Changed("partitions") && (request.Partitions < 1 || request.Partitions > build.MaxPartitions):
		return usageErrorf("--partitions must be from 1 to %d, got %d", build.MaxPartitions, request.Partitions)
	case flags.Changed("hub-edges") && request.HubEdges < 1:
		return usageErrorf("--hub-edges must be at least 1, got %d", request.HubEdges)
	case slices.ContainsFunc(request.SparkConf, func(setting string) bool { return strings.Index(setting, "=") < 1 }):
		return usageErrorf("--conf takes key=value, such as spark.driver.memory=8g")
	}
	return nil
}

// newProgressReporter returns a callback that writes each message as a notice.
func newProgressReporter(out *report.Printer) func(message string) {
	return func(message string) { out.PrintNotice("%s", message) }
}

func newLakePublishCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:   "publish URL BUILD",
		Short: "Finish a build whose SQL you ran yourself",
		Long:  "Check and index what the SQL of `riffle lake build --print` wrote, and make it the lake. The SQL's first lines name the build.",
		Args:  cobra.ExactArgs(2),
		RunE: func(cmd *cobra.Command, args []string) error {
			store, err := objectstore.Open(args[0], a.Getenv)
			if err != nil {
				return err
			}
			out := a.newDefaultPrinter()
			manifest, err := build.Publish(cmd.Context(), store, args[1], a.Now(), newProgressReporter(out))
			if err != nil {
				return err
			}
			return lakereport.PrintManifest(out, manifest, nil)
		},
	}
}

func newLakeInfoCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:   "info URL",
		Short: "Show a lake's size, kinds, relations and hubs",
		Args:  cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			l, err := lake.Open(cmd.Context(), args[0], a.Getenv)
			if err != nil {
				return err
			}
			return lakereport.PrintManifest(a.newDefaultPrinter(), &l.Manifest, nil)
		},
	}
}
