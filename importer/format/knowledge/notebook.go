package knowledge

import (
	"bytes"
	"encoding/json"
	"errors"
	"strings"

	"riffle/importer"
)

func isNotebook(head []byte) bool {
	return bytes.HasPrefix(bytes.TrimSpace(head), []byte("{")) && bytes.Contains(head, []byte(`"cell_type"`))
}

// cellText is a cell's source, which Jupyter writes as a string or as an array of lines.
type cellText string

func (t *cellText) UnmarshalJSON(data []byte) error {
	var lines []string
	if json.Unmarshal(data, &lines) != nil {
		return json.Unmarshal(data, (*string)(t))
	}
	*t = cellText(strings.Join(lines, ""))
	return nil
}

// convertNotebook converts a Jupyter notebook to Markdown, omitting cell outputs.
func convertNotebook(f *importer.File, data []byte) (string, error) {
	var notebook struct {
		Cells []struct {
			Type   string   `json:"cell_type"`
			Source cellText `json:"source"`
		} `json:"cells"`
	}
	if err := json.Unmarshal(data, &notebook); err != nil {
		line := 1
		if syntaxErr, ok := errors.AsType[*json.SyntaxError](err); ok {
			line = importer.FindLineNumber(data, int(syntaxErr.Offset))
		}
		return "", f.Errorf(line, "not a valid notebook: %w", err)
	}
	var text strings.Builder
	for i, cell := range notebook.Cells {
		if cell.Type == "code" && i > 0 {
			text.WriteString("````python\n" + string(cell.Source) + "\n````\n")
		} else {
			text.WriteString(string(cell.Source) + "\n\n")
		}
	}
	return text.String(), nil
}
