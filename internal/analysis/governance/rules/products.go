package rules

import (
	"slices"
	"strings"

	"riffle/model"
)

// productMember is a node of a data product that has layers.
type productMember struct {
	LayerAssignment
	product model.NodeIndex
}

// productChecker checks the data products that have layers.
type productChecker struct {
	*checkPass
	products     model.KindRange
	members      map[model.NodeIndex]productMember
	schemas      map[string]bool // lower-case names of the schemas that contain a member
	productReads []model.Arc     // reads between products, as offsets into the products range
}

func (p *checkPass) checkProducts() {
	c := &productChecker{checkPass: p, products: p.graph.FindKindRange(model.KindProduct), members: map[model.NodeIndex]productMember{}, schemas: map[string]bool{}}
	var members []productMember
	var products []model.NodeIndex
	for product := c.products.Start; c.products.Contains(product); product++ {
		products = append(products, product)
		assignments := AssignLayers(p.graph, p.graph.FilterLinks(p.graph.InLinks.Row(product), model.RelPartOf))
		if !slices.ContainsFunc(assignments, func(s LayerAssignment) bool { return s.Layer != "" }) {
			continue
		}
		p.checkedCounts[ruleProductCycle]++
		for _, assignment := range assignments {
			if _, isDuplicate := c.members[assignment.Node]; !isDuplicate {
				c.members[assignment.Node], members = productMember{assignment, product}, append(members, productMember{assignment, product})
				c.schemas[c.extractSchemaName(assignment.Node)] = true
			}
		}
	}
	for _, m := range members {
		c.checkLayerAndRole(m)
		c.checkReads(m)
		c.checkWrites(m)
	}
	p.addCycleFindings(ruleProductCycle, products, c.productReads, "product")
}

// extractSchemaName returns the second-to-last part of the name of n, in lower case.
func (c *productChecker) extractSchemaName(n model.NodeIndex) string {
	name := c.graph.Names.At(n)
	return strings.ToLower(model.LastNamePart(name[:max(0, strings.LastIndexByte(name, '.'))]))
}

func (c *productChecker) isUndefinedTable(n model.NodeIndex) bool {
	_, isMember := c.members[n]
	return !isMember && c.graph.Flags.At(n).HasAny(model.FlagPlaceholder) && c.graph.FindRangeOfNode(n).Kind == model.KindTable
}

// isWriteEdge reports whether the edge is a write by from into to, as opposed to a read of from by to.
func (c *productChecker) isWriteEdge(from, to model.NodeIndex) bool {
	return c.graph.ListOpsBetween(from, to)&writeOps != 0 && c.members[from].Role != RoleTable || c.graph.FindRangeOfNode(from).Kind == model.KindJob
}

func (c *productChecker) checkLayerAndRole(m productMember) {
	if m.Role != "" && (m.Layer == LayerInput || m.Layer == LayerOutput) {
		c.checkedCounts[ruleProductLayers]++
		if m.Role != RoleReadView {
			article := "a"
			if m.Role == RoleInsertView {
				article = "an"
			}
			c.addFinding(ruleProductLayers, m.Node, "is %s %s in the %s layer of %s, which may hold only read views", article, m.Role, m.Layer, c.graph.Names.At(m.product))
		}
	}
	if m.Role == RoleTable {
		c.checkedCounts[ruleProductWriter]++
		if !slices.ContainsFunc(c.graph.Upstream.Row(m.Node), func(input model.NodeIndex) bool { return c.graph.ListOpsBetween(input, m.Node) != model.OpDelete }) {
			c.addFinding(ruleProductWriter, m.Node, "is a table of %s that nothing inserts into", c.graph.Names.At(m.product))
		}
	}
}

// checkReads checks the inputs of m. The input layer may read a table that no source defines, provided that the table is
// outside the products' schemas.
func (c *productChecker) checkReads(m productMember) {
	c.checkedCounts[ruleProductBoundary]++
	c.checkedCounts[ruleProductDangling]++
	for _, input := range c.graph.Upstream.Row(m.Node) {
		other, isMember := c.members[input]
		switch {
		case c.isWriteEdge(input, m.Node):
		case c.isUndefinedTable(input):
			if c.graph.ListOpsBetween(m.Node, input) == 0 && (m.Layer != LayerInput || c.schemas[c.extractSchemaName(input)]) {
				c.addEdgeFinding(ruleProductDangling, m.Node, input, m.Node, "reads %s, which no source defines", c.graph.Names.At(input))
			}
		case isMember && other.product != m.product:
			c.productReads = append(c.productReads, model.Arc{From: other.product - c.products.Start, To: m.product - c.products.Start})
			if other.Layer != LayerOutput {
				c.addEdgeFinding(ruleProductBoundary, m.Node, input, m.Node, "reads %s, which is not an output of %s", c.graph.Names.At(input), c.graph.Names.At(other.product))
			}
		}
	}
}

func (c *productChecker) checkWrites(m productMember) {
	for _, target := range c.graph.Downstream.Row(m.Node) {
		if !c.isWriteEdge(m.Node, target) || c.graph.FindRangeOfNode(target).Kind != model.KindTable {
			continue
		}
		c.checkedCounts[ruleProductWrites]++
		switch other, isMember := c.members[target]; {
		case c.isUndefinedTable(target):
			c.addEdgeFinding(ruleProductDangling, m.Node, m.Node, target, "writes %s, which no source defines", c.graph.Names.At(target))
		case !isMember:
			c.addEdgeFinding(ruleProductWrites, m.Node, m.Node, target, "writes %s, which is not part of %s", c.graph.Names.At(target), c.graph.Names.At(m.product))
		case other.product != m.product:
			c.addEdgeFinding(ruleProductWrites, m.Node, m.Node, target, "writes %s, which belongs to %s and not to %s", c.graph.Names.At(target), c.graph.Names.At(other.product), c.graph.Names.At(m.product))
		}
	}
}

func (s *nodeScanner) checkConventions() {
	if s.node.Props.Text(model.PropView) == "" {
		return
	}
	s.checkedCounts[ruleProductConventions]++
	if reason := s.node.Props.Text(model.PropUnconventional); reason != "" {
		s.addFinding(ruleProductConventions, s.nodeIndex, "follows no convention: %s", reason)
	}
}
