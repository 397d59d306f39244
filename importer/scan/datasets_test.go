package scan_test

import (
	"bytes"
	"fmt"
	"path/filepath"
	"testing"
	"time"

	"github.com/parquet-go/parquet-go"
)

type eventRow struct {
	ID         int64             `parquet:"id"`
	Timestamp  time.Time         `parquet:"at,timestamp(microsecond)"`
	Price      int64             `parquet:"price,decimal(2:10)"`
	Kind       *string           `parquet:"kind,optional,dict,zstd"`
	Tags       []string          `parquet:"tags,list"`
	Attributes map[string]uint32 `parquet:"more"`
}

type countryRow struct {
	Code  string `parquet:"code"`
	Token string `parquet:"api_token"`
}

func encodeParquet[T any](t testing.TB, rows ...T) []byte {
	t.Helper()
	var out bytes.Buffer
	if err := parquet.Write(&out, rows, parquet.MaxRowsPerRowGroup(400)); err != nil {
		t.Fatal(err)
	}
	return out.Bytes()
}

func buildLakeFiles(t testing.TB) map[string][]byte {
	events := make([]eventRow, 1000)
	for i := range events {
		events[i] = (eventRow{ID: int64(i), Timestamp: time.Date(2027, 1, 1, 0, i, 0, 0, time.UTC), Price: int64(i - 5)})
		if i%4 > 0 {
			events[i].Kind = new("click")
		}
	}
	largeFile, smallFile, countries := encodeParquet(t, events...), encodeParquet(t, events[:10]...), encodeParquet(t, countryRow{"NZ", "hush-hush"})
	return map[string][]byte{
		"events/ds=2027-01-01/place=a%2Fb/part-0.parquet":                largeFile,
		"events/ds=2027-01-02/place=__HIVE_DEFAULT_PARTITION__/000000_0": smallFile,
		"events/ds=2027-01-02/place=c/part-1.parquet":                    largeFile[:len(largeFile)/2],
		"events/_SUCCESS":                                                   nil,
		"events/_temporary/0/part-9.parquet":                                largeFile,
		"events_old/2026/12/a.parquet":                                      smallFile,
		"tables/countries.parquet":                                          countries,
		"tables/part.parquet":                                               smallFile,
		"trips/yellow_2026-01.parquet":                                      smallFile,
		"trips/yellow_2026-02.parquet":                                      smallFile,
		"trips/README.md":                                                   []byte("Trips."),
		"ledger/_delta_log/00000000000000000000.json":                       []byte("{}"),
		"ledger/part-00000-aa.snappy.parquet":                               smallFile,
		"stock/metadata/v1.metadata.json":                                   []byte("{}"),
		"stock/data/00000-0-5c1f8a2e-7b3d-4e5f-8a9b-0c1d2e3f4a5b-1.parquet": smallFile,
	}
}

func assertLakeScan(u *cliRunner, root string) {
	u.Helper()
	u.assertContains(u.runCommand("scan", root, "--profile", "--sample", "7"), "(parquet): 7 nodes added", "Skipped 1: a file that is not sound Parquet")
	u.assertShowContains(root+"/events", "1,010 rows", "2 files, 2 partitions, parquet", "partitioned by ds, place", "file sizes",
		"id bigint at timestamp price decimal(10,2) kind string tags array<string> more map<string,int unsigned> ds string place string",
		"price: no nulls, 1,000 distinct, -0.05 to 9.94, in 1,010 rows", "kind: 253 nulls (25%), 1 distinct", "a/b 1,000 >99%", "place: 10 nulls",
		"2027-01-01 00:00:00 to 2027-01-01 16:39:00", "6 2027-01-01 00:06:00 0.01 click")
	u.assertContains(u.runCommand("check", "--rule", "partition-balance", "--rules", "--fail-on", "off"), "1 judged")
	u.assertShowContains(root+"/events_old", "10 rows", "1 partition")
	u.assertShowContains(root+"/tables/countries.parquet", "1 row", "NZ", "api_token: withheld")
	u.assertShowContains(root+"/tables/part.parquet", "10 rows")
	u.assertShowContains(root+"/trips", "20 rows", "2 files")
	u.assertShowContains(root+"/ledger", "1 file, delta", "!rows", "!Sample")
	u.assertShowContains(root+"/stock", "1 file, iceberg")
	u.assertNotStored("hush-hush")
	u.assertContains(u.runCommand("scan", root+"/events"), "1 node added")
	u.assertContains(u.runCommand("scan", root+"/tables/part.parquet"), "1 node added")
	u.assertContains(u.runWithStatus(1, "scan", root+"/trips/README.md"), "README.md", "Parquet")
}

func TestParquetInDirectory(t *testing.T) {
	u := newCLIRunner(t)
	for name, content := range buildLakeFiles(t) {
		u.writeFile("lake/"+name, string(content))
	}
	assertLakeScan(u, filepath.ToSlash(filepath.Join(u.homeDirectory, "lake")))
}

func TestRowsOfManyFilesAreEstimated(t *testing.T) {
	u, content := newCLIRunner(t), string(encodeParquet(t, countryRow{}, countryRow{}))
	for i := range 1200 {
		u.writeFile(fmt.Sprintf("many/part-%d.parquet", i), content)
	}
	u.runCommand("scan", filepath.Join(u.homeDirectory, "many"))
	u.assertShowContains(filepath.ToSlash(filepath.Join(u.homeDirectory, "many")), "2,400 rows", "1,200 files", "rows estimated from 1000 of its files")
}

func TestCorruptParquetIsSkipped(t *testing.T) {
	u, valid := newCLIRunner(t), encodeParquet(t, eventRow{Kind: new("a"), Tags: []string{"b"}}, eventRow{})
	u.writeFile("lake/sound.parquet", string(valid))
	for i := 0; i < len(valid); i += 3 {
		corrupted := bytes.Clone(valid)
		corrupted[i] ^= byte(1 + i*37)
		u.writeFile(fmt.Sprintf("lake/t%d/part-0.parquet", i), string(corrupted))
	}
	u.assertContains(u.runCommand("scan", filepath.Join(u.homeDirectory, "lake"), "--profile"), "a file that is not sound Parquet")
	u.assertShowContains(filepath.ToSlash(filepath.Join(u.homeDirectory, "lake", "sound.parquet")), "2 rows")
}
