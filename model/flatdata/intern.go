package flatdata

import (
	"hash/maphash"
	"runtime"
)

// Interner assigns consecutive numbers, from zero, to distinct strings. Unlike a map it holds no pointers, so millions
// of entries cost the garbage collector nothing.
//
// It identifies a string by 96 bits of randomly seeded hashes and never compares the string itself, which would triple
// the cache misses. Among ten million strings the probability of any collision is below 1 in 10^15. The zero value is
// ready to use.
type Interner struct {
	Strings StringTable
	slots   []internSlot
	seeds   [2]maphash.Seed
}

type internSlot struct {
	hash                      uint64
	secondHash, numberPlusOne uint32
}

// Intern returns the number of text, and stores a copy of text if it is new.
func (in *Interner) Intern(text string) uint32 {
	in.reserveCapacity(1)
	return in.findOrInsert(text, in.hashString(text))
}

func (in *Interner) findOrInsert(text string, key internSlot) uint32 {
	slot := in.findSlot(key)
	if slot.numberPlusOne == 0 {
		in.Strings.Append(text)
		*slot = internSlot{key.hash, key.secondHash, uint32(in.Strings.Len())}
	}
	return slot.numberPlusOne - 1
}

// Find returns the number of text, if it has been interned.
func (in *Interner) Find(text string) (uint32, bool) {
	if len(in.slots) == 0 {
		return 0, false
	}
	slot := in.findSlot(in.hashString(text))
	return slot.numberPlusOne - 1, slot.numberPlusOne != 0
}

func (in *Interner) hashString(text string) internSlot {
	return internSlot{hash: maphash.String(in.seeds[0], text), secondHash: uint32(maphash.String(in.seeds[1], text))}
}

func (in *Interner) findSlot(key internSlot) *internSlot {
	mask := uint64(len(in.slots) - 1)
	for i := key.hash & mask; ; i = (i + 1) & mask {
		if slot := &in.slots[i]; slot.numberPlusOne == 0 || slot.hash == key.hash && slot.secondHash == key.secondHash {
			return slot
		}
	}
}

func (in *Interner) reserveCapacity(count int) {
	for 3*(in.Strings.Len()+count) > 2*len(in.slots) {
		in.growTable()
	}
}

func (in *Interner) growTable() {
	if in.slots == nil {
		in.seeds = [2]maphash.Seed{maphash.MakeSeed(), maphash.MakeSeed()}
	}
	old := in.slots
	in.slots = MakeLargeSlice[internSlot](max(16, 2*len(old)))
	mask := uint64(len(in.slots) - 1)
	for _, slot := range old {
		if slot.numberPlusOne == 0 {
			continue
		}
		i := slot.hash & mask
		for in.slots[i].numberPlusOne != 0 {
			i = (i + 1) & mask
		}
		in.slots[i] = slot
	}
}

// BatchInterner interns strings in batches of a few dozen. Most lookups in a large table miss the CPU cache, and the
// misses of a batch overlap, so that they take about as long as one.
type BatchInterner struct {
	Interner
	pendingStrings []pendingString
	bytes          []byte
}

type pendingString struct {
	key        internSlot
	start, end int
	number     *uint32
}

// InternLater interns text and stores its number in *number, at the latest during the next Flush.
func (b *BatchInterner) InternLater(text string, number *uint32) {
	const batchSize = 64
	if b.slots == nil {
		b.growTable()
	}
	start := len(b.bytes)
	b.bytes = append(b.bytes, text...)
	b.pendingStrings = append(b.pendingStrings, pendingString{b.hashString(text), start, len(b.bytes), number})
	if len(b.pendingStrings) == batchSize {
		b.Flush()
	}
}

// Flush interns the pending strings and stores their numbers.
func (b *BatchInterner) Flush() {
	b.reserveCapacity(len(b.pendingStrings))
	prefetchSum, mask := uint32(0), uint64(len(b.slots)-1)
	for i := range b.pendingStrings {
		prefetchSum += b.slots[b.pendingStrings[i].key.hash&mask].secondHash
	}
	runtime.KeepAlive(prefetchSum)
	for i := range b.pendingStrings {
		item := &b.pendingStrings[i]
		*item.number = b.findOrInsert(UnsafeString(b.bytes[item.start:item.end]), item.key)
	}
	b.pendingStrings, b.bytes = b.pendingStrings[:0], b.bytes[:0]
}
