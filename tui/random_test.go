package tui

import (
	"flag"
	"fmt"
	"hash/crc32"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"riffle/internal/demo"
)

var (
	firstSeed = flag.Uint64("seed", 0, "the first seed of the random keys")
	seedCount = flag.Uint64("rounds", 1, "how many seeds each start of the random keys gets")
)

// unicodeEdgeCases are wide, zero-width, multi-rune or right-to-left strings. Some would combine with an adjacent cell.
var unicodeEdgeCases = []string{
	"注文と顧客の売上", "👩‍🚀👨‍👩‍👧‍👦", "🇯🇵🇫🇷", "❤️☂︎1️⃣", "👍🏽", "e\u0301a\u0308\u0323", "طلب العميل", "הזמנה", "ग्राहक", "주문",
	"\u0301x", "\ufe0fx", "🏽x", "x\u0600", "İẞ", "\u200b",
}

// newControlSequenceRecords returns records whose every field holds terminal control sequences or one of
// unicodeEdgeCases.
func newControlSequenceRecords() []string {
	const controlSequences = `\u001b[2J\u001b]0;x\u0007\u009b31m\u202e\r\n\t表👩‍🚀e\u0301`
	const records = `{"type":"node","id":"table:@","name":"@","description":"@","tags":["@"],"aliases":["@"],"props":{"sql":"@","url":"@","layer":"@","status":"@","@":"@"},"columns":[{"name":"@","type":"@","description":"@"},"id"],"details":{"tests":[{"name":"@","status":"failed","message":"@"}]}}
{"type":"edge","from":"table:@","rel":"feeds","to":"@:@","columns":[["@","@"]]}
{"type":"edge","from":"@:@","rel":"feeds","to":"table:@"}
{"type":"edge","from":"table:hub","rel":"feeds","to":"table:@"}
{"type":"edge","from":"table:@","rel":"@","to":"job:@"}
{"type":"edge","from":"user:@","rel":"owns","to":"table:@"}
{"type":"edge","from":"user:@","rel":"member_of","to":"group:@"}
{"type":"edge","from":"user:@","rel":"consumed","to":"table:@","day":"2027-01-01"}`
	var all []string
	for _, text := range append(slices.Clone(unicodeEdgeCases), controlSequences) {
		all = append(all, strings.Split(strings.ReplaceAll(records, "@", text), "\n")...)
	}
	return all
}

// newStoreSession returns a session on a store on disk, so that a screen that reads a closed catalog fails. reload
// replaces the catalog.
func newStoreSession(t *testing.T, records ...string) (s *testSession, reload func()) {
	store := newStore(t, records...)
	s = newSession(t, openCatalog(t, store), withUser("user:주문"), func(o *Options) { o.OpenNewer, o.History = store.OpenNewer, store })
	return s, func() {
		s.sendMessage(newCallbackMsg(func() { s.SetCatalog(openCatalog(t, store)) }))
		time.Sleep(time.Millisecond) // lets the previous catalog close
	}
}

