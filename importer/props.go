package importer

import (
	"slices"

	"riffle/model"
)

// PropIndex indexes one model.Props by key. Use it where keys come from the input, so their number is unbounded and the
// linear search of model.Props is too slow. Nothing may be removed from the indexed list.
type PropIndex struct{ indexByKey map[string]int }

func (pi *PropIndex) findIndex(props model.Props, key string) int {
	const maxLinearSearchSize = 16
	if len(props) <= maxLinearSearchSize {
		return slices.IndexFunc(props, func(p model.Prop) bool { return p.Key == key })
	}
	if pi.indexByKey == nil {
		pi.indexByKey = map[string]int{}
	}
	for i := len(pi.indexByKey); i < len(props); i++ {
		pi.indexByKey[props[i].Key] = i
	}
	if i, found := pi.indexByKey[key]; found {
		return i
	}
	return -1
}

// Has reports whether a prop is set.
func (pi *PropIndex) Has(props model.Props, key string) bool { return pi.findIndex(props, key) >= 0 }

// Set adds or replaces a prop, unless its value is empty.
func (pi *PropIndex) Set(props *model.Props, prop model.Prop) {
	if prop.Value == "" {
		return
	}
	if i := pi.findIndex(*props, prop.Key); i >= 0 {
		(*props)[i] = prop
	} else {
		*props = append(*props, prop)
	}
}
