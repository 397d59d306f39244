package rules

import (
	"strings"
	"unicode/utf8"
)

func (s *nodeScanner) checkColumnNames() {
	if len(s.node.Columns) == 0 || !s.isEnabled(ruleColumnNames) {
		return
	}
	s.checkedCounts[ruleColumnNames]++
	for i := range s.node.Columns {
		if name := s.node.Columns[i].Name; diagnoseColumnName(name) != "" {
			s.addFinding(ruleColumnNames, s.nodeIndex, "has a name that %s", diagnoseColumnName(name)).Column = strings.Clone(name)
		}
	}
}

// diagnoseColumnName returns why a column name is unreadable, or "" if it is readable. Names with non-ASCII characters are
// always accepted.
func diagnoseColumnName(name string) string {
	const maxLength, minAbbreviatedLetters = 64, 6
	letterCount, vowelCount, hasExpressionSyntax := 0, 0, false
	for i := range len(name) {
		switch b := name[i] | 0x20; {
		case b >= utf8.RuneSelf:
			return ""
		case b >= 'a' && b <= 'z':
			letterCount++
			if b == 'a' || b == 'e' || b == 'i' || b == 'o' || b == 'u' || b == 'y' {
				vowelCount++
			}
		case name[i] == '?', name[i] == '(' && i > 0 && name[i-1] != ' ':
			hasExpressionSyntax = true
		}
	}
	switch {
	case hasExpressionSyntax && (name == "?column?" || strings.HasSuffix(name, ")")), letterCount < len(name) && letterCount <= len("unnamed") && isGeneratedName(name):
		return "a tool made up"
	case letterCount == 0, letterCount == 1 && len(name) == 1 && !strings.ContainsAny(name, "xyzXYZ"):
		return "says nothing"
	case vowelCount == 0 && letterCount >= minAbbreviatedLetters:
		return "has lost its vowels"
	case len(name) > maxLength && !strings.Contains(name, "."):
		return "is longer than 64 characters"
	}
	return ""
}

// isGeneratedName reports whether name is a tool's default column name: _c0, col1, f0_, EXPR$2, "Unnamed: 3".
func isGeneratedName(name string) bool {
	if last := name[len(name)-1]; last != '_' && (last < '0' || last > '9') {
		return false
	}
	switch strings.ToLower(strings.Trim(name, "0123456789_$: ")) {
	case "c", "col", "column", "f", "field", "expr", "unnamed", "var", "attr":
		return strings.ContainsAny(name, "0123456789")
	}
	return false
}

// checkSQLName flags a table whose name is not a valid SQL identifier, because it cannot be merged with other sources'
// tables by name.
func (s *nodeScanner) checkSQLName() {
	s.checkedCounts[ruleInvalidSQLName]++
	platform := s.node.Location.Normalize().Platform
	for _, text := range [...]string{s.node.Name, s.node.ID.DefaultName()} {
		if name, err := platform.AppendName(s.nameBuffer[:0], text); err == nil {
			s.nameBuffer = name
			return
		}
	}
	s.addFinding(ruleInvalidSQLName, s.nodeIndex, "has a name that SQL cannot spell, so it joins no other source's table by name; list its ids under [identity] same")
}
