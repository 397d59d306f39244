package redact

import "strings"

// Text removes secrets from text, which is SQL, code or an error message: those in URLs, and the values of PASSWORD,
// CREDENTIALS and similar settings. It makes one pass over the words rather than parsing, because text may be in any
// language and truncated anywhere.
func Text(text string) string {
	s := secretScanner{text: URLs(text)}
	for previous := ""; s.offset < len(s.text); {
		start := s.offset
		s.offset = skipWhile(s.text, start, isNameByte)
		if s.offset == start {
			s.inLiteral = s.inLiteral != (s.text[start] == '\'')
			s.offset++
			continue
		}
		word := s.text[start:s.offset]
		s.handleWord(word, previous)
		previous = word
	}
	return s.buildResult()
}

type secretScanner struct {
	textRewriter
	offset      int
	inLiteral   bool // an odd number of single quotes precedes offset
	hasSeenUser bool // USER, ROLE or CONNECT was seen, so IDENTIFIED BY is unlikely to be prose
}

func isKeyword(word, keyword string) bool {
	return len(word) == len(keyword) && strings.EqualFold(word, keyword)
}

func (s *secretScanner) handleWord(word, previous string) {
	switch likelihood := classifyName(word); {
	case likelihood != notSecret && !isKeyword(previous, "unexpected"):
		s.maskSettingValue(word, previous, likelihood)
	case isKeyword(word, "identified"):
		s.maskIdentifiedBy()
	case isKeyword(word, "user"), isKeyword(word, "role"), isKeyword(word, "connect"):
		s.hasSeenUser = true
	case isKeyword(word, "bearer"), isKeyword(word, "basic") && isKeyword(previous, "authorization"):
		start := skipWhile(s.text, s.offset, isSpace)
		if start > s.offset {
			if end := indexAnyFrom(s.text, start, ",;\\"+urlTerminators); end-start >= 12 && skipWhile(s.text, start, isLower) < end {
				s.maskRange(start, end)
			}
		}
	case s.hasPrefixAt(s.offset, "("), s.hasPrefixAt(s.offset, " ("):
		s.maskArguments(findFirstSecretArgument(word))
	case s.hasPrefixAt(s.offset, ":"): // the MySQL driver's user:password@tcp(host)
		if atSign := indexAnyFrom(s.text, s.offset+1, ":@"+urlTerminators); s.hasPrefixAt(atSign, "@tcp(") {
			s.maskRange(s.offset+1, atSign)
		}
	}
}

func isLower(c byte) bool { return c >= 'a' && c <= 'z' }

func (s *secretScanner) hasPrefixAt(offset int, prefix string) bool {
	return strings.HasPrefix(s.text[offset:], prefix)
}

// skipPrefix returns the offset after the first of prefixes that occurs at offset, and that prefix. Otherwise it returns
// offset and "".
func (s *secretScanner) skipPrefix(offset int, prefixes ...string) (int, string) {
	for _, prefix := range prefixes {
		if s.hasPrefixAt(offset, prefix) {
			return offset + len(prefix), prefix
		}
	}
	return offset, ""
}

func (s *secretScanner) maskRange(start, end int) {
	s.offset = end
	if end > start {
		s.replaceRange(start, end, Mask)
	}
}

// maskSettingValue masks the value that follows name, which refers to a secret. previous is the word before name.
func (s *secretScanner) maskSettingValue(name, previous string, likelihood secretLikelihood) {
	nameEnd, quote := s.skipPrefix(s.offset, `'`, `"`, `\"`, "`")
	if quote == "'" && !s.inLiteral && !strings.HasSuffix(s.text[:s.offset-len(name)], quote) {
		nameEnd, quote = s.offset, "" // the quote opens the value
	}
	operatorEnd, operator := s.skipPrefix(skipWhile(s.text, nameEnd, isSpace), "::", "==", "=>", ":=", "=", ":", ",", "(")
	start := skipWhile(s.text, operatorEnd, isSpace)
	wordEnd := skipWhile(s.text, start, isLetter)
	if operator == "" && quote == "" && isKeyword(name, "credentials") && isKeyword(s.text[start:wordEnd], "as") {
		start = skipWhile(s.text, wordEnd, isSpace)
	}
	switch {
	case operator == "::", operator == "" && start == nameEnd && quote != "", operator == "(" && !isKeyword(name, "password"):
		return
	case operator == "," && (quote == "" || !strings.Contains(name, ".") && !hasSuffixFold(previous, "option", "set", "config")):
		return // a list, not option("password", "…")
	case operator == "" && s.hasPrefixAt(start, `"`) && likelihood == possibleSecret: // a column followed by its quoted alias
		return
	}
	s.inLiteral = s.inLiteral != (quote == "'")
	isFlag := operator == "" && strings.HasPrefix(name, "--") && !s.hasPrefixAt(start, "-")
	if !s.maskLiteral(start) && (isFlag || operator == "=" || operator == ":") &&
		s.isUnquotedSecret(name, likelihood, start, isFlag || operator == ":" || start == nameEnd+1) {
		s.maskRange(start, findUnquotedValueEnd(s.text, start))
	}
	s.offset = max(s.offset, nameEnd)
}

