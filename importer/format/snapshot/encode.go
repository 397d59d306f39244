package snapshot

import (
	"cmp"
	jsonv1 "encoding/json"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"riffle/model"
)

// The format's escapes are those of encoding/json. Only props escape <, > and &, as model.Props.MarshalJSON does.
var (
	propOptions   = jsonv1.DefaultOptionsV1()
	recordOptions = json.JoinOptions(propOptions, jsontext.EscapeForHTML(false))
)

// recordEncoder appends node and edge records to a buffer field by field, and keeps its first error. They are
// nearly all of a snapshot, and encoding them by reflection takes over twice as many instructions.
type recordEncoder struct {
	buffer []byte
	err    error
}

// appendNodeFields appends the fields that follow a node's ID, as the JSON tags of model.Node define them.
func (e *recordEncoder) appendNodeFields(n *model.Node) {
	e.appendOptionalString("part", n.Part)
	e.appendOptionalString("name", n.Name)
	e.appendOptionalString("description", n.Description)
	if n.Location != (model.Location{}) {
		e.appendKey("place").appendByte('{')
		e.appendOptionalString("platform", string(n.Location.Platform))
		e.appendOptionalString("host", n.Location.Host)
		e.appendOptionalString("env", n.Location.Env)
		e.appendByte('}')
	}
	e.appendTime("created", n.CreatedAt)
	e.appendTime("updated", n.UpdatedAt)
	e.appendArray("tags", n.Tags, e.appendString)
	e.appendArray("aliases", n.Aliases, e.appendString)
	e.appendArray("same_as", n.SameAs, func(id model.ID) { e.appendString(string(id)) })
	e.appendProps(n.Props)
	e.appendArray("columns", n.Columns, e.appendColumn)
	if n.Details != nil {
		e.appendKey("details").appendValue(n.Details, recordOptions)
	}
}

func (e *recordEncoder) appendSourcePriority(n *model.Node) {
	if n.Priority != model.PriorityDefinition {
		e.appendKey("claim").appendString(priorityNames[n.Priority-model.PriorityNote])
	}
}

func (e *recordEncoder) appendColumn(column model.Column) {
	e.appendByte('{')
	e.appendKey("name").appendString(column.Name)
	e.appendOptionalString("type", column.Type)
	e.appendOptionalString("description", column.Description)
	e.appendArray("tags", column.Tags, e.appendString)
	e.appendByte('}')
}

func (e *recordEncoder) appendProps(props model.Props) {
	if len(props) == 0 {
		return
	}
	e.appendKey("props").appendByte('{')
	for _, prop := range props {
		e.appendSeparator()
		e.appendQuoted(prop.Key, propOptions)
		e.appendByte(':')
		if prop.IsLiteral {
			extended, err := jsontext.AppendFormat(e.buffer, prop.Value,
				jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true), jsontext.PreserveRawStrings(true))
			if err == nil {
				e.buffer = extended
				continue
			}
		}
		e.appendQuoted(prop.Value, propOptions)
	}
	e.appendByte('}')
}

// appendEndpoints appends the fields that every edge record has.
func (e *recordEncoder) appendEndpoints(from model.ID, rel model.Rel, to model.ID) {
	e.appendKey("from").appendString(string(from))
	e.appendKey("rel").appendString(string(rel))
	e.appendKey("to").appendString(string(to))
}

func (e *recordEncoder) appendEdgeFields(edge model.Edge) {
	e.appendEndpoints(edge.From, edge.Rel, edge.To)
	e.appendOptionalString("op", edge.Op.String())
	e.appendOptionalString("via", string(edge.Via))
	e.appendArray("columns", edge.Columns, e.appendColumnPair)
	e.appendArray("indirect", edge.IndirectColumns, func(pair model.ColumnPair) {
		e.appendColumnPair(model.ColumnPair{From: pair.From, To: cmp.Or(pair.To, "*")})
	})
	e.appendFlag("columns_complete", edge.HasCompleteColumns)
	e.appendFlag("undeclared", edge.IsUndeclared)
	if math.IsNaN(edge.Weight) || math.IsInf(edge.Weight, 0) {
		e.err = cmp.Or(e.err, fmt.Errorf("the edge from %s to %s has weight %v, which JSON cannot represent", edge.From, edge.To, edge.Weight))
	} else if edge.Weight != 0 {
		e.appendKey("weight")
		e.buffer = jsontext.AppendFloat(e.buffer, edge.Weight, 64)
	}
}

