package lineagetree

import (
	"riffle/internal/catalog"
	"riffle/model"
)

// refSet is a set of refs. A ref without a column takes one bit.
type refSet struct {
	nodes   model.NodeSet
	columns map[catalog.Ref]bool
}

func (s refSet) contains(ref catalog.Ref) bool {
	if ref.Column == "" {
		return s.nodes.Has(ref.Node)
	}
	return s.columns[ref]
}

func (s refSet) add(ref catalog.Ref) bool {
	if ref.Column == "" {
		return s.nodes.Add(ref.Node)
	}
	wasPresent := s.columns[ref]
	s.columns[ref] = true
	return !wasPresent
}

func (s refSet) remove(ref catalog.Ref) {
	delete(s.columns, ref)
	if ref.Column == "" {
		s.nodes.Remove(ref.Node)
	}
}

func (t *Tree) newRefSet() refSet {
	return refSet{model.NewNodeSet(t.catalog.Len()), map[catalog.Ref]bool{}}
}
