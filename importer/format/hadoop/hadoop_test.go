package hadoop_test

import (
	"os"
	"path/filepath"
	"testing"

	"riffle/importer"
	"riffle/importer/format/hadoop"
	"riffle/importer/importertest"
	"riffle/model"
)

func mustImport(t *testing.T, path string) []*model.Source {
	t.Helper()
	env := new(importer.Env)
	if err := importertest.ReadFiles(t, hadoop.Format, env, path); err != nil {
		t.Fatal(err)
	}
	return env.Sources
}

func TestFormatConformance(t *testing.T) {
	importertest.RunSuite(t, hadoop.Format, "testdata", "testdata/job_1_0001_conf.xml")
}

func TestPathsAndQueriesBecomeLineage(t *testing.T) {
	const job, load = "job:hadoop://tally trips *", "job:hadoop://Hive load of port.fares"
	sources := mustImport(t, "testdata")
	importertest.ExpectFacts(t, sources,
		"file:hdfs://quay:8020/logs/mira/trips feeds "+job, "file:hdfs://quay:8020/ref/a,b feeds "+job, "file:s3://sea/tides feeds "+job,
		job+" feeds file:hdfs://quay:8020/out/tally_*", "user:mira created "+job,
		"table:hive://port.trips feeds table:hive://port.fares", load+" feeds table:hive://port.fares")
	if sources[0].SkipCount() != 2 { // the unknown variable, and the unknown columns of fares
		t.Errorf("%d skips", sources[0].SkipCount())
	}
}

func TestUnusedInputExpires(t *testing.T) {
	root := t.TempDir()
	for day, input := range map[string]string{"2026/11/01": "/old", "2026/12/20": "/recent", "2027/01/01": "/new"} {
		directory := filepath.Join(root, day, "000000")
		text := "<configuration><property><name>mapred.job.name</name><value>j</value></property>" +
			"<property><name>mapred.input.dir</name><value>" + input + "</value></property></configuration>"
		if os.MkdirAll(directory, 0o755) != nil || os.WriteFile(filepath.Join(directory, "job_1_1_conf.xml"), []byte(text), 0o644) != nil {
			t.Fatal("cannot write in", directory)
		}
	}
	importertest.ExpectFacts(t, mustImport(t, root), "file:/recent feeds job:hadoop://j", "file:/new feeds job:hadoop://j")
}

func TestSampleJobConfigsAreImported(t *testing.T) {
	importertest.ExpectFacts(t, mustImport(t, importertest.SamplePath(t, "hadoop-jobconf", "sleep-job")),
		"file:hdfs://localhost:8021/user/user/ignored feeds job:hadoop://Sleep job", "user:user created job:hadoop://Sleep job")
	const query = " feeds job:hadoop://Hive query of call_detail_records, customer_details"
	importertest.ExpectFacts(t, mustImport(t, importertest.SamplePath(t, "hadoop-jobconf", "hive-query")),
		"table:hive://call_detail_records"+query, "table:hive://customer_details"+query)
}
