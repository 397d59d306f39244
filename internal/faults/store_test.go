//go:build unix

package faults

import (
	"flag"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"

	"riffle/internal/cli"
	"riffle/internal/ingest"
	"riffle/model"
	"riffle/store"
)

var (
	killCount = flag.Int("kills", 30, "number of processes to kill, over all phases")
	flipCount = flag.Int("flips", 1, "number of random bit flips, and of random truncations, for each file")
	seed      = flag.Uint64("seed", 1, "random seed")
)

// TestMain runs the test binary as riffle when RIFFLE_TEST_MAIN is set, which newCommand does.
func TestMain(m *testing.M) {
	if os.Getenv("RIFFLE_TEST_MAIN") != "" {
		os.Exit(cli.Main())
	}
	syscall.Umask(0o022)
	os.Exit(m.Run())
}

const (
	apiToken    = "a-token-for-the-tests"
	hangTimeout = 5 * time.Minute // a wait that takes longer fails the test
)

// testStore is a store directory, with the account and the clock that commands on it use.
type testStore struct {
	*testing.T
	dir           string
	commandPrefix []string
	uid           uint32 // zero for the test's own account
	now           func() time.Time
	random        *rand.Rand
}

func newTestStore(t *testing.T) *testStore {
	return &testStore{T: t, dir: filepath.Join(t.TempDir(), "store"), commandPrefix: []string{os.Args[0]}, now: time.Now, random: rand.New(rand.NewPCG(*seed, 0))}
}

// clone returns a testStore with a copy of the directory.
func (s *testStore) clone(t *testing.T) *testStore {
	cloned := newTestStore(t)
	cloned.now = s.now
	cloned.requireNoError(os.CopyFS(cloned.dir, os.DirFS(s.dir)))
	return cloned
}

func (s *testStore) requireNoError(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

func (s *testStore) joinPath(parts ...string) string {
	return filepath.Join(s.dir, filepath.Join(parts...))
}

func (s *testStore) newDiskStore() store.Store { return store.Store{Dir: s.dir} }

func (s *testStore) newWritableStore() ingest.WritableStore {
	return ingest.WritableStore{Dir: s.dir, Now: s.now}
}

func (s *testStore) globFiles(pattern string) []string {
	paths, _ := filepath.Glob(s.joinPath(pattern)) // the patterns are valid
	return paths
}

func (s *testStore) buildEnvironment() map[string]string {
	return map[string]string{
		"RIFFLE_TEST_MAIN": "1", "RIFFLE_STORE": s.dir, "RIFFLE_USER": "ann", "RIFFLE_TOKEN": apiToken,
		"HOME": "/nonexistent", "TERM": "xterm-256color", "GORACE": "atexit_sleep_ms=0",
	}
}

// commandResult is a command's output and exit status.
type commandResult struct {
	stdout, stderr string
	status         int
}

func (r commandResult) String() string {
	return fmt.Sprintf("exit %d\n%.2000s%s", r.status, r.stdout, r.stderr)
}

// newCommand returns a command that runs riffle as a child process.
func (s *testStore) newCommand(args ...string) *exec.Cmd {
	cmd := exec.Command(s.commandPrefix[0], append(s.commandPrefix[1:len(s.commandPrefix):len(s.commandPrefix)], args...)...)
	for name, value := range s.buildEnvironment() {
		cmd.Env = append(cmd.Env, name+"="+value)
	}
	if s.uid != 0 {
		cmd.Dir, cmd.SysProcAttr = "/", &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: s.uid, Gid: s.uid, Groups: []uint32{sharedGroupID}}}
	}
	return cmd
}

