package cli

import (
	"context"
	"errors"
	"log/slog"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"riffle/internal/catalog"
	"riffle/internal/lake/lakebackend"
	"riffle/internal/operation"
	"riffle/internal/server/sshserver"
	"riffle/themes"
	"riffle/tui"
)

// sshSession is the session of a remote user, who has only the commands and flags that are allowed over SSH.
type sshSession struct {
	sshserver.Session
	liveCatalog *catalog.LiveCatalog
	logger      *slog.Logger
	// serverFlags are the global flags of `riffle serve`, which select the store or the lake.
	serverFlags *globalFlags
}

// newSSHRunner returns the function that runs the command line of each session. server is the invocation of `riffle serve`.
func newSSHRunner(server *app, live *catalog.LiveCatalog, logger *slog.Logger) sshserver.SessionRunner {
	return func(ctx context.Context, session sshserver.Session) int {
		hasTerminal := session.WindowSizes != nil
		a := &app{
			In: session.In, Out: session.Out, Err: session.Err, IsInputTerminal: hasTerminal, IsOutputTerminal: hasTerminal, Getenv: session.Getenv, Now: server.Now,
			config: server.config, sshSession: &sshSession{session, live, logger, &server.globalFlags},
		}
		return a.run(ctx, session.Args)
	}
}

// recoverPanic must be deferred. It converts a panic to *err, so that a bug in one session does not terminate the server.
func (s *sshSession) recoverPanic(err *error) {
	if cause := recover(); cause != nil {
		s.logger.Error("a command panicked", "cause", cause, "stack", string(debug.Stack()))
		*err = errors.New(catalog.InternalErrorMessage)
	}
}

// redactError returns the form of err that a remote user may see. If that omits anything, it logs err.
func (s *sshSession) redactError(err error) error {
	publicErr := catalog.SanitizeError(err)
	if !errors.Is(publicErr, err) {
		s.logger.Error("a command failed", "user", s.User, "error", err)
	}
	return publicErr
}

// sshAnnotation is the key of the pflag annotation that allows a flag over SSH. Any flag without it is disabled there.
const sshAnnotation = "riffle-ssh"

func allowOverSSH(flag *pflag.Flag) { flag.Annotations = map[string][]string{sshAnnotation: nil} }

func isAllowedOverSSH(flag *pflag.Flag) bool {
	_, isAllowed := flag.Annotations[sshAnnotation]
	return isAllowed
}

// disabledValue replaces the value of a flag that is not allowed over SSH, so that the flag's variable cannot be set.
type disabledValue struct{}

func (disabledValue) String() string   { return "" }
func (disabledValue) Type() string     { return "string" }
func (disabledValue) Set(string) error { return errors.New("it is not available over SSH") }

// restrictToSSH disables every command and flag that is not allowed over SSH, and makes the root's argument a REF.
func (t *commandTree) restrictToSSH() {
	// Registering the flags reset their variables, so the server's values are copied only now.
	t.app.globalFlags = *t.app.sshSession.serverFlags
	t.app.useJSON = false // the server's --json applies to its log

	root := t.root
	root.Use, root.Example = "riffle [REF]", "  ssh HOST\n  ssh -t HOST core.fct_payments\n  ssh HOST impact core.fct_payments --json"
	root.Long = "Explore data lineage over SSH.\n\nWithout a command, riffle opens its explorer, at the page of a node if you name one."
	root.Args = cobra.ArbitraryArgs
	root.RunE = func(cmd *cobra.Command, words []string) error { return prepareSSHExplorer(t.app, cmd, words) }
	root.CompletionOptions.DisableDefaultCmd = true
	root.Flags().Lookup("theme").Usage = strings.Join(themes.Loader{}.ListNames(), ", ") + " (default: as the terminal's background)"
	t.restrictCommand(root)
}

// restrictCommand applies restrictToSSH to cmd and all its subcommands.
func (t *commandTree) restrictCommand(cmd *cobra.Command) {
	cmd.PersistentPreRunE = t.prepareSSHCommand // on every command, since cobra runs only the nearest hook
	if !t.lookupSpec(cmd).IsOffered(operation.FrontEndSSH) {
		cmd.Hidden, cmd.DisableFlagParsing, cmd.Args, cmd.Run, cmd.RunE = true, true, cobra.ArbitraryArgs, nil, t.prepareSSHCommand
	}
	restrictFlag := func(flag *pflag.Flag) {
		if !isAllowedOverSSH(flag) {
			flag.Hidden, flag.Value = true, disabledValue{}
		}
	}
	cmd.Flags().VisitAll(restrictFlag)
	cmd.PersistentFlags().VisitAll(restrictFlag)
	for _, child := range cmd.Commands() {
		t.restrictCommand(child)
	}
}

// prepareSSHCommand rejects cmd unless both SSH and the server's back end support it.
func (t *commandTree) prepareSSHCommand(cmd *cobra.Command, _ []string) error {
	a, spec := t.app, t.lookupSpec(cmd)
	a.hasStarted = true
	switch {
	case !spec.IsOffered(operation.FrontEndSSH):
		return usageErrorf("%s is not available over SSH; `help` lists what is", spec.Name)
	case a.lakeURL != "":
		return spec.CheckBackend(lakebackend.Capabilities)
	}
	return nil
}

// prepareSSHExplorer sets a.sshExplorer. words are the REF of the page to start at, if any.
func prepareSSHExplorer(a *app, cmd *cobra.Command, words []string) (err error) {
	options := newExplorerOptions(a, cmd)
	options.In, options.Out = a.In, a.sshSession.ThrottledOut
	options.RemoteTerminal = &tui.RemoteTerminal{Sizes: a.sshSession.WindowSizes, GetChangeSignal: a.sshSession.liveCatalog.Changed}
	if a.lakeURL == "" { // on a lake, each explorer has its own subgraph
		options.OpenNewer = a.sshSession.liveCatalog.OpenNewer
	}
	if names := options.Themes.ListNames(); options.Theme != "" && !slices.Contains(names, options.Theme) {
		return usageErrorf("no theme is named %q; there are %s", options.Theme, strings.Join(names, ", "))
	}
	if !a.IsOutputTerminal {
		if len(words) == 0 {
			return usageErrorf("the explorer needs a terminal: use ssh -t, or a command that `help` lists")
		}
		if hint := suggestCommands(cmd, words[0]); hint != "" {
			return usageErrorf("unknown command %q%s", words[0], hint)
		}
		return usageErrorf("unknown command %q, and the explorer needs a terminal: use ssh -t, or a command that `help` lists", words[0])
	}
	options.Catalog, options.StartRef, err = a.sshSession.openStartPage(cmd.Context(), strings.Join(words, " "))
	if err == nil {
		a.sshExplorer = &options
	}
	return err
}

// openStartPage opens the server's catalog, and resolves refText unless it is empty. The caller must close the catalog.
func (s *sshSession) openStartPage(ctx context.Context, refText string) (opened *catalog.Catalog, start *catalog.Ref, err error) {
	c := s.liveCatalog.Open()
	if refText == "" {
		return c, nil, nil
	}
	defer func() {
		if opened != c { // after an error, or if a lake returned a subgraph
			_ = c.Close() // read-only, so no data can be lost
		}
	}()
	loaded, err := c.Backend.LoadRefs(ctx, refText)
	if err != nil {
		return nil, nil, err
	}
	return loaded.Catalog, &loaded.Refs[0], nil
}
