package rules

import (
	"slices"
	"strings"

	"riffle/internal/textformat"
	"riffle/model"
)

// ColumnRef refers to a column of Node, or to the node itself if Column is empty.
type ColumnRef struct {
	Node   model.NodeIndex
	Column string
}

// AllColumns is the value of ColumnRef.Column that matches all the columns of a node.
const AllColumns = "*"

// Flow is a destination of data.
type Flow struct {
	ColumnRef
	IsUnknown bool // column lineage is missing, so the data may or may not reach it
}

// Path is a lineage path, stored as a linked list from its last step so that paths share prefixes. Nil is the empty
// path.
type Path struct {
	Flow
	previous *Path
}

func newPath(nodes ...model.NodeIndex) (path *Path) {
	for _, n := range nodes {
		path = &Path{Flow{Node: n}, path}
	}
	return path
}

// ListFlows returns the path's steps, from its start.
func (p *Path) ListFlows() []Flow {
	var flows []Flow
	for ; p != nil; p = p.previous {
		flows = append(flows, p.Flow)
		if p.Column == AllColumns {
			flows[len(flows)-1].Column = ""
		}
	}
	slices.Reverse(flows)
	return flows
}

// formatSteps returns the path as "a#x → b#y". The middle of a long path is replaced by a step count.
func (p *Path) formatSteps(g *model.Graph) string {
	const stepsPerEnd = 4
	flows := p.ListFlows()
	var steps []string
	for i := 0; i < len(flows); i++ {
		if omittedCount := len(flows) - 2*stepsPerEnd; omittedCount > 1 && i == stepsPerEnd {
			steps, i = append(steps, textformat.FormatCount(omittedCount)+" more"), i+omittedCount-1
		} else {
			steps = append(steps, strings.TrimSuffix(g.Names.At(flows[i].Node)+"#"+flows[i].Column, "#"))
		}
	}
	return strings.Join(steps, " → ")
}
