package lakebackend

// orderedNodeSet is a set of node numbers in insertion order. The zero value is empty.
type orderedNodeSet struct {
	nodes    []uint32
	isMember map[uint32]bool
}

func (s *orderedNodeSet) add(nodes ...uint32) {
	if s.isMember == nil {
		s.isMember = map[uint32]bool{}
	}
	for _, n := range nodes {
		if !s.isMember[n] {
			s.nodes, s.isMember[n] = append(s.nodes, n), true
		}
	}
}
