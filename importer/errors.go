package importer

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"strconv"
	"strings"

	"riffle/model/redact"
)

// ErrNotUTF8 is the cause of an error for text in another encoding.
var ErrNotUTF8 = errors.New("this is not UTF-8 text; save the file as UTF-8")

// Error is an error at a location in an input file.
type Error struct {
	Path   string
	Line   int    // zero if the error applies to the entire file
	Source string // the name of the source whose import failed, if known
	Err    error
}

// Error returns "path:line: cause". The cause may quote the file, so it is redacted, and shortened in the middle if it is
// long.
func (e *Error) Error() string {
	const maxCauseBytes = 1000
	cause := redact.Text(e.Err.Error())
	if len(cause) > maxCauseBytes {
		cause = strings.ToValidUTF8(cause[:maxCauseBytes/2]+"…"+cause[len(cause)-maxCauseBytes/2:], "")
	}
	return redact.URLs(formatLocation(e.Path, e.Line)) + ": " + cause
}

func (e *Error) Unwrap() error { return e.Err }

// SetErrorSource sets the Source of the Error in err's chain, if there is one.
func SetErrorSource(err error, source string) {
	if failure, ok := errors.AsType[*Error](err); ok {
		failure.Source = source
	}
}

func formatLocation(path string, line int) string {
	if line == 0 {
		return path
	}
	return path + ":" + strconv.Itoa(line)
}

// FormatLocation returns "path:line" for a model.Skip, or only the path if line is zero.
func (f *File) FormatLocation(line int) string { return formatLocation(f.Path, line) }

// Errorf returns an Error at line, or for the entire file if line is zero.
func (f *File) Errorf(line int, format string, args ...any) error {
	return &Error{Path: f.Path, Line: line, Err: fmt.Errorf(format, args...)}
}

// WrapReadError converts an error from opening or reading the file to an Error at line. An existing Error is returned unchanged.
func (f *File) WrapReadError(line int, err error) error {
	if _, isFileError := errors.AsType[*Error](err); isFileError {
		return err
	} else if errors.Is(err, io.ErrUnexpectedEOF) {
		return f.Errorf(line, "the file is cut off")
	} else if failure, ok := errors.AsType[*fs.PathError](err); ok {
		err = failure.Err
	}
	return &Error{Path: f.Path, Line: line, Err: err}
}

// FindLineNumber returns the one-based number of the line of data that contains offset.
func FindLineNumber(data []byte, offset int) int {
	return 1 + bytes.Count(data[:max(0, min(offset, len(data)))], []byte{'\n'})
}
