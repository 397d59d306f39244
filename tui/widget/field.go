package widget

import (
	"strings"
	"unicode/utf8"

	"charm.land/bubbles/v2/textinput"
	tea "charm.land/bubbletea/v2"

	"riffle/tui/keymap"
	"riffle/tui/render"
)

// Field is a single-line text input with readline key bindings.
type Field struct {
	text     string
	cursor   int  // the number of characters before the cursor
	IsActive bool // the field has the keyboard, and draws its cursor
	onChange func()
	// IsMultiline preserves the newlines and tabs of inserted text, through EncodeMultiline.
	IsMultiline bool
}

// NewField returns an empty, inactive field that calls onChange after each change of its text.
func NewField(onChange func()) *Field { return &Field{onChange: onChange} }

// edit calls apply on a temporary textinput.Model that holds the text and the cursor, and keeps the result. A Model is
// about 8 kB, mostly unused styles, which is too much to keep for every list of every SSH session.
func (f *Field) edit(apply func(input *textinput.Model)) {
	input := textinput.New()
	input.SetVirtualCursor(false)        // Draw shows a cursor that does not blink
	input.KeyMap.Paste.SetEnabled(false) // would read the server's clipboard; bracketed paste still works
	input.Focus()
	input.SetValue(f.text)
	input.SetCursor(f.cursor)
	apply(&input)
	f.text, f.cursor = input.Value(), input.Position()
}

// ActiveOrNil returns f if it is active, and otherwise nil. f may be nil.
func (f *Field) ActiveOrNil() *Field {
	if f == nil || !f.IsActive {
		return nil
	}
	return f
}

// Text returns the text.
func (f *Field) Text() string { return f.text }

// SetText replaces the text, moves the cursor to its end, and calls onChange.
func (f *Field) SetText(text string) {
	f.replaceText(text)
	f.onChange()
}

// replaceText is SetText without the call to onChange.
func (f *Field) replaceText(text string) {
	f.edit(func(input *textinput.Model) {
		input.SetValue(text)
		input.CursorEnd()
	})
}

// InsertText adds text at the cursor.
func (f *Field) InsertText(text string) {
	if f.IsMultiline {
		text = EncodeMultiline(text)
	}
	f.Update(tea.PasteMsg{Content: text})
}

// Update passes an editing key or pasted text to the input.
func (f *Field) Update(msg tea.Msg) {
	previousText := f.Text()
	f.edit(func(input *textinput.Model) { *input, _ = input.Update(msg) })
	if f.Text() != previousText {
		f.onChange()
	}
}

// HandlesAltKey reports whether key is an alt chord that moves or deletes by word.
func (f *Field) HandlesAltKey(key tea.KeyPressMsg) bool {
	return keymap.Binding{Keys: "alt+b alt+f alt+left alt+right alt+backspace alt+delete"}.HasKey(key.String())
}

// Draw draws the text, scrolled to keep the cursor within width, or placeholder if the text is empty.
func (f *Field) Draw(width int, placeholder string) render.Line {
	text, cursor := []rune(f.Text()), f.cursor
	if len(text) > 0 {
		placeholder = ""
	}
	line := render.NewText(render.StylePlain, string(text))
	if f.IsActive {
		var end int
		line, end = DrawCursor(line, string(text[:cursor]))
		line = line.Cut(0, end).TruncateStart(width).Join(line.Cut(end, line.Width()))
	}
	return line.Add(render.StyleMuted, placeholder).Truncate(width)
}

// DrawCursor draws the cursor on the character that follows prefix in line, and returns the column after the cursor.
func DrawCursor(line render.Line, prefix string) (render.Line, int) {
	offset := len(render.NewText(render.StylePlain, prefix).String())
	line = line.Join(render.NewSpaces(offset + 1 - len(line.String())))
	return line.Restyle(offset, offset+1, render.StyleCursor), line.FindColumnAfter(offset)
}

// A Field holds one line, so these runes represent a newline and a tab in it. EncodedNewline also counts as a word
// boundary.
const (
	EncodedNewline = "\u2028"
	EncodedTab     = "\ue001"
)

// EncodeMultiline replaces the newlines and tabs in text with EncodedNewline and EncodedTab.
func EncodeMultiline(text string) string {
	return strings.NewReplacer("\r\n", EncodedNewline, "\n", EncodedNewline, "\r", EncodedNewline, "\t", EncodedTab).Replace(text)
}

// DecodeMultiline reverses EncodeMultiline.
func DecodeMultiline(text string) string {
	return strings.NewReplacer(EncodedNewline, "\n", EncodedTab, "\t").Replace(text)
}

// CursorPosition returns the number of characters before the cursor.
func (f *Field) CursorPosition() int { return f.cursor }

// MoveCursor moves the cursor by delta characters, and stops at the ends of the text.
func (f *Field) MoveCursor(delta int) {
	f.cursor = min(max(f.cursor+delta, 0), utf8.RuneCountInString(f.text))
}
