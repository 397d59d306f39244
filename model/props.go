package model

import (
	"encoding/json"
	"strconv"
)

// The prop keys that have built-in behavior.
const (
	PropRows       = "rows"
	PropBytes      = "bytes"
	PropFiles      = "files"
	PropPartitions = "partitions"
	PropFormat     = "format"
	PropURL        = "url"
	PropSQL        = "sql"     // the SQL as executed
	PropRawSQL     = "raw_sql" // the SQL as written, if that differs
	PropLayer      = "layer"
	PropStatus     = "status"
	PropActive     = "active"
	PropService    = "service" // true for a service account
	PropEmail      = "email"
	PropChat       = "chat"

	PropType             = "type" // the source's own term for the table's type
	PropLargestPartition = "largest_partition_bytes"

	PropView           = "view"           // of a data product's view: read, insert or delete
	PropUnconventional = "unconventional" // why a view in a data product follows none of the conventions
)

// Prop is one named value of a node.
type Prop struct {
	Key       string
	Value     string
	IsLiteral bool // Value is JSON: a number, boolean, array or object
}

// Props holds a node's free-form values, in declaration order.
type Props []Prop

// Text returns the value of key as text, or "" if there is none.
func (p Props) Text(key string) string {
	for i := range p {
		if p[i].Key == key {
			return p[i].Value
		}
	}
	return ""
}

// ParseNumber returns the value of key as a finite number, even if it was declared as text.
func (p Props) ParseNumber(key string) (float64, bool) {
	text := p.Text(key)
	if text == "" {
		return 0, false
	}
	number, err := strconv.ParseFloat(text, 64)
	return number, err == nil && number-number == 0
}

// SetText sets a value, unless it is empty.
func (p *Props) SetText(key, value string) { p.Set(Prop{key, value, false}) }

// SetInt sets key to an integer.
func (p *Props) SetInt(key string, value int64) {
	p.Set(Prop{key, strconv.FormatInt(value, 10), true})
}

// SetBool sets true or false.
func (p *Props) SetBool(key string, value bool) { p.Set(Prop{key, strconv.FormatBool(value), true}) }

// Set adds or replaces a prop, unless its value is empty.
func (p *Props) Set(prop Prop) {
	if prop.Value == "" {
		return
	}
	for i := range *p {
		if (*p)[i].Key == prop.Key {
			(*p)[i] = prop
			return
		}
	}
	*p = append(*p, prop)
}

// MarshalJSON writes the props as one object.
func (p Props) MarshalJSON() ([]byte, error) {
	out := []byte{'{'}
	for i, prop := range p {
		if i > 0 {
			out = append(out, ',')
		}
		key, _ := json.Marshal(prop.Key) // strings always marshal
		value := []byte(prop.Value)
		if !prop.IsLiteral || !json.Valid(value) {
			value, _ = json.Marshal(prop.Value)
		}
		out = append(append(append(out, key...), ':'), value...)
	}
	return append(out, '}'), nil
}
