package governance

import (
	"riffle/internal/analysis/governance/rules"
	"riffle/internal/catalog"
	"riffle/model"
)

// CheckRules runs the governance rules on c. It returns an error only if the baseline cannot be read.
func CheckRules(c *catalog.Catalog, request rules.Request) (*rules.Report, error) {
	baseline, err := rules.ReadBaseline(request.BaselinePath)
	if err != nil {
		return nil, err
	}
	traverser := catalog.NewTraverser(c, model.Downstream, nil) // shared, because it caches the hops of each node
	listFlows := func(from rules.ColumnRef) []rules.Flow { return listColumnFlows(traverser, from) }
	return rules.Check(c.Graph, listFlows, request, baseline), nil
}

// listColumnFlows returns the direct downstream flows of a column's values. Uses in filters and joins are not flows.
func listColumnFlows(w *catalog.Traverser, from rules.ColumnRef) []rules.Flow {
	var flows []rules.Flow
	if from.Column != rules.AllColumns {
		for _, step := range w.ListNextSteps(catalog.Ref(from)) {
			if !step.IsIndirect {
				flows = append(flows, rules.Flow{ColumnRef: rules.ColumnRef(step.Ref), IsUnknown: step.IsUnknown})
			}
		}
		return flows
	}
	for _, hop := range catalog.ReadNeighborEdges(w.Catalog, from.Node, model.Downstream) {
		for _, edge := range hop.Edges {
			for _, pair := range edge.Columns {
				flows = append(flows, rules.Flow{Node: hop.Neighbor, Column: pair.To})
			}
		}
		if !hop.HasCompleteColumns {
			flows = append(flows, rules.Flow{Node: hop.Neighbor, IsUnknown: true})
		}
	}
	return flows
}

// ListFindingSteps returns the lineage path of f as steps. It is empty if f has no path.
func ListFindingSteps(f rules.Finding) []catalog.LineageStep {
	flows := f.Path.ListFlows()
	steps := make([]catalog.LineageStep, len(flows))
	for i, flow := range flows {
		steps[i] = catalog.LineageStep{Ref: catalog.Ref(flow.ColumnRef), Depth: i, IsUnknown: flow.IsUnknown}
	}
	return steps
}

// NewBaseline returns the entries that would accept all of a report's findings.
func NewBaseline(c *catalog.Catalog, report *rules.Report) rules.Baseline {
	return rules.NewBaseline(c.Graph, report.Findings)
}
