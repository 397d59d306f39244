package buffers

// ResetMap returns an empty map. It reuses m only if m is small, because clearing a map takes time proportional to its
// largest size.
func ResetMap[K comparable, V any](m map[K]V) map[K]V {
	if m == nil || len(m) > 512 {
		return map[K]V{}
	}
	clear(m)
	return m
}
