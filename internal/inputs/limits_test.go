//go:build linux && !race

package inputs

import (
	"bufio"
	"cmp"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"

	"riffle/importer"
	"riffle/importer/importertest"
	"riffle/importer/sql/syntax"
	"riffle/importer/tabular"
	"riffle/importer/yamldoc"
	"riffle/internal/config"
	"riffle/internal/ingest"
	"riffle/internal/tomlfile"
	"riffle/model"
)

var (
	includeHeavy   = flag.Bool("heavy", false, "also test the limits that take seconds or gigabytes to reach")
	isChildProcess = flag.Bool("capped", false, "internal: run one case of TestLimits under resource limits")
)

// limitCase tests one limit: an input of sizeUnder must be accepted, and one of sizeOver rejected with expectedError. A negative
// sizeUnder is not tested. A case without expectedError has no limit; its size is one at which a quadratic algorithm would time
// out.
type limitCase struct {
	name                string
	fileName            string
	generate            func(w io.Writer, size int)
	sizeUnder, sizeOver int
	expectedError       string
	memoryGiB           uint64 // the memory limit; 1 if zero
	isHeavyUnder        bool   // sizeUnder is tested only with -heavy
	isHeavyOver         bool
}

const (
	snapshotHeader = `{"type":"snapshot","version":1,"source":"s"}` + "\n"
	graphMLPrefix  = `<graphml><graph><node id="a"/>`
	workbookPrefix = `<workbook version='18.1'><datasources><datasource name='d'/></datasources>`
	hadoopPrefix   = `<configuration><property><name>mapreduce.job.name</name><value>tally</value></property>`
	postPrefix     = "---\ntitle: Fares\nauthors: [ann]\ntldr: Who pays\ncreated_at: 2027-01-01\n"
	eventPrefix    = `{"eventTime":"2026-12-01T04:00:00Z","eventType":"COMPLETE","run":{"runId":"r"},"job":{"namespace":"a","name":"b"},"x":`
	dbtPrefix      = `{"metadata":{"dbt_schema_version":"https://schemas.getdbt.com/dbt/manifest/v12.json","project_name":"p"},"nodes":{"model.p.a":{"resource_type":"model","x":`
	neo4jPrefix    = `{"type":"node","id":"0","labels":["Table"],"properties":{"name":"a.b","x":`
	nearMaxLine    = importer.MaxLineBytes - 1000
	nearMaxNesting = importer.MaxNestingDepth - 10
)

