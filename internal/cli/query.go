package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"riffle/importer"
	"riffle/importer/connection"
	"riffle/internal/catalog"
	"riffle/internal/jobs"
	"riffle/internal/jobs/lookup"
	"riffle/internal/jobs/query"
	"riffle/internal/report"
	"riffle/internal/report/queryreport"
)

// queryCommand holds the flags of `riffle query`.
type queryCommand struct {
	app                           *app
	connectionName, date, sqlPath string
	rowLimit                      int
	useCSV, shouldListHistory     bool
	format                        report.Format
}

func newQueryCommand(a *app) *cobra.Command {
	c := &queryCommand{app: a}
	cmd := &cobra.Command{
		Use:   "query [CONNECTION] SQL",
		Short: "Run one query on a read-only connection",
		Long: `Run one query on a read-only connection, and print its rows.

CONNECTION is a name from the configuration, or a URL. It may be left out where only one
database is configured. SQL is one SELECT, in which :ds is a date; - reads it from standard input.`,
		Example: `  riffle query --demo "select * from marts.revenue_daily where day = :ds"
  riffle query warehouse --csv --limit 0 - < orders.sql > orders.csv
  riffle query sqlite:shop.db "select count(*) from orders"`,
		Args: cobra.MaximumNArgs(2), ValidArgsFunction: c.completeConnection, RunE: c.run,
	}
	addFormatFlag(a, cmd, &c.format, report.FormatText, report.FormatJSON, report.FormatCSV)
	flags := cmd.Flags()
	flags.StringVarP(&c.connectionName, "connection", "c", "", "the connection's `name`, or a URL (default: the only database)")
	flags.StringVarP(&c.sqlPath, "file", "f", "", "read the query from a `file`")
	flags.IntVarP(&c.rowLimit, "limit", "n", query.DefaultLimit, "the maximum number of rows to print; 0 for all")
	flags.StringVar(&c.date, "date", "", "the `date` that :ds stands for (default yesterday)")
	flags.BoolVar(&c.useCSV, "csv", false, "print CSV")
	flags.BoolVar(&c.shouldListHistory, "history", false, "list your earlier queries, newest first")
	setFlagCompletion(flags.Lookup("connection"), c.completeConnection)
	cmd.SetFlagErrorFunc(func(_ *cobra.Command, err error) error {
		if strings.Contains(err.Error(), "\n") {
			return errors.New("a query that starts with a comment looks like a flag; put -- before it, after any flags")
		}
		return err
	})
	return cmd
}

