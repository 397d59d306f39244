package catalog

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"riffle/model/integrity"
)

// InternalErrorMessage is shown to a remote user in place of an internal error.
const InternalErrorMessage = "the server could not do that; its log says why"

// SanitizeError returns err in a form that is safe to show to a remote user: without the server's file paths.
func SanitizeError(err error) error {
	if errors.Is(err, ErrLake) {
		return ErrLake
	}
	_, isPathError := errors.AsType[*fs.PathError](err)
	_, isLinkError := errors.AsType[*os.LinkError](err)
	_, isCorruption := errors.AsType[*integrity.CorruptionError](err)
	if isPathError || isLinkError || isCorruption {
		return errors.New(InternalErrorMessage)
	}
	return err
}

// RedactPaths prepares c for remote users. It clears each source's path, and shortens a source name that is an absolute
// path to its shortest unique suffix.
func (c *Catalog) RedactPaths() {
	c.HasRemoteUsers = true
	sources := c.Graph.Sources
	names := make([]string, len(sources))
	for i, source := range sources {
		names[i] = filepath.ToSlash(source.Name)
	}
	for i, source := range sources {
		source.Path = ""
		if !filepath.IsAbs(source.Name) {
			continue
		}
		for _, start := range slices.Backward(findSlashes(names[i])) {
			source.Name = names[i][start+1:]
			if !slices.ContainsFunc(names, func(other string) bool { return other != names[i] && strings.HasSuffix("/"+other, "/"+source.Name) }) {
				break
			}
		}
	}
}

func findSlashes(path string) (indexes []int) {
	for i := range len(path) {
		if path[i] == '/' {
			indexes = append(indexes, i)
		}
	}
	return indexes
}
