package importer

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// Archive returns the archive that the file is a member of, or nil.
func (f *File) Archive() *File { return f.archive }

func (f *File) isZip() bool {
	return bytes.HasPrefix(f.head, []byte("PK\x03\x04")) || bytes.HasPrefix(f.head, []byte("PK\x05\x06"))
}

func (f *File) isTar() bool {
	const magicOffset = 257
	return len(f.head) > magicOffset && (bytes.HasPrefix(f.head[magicOffset:], []byte("ustar\x00")) || bytes.HasPrefix(f.head[magicOffset:], []byte("ustar  \x00")))
}

// archiveListing collects an archive's members.
type archiveListing struct {
	archive *File
	totals  *archiveTotals
	members []*File
}

func (l *archiveListing) addMember(name string, size int64, open func() (io.ReadCloser, error)) {
	name = filepath.FromSlash(path.Clean("/" + strings.ReplaceAll(name, `\`, "/")))
	member := &File{AbsPath: l.archive.AbsPath + name, RootPath: l.archive.RootPath, Size: size, openRaw: open, archive: l.archive}
	if strings.HasSuffix(l.archive.AbsPath, l.archive.Path) { // the usual case, in which both paths can share one string
		member.Path = member.AbsPath[len(l.archive.AbsPath)-len(l.archive.Path):]
	} else {
		member.Path = l.archive.Path + name
	}
	l.members = append(l.members, member)
}

// sortMembers returns the members sorted by path. Of two with the same path the later one wins, as it does on extraction.
func (l *archiveListing) sortMembers() []*File {
	slices.Reverse(l.members)
	slices.SortStableFunc(l.members, func(a, b *File) int { return strings.Compare(a.Path, b.Path) })
	return slices.CompactFunc(l.members, func(a, b *File) bool { return a.Path == b.Path })
}

// notAnArchiveError reports that a zip file is an office document or a JAR, not an archive of exports.
type notAnArchiveError string

func (e notAnArchiveError) Error() string { return string(e) }

// addArchive adds the members of archive like the files of a directory, except that an error in any member fails the entire
// archive. It reports whether it recorded a file or a failure.
func (f *fileFinder) addArchive(ctx context.Context, archive *File) bool {
	nested := &fileFinder{formats: f.formats, filesByFormat: make([][]*File, len(f.formats))}
	err := nested.addMembers(ctx, archive, new(archiveTotals), 1)
	found := slices.ContainsFunc(nested.filesByFormat, func(files []*File) bool { return len(files) > 0 })
	switch _, isDocument := errors.AsType[notAnArchiveError](err); {
	case ctx.Err() != nil:
		return false
	case err != nil && (!isDocument || archive.IsExplicit()):
		return f.addFailure(err)
	case !found && archive.IsExplicit():
		return f.addFailure(archive.Errorf(0, "nothing to import in this archive; %s", f.describeFormats()))
	case !found:
		f.SkippedPaths = append(f.SkippedPaths, archive.Path)
		return false
	}
	for i, files := range nested.filesByFormat {
		f.filesByFormat[i] = append(f.filesByFormat[i], files...)
	}
	f.SkippedPaths = append(f.SkippedPaths, nested.SkippedPaths...)
	f.unrecognizedFiles = append(f.unrecognizedFiles, nested.unrecognizedFiles...)
	return true
}

func (f *fileFinder) addMembers(ctx context.Context, archive *File, totals *archiveTotals, depth int) error {
	if depth > MaxArchiveDepth {
		return archive.Errorf(0, "archives are nested deeper than the limit of %d", MaxArchiveDepth)
	}
	l := &archiveListing{archive: archive, totals: totals}
	list := l.listTar
	if archive.isZip() {
		list = l.listZip
	}
	if err := list(ctx); err != nil {
		return archive.WrapReadError(0, err)
	}
	ignored := map[string]bool{archive.Path: false}
	for _, member := range l.sortMembers() {
		if f.isIgnoredMember(member.Path, ignored) {
			continue
		}
		if err := errors.Join(ctx.Err(), member.ReadHead()); err != nil {
			return err
		}
		if !member.isZip() && !member.isTar() {
			f.assignFormat(member)
			continue
		}
		err := f.addMembers(ctx, member, totals, depth+1)
		if _, isDocument := errors.AsType[notAnArchiveError](err); isDocument {
			f.SkippedPaths = append(f.SkippedPaths, member.Path)
		} else if err != nil {
			return err
		}
	}
	return nil
}

// isIgnoredMember reports whether path or any directory above it is ignored. ignoredDirectories caches the result for each
// directory, and must initially contain the archive's own path.
func (f *fileFinder) isIgnoredMember(path string, ignoredDirectories map[string]bool) bool {
	directory := path[:strings.LastIndexByte(path, filepath.Separator)]
	ignored, isCached := ignoredDirectories[directory]
	if !isCached {
		ignored = f.isIgnoredMember(directory, ignoredDirectories)
		ignoredDirectories[directory] = ignored
	}
	return ignored || f.isIgnoredName(path)
}

func newCorruptArchiveError(err error) error {
	return fmt.Errorf("the archive is cut off or corrupt (%s)", err.Error()) // not wrapped, or WrapReadError would replace the message
}
