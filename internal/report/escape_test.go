package report

import "testing"

func TestEscapeCSVAndMarkdown(t *testing.T) {
	for _, testCase := range []struct{ name, csv, markdown string }{
		{"core.fct_orders", "core.fct_orders", "core.fct_orders"},
		{"=a|b!A0", "'=a|b!A0", `\=a\|b\!A0`},
		{"a;=1", "a;'=1", "a;=1"},
		{"-Inf", "'-Inf", `\-Inf`},
		{"-1.5", "-1.5", `\-1.5`},
		{`"] -> \N`, `"] -> \N`, `"\] -&gt; \\N`},
		{"%%{a}", "%%{a}", "%%{a}"},
		{"<b>&", "<b>&", `&lt;b&gt;\&`},
		{"@team", "'@team", "@\u200bteam"},
		{"`a`\nb", "`a` b", "\\`a\\` b"},
		{":x: #12", ":x: #12", ":\u200bx: \\#\u200b12"},
		{"job:a:b", "job:a:b", "job:a:b"},
		{"1. a", "1. a", `1\. a`},
	} {
		got := [...]string{escapeCSV(testCase.name), EscapeMarkdown(testCase.name)}
		if expected := [...]string{testCase.csv, testCase.markdown}; got != expected {
			t.Errorf("%q: got %q, expected %q", testCase.name, got, expected)
		}
	}
}
