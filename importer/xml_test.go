package importer_test

import (
	"encoding/xml"
	"strings"
	"testing"

	"riffle/importer"
)

// readFirstText returns the first text node of a document that declares the given encoding.
func readFirstText(encoding, content string) (string, error) {
	decoder := importer.NewXMLDecoder(strings.NewReader(`<?xml version="1.0" encoding="` + encoding + `"?><a>` + content + "</a>"))
	for {
		token, err := decoder.Token()
		if err != nil {
			return "", err
		}
		if text, ok := token.(xml.CharData); ok {
			return string(text), nil
		}
	}
}

func TestXMLIsDecodedFromItsDeclaredEncoding(t *testing.T) {
	for _, test := range []struct{ encoding, content, expected string }{
		{"utf8", "café", "café"},
		{"US-ASCII", "café", "café"},
		{"UTF-16", "café", "café"}, // as File.Open yields it
		{"ISO-8859-1", "caf\xe9 \x80", "café €"},
		{"windows-1251", "\xe4\xe0", "да"},
		{"Shift_JIS", "\x95\x5c", "表"},
	} {
		if got, err := readFirstText(test.encoding, test.content); got != test.expected || err != nil {
			t.Errorf("%s: got %q (%v), expected %q", test.encoding, got, err, test.expected)
		}
	}
	if _, err := readFirstText("ebcdic", "a"); err == nil || !strings.Contains(err.Error(), "save the file as UTF-8") {
		t.Errorf("unknown encoding: got %v", err)
	}
}