func listLimitCases() []limitCase {
	const tooLong, tooDeep, oversizedLine = "limit of 64 MiB", "limit of 300 levels", 2 * importer.MaxLineBytes
	return []limitCase{
		{name: "line", fileName: "a.jsonl", generate: generateRepeatedText(snapshotHeader+`{"type":"node","id":"table:a","description":"`, "x", `"}`), sizeUnder: nearMaxLine, sizeOver: oversizedLine, expectedError: tooLong, isHeavyUnder: true},
		{name: "event", fileName: "a.json", generate: generateRepeatedText(eventPrefix+`"`, "x", `"}`), sizeUnder: nearMaxLine, sizeOver: oversizedLine, expectedError: tooLong, isHeavyUnder: true},
		{name: "row", fileName: "a.csv", generate: generateRepeatedText("from,to,note\na,b,c\na,b,", "x", "\n"), sizeUnder: nearMaxLine, sizeOver: oversizedLine, expectedError: tooLong, isHeavyUnder: true},
		{name: "cells", fileName: "a.csv", generate: generateRepeatedText("from,to\na,b\na,b", ",", "\n"), sizeUnder: tabular.MaxCells - 2, sizeOver: 1e7, expectedError: "limit of 65536 cells"},
		{name: "XML text", fileName: "a.graphml", generate: generateRepeatedText(graphMLPrefix+"<desc>", "x", "</desc></graph></graphml>"), sizeUnder: nearMaxLine, sizeOver: oversizedLine, expectedError: tooLong, isHeavyUnder: true, isHeavyOver: true},
		{name: "XML entities", fileName: "a.graphml", generate: writeEntityExpansion, sizeUnder: 0, sizeOver: 30, expectedError: "invalid character entity &e30;"},
		{name: "GraphML nesting", fileName: "a.graphml", generate: generateNestedText(graphMLPrefix, "<a>", "</a>", "</graph></graphml>"), sizeUnder: nearMaxNesting, sizeOver: 1e6, expectedError: tooDeep},
		{name: "Tableau nesting", fileName: "a.twb", generate: generateNestedText(workbookPrefix+"<style>", "<a>", "</a>", "</style></workbook>"), sizeUnder: nearMaxNesting, sizeOver: 1e6, expectedError: tooDeep},
		{name: "Hadoop nesting", fileName: "job.xml", generate: generateNestedText(hadoopPrefix, "<a>", "</a>", "</configuration>"), sizeUnder: nearMaxNesting, sizeOver: 1e6, expectedError: tooDeep},
		{name: "snapshot nesting", fileName: "a.jsonl", generate: generateNestedText(snapshotHeader+`{"type":"node","id":"table:a","x":`, "[", "]", "}"), sizeUnder: nearMaxNesting, sizeOver: 1e6, expectedError: tooDeep},
		{name: "event nesting", fileName: "a.json", generate: generateNestedText(eventPrefix, "[", "]", "}"), sizeUnder: nearMaxNesting, sizeOver: 1e6, expectedError: tooDeep},
		{name: "dbt nesting", fileName: "manifest.json", generate: generateNestedText(dbtPrefix, "[", "]", "}}}"), sizeUnder: nearMaxNesting, sizeOver: 1e6, expectedError: tooDeep},
		{name: "Neo4j nesting", fileName: "a.json", generate: generateNestedText(neo4jPrefix, "[", "]", "}}"), sizeUnder: nearMaxNesting, sizeOver: 1e6, expectedError: tooDeep},
		{name: "YAML nesting", fileName: "a.md", generate: generateNestedText(postPrefix+"x: ", "[", "]", "\n---\n"), sizeUnder: nearMaxNesting, sizeOver: 1e6, expectedError: tooDeep},
		{name: "YAML size", fileName: "a.md", generate: generateRepeatedText(postPrefix+"x: ", "x", "\n---\n"), sizeUnder: yamldoc.MaxSize - 1000, sizeOver: 2 * yamldoc.MaxSize, expectedError: "limit of 16 MiB", isHeavyUnder: true},
		{name: "YAML aliases", fileName: "a.md", generate: writeAliasExpansion, sizeUnder: 19, sizeOver: 60, expectedError: "with its aliases written out"},
		{name: "TOML size", fileName: "config.toml", generate: generateRepeatedText("user = '", "x", "'"), sizeUnder: tomlfile.MaxSize - 100, sizeOver: 4 * tomlfile.MaxSize, expectedError: "limit of 8 MiB", isHeavyUnder: true},
		{name: "TOML nesting", fileName: "config.toml", generate: generateNestedText("user = '''['''' # '\nuser2 = ", "{a=", "}", ""), sizeUnder: -1, sizeOver: 1e6, expectedError: "config.toml:2: TOML is nested deeper"},
		{name: "TOML keys", fileName: "config.toml", generate: generateRepeatedText("", `"a".`, "b = 1"), sizeUnder: -1, sizeOver: 1e6, expectedError: "limit of 32 levels"},
		{name: "whole file", fileName: "a.json", generate: generatePaddedText(neo4jPrefix + "1}}"), sizeUnder: importer.MaxDocumentBytes - 1<<20, sizeOver: 100 << 30, expectedError: "limit of 2 GiB", memoryGiB: 4, isHeavyUnder: true},
		{name: "growth", fileName: "a.jsonl.zst", generate: generateCompressedData(generateRepeatedText(snapshotHeader, strings.Repeat(" ", 1<<20-1)+"\n", "")), sizeUnder: importer.RatioCheckThresholdBytes>>20 - 1, sizeOver: 600, expectedError: "500 times its size", isHeavyUnder: true},
		{name: "members", fileName: "a.tar.zst", generate: generateCompressedData(writeArchiveMembers), sizeUnder: importer.MaxArchiveMembers - 1, sizeOver: 2 * importer.MaxArchiveMembers, expectedError: "limit of 500000 files", isHeavyUnder: true, isHeavyOver: true},
		{name: "archives", fileName: "a.tar", generate: writeNestedArchives, sizeUnder: importer.MaxArchiveDepth, sizeOver: 100, expectedError: "nested deeper than the limit of 3"},
		{name: "count", fileName: "a.csv", generate: func(w io.Writer, n int) { fmt.Fprintf(w, "user,resource,date,count\nann,table:a,2027-01-01,%d\n", n) }, sizeUnder: model.MaxUsageCount, sizeOver: 1e18, expectedError: `column "count"`},
		{name: "relations", fileName: "a.jsonl", generate: generateNumberedText(snapshotHeader, `{"type":"edge","from":"table:a","rel":"r%d","to":"table:b"}`+"\n"), sizeUnder: model.MaxRels - 100, sizeOver: 2 * model.MaxRels, expectedError: "the limit is 65535"},
		{name: "sources", fileName: "a.jsonl", generate: writeSourceList, sizeUnder: model.MaxSources, sizeOver: 2 * model.MaxSources, expectedError: "the limit is 65535", isHeavyUnder: true},
		{name: "edges of a row", fileName: "a.csv", generate: writeCrossProductRow, sizeUnder: 100, sizeOver: 100_000, expectedError: "limit of 65536 edges"},
		{name: "SQL size", fileName: "a.sql", generate: generateRepeatedText("INSERT INTO t SELECT a FROM s --", "x", "\n"), sizeUnder: syntax.MaxScriptBytes - 100, sizeOver: syntax.MaxScriptBytes + 1<<20, expectedError: "longer than 256 MiB", memoryGiB: 3, isHeavyUnder: true, isHeavyOver: true},
		{name: "SQL nesting", fileName: "a.sql", generate: generateNestedText("CREATE TABLE t AS SELECT a FROM s WHERE a = ", "f(a, ", "+ 1)", ""), sizeUnder: syntax.MaxDepth - 10, sizeOver: 1e5, expectedError: "nested"},
		{name: "SQL work", fileName: "a.sql", generate: generateNestedText("CREATE TABLE t AS SELECT 1 AS n FROM ", "(SELECT *, * FROM ", ")", ""), sizeUnder: -1, sizeOver: 100, expectedError: "too complex"},
		{name: "SQL width", fileName: "a.sql", generate: generateNumberedText("CREATE TABLE t (a int);\n", "CREATE OR REPLACE TABLE t AS SELECT *, *, %d AS n FROM t;\n"), sizeUnder: 10, sizeOver: 100, expectedError: "too complex"},
		{name: "alterations", fileName: "a.sql", generate: generateNumberedText("CREATE TABLE t (a int);\n", "ALTER TABLE t ADD COLUMN c%d int;\n"), sizeUnder: 100_000, isHeavyUnder: true},
		{name: "properties", fileName: "a.graphml", generate: writeGraphMLProperties, sizeUnder: 300_000, isHeavyUnder: true},
	}
}

