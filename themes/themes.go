// Package themes reads the explorer's themes: those built in, and the user's own TOML files.
package themes

import (
	"cmp"
	"embed"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"riffle/internal/tomlfile"
)

//go:embed *.toml
var builtInFiles embed.FS

// The built-in themes.
const (
	DarkTheme         = "dark"
	LightTheme        = "light"
	HighContrastTheme = "high-contrast"
	MonochromeTheme   = "monochrome"
)

var builtInNames = []string{DarkTheme, LightTheme, HighContrastTheme, MonochromeTheme}

// Theme assigns a style to each interface role, node kind and layer.
type Theme struct {
	Name    string           `toml:"-"`
	Extends string           `toml:"extends"` // the built-in theme that supplies the missing styles
	Roles   map[string]Style `toml:"roles"`
	Kinds   map[string]Style `toml:"kinds"`
	Layers  map[string]Style `toml:"layers"`
}

// Loader loads the built-in themes and the user's themes in Dir.
type Loader struct{ Dir string }

// ListNames lists the themes, the built-in ones first.
func (l Loader) ListNames() []string {
	names := slices.Clone(builtInNames)
	entries, _ := os.ReadDir(l.Dir) // most users have no such directory
	for _, entry := range entries {
		if name, ok := strings.CutSuffix(entry.Name(), ".toml"); ok && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

// Load reads the theme called name, or the file at that path if name ends in .toml. A user's file overrides the
// built-in theme of the same name.
func (l Loader) Load(name string) (*Theme, error) {
	path := name
	if filepath.Ext(name) != ".toml" {
		if !slices.Contains(l.ListNames(), name) {
			return nil, fmt.Errorf("no theme is named %q; there are %s", name, strings.Join(l.ListNames(), ", "))
		}
		path = filepath.Join(l.Dir, name+".toml")
	}
	text, err := tomlfile.ReadFile(path)
	if slices.Contains(builtInNames, name) && (l.Dir == "" || os.IsNotExist(err)) {
		return loadBuiltIn(name)
	} else if err != nil {
		return nil, err
	}
	theme := &Theme{Name: strings.TrimSuffix(filepath.Base(path), ".toml")}
	if err := tomlfile.Decode(path, text, theme); err != nil {
		return nil, err
	}
	if slices.Contains(builtInNames, theme.Name) {
		theme.Extends = cmp.Or(theme.Extends, theme.Name)
	}
	base, err := loadBuiltIn(cmp.Or(theme.Extends, DarkTheme))
	if err != nil {
		return nil, fmt.Errorf("%s: extends must be one of %s, not %q", path, strings.Join(builtInNames, ", "), theme.Extends)
	}
	for role := range theme.Roles {
		if _, known := base.Roles[role]; !known {
			return nil, fmt.Errorf("%s: unknown role %q; the roles are %s", path, role, strings.Join(slices.Sorted(maps.Keys(base.Roles)), ", "))
		}
	}
	base.Name = theme.Name
	maps.Copy(base.Roles, theme.Roles)
	maps.Copy(base.Kinds, theme.Kinds)
	maps.Copy(base.Layers, theme.Layers)
	return base, nil
}

func loadBuiltIn(name string) (*Theme, error) {
	text, err := builtInFiles.ReadFile(name + ".toml")
	if err != nil {
		return nil, err
	}
	theme := &Theme{Name: name, Kinds: map[string]Style{}, Layers: map[string]Style{}}
	return theme, tomlfile.Decode(name, text, theme)
}
