package importer

import (
	"archive/zip"
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"path"
	"slices"
	"strings"
	"sync"
)

func (l *archiveListing) listZip(context.Context) error {
	content, size, err := l.archive.openZipContent()
	if err != nil {
		return err
	}
	release, err := content.acquire()
	if err != nil {
		return err
	}
	defer release()
	l.archive.decompressionStats.compressedBytes.Store(max(size, l.archive.decompressionStats.compressedBytes.Load()))
	directory, err := zip.NewReader(content, size)
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) { // members are never extracted to disk
		return newCorruptArchiveError(err)
	}
	entries, err := filterZipEntries(directory.File)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		if entry.Flags&1 != 0 {
			return errors.New("the archive is encrypted; unpack it first")
		}
		// archive/zip never yields more than the declared size, so a decompression bomb is detected before anything is decompressed.
		if err := l.totals.addMember(entry.UncompressedSize64); err != nil {
			return err
		}
		if err := l.archive.addDecompressedBytes(int64(entry.UncompressedSize64)); err != nil {
			return err
		}
		l.addMember(entry.Name, int64(entry.UncompressedSize64), func() (io.ReadCloser, error) { return content.openEntry(entry) })
	}
	return nil
}

// filterZipEntries returns the entries of a zip file that may contain metadata.
func filterZipEntries(entries []*zip.File) ([]*zip.File, error) {
	hasEntry := func(name string) bool {
		return slices.ContainsFunc(entries, func(entry *zip.File) bool { return entry.Name == name })
	}
	switch {
	case hasEntry("xl/workbook.xml"), hasEntry("xl/workbook.bin"), hasEntry("mimetype") && hasEntry("content.xml"):
		return nil, notAnArchiveError(`riffle does not read spreadsheet or office files; save the sheet as "CSV UTF-8"`)
	case hasEntry("[Content_Types].xml"), hasEntry("META-INF/MANIFEST.MF"):
		return nil, notAnArchiveError("this zip file is an office document or a JAR, not an export")
	}
	entries = slices.DeleteFunc(entries, func(entry *zip.File) bool { return !entry.Mode().IsRegular() })
	isTableau := func(entry *zip.File) bool {
		extension := strings.ToLower(path.Ext(entry.Name))
		return extension == ".twb" || extension == ".tds"
	}
	// These directories of a packaged Tableau file contain user data, which must not be imported even if it resembles an export.
	if slices.ContainsFunc(entries, func(entry *zip.File) bool { return isTableau(entry) && path.Dir(entry.Name) == "." }) {
		entries = slices.DeleteFunc(entries, func(entry *zip.File) bool {
			directory, _, isInDirectory := strings.Cut(entry.Name, "/")
			return isInDirectory && !isTableau(entry) && (directory == "Data" || directory == "Image" || directory == "TwbxExternalCache")
		})
	}
	return entries, nil
}

// zipContent is a zip file in memory, or on disk and open only while some member is read.
type zipContent struct {
	io.ReaderAt
	path string // empty if the content is in memory

	mu             sync.Mutex
	referenceCount int
	file           *os.File
}

func (f *File) openZipContent() (*zipContent, int64, error) {
	if f.archive == nil && !f.isStream && f.decompressionStats.maxOffset.Load() == 0 { // on disk, and not compressed again
		return &zipContent{path: f.AbsPath}, f.Size, nil
	}
	data, err := f.ReadAll()
	if fileError, ok := errors.AsType[*Error](err); ok {
		fileError.Line = 0
	}
	return &zipContent{ReaderAt: bytes.NewReader(data)}, int64(len(data)), err
}

func (c *zipContent) acquire() (release func(), err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.referenceCount == 0 && c.path != "" {
		c.file, err = os.Open(c.path)
		if err != nil {
			return nil, err
		}
		c.ReaderAt = c.file
	}
	c.referenceCount++
	return sync.OnceFunc(func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.referenceCount--
		if c.referenceCount == 0 && c.file != nil {
			_ = c.file.Close() // a close error is harmless after reading
		}
	}), nil
}

func (c *zipContent) openEntry(entry *zip.File) (io.ReadCloser, error) {
	release, err := c.acquire()
	if err != nil {
		return nil, err
	}
	member, err := entry.Open()
	if err != nil {
		release()
		return nil, err
	}
	return readCloser{member, func() error { defer release(); return member.Close() }}, nil
}
