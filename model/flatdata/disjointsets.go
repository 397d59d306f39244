package flatdata

// DisjointSets is a union-find structure. Element i is the parent of i, and a root is its own parent.
type DisjointSets []uint32

// Find returns the root of the set that contains i.
func (s DisjointSets) Find(i uint32) uint32 {
	for s[i] != i {
		s[i] = s[s[i]]
		i = s[i]
	}
	return i
}

// Union merges the sets that contain a and b. The root of b's set becomes the root of the result.
func (s DisjointSets) Union(a, b uint32) { s[s.Find(a)] = s.Find(b) }

// ResolveRoots returns the root of every element. The result shares its memory with s, which must not be used
// afterwards.
func (s DisjointSets) ResolveRoots() []uint32 {
	for i := range s {
		s[i] = s.Find(uint32(i))
	}
	return s
}

// NewDisjointSets returns size sets, each with one element.
func NewDisjointSets(size int) DisjointSets {
	p := make(DisjointSets, size)
	for i := range p {
		p[i] = uint32(i)
	}
	return p
}
