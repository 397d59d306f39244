package model

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"riffle/model/flatdata"
	"riffle/model/parallel"
	"riffle/model/redact"
)

// Finalize merges the records of builders into one source. The builders must not be used afterwards.
func Finalize(info SourceInfo, builders ...*Builder) (*Source, error) {
	return finalizeSource(info, builders, (*Source).sumParallelEdges, sumUsageRows)
}

// FinalizeOverlapping is Finalize for a builder that may hold duplicate edges. The weight of a duplicate counts once.
func FinalizeOverlapping(info SourceInfo, b *Builder) (*Source, error) {
	return finalizeSource(info, []*Builder{b}, (*Source).removeDuplicateEdges, keepMaxUsage)
}

// UnionSources merges parts, which may overlap, into one source. Where several report the same usage, it keeps the largest
// count.
func UnionSources(info SourceInfo, parts ...*Source) (*Source, error) {
	builders := make([]*Builder, len(parts))
	for i, part := range parts {
		builders[i] = part.ToBuilder()
	}
	return finalizeSource(info, builders, (*Source).removeDuplicateEdges, keepMaxUsage)
}

func finalizeSource(info SourceInfo, builders []*Builder, mergeEdges func(*Source), mergeUsage func([]UsageRow) []UsageRow) (*Source, error) {
	info.Path = redact.URLs(info.Path)
	s := &Source{SourceInfo: info, HasNoViaJobs: true, HasNoSameAs: true}
	for _, b := range builders {
		s.HasNoViaJobs, s.HasNoSameAs = s.HasNoViaJobs && !b.hasViaJobs, s.HasNoSameAs && !b.hasSameAs
	}
	var ids, rels, columns [][]uint32
	var relNames, columnNames flatdata.StringTable
	s.IDs, ids = mergeInterners(builders, func(b *Builder) *flatdata.Interner {
		b.ids.Flush()
		return &b.ids.Interner
	})
	relNames, rels = mergeInterners(builders, func(b *Builder) *flatdata.Interner { return &b.rels })
	columnNames, columns = mergeInterners(builders, func(b *Builder) *flatdata.Interner { return &b.columns })
	if relNames.Len() > MaxRels {
		return nil, fmt.Errorf("%d different relations; the limit is %d", relNames.Len(), MaxRels)
	}
	for i := range uint32(relNames.Len()) {
		s.Rels = append(s.Rels, Rel(relNames.At(i)))
	}
	s.Columns.Append("")
	for i := range uint32(columnNames.Len()) {
		s.Columns.Append(columnNames.At(i))
	}
	remapRef := s.takePages(builders)

	parallel.Run(func() {
		s.statements = groupEntries(builders, ids, s.IDs.Len(), func(b *Builder) *chunkedList[rowEntry[recordRef]] { return &b.statements }, remapRef)
		s.statements.RewriteRows(s.sortAndDedupeStatements)
		s.Edges = groupEntries(builders, ids, s.IDs.Len(), func(b *Builder) *chunkedList[rowEntry[EdgeRow]] { return &b.edges },
			func(b int, row *EdgeRow) {
				row.To, row.Rel = ids[b][row.To], uint16(rels[b][row.Rel])
				remapRef(b, &row.record)
			})
		mergeEdges(s)
	}, func() {
		s.Usage = groupEntries(builders, ids, s.IDs.Len(), func(b *Builder) *chunkedList[rowEntry[UsageRow]] { return &b.usage },
			func(b int, row *UsageRow) {
				row.User = ids[b][row.User]
				if row.Column > 0 {
					row.Column = columns[b][row.Column-1] + 1
				}
			})
		s.Usage.RewriteRows(mergeUsage)
	})
	return s, nil
}

// mergeInterners merges and sorts the strings in the builders' interners. It returns them, and for each builder a map from
// its numbers to their sorted indexes.
func mergeInterners(builders []*Builder, selectInterner func(*Builder) *flatdata.Interner) (flatdata.StringTable, [][]uint32) {
	lists, numbers := make([]*flatdata.StringTable, len(builders)), make([][]uint32, len(builders))
	tasks := make([]func(), len(builders))
	for i, b := range builders {
		lists[i] = new(flatdata.StringTable)
		tasks[i] = func() {
			*lists[i], numbers[i] = selectInterner(b).Strings.SortStrings()
			*selectInterner(b) = flatdata.Interner{}
		}
	}
	parallel.Run(tasks...)
	merged, newIndexes := flatdata.MergeSorted(lists)
	for b := range numbers {
		for i, sorted := range numbers[b] {
			numbers[b][i] = newIndexes[b][sorted]
		}
	}
	return merged, numbers
}

