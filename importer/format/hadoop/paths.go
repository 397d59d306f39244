package hadoop

import (
	"regexp"
	"strings"
	"sync"
)

// splitPaths splits a list at its commas, except those that are escaped or inside a glob's braces.
func splitPaths(list string) (paths []string) {
	var path strings.Builder
	for i, depth := 0, 0; i <= len(list); i++ {
		switch {
		case i == len(list), list[i] == ',' && depth <= 0:
			paths = append(paths, strings.TrimSpace(path.String()))
			path.Reset()
			continue
		case list[i] == '\\' && i+1 < len(list):
			i++
		case list[i] == '{':
			depth++
		case list[i] == '}':
			depth--
		}
		path.WriteByte(list[i])
	}
	return paths
}

// dateExpression matches 2027-01-31 and 20270131, and a time of day after either.
const dateExpression = `(?:19|20)\d\d[-_/.]?(?:0[1-9]|1[0-2])[-_/.]?(?:0[1-9]|[12]\d|3[01])(?:[T_ -]?\d\d(?:[-:]?\d\d){0,2}Z?)?`

var (
	// partitionPattern matches a path component that is part of a dataset: key=value, a date, a glob, or a task's
	// output file.
	partitionPattern = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(?:\w+=.*|` + dateExpression + `(?:\..*)?|(?:19|20)\d\d(?:-?(?:0[1-9]|1[0-2]))?|1\d{9}(?:\d{3})?|(?:[\d-]*|part-.*)[*?{\[].*|part-(?:[mr]-)?\d+.*|\d{6}_\d+|_temporary)$`)
	})
	datePattern = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(^|\D)(?:` + dateExpression + `|1\d{9}(?:\d{3})?)(\D|$)`)
	})
	oozieIDPattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`:ID=\d+-\d+-oozie-\S+`) })
)

// trimPartitions truncates path at its first partition component, and replaces dates in the rest with *.
func trimPartitions(path string) string {
	root := ""
	if scheme, rest, hasScheme := strings.Cut(path, "://"); hasScheme {
		host, subpath, _ := strings.Cut(rest, "/")
		root, path = scheme+"://"+host, "/"+subpath
	}
	parts := strings.Split(strings.TrimPrefix(path, "file:"), "/")
	for i, part := range parts {
		if i > 0 && partitionPattern().MatchString(part) {
			parts = parts[:i]
			break
		}
	}
	if root == "file://" {
		root = ""
	}
	return root + strings.TrimRight(maskDates(strings.Join(parts, "/")), "/")
}

// maskDates replaces dates and timestamps in text with *, and removes Oozie run IDs.
func maskDates(text string) string {
	text = oozieIDPattern().ReplaceAllString(text, "")
	for range 2 { // two dates may share the character between them
		text = datePattern().ReplaceAllString(text, "${1}*${2}")
	}
	return text
}
