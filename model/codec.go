package model

import (
	"encoding/binary"
	"encoding/json"
	"math"
	"slices"
	"time"

	"riffle/model/integrity"
	"riffle/model/redact"
)

// A stored record is its fields in a fixed order: numbers as varints, and strings and lists after their length.
// docs/internals/store.md lists the order.

// recordEncoder is a buffer to which record fields are appended.
type recordEncoder []byte

func (e *recordEncoder) writeUvarint(n uint64) { *e = binary.AppendUvarint(*e, n) }

func (e *recordEncoder) writeString(s string) {
	e.writeUvarint(uint64(len(s)))
	*e = append(*e, s...)
}

func (e *recordEncoder) writeBool(value bool) {
	if value {
		e.writeUvarint(1)
	} else {
		e.writeUvarint(0)
	}
}

func (e *recordEncoder) writeTime(t time.Time) {
	if t.IsZero() {
		e.writeUvarint(0)
	} else {
		e.writeUvarint(uint64(t.UnixMicro())) // negative before 1970: the conversion wraps, and readTime reverses it
	}
}

func writeStrings[T ~string](e *recordEncoder, list []T) {
	e.writeUvarint(uint64(len(list)))
	for _, s := range list {
		e.writeString(string(s))
	}
}

// writeNode omits the ID, which the source stores separately. Every field that could hold a secret is redacted here, so that
// no importer has to do it.
func (e *recordEncoder) writeNode(n *Node) {
	e.writeUvarint(uint64(n.Priority - PriorityNote))
	e.writeString(n.Part)
	e.writeString(redact.URLs(n.Name))
	e.writeString(string(n.Location.Platform))
	e.writeString(redact.Host(n.Location.Host))
	e.writeString(n.Location.Env)
	for _, ids := range [][]string{n.Aliases, convertIDsToStrings(n.SameAs)} {
		e.writeUvarint(uint64(len(ids)))
		for _, id := range ids {
			e.writeString(redact.URLs(id))
		}
	}
	e.writeString(redact.URLs(n.Description))
	e.writeTime(n.CreatedAt)
	e.writeTime(n.UpdatedAt)
	writeStrings(e, n.Tags)
	e.writeUvarint(uint64(len(n.Props)))
	for _, p := range n.Props {
		p = redactProp(p)
		e.writeString(p.Key)
		e.writeString(p.Value)
		e.writeBool(p.IsLiteral)
	}
	e.writeString(encodeDetails(n.Details))
	e.writeUvarint(uint64(len(n.Columns)))
	for i := range n.Columns {
		c := &n.Columns[i]
		e.writeString(c.Name)
		e.writeString(c.Type)
		e.writeString(redact.URLs(c.Description))
		writeStrings(e, c.Tags)
	}
}

func convertIDsToStrings(ids []ID) []string {
	var texts []string
	for _, id := range ids {
		texts = append(texts, string(id))
	}
	return texts
}

func encodeDetails(details *Details) string {
	if details == nil {
		return ""
	}
	d := redactDetails(*details)
	slices.SortStableFunc(d.Runs, func(a, b Run) int { return b.LatestTime().Compare(a.LatestTime()) })
	d.Series = slices.DeleteFunc(slices.Clone(d.Series), func(p MetricPoint) bool { return p.Value-p.Value != 0 })
	slices.SortStableFunc(d.Series, func(a, b MetricPoint) int { return int(a.Day - b.Day) })
	text, err := json.Marshal(d)
	if err != nil { // only a time after the year 9999 fails to marshal
		text, _ = json.Marshal(Details{UnresolvedReasons: []string{"its tests and runs were unreadable: " + err.Error()}})
	}
	if string(text) == "{}" {
		return ""
	}
	return string(text)
}

func (e *recordEncoder) writeEdge(edge *Edge) {
	e.writeString(redact.URLs(string(edge.Via)))
	e.writeBool(edge.HasCompleteColumns)
	e.writeBool(edge.IsUndeclared)
	e.writeUvarint(math.Float64bits(edge.Weight))
	for _, pairs := range [][]ColumnPair{edge.Columns, edge.IndirectColumns} {
		e.writeUvarint(uint64(len(pairs)))
		for _, pair := range pairs {
			e.writeString(pair.From)
			e.writeString(pair.To)
		}
	}
}

