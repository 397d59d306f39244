package dbt

import (
	"strings"
	"time"

	"github.com/valyala/fastjson"

	"riffle/importer"
)

// Fields change type between dbt versions and adapters, so these accessors accept any type.

// getText returns a string, or a number or boolean as written.
func getText(v *fastjson.Value, path ...string) string {
	v = v.Get(path...)
	if v == nil {
		return ""
	}
	switch v.Type() {
	case fastjson.TypeString:
		return string(v.GetStringBytes())
	case fastjson.TypeNumber, fastjson.TypeTrue, fastjson.TypeFalse:
		return v.String()
	}
	return ""
}

// getItems returns the members of an array, or a non-array value as the only member.
func getItems(v *fastjson.Value, path ...string) []*fastjson.Value {
	v = v.Get(path...)
	switch {
	case v == nil || v.Type() == fastjson.TypeNull:
		return nil
	case v.Type() == fastjson.TypeArray:
		return v.GetArray()
	}
	return []*fastjson.Value{v}
}

// appendTexts appends the items at path to list, without duplicates.
func appendTexts(list []string, v *fastjson.Value, path ...string) []string {
	for _, item := range getItems(v, path...) {
		list = importer.AppendUnique(list, getText(item))
	}
	return list
}

// getTime returns a time, or zero if there is none.
func getTime(v *fastjson.Value, path ...string) time.Time {
	declared := getText(v, path...)
	if declared == "" {
		return time.Time{}
	}
	t, _ := importer.ParseTime(strings.TrimSuffix(declared, "UTC")) // Snowflake's catalog says 15:23UTC
	return t.UTC()
}

func maxTime(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}
