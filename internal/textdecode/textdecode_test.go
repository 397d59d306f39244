package textdecode

import (
	"io"
	"strings"
	"testing"
)

func TestDecodesByteOrderMarks(t *testing.T) {
	for input, expected := range map[string]string{
		"":                      "",
		"a":                     "a",
		"\xff\x00binary":        "\xff\x00binary",
		"\ufeffé":               "é",
		"\xff\xfea\x00\xe9\x00": "aé",
		"\xfe\xff\x00a\x00\xe9": "aé",
	} {
		streamed, err := io.ReadAll(NewReader(strings.NewReader(input)))
		if got := DecodeString(input); err != nil || got != expected || string(streamed) != expected {
			t.Errorf("decoding %q: String = %q, NewReader = %q, %v; expected %q", input, got, streamed, err, expected)
		}
	}
}
