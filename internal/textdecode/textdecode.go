// Package textdecode converts text that starts with a byte order mark (UTF-8 or UTF-16) to UTF-8 without one.
// Other input passes through unchanged, so binary data and invalid UTF-8 reach the caller as they are.
package textdecode

import (
	"io"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

func newDecoder() transform.Transformer { return unicode.BOMOverride(transform.Nop) }

// NewReader returns a reader of the decoded content of r.
func NewReader(r io.Reader) io.Reader { return transform.NewReader(r, newDecoder()) }

// DecodeBytes returns the decoded content of data.
func DecodeBytes(data []byte) []byte {
	decoded, _, _ := transform.Bytes(newDecoder(), data) // malformed sequences become U+FFFD, not errors
	return decoded
}

// DecodeString returns the decoded content of text.
func DecodeString(text string) string { return string(DecodeBytes([]byte(text))) }
