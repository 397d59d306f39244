package model

import (
	"cmp"
	"hash/fnv"
	"iter"
	"slices"
	"sort"
	"strings"

	"riffle/model/flatdata"
	"riffle/model/parallel"
)

// ResolvedNote is a note whose IDs have been resolved to the nodes of one graph.
type ResolvedNote struct {
	Note
	NoteEndpoints
	IsUndone bool
}

// NoteEndpoints holds the node indexes of a note's Node, RelatedNode and Author. One that is not in the graph is NoNode.
type NoteEndpoints struct{ SubjectIndex, RelatedIndex, AuthorIndex NodeIndex }

// NoteCollection holds a graph's notes in two segments: those compacted into the graph when it was built, and those written
// since.
type NoteCollection struct{ compactedSegment, recentSegment noteSegment }

// noteSegment is a list of notes in time order, with an index.
type noteSegment struct {
	records     flatdata.StringTable
	endpoints   flatdata.Array[NoteEndpoints]
	index       flatdata.Array[noteIndexEntry] // sorted by key
	editedNodes flatdata.Array[uint64]         // a NodeSet of the nodes whose fields a note edits; empty if there are none
}

// noteIndexEntry maps a key to a record. Hashed keys may collide, so callers check the notes that they find.
type noteIndexEntry struct {
	key    uint64
	record uint32
	_      uint32
}

func makeSubjectKey(n NodeIndex) uint64 { return uint64(n) }
func makeRelatedKey(n NodeIndex) uint64 { return uint64(n) | 1<<32 }

func makeTextKey(namespace, text string) uint64 {
	hash := fnv.New64a()
	hash.Write([]byte(namespace + " " + text))
	return hash.Sum64() | 1<<63
}

func (s *noteSegment) visitSections(visit flatdata.SectionVisitor) {
	s.records.VisitSections(visit.WithPrefix("records"))
	visit("ends", &s.endpoints)
	visit("index", &s.index)
	visit("edited", &s.editedNodes)
}

// CompareNotes orders notes by time and then by ID, so that every store orders them identically.
func CompareNotes(a, b Note) int {
	return cmp.Or(a.CreatedAt.Compare(b.CreatedAt), cmp.Compare(a.ID, b.ID))
}

// newNoteSegment indexes notes, which must be sorted and distinct.
func newNoteSegment(g *Graph, notes []Note) noteSegment {
	var segment noteSegment
	var record recordEncoder
	var edited NodeSet
	keyed := make([]flatdata.KeyedIndex, 0, 4*len(notes))
	endpoints := parallel.Map(notes, func(note Note) NoteEndpoints {
		return NoteEndpoints{SubjectIndex: g.FindFirstNode(note.Node, note.NodeIDs), RelatedIndex: g.FindFirstNode(note.RelatedNode, note.RelatedNodeIDs)}
	})
	authors := map[ID]NodeIndex{}
	for i := range notes {
		note := &notes[i]
		if _, seen := authors[note.Author]; !seen {
			authors[note.Author] = g.FindFirstNode(note.Author, nil)
		}
		endpoints[i].AuthorIndex = authors[note.Author]
		record = record[:0]
		record.writeNote(note)
		segment.records.Append(flatdata.UnsafeString(record))

		addKey := func(key uint64) { keyed = append(keyed, flatdata.KeyedIndex{Key: key, Index: uint32(i)}) }
		addKey(makeSubjectKey(endpoints[i].SubjectIndex))
		addKey(makeTextKey("id", note.ID))
		addKey(makeTextKey(string(note.Action), string(note.Author)))
		if note.Action == ActionUndo {
			addKey(makeTextKey("undone", note.Text))
		}
		if note.RelatedNode != "" {
			addKey(makeRelatedKey(endpoints[i].RelatedIndex))
		}
		if note.editsFields() && endpoints[i].SubjectIndex != NoNode {
			if edited == nil {
				edited = NewNodeSet(g.Len())
			}
			edited.Add(endpoints[i].SubjectIndex)
		}
	}
	flatdata.SortByKey(keyed)
	index := make([]noteIndexEntry, len(keyed))
	for i, k := range keyed {
		index[i] = noteIndexEntry{key: k.Key, record: k.Index}
	}
	segment.endpoints, segment.index, segment.editedNodes = flatdata.NewArray(endpoints), flatdata.NewArray(index), flatdata.NewArray(edited)
	return segment
}

