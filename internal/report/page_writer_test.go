package report

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"text/tabwriter"
)

func TestPageWriterMatchesTabwriterOnASCII(t *testing.T) {
	random, tokens := rand.New(rand.NewPCG(1, 2)), []string{"\t", "\t", "\n", " ", "a", "name"}
	for range 2000 {
		var input, got, expected strings.Builder
		for range random.IntN(40) {
			input.WriteString(tokens[random.IntN(len(tokens))])
		}
		input.WriteString("\n")
		w, reference := NewPageWriter(&got), tabwriter.NewWriter(&expected, 0, 0, len(columnSeparator), ' ', 0)
		fmt.Fprint(w, input.String())
		fmt.Fprint(reference, input.String())
		if err := reference.Flush(); err != nil {
			t.Fatal(err)
		}
		if err := w.Flush(); err != nil || got.String() != expected.String() {
			t.Fatalf("%q: got %q, expected %q, error %v", &input, &got, &expected, err)
		}
	}
}

func TestPageWriterMeasuresTerminalCells(t *testing.T) {
	var got strings.Builder
	w := NewPageWriter(&got)
	w.WriteLine("注文", "wide")
	w.WriteLine("e\u0301", "combining")
	w.StartSection("Section")
	w.WriteLine("a\tb", "\x1b[2J", "")
	const expected = "注文  wide\ne\u0301     combining\n\nSection\na b  \ufffd[2J\n"
	if err := w.Flush(); err != nil || got.String() != expected {
		t.Errorf("got %q, expected %q, error %v", &got, expected, err)
	}
}
