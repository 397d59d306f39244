package themes

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestBuiltInThemesHaveTheSameRoles(t *testing.T) {
	var expected []string
	for _, name := range (Loader{}).ListNames() {
		theme, err := Loader{}.Load(name)
		if err != nil {
			t.Fatal(err)
		}
		roles := slices.Sorted(maps.Keys(theme.Roles))
		if expected == nil {
			expected = roles
		} else if !slices.Equal(roles, expected) {
			t.Errorf("%s has %v, not %v", name, roles, expected)
		}
	}
}

func loadThemeText(t *testing.T, text string) (*Theme, error) {
	t.Helper()
	loader := Loader{t.TempDir()}
	if err := os.WriteFile(filepath.Join(loader.Dir, "mine.toml"), []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
	return loader.Load("mine")
}

func TestUserThemeExtendsBuiltInTheme(t *testing.T) {
	theme, err := loadThemeText(t, "extends = 'light'\n[roles]\nmatch = 'Bold #FF0000 on bright-blue'\n[kinds]\nboat = 'red'\n")
	if err != nil {
		t.Fatal(err)
	}
	if theme.Roles["match"] != (Style{Foreground: "#ff0000", Background: "12", Bold: true}) || theme.Kinds["boat"].Foreground != "1" || theme.Roles["ok"].Foreground != "28" {
		t.Errorf("got %+v", theme)
	}
}

func TestInvalidThemeErrorsNameTheValue(t *testing.T) {
	for text, expected := range map[string]string{
		"[roles]\nmatch = 'redd'": `mine.toml:2: invalid style word "redd"`,
		"[roles]\nmach = 'red'":   `unknown role "mach"`,
		"\n[kind]\ntable = 'red'": `mine.toml:2: unknown key "kind"; the keys here are extends, roles, kinds, layers`,
		"extends = 'pink'":        `not "pink"`,
	} {
		if _, err := loadThemeText(t, text); err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("%q: got %v, expected %s", text, err, expected)
		}
	}
}
