package format_test

import (
	"errors"
	"strings"
	"testing"

	"riffle/importer"
	"riffle/importer/format"
	"riffle/importer/importertest"
)

// readStream imports content from standard input, in whichever format recognizes it.
func readStream(t *testing.T, content string) error {
	plan := importer.FindFiles(t.Context(), []string{importer.StdinPath}, strings.NewReader(content), format.ListFormats(format.Settings{}))
	if len(plan.Batches) == 0 {
		return errors.Join(plan.Failures...)
	}
	_, err := plan.Batches[0].Format.Read(t.Context(), plan.Batches[0].Files, &importer.Env{Now: importertest.Now})
	return err
}

// Records that are valid in each format. EXTRA stands for one more member.
const (
	eventRecord    = `{"eventTime":"2027-01-01T04:00:00Z","run":{"runId":"r"},"job":{"namespace":"n","name":"j"},EXTRA}`
	proposalRecord = `{"entityUrn":"urn:li:corpuser:ann","changeType":"UPSERT","aspectName":"status","aspect":{"json":{}},EXTRA}`
	apocRecord     = `{"type":"node","id":"0","labels":["Table"],"properties":{"name":"a"},EXTRA}`
	manifestRecord = `{"metadata":{"dbt_schema_version":"https://schemas.getdbt.com/dbt/manifest/v12.json"},EXTRA,` +
		`"nodes":{"model.p.a":{"resource_type":"model","name":"a",EXTRA}},"sources":null,"macros":{"macro.p.m":{EXTRA}}}`
)

func TestJSONTruncatedAtAnyByteIsReportedAsTruncated(t *testing.T) {
	const everyTokenKind = `"extra": [true, false, null, -1.5e+3, "é😀\"\\\u00e9\ud83d\ude00", {"a": {}}]`
	largerThanHead := func(line string) string { return strings.Repeat(line+"\n", 1+(64<<10)/len(line)) }
	// The prefix is complete records. Only the last record is truncated.
	for name, test := range map[string]struct{ prefix, lastRecord string }{
		"dbt":                     {"", manifestRecord},
		"OpenLineage array":       {"", "[" + eventRecord + ",\n" + eventRecord + "]"},
		"OpenLineage lines":       {eventRecord + "\n", eventRecord},
		"OpenLineage large lines": {largerThanHead(eventRecord), eventRecord},
		"DataHub":                 {"", "[" + proposalRecord + ",\n" + proposalRecord + "]"},
		"Neo4j lines":             {apocRecord + "\n", apocRecord},
		"Neo4j object":            {"", `{"nodes":[` + apocRecord + `],"rels":{"0":` + apocRecord + "}}"},
		"snapshot header":         {"", `{"type":"snapshot","version":1,EXTRA}`},
		"snapshot record":         {`{"type":"snapshot","version":1}` + "\n", `{"type":"node","id":"table:a",EXTRA}`},
	} {
		prefix, lastRecord := strings.ReplaceAll(test.prefix, "EXTRA", `"extra":12345`), strings.ReplaceAll(test.lastRecord, "EXTRA", everyTokenKind)
		if err := readStream(t, prefix+lastRecord); err != nil {
			t.Errorf("%s, complete: %v", name, err)
		}
		for length := 1; length < len(lastRecord); length++ {
			if err := readStream(t, prefix+lastRecord[:length]); err == nil || !strings.Contains(err.Error(), "cut off") {
				t.Errorf("%s, truncated to %q: got %v, expected an error with \"cut off\"", name, lastRecord[:length], err)
				break
			}
		}
	}
}

// Python's json module writes NaN, which is not valid JSON, for a missing number.
func TestNaNFromPythonProducersIsAccepted(t *testing.T) {
	for _, record := range []string{manifestRecord, eventRecord, proposalRecord, apocRecord} {
		if err := readStream(t, strings.ReplaceAll(record, "EXTRA", `"mean":NaN`)); err != nil {
			t.Errorf("%s: %v", record, err)
		}
	}
}
