// Package tomlfile decodes user-written TOML files, and rejects unknown keys.
package tomlfile

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"
)

// Decode decodes text into the struct target. path appears only in errors.
func Decode[T any](path string, text []byte, target *T) error {
	if err := CheckLimits(path, string(text)); err != nil {
		return err
	}
	meta, err := toml.Decode(string(text), target)
	if parseErr, ok := errors.AsType[toml.ParseError](err); ok {
		return fmt.Errorf("%s:%d: %s", path, parseErr.Position.Line, parseErr.Message)
	} else if err != nil {
		return fmt.Errorf("%s: %s", path, strings.TrimPrefix(err.Error(), "toml: "))
	}
	if len(meta.Undecoded()) == 0 {
		return nil
	}
	key := meta.Undecoded()[0]
	depth, validKeys := findUnknownKeyPart(reflect.TypeFor[T](), key)
	if line := findKeyLine(string(text), key[depth]); line > 0 {
		path = fmt.Sprintf("%s:%d", path, line)
	}
	return fmt.Errorf("%s: unknown key %q; the keys here are %s", path, key[:depth+1].String(), strings.Join(validKeys, ", "))
}

// findUnknownKeyPart follows key through the type t. It returns the index of the first part that t lacks, and the keys
// that are valid at that level.
func findUnknownKeyPart(t reflect.Type, key toml.Key) (depth int, validKeys []string) {
	for ; depth < len(key); depth++ {
		for t.Kind() == reflect.Pointer || t.Kind() == reflect.Slice {
			t = t.Elem()
		}
		if t.Kind() == reflect.Map {
			t = t.Elem()
			continue
		} else if t.Kind() != reflect.Struct {
			break
		}
		validKeys = nil
		var next reflect.Type
		for _, field := range reflect.VisibleFields(t) {
			if name, _, _ := strings.Cut(field.Tag.Get("toml"), ","); name != "" && name != "-" {
				validKeys = append(validKeys, name)
				if strings.EqualFold(name, key[depth]) {
					next = field.Type
				}
			}
		}
		t = next
		if t == nil {
			break
		}
	}
	return min(depth, len(key)-1), validKeys
}

// findKeyLine returns the number of the first line that contains the key name, or zero. The decoder does not report the
// positions of keys.
func findKeyLine(text, name string) int {
	return 1 + slices.IndexFunc(strings.Split(text, "\n"), func(line string) bool {
		keys, _, _ := strings.Cut(line, "=")
		return !strings.HasPrefix(strings.TrimSpace(keys), "#") &&
			slices.Contains(strings.FieldsFunc(keys, func(r rune) bool { return strings.ContainsRune(" \t\r.[]\"'", r) }), name)
	})
}
