package cli

import (
	"strings"

	"github.com/spf13/cobra"

	"riffle/importer/sql/lineage"
	"riffle/internal/ingest"
	"riffle/internal/report/ingestreport"
)

func newParseCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "parse FILE|-",
		Short: "Print the lineage of a SQL script",
		Long: `Print the tables and columns that a SQL script reads and writes, with temporary tables
bridged. The store is neither read nor changed. With no --dialect, a lenient one is used.

The dialects are ` + strings.Join(lineage.ListDialectNames(), ", ") + ".",
		Example: "  riffle parse load.sql --dialect snowflake --schema tables.sql\n  echo 'INSERT INTO t (a) SELECT b FROM s' | riffle parse - --json",
		Args:    cobra.ExactArgs(1),
	}
	schemaPaths := cmd.Flags().StringArray("schema", nil, "a `file` that lists tables' columns: SQL, JSON, CSV, or anything that riffle imports; repeatable")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		request := ingest.ParseRequest{Path: args[0], SchemaPaths: append(*schemaPaths, a.fromPaths...), Stdin: a.In, Options: a.importOptions}
		script, err := a.newWritableStore().ParseScript(cmd.Context(), request)
		if err != nil {
			return err
		}
		return ingestreport.PrintScriptLineage(a.newDefaultPrinter(), script)
	}
	return cmd
}
