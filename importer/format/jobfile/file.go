package jobfile

import (
	"bytes"
	"errors"
	"strconv"
	"strings"
	"unicode"

	"github.com/BurntSushi/toml"

	"riffle/importer"
	"riffle/internal/tomlfile"
)

// ReadJob decodes a job file. A syntax or type error is returned as a ValidationProblem. It does not call Validate.
func ReadJob(f *importer.File) (*Job, error) {
	text, err := f.ReadAtMost(tomlfile.MaxSize)
	if err != nil {
		return nil, err
	}
	return ParseJob(f.Path, text)
}

// ParseJob is like ReadJob, for text that was read from path.
func ParseJob(path string, text []byte) (*Job, error) {
	text = bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n")) // so that a Windows checkout yields the same SQL
	j := &Job{Path: path, keyLines: findKeyLines(string(text))}
	if err := tomlfile.Decode("", text, j); err != nil {
		p := j.NewProblem("", "file", "%s", strings.TrimPrefix(err.Error(), ":"))
		lineText, rest, _ := strings.Cut(strings.TrimPrefix(strings.TrimSpace(p.Message), "line "), " ")
		if line, err := strconv.Atoi(strings.TrimSuffix(lineText, ":")); err == nil {
			p.Line, p.Message = line, rest
		}
		p.Message = formatTypeError(strings.TrimSpace(p.Message))
		return nil, p
	}
	j.TrimSpace()
	return j, nil
}

// formatTypeError rewrites the TOML decoder's message for a value of the wrong type. It returns other messages
// unchanged.
func formatTypeError(message string) string {
	rest, ok := strings.CutPrefix(message, `(last key "`)
	if !ok {
		return message
	}
	switch key, _, _ := strings.Cut(rest, `"`); strings.ToLower(key) {
	case KeyPriority, KeyRetries:
		return key + " must be a whole number, without quotes"
	case "report.sum", "report.company":
		return key + " must be true or false"
	case "report":
		return "report must be a table: [report], with a metric and a value"
	default:
		return key + " must be a quoted string"
	}
}

// TrimSpace removes leading and trailing white space from every string field.
func (j *Job) TrimSpace() {
	for _, text := range j.listStringFields() {
		*text = strings.TrimSpace(*text)
	}
}

func (j *Job) listStringFields() []*string {
	return []*string{
		&j.Name, &j.Description, &j.Owner, &j.Workflow, &j.Schedule, &j.From, &j.To, &j.Target, &j.Partition, &j.SQL,
		&j.Report.Metric, &j.Report.Value, &j.Report.Day,
	}
}

// findKeyLines returns the line number of each key, which the TOML decoder does not expose.
func findKeyLines(text string) map[string]int {
	lines, table, closingQuotes := map[string]int{}, "", ""
	for i, line := range strings.Split(text, "\n") {
		key, value, isAssignment := strings.Cut(strings.TrimSpace(line), "=")
		switch {
		case closingQuotes != "":
			if strings.Contains(line, closingQuotes) {
				closingQuotes = ""
			}
		case strings.HasPrefix(key, "["):
			name, _, _ := strings.Cut(key[1:], "]")
			lines[strings.TrimSpace(name)], table = i+1, strings.TrimSpace(name)+"."
		case isAssignment && !strings.HasPrefix(key, "#"):
			lines[strings.ToLower(table+strings.Trim(key, " \t\"'"))] = i + 1
			for _, quotes := range []string{`"""`, "'''"} {
				if rest, isMultiline := strings.CutPrefix(strings.TrimSpace(value), quotes); isMultiline && !strings.Contains(rest, quotes) {
					closingQuotes = quotes
				}
			}
		}
	}
	return lines
}

// Encode returns the job as TOML. Multi-line SQL is written verbatim, as a literal string.
func (j *Job) Encode() ([]byte, error) {
	topLevel, sqlBlock := *j, ""
	topLevel.Report = Report{}
	isUnprintable := func(r rune) bool { return unicode.IsControl(r) && r != '\n' && r != '\t' }
	if strings.ContainsAny(j.SQL, "\n\"\\") && !strings.Contains(j.SQL, "'''") && !strings.ContainsFunc(j.SQL, isUnprintable) {
		topLevel.SQL, sqlBlock = "", "sql = '''\n"+j.SQL+"\n'''\n"
	}
	var out bytes.Buffer
	err := toml.NewEncoder(&out).Encode(topLevel)
	out.WriteString(sqlBlock)
	if j.HasReport() {
		out.WriteString("\n[report]\n")
		err = errors.Join(err, toml.NewEncoder(&out).Encode(j.Report))
	}
	return out.Bytes(), err
}

// RecognizeFile reports whether f is a job file, valid or not: TOML with at least two top-level job keys.
func RecognizeFile(f *importer.File) bool {
	if strings.HasSuffix(f.Name(), ".toml") {
		return HasJobKeys(f.Head())
	}
	// With another extension, the file must be valid TOML and an explicit argument, which excludes editor backups.
	if !f.IsExplicit() || !HasJobKeys(f.Head()) || tomlfile.CheckLimits(f.Path, string(f.Head())) != nil {
		return false
	}
	_, err := toml.Decode(string(f.Head()), new(struct{}))
	return err == nil
}

// HasJobKeys reports whether the TOML text has enough top-level job keys to be a job file.
func HasJobKeys(text []byte) bool {
	lines := findKeyLines(string(text))
	countKey := func(key string) int { return min(1, lines[key]) }
	return countKey(KeySQL)+countKey(KeyFrom)+countKey(KeyTarget)+countKey(KeySchedule)+countKey(KeyPartition) >= 2 || countKey(KeySQL)+countKey(KeyName) == 2
}
