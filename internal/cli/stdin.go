package cli

import (
	"bufio"
	"fmt"
	"io"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"

	"riffle/importer"
	"riffle/internal/textdecode"
	"riffle/model"
)

// newTextReader decodes r by its byte order mark, if it has one, and replaces invalid UTF-8 with U+FFFD.
func newTextReader(r io.Reader) io.Reader {
	return unicode.UTF8.NewDecoder().Reader(textdecode.NewReader(r))
}

// readRefArguments returns the REFs in args. If args is empty or contains "-", it adds the first tab-separated field of
// each line of standard input, so that the output of one command can be piped into the next.
func readRefArguments(shell Shell, args []string) ([]string, error) {
	if len(args) == 0 && shell.IsInputTerminal {
		return nil, usageErrorf("name at least one node, or pipe a list of them in")
	}
	if len(args) > 0 && !slices.Contains(args, importer.StdinPath) {
		return args, nil
	}
	refs := slices.DeleteFunc(slices.Clone(args), func(arg string) bool { return arg == importer.StdinPath })
	scanner := bufio.NewScanner(newTextReader(shell.In))
	scanner.Buffer(nil, importer.MaxLineBytes)
	for scanner.Scan() {
		for line := range strings.SplitSeq(scanner.Text(), "\r") {
			// Concatenated files may have a byte order mark on any line.
			if ref, _, _ := strings.Cut(strings.Trim(line, " \t\ufeff"), "\t"); ref != "" {
				refs = append(refs, ref)
			}
		}
	}
	if err := scanner.Err(); err != nil {
		return nil, fmt.Errorf("standard input: %w", err)
	}
	if len(refs) == 0 {
		return nil, usageErrorf("no node was named, and standard input had none")
	}
	return refs, nil
}

// readNoteText reads the text of a note from stdin.
func readNoteText(stdin io.Reader) (string, error) {
	text, err := io.ReadAll(io.LimitReader(newTextReader(stdin), model.MaxNoteTextBytes+1))
	if len(text) > model.MaxNoteTextBytes {
		return "", usageErrorf("standard input has more than the %d bytes that a note may hold", model.MaxNoteTextBytes)
	}
	return string(text), err
}