// FindFirstNode returns the node of id, or else of the first of fallbackIDs that has one, or NoNode.
func (g *Graph) FindFirstNode(id ID, fallbackIDs []ID) NodeIndex {
	if id == "" {
		return NoNode
	}
	n, found := g.Find(id)
	for i := 0; !found && i < len(fallbackIDs); i++ {
		n, found = g.Find(fallbackIDs[i])
	}
	return n
}

func (s *noteSegment) decodeNote(i uint32) ResolvedNote {
	d := recordDecoder(strings.Clone(s.records.At(i)))
	return ResolvedNote{Note: d.readNote(), NoteEndpoints: s.endpoints.At(i)}
}

func (s *noteSegment) findEntries(key uint64) []noteIndexEntry {
	const typicalEntryCount = 8 // few keys have more entries, which lets the second search cover a short range
	size := s.index.Len()
	start := sort.Search(size, func(i int) bool { return s.index.At(uint32(i)).key >= key })
	if start+typicalEntryCount < size && s.index.At(uint32(start+typicalEntryCount)).key > key {
		size = start + typicalEntryCount
	}
	count := sort.Search(size-start, func(i int) bool { return s.index.At(uint32(start+i)).key > key })
	return s.index.Slice(uint32(start), uint32(start+count))
}

func (s *noteSegment) hasEdits(n NodeIndex) bool {
	return s.editedNodes.Len() > 0 && s.editedNodes.At(n/64)&(1<<(n%64)) != 0
}

// findNotes returns the notes indexed under key that satisfy predicate, oldest first. A nil predicate accepts all.
func (c *NoteCollection) findNotes(key uint64, predicate func(*ResolvedNote) bool) []ResolvedNote {
	var notes []ResolvedNote
	for _, segment := range []*noteSegment{&c.compactedSegment, &c.recentSegment} {
		for _, e := range segment.findEntries(key) {
			if note := segment.decodeNote(e.record); predicate == nil || predicate(&note) {
				notes = append(notes, note)
			}
		}
	}
	return sortNotes(notes)
}

func sortNotes(notes []ResolvedNote) []ResolvedNote {
	slices.SortFunc(notes, func(a, b ResolvedNote) int { return CompareNotes(a.Note, b.Note) })
	return notes
}

// flagUndoneNotes sets IsUndone in notes, which must include every note of their nodes. That suffices because an undo refers
// to the same nodes as the note that it undoes.
func flagUndoneNotes(notes []ResolvedNote) []ResolvedNote {
	undone := map[string]bool{}
	for _, note := range notes {
		if note.Action == ActionUndo {
			undone[note.Text] = true
		}
	}
	for i := range notes {
		notes[i].IsUndone = undone[notes[i].ID]
	}
	return notes
}

// Len returns the number of notes.
func (c *NoteCollection) Len() int {
	return c.compactedSegment.records.Len() + c.recentSegment.records.Len()
}

// CountByNode returns the number of notes that have n as their Node or RelatedNode.
func (c *NoteCollection) CountByNode(n NodeIndex) (count int) {
	for _, segment := range []*noteSegment{&c.compactedSegment, &c.recentSegment} {
		count += len(segment.findEntries(makeSubjectKey(n))) + len(segment.findEntries(makeRelatedKey(n)))
	}
	return count
}

// ListBySubject returns the notes on node n, oldest first. For NoNode it returns those whose node is not in the graph.
func (c *NoteCollection) ListBySubject(n NodeIndex) []ResolvedNote {
	return flagUndoneNotes(c.findNotes(makeSubjectKey(n), nil))
}

// ListByRelatedNode returns the notes whose RelatedNode is n, oldest first.
func (c *NoteCollection) ListByRelatedNode(n NodeIndex) []ResolvedNote {
	return flagUndoneNotes(c.findNotes(makeRelatedKey(n), nil))
}

