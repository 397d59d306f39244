package knowledge

import (
	"regexp"
	"strings"
	"sync"

	"riffle/importer/sql/lineage"
)

// codeBlock is a piece of text and the number of its first line.
type codeBlock struct {
	text string
	line int
}

// findSQL returns the SQL in the code blocks of markdown, which starts at firstLine. Text outside code blocks is
// ignored.
func findSQL(markdown string, firstLine int) (found []codeBlock) {
	lines := strings.Split(markdown, "\n")
	for i := 0; i < len(lines); i++ {
		start, language := i, ""
		if fence, info := cutFence(lines[i]); fence != "" {
			for i++; i < len(lines) && !isClosingFence(lines[i], fence); {
				i++
			}
			start, language = start+1, parseFenceLanguage(info)
		} else if isIndented(lines[i]) && (i == 0 || strings.TrimSpace(lines[i-1]) == "") {
			for i < len(lines) && !isFence(lines[i]) && (isIndented(lines[i]) || strings.TrimSpace(lines[i]) == "") {
				i++
			}
			found = append(found, extractSQL(codeBlock{strings.Join(lines[start:i], "\n"), firstLine + start}, indentedLanguage)...)
			i--
			continue
		}
		if start < i {
			found = append(found, extractSQL(codeBlock{strings.Join(lines[start:i], "\n"), firstLine + start}, language)...)
		}
	}
	return found
}

func isIndented(line string) bool {
	return (strings.HasPrefix(line, "    ") || strings.HasPrefix(line, "\t")) && !isFence(line)
}

func isFence(line string) bool {
	fence, _ := cutFence(line)
	return fence != ""
}

func cutFence(line string) (fence, info string) {
	line = strings.TrimSpace(line)
	info = strings.TrimLeft(line, "`~")
	if len(line)-len(info) < len("```") || strings.Contains(info, "`") {
		return "", ""
	}
	return line[:len(line)-len(info)], info
}

func isClosingFence(line, openingFence string) bool {
	fence, info := cutFence(line)
	return info == "" && strings.HasPrefix(fence, openingFence)
}

// parseFenceLanguage extracts the language from a fence's info string, such as sql, {sql connection=db} or {.sql}.
func parseFenceLanguage(info string) string {
	words := strings.FieldsFunc(strings.ToLower(info), func(r rune) bool { return strings.ContainsRune("{}., \t", r) })
	if len(words) == 0 {
		return ""
	}
	return words[0]
}

func isSQLLanguage(name string) bool {
	_, err := lineage.ParseDialect(name)
	return name != "" && name != "spark" && err == nil || strings.HasSuffix(name, "sql")
}

// indentedLanguage is the pseudo-language of an indented code block, which may also be query output or the text of a list item.
const indentedLanguage = "(indented)"

var (
	// queryStartPattern requires SELECT to be all in one case, since an English sentence starts with "Select".
	queryStartPattern = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(?:\s|--[^\n]*\n|/\*(?s:.*?)\*/|\()*(?:(?:SELECT|select)\s(?s:.*)\b(?i:from)\s|` +
			`(?i:with\s+(?:recursive\s+)?\S+\s*(?:\([^)]*\)\s*)?as\s*\(|create\s+(?:\w+\s+){0,3}(?:table|view)\s(?s:.*)\bselect\s|insert\s+(?:into|overwrite)\s(?s:.*)\bselect\s))`)
	})
	queryContextPattern = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)sql|query|qry|execute|hive|presto|trino|gbq|fetch|\bq\d*\b`)
	})
	magicCommandPattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^\s*%(%?)(\w+)([^\n]*)`) })
)

func extractSQL(block codeBlock, language string) []codeBlock {
	if match := magicCommandPattern().FindStringSubmatch(block.text); match != nil && isSQLLanguage(match[2]) {
		if match[1] == "%" && !queryStartPattern().MatchString(match[3]+"\n") { // the rest of a cell magic's line is its options
			return []codeBlock{{block.text[len(match[0]):], block.line}}
		}
		return []codeBlock{{block.text[len(match[0])-len(match[3]):], block.line}}
	}
	switch hasNoLanguage := language == "" || language == indentedLanguage; {
	case isSQLLanguage(language):
		return []codeBlock{block}
	case hasNoLanguage && queryStartPattern().MatchString(block.text):
		if script := lineage.Parse(block.text, lineage.Options{}); len(script.Sources) > 0 && (language == "" || strings.ContainsAny(block.text, "*_(=") || strings.Contains(block.text, "FROM")) {
			return []codeBlock{block}
		}
		return nil
	case language == indentedLanguage:
		return nil
	}
	return extractQuotedSQL(block)
}

// extractQuotedSQL returns the string literals in Python or R code that look like queries.
func extractQuotedSQL(block codeBlock) (found []codeBlock) {
	code, line, lineStart := block.text, block.line, 0
	for i := 0; i < len(code); i++ {
		switch code[i] {
		case '\n':
			line, lineStart = line+1, i
		case '#':
			for i+1 < len(code) && code[i+1] != '\n' {
				i++
			}
		case '"', '\'':
			text, rest := cutStringLiterals(code[i:])
			end := len(code) - len(rest)
			if queryStartPattern().MatchString(text) && (strings.Contains(text, "FROM") || strings.ContainsAny(text, "\n*") || queryContextPattern().MatchString(code[max(lineStart, i-200):i])) {
				if strings.HasPrefix(strings.TrimLeft(rest, " "), "+") { // the concatenated value may complete a table name
					text += "{more}"
				}
				found = append(found, codeBlock{text, line})
			}
			line, i = line+strings.Count(code[i:end], "\n"), end-1
		}
	}
	return found
}

// cutStringLiterals parses the string literal at the start of code and any adjacent literals, which Python concatenates.
func cutStringLiterals(code string) (text, rest string) {
	var joined strings.Builder
	for next := code; next != "" && (next[0] == '"' || next[0] == '\''); next = strings.TrimPrefix(strings.TrimLeft(rest, " \t\n\\"), "f") {
		quote := next[:1]
		if strings.HasPrefix(next, strings.Repeat(quote, 3)) {
			quote = next[:3]
		}
		end := len(quote)
		for ; end < len(next) && !strings.HasPrefix(next[end:], quote); end++ {
			if next[end] == '\\' {
				end++
			}
		}
		joined.WriteString(next[len(quote):min(end, len(next))])
		rest = next[min(end+len(quote), len(next)):]
	}
	text = joined.String()
	if strings.Contains(text, `\`) {
		text = strings.NewReplacer(`\n`, "\n", `\t`, "\t", `\"`, `"`, `\'`, `'`, "\\\n", " ").Replace(text)
	}
	return text, rest
}
