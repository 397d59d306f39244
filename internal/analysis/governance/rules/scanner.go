package rules

import (
	"riffle/model"
	"riffle/model/parallel"
)

// nodeScanner is a pass over a range of nodes. It decodes each node once, for all the rules that need its record.
type nodeScanner struct {
	*checkPass
	classifier      *tagClassifier
	nodeIndex       model.NodeIndex
	node            model.Node // aliases the store's memory; clone strings before retaining them
	nameBuffer      model.TableName
	personalColumns []ColumnRef // the columns tagged as personal data
}

func (c *ruleChecker) scanNodes() []*nodeScanner {
	tables := c.graph.FindKindRange(model.KindTable)
	return parallel.MapChunks(c.graph.Len(), func(lo, hi uint32) *nodeScanner {
		s := &nodeScanner{checkPass: c.newPass(), classifier: c.newTagClassifier()}
		prefetchEnd := lo
		for s.nodeIndex = lo; s.nodeIndex < hi; s.nodeIndex++ {
			if s.nodeIndex == prefetchEnd {
				prefetchEnd = model.PrefetchRecords(c.graph.Sources, &c.graph.Members, s.nodeIndex, hi)
			}
			c.graph.ReadNodeInto(s.nodeIndex, &s.node)
			if tables.Contains(s.nodeIndex) {
				s.checkStewardship()
				s.checkColumnNames()
				s.checkSQLName()
			}
			if len(s.node.Props) > 0 {
				s.checkStorage()
				s.checkView()
				s.checkConventions()
			}
			s.collectPersonalColumns()
		}
		return s
	})
}
