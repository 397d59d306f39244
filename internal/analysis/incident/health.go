package incident

import (
	"cmp"
	"slices"
	"time"

	"riffle/internal/catalog"
	"riffle/model"
)

// healthAssessment is the health assessment of one vertex of an AncestorGraph.
type healthAssessment struct {
	health           catalog.Health
	isChecked        bool            // a run, a test or a timestamp was available
	newerInput       model.NodeIndex // an input that was updated later, or NoNode
	role             dataRole
	newestDataVertex uint32 // the stored vertex with the newest data that this one exposes, or NoNode
}

// dataRole says how a node's update time relates to its data.
type dataRole uint8

const (
	roleVirtual dataRole = iota // a view or report: the time is that of its definition, and its data comes from its inputs
	roleStored                  // the time is that of the last write
	roleJob                     // a job
)

func classifyDataRole(node *model.Node) dataRole {
	switch node.ID.Kind() {
	case model.KindJob:
		return roleJob
	case model.KindFile, model.KindTopic:
		return roleStored
	case model.KindTable:
		if !node.IsView() {
			return roleStored
		}
	}
	return roleVirtual
}

func hasHealthData(node *model.Node) bool {
	isConclusive := func(s model.Status) bool {
		return s == model.StatusOK || s == model.StatusWarn || s == model.StatusFailed
	}
	details := node.DetailsOrZero()
	return isConclusive(node.LatestRunStatus()) || isConclusive(details.Freshness.Status) ||
		details.Freshness.WarnAfter+details.Freshness.ErrorAfter > 0 && !node.UpdatedAt.IsZero() ||
		slices.ContainsFunc(details.Tests, func(t model.DataTest) bool { return isConclusive(t.Status) })
}

// assessHealth assesses each vertex of a by its own flags and by the update times of its inputs.
func assessHealth(c *catalog.Catalog, a *AncestorGraph) []healthAssessment {
	assessments := make([]healthAssessment, a.Len())
	var node model.Node
	for v, visit := range a.Visits {
		c.Graph.ReadNodeInto(visit.Node, &node)
		assessments[v] = healthAssessment{catalog.ClassifyHealth(c.Graph.Flags.At(visit.Node)), hasHealthData(&node), model.NoNode, classifyDataRole(&node), model.NoNode}
		if assessments[v].role == roleStored && !node.UpdatedAt.IsZero() {
			assessments[v].newestDataVertex = uint32(v)
		}
	}
	for component := range uint32(a.StrongComponents.Len()) {
		members := a.StrongComponents.Members.Row(component)
		for _, v := range members {
			if assessments[v].role != roleStored {
				assessments[v].newestDataVertex = findNewestInput(c, a, assessments, v)
			}
		}
		for _, v := range members {
			if assessment := &assessments[v]; assessment.role == roleStored && assessment.newestDataVertex == v {
				checkLateness(c, a, assessment, v, findNewestInput(c, a, assessments, v))
			}
		}
	}
	return assessments
}

// findNewestInput returns the stored vertex with the newest data that flows into v, or NoNode.
func findNewestInput(c *catalog.Catalog, a *AncestorGraph, assessments []healthAssessment, v uint32) uint32 {
	newest, newestTime := model.NoNode, int64(0)
	for _, input := range a.Predecessors.Row(v) {
		dataVertex := assessments[input].newestDataVertex
		switch {
		case dataVertex == model.NoNode:
		case a.StrongComponents.ComponentOf[dataVertex] == a.StrongComponents.ComponentOf[v]: // in a cycle, some node is always older than its input
		case assessments[v].role == roleJob && assessments[input].role == roleJob: // an edge between jobs orders them but carries no data
		case c.Graph.UpdateTimes.At(a.Visits[dataVertex].Node) > newestTime:
			newest, newestTime = dataVertex, c.Graph.UpdateTimes.At(a.Visits[dataVertex].Node)
		}
	}
	return newest
}

func checkLateness(c *catalog.Catalog, a *AncestorGraph, assessment *healthAssessment, v, newest uint32) {
	if newest == model.NoNode {
		return
	}
	n, input := a.Visits[v].Node, a.Visits[newest].Node
	inputUpdatedAt := c.Graph.UpdatedAt(input)
	if !inputUpdatedAt.After(c.Graph.UpdatedAt(n)) {
		assessment.isChecked = true
		return
	}
	// A newer snapshot may record a write to the input that happened after the node's own snapshot. That is not evidence of
	// lateness.
	if snapshotTime := findLatestSnapshotTime(c, n); !inputUpdatedAt.After(snapshotTime) || !findLatestSnapshotTime(c, input).After(snapshotTime) {
		assessment.health, assessment.isChecked, assessment.newerInput = cmp.Or(assessment.health, catalog.HealthLate), true, input
	}
}

// findLatestSnapshotTime returns the time of the newest source that records an update time for n.
func findLatestSnapshotTime(c *catalog.Catalog, n model.NodeIndex) (latest time.Time) {
	members := c.Graph.Members.Row(n)
	for _, m := range members {
		source := c.Graph.Sources[m.SourceIndex]
		if source.AsOf().After(latest) && (len(members) == 1 || slices.ContainsFunc(source.DecodeStatements(m.LocalID), func(s model.Node) bool { return !s.UpdatedAt.IsZero() })) {
			latest = source.AsOf()
		}
	}
	return latest
}
