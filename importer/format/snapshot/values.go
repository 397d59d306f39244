package snapshot

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"
	"unsafe"

	"github.com/valyala/fastjson"

	"riffle/importer"
	"riffle/model"
	"riffle/model/redact"
)

// viewString returns text as a string without copying it. The result is valid until the parser reads its next line.
func viewString(text []byte) string { return unsafe.String(unsafe.SliceData(text), len(text)) }

func normalizeKeyword(text string) string {
	switch text {
	case "edge", "node", "feeds", "consumed": // nearly every line
		return text
	}
	return strings.ToLower(strings.TrimSpace(text))
}

func decodeText(v *fastjson.Value) (string, error) {
	switch v.Type() {
	case fastjson.TypeString:
		return viewString(v.GetStringBytes()), nil
	case fastjson.TypeNumber, fastjson.TypeTrue, fastjson.TypeFalse:
		return v.String(), nil
	}
	return "", fmt.Errorf("expected text, not a JSON %s", v.Type())
}

func decodeID(v *fastjson.Value) (model.ID, error) {
	text, err := decodeText(v)
	id := model.ID(text)
	switch {
	case err != nil || id == "":
	case !id.IsValid():
		err = fmt.Errorf("%q is not an id like table:core.orders", redact.URLs(text))
	case text[0] < 'a':
		if kind := normalizeKeyword(string(id.Kind())); kind != "" {
			id = model.NewID(model.Kind(kind), id.Key())
		}
	}
	return id, err
}

func decodeNumber(v *fastjson.Value) (number float64, err error) {
	if v.Type() == fastjson.TypeString {
		number, err = strconv.ParseFloat(strings.TrimSpace(string(v.GetStringBytes())), 64)
	} else {
		// fastjson's conversion is fast, but exact only for integers.
		var integer int64
		integer, err = v.Int64()
		if err == nil {
			return float64(integer), nil
		}
		number, err = strconv.ParseFloat(v.String(), 64)
	}
	if err != nil || math.IsNaN(number) || math.IsInf(number, 0) {
		return 0, fmt.Errorf("%s is not a number", v)
	}
	return number, nil
}

func decodeTime(v *fastjson.Value) (time.Time, error) {
	text, err := decodeText(v)
	if err != nil || text == "" {
		return time.Time{}, err
	}
	return importer.ParseTime(text)
}

// priorityNames holds the name of each source priority, from the highest to the lowest.
var priorityNames = [...]string{"notes", "defines", "describes", "mentions", "gone"}

func decodePriority(v *fastjson.Value) (model.SourcePriority, error) {
	if i := slices.Index(priorityNames[:], viewString(v.GetStringBytes())); i >= 0 {
		return model.PriorityNote + model.SourcePriority(i), nil
	}
	return 0, fmt.Errorf("%s is not one of %s", v, strings.Join(priorityNames[:], ", "))
}

// appendDecoded decodes an array, or a single item without brackets, and appends the results to list.
func appendDecoded[T any](list []T, v *fastjson.Value, decode func(*fastjson.Value) (T, error)) ([]T, error) {
	items := []*fastjson.Value{v}
	if v.Type() == fastjson.TypeArray {
		items = v.GetArray()
	}
	for _, item := range items {
		if item.Type() == fastjson.TypeNull {
			continue
		}
		value, err := decode(item)
		if err != nil {
			return list, err
		}
		list = append(list, value)
	}
	return list, nil
}

func decodeColumn(v *fastjson.Value) (c model.Column, err error) {
	if v.Type() != fastjson.TypeObject {
		c.Name, err = decodeText(v)
		return c, err
	}
	err = forEachField(v.GetObject(), func(key string, v *fastjson.Value) (err error) {
		switch key {
		case "name":
			c.Name, err = decodeText(v)
		case "type":
			c.Type, err = decodeText(v)
		case "description":
			c.Description, err = decodeText(v)
		case "tags":
			c.Tags, err = appendDecoded(nil, v, decodeText)
		}
		return err
	})
	if err == nil && c.Name == "" && !v.Exists("name") {
		err = errors.New(`a column has no "name"`)
	}
	return c, err
}

func decodeColumnPair(v *fastjson.Value) (pair model.ColumnPair, err error) {
	columns := v.GetArray()
	if len(columns) != 2 {
		return pair, errors.New(`expected pairs of columns, such as [["order_id","id"]]`)
	}
	pair.From, err = decodeText(columns[0])
	if err == nil {
		pair.To, err = decodeText(columns[1])
	}
	return pair, err
}

// decodeIndirectPair decodes a column pair, or the name of a column that affects every output column.
func decodeIndirectPair(v *fastjson.Value) (pair model.ColumnPair, err error) {
	if v.Type() != fastjson.TypeArray {
		pair.From, err = decodeText(v)
		return pair, err
	}
	pair, err = decodeColumnPair(v)
	if pair.To == "*" {
		pair.To = ""
	}
	return pair, err
}

func decodeLocation(v *fastjson.Value) (location model.Location, err error) {
	if v.Type() != fastjson.TypeObject {
		return location, errors.New(`expected an object, such as {"platform":"snowflake","env":"prod"}`)
	}
	err = forEachField(v.GetObject(), func(key string, v *fastjson.Value) (err error) {
		switch key {
		case "platform":
			var name string
			name, err = decodeText(v)
			location.Platform = model.Platform(name)
		case "host":
			location.Host, err = decodeText(v)
		case "env":
			location.Env, err = decodeText(v)
		}
		return err
	})
	return location, err
}

func appendProps(props model.Props, v *fastjson.Value) (model.Props, error) {
	if v.Type() != fastjson.TypeObject {
		return props, fmt.Errorf("expected an object, not a JSON %s", v.Type())
	}
	err := forEachField(v.GetObject(), func(key string, v *fastjson.Value) error {
		prop := model.Prop{Key: key, Value: viewString(v.GetStringBytes())}
		if v.Type() != fastjson.TypeString {
			prop.Value, prop.IsLiteral = v.String(), true
			if v.Type() == fastjson.TypeNumber { // fastjson accepts any sequence of digits and signs as a number
				if _, err := strconv.ParseFloat(prop.Value, 64); errors.Is(err, strconv.ErrSyntax) {
					return fmt.Errorf("%s is not valid JSON", v)
				}
			}
		}
		if prop.Value != "" {
			props = append(props, prop)
		}
		return nil
	})
	return props, err
}
