//go:build linux && !race

package inputs

import (
	"archive/tar"
	"bytes"
	"fmt"
	"io"
	"strings"

	"github.com/klauspost/compress/zstd"
)

// These functions write inputs of a given size. They ignore write errors, which the caller's buffered writer reports on Flush.

func generateRepeatedText(prefix, unit, suffix string) func(io.Writer, int) {
	return func(w io.Writer, count int) {
		fmt.Fprint(w, prefix)
		unitsPerBlock := 1 + 1<<16/len(unit)
		for block := strings.Repeat(unit, unitsPerBlock); count > 0; count -= unitsPerBlock {
			fmt.Fprint(w, block[:len(unit)*min(count, unitsPerBlock)])
		}
		fmt.Fprint(w, suffix)
	}
}

func generatePaddedText(text string) func(io.Writer, int) { return generateRepeatedText(text, " ", "") }

func generateNestedText(prefix, openingDelimiter, closingDelimiter, suffix string) func(io.Writer, int) {
	return func(w io.Writer, depth int) {
		generateRepeatedText(prefix, openingDelimiter, "1")(w, depth)
		generateRepeatedText("", closingDelimiter, suffix)(w, depth)
	}
}

func generateNumberedText(prefix, format string) func(io.Writer, int) {
	return func(w io.Writer, count int) {
		fmt.Fprint(w, prefix)
		for i := range count {
			fmt.Fprintf(w, format, i)
		}
	}
}

func generateCompressedData(write func(io.Writer, int)) func(io.Writer, int) {
	return func(w io.Writer, size int) {
		encoder, _ := zstd.NewWriter(w, zstd.WithEncoderLevel(zstd.SpeedFastest)) // the option is valid
		write(encoder, size)
		_ = encoder.Close()
	}
}

// writeEntityExpansion writes XML whose entities double in size at each of levels.
func writeEntityExpansion(w io.Writer, levels int) {
	fmt.Fprint(w, `<!DOCTYPE graphml [<!ENTITY e0 "x">`)
	reference := ""
	for i := range levels {
		fmt.Fprintf(w, `<!ENTITY e%d "&e%d;&e%[2]d;">`, i+1, i)
		reference = fmt.Sprintf("&e%d;", i+1)
	}
	fmt.Fprint(w, "]>"+graphMLPrefix+"<desc>"+reference+"</desc></graph></graphml>")
}

// writeAliasExpansion writes YAML whose aliases double in size at each of levels.
func writeAliasExpansion(w io.Writer, levels int) {
	fmt.Fprint(w, postPrefix+"a0: &a0 x\n")
	for i := range levels {
		fmt.Fprintf(w, "a%d: &a%[1]d [*a%d, *a%[2]d]\n", i+1, i)
	}
	fmt.Fprint(w, "---\n")
}

const oneEdgeCSV = "from,to\na,b\n"

func addMember(archive *tar.Writer, name, content string) {
	_ = archive.WriteHeader(&tar.Header{Name: name, Size: int64(len(content))})
	fmt.Fprint(archive, content)
}

func writeArchiveMembers(w io.Writer, count int) {
	archive := tar.NewWriter(w)
	addMember(archive, "edges.csv", oneEdgeCSV)
	for i := range count - 1 {
		addMember(archive, fmt.Sprintf("logs/%d/%d.txt", i/100, i), "nothing to import\n")
	}
	_ = archive.Close()
}

func writeNestedArchives(w io.Writer, depth int) {
	name, content := "edges.csv", oneEdgeCSV
	for range depth {
		var outer bytes.Buffer
		archive := tar.NewWriter(&outer)
		addMember(archive, name, content)
		_ = archive.Close()
		name, content = "inner.tar", outer.String()
	}
	fmt.Fprint(w, content)
}

func writeSourceList(w io.Writer, count int) {
	generateNumberedText(`{"type":"snapshot","version":1,"sources":[{"name":"s"}`, `,{"name":"s%d"}`)(w, count-1)
	fmt.Fprintln(w, "]}")
}

// writeCrossProductRow writes a row with count names in each of its two cells, which denotes count² edges.
func writeCrossProductRow(w io.Writer, count int) {
	generateNumberedText("from,to\na,b\n\"a", ",a%d")(w, count)
	generateNumberedText(`","b`, ",b%d")(w, count)
	fmt.Fprintln(w, `"`)
}

// writeGraphMLProperties declares keys with defaults, and gives one node a value for each.
func writeGraphMLProperties(w io.Writer, count int) {
	generateNumberedText("<graphml>", `<key id="k%d" for="node" attr.type="int"><default>0</default></key>`)(w, count)
	generateNumberedText(`<graph><node id="a">`, `<data key="k%d">1</data>`)(w, count)
	fmt.Fprint(w, "</node></graph></graphml>")
}
