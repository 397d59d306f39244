package model

import (
	"encoding/binary"
	"iter"
	"slices"
	"sort"
	"strconv"
	"strings"
	"time"

	"riffle/model/flatdata"
	"riffle/model/parallel"
)

// SourceInfo holds a source's name and provenance.
type SourceInfo struct {
	Name         string    `json:"name"`
	Format       string    `json:"format,omitempty"`
	Path         string    `json:"path,omitempty"`
	SnapshotTime time.Time `json:"taken,omitzero"` // when the data was captured, if the source declares it
	ImportedAt   time.Time `json:"imported,omitzero"`
	// IsEventSource marks a source that accumulates events. Its importer reads its State and returns the complete source each
	// time, so nothing is carried over from the previous import.
	IsEventSource bool `json:"events,omitempty"`
}

// AsOf returns the best known time of the source's data.
func (s SourceInfo) AsOf() time.Time {
	// Ignore a time in the future, or one event from a fast clock would make the source look fresh until then.
	if isInFuture := s.IsEventSource && !s.ImportedAt.IsZero() && s.SnapshotTime.Sub(s.ImportedAt) > time.Hour; isInFuture || s.SnapshotTime.IsZero() {
		return s.ImportedAt
	}
	return s.SnapshotTime
}

// Source holds one source's records. A local ID is an index into its sorted IDs, so its contents do not depend on the
// order in which records were added.
type Source struct {
	SourceInfo
	Rels      []Rel `json:"rels"`
	PageCount int   `json:"pages"`
	// These flags avoid scanning every record for a field that none has.
	HasNoViaJobs bool `json:"no_vias,omitempty"`
	HasNoSameAs  bool `json:"no_same_as,omitempty"`

	IDs     flatdata.StringTable    `json:"-"`
	Edges   flatdata.Rows[EdgeRow]  `json:"-"` // by From; sorted by To, then Rel
	Usage   flatdata.Rows[UsageRow] `json:"-"` // by resource; sorted by Column, User, then newest Day
	Columns flatdata.StringTable    `json:"-"` // the column names of Usage; the first is empty
	State   flatdata.Array[byte]    `json:"-"` // opaque data that is passed to the importer at the next import

	statements flatdata.Rows[recordRef] // by local ID, in priority order
	skips      flatdata.Array[recordRef]
	pages      []flatdata.Array[byte]
}

// EdgeRow is an Edge encoded with its source's local IDs and relation indexes.
type EdgeRow struct {
	record recordRef // zero if the edge has no other fields
	To     uint32
	Rel    uint16
	Op     Op
	_      uint8
}

// UsageRow is a Usage encoded with its source's local IDs and column indexes. The counts of rows with the same key are
// summed.
type UsageRow struct {
	User, Column uint32
	Day          Day
	Count        uint32
}

// Skip describes part of a valid file that an importer did not import.
type Skip struct {
	Location string `json:"where"`          // file:line
	Reason   string `json:"reason"`         // identical for all skips of one category
	Text     string `json:"text,omitempty"` // the skipped text, possibly truncated
}

// recordRef locates a record by its page number, from 1, and its offset in that page.
type recordRef struct{ page, offset uint32 }

func (s *Source) readRecord(ref recordRef) string {
	if ref.page == 0 {
		return ""
	}
	page, start := &s.pages[ref.page-1], ref.offset+4
	return flatdata.UnsafeString(page.Slice(start, start+binary.LittleEndian.Uint32(page.Slice(ref.offset, start))))
}

// VisitSections calls visit with each array of the source.
func (s *Source) VisitSections(visit flatdata.SectionVisitor) {
	s.IDs.VisitSections(visit.WithPrefix("ids"))
	s.statements.VisitSections(visit.WithPrefix("statements"))
	s.Edges.VisitSections(visit.WithPrefix("edges"))
	s.Usage.VisitSections(visit.WithPrefix("usage"))
	s.Columns.VisitSections(visit.WithPrefix("columns"))
	visit("skips", &s.skips)
	visit("state", &s.State)
	if s.pages == nil {
		s.pages = make([]flatdata.Array[byte], s.PageCount)
	}
	for i := range s.pages {
		visit("pages/"+strconv.Itoa(i), &s.pages[i])
	}
}

// ID returns the ID of localID (zero-copy).
func (s *Source) ID(localID uint32) ID { return ID(s.IDs.At(localID)) }

// ReadPriority returns the highest priority among the source's statements about localID.
func (s *Source) ReadPriority(localID uint32) SourcePriority {
	refs := s.statements.Row(localID)
	if len(refs) == 0 {
		return PriorityMention
	}
	d := recordDecoder(s.readRecord(refs[0]))
	return d.readPriority()
}

// DecodeStatements returns copies of the source's statements about localID, in priority order.
func (s *Source) DecodeStatements(localID uint32) []Node {
	refs := s.statements.Row(localID)
	nodes := make([]Node, len(refs))
	for i, ref := range refs {
		nodes[i].ID = ID(strings.Clone(s.IDs.At(localID)))
		d := recordDecoder(strings.Clone(s.readRecord(ref)))
		d.readNode(&nodes[i])
	}
	return nodes
}

// ForEachIdentity decodes into node, for each statement about localID, only the fields used to resolve identity (Priority,
// Part, Name, Location, Aliases and SameAs), and calls visit. The strings are zero-copy.
func (s *Source) ForEachIdentity(localID uint32, node *Node, visit func()) {
	for _, ref := range s.statements.Row(localID) {
		d := recordDecoder(s.readRecord(ref))
		d.readIdentity(node)
		visit()
	}
}