// recordDecoder is the unread remainder of a record. The strings that it returns point into the record, and it reuses the
// slices of the value that it decodes into.
type recordDecoder string

func (d *recordDecoder) readUvarint() uint64 {
	var n uint64
	for shift := 0; ; shift += 7 {
		b := (*d)[0]
		*d = (*d)[1:]
		n |= uint64(b&0x7f) << shift
		if b < 0x80 {
			return n
		}
	}
}

func (d *recordDecoder) readString() string {
	size := d.readUvarint()
	text := (*d)[:size]
	*d = (*d)[size:]
	return string(text)
}

func (d *recordDecoder) readTime() time.Time {
	if micros := d.readUvarint(); micros != 0 {
		return time.UnixMicro(int64(micros)).UTC()
	}
	return time.Time{}
}

func readStrings[T ~string](d *recordDecoder, list []T) []T {
	list = list[:0]
	for range d.readUvarint() {
		list = append(list, T(d.readString()))
	}
	return list
}

func (d *recordDecoder) readPriority() SourcePriority {
	return SourcePriority(d.readUvarint()) + PriorityNote
}

// readIdentity reads a node's leading fields, which are those used to resolve its identity.
func (d *recordDecoder) readIdentity(n *Node) {
	n.Priority, n.Part, n.Name = d.readPriority(), d.readString(), d.readString()
	n.Location = Location{Platform(d.readString()), d.readString(), d.readString()}
	n.Aliases = readStrings(d, n.Aliases)
	n.SameAs = readStrings(d, n.SameAs)
}

func (d *recordDecoder) readNode(n *Node) {
	d.readIdentity(n)
	n.Description, n.CreatedAt, n.UpdatedAt = d.readString(), d.readTime(), d.readTime()
	n.Tags = readStrings(d, n.Tags)
	n.Props = n.Props[:0]
	for range d.readUvarint() {
		n.Props = append(n.Props, Prop{d.readString(), d.readString(), d.readUvarint() == 1})
	}
	n.Details = nil
	if details := d.readString(); details != "" {
		n.Details = new(Details)
		if err := json.Unmarshal([]byte(details), n.Details); err != nil {
			panic(&integrity.CorruptionError{Section: "the record of " + string(n.ID)})
		}
	}
	n.Columns = n.Columns[:0]
	for range d.readUvarint() {
		n.Columns = append(n.Columns, Column{d.readString(), d.readString(), d.readString(), readStrings[string](d, nil)})
	}
}

func (d *recordDecoder) readEdge(edge *Edge) {
	edge.Via = ID(d.readString())
	edge.HasCompleteColumns, edge.IsUndeclared = d.readUvarint() == 1, d.readUvarint() == 1
	edge.Weight = math.Float64frombits(d.readUvarint())
	for _, pairs := range []*[]ColumnPair{&edge.Columns, &edge.IndirectColumns} {
		for range d.readUvarint() {
			*pairs = append(*pairs, ColumnPair{d.readString(), d.readString()})
		}
	}
}

func redactProp(p Prop) Prop {
	if redact.IsSecretName(p.Key) && p.Value != "true" && p.Value != "false" {
		return Prop{Key: p.Key, Value: redact.Mask}
	}
	p.Value = redact.Text(p.Value)
	return p
}

func redactDetails(d Details) Details {
	d.Tests, d.Runs, d.UnresolvedReasons = slices.Clone(d.Tests), slices.Clone(d.Runs), slices.Clone(d.UnresolvedReasons)
	for i := range d.Tests {
		d.Tests[i].Message = redact.Text(d.Tests[i].Message)
	}
	for i := range d.Runs {
		d.Runs[i].Message = redact.Text(d.Runs[i].Message)
	}
	for i := range d.UnresolvedReasons {
		d.UnresolvedReasons[i] = redact.Text(d.UnresolvedReasons[i])
	}
	d.Freshness.Message = redact.Text(d.Freshness.Message)
	return d
}