// takePages moves the builders' record pages and skips into s. It returns a function that converts a builder's
// recordRef into one of s.
func (s *Source) takePages(builders []*Builder) func(builder int, ref *recordRef) {
	firstPage := make([]uint32, len(builders))
	remapRef := func(builder int, ref *recordRef) {
		if ref.page != 0 {
			ref.page += firstPage[builder]
		}
	}
	var skips []recordRef
	for i, b := range builders {
		firstPage[i] = uint32(len(s.pages))
		for _, page := range b.pages {
			s.pages = append(s.pages, flatdata.NewArray(page))
		}
		for _, ref := range b.skips {
			remapRef(i, &ref)
			skips = append(skips, ref)
		}
	}
	s.PageCount, s.skips = len(s.pages), flatdata.NewArray(skips)
	return remapRef
}

// groupEntries groups one list of every builder into rows by ID, after calling remap to renumber each value.
func groupEntries[T any](
	builders []*Builder, ids [][]uint32, idCount int,
	selectList func(*Builder) *chunkedList[rowEntry[T]], remap func(int, *T),
) flatdata.Rows[T] {
	var all chunkedList[rowEntry[T]]
	for i, b := range builders {
		for _, chunk := range *selectList(b) {
			for j := range chunk {
				chunk[j].id = ids[i][chunk[j].id]
				remap(i, &chunk[j].value)
			}
		}
		all, *selectList(b) = append(all, *selectList(b)...), nil
	}
	return flatdata.GroupRows(idCount, func(put func(uint32, T)) {
		for _, chunk := range all {
			for _, item := range chunk {
				put(item.id, item.value)
			}
		}
	})
}

// sortAndDedupeStatements sorts row by encoded content, which begins with the priority and the part, and removes duplicates.
func (s *Source) sortAndDedupeStatements(row []recordRef) []recordRef {
	slices.SortFunc(row, func(a, b recordRef) int { return cmp.Compare(s.readRecord(a), s.readRecord(b)) })
	return slices.CompactFunc(row, func(a, b recordRef) bool { return s.readRecord(a) == s.readRecord(b) })
}

// CompareUsage orders the usage rows of one resource as a source stores them: by column, user, and then descending day.
func CompareUsage(a, b UsageRow) int {
	switch {
	case a.Column != b.Column:
		return cmp.Compare(a.Column, b.Column)
	case a.User != b.User:
		return cmp.Compare(a.User, b.User)
	}
	return cmp.Compare(b.Day, a.Day)
}

// sumUsageRows sums the rows that have the same key. A sum that overflows Count becomes saturated rows followed by a
// remainder.
func sumUsageRows(row []UsageRow) []UsageRow {
	slices.SortFunc(row, CompareUsage)
	kept := row[:1]
	for _, next := range row[1:] {
		if last := &kept[len(kept)-1]; CompareUsage(*last, next) == 0 {
			transferred := min(next.Count, math.MaxUint32-last.Count)
			last.Count, next.Count = last.Count+transferred, next.Count-transferred
			if next.Count == 0 {
				continue
			}
		}
		kept = append(kept, next)
	}
	return kept
}

// keepMaxUsage keeps, for each key, the largest of the sums that sumUsageRows produced in several sources.
func keepMaxUsage(row []UsageRow) []UsageRow {
	slices.SortStableFunc(row, CompareUsage)
	kept, largest, keyStart := row[:0], uint64(0), 0
	for start, end := 0, 0; start < len(row); start = end {
		sum := uint64(row[start].Count)
		for end = start + 1; end < len(row) && row[end-1].Count == math.MaxUint32 && CompareUsage(row[start], row[end]) == 0; end++ {
			sum += uint64(row[end].Count)
		}
		if start == 0 || CompareUsage(kept[keyStart], row[start]) != 0 {
			keyStart = len(kept)
		} else if sum <= largest {
			continue
		}
		kept, largest = append(kept[:keyStart], row[start:end]...), sum
	}
	return kept
}

// AddSkips adds the skips of b to a source that was just finalized, for problems that are detectable only in the
// complete source.
func (s *Source) AddSkips(b *Builder) {
	earlier := s.skips.All()
	s.takePages([]*Builder{b})
	s.skips = flatdata.NewArray(append(earlier, s.skips.All()...))
}