// HasSameStatements reports whether localID in s and otherLocalID in other have identical statements.
func (s *Source) HasSameStatements(localID uint32, other *Source, otherLocalID uint32) bool {
	return slices.EqualFunc(s.statements.Row(localID), other.statements.Row(otherLocalID),
		func(a, b recordRef) bool { return s.readRecord(a) == other.readRecord(b) })
}

// HasSameEdge reports whether row in s and otherRow in other have the same op, job and columns.
func (s *Source) HasSameEdge(row EdgeRow, other *Source, otherRow EdgeRow) bool {
	return row.Op == otherRow.Op && s.readRecord(row.record) == other.readRecord(otherRow.record)
}

// DecodeEdge returns a copy of the edge in row, which starts at local ID from.
func (s *Source) DecodeEdge(from uint32, row EdgeRow) Edge {
	edge := Edge{From: ID(strings.Clone(s.IDs.At(from))), Rel: s.Rels[row.Rel], To: ID(strings.Clone(s.IDs.At(row.To))), Op: row.Op}
	if d := recordDecoder(strings.Clone(s.readRecord(row.record))); d != "" {
		d.readEdge(&edge)
	}
	return edge
}

// ListEdgesBetween returns the rows of every edge between the local IDs from and to.
func (s *Source) ListEdgesBetween(from, to uint32) []EdgeRow {
	rows := s.Edges.Row(from)
	rows = rows[sort.Search(len(rows), func(i int) bool { return rows[i].To >= to }):]
	return rows[:sort.Search(len(rows), func(i int) bool { return rows[i].To > to })]
}

// DecodeUsage returns the usage in row, which belongs to the local ID resource. The strings are zero-copy.
func (s *Source) DecodeUsage(resource uint32, row UsageRow) Usage {
	return Usage{s.ID(row.User), s.ID(resource), s.Columns.At(row.Column), row.Day, uint64(row.Count)}
}

// SkipCount returns the number of skips that the importer recorded.
func (s *Source) SkipCount() int { return s.skips.Len() }

// DecodeSkips iterates over the skips that the importer recorded.
func (s *Source) DecodeSkips() iter.Seq[Skip] {
	return func(yield func(Skip) bool) {
		for _, ref := range s.skips.All() {
			d := recordDecoder(strings.Clone(s.readRecord(ref)))
			if !yield(Skip{d.readString(), d.readString(), d.readString()}) {
				return
			}
		}
	}
}

// HasFeedEdge reports whether the source has a feeds edge between the local IDs from and to.
func (s *Source) HasFeedEdge(from, to uint32) bool {
	return slices.ContainsFunc(s.ListEdgesBetween(from, to), func(row EdgeRow) bool { return s.Rels[row.Rel] == RelFeeds })
}

// CountDistinctNodes returns the number of distinct entities in the source, excluding deleted ones.
func (s *Source) CountDistinctNodes() int { return s.CountNodes(s.FindRepresentatives()) }

// CountNodes is CountDistinctNodes for a caller that already has the result of FindRepresentatives.
func (s *Source) CountNodes(representatives []uint32) int {
	count := 0
	for localID, representative := range representatives {
		// A deleted ID is retained only if it has usage, so the other IDs' records need not be decoded.
		if uint32(localID) == representative && (s.Usage.RowLen(representative) == 0 || s.ReadPriority(representative) != PriorityDeleted) {
			count++
		}
	}
	return count
}

// FindRepresentatives returns, for each local ID, the representative of the set of IDs that the source declares to be the
// same entity.
func (s *Source) FindRepresentatives() []uint32 {
	sets := flatdata.NewDisjointSets(s.IDs.Len())
	for _, pair := range slices.Concat(parallel.MapChunks(len(sets), s.findSameAsPairs)...) {
		sets.Union(pair[1], pair[0])
	}
	return sets.ResolveRoots()
}

// findSameAsPairs returns a pair for each SameAs entry of the local IDs in [start, end).
func (s *Source) findSameAsPairs(start, end uint32) (pairs [][2]uint32) {
	var statement Node
	for localID := start; localID < end && !s.HasNoSameAs; localID++ {
		s.ForEachIdentity(localID, &statement, func() {
			for _, id := range statement.SameAs {
				if other, found := s.IDs.Search(string(id)); found {
					pairs = append(pairs, [2]uint32{localID, other})
				}
			}
		})
	}
	return pairs
}

// MatchIDs returns, for each local ID of from, the local ID in to that has the same ID, or NoNode.
func MatchIDs(from, to *Source) []uint32 {
	matches, next := make([]uint32, from.IDs.Len()), uint32(0)
	for localID := range matches {
		id := from.IDs.At(uint32(localID))
		for int(next) < to.IDs.Len() && to.IDs.At(next) < id {
			next++
		}
		matches[localID] = NoNode
		if int(next) < to.IDs.Len() && to.IDs.At(next) == id {
			matches[localID] = next
		}
	}
	return matches
}

// The formats of the sources that riffle generates. Page views affect only rank. Queries count as usage but give no
// usage coverage, because a table that nobody queried in riffle may still be used elsewhere.
const (
	FormatPageViews    = "page-views"
	FormatQueryHistory = "own-queries"
)

// IsPageViewLog reports whether the source's usage consists only of page views in riffle.
func (s *Source) IsPageViewLog() bool { return s.Format == FormatPageViews }

// IsInternal reports whether riffle itself generates the source at each import, from the queries that users ran, the pages
// that they opened, and the users who appear only in notes.
func (s *Source) IsInternal() bool { return s.IsPageViewLog() || s.Format == FormatQueryHistory }

// The Node.Part values of the dbt statements that list every column of a table. The statement from the manifest itself
// lists only the documented columns.
const (
	PartCatalog = "catalog facts"
	PartQuery   = "query columns" // what the model's SQL selects
)
