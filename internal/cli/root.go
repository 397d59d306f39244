package cli

import (
	"context"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"riffle/importer/sql/lineage"
	"riffle/internal/catalog"
	"riffle/internal/lake/lakebackend"
	"riffle/internal/operation"
	"riffle/internal/textformat"
)

// version is set by the release build.
var version string

// BuildCommandTree returns the root of the command tree, for generating documentation. It must not be executed.
func BuildCommandTree() *cobra.Command { return newCommandTree(new(app)).root }

// commandTree holds the cobra commands of one invocation.
type commandTree struct {
	app   *app
	root  *cobra.Command
	specs map[*cobra.Command]*operation.Spec // see lookupSpec
}

func newCommandTree(a *app) *commandTree {
	root, serve := newRootCommand(a), newServeCommand(a)
	t := &commandTree{app: a, root: root, specs: map[*cobra.Command]*operation.Spec{
		root:  {RemoteFrontEnds: operation.FrontEndSSH, RequiredCapabilities: catalog.CanTraverse},
		serve: {Name: serve.Name(), RequiredCapabilities: catalog.CanTraverse},
	}}
	root.Version = readBuildVersion()
	root.SetVersionTemplate("riffle {{.Version}}\n")
	root.SilenceErrors, root.SilenceUsage = true, true
	printHelp := root.HelpFunc()
	root.SetHelpFunc(func(cmd *cobra.Command, args []string) {
		cmd.Flags().VisitAll(hideBoolSuffix)
		cmd.InheritedFlags().VisitAll(hideBoolSuffix)
		printHelp(cmd, args)
	})
	root.PersistentPreRunE = t.prepareLocalCommand
	a.registerFlags(root.PersistentFlags())

	// These commands use this machine's terminal, files and databases, so no other front end has them.
	localCommands := map[string][]*cobra.Command{
		operation.GroupExplore:  {newDemoCommand(a), newQueryCommand(a)},
		operation.GroupCuration: {newPushCommand(a)},
		operation.GroupData: {
			newImportCommand(a), newScanCommand(a), newJobCommand(a), newParseCommand(a), newVerifyCommand(a), serve, newLakeCommand(a),
		},
	}
	for _, group := range operation.ListGroups() {
		root.AddGroup(&cobra.Group{ID: group.ID, Title: group.Title})
		for _, op := range group.Operations {
			if cmd := t.addOperation(op); cmd.Parent() == root {
				cmd.GroupID = group.ID
			}
		}
		for _, cmd := range localCommands[group.ID] {
			cmd.GroupID = group.ID
			root.AddCommand(cmd)
		}
	}
	findChild(root, "sources").AddCommand(newRemoveSourcesCommand(a))
	return t
}

// registerFlags declares the global flags in flags, which resets f to their defaults.
func (f *globalFlags) registerFlags(flags *pflag.FlagSet) {
	flags.StringVar(&f.storeDir, "store", "", "the store's `directory` (default $RIFFLE_STORE, else the XDG data directory)")
	flags.StringArrayVar(&f.fromPaths, "from", nil, "query this file or directory instead of the store; repeatable")
	flags.StringVar(&f.atRevision, "at", "", "query the store as it was at a `date`, time or generation number")
	flags.StringVar(&f.lakeURL, "lake", "", "query the lake at this `URL`, a directory or s3://, without importing it")
	flags.UintVar(&f.lakeBudget, "budget", lakebackend.DefaultBudget, "how many `nodes` a traversal of a lake may visit")
	flags.BoolVar(&f.useDemo, "demo", false, "query the built-in demo company")
	flags.StringVar(&f.configPath, "config", "", "the configuration `file` (default $XDG_CONFIG_HOME/riffle/config.toml)")
	flags.BoolVar(&f.useJSON, "json", false, "print JSON")
	flags.StringVar(&f.importOptions.Dialect, "dialect", "", "the dialect of SQL that does not declare one")
	flags.StringVar(&f.importOptions.Database, "database", "", "the default database of unqualified names in SQL")
	flags.StringVar(&f.importOptions.Schema, "schema", "", "the default schema of unqualified names in SQL")
	allowOverSSH(flags.Lookup("json"))
}

