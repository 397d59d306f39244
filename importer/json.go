package importer

import (
	"bytes"
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	// The readers parse with fastjson because encoding/json/v2 takes 1.5 to 3 times the CPU time to decode
	// their records into a struct, and about 10 times to decode them into a generic tree, which most of them need.
	"github.com/valyala/fastjson"
)

// fastjsonDepthMessage is part of the error that fastjson returns for JSON nested deeper than MaxNestingDepth.
const fastjsonDepthMessage = "too big depth"

// ErrDeepJSON is the cause of an error for JSON nested deeper than MaxNestingDepth.
var ErrDeepJSON = fmt.Errorf("JSON is nested deeper than the limit of %d levels", MaxNestingDepth)

// ErrTruncatedJSON is the cause of an error for input that ends inside a JSON value.
var ErrTruncatedJSON = errors.New("the JSON is cut off")

// WrapJSONError converts a fastjson error, whose message repeats every enclosing level, to a short one.
func WrapJSONError(err error) error {
	cause, quotedTail, _ := strings.Cut(err.Error(), "; unparsed tail: ")
	switch {
	case strings.Contains(cause, fastjsonDepthMessage):
		return ErrDeepJSON
	case strings.HasPrefix(cause, "unexpected tail: "):
		return fmt.Errorf("text after the end of the JSON: %s", truncateSnippet(strings.TrimPrefix(cause, "unexpected tail: ")))
	case isTruncatedLiteral(strings.Trim(quotedTail, `"`)) && strings.Contains(cause, "unexpected value found"), quotedTail == `""`:
		return ErrTruncatedJSON
	}
	return fmt.Errorf("not valid JSON near %s", truncateSnippet(quotedTail))
}

// isTruncatedLiteral reports whether tail, the rest of the input, is a prefix of true, false or null.
func isTruncatedLiteral(tail string) bool {
	return slices.ContainsFunc([]string{"true", "false", "null"}, func(literal string) bool { return strings.HasPrefix(literal, tail) })
}

// truncateSnippet returns the first characters of a quoted snippet of the input. fastjson
// truncates the snippet at any byte, so redaction could miss a secret later in it.
func truncateSnippet(quoted string) string {
	text, err := strconv.Unquote(quoted)
	if err != nil {
		text = quoted
	}
	return fmt.Sprintf("%.12q", text)
}

// FindSyntaxError validates the first JSON value in text, and returns the offset of its first error, which fastjson
// does not report. If text ends inside the value, that is its last byte and ErrTruncatedJSON. A valid value gives a nil error.
func FindSyntaxError(text []byte) (offset int, err error) {
	// Like fastjson, allow duplicate keys and leave UTF-8 validation to the caller.
	decoder := jsontext.NewDecoder(bytes.NewBuffer(text), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	_, err = decoder.ReadValue()
	if errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, io.EOF) {
		return len(text) - 1, ErrTruncatedJSON
	}
	if syntaxError, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		return int(syntaxError.ByteOffset), fmt.Errorf("not valid JSON: %w", syntaxError.Err)
	}
	return 0, err
}

func isTruncatedJSON(text []byte) bool {
	_, err := FindSyntaxError(text)
	return errors.Is(err, ErrTruncatedJSON)
}

// newEncodingError returns the error for a line that is not valid UTF-8. A JSON record that is
// truncated inside a multibyte character is reported as truncated, not as text in another encoding.
func newEncodingError(line []byte) error {
	if bytes.HasPrefix(line, []byte("{")) && isTruncatedJSON(line) {
		return ErrTruncatedJSON
	}
	return ErrNotUTF8
}

// findInvalidUTF8 returns the offset of the first line of text that is not valid UTF-8, or len(text).
func findInvalidUTF8(text []byte) (offset int) {
	for line := range bytes.Lines(text) {
		if !utf8.Valid(line) {
			break
		}
		offset += len(line)
	}
	return offset
}

// checkJSONHead returns an error if the head of an unrecognized file is JSON that is truncated or nested too deeply.
func (f *File) checkJSONHead() error {
	text := bytes.TrimSpace(f.head)
	if !bytes.HasPrefix(text, []byte("{")) && !bytes.HasPrefix(text, []byte("[")) {
		return nil
	}
	if _, err := fastjson.ParseBytes(text); err != nil && errors.Is(WrapJSONError(err), ErrDeepJSON) {
		return f.Errorf(1, "%w", ErrDeepJSON)
	}
	if len(f.head) < headSize && isTruncatedJSON(text) {
		return f.Errorf(FindLineNumber(f.head, len(f.head)-1), "%w", ErrTruncatedJSON)
	}
	return nil
}

// ParseCount parses a non-negative integer, which may also be written with a decimal point or as a string.
func ParseCount(v *fastjson.Value) (count int64, ok bool) {
	if v == nil {
		return 0, false
	}
	number, err := v.Float64()
	if v.Type() == fastjson.TypeString {
		number, err = strconv.ParseFloat(strings.TrimSpace(string(v.GetStringBytes())), 64)
	}
	if err == nil && number >= 0 && number < 1<<62 {
		return int64(number), true
	}
	return 0, false
}
