package store

import (
	"bytes"
	"encoding/json"
	"fmt"
	"hash/crc32"
	"os"
	"path/filepath"
	"strconv"

	"riffle/model/integrity"
)

const (
	manifestFile   = "SEAL"
	valueLogSuffix = ".vlog"
)

// generationManifest lists a generation's files with their sizes and checksums. It is verified before Badger opens them, because
// Badger deletes tables when its own MANIFEST file is truncated, even in read-only mode.
type generationManifest struct {
	Format           int             `json:"format"`
	Files            []manifestEntry `json:"files"`
	ContentsChecksum uint32          `json:"contents"` // the checksum of the table of contents
}

type manifestEntry struct {
	Name     string `json:"name"`
	Size     int64  `json:"size"`
	Checksum uint32 `json:"sum,omitempty"` // omitted for a value log, whose blocks are verified on use
}

func describeFile(dir, name string) (manifestEntry, error) {
	path := filepath.Join(dir, name)
	if filepath.Ext(name) != valueLogSuffix {
		data, err := os.ReadFile(path)
		return manifestEntry{name, int64(len(data)), crc32.ChecksumIEEE(data)}, err
	}
	info, err := os.Stat(path)
	if err != nil {
		return manifestEntry{}, err
	}
	return manifestEntry{Name: name, Size: info.Size()}, nil
}

// finalizeGeneration syncs the files of the closed database in dir, gives them the directory's permissions, and writes their
// manifest.
func (s Store) finalizeGeneration(dir string, contentsChecksum uint32) error {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return err
	}
	dirInfo, err := os.Stat(dir)
	if err != nil {
		return err
	}
	manifest := generationManifest{Format: FormatVersion, ContentsChecksum: contentsChecksum}
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		if entry.Name() == "DISCARD" { // a 1 MB Badger file that only writers use
			if err := os.Remove(path); err != nil {
				return err
			}
			continue
		}
		if err := os.Chmod(path, dirInfo.Mode().Perm()&0o666); err != nil {
			return err
		}
		if err := syncPath(path, os.O_RDWR); err != nil {
			return err
		}
		file, err := describeFile(dir, entry.Name())
		if err != nil {
			return err
		}
		manifest.Files = append(manifest.Files, file)
	}
	return manifest.writeFile(s, dir)
}

func (m generationManifest) writeFile(s Store, dir string) error {
	line, err := json.Marshal(m)
	if err != nil {
		return err
	}
	return s.writeDurably(filepath.Join(dir, manifestFile), fmt.Appendf(line, "\n%d\n", crc32.ChecksumIEEE(line)))
}

// verifyManifest returns the manifest of the generation in dir, or an error if the files do not match it.
func verifyManifest(dir string) (generationManifest, error) {
	var manifest generationManifest
	newError := func(name string, err error) error {
		if os.IsPermission(err) {
			return fmt.Errorf("cannot read the store: %w", err)
		}
		return &integrity.CorruptionError{Section: filepath.Join(dir, name)}
	}
	text, err := os.ReadFile(filepath.Join(dir, manifestFile))
	line, checksum, _ := bytes.Cut(text, []byte{'\n'})
	if err != nil || string(checksum) != strconv.FormatUint(uint64(crc32.ChecksumIEEE(line)), 10)+"\n" || json.Unmarshal(line, &manifest) != nil {
		return manifest, newError(manifestFile, err)
	}
	if manifest.Format != FormatVersion {
		return manifest, fmt.Errorf("%s is in store format %d, and this riffle reads format %d; upgrade riffle", dir, manifest.Format, FormatVersion)
	}
	for _, expected := range manifest.Files {
		if got, err := describeFile(dir, expected.Name); err != nil || got != expected {
			return manifest, newError(expected.Name, err)
		}
	}
	return manifest, nil
}
