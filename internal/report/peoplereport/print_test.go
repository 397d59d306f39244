package peoplereport

import (
	"strings"
	"testing"

	"riffle/internal/catalog"
	"riffle/internal/report"
	"riffle/internal/testutil/graphtest"
	"riffle/model"
)

func TestPrintAlertsEscapesForTheDestination(t *testing.T) {
	alerts := catalog.NewList([]AlertRow{{Message: "@here *a*\nfailed"}})
	for expected, printer := range map[string]report.Printer{
		"@here *a* failed\n":             {Format: report.FormatText, IsTerminal: true},
		"@\u200bhere ∗a∗ failed\n":       {Format: report.FormatText},
		"- @\u200bhere \\*a\\* failed\n": {Format: report.FormatMarkdown},
	} {
		var got strings.Builder
		printer.Out = &got
		if err := PrintAlerts(&printer, catalog.Author{}, alerts); err != nil || got.String() != expected {
			t.Errorf("got %q, expected %q, error %v", &got, expected, err)
		}
	}
}

func TestPrintPersonCountsRowsBeyondTheLimit(t *testing.T) {
	fixture := graphtest.New(t, "a > b > c")
	for _, table := range []string{"a", "b", "c"} {
		fixture.AddLink("user:ada", model.RelOwns, table)
	}
	fixture.BuildCatalog()
	var got strings.Builder
	err := PrintPerson(&report.Printer{Out: &got}, NewPersonPage(fixture.Catalog, fixture.ResolveRef("user:ada").Node, 1))
	if expected := "  and 2 more; --limit 0 lists all\n"; err != nil || !strings.HasSuffix(got.String(), expected) {
		t.Errorf("got %q, expected the suffix %q, error %v", &got, expected, err)
	}
}
