package sliceutil

// ItemInterner assigns consecutive numbers to values in order of first occurrence, such as the vertex numbers of a graph.
// The zero value is ready to use.
type ItemInterner[T comparable] struct {
	Items []T
	Index map[T]uint32
}

// Intern returns the number of item, and assigns the next one if item is new.
func (ii *ItemInterner[T]) Intern(item T) uint32 {
	number, found := ii.Index[item]
	if !found {
		if ii.Index == nil {
			ii.Index = map[T]uint32{}
		}
		number, ii.Items = uint32(len(ii.Items)), append(ii.Items, item)
		ii.Index[item] = number
	}
	return number
}
