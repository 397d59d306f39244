package syntax

import (
	"slices"
	"strings"
	"testing"
)

func TestTokenize(t *testing.T) {
	kindNames := map[TokenKind]string{
		WordToken: "word", QuotedNameToken: "name", StringToken: "string", NumberToken: "number", VariableToken: "variable",
		TemplateToken: "template", SymbolToken: "symbol", UnterminatedToken: "unterminated", CommentToken: "comment",
	}
	for _, test := range []struct {
		sql      string
		grammar  Grammar
		expected []string
	}{
		{" \n\u00a0", 0, nil},
		{"f(1.5, @x)::int", 0, []string{"word f", "symbol (", "number 1.5", "symbol ,", "variable @x", "symbol )", "symbol ::", "word int"}},
		{"a -- b)\r\n/* ' */ c", 0, []string{"word a", "comment -- b)", "comment /* ' */", "word c"}},
		{`"a" 'it''s'`, 0, []string{`name "a"`, "string 'it''s'"}},
		{`"a\"" # b`, DoubleQuotedStrings | BackslashEscapes | HashComments, []string{`string "a\""`, "comment # b"}},
		{"[a b] $x$)$x$", BracketNames | DollarQuotes, []string{"name [a b]", "string $x$)$x$"}},
		{"/* /* */ */ /*!5 a */", NestedComments | VersionedComments, []string{"comment /* /* */ */", "comment /*!5 a */"}},
		{"{# a #}{% else %} {{ b }}", 0, []string{"comment {# a #}", "template {% else %}", "template {{ b }}"}},
		{"a 'b\nc", 0, []string{"word a", "unterminated 'b\nc"}},
		{"a /* b", 0, []string{"word a", "unterminated /* b"}},
	} {
		var got []string
		for token := range Tokenize(test.sql, test.grammar) {
			got = append(got, kindNames[token.Kind]+" "+token.Text)
		}
		if !slices.Equal(got, test.expected) {
			t.Errorf("Tokenize(%q) = %q, expected %q", test.sql, got, test.expected)
		}
	}
}

func FuzzTokenize(f *testing.F) {
	f.Add("SELECT t.1a, [x], 'C:\\' {{ y }} -- COMMAND ----------\n\\copy $a {% \xff", uint64(DialectUnknown|DollarQuotes))
	f.Fuzz(func(t *testing.T, sql string, grammar uint64) {
		previousEnd := 0
		for token := range Tokenize(sql, Grammar(grammar)) {
			if token.Start < previousEnd || token.Text == "" || token.Text != sql[token.Start:token.End] {
				t.Fatalf("invalid token %+v after offset %d", token, previousEnd)
			}
			if gap := sql[previousEnd:token.Start]; strings.ContainsFunc(gap, func(r rune) bool { return ' ' < r && r < 0x80 }) {
				t.Fatalf("%q is in no token", gap)
			}
			previousEnd = token.End
		}
	})
}
