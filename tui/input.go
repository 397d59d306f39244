package tui

import (
	"bytes"
	"io"
	"strings"
	"unicode"
	"unicode/utf8"

	tea "charm.land/bubbletea/v2"
	uv "github.com/charmbracelet/ultraviolet"
	"github.com/charmbracelet/x/ansi"
)

// maxSequenceLength is the length in bytes at which an unterminated escape sequence is discarded.
const maxSequenceLength = 64

// readInput calls send with each key, paste and background color reply in input, until a read fails.
// It replaces Bubble Tea's reader, which delays esc by 50 ms and holds a 100 KB key table for each session.
func readInput(input io.Reader, send func(tea.Msg)) error {
	var pending []byte
	buffer := make([]byte, 1024)
	for {
		n, err := input.Read(buffer)
		pending = append(pending, buffer[:n]...)
		// An ESC at the end of a full buffer may start a sequence that the next read completes.
		for len(pending) > 0 && (n < len(buffer) || len(pending) > maxSequenceLength || pending[0] != ansi.ESC) {
			size, msg := decodeMessage(pending)
			if size == 0 {
				break
			}
			pending = pending[size:]
			if msg != nil {
				send(msg)
			}
		}
		if err != nil {
			return err
		}
	}
}

// decodeMessage returns the message at the start of input and its size in bytes.
// The size is 0 if the message is incomplete, and msg is nil for a sequence that the explorer ignores.
func decodeMessage(input []byte) (size int, msg tea.Msg) {
	const linuxConsoleF5 = "\x1b[[E"
	if rest, isPaste := bytes.CutPrefix(input, []byte(ansi.BracketedPasteStart)); isPaste {
		text, rest, isComplete := bytes.Cut(rest, []byte(ansi.BracketedPasteEnd))
		if !isComplete {
			return 0, nil
		}
		return len(input) - len(rest), tea.PasteMsg{Content: string(text)}
	}
	switch {
	case !utf8.FullRune(input):
		return 0, nil
	case bytes.HasPrefix(input, []byte(linuxConsoleF5)):
		return len(linuxConsoleF5), tea.KeyPressMsg{Code: tea.KeyF5}
	case startsWithEscapeKey(input):
		return 1, tea.KeyPressMsg{Code: tea.KeyEscape}
	}
	var decoder uv.EventDecoder
	size, event := decoder.Decode(input)
	switch event := event.(type) {
	case uv.KeyPressEvent:
		return size, tea.KeyPressMsg(event)
	case uv.BackgroundColorEvent:
		return size, tea.BackgroundColorMsg(event)
	case uv.UnknownEvent:
		if input[0] == ansi.ESC && size == len(input) && size < maxSequenceLength {
			return 0, nil
		}
	}
	return size, nil
}

// startsWithEscapeKey reports whether input starts with the esc key, followed by a key that would make it look like an escape sequence.
func startsWithEscapeKey(input []byte) bool {
	if len(input) < 2 || input[0] != ansi.ESC {
		return false
	}
	hasThirdByteIn := func(set string) bool { return len(input) > 2 && strings.IndexByte(set, input[2]) >= 0 }
	switch input[1] {
	case ansi.ESC:
		return !hasThirdByteIn("[O") // some terminals send alt+arrow as ESC and the arrow's sequence
	case ']':
		return !hasThirdByteIn("1") // the background color reply is OSC 11
	}
	return strings.IndexByte("PX^_", input[1]) >= 0 // control strings, which the explorer never requests
}

// removeAlt returns key without the alt modifier, and with the text that an alt chord lacks.
func removeAlt(key tea.KeyPressMsg) tea.KeyPressMsg {
	key.Mod &^= tea.ModAlt
	if key.Mod&^tea.ModShift == 0 && unicode.IsPrint(key.Code) {
		key.Text = string(key.Code)
		if key.Mod == tea.ModShift {
			key.Text = string(unicode.ToUpper(key.Code))
		}
	}
	return key
}