// appendUsageFields appends the fields of a "consumed" edge. day is usage.Day as text, or "" if it is undated.
func (e *recordEncoder) appendUsageFields(usage model.Usage, day string) {
	e.appendEndpoints(usage.User, model.RelConsumed, usage.Resource)
	e.appendOptionalString("column", usage.Column)
	e.appendOptionalString("day", day)
	e.appendKey("count")
	e.buffer = strconv.AppendUint(e.buffer, usage.Count, 10)
}

func (e *recordEncoder) appendColumnPair(pair model.ColumnPair) {
	e.appendByte('[')
	e.appendString(pair.From)
	e.appendByte(',')
	e.appendString(pair.To)
	e.appendByte(']')
}

// appendArray appends a field whose elements appendItem encodes, unless items is empty.
func (e *recordEncoder) appendArray[T any](key string, items []T, appendItem func(T)) {
	if len(items) == 0 {
		return
	}
	e.appendKey(key).appendByte('[')
	for _, item := range items {
		e.appendSeparator()
		appendItem(item)
	}
	e.appendByte(']')
}

func (e *recordEncoder) appendOptionalString(key, value string) {
	if value != "" {
		e.appendKey(key).appendString(value)
	}
}

func (e *recordEncoder) appendFlag(key string, isSet bool) {
	if isSet {
		e.appendKey(key)
		e.buffer = append(e.buffer, "true"...)
	}
}

func (e *recordEncoder) appendTime(key string, value time.Time) {
	if !value.IsZero() {
		e.appendKey(key).appendValue(value, recordOptions)
	}
}

// appendKey starts a field. key must need no escaping.
func (e *recordEncoder) appendKey(key string) *recordEncoder {
	e.appendSeparator()
	e.buffer = append(append(append(e.buffer, '"'), key...), '"', ':')
	return e
}

// appendSeparator appends a comma, unless an object or an array has just been opened.
func (e *recordEncoder) appendSeparator() {
	if last := e.buffer[len(e.buffer)-1]; last != '{' && last != '[' {
		e.appendByte(',')
	}
}

func (e *recordEncoder) appendByte(c byte) { e.buffer = append(e.buffer, c) }

func (e *recordEncoder) appendString(value string) { e.appendQuoted(value, recordOptions) }

// isUnescaped is true for the ASCII characters that no option escapes.
var isUnescaped = func() (table [256]bool) {
	for c := ' '; c <= '~'; c++ {
		table[c] = !strings.ContainsRune(`"\<>&`, c)
	}
	return table
}()

func (e *recordEncoder) appendQuoted(value string, options json.Options) {
	if needsEscaping(value) {
		e.appendValue(value, options)
	} else {
		e.buffer = append(append(append(e.buffer, '"'), value...), '"')
	}
}

// needsEscaping reports whether value has invalid UTF-8, or a character that either set of options escapes.
func needsEscaping(value string) bool {
	for i := 0; i < len(value); i++ {
		if isUnescaped[value[i]] {
			continue
		}
		r, size := utf8.DecodeRuneInString(value[i:])
		if size == 1 || r == '\u2028' || r == '\u2029' {
			return true
		}
		i += size - 1
	}
	return false
}

// appendValue encodes any value by reflection.
func (e *recordEncoder) appendValue(value any, options json.Options) {
	text, err := json.Marshal(value, options)
	e.buffer, e.err = append(e.buffer, text...), cmp.Or(e.err, err)
}