// TestInputLimitsAreEnforced runs each case in a child process with limits on its memory and CPU time.
func TestInputLimitsAreEnforced(t *testing.T) {
	for _, l := range listLimitCases() {
		if l.sizeUnder >= 0 && (*includeHeavy || !l.isHeavyUnder) {
			t.Run(l.name+"/under", func(t *testing.T) { l.checkSize(t, l.sizeUnder, "") })
		}
		if l.expectedError != "" && (*includeHeavy || !l.isHeavyOver) {
			t.Run(l.name+"/over", func(t *testing.T) { l.checkSize(t, l.sizeOver, l.expectedError) })
		}
	}
}

func (l limitCase) checkSize(t *testing.T, size int, expectedError string) {
	if !*isChildProcess {
		pattern := "^" + strings.ReplaceAll(regexp.QuoteMeta(t.Name()), "/", "$/^") + "$"
		child := exec.CommandContext(t.Context(), os.Args[0], "-test.run", pattern, "-capped", "-heavy")
		child.Env = append(os.Environ(), "TMPDIR="+t.TempDir(), "GOMAXPROCS=2") // a child that is killed leaves its files
		if out, err := child.CombinedOutput(); err != nil {
			t.Fatalf("%v\n%.600s", err, out)
		}
		t.Log(child.ProcessState.UserTime()+child.ProcessState.SystemTime(), child.ProcessState.SysUsage().(*syscall.Rusage).Maxrss>>10, "MiB")
		return
	}
	const cpuLimitSeconds = 30
	memoryLimit := cmp.Or(l.memoryGiB, 1) << 30
	err := errors.Join(syscall.Setrlimit(syscall.RLIMIT_DATA, &syscall.Rlimit{Cur: memoryLimit, Max: memoryLimit}),
		syscall.Setrlimit(syscall.RLIMIT_CPU, &syscall.Rlimit{Cur: cpuLimitSeconds, Max: cpuLimitSeconds}))
	if err != nil {
		t.Fatal(err)
	}
	if message := readErrorMessage(t, l.createInput(t, size)); expectedError == "" && message != "" || !strings.Contains(message, expectedError) {
		t.Errorf("got %.300q, expected %q", message, expectedError)
	}
}

