package cli

import (
	"log/slog"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"
	"weak"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"riffle/internal/catalog"
	"riffle/internal/config"
	"riffle/internal/demo"
	"riffle/internal/ingest"
	"riffle/internal/operation"
	"riffle/internal/server/sshserver"
	"riffle/tui"
)

// sshFixture is a server with the demo, and a file that SSH users must not be able to read or change.
type sshFixture struct {
	t                *testing.T
	runSession       sshserver.SessionRunner
	dir, privateFile string
}

const privateFileContent = `{"type":"snapshot","version":1}` + "\n" + `{"type":"node","id":"table:classified"}` + "\n"

func newSSHFixture(t *testing.T) *sshFixture {
	fixture := &sshFixture{t: t, dir: t.TempDir()}
	fixture.privateFile = filepath.Join(fixture.dir, "file.toml")
	sources, _ := demo.BuildSources(time.Now())
	c, err := ingest.BuildCatalog(sources, ingest.Settings{}, time.Now())
	if err != nil || os.WriteFile(fixture.privateFile, []byte(privateFileContent), 0o666) != nil {
		t.Fatal(err)
	}
	a := &app{Now: time.Now, config: &config.Config{Store: filepath.Join(fixture.dir, "store"), Dir: fixture.dir}}
	fixture.runSession = newSSHRunner(a, catalog.NewLiveCatalog(c), slog.New(slog.DiscardHandler))
	return fixture
}

func (fixture *sshFixture) newSession(out *strings.Builder, args []string) sshserver.Session {
	return sshserver.Session{User: "remote", Args: args, In: strings.NewReader(""), Out: out, Err: out, Getenv: func(string) string { return "" }}
}

func (fixture *sshFixture) runCommand(args ...string) (string, int) {
	var out strings.Builder
	status := fixture.runSession(fixture.t.Context(), fixture.newSession(&out, args))
	text, _ := os.ReadFile(fixture.privateFile)
	entries, _ := os.ReadDir(fixture.dir)
	output := strings.ReplaceAll(out.String(), fixture.privateFile, "")
	if string(text) != privateFileContent || len(entries) != 1 || strings.Contains(output, "classified") || strings.Contains(output, filepath.Join(fixture.dir, "store")) ||
		strings.Contains(output, catalog.InternalErrorMessage) {
		fixture.t.Errorf("%v reached the server's files: %s", args, &out)
	}
	return out.String(), status
}

func forEachCommand(cmd *cobra.Command, visit func(cmd *cobra.Command, words []string)) {
	visit(cmd, strings.Fields(cmd.CommandPath())[1:])
	for _, child := range cmd.Commands() {
		forEachCommand(child, visit)
	}
}

// pathPlaceholder matches the usage of a flag whose value is a path.
var pathPlaceholder = regexp.MustCompile("`(file|folder|directory|path)`")

func TestSSHRejectsUnlistedCommandsAndFlags(t *testing.T) {
	fixture, tree := newSSHFixture(t), newCommandTree(new(app))
	root := tree.root
	root.InitDefaultHelpCmd()
	root.InitDefaultVersionFlag()
	forEachCommand(root, func(cmd *cobra.Command, words []string) {
		isCommandAllowed := tree.lookupSpec(cmd).IsOffered(operation.FrontEndSSH)
		buildArgs := func(extraArgs ...string) []string { return slices.Concat(words, extraArgs) }
		for _, args := range [][]string{buildArgs(), buildArgs(fixture.privateFile), buildArgs(fixture.privateFile, fixture.privateFile), buildArgs("--", "--from", fixture.privateFile)} {
			if output, status := fixture.runCommand(args...); !isCommandAllowed && (status != exitUsage || !strings.Contains(output, "not available over SSH")) {
				t.Errorf("%v is not listed, and returned %d: %s", args, status, output)
			}
		}
		cmd.InheritedFlags() // merges the inherited flags into cmd.Flags

		cmd.Flags().VisitAll(func(flag *pflag.Flag) {
			isFlagAllowed := isCommandAllowed && (isAllowedOverSSH(flag) || flag.Name == "version")
			output, status := fixture.runCommand(buildArgs("--"+flag.Name+"="+fixture.privateFile, "orders")...)
			if !isFlagAllowed && (status != exitUsage || !strings.Contains(output, "not available over SSH")) {
				t.Errorf("%v --%s is not listed, and returned %d: %s", words, flag.Name, status, output)
			}
			if isFlagAllowed && pathPlaceholder.MatchString(flag.Usage) {
				t.Errorf("%v --%s takes a path", words, flag.Name)
			}
		})
	})
}

func TestSSHRejectsCobraBuiltinCommands(t *testing.T) {
	fixture := newSSHFixture(t)
	for _, args := range [][]string{{"__complete", "show", "--from", fixture.privateFile, ""}, {"__completeNoDesc", "show", ""}, {"completion", "bash"}} {
		if output, status := fixture.runCommand(args...); status != exitUsage {
			t.Errorf("%v returned %d: %s", args, status, output)
		}
	}
	if output, _ := fixture.runCommand("--help"); !strings.Contains(output, "impact") || strings.Contains(output, "  import ") || strings.Contains(output, "--store") {
		t.Errorf("the help is %s", output)
	}
}

func TestSSHDiffRejectsArguments(t *testing.T) {
	if output, status := newSSHFixture(t).runCommand("diff", "1", "2"); status != exitUsage || !strings.Contains(output, "the last two imports") {
		t.Errorf("got %d: %s", status, output)
	}
}

func TestSSHExplorerAcceptsNoPath(t *testing.T) {
	fixture := newSSHFixture(t)
	for expected, args := range map[string][]string{"nothing is called": {fixture.privateFile}, "no theme is named": {"--theme", fixture.privateFile}} {
		var out strings.Builder
		session := fixture.newSession(&out, args)
		session.WindowSizes = make(chan tui.Size)
		if status := fixture.runSession(t.Context(), session); status != exitUsage || !strings.Contains(out.String(), expected) {
			t.Errorf("%v returned %d: %s", args, status, &out)
		}
	}
}

// This fails if a flag's completion is registered with cobra directly, instead of through setFlagCompletion.
func TestSSHSessionIsGarbageCollected(t *testing.T) {
	fixture, out := newSSHFixture(t), new(strings.Builder)
	fixture.runSession(t.Context(), fixture.newSession(out, []string{"top"}))
	weakOutput := weak.Make(out)
	for attempt := 0; weakOutput.Value() != nil; attempt++ {
		runtime.GC()
		if attempt == 100 {
			t.Fatal("the session is still reachable")
		}
	}
}