// ListByAuthor returns the notes with this action by any of authors, oldest first.
func (c *NoteCollection) ListByAuthor(action Action, authors ...ID) []ResolvedNote {
	var notes []ResolvedNote
	for _, author := range authors {
		isMatch := func(n *ResolvedNote) bool { return n.Action == action && n.Author == author }
		notes = append(notes, c.findNotes(makeTextKey(string(action), string(author)), isMatch)...)
	}
	for i := range notes {
		notes[i].IsUndone = c.isUndone(notes[i].ID)
	}
	return sortNotes(notes)
}

// FindLastUndoable returns the newest note by any of authors that can be undone.
func (c *NoteCollection) FindLastUndoable(authors ...ID) (last ResolvedNote, found bool) {
	for _, author := range authors {
		for _, action := range []Action{ActionDescribe, ActionComment, ActionTag, ActionCertify, ActionDeprecate, ActionFavorite, ActionFollow, ActionPin, ActionReorder, ActionSetOwner, ActionLink} {
			for _, segment := range []*noteSegment{&c.compactedSegment, &c.recentSegment} {
				for _, e := range slices.Backward(segment.findEntries(makeTextKey(string(action), string(author)))) {
					if note := segment.decodeNote(e.record); note.Action == action && note.Author == author && !c.isUndone(note.ID) {
						if !found || CompareNotes(note.Note, last.Note) > 0 {
							last, found = note, true
						}
						break
					}
				}
			}
		}
	}
	return last, found
}

func (c *NoteCollection) isUndone(id string) bool {
	return len(c.findNotes(makeTextKey("undone", id), func(n *ResolvedNote) bool { return n.Text == id })) > 0
}

// Get returns the note with this id.
func (c *NoteCollection) Get(id string) (ResolvedNote, bool) {
	notes := c.findNotes(makeTextKey("id", id), func(n *ResolvedNote) bool { return n.ID == id })
	if len(notes) == 0 {
		return ResolvedNote{}, false
	}
	notes[0].IsUndone = c.isUndone(id)
	return notes[0], true
}

// NewestFirst iterates over every note, newest first.
func (c *NoteCollection) NewestFirst() iter.Seq[ResolvedNote] {
	return func(yield func(ResolvedNote) bool) {
		compactedCount, recentCount := uint32(c.compactedSegment.records.Len()), uint32(c.recentSegment.records.Len())
		for compactedCount+recentCount > 0 {
			var note ResolvedNote
			if recentCount == 0 || compactedCount > 0 &&
				CompareNotes(c.compactedSegment.decodeNote(compactedCount-1).Note, c.recentSegment.decodeNote(recentCount-1).Note) > 0 {
				compactedCount--
				note = c.compactedSegment.decodeNote(compactedCount)
			} else {
				recentCount--
				note = c.recentSegment.decodeNote(recentCount)
			}
			note.IsUndone = c.isUndone(note.ID)
			if !yield(note) {
				return
			}
		}
	}
}

// All returns every note, oldest first.
func (c *NoteCollection) All() []Note {
	notes := make([]Note, 0, c.Len())
	for _, segment := range []*noteSegment{&c.compactedSegment, &c.recentSegment} {
		for i := range uint32(segment.records.Len()) {
			notes = append(notes, segment.decodeNote(i).Note)
		}
	}
	slices.SortFunc(notes, CompareNotes)
	return notes
}

// ListComments returns the texts of the comments on n that have not been undone.
func (c *NoteCollection) ListComments(n NodeIndex) []string {
	var texts []string
	for _, note := range c.ListBySubject(n) {
		if note.Action == ActionComment && !note.IsUndone {
			texts = append(texts, note.Text)
		}
	}
	return texts
}

// ListRecentSubjects returns, sorted, the nodes that have notes written since the graph was built.
func (c *NoteCollection) ListRecentSubjects() []NodeIndex {
	var nodes []NodeIndex
	for _, endpoints := range c.recentSegment.endpoints.All() {
		if endpoints.SubjectIndex != NoNode {
			nodes = append(nodes, endpoints.SubjectIndex)
		}
	}
	slices.Sort(nodes)
	return slices.Compact(nodes)
}

// HasEdits reports whether any note changes the descriptions or tags of n.
func (c *NoteCollection) HasEdits(n NodeIndex) bool {
	return c.compactedSegment.hasEdits(n) || c.recentSegment.hasEdits(n)
}
