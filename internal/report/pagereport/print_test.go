package pagereport

import (
	"strings"
	"testing"

	"riffle/internal/report"
	"riffle/internal/testutil/graphtest"
	"riffle/model"
)

func TestPrintPageSanitizesAndAlignsImportedText(t *testing.T) {
	fixture := graphtest.New(t, "raw > orders").AddNode("orders", model.Node{
		Description: "All orders\x1b[2J",
		Columns:     []model.Column{{Name: "注文", Type: "int", Description: "a\tb"}, {Name: "total", Type: "numeric", Description: "net"}},
	}).BuildCatalog()
	var got strings.Builder
	page := PageWithRankReasons{Page: NewPage(fixture.Catalog, fixture.ResolveRef("orders").Node)}
	if err := PrintPage(&report.Printer{Out: &got}, page, graphtest.Now); err != nil {
		t.Fatal(err)
	}
	for _, expected := range []string{
		"orders  (table)\nAll orders\ufffd[2J\n",
		"1 directly upstream, 0 directly downstream\n",
		"\nColumns\n  注文   int      a b\n  total  numeric  net\n",
	} {
		if !strings.Contains(got.String(), expected) {
			t.Errorf("expected %q in:\n%s", expected, &got)
		}
	}
}
