package report

import (
	"io"
	"slices"
	"strings"
	"testing"
)

func TestTableWritesEachFormat(t *testing.T) {
	rows := [][]string{{"t:1", "注文", "", "1200", "=a|b"}, {"t:2", "a\nb", "", "7", ""}}
	table := Table{
		Columns:   []Column{{Title: "id", IsScriptOnly: true}, {Title: "name"}, {Title: "empty"}, {Title: "n", IsNumeric: true}, {Title: "note"}},
		Len:       len(rows),
		FormatRow: func(i int) []string { return slices.Clone(rows[i]) },
	}
	for name, testCase := range map[string]struct {
		write    func(io.Writer) error
		expected string
	}{
		"aligned": {table.WriteAligned, "NAME     N  NOTE\n注文  1200  =a|b\na b      7\n"},
		"tsv":     {table.WriteTSV, "t:1\t注文\t\t1200\t=a|b\nt:2\ta b\t\t7\t\n"},
		"csv":     {table.WriteCSV, "id,name,empty,n,note\nt:1,注文,,1200,'=a|b\nt:2,a b,,7,\n"},
		"markdown": {table.WriteMarkdown, `| id | name | empty | n | note |
| --- | --- | --- | --: | --- |
| t:1 | 注文 |  | 1200 | \=a\|b |
| t:2 | a b |  | 7 |  |
`},
	} {
		var got strings.Builder
		if err := testCase.write(&got); err != nil || got.String() != testCase.expected {
			t.Errorf("%s: got %q, expected %q, error %v", name, &got, testCase.expected, err)
		}
	}
}
