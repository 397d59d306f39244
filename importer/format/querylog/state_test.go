package querylog_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"

	"riffle/importer"
	"riffle/importer/importertest"
	"riffle/model"
	"riffle/model/flatdata"
)

func decompressState(t *testing.T, source *model.Source) string {
	t.Helper()
	if source.State.Len() == 0 {
		return ""
	}
	state, err := zstd.DecodeTo(nil, source.State.All()[1:])
	if err != nil {
		t.Fatal(err)
	}
	return string(state)
}

func TestStateContainsNoLiterals(t *testing.T) {
	paths, _ := filepath.Glob("testdata/*")
	paths = append(paths, writeLog(t, formatRows(
		"0|1|CREATE USER a PASSWORD = hunter2planted", "0|1|SET token = hunter2planted", "0|1|SELEC 'hunter2planted", "0|1|CALL p('hunter2planted')",
		"0|1|SELECT x /* hunter2planted */ FROM t WHERE y IN ('hunter2planted', $$hunter2planted$$)", "0|1|COPY t FROM 's3://a:hunter2planted@quay/in'",
		"0|1|CREATE TABLE u AS SELECT 'hunter2planted' FROM t",
	)))
	paths = append(paths, importertest.WriteFile(t, "quoted.csv", "user,time,query\n"+
		`u,2027-01-01,"SELECT lower(""hunter2planted@example.com"") FROM t WHERE a =`+"\u00a0"+`""hunter2planted"" AND b IN (1, ""hunter2planted"")"`))
	for _, source := range importLogs(t, paths...) {
		if state := decompressState(t, source); strings.Contains(state, importertest.SecretValue) {
			t.Errorf("%s holds %q", source.Name, state)
		}
	}
}

func TestCorruptStateDoesNotPanic(t *testing.T) {
	source := importLogs(t, "testdata/snowflake.csv")[0]
	state, errorCount := decompressState(t, source), 0
	for offset := 0; offset < len(state); offset += 3 {
		corrupted := []byte(state)
		corrupted[offset] ^= 0x55
		source.State = flatdata.NewArray(zstd.EncodeTo([]byte{1}, corrupted))
		if importertest.ReadFiles(t, testFormat, &importer.Env{Sources: []*model.Source{source}}, "testdata/access.csv") != nil {
			errorCount++
		}
	}
	if errorCount == 0 {
		t.Error("no corruption was detected")
	}
}
