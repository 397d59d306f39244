package store

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"riffle/model/flatdata"
	"riffle/model/integrity"
)

var testTime = time.Date(2027, 1, 20, 12, 0, 0, 0, time.UTC)

// sampleContents has a section of each size that Badger stores differently.
type sampleContents struct {
	Label                                    string
	emptySection, smallSection, largeSection flatdata.Array[uint32]
}

func newSampleContents(label string, size int) *sampleContents {
	values := make([]uint32, size)
	for i := range values {
		values[i] = uint32(i * len(label))
	}
	return &sampleContents{Label: label, smallSection: flatdata.NewArray(values[:5]), largeSection: flatdata.NewArray(values)}
}

func (s *sampleContents) VisitSections(visit flatdata.SectionVisitor) {
	visit("empty", &s.emptySection)
	visit("small", &s.smallSection)
	visit("large", &s.largeSection)
}

func (s *sampleContents) isEqual(other *sampleContents) bool {
	return s.Label == other.Label && s.emptySection.Len() == 0 && slices.Equal(s.smallSection.All(), other.smallSection.All()) && slices.Equal(s.largeSection.All(), other.largeSection.All())
}

func mustPublish(t *testing.T, s Store, contents Contents) Generation {
	t.Helper()
	w, err := s.Lock(t.Context(), func() {})
	if err != nil {
		t.Fatal(err)
	}
	defer w.Unlock()
	g, err := w.Publish(t.Context(), contents, testTime, false)
	if err != nil {
		t.Fatal(err)
	}
	return g
}

// storeMatches reads all of the current generation and reports whether it equals expected.
func storeMatches(s Store, expected *sampleContents) (same bool, err error) {
	got := new(sampleContents)
	r, err := s.OpenCurrent(got)
	if err != nil {
		return false, err
	}
	defer r.Close()
	err = integrity.RunGuarded(func() error {
		same = got.isEqual(expected)
		return nil
	})
	return same, err
}

func TestMappedValuesStayValidAcrossLaterPublishes(t *testing.T) {
	s, first, got := Store{t.TempDir()}, newSampleContents("first", 3<<20), new(sampleContents)
	if _, err := s.OpenCurrent(got); !errors.Is(err, ErrEmpty) {
		t.Fatalf("a new store returned %v", err)
	}
	mustPublish(t, s, first)
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	r, err := s.OpenCurrent(got)
	if err != nil {
		t.Fatal(err)
	}
	runtime.ReadMemStats(&after)
	if after.TotalAlloc-before.TotalAlloc > 6<<20 {
		t.Errorf("opening allocated %d bytes, so values are copied", after.TotalAlloc-before.TotalAlloc)
	}
	for range 5 {
		mustPublish(t, s, newSampleContents("later", 100))
	}
	runtime.GC()
	if !got.isEqual(first) || len(s.scanGenerations()) != retainedImportCount+1 {
		t.Errorf("the open generation was pruned or modified: %v", s.scanGenerations())
	}
	if err := r.Close(); err != nil {
		t.Fatal(err)
	}
	mustPublish(t, s, first)
	if len(s.scanGenerations()) != retainedImportCount {
		t.Errorf("kept %v", s.scanGenerations())
	}
}

func TestCorruptionInAnyFileIsDetected(t *testing.T) {
	s, expected, random := Store{t.TempDir()}, newSampleContents("boats", 40000), rand.New(rand.NewPCG(1, 2))
	paths, _ := filepath.Glob(filepath.Join(s.generationPath(mustPublish(t, s, expected)), "*"))
	for _, path := range append(paths, filepath.Join(s.Dir, currentFile)) {
		original, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		versions := [][]byte{nil, {}, original[:len(original)/2], original[:len(original)-2]}
		for i := range 120 { // the start of a file, where its headers are, and then anywhere
			flipped := slices.Clone(original)
			flipped[[]int{i / 2, random.IntN(len(original))}[i%2]%len(original)] ^= 1 << random.IntN(8)
			versions = append(versions, flipped)
		}
		for i, version := range versions {
			err = os.Remove(path)
			if version != nil {
				err = os.WriteFile(path, version, 0o644)
			}
			if err != nil {
				t.Fatal(err)
			}
			same, err := storeMatches(s, expected)
			if _, reported := errors.AsType[*integrity.CorruptionError](err); !same && !reported {
				t.Fatalf("version %d of %s: same %t, error %v", i, path, same, err)
			}
			if err := os.WriteFile(path, original, 0o644); err != nil {
				t.Fatal(err)
			}
		}
	}
	if same, err := storeMatches(s, expected); !same {
		t.Errorf("reading a corrupt store changed it: %v", err)
	}
}

func TestRollBackPublishesNewestValidGeneration(t *testing.T) {
	s, validContents := Store{t.TempDir()}, newSampleContents("good", 1000)
	mustPublish(t, s, validContents)
	corruptGeneration := mustPublish(t, s, newSampleContents("bad", 1000))
	if err := os.Truncate(filepath.Join(s.generationPath(corruptGeneration), "MANIFEST"), 3); err != nil {
		t.Fatal(err)
	}
	if err := (&Writer{Store: s}).RollBack(s.VerifyAll(func() Contents { return new(sampleContents) })); err != nil {
		t.Fatal(err)
	}
	if same, err := storeMatches(s, validContents); !same {
		t.Errorf("the current generation is not the valid one: %v", err)
	}
}

func TestNewerFormatIsRejectedButNotAsCorruption(t *testing.T) {
	s := Store{t.TempDir()}
	dir := s.generationPath(mustPublish(t, s, newSampleContents("x", 10)))
	if err := (generationManifest{Format: FormatVersion + 1}).writeFile(s, dir); err != nil {
		t.Fatal(err)
	}
	_, err := storeMatches(s, nil)
	if _, corrupt := errors.AsType[*integrity.CorruptionError](err); corrupt || !strings.Contains(fmt.Sprint(err), "upgrade riffle") {
		t.Errorf("got %v", err)
	}
}

func TestRetentionKeepsThreeImportsAndOnePerDay(t *testing.T) {
	var all []Generation
	for i, hours := range []int{0, 0, 1, 2, 3, 4, 24, 25, 13 * 24, 15 * 24} {
		all = append(all, Generation{Number: 10 - i, CreatedAt: testTime.Add(-time.Duration(hours) * time.Hour), IsCompaction: i < 2})
	}
	var numbers []int
	for _, g := range selectExpiredGenerations(all, testTime) {
		numbers = append(numbers, g.Number)
	}
	if expected := []int{5, 3, 1}; !slices.Equal(numbers, expected) {
		t.Errorf("expired %v, expected %v", numbers, expected)
	}
}
