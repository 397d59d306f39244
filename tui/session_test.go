package tui

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"riffle/internal/catalog"
	"riffle/internal/demo"
	"riffle/internal/ingest"
)

var (
	shouldUpdate = flag.Bool("update", false, "rewrite the golden frames and the generated docs")
	testNow      = time.Date(2027, 1, 5, 9, 0, 0, 0, time.UTC)
)

// testSession drives an explorer as a user would, and runs its background work to completion after each key.
type testSession struct {
	*explorer
	t       testing.TB
	output  *bytes.Buffer
	hasQuit bool
	// wrapHandler wraps the handling of each message.
	wrapHandler func(handle func())
}

func newSession(t testing.TB, c *catalog.Catalog, overrides ...func(*Options)) *testSession {
	t.Helper()
	s := &testSession{t: t, output: new(bytes.Buffer), wrapHandler: func(handle func()) { handle() }}
	options := Options{Catalog: c, Out: s.output, Now: func() time.Time { return testNow }, Getenv: newGetenv("TERM=xterm-256color")}
	for _, apply := range overrides {
		apply(&options)
	}
	var err error
	s.explorer, err = newExplorer(t.Context(), options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(s.close)
	return s.resize(80, 24)
}

func newGetenv(pairs ...string) func(string) string {
	return func(key string) string {
		for _, pair := range pairs {
			if value, found := strings.CutPrefix(pair, key+"="); found {
				return value
			}
		}
		return ""
	}
}

func newDemoCatalog(t testing.TB) *catalog.Catalog {
	t.Helper()
	sources, err := demo.BuildSources(testNow)
	if err != nil {
		t.Fatal(err)
	}
	c, err := ingest.BuildCatalog(sources, ingest.Settings{}, testNow)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

// newSnapshotRequest returns an import of records. Each is JSON, or "a > b" for a lineage edge between two tables.
func newSnapshotRequest(records ...string) ingest.ImportRequest {
	text := `{"type":"snapshot","version":1,"source":"test","taken":"2027-01-05T06:00:00Z"}` + "\n"
	lines := make([]string, len(records))
	for i, record := range records {
		if from, to, found := strings.Cut(record, " > "); found && record[0] != '{' {
			record = fmt.Sprintf(`{"type":"edge","from":"table:%s","rel":"feeds","to":"table:%s"}`, from, to)
		}
		lines[i] = record
	}
	return ingest.ImportRequest{Inputs: []ingest.ImportInput{{Paths: []string{"-"}}}, Stdin: strings.NewReader(text + strings.Join(lines, "\n")), IsForced: true}
}

func newCatalog(t testing.TB, records ...string) *catalog.Catalog {
	t.Helper()
	c, _, err := ingest.WritableStore{Now: func() time.Time { return testNow }}.LoadInMemory(t.Context(), newSnapshotRequest(records...))
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func newStore(t testing.TB, records ...string) ingest.WritableStore {
	t.Helper()
	store := ingest.WritableStore{Dir: t.TempDir(), Now: testClock}
	if _, err := store.Import(t.Context(), newSnapshotRequest(records...)); err != nil {
		t.Fatal(err)
	}
	return store
}

func openCatalog(t testing.TB, store ingest.WritableStore) *catalog.Catalog {
	t.Helper()
	c, err := store.Open()
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func (s *testSession) sendMessage(msg tea.Msg) *testSession {
	s.t.Helper()
	for queue := []tea.Msg{msg}; len(queue) > 0; queue = queue[1:] {
		if _, isQuit := queue[0].(tea.QuitMsg); isQuit {
			s.hasQuit = true
		} else {
			s.wrapHandler(func() { s.fatalErr = s.handleMessage(queue[0]) })
		}
		if s.fatalErr != nil {
			s.t.Fatal(s.fatalErr)
		}
		for _, cmd := range s.takePendingCommands() {
			queue = append(queue, cmd())
		}
	}
	return s
}

func (s *testSession) resize(width, height int) *testSession {
	return s.sendMessage(Size{Width: width, Height: height})
}

// pressKeys presses keys by their names. Anything else is typed as text.
func (s *testSession) pressKeys(names ...string) *testSession {
	s.t.Helper()
	for _, name := range names {
		if key, isNamed := parseKeyName(name); isNamed {
			s.sendMessage(key)
		} else if s.activeField() != nil {
			s.sendMessage(tea.KeyPressMsg{Code: tea.KeyExtended, Text: name})
		} else {
			s.sendInput(name)
		}
	}
	return s
}

// sendInput decodes input as the bytes from a terminal, and sends each key.
func (s *testSession) sendInput(input string) *testSession {
	s.t.Helper()
	_ = readInput(strings.NewReader(input), func(msg tea.Msg) { s.sendMessage(msg) }) // always io.EOF
	return s
}

var keyCodes = map[string]rune{
	"enter": tea.KeyEnter, "esc": tea.KeyEscape, "tab": tea.KeyTab, "backspace": tea.KeyBackspace, "delete": tea.KeyDelete,
	"up": tea.KeyUp, "down": tea.KeyDown, "left": tea.KeyLeft, "right": tea.KeyRight,
	"home": tea.KeyHome, "end": tea.KeyEnd, "pgup": tea.KeyPgUp, "pgdown": tea.KeyPgDown, "f5": tea.KeyF5,
}

// parseKeyName returns the key that Bubble Tea calls name. If there is none, it returns a key with name as its text, and false.
func parseKeyName(name string) (tea.KeyPressMsg, bool) {
	if name == "space" {
		return tea.KeyPressMsg{Code: tea.KeySpace, Text: " "}, true
	} else if code, found := keyCodes[name]; found {
		return tea.KeyPressMsg{Code: code}, true
	}
	for prefix, modifier := range map[string]tea.KeyMod{"ctrl+": tea.ModCtrl, "shift+": tea.ModShift} {
		if base, found := strings.CutPrefix(name, prefix); found {
			return tea.KeyPressMsg{Code: cmp.Or(keyCodes[base], rune(base[0])), Mod: modifier}, true
		}
	}
	return tea.KeyPressMsg{Code: tea.KeyExtended, Text: name}, false
}

func newKeyPress(name string) tea.KeyPressMsg {
	key, _ := parseKeyName(name)
	return key
}

// searchAndOpen opens the page of the first result of a search.
func (s *testSession) searchAndOpen(text string) *testSession { return s.pressKeys("s", text, "enter") }

func (s *testSession) screenText() string { return ansi.Strip(s.frame) }

func (s *testSession) assertScreenContains(texts ...string) *testSession {
	s.t.Helper()
	for _, text := range texts {
		if !strings.Contains(s.screenText(), text) {
			s.t.Fatalf("%q is not on the screen:\n%s", text, s.screenText())
		}
	}
	return s
}

func (s *testSession) assertScreenLacks(texts ...string) *testSession {
	s.t.Helper()
	for _, text := range texts {
		if strings.Contains(s.screenText(), text) {
			s.t.Fatalf("%q is on the screen:\n%s", text, s.screenText())
		}
	}
	return s
}

// assertCursorOn fails unless the row under the cursor contains text.
func (s *testSession) assertCursorOn(text string) *testSession {
	s.t.Helper()
	if _, row, _ := strings.Cut(s.screenText(), "▌"); !strings.Contains(strings.SplitN(row, "\n", 2)[0], text) {
		s.t.Fatalf("the cursor is not on %q:\n%s", text, s.screenText())
	}
	return s
}

// clipboardText returns what was last sent to the terminal's clipboard.
func (s *testSession) clipboardText() string {
	s.t.Helper()
	sent := regexp.MustCompile("\x1b]52;c;([^\a]*)\a").FindAllStringSubmatch(s.output.String(), -1)
	if len(sent) == 0 {
		s.t.Fatal("nothing was copied")
	}
	text, err := base64.StdEncoding.DecodeString(sent[len(sent)-1][1])
	if err != nil {
		s.t.Fatal(err)
	}
	return string(text)
}

func assertGoldenFile(t *testing.T, path, got string) {
	t.Helper()
	if *shouldUpdate {
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		} else if err := os.WriteFile(path, []byte(got), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if expected, err := os.ReadFile(path); err != nil || strings.ReplaceAll(string(expected), "\r\n", "\n") != got {
		t.Errorf("%s is out of date (%v); if this is right, run `go test ./tui -update`:\n%s", path, err, got)
	}
}