// isUnquotedSecret reports whether the unquoted value at start is a secret rather than a column or a parameter. isUnspaced
// means that the assignment lacks the spaces that are usual in SQL.
func (s *secretScanner) isUnquotedSecret(name string, likelihood secretLikelihood, start int, isUnspaced bool) bool {
	const maxScanBytes = 80
	value := s.text[start:findUnquotedValueEnd(s.text[:min(len(s.text), start+maxScanBytes)], start)]
	_, parameter := s.skipPrefix(start, "?", "$1", "${", "{{", "%(", "%s", `{"`, "(")
	_, column, qualified := strings.Cut(value, ".")
	if parameter != "" || qualified && isKeyword(column, name[strings.LastIndexByte(name, '.')+1:]) ||
		isKeyword(value, "null") || isKeyword(value, "true") || isKeyword(value, "false") {
		return false
	}
	isHighEntropy := len(value) >= 6 && strings.ContainsAny(value, "0123456789") && !strings.Contains(value, "(")
	return likelihood == certainSecret && (isUnspaced || isHighEntropy) || isUnspaced && isHighEntropy
}

// maskLiteral masks the contents of the quoted literal at offset, and reports whether there is one.
func (s *secretScanner) maskLiteral(offset int) bool {
	start, end, after := s.scanLiteral(offset)
	qualifier := s.hasPrefixAt(offset, `"`) && s.hasPrefixAt(after, ".") &&
		(s.hasPrefixAt(after+1, `"`) || skipWhile(s.text, after+1, isLetter) > after+1) // "table".column
	if after == offset || qualifier {
		return false
	}
	s.maskRange(start, end)
	s.offset = after
	return true
}

// scanLiteral returns the range of the contents of the quoted literal at offset, and the offset after its closing quote.
// All three equal offset if there is no literal.
func (s *secretScanner) scanLiteral(offset int) (start, end, after int) {
	opening := offset
	if offset < len(s.text) && strings.IndexByte("ENRenr", s.text[offset]) >= 0 && s.hasPrefixAt(offset+1, "'") {
		opening++
	}
	start, quote := s.skipPrefix(opening, `'`, `"`, `\'`, `\"`, "$$")
	switch {
	case quote == "":
		return offset, offset, offset
	case quote == "'" && s.inLiteral && s.hasPrefixAt(start, "'"): // a literal nested in another, with doubled quotes
		start, quote = start+1, "''"
	case quote == "'" && s.inLiteral && (start == len(s.text) || strings.IndexByte(" \t\r\n|),;", s.text[start]) >= 0):
		return offset, offset, offset // the quote closes a literal, as in 'password=' || column
	}
	for end = start; end < len(s.text); end++ {
		switch {
		case len(quote) == 1 && (s.text[end] == '\\' || s.hasPrefixAt(end, quote) && s.hasPrefixAt(end+1, quote)):
			end++
		case s.hasPrefixAt(end, quote):
			return start, end, end + len(quote)
		}
	}
	return start, len(s.text), len(s.text)
}

// maskIdentifiedBy masks the secret in IDENTIFIED [WITH plugin] BY [PASSWORD] secret.
func (s *secretScanner) maskIdentifiedBy() {
	offset, expectsSecret := s.offset, false
	for range 5 {
		start := skipWhile(s.text, offset, isSpace)
		if expectsSecret && s.maskLiteral(start) {
			return
		}
		_, _, offset = s.scanLiteral(start)
		if offset == start {
			offset = skipWhile(s.text, start, isNameByte)
		}
		switch word := s.text[start:offset]; {
		case isKeyword(word, "by"), isKeyword(word, "as"), isKeyword(word, "using"), isKeyword(word, "values"), isKeyword(word, "password"):
			expectsSecret = true
		case expectsSecret && s.hasSeenUser:
			s.maskRange(start, indexAnyFrom(s.text, start, ",;)"+urlTerminators))
			return
		case expectsSecret:
			return
		}
	}
}

// findFirstSecretArgument returns the index of the first credential argument of a ClickHouse table function or engine, or
// zero for any other function.
func findFirstSecretArgument(function string) int {
	function, clustered := cutSuffixFold(function, "cluster")
	first := 0
	switch strings.ToLower(function) {
	case "s3", "s3queue", "gcs", "oss", "cosn", "iceberg", "icebergs3", "deltalake", "hudi":
		first = 1
	case "mysql", "postgresql", "materializedmysql", "materializedpostgresql", "mongodb", "redis", "remote", "remotesecure", "azureblobstorage":
		first = 3
	}
	if first > 0 && clustered {
		first++
	}
	return first
}

// maskArguments masks the literal arguments of a call from index first on, stopping at the name of a file format.
func (s *secretScanner) maskArguments(first int) {
	const maxCredentialArguments = 3
	offset := skipWhile(s.text, s.offset, isSpace)
	for i := 0; first > 0 && i < first+maxCredentialArguments && (i == 0 || s.hasPrefixAt(offset, ",")); i++ {
		offset = skipWhile(s.text, offset+1, isSpace)
		start, end, after := s.scanLiteral(offset)
		switch {
		case after == offset:
			after = skipWhile(s.text, offset, isNameByte)
		case i >= first && isFileFormat(s.text[start:end]):
			return
		case i >= first:
			s.maskLiteral(offset)
		}
		offset = skipWhile(s.text, after, isSpace)
	}
}

func isFileFormat(name string) bool {
	for _, family := range [...]string{
		"CSV", "TSV", "TabSeparated", "JSON", "Parquet", "ORC", "Avro", "Arrow", "Native", "RowBinary", "LineAsString", "auto",
	} {
		if len(name) >= len(family) && isKeyword(name[:len(family)], family) && skipWhile(name, 0, isLetter) == len(name) {
			return true
		}
	}
	return false
}
