package widget

import (
	"strings"

	"riffle/tui/keymap"
	"riffle/tui/render"
)

// Filter is a Field that selects the rows containing all its words. A word with an uppercase letter is case-sensitive.
type Filter struct {
	*Field
	Words []string
}

// NewFilter returns an empty filter that calls onChange after each change of its text.
func NewFilter(onChange func()) *Filter {
	f := new(Filter)
	f.Field = NewField(func() {
		f.Words = strings.Fields(f.Text())
		onChange()
	})
	return f
}

// HasWords reports whether the filter excludes anything.
func (f *Filter) HasWords() bool { return len(f.Words) > 0 }

// indexSmartCase returns the byte offset of word in text, or -1. It ignores case unless word has an uppercase letter.
func indexSmartCase(text, word string) int {
	if word != strings.ToLower(word) {
		return strings.Index(text, word)
	}
	lower := strings.ToLower(text)
	if len(lower) != len(text) && strings.Contains(lower, word) { // lowercasing changed the byte length, so the offset is unknown
		return len(text)
	}
	return strings.Index(lower, word)
}

// Matches reports whether text contains all the filter's words.
func (f *Filter) Matches(text string) bool { return ContainsAllWords(text, f.Words) }

// ContainsAllWords reports whether text contains all of words, by the case rule of a Filter.
func ContainsAllWords(text string, words []string) bool {
	for _, word := range words {
		if indexSmartCase(text, word) < 0 {
			return false
		}
	}
	return true
}

// Highlight styles the first occurrence of each word in line.
func (f *Filter) Highlight(line render.Line) render.Line {
	for _, word := range f.Words {
		if at := indexSmartCase(line.String(), word); at >= 0 {
			line = line.Restyle(at, at+len(word), render.StyleMatch)
		}
	}
	return line
}

// Bindings returns the bindings that start, keep and clear the filter.
func (f *Filter) Bindings() []keymap.Binding {
	clearFilter := func() {
		f.IsActive = false
		f.SetText("")
	}
	if f.IsActive {
		return []keymap.Binding{
			{Keys: "enter", Help: "keep the filter", FooterText: "keep", Run: func() { f.IsActive = false }},
			{Keys: "esc", Help: "clear the filter", FooterText: "clear", Run: clearFilter},
		}
	}
	bindings := []keymap.Binding{{Keys: "/", Help: "filter", Run: func() { f.IsActive = true }}}
	if f.HasWords() {
		bindings = append(bindings, keymap.Binding{Keys: "esc", Help: "clear the filter", FooterText: "clear filter", Run: clearFilter})
	}
	return bindings
}

// DrawAbove draws the filter's input and count above drawBody's lines. An inactive, empty filter takes no line.
func (f *Filter) DrawAbove(width, height int, count render.Line, drawBody func(width, height int) []render.Line) []render.Line {
	if !f.IsActive && !f.HasWords() {
		return drawBody(width, height)
	}
	line := render.JustifyLine(render.NewText(render.StyleKey, " / ").Join(f.Draw(width-5-count.Width(), "filter")), count, width-1)
	return append([]render.Line{line}, drawBody(width, height-1)...)
}
