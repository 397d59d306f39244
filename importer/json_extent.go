package importer

import "bytes"

// The readers find the end of a JSON value with these functions, not with jsontext, for two reasons. jsontext validates
// what fastjson then parses again: with it, an import takes 21% more instructions for a dbt manifest, 10% for OpenLineage,
// 8% for Neo4j and 7% for DataHub. It also rejects NaN, which Python producers write and fastjson accepts.

// MeasureJSONValue returns the length of the value at the start of data, or -1 if data ends first. It examines only
// quotes and brackets. At a bracket nested deeper than maxDepth it returns that bracket's offset and isTooDeep.
func MeasureJSONValue(data []byte, maxDepth int) (length int, isTooDeep bool) {
	if len(data) == 0 || data[0] != '{' && data[0] != '[' && data[0] != '"' {
		return bytes.IndexAny(data, ",]} \t\r\n"), false
	}
	for i, depth := 0, 0; i < len(data); i++ {
		switch data[i] {
		case '"':
			i = findClosingQuote(data, i+1)
			if i < 0 {
				return -1, false
			}
		case '{', '[':
			depth++
			if depth > maxDepth {
				return i, true
			}
		case '}', ']':
			depth--
		default:
			continue
		}
		if depth == 0 {
			return i + 1, false
		}
	}
	return -1, false
}

func findClosingQuote(data []byte, from int) int {
	for {
		found := bytes.IndexByte(data[from:], '"')
		if found < 0 {
			return -1
		}
		quote := from + found
		escapes := quote
		for data[escapes-1] == '\\' {
			escapes--
		}
		if (quote-escapes)%2 == 0 {
			return quote
		}
		from = quote + 1
	}
}

// findObjectEnd returns the length of the object at the start of text, or -1 if text ends first. Unlike MeasureJSONValue it
// counts only braces, so that a missing square bracket affects only the object that contains it.
func findObjectEnd(text []byte) int {
	depth := 0
	for i := 0; i < len(text); i++ {
		switch text[i] {
		case '{':
			depth++
		case '}':
			depth--
			if depth == 0 {
				return i + 1
			}
		case '"':
			i = findClosingQuote(text, i+1)
			if i < 0 {
				return -1
			}
		}
	}
	return -1
}
