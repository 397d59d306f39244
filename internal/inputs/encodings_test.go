package inputs

import (
	"bytes"
	"errors"
	"fmt"
	"log/slog"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"
	"testing"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"

	"riffle/importer/importertest"
	"riffle/internal/config"
	"riffle/internal/server/access"
	"riffle/themes"
)

func encodeText(t *testing.T, e encoding.Encoding, text []byte) []byte {
	encoded, err := e.NewEncoder().Bytes(text)
	if err != nil {
		t.Fatal(err)
	}
	return encoded
}

// TestWindows1252InputIsHandled adds an accent to the names in each fixture file. The file must be decoded correctly, or the error must name the
// encoding.
func TestWindows1252InputIsHandled(t *testing.T) {
	namePattern := regexp.MustCompile(`(?i)(trips|fares|boats|tides|harbour|finance)`)
	statePattern := regexp.MustCompile(`{"type":"state".*`) // it may hold a hash of the bytes
	for format := range listFixtures() {
		c := copyFixture(t, format)
		for i, path := range c.paths {
			accented := namePattern.ReplaceAll(c.contents[i], []byte("${1}é"))
			writeFile(t, path, accented)
			expected, _ := importPath(t, c.root)
			writeFile(t, path, encodeText(t, charmap.Windows1252, accented))
			got, failures := importPath(t, c.root)
			writeFile(t, path, c.contents[i])
			t.Run(format+"/"+filepath.Base(path), func(t *testing.T) {
				if message := errors.Join(failures...); message == nil && !bytes.Contains(exportSnapshot(t, got), []byte("UTF-8")) {
					assertSameLines(t, statePattern.ReplaceAll(exportSnapshot(t, got), nil), statePattern.ReplaceAll(exportSnapshot(t, expected), nil))
				} else if message != nil && !strings.Contains(message.Error(), "UTF-8") {
					t.Errorf("the cause is not named: %v", message)
				}
			})
		}
	}
}

func TestSettingsFilesInWindowsEncodings(t *testing.T) {
	path := filepath.Join(t.TempDir(), "saved.toml")
	for text, load := range map[string]func() (any, error){
		readText(t, "testdata/config.toml"): func() (any, error) { return config.Load(path, getEmptyEnv) },
		"# Café\n[kinds]\ntable = 'red'\n":  func() (any, error) { return themes.Loader{}.Load(path) },
		"# Café\nann read abc\n": func() (any, error) {
			tokens, err := access.OpenTokens("", path, slog.New(slog.DiscardHandler))
			return fmt.Sprint(tokens.LookupGrant("abc")), err
		},
	} {
		writeFile(t, path, []byte(text))
		expected, err := load()
		if err != nil {
			t.Fatal(err)
		}
		crlf := []byte(strings.NewReplacer("\r\n", "\r\n", "\n", "\r\n").Replace(text))
		for _, e := range []encoding.Encoding{
			unicode.UTF8BOM, unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), unicode.UTF16(unicode.BigEndian, unicode.UseBOM), charmap.Windows1252,
		} {
			writeFile(t, path, encodeText(t, e, crlf))
			got, err := load()
			if namesEncoding := e == charmap.Windows1252 && err != nil && strings.Contains(err.Error(), "UTF-8"); !namesEncoding && !reflect.DeepEqual(got, expected) {
				t.Errorf("%v: got %v, %v, expected %v", e, got, err, expected)
			}
		}
	}
}

func TestErrorsForPastedFilesNameTheCause(t *testing.T) {
	events := readText(t, filepath.Join(listFixtures()["openlineage"], "port.jsonl"))
	for expected, file := range map[string][2]string{
		"Markdown code fence":  {"events.jsonl", "```json\n" + events + "```\n"},
		"with a comment":       {"events.jsonl", "// exported today\n" + events},
		"lone carriage return": {"post.md", "---\rtitle: Fares\rauthors: [ann]\r---\r"},
	} {
		if _, failures := importPath(t, importertest.WriteFile(t, file[0], file[1])); !strings.Contains(fmt.Sprint(failures), expected) {
			t.Errorf("got %v, expected %q", failures, expected)
		}
	}
}
