package neo4j

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"riffle/importer"
	"riffle/importer/tabular"
)

// The field kinds that are not properties.
const (
	idField    = "ID"
	labelField = "LABEL"
	startField = "START_ID"
	endField   = "END_ID"
	typeField  = "TYPE"
)

// headerField is one heading: name:TYPE(space){label:Label}.
type headerField struct{ name, kind, idSpace, label string }

var headingPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(.*?):\s*([A-Za-z_]+(?:\[\])?)\s*(?:\(([^)]*)\))?\s*(?:\{(?:.*?label\s*:\s*['"]?(\w+))?.*\})?$`)
})

func parseField(heading string) headerField {
	switch strings.ToLower(heading) { // the headings of apoc.export.csv
	case "_id":
		return headerField{kind: idField}
	case "_labels":
		return headerField{kind: labelField}
	case "_start":
		return headerField{kind: startField}
	case "_end":
		return headerField{kind: endField}
	case "_type":
		return headerField{kind: typeField}
	}
	if parts := headingPattern().FindStringSubmatch(heading); parts != nil {
		return headerField{strings.TrimSpace(parts[1]), strings.ToUpper(parts[2]), parts[3], parts[4]}
	}
	return headerField{name: heading}
}

// csvHeader is a file's fields.
type csvHeader struct {
	tabular.Header
	fields []headerField
}

func findHeader(f *importer.File) (h csvHeader, found bool) {
	h.Header, found = tabular.FindHeader(f, func(headings []string) bool {
		var kinds []string
		for _, heading := range headings {
			if strings.ContainsAny(heading, ",;\t|") && !strings.Contains(heading, "{") {
				return false // split at the wrong separator
			} else if strings.Contains(heading, ":") && !strings.Contains(heading, ": ") || strings.HasPrefix(heading, "_") {
				if f := parseField(heading); !strings.Contains(f.name, "/") { // a slash indicates a list of file paths and their headers
					kinds = append(kinds, f.kind)
				}
			}
		}
		if slices.Contains(headings, "_id") && !slices.Contains(headings, "_labels") {
			return false // MongoDB exports have an _id too
		}
		return slices.Contains(kinds, idField) && (len(headings) > 1 || strings.Contains(headings[0], ":ID")) ||
			slices.Contains(kinds, startField) && slices.Contains(kinds, endField)
	})
	for _, heading := range h.Headings {
		h.fields = append(h.fields, parseField(heading))
	}
	return h, found
}

// listIDSpaces returns the ID spaces of the fields with one of the given kinds.
func (h csvHeader) listIDSpaces(kinds ...string) (idSpaces []string) {
	for _, f := range h.fields {
		if slices.Contains(kinds, f.kind) {
			idSpaces = append(idSpaces, f.idSpace)
		}
	}
	return idSpaces
}

// splitFileName returns the words of a file's name, without its extensions and without "header".
func splitFileName(f *importer.File) []string {
	name, _, _ := strings.Cut(filepath.Base(f.Path), ".csv")
	all := strings.FieldsFunc(name, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	return slices.DeleteFunc(all, func(word string) bool {
		return slices.Contains([]string{"header", "headers", "csv", "tsv", "txt", "gz", "zst"}, strings.ToLower(word))
	})
}

func isPartWord(word string) bool {
	return slices.Contains([]string{"", "data", "part"}, strings.TrimRight(strings.ToLower(word), "0123456789"))
}

// isHeaderFileFor reports whether headerFile contains only a header, and its name matches other, as people-header.csv
// matches people-part1.csv.
func isHeaderFileFor(headerFile, other *importer.File) bool {
	if !strings.Contains(headerFile.Name(), "header") || headerFile.Directory() != other.Directory() || filepath.Ext(headerFile.Name()) != filepath.Ext(other.Name()) {
		return false
	}
	headerWords, otherWords := splitFileName(headerFile), splitFileName(other)
	if len(otherWords) < len(headerWords) || !slices.Equal(headerWords, otherWords[:len(headerWords)]) || slices.ContainsFunc(otherWords[len(headerWords):], func(word string) bool { return !isPartWord(word) }) {
		return false
	}
	h, found := findHeader(headerFile)
	return found && h.IsOnlyRow(headerFile)
}

// newCompanionMatcher returns a predicate that matches the row files of the header-only files among recognized.
func newCompanionMatcher(recognized []*importer.File) func(*importer.File) bool {
	headers := map[string][]*importer.File{}
	for _, f := range recognized {
		if strings.Contains(f.Name(), "header") {
			headers[f.Directory()] = append(headers[f.Directory()], f)
		}
	}
	return func(other *importer.File) bool {
		return slices.ContainsFunc(headers[other.Directory()], func(header *importer.File) bool { return isHeaderFileFor(header, other) })
	}
}

// groupFiles returns one batch for each directory. Sibling directories form one batch if the relationships in one need the
// nodes of another.
func groupFiles(files []*importer.File) [][]*importer.File {
	mergedParents := map[string]bool{}
	for _, directoryFiles := range importer.GroupByDirectory(files) {
		var defined, referenced []string
		for _, f := range directoryFiles {
			h, _ := findHeader(f)
			defined, referenced = append(defined, h.listIDSpaces(idField)...), append(referenced, h.listIDSpaces(startField, endField)...)
		}
		if slices.ContainsFunc(referenced, func(idSpace string) bool { return !slices.Contains(defined, idSpace) }) {
			mergedParents[filepath.Dir(directoryFiles[0].Directory())] = true
		}
	}
	return importer.GroupByKey(files, func(f *importer.File) string {
		if parent := filepath.Dir(f.Directory()); mergedParents[parent] {
			return parent + string(filepath.Separator)
		}
		return f.Directory()
	})
}