func (l limitCase) createInput(t *testing.T, size int) string {
	file, err := os.Create(filepath.Join(t.TempDir(), l.fileName))
	if err != nil {
		t.Fatal(err)
	}
	w := bufio.NewWriter(file)
	if size > 2*importer.MaxDocumentBytes && l.name == "whole file" { // a sparse file, which takes no disk space
		l.generate(w, 1<<20)
		err = file.Truncate(int64(size))
	} else {
		l.generate(w, size)
	}
	if err := errors.Join(err, w.Flush(), file.Close()); err != nil {
		t.Fatal(err)
	}
	return file.Name()
}

// readErrorMessage reads the file at path and returns its error message, or the reasons for its unparsed SQL. It returns "" on
// success.
func readErrorMessage(t *testing.T, path string) string {
	if filepath.Base(path) == "config.toml" {
		_, err := config.Load(path, getEmptyEnv)
		return strings.TrimPrefix(fmt.Sprint(err), "<nil>")
	} else if filepath.Ext(path) == ".sql" {
		parsed, err := ingest.WritableStore{Dir: t.TempDir(), Now: time.Now}.ParseScript(t.Context(), ingest.ParseRequest{Path: path})
		if err != nil {
			return err.Error()
		}
		return strings.Trim(fmt.Sprint(parsed.Unparsed), "[]")
	}
	_, _, err := ingest.WritableStore{Now: time.Now}.LoadInMemory(t.Context(), ingest.ImportRequest{Inputs: []ingest.ImportInput{{Paths: []string{path}}}})
	return strings.TrimPrefix(fmt.Sprint(err), "<nil>")
}

// TestSkippingArchiveMembersAllocatesLittle bounds the cost of format detection, which runs on each of up to MaxArchiveMembers
// files.
func TestSkippingArchiveMembersAllocatesLittle(t *testing.T) {
	const count, maxBytesPerMember = 5000, 8 << 10
	path := limitCase{fileName: "a.tar", generate: writeArchiveMembers}.createInput(t, count)
	var message string
	if bytesPerMember := importertest.MeasureAllocation(func() { message = readErrorMessage(t, path) }) / count; message != "" || bytesPerMember > maxBytesPerMember {
		t.Errorf("%d bytes for each member; %s", bytesPerMember, message)
	}
}
