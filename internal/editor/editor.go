// Package editor lets the user edit text in an external editor.
package editor

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"strings"

	"golang.org/x/text/encoding/unicode"

	"riffle/internal/textdecode"
)

// LookupCommand returns the editor command line from $VISUAL or $EDITOR, or "" if neither is set.
func LookupCommand(getenv func(string) string) string {
	return cmp.Or(strings.TrimSpace(getenv("VISUAL")), strings.TrimSpace(getenv("EDITOR")))
}

// Session is a private temporary file and the command that edits it.
type Session struct {
	Cmd  *exec.Cmd
	path string
}

// NewSession writes text to a temporary file. The caller must run Cmd, and then call Finish.
func NewSession(getenv func(string) string, text string) (*Session, error) {
	file, err := os.CreateTemp("", "riffle-*.md")
	if err != nil {
		return nil, err
	}
	if text != "" {
		_, err = file.WriteString(text + "\n")
	}
	if err := errors.Join(err, file.Close()); err != nil {
		return nil, errors.Join(err, os.Remove(file.Name()))
	}
	if runtime.GOOS == "windows" {
		args := strings.Fields(cmp.Or(LookupCommand(getenv), "notepad"))
		return &Session{exec.Command(args[0], append(args[1:], file.Name())...), file.Name()}, nil
	}
	// As in git, the shell parses the editor's own arguments.
	return &Session{exec.Command("/bin/sh", "-c", cmp.Or(LookupCommand(getenv), "vi")+` "$1"`, "editor", file.Name()), file.Name()}, nil
}

// Finish returns the edited text, and removes the file. runErr is the result of running Cmd.
func (s *Session) Finish(runErr error) (string, error) {
	defer os.Remove(s.path)
	if runErr != nil {
		return "", fmt.Errorf("the editor failed, so nothing was saved: %w", runErr)
	}
	content, err := os.ReadFile(s.path)
	if err != nil {
		return "", err
	}
	// The UTF-8 decoder replaces invalid bytes with U+FFFD.
	text, err := unicode.UTF8.NewDecoder().Bytes(textdecode.DecodeBytes(content))
	return strings.TrimSpace(string(text)), err
}