func (c *queryCommand) completeConnection(_ *cobra.Command, args []string, _ string) ([]string, cobra.ShellCompDirective) {
	if c.app.loadConfig() != nil || len(args) > 0 {
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
	return lookup.ListDatabaseConnections(c.app.listConnections(), c.app.Getenv), cobra.ShellCompDirectiveNoFileComp
}

func (c *queryCommand) run(cmd *cobra.Command, args []string) error {
	out := c.app.newPrinter(c.format)
	switch {
	case c.useCSV && out.IsJSON():
		return usageErrorf("give only one of --csv and --json")
	case c.rowLimit < 0:
		return usageErrorf("--limit is a number of rows, or 0 for all")
	case c.shouldListHistory && len(args) > 0:
		return usageErrorf("--history takes no query")
	case c.useCSV:
		out.Format = report.FormatCSV
	}
	if c.shouldListHistory {
		return c.printHistory(out)
	}
	return c.executeQuery(cmd.Context(), out, args)
}

func (c *queryCommand) printHistory(out *report.Printer) error {
	entries, err := c.app.openQueryHistory().List()
	if err != nil {
		return err
	}
	if c.connectionName != "" {
		entries = slices.DeleteFunc(entries, func(entry query.HistoryEntry) bool { return entry.Connection != c.connectionName })
	}
	return queryreport.PrintHistory(out, entries, c.rowLimit)
}

// parseArguments returns the connection and the SQL that args and the flags give. connectionName is empty if they give none.
func (c *queryCommand) parseArguments(args []string) (connectionName, sql string, err error) {
	connectionName = c.connectionName
	if connectionName == "" && (len(args) == 2 || len(args) == 1 && (c.sqlPath != "" || c.isConnection(args[0]))) {
		connectionName, args = args[0], args[1:]
	}
	switch {
	case len(args) > 1, len(args) == 1 && c.sqlPath != "":
		return "", "", usageErrorf("give one connection and one query, with quotes round it")
	case len(args) == 1 && args[0] != importer.StdinPath:
		return connectionName, args[0], nil
	case len(args) == 0 && c.sqlPath == "" && c.app.IsInputTerminal:
		return "", "", usageErrorf("give a query, with quotes round it, or pipe one in")
	}
	file, err := importer.OpenPath(cmp.Or(c.sqlPath, importer.StdinPath), c.app.In)
	if err != nil {
		return "", "", err
	}
	content, err := file.ReadAll()
	return connectionName, string(content), err
}

// isConnection reports whether arg is the name of a configured connection or a URL, rather than SQL.
func (c *queryCommand) isConnection(arg string) bool {
	_, isConfigured := c.app.listConnections()[arg]
	scheme, _, hasScheme := strings.Cut(arg, "://")
	return isConfigured || hasScheme && !strings.ContainsAny(scheme, " \t\n'\"")
}

// resolveConnection returns the address of connectionName or, if that is empty, of the only configured database.
func (c *queryCommand) resolveConnection(connectionName string) (*connection.Address, error) {
	connections := c.app.listConnections()
	if connectionName == "" {
		switch names := lookup.ListDatabaseConnections(connections, c.app.Getenv); len(names) {
		case 0:
			return nil, usageErrorf("no database is configured: add [connections.NAME] with a url to the configuration, give a URL before the query, or try --demo")
		case 1:
			connectionName = names[0]
		default:
			return nil, usageErrorf("say which connection to query, with -c: %s", strings.Join(names, ", "))
		}
	}
	address, err := connections.Resolve(connectionName, c.app.Getenv)
	if err != nil {
		return nil, usageErrorf("%v", err)
	}
	return address, nil
}

func (c *queryCommand) executeQuery(ctx context.Context, out *report.Printer, args []string) error {
	a := c.app
	day, err := jobs.ParseDay(cmp.Or(c.date, "yesterday"), a.Now())
	if err != nil {
		return usageErrorf("--date: %v", err)
	}
	connectionName, sql, err := c.parseArguments(args)
	if err != nil {
		return err
	}
	address, err := c.resolveConnection(connectionName)
	if err != nil {
		return err
	}
	statement, err := query.Parse(address.Kind, sql)
	if err != nil {
		return fmt.Errorf("the query was not run: %w", err)
	}
	if err := a.prepareDatabases(ctx); err != nil {
		return err
	}
	if statement.UsesDate() && c.date == "" {
		out.PrintNotice(":ds is %s; --date gives another.", day)
	}
	a.setGracePeriod(connection.CancelTimeout + time.Second)
	rows := queryreport.NewRowPrinter(out)
	isTruncated, err := statement.StreamRows(ctx, address, day.Time(), c.rowLimit, rows)
	entry := query.HistoryEntry{
		ExecutedAt: a.Now(), Connection: cmp.Or(address.Name, address.String()), SQL: statement.Text, RowCount: rows.RowCount(), IsTruncated: isTruncated, HasFailed: err != nil,
	}
	if err := a.openQueryHistory().Add(entry); err != nil {
		out.PrintNotice("The query is not in your history: %v", err)
	}
	if err != nil {
		return err
	}
	if err := rows.Finish(isTruncated); err != nil {
		return err
	}
	c.recordUsage(statement, address)
	return nil
}

// recordUsage counts statement as usage of the tables that it reads. It ignores errors, so that a user with read-only
// access to the store can still run queries.
func (c *queryCommand) recordUsage(statement *query.Statement, address *connection.Address) {
	a := c.app
	if !a.config.ShouldRecordViews || !a.usesCurrentStore() {
		return
	}
	_ = a.newWritableStore().Read(func(current *catalog.Catalog) error {
		return lookup.RecordQuery(current, current.ResolveAuthor(a.resolveCurrentUser()), statement, address, a.Now())
	})
}