// execute parses args, and runs the command that they name.
func (t *commandTree) execute(ctx context.Context, args []string) error {
	if t.app.sshSession != nil {
		t.restrictToSSH()
	} else {
		registerCompletions(t.root)
	}
	t.root.SetArgs(append([]string{}, args...)) // given nil, cobra would use os.Args
	t.root.SetIn(t.app.In)
	t.root.SetOut(t.app.Out)
	t.root.SetErr(t.app.Err)
	cmd, err := t.root.ExecuteContextC(ctx)
	if err != nil && !t.app.hasStarted {
		return usageErrorf("%s\nSee `%s --help`.", formatParseError(err), cmd.CommandPath())
	}
	return err
}

// prepareLocalCommand validates the global flags and loads the configuration, before cmd runs for a local user.
func (t *commandTree) prepareLocalCommand(cmd *cobra.Command, _ []string) error {
	t.app.hasStarted = true
	if cmd.Name() == cobra.ShellCompRequestCmd || cmd.Name() == "help" {
		return nil
	}
	if err := t.validateLakeFlags(cmd); err != nil {
		return err
	}
	if _, err := lineage.ParseDialect(t.app.importOptions.Dialect); err != nil {
		return usageErrorf("%s", err)
	}
	return t.app.loadConfig()
}

// validateLakeFlags rejects invalid values of --lake and --budget, and a command that a lake does not support.
func (t *commandTree) validateLakeFlags(cmd *cobra.Command) error {
	flags, name := &t.app.globalFlags, formatCommandName(cmd)
	switch {
	case flags.lakeURL == "" && cmd.Flags().Changed("lake"):
		return usageErrorf("--lake needs a directory or an s3:// URL")
	case flags.lakeURL == "" && cmd.Flags().Changed("budget"):
		return usageErrorf("--budget limits what is read of a lake, so it needs --lake")
	case flags.lakeURL == "":
		return nil
	case flags.useDemo || name == "demo" || len(flags.fromPaths) > 0 || flags.atRevision != "":
		return usageErrorf("give only one of --lake, --from, --at and --demo")
	case flags.lakeBudget == 0 || flags.lakeBudget > lakebackend.MaxBudget:
		return usageErrorf("--budget must be from 1 to %s nodes, got %d", textformat.FormatCount(lakebackend.MaxBudget), flags.lakeBudget)
	case strings.HasPrefix(name, "lake"):
		return usageErrorf("--lake names a lake to browse, so it cannot be used with `riffle %s`", name)
	}
	return t.lookupSpec(cmd).CheckBackend(lakebackend.Capabilities)
}

// lookupSpec returns the front ends and back ends that support cmd. A command that is not in t.specs is local only,
// and requires a full graph.
func (t *commandTree) lookupSpec(cmd *cobra.Command) *operation.Spec {
	if spec := t.specs[cmd]; spec != nil {
		return spec
	}
	spec := &operation.Spec{Name: formatCommandName(cmd)}
	switch name, _, _ := strings.Cut(spec.Name, " "); name { // cobra adds these two itself
	case "help":
		spec.RemoteFrontEnds, spec.RequiredCapabilities = operation.FrontEndSSH, catalog.CanTraverse
	case "completion":
		spec.RequiredCapabilities = catalog.CanTraverse
	}
	return spec
}

// formatCommandName returns the name of cmd with those of its parents below the root, such as "job run".
func formatCommandName(cmd *cobra.Command) string {
	return strings.TrimPrefix(cmd.CommandPath(), "riffle ")
}

func findChild(parent *cobra.Command, name string) *cobra.Command {
	children := parent.Commands()
	return children[slices.IndexFunc(children, func(child *cobra.Command) bool { return child.Name() == name })]
}

// showHelp is the RunE of a command that only groups subcommands.
func showHelp(cmd *cobra.Command, _ []string) error { return cmd.Help() }

func readBuildVersion() string {
	if info, ok := debug.ReadBuildInfo(); version == "" && ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return version
}

// hideBoolSuffix keeps help from adding "[=true|false]" to a flag, as pflag does for a value that has an IsBoolFlag method.
func hideBoolSuffix(flag *pflag.Flag) {
	if flag.Value.Type() == "bool" {
		flag.Value = struct{ pflag.Value }{flag.Value}
	}
}
