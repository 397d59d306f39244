package querylog

import (
	"encoding/binary"
	"slices"

	"riffle/importer/sql/lineage"
	"riffle/model"
)

// shapeCodec either encodes or decodes a shape, so that one function defines the layout for both directions. It decodes
// corrupt input as zero values, because a state may come from an edited export.
type shapeCodec struct {
	interner *stringInterner // interns names while encoding; nil while decoding
	output   []byte
	input    string
	names    []string
}

func (s *eventState) encodeShape(e *queryEffect) string {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	c := shapeCodec{interner: &s.names, output: append(s.encodeBuffer[:0], byte(e.flags))}
	c.codeEffect(e)
	s.encodeBuffer = c.output
	return string(c.output)
}

// decodeShape returns the effect of the shape shapeID.
func (s *eventState) decodeShape(shapeID uint32) *queryEffect {
	return s.decodeShapeInto(new(queryEffect), shapeID)
}

// decodeShapeInto is decodeShape, but overwrites and returns e to avoid allocations.
func (s *eventState) decodeShapeInto(e *queryEffect, shapeID uint32) *queryEffect {
	s.mutex.Lock()
	encoded, names := s.shapes.values[shapeID], s.names.values
	s.mutex.Unlock()
	c := shapeCodec{input: encoded[1:], names: names}
	e.flags = effectFlags(encoded[0])
	c.codeEffect(e)
	return e
}

func (c *shapeCodec) codeEffect(e *queryEffect) {
	dialect := e.dialect.String()
	c.codeName(&dialect)
	if c.interner == nil && dialect != e.dialect.String() {
		e.dialect = lookupDialect(dialect)
	}
	c.codeName(&e.host)
	c.codeName(&e.env)
	c.codeNamePart(&e.database)
	c.codeNamePart(&e.schema)
	c.codeString(&e.sql)
	c.codeID(&e.destination)
	for i := range codeLength(c, &e.reads) {
		c.codeID(&e.reads[i].table)
		c.codeNames(&e.reads[i].columns)
	}
	for i := range codeLength(c, &e.joins) {
		j := &e.joins[i]
		c.codeID(&j.leftTable)
		c.codeID(&j.rightTable)
		c.codeName(&j.leftColumn)
		c.codeName(&j.rightColumn)
	}
	for i := range codeLength(c, &e.changes) {
		c.codeChange(&e.changes[i])
	}
	for i := range codeLength(c, &e.issues) {
		c.codeName((*string)(&e.issues[i].Kind))
		c.codeName(&e.issues[i].Reason)
	}
}

// lookupDialect returns the dialect with the given canonical name. Unlike lineage.ParseDialect, it is fast enough to
// call for every event.
func lookupDialect(name string) lineage.Dialect {
	for d := lineage.LenientDialect; d <= lineage.SQLite; d++ {
		if d.String() == name {
			return d
		}
	}
	return lineage.LenientDialect
}

func (c *shapeCodec) codeChange(s *tableChange) {
	s.kind = changeKind(c.codeUvarint(uint64(s.kind)))
	c.codeID(&s.table)
	c.codeID(&s.otherTable)
	c.codeNames(&s.unresolvedReasons)
	for i := range codeLength(c, &s.edges) {
		edge := &s.edges[i]
		c.codeID(&edge.From)
		c.codeBool(&edge.HasCompleteColumns)
		c.codeColumnPairs(&edge.Columns)
		c.codeColumnPairs(&edge.IndirectColumns)
	}
}

func (c *shapeCodec) codeUvarint(value uint64) uint64 {
	if c.interner != nil {
		c.output = binary.AppendUvarint(c.output, value)
		return value
	}
	value = 0
	for shift := 0; c.input != ""; shift += 7 {
		b := c.input[0]
		c.input, value = c.input[1:], value|uint64(b&0x7f)<<shift
		if b < 0x80 {
			break
		}
	}
	return value
}

// codeLength encodes the length of list, or decodes it and resizes list. It returns the length.
func codeLength[T any](c *shapeCodec, list *[]T) int {
	count := c.codeUvarint(uint64(len(*list)))
	if c.interner == nil {
		size := int(min(count, uint64(len(c.input))))
		*list = slices.Grow((*list)[:0], size)[:size]
	}
	return len(*list)
}

func (c *shapeCodec) codeString(text *string) {
	size := c.codeUvarint(uint64(len(*text)))
	if c.interner != nil {
		c.output = append(c.output, *text...)
	} else if size <= uint64(len(c.input)) {
		*text, c.input = c.input[:size], c.input[size:]
	}
}

func (c *shapeCodec) codeName(name *string) {
	if c.interner != nil {
		c.codeUvarint(uint64(c.interner.intern(*name)))
		return
	}
	id := c.codeUvarint(0)
	if id < uint64(len(c.names)) {
		*name = c.names[id]
	}
}

func (c *shapeCodec) codeID(id *model.ID) { c.codeName((*string)(id)) }

func (c *shapeCodec) codeBool(flag *bool) {
	var value uint64
	if *flag {
		value = 1
	}
	*flag = c.codeUvarint(value) != 0
}

func (c *shapeCodec) codeNamePart(part *model.NamePart) {
	c.codeName(&part.Text)
	c.codeBool(&part.IsQuoted)
}

func (c *shapeCodec) codeNames(names *[]string) {
	for i := range codeLength(c, names) {
		c.codeName(&(*names)[i])
	}
}

func (c *shapeCodec) codeColumnPairs(pairs *[]model.ColumnPair) {
	for i := range codeLength(c, pairs) {
		c.codeName(&(*pairs)[i].From)
		c.codeName(&(*pairs)[i].To)
	}
}
