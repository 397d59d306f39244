package importertest_test

import (
	"testing"

	"riffle/importer/format/snapshot"
	"riffle/importer/importertest"
)

func TestSnapshotsPassTheSuite(t *testing.T) {
	importertest.RunSuite(t, snapshot.Format, importertest.WriteFile(t, "port.jsonl", `{"type":"snapshot","version":1,"source":"port"}
{"type":"node","id":"table:port.trips","description":"See https://wiki.example/trips","props":{"url":"https://bi.example/t/1","sql":"select 1"}}
{"type":"edge","from":"table:port.boats","rel":"feeds","to":"table:port.trips","columns":[["id","boat"]]}
{"type":"edge","from":"user:ann","rel":"consumed","to":"table:port.trips","day":"2027-01-01","count":3}
`))
}
