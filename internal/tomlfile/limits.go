package tomlfile

import (
	"fmt"
	"io"
	"os"
	"strings"

	"riffle/internal/textdecode"
)

// Limits on one file. The decoder has none of its own: its stack grows linearly with the nesting depth, and its running
// time quadratically.
const (
	MaxSize    = 8 << 20 // bytes
	MaxNesting = 32      // brackets, or parts of a key
)

// ReadFile returns the content of the file at path, decoded to UTF-8 if it starts with a byte order mark. It reads at most
// MaxSize+1 bytes, which is enough for Decode to reject a larger file.
func ReadFile(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(textdecode.NewReader(file), MaxSize+1))
}

// CheckLimits returns an error if text exceeds MaxSize or MaxNesting. path appears only in the error.
func CheckLimits(path, text string) error {
	if len(text) > MaxSize {
		return fmt.Errorf("%s: larger than the limit of %d MiB for a TOML file", path, MaxSize>>20)
	}
	for offset, bracketDepth, dotCount := 0, 0, 0; offset < len(text); offset++ {
		switch text[offset] {
		case '[', '{':
			bracketDepth++
		case ']', '}':
			bracketDepth = max(0, bracketDepth-1)
		case '.':
			dotCount++
		case '=', ',', '\n':
			dotCount = 0
		case '#', '"', '\'':
			offset += measureStringOrComment(text[offset:]) - 1
		}
		if max(bracketDepth, dotCount) > MaxNesting {
			return fmt.Errorf("%s:%d: TOML is nested deeper than the limit of %d levels", path, 1+strings.Count(text[:offset], "\n"), MaxNesting)
		}
	}
	return nil
}

// measureStringOrComment returns the length of the string or comment at the start of text.
func measureStringOrComment(text string) int {
	quote := text[:1]
	delimiter := quote
	if tripleQuote := strings.Repeat(quote, 3); quote != "#" && strings.HasPrefix(text, tripleQuote) {
		delimiter = tripleQuote
	}
	for offset := len(delimiter); offset < len(text); offset++ {
		switch {
		case text[offset] == '\n' && delimiter == quote:
			return offset
		case text[offset] == '\\' && quote == `"`:
			offset++
		case quote != "#" && strings.HasPrefix(text[offset:], delimiter):
			return len(text) - len(strings.TrimLeft(text[offset:], quote)) // the content of a multi-line string may end in quotes
		}
	}
	return len(text)
}
