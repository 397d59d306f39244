package importer

import (
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"golang.org/x/text/encoding/htmlindex"
)

// XMLDecoder reads XML, and limits the nesting depth and the size of one token. It does not expand entities that the file
// declares.
type XMLDecoder struct {
	decoder *xml.Decoder
	input   xmlInputFilter
	depth   int
}

// NewXMLDecoder reads XML from what File.Open or File.Head yields.
func NewXMLDecoder(r io.Reader) *XMLDecoder {
	d := &XMLDecoder{input: xmlInputFilter{Reader: r}}
	d.decoder = xml.NewDecoder(&d.input)
	d.decoder.CharsetReader = newCharsetReader
	return d
}

// newCharsetReader converts input from the encoding that the XML declaration names to UTF-8.
func newCharsetReader(label string, input io.Reader) (io.Reader, error) {
	// File.Open has already converted UTF-16. Files that declare ASCII often contain UTF-8.
	label = strings.ToLower(label)
	if strings.HasPrefix(label, "utf-16") || label == "us-ascii" {
		return input, nil
	}
	encoding, err := htmlindex.Get(label)
	if err != nil {
		return nil, errors.New("unknown encoding; save the file as UTF-8")
	}
	return encoding.NewDecoder().Reader(input), nil
}

// Token returns the next token, whose bytes are valid until the next call.
func (d *XMLDecoder) Token() (xml.Token, error) {
	d.input.tokenBytes = 0
	token, err := d.decoder.Token()
	switch token.(type) {
	case xml.StartElement:
		d.depth++
		if d.depth > MaxNestingDepth {
			return nil, fmt.Errorf("XML is nested deeper than the limit of %d levels", MaxNestingDepth)
		}
	case xml.EndElement:
		d.depth--
	}
	return token, err
}

// Depth returns how many elements are open.
func (d *XMLDecoder) Depth() int { return d.depth }

// Skip reads to the end of the innermost open element.
func (d *XMLDecoder) Skip() (err error) {
	for depth := d.depth; d.depth >= depth && err == nil; {
		_, err = d.Token()
	}
	return err
}

// Line returns the line that has been reached.
func (d *XMLDecoder) Line() int {
	line, _ := d.decoder.InputPos()
	return line
}

// WrapXMLError converts an error from decoder to an Error at the decoder's current line.
func (f *File) WrapXMLError(decoder *XMLDecoder, err error) error {
	if syntaxError, ok := errors.AsType[*xml.SyntaxError](err); errors.Is(err, io.EOF) || ok && strings.HasPrefix(syntaxError.Msg, "unexpected EOF") {
		err = io.ErrUnexpectedEOF
	} else if ok {
		err = fmt.Errorf("not valid XML: %s", syntaxError.Msg)
	}
	return f.WrapReadError(decoder.Line(), err)
}

// xmlInputFilter removes the control characters that XML forbids, as APOC's own reader does, and limits the size of one
// token.
type xmlInputFilter struct {
	io.Reader
	tokenBytes int
}

func (f *xmlInputFilter) Read(p []byte) (int, error) {
	if f.tokenBytes > MaxLineBytes {
		return 0, fmt.Errorf("an XML tag or text node is longer than the limit of %d MiB", MaxLineBytes>>20)
	}
	n, err := f.Reader.Read(p)
	f.tokenBytes += n
	return len(slices.DeleteFunc(p[:n], func(c byte) bool { return c < ' ' && c != '\t' && c != '\n' && c != '\r' })), err
}
