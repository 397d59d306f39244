package model

import (
	"cmp"
	"encoding/binary"
	"math"
	"strings"

	"riffle/model/flatdata"
	"riffle/model/redact"
)

// Builder collects the records of one source, in any order. It copies each record and redacts its secrets, so the
// caller may reuse its buffers. An ID that appears only in edges or usage becomes a placeholder node.
//
// The zero value is ready to use. A Builder is not safe for concurrent use: give each goroutine its own, and pass them
// all to Finalize.
type Builder struct {
	ids           flatdata.BatchInterner
	rels, columns flatdata.Interner

	statements    chunkedList[rowEntry[recordRef]]
	edges         chunkedList[rowEntry[EdgeRow]]
	usage         chunkedList[rowEntry[UsageRow]]
	skips         []recordRef
	pages         [][]byte
	scratchBuffer recordEncoder

	hasViaJobs, hasSameAs bool
}

// rowEntry is a value together with the interned ID of the row that it belongs to.
type rowEntry[T any] struct {
	id    uint32
	value T
}

// chunkedList is an append-only list whose elements never move, so pointers to them stay valid.
type chunkedList[T any] [][]T

func (c *chunkedList[T]) add(item T) *T {
	last := len(*c) - 1
	if last < 0 || len((*c)[last]) == cap((*c)[last]) {
		last++
		*c = append(*c, flatdata.MakeLargeSlice[T](64 << min(last, 12))[:0])
	}
	chunk := &(*c)[last]
	*chunk = append(*chunk, item)
	return &(*chunk)[len(*chunk)-1]
}

// AddNode adds one statement about a node.
func (b *Builder) AddNode(n *Node) {
	for _, id := range n.SameAs {
		b.hasSameAs = true
		b.internID(id, new(uint32))
	}
	b.scratchBuffer = b.scratchBuffer[:0]
	b.scratchBuffer.writeNode(n)
	b.internID(n.ID, &b.statements.add(rowEntry[recordRef]{value: b.storeScratch()}).id)
}

// AddEdge adds an edge. Adding the same edge again only adds to its weight, if it has one.
func (b *Builder) AddEdge(e *Edge) {
	row := EdgeRow{Rel: b.internRel(e.Rel)}
	if e.Via != "" || len(e.Columns)+len(e.IndirectColumns) > 0 || e.HasCompleteColumns || e.IsUndeclared || e.Weight != 0 {
		if e.Via != "" {
			b.hasViaJobs = true
			b.internID(e.Via, new(uint32))
		}
		b.scratchBuffer = b.scratchBuffer[:0]
		b.scratchBuffer.writeEdge(e)
		row.record = b.storeScratch()
	}
	// Each row holds a single op, like an edge in a snapshot file.
	for ops := cmp.Or(e.Op, OpUnspecified); ops != 0; ops &= ops - 1 {
		row.Op = ops & -ops &^ OpUnspecified
		added := b.edges.add(rowEntry[EdgeRow]{value: row})
		b.internID(e.From, &added.id)
		b.internID(e.To, &added.value.To)
	}
}

// AddLink adds an edge that has only its endpoints and relation.
func (b *Builder) AddLink(from ID, rel Rel, to ID) { b.AddEdge(&Edge{From: from, Rel: rel, To: to}) }

// AddUsage adds u.Count, capped at MaxUsageCount, to the count for u's user, resource and day.
func (b *Builder) AddUsage(u Usage) {
	if u.User == "" {
		u.User = AnonymousUser
	}
	row := UsageRow{Day: u.Day}
	if u.Column != "" {
		row.Column = b.columns.Intern(u.Column) + 1
	}
	// A count of zero is stored too, because it shows that the source covers that day.
	for remaining, isFirst := min(u.Count, MaxUsageCount), true; remaining > 0 || isFirst; remaining, isFirst = remaining-uint64(row.Count), false {
		row.Count = uint32(min(remaining, math.MaxUint32))
		added := b.usage.add(rowEntry[UsageRow]{value: row})
		b.internID(u.Resource, &added.id)
		b.internID(u.User, &added.value.User)
	}
}

// AddSkip records input that the importer skipped. It redacts skip and truncates its Text.
func (b *Builder) AddSkip(skip Skip) {
	const maxTextBytes = 400
	text := redact.Text(skip.Text)
	if len(text) > maxTextBytes {
		text = strings.ToValidUTF8(text[:maxTextBytes-len("…")], "") + "…"
	}
	b.scratchBuffer = b.scratchBuffer[:0]
	b.scratchBuffer.writeString(redact.URLs(skip.Location))
	b.scratchBuffer.writeString(redact.Text(skip.Reason))
	b.scratchBuffer.writeString(text)
	b.skips = append(b.skips, b.storeScratch())
}

func (b *Builder) internID(id ID, number *uint32) {
	b.ids.InternLater(redact.URLs(string(id)), number)
}

// MaxRels is the maximum number of distinct relations in a source. Finalize rejects more.
const MaxRels = math.MaxUint16

func (b *Builder) internRel(rel Rel) uint16 { return uint16(b.rels.Intern(string(rel))) }

// storeScratch copies the record in b.scratch to a page and returns its location. Each new page is larger, up to 16 MB,
// and pages never move.
func (b *Builder) storeScratch() recordRef {
	recordSize, last := 4+len(b.scratchBuffer), len(b.pages)-1
	if last < 0 || len(b.pages[last])+recordSize > cap(b.pages[last]) {
		last++
		b.pages = append(b.pages, flatdata.MakeLargeSlice[byte](max(recordSize, 16<<10<<min(2*last, 10)))[:0])
	}
	ref := recordRef{uint32(last + 1), uint32(len(b.pages[last]))}
	b.pages[last] = append(binary.LittleEndian.AppendUint32(b.pages[last], uint32(len(b.scratchBuffer))), b.scratchBuffer...)
	return ref
}

// ToBuilder returns a Builder that holds all of the source's records, so that more can be added. It shares the source's
// memory, so the source's store must stay open.
func (s *Source) ToBuilder() *Builder {
	b := &Builder{skips: s.skips.All(), hasViaJobs: !s.HasNoViaJobs, hasSameAs: !s.HasNoSameAs}
	for _, rel := range s.Rels {
		b.internRel(rel)
	}
	for i := 1; i < s.Columns.Len(); i++ {
		b.columns.Intern(s.Columns.At(uint32(i)))
	}
	for i := range s.pages {
		b.pages = append(b.pages, s.pages[i].All()) // has no spare capacity, so storeScratch never writes to it
	}
	for id := range uint32(s.IDs.Len()) {
		b.ids.Intern(s.IDs.At(id))
		appendRowEntries(&b.statements, id, s.statements.Row(id))
		appendRowEntries(&b.edges, id, s.Edges.Row(id))
		appendRowEntries(&b.usage, id, s.Usage.Row(id))
	}
	return b
}

func appendRowEntries[T any](list *chunkedList[rowEntry[T]], id uint32, row []T) {
	for _, value := range row {
		list.add(rowEntry[T]{id, value})
	}
}

// RecordSink receives records as an importer reads them. A record is valid only during the call, and is not yet redacted.
// Builder implements it.
type RecordSink interface {
	AddNode(*Node)
	AddEdge(*Edge)
	AddUsage(Usage)
	AddSkip(Skip)
}
