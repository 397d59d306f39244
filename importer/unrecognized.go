package importer

import (
	"bytes"
	"path/filepath"
	"slices"
	"strings"
)

// unrecognizedFile is a file that no format recognizes by its content.
type unrecognizedFile struct {
	file *File
	err  error // reported only if the user specified the file
	hint string
}

// suggestFix returns a hint on how to make an unrecognized file importable, or "" if its content and name suggest none.
func suggestFix(file *File) string {
	switch {
	case bytes.HasPrefix(file.head, []byte("SQLite format 3\x00")):
		return "this is a SQLite database; read it with `riffle scan`"
	case bytes.HasPrefix(file.head, []byte("PAR1")):
		return "this is a Parquet file; read it with `riffle scan`"
	case bytes.IndexByte(file.head, 0) < 0 && (strings.HasSuffix(file.Name(), ".csv") || strings.HasSuffix(file.Name(), ".tsv")):
		return "the header is missing or lacks a column; headers are like source,target or name,email,team or user,resource,date,count " +
			"or user,time,query. Files for neo4j-admin need id:ID or :START_ID,:END_ID, in their first line or in NAME_header.csv beside them"
	case !file.IsExplicit() || bytes.IndexByte(file.head, 0) >= 0: // no hint: a directory may contain any unrelated file
	case bytes.HasPrefix(file.head, []byte("```")):
		return "it starts with a Markdown code fence; remove the lines of ```"
	case bytes.Count(file.head, []byte("\r")) > 1 && bytes.IndexByte(file.head, '\n') < 0:
		return "its lines end in a lone carriage return; save it with LF or CRLF"
	case strings.Contains(filepath.Ext(file.Name()), "json") && (bytes.HasPrefix(file.head, []byte("#")) || bytes.HasPrefix(file.head, []byte("/"))):
		return "it starts with a comment, and JSON has none"
	}
	return ""
}

// buildHint returns the first hint among the unrecognized files, or else the list of supported formats.
func (f *fileFinder) buildHint(unrecognized []unrecognizedFile) string {
	for _, s := range unrecognized {
		if s.hint != "" {
			return s.file.Path + ": " + s.hint
		}
	}
	return f.describeFormats()
}

// assignCompanions assigns each unrecognized file to the first format whose companion matcher accepts it, and records the
// errors of the others.
func (f *fileFinder) assignCompanions() {
	assigned := map[string]bool{}
	for i, format := range f.formats {
		if format.NewCompanionMatcher == nil || len(f.filesByFormat[i]) == 0 {
			continue
		}
		isCompanion := format.NewCompanionMatcher(f.filesByFormat[i])
		for _, s := range f.unrecognizedFiles {
			if !assigned[s.file.Path] && isCompanion(s.file) {
				f.filesByFormat[i], assigned[s.file.Path] = append(f.filesByFormat[i], s.file), true
			}
		}
	}
	f.SkippedPaths = slices.DeleteFunc(f.SkippedPaths, func(path string) bool { return assigned[path] })
	for _, s := range f.unrecognizedFiles {
		if s.err != nil && !assigned[s.file.Path] {
			f.addFailure(s.err)
		}
	}
}
