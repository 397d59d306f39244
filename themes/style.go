package themes

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// Style holds the colors and attributes of text. A theme file writes it as words: "bold #5fafff on 236".
type Style struct {
	Foreground, Background                  string // #rrggbb, or a palette number; empty for the terminal's own
	Bold, Faint, Italic, Underline, Reverse bool
}

var colorNames = []string{"black", "red", "green", "yellow", "blue", "magenta", "cyan", "white"}

// UnmarshalText parses a style from its words.
func (s *Style) UnmarshalText(text []byte) error {
	*s = Style{}
	color := &s.Foreground
	for word := range strings.FieldsSeq(strings.ToLower(string(text))) {
		switch word {
		case "bold":
			s.Bold = true
		case "faint":
			s.Faint = true
		case "italic":
			s.Italic = true
		case "underline":
			s.Underline = true
		case "reverse":
			s.Reverse = true
		case "on":
			color = &s.Background
		default:
			*color = parseColor(word)
			if *color == "" {
				return fmt.Errorf("invalid style word %q; expected a color (#rrggbb, 0 to 255, red, bright-red, …) or one of bold, faint, italic, underline, reverse, on", word)
			}
		}
	}
	return nil
}

func parseColor(word string) string {
	name, bright := strings.CutPrefix(word, "bright-")
	if number := slices.Index(colorNames, name); number >= 0 {
		if bright {
			number += len(colorNames)
		}
		return strconv.Itoa(number)
	}
	hex, isHex := strings.CutPrefix(word, "#")
	if _, err := strconv.ParseUint(hex, 16, 32); isHex && err == nil && (len(hex) == 3 || len(hex) == 6) {
		return word
	}
	if _, err := strconv.ParseUint(word, 10, 8); err == nil {
		return word
	}
	return ""
}
