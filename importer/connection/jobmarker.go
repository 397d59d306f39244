package connection

import "strings"

// JobMarkerPrefix starts the line in a table's comment that names the job that writes the table. It is stored in the comment
// so that dropping the table removes it.
const JobMarkerPrefix = "Written by the riffle job "

// CutJobMarker splits a table's comment into the description and the job name, which is empty if there is no marker.
func CutJobMarker(comment string) (description, job string) {
	before, rest, found := strings.Cut(comment, JobMarkerPrefix)
	if !found {
		return comment, ""
	}
	job, after, _ := strings.Cut(rest, "\n")
	if after == "" {
		before = strings.TrimSuffix(before, "\n")
	}
	return before + after, job
}

// SetJobMarker returns comment with its job marker set to job. If job is empty, comment is returned unchanged.
func SetJobMarker(comment, job string) string {
	if job == "" {
		return comment
	}
	comment, _ = CutJobMarker(comment)
	if comment != "" {
		comment += "\n"
	}
	return comment + JobMarkerPrefix + job
}
