package cli

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"riffle/importer"
	"riffle/internal/catalog"
	"riffle/themes"
	"riffle/tui"
)

// newRootCommand returns `riffle` without its subcommands. It opens the explorer.
func newRootCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "riffle [PATH…]",
		Short: "Explore data lineage from a terminal",
		Long: `Explore data lineage from a terminal.

Without a command, riffle opens its explorer on the store, or on the files and directories
given, which it does not store. Press ? there for the keys.

The commands' examples name the demo company's tables and people: add --demo to run them.`,
		Example:                    "  riffle demo\n  riffle my-project/target\n  riffle import exports/ && riffle",
		Args:                       rejectMistypedCommand,
		SuggestionsMinimumDistance: 2,
	}
	addExplorerFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, paths []string) error {
		a.fromPaths = append(a.fromPaths, paths...)
		return runLocalExplorer(a, cmd)
	}
	return cmd
}

// rejectMistypedCommand fails if the first of paths is a plain word, and no file has that name.
func rejectMistypedCommand(cmd *cobra.Command, paths []string) error {
	if len(paths) == 0 || paths[0] == importer.StdinPath || strings.ContainsAny(paths[0], `./\`) {
		return nil
	}
	if _, err := os.Stat(paths[0]); !os.IsNotExist(err) {
		return nil
	}
	return usageErrorf("%q is neither a command nor a file%s", paths[0], suggestCommands(cmd, paths[0]))
}

// suggestCommands returns a suffix for an error message that lists the subcommands of cmd that resemble word, or "" if none does.
func suggestCommands(cmd *cobra.Command, word string) string {
	if suggestions := cmd.SuggestionsFor(word); len(suggestions) > 0 {
		return "; did you mean " + strings.Join(suggestions, " or ") + "?"
	}
	return ""
}

func newDemoCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "demo",
		Short: "Explore a small built-in company",
		Long:  "Explore a small built-in company. It never touches your store. Every other command queries it with --demo.",
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) > 0 {
				return usageErrorf("demo opens the explorer; to run a command on the demo, use `riffle --demo %s`", strings.Join(args, " "))
			}
			return nil
		},
	}
	addExplorerFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		a.useDemo = true
		return runLocalExplorer(a, cmd)
	}
	return cmd
}

func addExplorerFlags(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.String("theme", "", "dark, light, high-contrast, monochrome, or your own (default: as the terminal's background)")
	flags.Bool("ascii", false, "draw with ASCII characters only")
	allowOverSSH(flags.Lookup("theme"))
	allowOverSSH(flags.Lookup("ascii"))
}

// newExplorerOptions returns the options that local and SSH explorers have in common. cmd has the flags of addExplorerFlags.
func newExplorerOptions(a *app, cmd *cobra.Command) tui.Options {
	options := tui.Options{
		Origin: a.describeOrigin(), User: a.resolveCurrentUser(), ShouldRecordViews: a.config.ShouldRecordViews, RuleSettings: a.config.Check, StaleSettings: a.config.Stale,
		Theme: cmp.Or(cmd.Flag("theme").Value.String(), a.Getenv("RIFFLE_THEME")), UseASCII: cmd.Flag("ascii").Value.String() == "true",
		Getenv: a.Getenv, Now: a.Now,
	}
	if a.hasHistory() {
		options.History = a.newWritableStore()
	}
	return options
}

func runLocalExplorer(a *app, cmd *cobra.Command) (err error) {
	ctx, options := cmd.Context(), newExplorerOptions(a, cmd)
	options.Out, options.IsLocal = a.Out, true
	options.Themes, options.Theme = themes.Loader{Dir: filepath.Join(a.config.Dir, "themes")}, cmp.Or(options.Theme, a.config.Theme)
	if !cmd.Flags().Changed("ascii") {
		options.UseASCII = a.config.UseASCII
	}
	if options.Theme != "" {
		if _, err := options.Themes.Load(options.Theme); err != nil {
			return usageErrorf("%v", err)
		}
	}
	options.Catalog, err = a.openCatalog(ctx)
	if err != nil {
		return err
	}
	if !a.IsOutputTerminal {
		defer options.Catalog.Close()
		return usageErrorf("the explorer needs a terminal; in a script, use a command such as `riffle search` (see `riffle --help`)")
	}
	if a.IsInputTerminal && !slices.Contains(a.fromPaths, importer.StdinPath) {
		options.In = a.In
	}
	if a.usesCurrentStore() {
		store := a.newWritableStore()
		options.OpenNewer = store.OpenNewer
		defer func() {
			// The explorer may have written many notes. If this user cannot write to the store, another will compact them.
			_ = store.Read(func(c *catalog.Catalog) error { return store.CompactNotes(ctx, c) })
		}()
	}
	jobService, err := a.newJobService()
	if err != nil {
		return errors.Join(err, options.Catalog.Close())
	}
	options.Databases = &tui.DatabaseServices{Service: jobService, Queries: a.openQueryHistory(), ConfigPath: a.config.Path, Prepare: a.prepareDatabases}
	if a.demoSandbox != nil {
		options.OpenNewer = a.demoSandbox.OpenNewer
	}
	a.setGracePeriod(jobGracePeriod) // to restore the terminal, and to cancel running queries and jobs
	return tui.Run(ctx, options)
}
