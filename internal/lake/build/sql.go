package build

import (
	_ "embed"
	"fmt"
	"strings"
	"text/template"
	"unicode/utf16"

	"riffle/internal/lake"
)

//go:embed build.sql
var scriptTemplate string

// scriptData is the data for the build.sql template.
type scriptData struct {
	Layout
	OutputLocation, BuildName, BuildURL string       // the lake's location as the user gave it, the build name, and the URL that Spark writes to
	Edges, Nodes                        []sparkTable // as Spark reads them
	Keywords                            importerKeywords
}

// sparkTable is an input that Spark reads. Its column fields are SQL expressions.
type sparkTable struct {
	Path, DisplayName string
	RowCount          int64
	IsPartitioned     bool // its directories are named column=value
	IsConverted       bool // riffle wrote it, so its IDs are already normalized

	Source, Target, Rel, Weight string // of edges
	WeightIsText                bool
	ID, Name, Description       string // of nodes
	Props                       []propertyColumn
}

type propertyColumn struct{ Key, Column string }

func (s *scriptData) renderSQL() (string, error) {
	var text strings.Builder
	t, err := template.New("script").Funcs(template.FuncMap{
		"displayMetadataPattern": func() string { return lake.DisplayMetadataPattern },
		"quote":                  quoteLiteral,
		"quoteList":              quoteLiteralList,
		"quotePath":              func(path string) string { return quoteLiteral(escapeGlobs(path)) },
	}).Parse(scriptTemplate)
	if err == nil {
		err = t.Execute(&text, s)
	}
	return text.String(), err
}

// quoteLiteral returns text as a Spark SQL string literal. It escapes every character that is special to the parser, to
// ${variable} substitution, or to the statement splitter of spark-sql.
func quoteLiteral(text string) string {
	var out strings.Builder
	for _, unit := range utf16.Encode([]rune(text)) {
		if unit < ' ' || unit > '~' || strings.ContainsRune(`'"\$;`+"`", rune(unit)) {
			fmt.Fprintf(&out, `\u%04X`, unit)
		} else {
			out.WriteRune(rune(unit))
		}
	}
	return "'" + out.String() + "'"
}

func quoteLiteralList(texts []string) string {
	quoted := make([]string, len(texts))
	for i, text := range texts {
		quoted[i] = quoteLiteral(text)
	}
	return "(" + strings.Join(quoted, ", ") + ")"
}

// quoteIdentifier quotes a column name, and reports whether that is safe: some characters have no escape within
// backticks.
func quoteIdentifier(name string) (string, bool) {
	isSafe := !strings.ContainsFunc(name, func(r rune) bool { return r < ' ' || r > '~' || strings.ContainsRune(`'"\$;*`+"`", r) })
	return "`" + name + "`", isSafe && !strings.Contains(name, "--")
}

const globCharacters = `\*?[]{}`

func escapeGlobs(path string) string {
	var out strings.Builder
	for _, r := range path {
		if strings.ContainsRune(globCharacters, r) {
			out.WriteByte('\\')
		}
		out.WriteRune(r)
	}
	return out.String()
}

// isHadoopPathSafe reports whether Hadoop reads the path of url literally. Hadoop has no working escape for a colon or
// a backslash.
func isHadoopPathSafe(url string) bool {
	_, path, _ := strings.Cut(url, "://")
	if len(path) > 3 && path[0] == '/' && path[2] == ':' { // a Windows drive
		path = path[3:]
	}
	return !strings.ContainsAny(path, `:\`)
}

// FormatTableName returns a Spark table name that is unique to this build. The table exists only while its files are
// written.
func (s *scriptData) FormatTableName(name string) string {
	return "riffle_" + name + "_" + strings.ToLower(strings.ReplaceAll(s.BuildName, "-", "_"))
}
