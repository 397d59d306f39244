package importer_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/valyala/fastjson"

	"riffle/importer"
)

// readObjects returns "n@line" for each object's n, in the file's order.
func readObjects(t *testing.T, text string) ([]string, error) {
	format := importer.Format{Recognize: func(*importer.File) bool { return true }}
	file := importer.FindFiles(t.Context(), []string{importer.StdinPath}, strings.NewReader(text), []importer.Format{format}).Batches[0].Files[0]
	var mu sync.Mutex
	byOrder := map[int]string{}
	err := file.ForEachObject(t.Context(), nil, func() importer.ObjectHandler {
		return func(v *fastjson.Value, position importer.Position) {
			mu.Lock()
			defer mu.Unlock()
			byOrder[position.Sequence] = fmt.Sprint(v.GetInt("n"), "@", position.Line)
		}
	})
	var found []string
	for _, order := range slices.Sorted(maps.Keys(byOrder)) {
		found = append(found, byOrder[order])
	}
	return found, err
}

func TestObjectsAreFoundInEveryLayoutAcrossBlocks(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, separators := range [][4]string{{"", "", "\n", ""}, {"[", "", ",", "]"}, {"[\n", "\n", ",\r\n", "\n]\n"}, {"", "\n", "", ""}} {
		var text strings.Builder
		var expected []string
		text.WriteString(separators[0])
		line := 1 + strings.Count(separators[0], "\n")
		for n := range 400 {
			if n > 0 {
				text.WriteString(separators[2])
				line += strings.Count(separators[2], "\n")
			}
			expected, line = append(expected, fmt.Sprint(n, "@", line)), line+len(separators[1])
			fmt.Fprintf(&text, `{"n":%d,%s"s":{"t":"%s\\"}}`, n, separators[1], strings.Repeat(`}\"{\\\"`, random.IntN(300)+n/399*80000))
		}
		if got, err := readObjects(t, text.String()+separators[3]); err != nil || !slices.Equal(got, expected) {
			t.Errorf("%q: %d objects, %v", separators, len(got), err)
		}
	}
}

func TestObjectErrorsHaveLineNumbers(t *testing.T) {
	for text, expected := range map[string]string{
		"{\n}\n}":                    ":3: stray '}' after the end of the JSON",
		"[{},\n{}\n":                 ":3: the JSON is cut off: its array is never closed",
		"[{},\n{\"a\":\n\"b":         ":3: the JSON is cut off",
		"[{}\n{}]":                   ":2: not valid JSON: expected ',' or ']', found '{'",
		"[{},\n7]":                   ":2: expected a JSON object in the array, found '7'",
		"{\"a\":1,\n\"b\" 2,\n}":     ":2: not valid JSON: invalid character '2' after object name (expecting ':')",
		"{\"a\":1,\n\"b\":\"\xe9\"}": ":2: this is not UTF-8 text; save the file as UTF-8",
	} {
		if _, err := readObjects(t, text); err == nil || !strings.HasSuffix(err.Error(), expected) {
			t.Errorf("%q: got %v, expected %s", text, err, expected)
		}
	}
}
