package datahub

import (
	"time"

	"github.com/valyala/fastjson"

	"riffle/importer"
)

// getText returns a string, also one that Avro has wrapped as {"string": …}.
func getText(v *fastjson.Value, keys ...string) string {
	v = v.Get(keys...)
	if v != nil && v.Type() == fastjson.TypeObject {
		v = v.Get("string")
	}
	return string(v.GetStringBytes())
}

func getNumber(v *fastjson.Value, keys ...string) int64 {
	count, _ := importer.ParseCount(v.Get(keys...))
	return count
}

// getURNs returns the URNs in the lists under some keys: bare, or in the objects that DataHub wraps them in.
func getURNs(v *fastjson.Value, keys ...string) []urn {
	var found []urn
	for _, key := range keys {
		for _, item := range v.GetArray(key) {
			declared := getText(item)
			for _, wrapper := range identifierKeys {
				if declared == "" {
					declared = getText(item, wrapper)
				}
			}
			if declared != "" {
				found = append(found, urn(declared))
			}
		}
	}
	return found
}

// identifierKeys lists the keys under which an object in a list stores its identifier.
var identifierKeys = [...]string{"dataset", "destinationUrn", "owner", "tag", "urn", "string", "fieldPath"}

// convertMillis converts a DataHub timestamp in milliseconds. Zero means unknown.
func convertMillis(ms int64) time.Time {
	const year9999 = 253402300799000
	if ms <= 0 || ms > year9999 {
		return time.Time{}
	}
	if ms < 1e10 { // seconds, from a custom emitter: as milliseconds it would be early in 1970
		ms *= 1000
	}
	return time.UnixMilli(ms).UTC()
}
