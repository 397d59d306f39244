package importer_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"strings"
	"sync"
	"testing"
	"testing/iotest"

	"pgregory.net/rapid"

	"riffle/importer"
)

// readLines reads a first line and then the rest, and returns them by number.
func readLines(ctx context.Context, r io.Reader) (map[int]string, error) {
	lines, err := importer.NewStream("log", r).OpenLines()
	if err != nil {
		return nil, err
	}
	defer lines.Close()
	var mu sync.Mutex
	found := map[int]string{}
	handle := func(line []byte, number int) error {
		mu.Lock()
		defer mu.Unlock()
		found[number] += string(line)
		if string(line) == "bad" {
			return errors.New("a bad line")
		}
		return nil
	}
	if err := lines.ReadFirst(handle); err != nil {
		return found, err
	}
	return found, lines.ForEach(ctx, func() importer.LineHandler { return handle })
}

func TestEachLineIsHandledOnceWithItsNumber(t *testing.T) {
	line := rapid.SampledFrom([]string{"", " \r", "\f", "é", " a b\r", strings.Repeat("é", 50_000), strings.Repeat("x", 256<<10-1), strings.Repeat(" ", 300_000)})
	rapid.Check(t, func(t *rapid.T) {
		lines, expected := rapid.SliceOfN(line, 0, 8).Draw(t, "lines"), map[int]string{}
		for i, line := range lines {
			line = strings.TrimSpace(line)
			if line != "" {
				expected[i+1] = line
			}
		}
		if got, err := readLines(t.Context(), iotest.HalfReader(strings.NewReader(strings.Join(lines, "\n")))); err != nil || !maps.Equal(got, expected) {
			t.Fatalf("%d lines, expected %d (%v)", len(got), len(expected), err)
		}
	})
}

type repeatingReader byte

func (r repeatingReader) Read(p []byte) (int, error) {
	for i := range p {
		p[i] = byte(r)
	}
	return len(p), nil
}

func TestLineErrorsHaveLineNumbers(t *testing.T) {
	validLines := strings.Repeat("a valid line\n", 100_000)
	for expected, r := range map[string]io.Reader{
		"log:100001: a bad line":                             strings.NewReader(validLines + strings.Repeat("bad\n"+validLines[:13*1000], 100)),
		"log:2: this is not UTF-8 text":                      strings.NewReader("a\ncaf\xe9\n"),
		"log:3: the line is longer than the limit of 64 MiB": io.MultiReader(strings.NewReader("a\n\n"), repeatingReader('x')),
		"log:100001: the file is cut off":                    io.MultiReader(strings.NewReader(validLines+"a so"), iotest.ErrReader(io.ErrUnexpectedEOF)),
	} {
		if _, err := readLines(t.Context(), r); !strings.HasPrefix(fmt.Sprint(err), expected) {
			t.Errorf("got %v, expected %s", err, expected)
		}
	}
}

func TestReadingStopsWhenCanceled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := readLines(ctx, io.MultiReader(strings.NewReader("a\n"), repeatingReader('\n'))); !errors.Is(err, context.Canceled) {
		t.Error(err)
	}
}

func TestErrorMessageIsTruncatedAndRedacted(t *testing.T) {
	err := importer.NewStream("log", nil).Errorf(7, "pg://ann:hunter2@db/%s is not a number", strings.Repeat("é", 1<<20))
	if got := err.Error(); !strings.HasPrefix(got, "log:7: pg://db/é") || !strings.HasSuffix(got, "é is not a number") || len(got) > 1100 {
		t.Errorf("got %d bytes: %.100s", len(got), got)
	}
}
