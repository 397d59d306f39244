package sqlfiles

import (
	"bytes"
	_ "embed"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"riffle/importer"
	"riffle/internal/tomlfile"
)

// Conventions assign tables and views to data products by their paths and names. An omitted key keeps its default.
// docs/reference/formats/data-products.md describes each key.
type Conventions struct {
	Paths  []string `toml:"paths"`
	Names  []string `toml:"names"`
	Insert []string `toml:"insert"`
	Delete []string `toml:"delete"`
	Layers struct {
		Input  []string `toml:"input"`
		Domain []string `toml:"domain"`
		Output []string `toml:"output"`
	} `toml:"layers"`
}

//go:embed conventions.toml
var defaultConventions []byte

func isConventionsFile(f *importer.File) bool {
	if !f.IsExplicit() && !strings.HasSuffix(f.Name(), ".toml") {
		return false
	}
	for line := range bytes.Lines(f.Head()) {
		line = bytes.TrimSpace(line)
		if bytes.HasPrefix(line, []byte("[products]")) || bytes.HasPrefix(line, []byte("[products.")) {
			return f.Name() != "config.toml"
		}
	}
	return f.Name() == "conventions.toml"
}

func decodeConventions(path string, text []byte) (Conventions, error) {
	var file struct {
		Products Conventions `toml:"products"`
	}
	err := tomlfile.Decode(path, text, &file)
	return file.Products, err
}

// applyDefaults copies each omitted key from defaults, and reports whether c set any key itself.
func (c *Conventions) applyDefaults(defaults Conventions) (hasExplicitKey bool) {
	for key, value := range map[*[]string][]string{
		&c.Paths: defaults.Paths, &c.Names: defaults.Names, &c.Insert: defaults.Insert, &c.Delete: defaults.Delete,
		&c.Layers.Input: defaults.Layers.Input, &c.Layers.Domain: defaults.Layers.Domain, &c.Layers.Output: defaults.Layers.Output,
	} {
		hasExplicitKey = hasExplicitKey || *key != nil
		if *key == nil {
			*key = value
		}
	}
	return hasExplicitKey
}

// conventionRules are compiled Conventions.
type conventionRules struct {
	pathPatterns, namePatterns, insertPatterns, deletePatterns []*regexp.Regexp
	layerByWord                                                map[string]string // the layer for each lowercase word in Conventions.Layers
	hasProjectFile                                             bool              // the project has its own conventions file
	isConfigured                                               bool
}

func (p *project) loadRules(configured Conventions) (*conventionRules, error) {
	defaults, err := decodeConventions("the default conventions", defaultConventions)
	if err != nil {
		return nil, err
	}
	r, origin := &conventionRules{isConfigured: configured.applyDefaults(defaults), hasProjectFile: p.conventionsFile != nil}, "[products] in the configuration"
	if r.hasProjectFile {
		text, err := p.conventionsFile.ReadAtMost(tomlfile.MaxSize)
		if err != nil {
			return nil, err
		}
		projectConventions, err := decodeConventions(p.conventionsFile.Path, text)
		origin = p.conventionsFile.Path
		if err != nil { // err already includes the file's path and line
			return nil, &importer.Error{Path: p.info.Path, Source: p.info.Name, Err: err}
		}
		projectConventions.applyDefaults(configured)
		configured = projectConventions
	}
	if err := r.compileConventions(configured); err != nil {
		return nil, &importer.Error{Path: origin, Source: p.info.Name, Err: err}
	}
	return r, nil
}

func (r *conventionRules) compileConventions(c Conventions) error {
	r.layerByWord = map[string]string{}
	var words []string
	for layer, layerWords := range map[string][]string{"input": c.Layers.Input, "domain": c.Layers.Domain, "output": c.Layers.Output} {
		for _, word := range layerWords {
			if other := r.layerByWord[strings.ToLower(word)]; other != "" && other != layer {
				return fmt.Errorf("the word %q is listed for two layers", word)
			}
			r.layerByWord[strings.ToLower(word)], words = layer, append(words, regexp.QuoteMeta(word))
		}
	}
	slices.Sort(words)
	for _, patternGroup := range []struct {
		compiled       *[]*regexp.Regexp
		patterns       []string
		requiredFields []string
	}{
		{&r.pathPatterns, c.Paths, []string{"{product}", "{layer}"}}, {&r.namePatterns, c.Names, []string{"{product}", "{layer}"}},
		{&r.insertPatterns, c.Insert, []string{"{table}"}}, {&r.deletePatterns, c.Delete, []string{"{table}"}},
	} {
		for _, pattern := range patternGroup.patterns {
			if slices.ContainsFunc(patternGroup.requiredFields, func(field string) bool { return strings.Count(pattern, field) != 1 }) ||
				strings.Count(pattern, "{") != len(patternGroup.requiredFields) {
				return fmt.Errorf("the pattern %q must contain %s exactly once, and no other placeholder", pattern, strings.Join(patternGroup.requiredFields, " and "))
			}
			*patternGroup.compiled = append(*patternGroup.compiled, compilePattern(pattern, strings.Join(words, "|")))
		}
	}
	return nil
}

// compilePattern returns a case-insensitive expression that matches a suffix of a path or name, starting at a
// separator. layerWords is the alternation that {layer} matches.
func compilePattern(pattern, layerWords string) *regexp.Regexp {
	start, partCharacter := `(?:^|\.)`, `[^./]`
	if strings.Contains(pattern, "/") {
		start, partCharacter = `(?:^|/)`, `[^/]`
	}
	body := strings.NewReplacer(
		`\{product\}`, `(?P<product>`+partCharacter+`+?)`, `\{layer\}`, `(?P<layer>`+layerWords+`)`, `\{table\}`, `(?P<table>`+partCharacter+`+)`,
		`\*\*/`, `(?:.*/)?`, `\*\*`, `.*`, `\*`, partCharacter+`*`,
	).Replace(regexp.QuoteMeta(pattern))
	return regexp.MustCompile(`(?i)` + start + body + `$`) // cannot panic, because all user input is escaped
}

// matchPatterns returns a function that looks up the fields of the first of patterns to match text, or nil if none
// matches.
func matchPatterns(patterns []*regexp.Regexp, text string) func(field string) string {
	for _, pattern := range patterns {
		if found := pattern.FindStringSubmatch(text); found != nil {
			return func(field string) string { return found[pattern.SubexpIndex(field)] }
		}
	}
	return nil
}

// layerAssignment is the data product and layer of a table or view.
type layerAssignment struct{ product, layer string }

func (r *conventionRules) assignLayer(patterns []*regexp.Regexp, text string) layerAssignment {
	if field := matchPatterns(patterns, text); field != nil {
		return layerAssignment{strings.ToLower(strings.Trim(field("product"), "_")), r.layerByWord[strings.ToLower(field("layer"))]}
	}
	return layerAssignment{}
}
