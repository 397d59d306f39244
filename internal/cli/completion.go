package cli

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"riffle/importer"
	"riffle/internal/operation"
	"riffle/internal/textformat"
)

// completableValue is a flag's value with its shell completion function.
type completableValue struct {
	pflag.Value
	complete cobra.CompletionFunc
}

// setFlagCompletion attaches complete to flag. Use it instead of cobra's RegisterFlagCompletionFunc, whose registry is
// global and never releases an entry, so that a server would leak every SSH session.
func setFlagCompletion(flag *pflag.Flag, complete cobra.CompletionFunc) {
	flag.Value = completableValue{flag.Value, complete}
}

// registerCompletions passes the functions from setFlagCompletion to cobra, for cmd and all its subcommands.
func registerCompletions(cmd *cobra.Command) {
	cmd.Flags().VisitAll(func(flag *pflag.Flag) {
		if value, ok := flag.Value.(completableValue); ok {
			flag.Value = value.Value
			_ = cmd.RegisterFlagCompletionFunc(flag.Name, value.complete) // fails only for an unknown flag
		}
	})
	for _, child := range cmd.Commands() {
		registerCompletions(child)
	}
}

// adaptCompleter converts complete, which may be nil, to a cobra completion function that opens the selected catalog.
func adaptCompleter(a *app, complete operation.Completer) cobra.CompletionFunc {
	if complete == nil {
		return nil
	}
	return func(cmd *cobra.Command, _ []string, prefix string) ([]string, cobra.ShellCompDirective) {
		if a.loadConfig() != nil || a.lakeURL != "" || slices.Contains(a.fromPaths, importer.StdinPath) {
			return nil, cobra.ShellCompDirectiveError
		}
		c, err := a.openCatalog(cmd.Context())
		if err != nil {
			return nil, cobra.ShellCompDirectiveError
		}
		defer c.Close()
		// Bash expands completions, so a name that could execute a command is omitted.
		isUnsafe := func(name string) bool {
			return textformat.SanitizeLine(name) != name || strings.ContainsAny(name, "`$")
		}
		return slices.DeleteFunc(complete(cmd.Context(), c, prefix), isUnsafe), cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveKeepOrder
	}
}
