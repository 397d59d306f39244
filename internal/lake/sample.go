package lake

import (
	"bytes"
	"cmp"
	"context"
	"math/rand/v2"
	"slices"
	"sort"

	"github.com/cespare/xxhash/v2"

	"riffle/model"
)

// SampleCriteria select the nodes that may be sampled. An unset field matches all nodes. The functions are called
// concurrently.
type SampleCriteria struct {
	Kinds         []model.Kind
	MatchDegrees  func(in, out int64) bool
	MatchMetadata func(*model.Node) bool // the most expensive, so evaluated last
}

// DefaultScanLimit is the default maximum number of nodes that sampling examines.
const DefaultScanLimit = 20_000_000

// SampleOptions holds the size, seed and scan limit of a sample.
type SampleOptions struct {
	Count     int
	Seed      uint64
	ScanLimit int64 // the maximum number of nodes to examine; DefaultScanLimit if zero
}

// SampleResult is the result of sampling nodes.
type SampleResult struct {
	Nodes         []*Node // in random order
	ExaminedCount int64   // if all nodes were examined, the count of matches is exact
	MatchedCount  int64   // examined nodes that met the criteria
	IsTruncated   bool    // the scan limit was reached before Count nodes were found, so more may exist
}

// SampleNodes selects random nodes without replacement. The same options on the same build select the same nodes.
//
// The nodes table is stored shuffled, so any range of its rows is a uniform sample. The seed determines where the
// scan starts, and which matches are selected.
func (l *Lake) SampleNodes(ctx context.Context, criteria SampleCriteria, options SampleOptions) (SampleResult, error) {
	const (
		minScanRows, maxScanRows = 1 << 14, 1 << 20
		// Stopping after a number of matches biases the sample towards the first ones, unless that number is far above the
		// sample size.
		oversamplingFactor, minMatches = 4, 256
	)
	if options.Count <= 0 || l.Manifest.NodeCount == 0 || len(criteria.Kinds) > 0 && !slices.ContainsFunc(criteria.Kinds, func(k model.Kind) bool { return l.Manifest.KindCounts[k] > 0 }) {
		return SampleResult{}, nil
	}
	var sample SampleResult
	var selected []sampleCandidate
	start, scanLimit := rand.New(rand.NewPCG(options.Seed, 0)).Int64N(l.Manifest.NodeCount), min(cmp.Or(options.ScanLimit, DefaultScanLimit), l.Manifest.NodeCount)
	for sample.ExaminedCount < scanLimit && (sample.MatchedCount < minMatches || sample.MatchedCount/oversamplingFactor < int64(options.Count)) {
		from := (start + sample.ExaminedCount) % l.Manifest.NodeCount
		size := min(max(minScanRows, sample.ExaminedCount), maxScanRows, scanLimit-sample.ExaminedCount, l.Manifest.NodeCount-from)
		ranges, err := l.splitNodeRange(ctx, from, from+size)
		if err == nil {
			err = runParallel(ctx, len(ranges), func(ctx context.Context, i int) error { return l.scanSampleRange(ctx, &ranges[i], &criteria, options) })
		}
		if err != nil {
			return SampleResult{}, err
		}
		for _, part := range ranges {
			selected, sample.MatchedCount = append(selected, part.candidates...), sample.MatchedCount+part.matchedCount
		}
		selected, sample.ExaminedCount = selectSmallestKeys(selected, options.Count), sample.ExaminedCount+size
	}
	for _, candidate := range selected {
		sample.Nodes = append(sample.Nodes, candidate.node)
	}
	sample.IsTruncated = len(selected) < options.Count && sample.ExaminedCount < l.Manifest.NodeCount
	return sample, nil
}

// sampleCandidate is a matching node with its sample key, a seeded hash of its ID. The smallest keys form the sample.
type sampleCandidate struct {
	sampleKey uint64
	row       int
	node      *Node
}

func selectSmallestKeys(candidates []sampleCandidate, count int) []sampleCandidate {
	slices.SortStableFunc(candidates, func(a, b sampleCandidate) int { return cmp.Compare(a.sampleKey, b.sampleKey) })
	return slices.Clone(candidates[:min(count, len(candidates))])
}

// sampleRange is a range of rows in one row group, and the matches found in it.
type sampleRange struct {
	groupRef
	index            *fileIndex
	firstRow, endRow int
	matchedCount     int64
	candidates       []sampleCandidate
}

// splitNodeRange splits the rows [from, to) of the nodes table by row group.
func (l *Lake) splitNodeRange(ctx context.Context, from, to int64) (ranges []sampleRange, err error) {
	for i, rows := range l.Manifest.NodeFileRowCounts {
		if from < rows && to > 0 {
			fileNumber := l.Manifest.PartitionCount + i
			index, err := l.loadIndex(ctx, fileNumber)
			if err != nil {
				return nil, err
			}
			groups := index.groups
			for n := sort.Search(len(groups), func(n int) bool { return groups[n].firstRow+groups[n].rowCount > from }); n < len(groups) && groups[n].firstRow < to; n++ {
				ranges = append(ranges, sampleRange{groupRef: groupRef{fileNumber, n}, index: index,
					firstRow: int(max(from-groups[n].firstRow, 0)), endRow: int(min(to-groups[n].firstRow, groups[n].rowCount))})
			}
		}
		from, to = from-rows, to-rows
	}
	return ranges, nil
}

func (l *Lake) scanSampleRange(ctx context.Context, part *sampleRange, criteria *SampleCriteria, options SampleOptions) error {
	data, err := l.fetchGroups(ctx, part.fileNumber, part.index, []int{part.groupIndex})
	if err != nil {
		return err
	}
	err = readGroup(&part.index.groups[part.groupIndex], data[0], func(r *groupReader) {
		var digest xxhash.Digest
		for row := part.firstRow; row < part.endRow && r.err == nil; row++ {
			if criteria.matchesRow(r, row) {
				digest.ResetWithSeed(^options.Seed)
				_, _ = digest.Write(r.readBytes(nodeColumn, row)) // it cannot fail
				part.candidates = append(part.candidates, sampleCandidate{sampleKey: digest.Sum64(), row: row})
			}
		}
		part.matchedCount, part.candidates = int64(len(part.candidates)), selectSmallestKeys(part.candidates, options.Count)
		slices.SortFunc(part.candidates, func(a, b sampleCandidate) int { return a.row - b.row })
		for i := range part.candidates {
			part.candidates[i].node = r.readNode(part.candidates[i].row)
		}
	})
	if err != nil {
		return l.wrapFileError(part.index.name, err)
	}
	return nil
}

func (c *SampleCriteria) matchesRow(r *groupReader, row int) bool {
	if len(c.Kinds) > 0 {
		kind, _, _ := bytes.Cut(r.readBytes(nodeColumn, row), []byte(":"))
		if !slices.ContainsFunc(c.Kinds, func(k model.Kind) bool { return string(k) == string(kind) }) {
			return false
		}
	}
	return (c.MatchDegrees == nil || c.MatchDegrees(r.readInt(inDegreeColumn, row), r.readInt(outDegreeColumn, row))) &&
		(c.MatchMetadata == nil || c.MatchMetadata(&r.readNode(row).Node))
}
