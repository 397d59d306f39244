package transfer

import (
	"bufio"
	"io"
)

// copyBufferSize is the driver's 64 KiB message size minus its five-byte header.
const copyBufferSize = 1<<16 - 5

// copyLoader streams rows through a single COPY statement.
type copyLoader struct {
	pipe        *io.PipeWriter
	buffer      *bufio.Writer
	line        []byte
	done        chan struct{}
	loadedCount int64
	err         error
}

func (c *copyLoader) addRow(row []cellValue) error {
	c.line = appendLine(c.line[:0], row, `\\x`)
	_, err := c.buffer.Write(c.line)
	return err
}

func (c *copyLoader) finish(cause error) (int64, error) {
	if cause == nil {
		cause = c.buffer.Flush()
	}
	c.pipe.CloseWithError(cause)
	<-c.done
	if cause != nil {
		return 0, cause
	}
	return c.loadedCount, c.err
}

// appendLine appends row in the tab-separated, backslash-escaped format that both COPY and LOAD DATA read.
func appendLine(line []byte, row []cellValue, binaryPrefix string) []byte {
	for _, v := range row {
		switch v.kind {
		case kindNull:
			line = append(line, `\N`...)
		case kindBinary:
			line = append(append(line, binaryPrefix...), v.text...)
		case kindText, kindOther:
			line = appendEscaped(line, v.text)
		default:
			line = append(line, v.text...)
		}
		line = append(line, '\t')
	}
	line[len(line)-1] = '\n'
	return line
}

func appendEscaped(line, text []byte) []byte {
	start := 0
	for i, c := range text {
		if c > '\r' && c != '\\' {
			continue
		}
		switch c {
		case '\t':
			c = 't'
		case '\n':
			c = 'n'
		case '\r':
			c = 'r'
		case 0:
			c = '0'
		case '\\':
		default:
			continue
		}
		line, start = append(append(line, text[start:i]...), '\\', c), i+1
	}
	return append(line, text[start:]...)
}