// runCommand runs riffle with input as standard input. It runs in process, which is faster, unless s.uid is set.
func (s *testStore) runCommand(input string, args ...string) commandResult {
	var stdout, stderr strings.Builder
	if s.uid == 0 {
		environment := s.buildEnvironment()
		getenv := func(name string) string { return environment[name] }
		status := cli.Run(s.Context(), args, cli.Shell{In: strings.NewReader(input), Out: &stdout, Err: &stderr, Getenv: getenv, Now: s.now})
		return commandResult{stdout.String(), stderr.String(), status}
	}
	cmd := s.newCommand(args...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(input), &stdout, &stderr
	runErr := cmd.Run()
	if cmd.ProcessState == nil {
		s.Fatal(runErr)
	}
	return commandResult{stdout.String(), stderr.String(), cmd.ProcessState.ExitCode()}
}

// mustRun returns the output of a command that must succeed.
func (s *testStore) mustRun(args ...string) string {
	s.Helper()
	r := s.runCommand("", args...)
	if r.status != 0 {
		s.Fatalf("%v: %v", args, r)
	}
	return strings.TrimSpace(r.stdout)
}

// assertCommandFails asserts that a command exits with status 1 and one line on stderr that contains cause.
func (s *testStore) assertCommandFails(cause, input string, args ...string) {
	s.Helper()
	if r := s.runCommand(input, args...); r.status != 1 || !strings.Contains(r.stderr, cause) || strings.Count(r.stderr, "\n") != 1 {
		s.Errorf("%.80v should fail with %q: %v", args, cause, r)
	}
}

func (s *testStore) assertContains(text string, parts ...string) {
	s.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			s.Fatalf("%q is missing from:\n%.3000s", part, text)
		}
	}
}

// buildStarSnapshot returns a snapshot of source in which table:hub feeds size tables.
func buildStarSnapshot(source string, size int) string {
	text := fmt.Appendf(nil, `{"type":"snapshot","version":1,"source":%q}`+"\n", source)
	for i := range size {
		text = fmt.Appendf(text, `{"type":"edge","from":"table:hub","rel":"feeds","to":"table:%s.t%d"}`+"\n", source, i)
	}
	return string(text)
}

func (s *testStore) writeSnapshot(text string) string {
	path := filepath.Join(s.TempDir(), "star.jsonl")
	s.requireNoError(os.WriteFile(path, []byte(text), 0o644))
	return path
}

func (s *testStore) importSnapshot(snapshot string) {
	s.Helper()
	if r := s.runCommand(snapshot, "import", "-"); r.status != 0 {
		s.Fatal(r)
	}
}

func (s *testStore) countHubDownstream() string {
	return s.mustRun("downstream", "table:hub", "--count")
}

// recordView records a page view of node, as the explorer does.
func (s *testStore) recordView(node model.ID) error {
	return s.newDiskStore().AddViews(model.Note{ID: "view", CreatedAt: s.now(), Author: "user:ann", Action: model.ActionView, Node: node})
}

// assertNoLeftoverFiles asserts that the store holds no temporary files and no unpruned generations.
func (s *testStore) assertNoLeftoverFiles() {
	s.Helper()
	const generationName = `\d{6}-\d{8}T\d{6}Z(-folded)?`
	expectedFile := regexp.MustCompile(`^(CURRENT|LOCK|events/LOCK|generations/` + generationName + `/(SEAL|MANIFEST|KEYREGISTRY|\d+\.(sst|vlog))|(notes|views/[\d-]+)/user-[\w-]+\.(log|lock|last))$`)
	s.requireNoError(fs.WalkDir(os.DirFS(s.dir), ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !strings.HasPrefix(path, store.QuarantineDir) && (!entry.IsDir() && !expectedFile.MatchString(path) || strings.HasSuffix(path, ".draft")) {
			s.Errorf("%s is left over", path)
		}
		return err
	}))
	const maxGenerations = 6 // three imports, two compactions, and yesterday's import if the test runs over midnight
	if generations := s.globFiles("generations/*"); len(generations) > maxGenerations {
		s.Errorf("too many generations: %v", generations)
	}
}

func (s *testStore) waitUntil(description string, condition func() bool) {
	s.Helper()
	for deadline := time.Now().Add(hangTimeout); !condition(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			s.Fatalf("timed out waiting for %q", description)
		}
	}
}
