package report

import (
	"io"
	"strings"
	"testing"

	"riffle/internal/jobs/query"
)

func TestRowWritersPreserveAndEscapeValues(t *testing.T) {
	newTextValue := func(s string) query.Value { return query.Value{Kind: query.TextValue, Text: s} }
	result := &query.Result{Columns: []query.Column{{Name: "=a"}, {Name: "=a", Type: "numeric"}}, IsTruncated: true, Rows: [][]query.Value{
		{newTextValue(""), {}},
		{newTextValue("NULL"), {Kind: query.NumberValue, Text: "-12345678901234567890.10"}},
		{newTextValue("錨\x1b[2J"), {Kind: query.NumberValue, Text: "007.5"}},
		{newTextValue("\t=1+1\n\"b\" \\N"), {}},
	}}
	for name, testCase := range map[string]struct {
		writer   func(io.Writer) RowWriter
		expected string
	}{
		"csv":    {NewCSVRowWriter, "'=a,'=a\n\"\",\nNULL,-12345678901234567890.10\n錨\ufffd[2J,007.5\n\"'\t=1+1\n\"\"b\"\" \\N\",\n"},
		"tabbed": {NewTSVRowWriter, "\t\\N\nNULL\t-12345678901234567890.10\n錨\\x1b[2J\t007.5\n\\t=1+1\\n\"b\" \\\\N\t\\N\n"},
		"json": {NewJSONRowWriter, `{"columns":[{"name":"=a","type":""},{"name":"=a","type":"numeric"}],"rows":[
["",null],
["NULL",-12345678901234567890.10],
["錨\u001b[2J","007.5"],
["\t=1+1\n\"b\" \\N",null]
],"count":4,"truncated":true}
`},
		"aligned": {NewAlignedRowWriter, `=a                                    =a
--------------  ------------------------
                                    NULL
"NULL"          -12345678901234567890.10
錨\x1b[2J                          007.5
\t=1+1\n"b" \N                      NULL
`},
	} {
		var out strings.Builder
		if err := WriteRows(testCase.writer(&out), result); err != nil || out.String() != testCase.expected {
			t.Errorf("%s: %v\ngot:\n%s\nexpected:\n%s", name, err, &out, testCase.expected)
		}
	}
}
