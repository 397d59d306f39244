package graphreport

import "testing"

func TestEscapeDOTAndMermaid(t *testing.T) {
	for _, testCase := range []struct{ name, dot, mermaid string }{
		{"core.fct_orders", "core.fct_orders", "core.fct_orders"},
		{"=a|b!A0", "=a|b!A0", "#61;a#124;b#33;A0"},
		{"a;=1", "a;=1", "a#59;#61;1"},
		{"-Inf", "-Inf", "#45;Inf"},
		{"-1.5", "-1.5", "#45;1.5"},
		{`"] -> \N`, `\"] -> \\N`, "#34;#93; #45;#62; #92;N"},
		{"%%{a}", "%%{a}", "#37;#37;#123;a#125;"},
		{"<b>&", "<b>&amp;", "#60;b#62;#38;"},
		{"@team", "@team", "#64;team"},
		{"`a`\nb", "`a` b", "#96;a#96; b"},
		{":x: #12", ":x: #12", "#58;x#58; #35;12"},
		{"job:a:b", "job:a:b", "job#58;a#58;b"},
		{"1. a", "1. a", "1#46; a"},
	} {
		got := [...]string{escapeDOT(testCase.name), escapeMermaid(testCase.name)}
		if expected := [...]string{testCase.dot, testCase.mermaid}; got != expected {
			t.Errorf("%q: got %q, expected %q", testCase.name, got, expected)
		}
	}
}
