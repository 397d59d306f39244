package privacy

import (
	"regexp"
	"strings"
)

// CompileGlobs returns a case-insensitive expression that matches a complete text against any of globs, in which *
// matches any sequence of characters and ? matches one.
func CompileGlobs(globs []string) *regexp.Regexp {
	wildcards := strings.NewReplacer(`\*`, `.*`, `\?`, `.`)
	alternatives := []string{`[^\s\S]`} // matches nothing, in case globs is empty
	for _, glob := range globs {
		alternatives = append(alternatives, wildcards.Replace(regexp.QuoteMeta(glob)))
	}
	return regexp.MustCompile(`(?is)^(?:` + strings.Join(alternatives, "|") + `)$`) // cannot fail, because every glob is quoted
}
