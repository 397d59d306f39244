package incidentreport

import (
	"fmt"
	"strings"
	"testing"

	"riffle/internal/analysis/incident"
	"riffle/internal/testutil/graphtest"
	"riffle/model"
)

func buildNote(fixture *graphtest.Fixture, brokenName string) *Note {
	fixture.BuildCatalog()
	return NewNote(fixture.Catalog, incident.AnalyzeImpact(fixture.Catalog, incident.ImpactRequest{BrokenRefs: fixture.ResolveRefs(brokenName)}))
}

func assertContains(t *testing.T, text string, expectedParts ...string) {
	t.Helper()
	for _, expected := range expectedParts {
		if !strings.Contains(text, expected) {
			t.Errorf("expected %q in:\n%s", expected, text)
		}
	}
}

func TestNoteEscapesNamesForEachFormat(t *testing.T) {
	note := buildNote(graphtest.New(t, "raw > sales").SetFailed("raw").AddNode("sales", model.Node{Name: "*sales* @all\x1b"}), "raw")
	assertContains(t, note.FormatText(), "Data incident: raw\n", "- raw (table): its last run failed\n", "- *sales* @all\ufffd (table)\n")
	assertContains(t, note.FormatMarkdown(), "## Data incident: raw\n", "- **\\*sales\\* @\u200ball\ufffd** (table)\n")
}

func TestNoteCountsOmittedItems(t *testing.T) {
	fixture := graphtest.New(t)
	for i := range maxNoteItems + 3 {
		fixture.AddChain(fmt.Sprint("raw > t", i))
	}
	assertContains(t, buildNote(fixture, "raw").FormatText(), "Affected: 13 tables;", "- and 3 more\n")
}
