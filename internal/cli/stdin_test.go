package cli

import (
	"slices"
	"strings"
	"testing"
)

func TestReadRefArgumentsAcceptsEncodingsAndLineEndings(t *testing.T) {
	for _, input := range []string{"a\né\tb\n", "\ufeffa\r\n\r\né\r\n", "a\ré", "\xff\xfea\x00\r\x00\n\x00\xe9\x00", "\ufeffa\n\ufeffé\n"} {
		if got, err := readRefArguments(Shell{In: strings.NewReader(input)}, nil); err != nil || !slices.Equal(got, []string{"a", "é"}) {
			t.Errorf("input %q: got %q, %v", input, got, err)
		}
	}
}

func TestInvalidUTF8OnStandardInputIsReplaced(t *testing.T) {
	const latin1, expected = "caf\xe9 cr\xe8me", "caf\ufffd cr\ufffdme"
	if got, err := readNoteText(strings.NewReader(latin1)); err != nil || got != expected {
		t.Errorf("readNoteText: got %q, %v, expected %q", got, err, expected)
	}
	if got, err := readRefArguments(Shell{In: strings.NewReader(latin1)}, nil); err != nil || !slices.Equal(got, []string{expected}) {
		t.Errorf("readRefArguments: got %q, %v, expected %q", got, err, expected)
	}
}
