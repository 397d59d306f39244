package redact

import "strings"

// urlTerminators holds the characters that end a URL embedded in other text.
const urlTerminators = " \t\r\n'\"`"

// URLs removes passwords and secret parameters from the URLs in text.
func URLs(text string) string {
	if strings.IndexByte(text, '/') < 0 || strings.IndexByte(text, '@') < 0 && strings.IndexByte(text, '=') < 0 {
		return text
	}
	return maskSecretParameters(removeCredentials(removeOracleCredentials(text)))
}

func removeCredentials(text string) string {
	r := textRewriter{text: text}
	for before, rest, found := strings.Cut(text, "://"); found; {
		start, isHTTP := len(text)-len(rest), hasSuffixFold(before, "http", "https")
		before, rest, found = strings.Cut(rest, "://")
		if length := measureCredentials(before[:indexAnyFrom(before, 0, urlTerminators)], isHTTP); length > 0 {
			r.replaceRange(start, start+length, "")
		}
	}
	return r.buildResult()
}

// measureCredentials returns the length of the user:password@ prefix of address, which is a URL after its scheme, or zero.
// Passwords often contain an unescaped / or @, so parsing by the URL standard would leak them.
func measureCredentials(address string, isHTTP bool) int {
	const minTokenLength = 20
	colon := indexAnyFrom(address, 0, ":/?#[;")
	if !strings.HasPrefix(address[colon:], ":") {
		// Keep a user name without a password: in abfss://container@account it is part of the address.
		if atSign := strings.LastIndexByte(address[:colon], '@'); isHTTP && atSign >= minTokenLength {
			return atSign + 1
		}
		return 0
	}
	if port := skipWhile(address, colon+1, isDigit); port > colon+1 && indexAnyFrom(address, port, "/?;,") == port {
		return measureCredentials(address[:colon], isHTTP)
	}
	firstAt := indexAnyFrom(address, colon, "@")
	if firstAt == len(address) {
		return 0
	}
	return strings.LastIndexByte(address[:indexAnyFrom(address, firstAt, "/?;")], '@') + 1
}

// removeOracleCredentials removes the credentials from jdbc:oracle:thin:user/password@host.
func removeOracleCredentials(text string) string {
	const scheme = "jdbc:oracle:"
	r := textRewriter{text: text}
	for _, rest, found := strings.Cut(text, scheme); found; _, rest, found = strings.Cut(rest, scheme) {
		start, end := len(text)-len(rest), indexAnyFrom(rest, 0, "@ \t\r\n")
		if driver, login, _ := strings.Cut(rest[:end], ":"); strings.HasPrefix(rest[end:], "@") && strings.Contains(login, "/") {
			r.replaceRange(start+len(driver)+1, start+end, "")
		}
		rest = rest[end:]
	}
	return r.buildResult()
}

func maskSecretParameters(text string) string {
	r := textRewriter{text: text}
	for offset := 0; ; {
		scheme := strings.Index(text[offset:], "://")
		if scheme < 0 {
			return r.buildResult()
		}
		offset = indexAnyFrom(text, offset+scheme, "?&;#"+urlTerminators)
		for offset < len(text) && !strings.Contains(urlTerminators, text[offset:offset+1]) {
			nameEnd := skipWhile(text, offset+1, isNameByte)
			name := text[offset+1 : nameEnd]
			offset = indexAnyFrom(text, nameEnd, `?&;#`+urlTerminators)
			if strings.HasPrefix(text[nameEnd:], "=") &&
				(classifyName(name) != notSecret || strings.EqualFold(name, "sig") || strings.EqualFold(name, "key")) {
				offset = findUnquotedValueEnd(text, nameEnd+1)
				if offset > nameEnd+1 {
					r.replaceRange(nameEnd+1, offset, Mask)
				}
				offset = indexAnyFrom(text, offset, `?&;#`+urlTerminators)
			}
		}
	}
}

// findUnquotedValueEnd returns the end of the unquoted value at start in a URL or connection string. ODBC and JDBC enclose
// values with special characters in braces.
func findUnquotedValueEnd(text string, start int) int {
	from := start
	if strings.HasPrefix(text[start:], "{") {
		from = indexAnyFrom(text, start, "}")
	}
	return start + len(strings.TrimRight(text[start:indexAnyFrom(text, from, ";&"+urlTerminators)], `,)\`))
}