// This presses the current bindings' keys at random, between pastes, resizes and reloads, so it covers a new screen
// automatically.
func TestRandomInputProducesValidFrames(t *testing.T) {
	t.Chdir(t.TempDir())
	runScenario := func(name string, steps int, start func(t *testing.T) (s *testSession, reload func())) {
		for seed := *firstSeed; seed < *firstSeed+*seedCount; seed++ {
			t.Run(fmt.Sprint(name, ", seed ", seed), func(t *testing.T) {
				s, reload := start(t)
				s.pressRandomKeys(rand.New(rand.NewPCG(seed, uint64(crc32.ChecksumIEEE([]byte(name))))), steps, reload)
			})
		}
	}
	for _, screen := range documentedScreens {
		runScenario(screen.title, 80, func(t *testing.T) (*testSession, func()) {
			return newDatabaseSession(t, demo.Directory(t.TempDir())).pressKeys(screen.keyNames...), nil
		})
	}
	runScenario("a job's runs", 150, func(t *testing.T) (*testSession, func()) {
		return newDatabaseSession(t, demo.Directory(t.TempDir())).searchAndOpen("dim_route").pressKeys("Q", "ctrl+s", "routes", "ctrl+s", "b"), nil
	})
	runScenario("awkward rows", 200, func(t *testing.T) (*testSession, func()) {
		s := newSQLiteSession(t, "insert into orders (item) values ('"+strings.Join(unicodeEdgeCases, "'), ('")+"');")
		return s.searchAndOpen("orders").pressKeys("Q", "ctrl+r", "tab"), nil
	})
	runScenario("a lake", 200, func(t *testing.T) (*testSession, func()) {
		s, _ := newLakeSession(t)
		return s, nil
	})
	runScenario("ASCII", 400, func(t *testing.T) (*testSession, func()) {
		return newSession(t, newDemoCatalog(t), func(o *Options) { o.UseASCII = true }), nil
	})
	for key := range strings.FieldsSeq("H 2 t i c r w v Z C") {
		runScenario("hostile, from "+key, 150, func(t *testing.T) (*testSession, func()) {
			s, reload := newStoreSession(t, newControlSequenceRecords()...)
			return s.searchAndOpen("hub").pressKeys(key), reload
		})
	}
}

func (s *testSession) pressRandomKeys(random *rand.Rand, steps int, reload func()) {
	var actions []string
	defer func() {
		if s.t.Failed() {
			s.t.Logf("after %q", actions)
		}
	}()
	s.IsLocal = false // never write to this machine's clipboard
	for range steps {
		var names []string
		for _, b := range removeShadowedKeys(s.listBindingGroups()) {
			names = append(names, strings.Fields(b.Keys)[random.IntN(len(strings.Fields(b.Keys)))])
		}
		typedKeys := slices.Concat(strings.Fields("a e t 1 ; ' left left backspace home delete ctrl+w"), unicodeEdgeCases)
		switch choice := random.IntN(40); {
		case choice < 3:
			maxSize := [...][2]int{{3, 3}, {50, 14}, {210, 55}}[choice]
			s.resize(1+random.IntN(maxSize[0]), 1+random.IntN(maxSize[1])).assertValidFrame()
			if choice == 0 {
				s.resize(minWidth+random.IntN(150), minHeight+random.IntN(40))
			}
			actions = append(actions, fmt.Sprint(s.width, "x", s.height))
		case choice == 3 && !s.UseASCII:
			actions = append(actions, "paste")
			s.sendMessage(tea.PasteMsg{Content: strings.Repeat(typedKeys[random.IntN(len(typedKeys))]+"\r\n\t\x1b[2J", random.IntN(40))})
		case choice < 6 && reload != nil:
			actions = append(actions, "reload")
			reload()
		default:
			if choice < 18 && s.activeField() != nil && !s.UseASCII {
				names = typedKeys
			} else if choice < 24 {
				names = []string{"enter", "down", "tab"}
			}
			actions = append(actions, names[random.IntN(len(names))])
			s.pressKeys(actions[len(actions)-1])
		}
		s.assertValidFrame()
	}
}

var stylePattern = regexp.MustCompile(`\x1b\[[\d;]*m`)

// assertValidFrame fails unless the frame has exactly the terminal's size and contains no control characters.
func (s *testSession) assertValidFrame() {
	isUnsafe := func(r rune) bool {
		return unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r) || s.UseASCII && (r >= 0x2000 || r == '·')
	}
	lines := strings.Split(stylePattern.ReplaceAllString(s.frame, ""), "\n")
	for _, line := range lines {
		if len(lines) != s.height || ansi.StringWidth(line) != s.width || strings.ContainsFunc(line, isUnsafe) {
			s.t.Fatalf("%dx%d: %+q in\n%s", s.width, s.height, line, s.screenText())
		}
	}
}
