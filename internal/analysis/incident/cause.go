package incident

import (
	"cmp"
	"slices"

	"riffle/internal/catalog"
	"riffle/model"
	"riffle/model/graphalgo"
)

// CauseAnalysis lists the possible root causes of some symptom nodes.
type CauseAnalysis struct {
	Symptoms        []model.NodeIndex
	Candidates      []RootCauseCandidate // the most upstream first
	SharedAncestors []RootCauseCandidate // upstream of every one of several symptoms, healthy or not; the nearest first

	UpstreamCount   int // nodes examined, excluding the symptoms
	UncheckedCount  int // of those, the nodes with no run, test or timestamp to assess
	UnresolvedCount int // examined nodes, including symptoms, that have unresolved inputs

	traversal *catalog.Traversal
}

// RootCauseCandidate is a symptom, or a node upstream of one.
type RootCauseCandidate struct {
	Node         model.NodeIndex
	Depth        int // from the nearest symptom
	Health       catalog.Health
	SymptomCount int             // symptoms that are this node or downstream of it
	IsRoot       bool            // no upstream node outside its own cycle is known to be unhealthy
	NewerInput   model.NodeIndex // an input that was updated later, or NoNode

	vertex uint32
	level  int
}

// orderComponents returns the components of a, ordered so that each via job also follows the sources of its edges. These
// extra arcs only order the causes: update times and data do not propagate along them.
func orderComponents(c *catalog.Catalog, a *AncestorGraph) *graphalgo.StrongComponents {
	jobVertices, jobRange := map[model.NodeIndex]uint32{}, c.Graph.FindKindRange(model.KindJob)
	for v, visit := range a.Visits {
		if jobRange.Contains(visit.Node) {
			jobVertices[visit.Node] = uint32(v)
		}
	}
	if len(jobVertices) == 0 {
		return a.StrongComponents
	}
	var optionalArcs []model.Arc
	var jobEdges []model.JobEdge
	for _, arc := range a.arcs {
		jobEdges = c.Graph.AppendJobEdges(jobEdges[:0], a.Visits[arc.From].Node, a.Visits[arc.To].Node)
		for _, jobEdge := range jobEdges {
			if job, found := jobVertices[jobEdge.Job]; found {
				optionalArcs = append(optionalArcs, model.Arc{From: arc.From, To: job})
			}
		}
	}
	return findComponentsWithOptionalArcs(a.Len(), a.arcs, optionalArcs)
}

// FindCauses finds the failed, late and test-failing nodes among some symptoms and all that is upstream of them.
func FindCauses(c *catalog.Catalog, symptoms []catalog.Ref) *CauseAnalysis {
	a := NewAncestorGraph(c, catalog.ExtractNodes(symptoms))
	assessments := assessHealth(c, a)
	causes := &CauseAnalysis{UpstreamCount: a.Len() - a.RootCount, traversal: a.Traversal}
	targets := make([]uint32, a.RootCount)
	for v := range targets {
		targets[v], causes.Symptoms = uint32(v), append(causes.Symptoms, a.Visits[v].Node)
	}
	symptomCounts := a.StrongComponents.CountReachableTargets(targets)
	orderedComponents := orderComponents(c, a)
	levels := orderedComponents.ComputeLevels(func(v uint32) bool { return assessments[v].health != "" })
	for v, visit := range a.Visits {
		level, assessment := levels[orderedComponents.ComponentOf[v]], assessments[v]
		candidate := RootCauseCandidate{
			Node: visit.Node, Depth: int(visit.Depth), Health: assessment.health, SymptomCount: symptomCounts[a.StrongComponents.ComponentOf[v]],
			IsRoot: assessment.health != "" && level == 0, NewerInput: assessment.newerInput, vertex: uint32(v), level: level,
		}
		if assessment.health != "" {
			causes.Candidates = append(causes.Candidates, candidate)
		} else if !assessment.isChecked && v >= a.RootCount {
			causes.UncheckedCount++
		}
		if a.RootCount > 1 && candidate.SymptomCount == a.RootCount {
			causes.SharedAncestors = append(causes.SharedAncestors, candidate)
		}
		if c.Graph.Flags.At(visit.Node).HasAny(model.FlagUnresolved) {
			causes.UnresolvedCount++
		}
	}
	byRank := func(a, b RootCauseCandidate) int {
		return cmp.Compare(c.Graph.RankOrdinals.At(a.Node), c.Graph.RankOrdinals.At(b.Node))
	}
	slices.SortFunc(causes.Candidates, func(a, b RootCauseCandidate) int {
		return cmp.Or(a.level-b.level, b.SymptomCount-a.SymptomCount, b.Depth-a.Depth, b.Health.Severity()-a.Health.Severity(), byRank(a, b))
	})
	slices.SortFunc(causes.SharedAncestors, func(a, b RootCauseCandidate) int { return cmp.Or(a.Depth-b.Depth, byRank(a, b)) })
	return causes
}

// BuildPathFrom returns the shortest path from candidate down to a symptom.
func (c *CauseAnalysis) BuildPathFrom(candidate RootCauseCandidate) []catalog.LineageStep {
	path := c.traversal.BuildPathTo(int(candidate.vertex))
	slices.Reverse(path)
	return path
}
