package cli

import (
	"github.com/spf13/cobra"

	"riffle/internal/ingest"
)

func newScanCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "scan URL…",
		Short: "Read a live database, Parquet files or Airflow into the store",
		Long: `Read a live system's tables, columns, comments, owners, sizes and view lineage into the
store, changing nothing there. Give the name of a configured connection, or a URL:

  postgres://user@host/database    redshift://…      PGPASSWORD or ~/.pgpass
  mysql://user@host[/database]     mariadb://…       MYSQL_PWD or ~/.my.cnf
  hive+mysql://user@host/database  hive+postgres://… a Hive metastore's database
  trino://user@host[/catalog]                        TRINO_PASSWORD or TRINO_TOKEN
  airflow://user@host                                AIRFLOW_PASSWORD or AIRFLOW_TOKEN
  s3://bucket/prefix               a directory       Parquet; the AWS variables and files
  sqlite:///path                   a file's path

--schema takes patterns with commas, and scans only those schemas. The data itself is read
only with --profile or --sample, and never from a column that is marked as personal.`,
		Example: "  riffle scan postgres://reader@db.example.com/shop\n  riffle scan warehouse --exclude 'tmp_*' --profile --sample 10",
		Args:    cobra.MinimumNArgs(1),
	}
	importCmd := &importCommand{app: a}
	var scan ingest.ScanRequest
	flags := cmd.Flags()
	flags.StringVar(&scan.Source, "source", "", "store it as the source with this `name`")
	flags.StringSliceVar(&scan.ExcludePatterns, "exclude", nil, "exclude the tables or DAGs that match a `pattern`, such as 'tmp_*' or 'scratch.*'")
	flags.BoolVar(&scan.ShouldProfile, "profile", false, "compute each column's nulls, distinct values and histogram")
	flags.IntVar(&scan.ProfileRowCount, "profile-rows", 0, "profile at most this `number` of a table's rows (default 100000)")
	flags.IntVar(&scan.SampleRowCount, "sample", 0, "keep this `number` of each table's rows")
	flags.StringSliceVar(&scan.ValueTablePatterns, "values-of", nil, "profile and sample only the tables that match a `pattern`")
	flags.StringVar(&scan.Host, "host", "", "the name that other tools use for the `server`, if it differs from the URL's host")
	flags.StringVar(&scan.Env, "env", "", "the tables' `environment`, such as prod")
	importCmd.addFlags(flags)
	cmd.RunE = func(cmd *cobra.Command, urls []string) error {
		switch {
		case len(urls) > 1 && scan.Source+scan.Host != "":
			return usageErrorf("--source and --host are for one URL at a time")
		case a.importOptions.Database != "":
			return usageErrorf("name the database in the URL, as in postgres://host/database")
		}
		scan.Schema, scan.Getenv = a.importOptions.Schema, a.Getenv
		var inputs []ingest.ImportInput
		for _, scan.URL = range urls {
			inputs = append(inputs, a.newWritableStore().ScanInput(scan))
		}
		return importCmd.importInputs(cmd, inputs)
	}
	return cmd
}
