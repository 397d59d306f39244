package incident

import (
	"slices"
	"strings"
	"unicode"

	"riffle/internal/catalog"
	"riffle/internal/sliceutil"
	"riffle/model"
)

// BuildDbtSelector returns the dbt resources of plan as a value for dbt's --select, or "" if there are none. Each term
// ends in +, and resources that dbt reaches from another term are omitted.
func BuildDbtSelector(c *catalog.Catalog, plan *RerunPlan) string {
	var terms sliceutil.ItemInterner[string]
	selected := model.NewNodeSet(c.Len())
	for _, stage := range plan.Stages {
		var stageNodes []model.NodeIndex
		for _, rerun := range stage {
			var nodeTerms []string
			for _, alias := range c.BuildSummary(rerun.Node).Aliases {
				if term := formatDbtTerm(alias); term != "" {
					nodeTerms = append(nodeTerms, term)
				}
			}
			if len(nodeTerms) == 0 {
				continue
			}
			// dbt's graph does not connect two resources that are the same table, such as a model and a source.
			stageNodes = append(stageNodes, rerun.Node)
			if len(nodeTerms) > 1 || !hasSelectedDbtInput(c, selected, rerun.Node) {
				for _, term := range nodeTerms {
					terms.Intern(term + "+")
				}
			}
		}
		for _, n := range stageNodes {
			selected.Add(n)
		}
	}
	return strings.Join(terms.Items, " ")
}

// hasSelectedDbtInput reports whether a dbt project declares that n depends on a node in selected.
func hasSelectedDbtInput(c *catalog.Catalog, selected model.NodeSet, n model.NodeIndex) bool {
	return slices.ContainsFunc(c.Graph.Upstream.Row(n), func(input model.NodeIndex) bool {
		return selected.Has(input) && slices.ContainsFunc(c.Graph.ListFeedEdgesBetween(input, n), func(e model.DeclaredEdge) bool {
			return c.Graph.Sources[e.Source].Format == "dbt" && !e.IsUndeclared
		})
	})
}

// formatDbtTerm returns the selector term for a unique_id of the form type.package.name, or "" for any other text. The ID of a
// versioned model ends in its version, which dbt also accepts after a dot.
func formatDbtTerm(uniqueID string) string {
	parts := strings.SplitN(uniqueID, ".", 3)
	if len(parts) < 3 || parts[2] == "" {
		return ""
	}
	// A space or comma would end the term, and a shell interprets many other characters. In a dbt selector, ? matches any
	// one character.
	name := strings.Map(func(r rune) rune {
		if r == '_' || r == '.' || r == '-' || unicode.IsLetter(r) || unicode.IsDigit(r) {
			return r
		}
		return '?'
	}, parts[2])
	switch parts[0] {
	case "model", "seed", "snapshot":
		return name
	case "source":
		return "source:" + name
	}
	return ""
}
