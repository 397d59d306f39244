package rules

import (
	"strings"

	"riffle/model"
)

// collectPersonalColumns appends the current node's personal data columns to s.personalColumns. If the node is tagged but none
// of its columns is, every column that is not cleared counts.
func (s *nodeScanner) collectPersonalColumns() {
	initialCount, hasClearedColumn := len(s.personalColumns), false
	for i := range s.node.Columns {
		if column := &s.node.Columns[i]; len(column.Tags) > 0 {
			level := s.classifier.classifyTags(column.Tags)
			hasClearedColumn = hasClearedColumn || level == sensitivityCleared
			if level == sensitivityPersonal {
				s.personalColumns = append(s.personalColumns, ColumnRef{s.nodeIndex, strings.Clone(column.Name)})
			}
		}
	}
	switch {
	case len(s.personalColumns) > initialCount, s.classifier.classifyTags(s.node.Tags) != sensitivityPersonal:
	case !hasClearedColumn:
		s.personalColumns = append(s.personalColumns, ColumnRef{s.nodeIndex, AllColumns})
	default:
		for _, column := range s.node.Columns {
			if s.classifier.classifyTags(column.Tags) != sensitivityCleared {
				s.personalColumns = append(s.personalColumns, ColumnRef{s.nodeIndex, strings.Clone(column.Name)})
			}
		}
	}
}

// personalDataTracer follows personal data downstream, breadth first, so that each path starts at the nearest tag.
type personalDataTracer struct {
	*checkPass
	classifier    *tagClassifier
	listFlows     func(ColumnRef) []Flow
	sensitivities map[model.NodeIndex]map[string]sensitivity // by lower-case column name; the key "" is the node itself
	visited       map[ColumnRef]bool
	queue         []*Path
	unknownPaths  []*Path
}

func (p *checkPass) tracePersonalData(scanners []*nodeScanner, listFlows func(ColumnRef) []Flow) {
	if !p.isEnabled(rulePersonalDataUntagged) && !p.isEnabled(rulePersonalDataUnknown) {
		return
	}
	t := &personalDataTracer{
		checkPass: p, classifier: p.newTagClassifier(), listFlows: listFlows,
		sensitivities: map[model.NodeIndex]map[string]sensitivity{}, visited: map[ColumnRef]bool{},
	}
	for _, s := range scanners {
		for _, column := range s.personalColumns {
			t.visited[ColumnRef{column.Node, strings.ToLower(column.Column)}], t.queue = true, append(t.queue, &Path{ColumnRef: column})
		}
	}
	for i := 0; i < len(t.queue); i++ {
		for _, flow := range t.listNextFlows(t.queue[i].ColumnRef) {
			t.visitPath(&Path{flow, t.queue[i]})
		}
	}
	p.checkedCounts[rulePersonalDataUntagged], p.checkedCounts[rulePersonalDataUnknown] = len(t.queue), len(t.queue)
	t.addUnknownFindings()
	if len(p.findings[rulePersonalDataUnknown]) > 0 {
		p.inconclusiveReasons[rulePersonalDataUntagged] = "column lineage is unknown below some personal data"
	}
}

// listNextFlows returns the direct downstream flows of from. It drops an unknown flow to a node that a known flow of the same
// column reaches, and treats a flow from a chart to a dashboard as known, because a dashboard shows the entire chart.
func (t *personalDataTracer) listNextFlows(from ColumnRef) []Flow {
	var flows []Flow
	if from.Column != "" {
		flows = t.listFlows(from)
	} else {
		for _, n := range t.graph.Downstream.Row(from.Node) {
			flows = append(flows, Flow{ColumnRef{Node: n}, true})
		}
	}
	filtered, lastKnownNode, isChart := flows[:0], model.NoNode, t.graph.FindRangeOfNode(from.Node).Kind == model.KindChart
	for _, flow := range flows {
		switch isShownOnDashboard := isChart && t.graph.FindRangeOfNode(flow.Node).Kind == model.KindDashboard; {
		case !flow.IsUnknown:
			lastKnownNode = flow.Node
		case flow.Node == lastKnownNode && (isShownOnDashboard || from.Column != AllColumns):
			continue
		case isShownOnDashboard:
			flow.IsUnknown = false
		}
		filtered = append(filtered, flow)
	}
	return filtered
}

func (t *personalDataTracer) classifyColumn(n model.NodeIndex, column string) sensitivity {
	if t.sensitivities[n] == nil {
		var node model.Node
		t.graph.ReadNodeInto(n, &node)
		t.sensitivities[n] = map[string]sensitivity{"": t.classifier.classifyTags(node.Tags)}
		for _, c := range node.Columns {
			if level := t.classifier.classifyTags(c.Tags); level != sensitivityUntagged && c.Name != "" {
				t.sensitivities[n][strings.ToLower(c.Name)] = level
			}
		}
	}
	if level := t.sensitivities[n][column]; level != sensitivityUntagged {
		return level
	}
	return t.sensitivities[n][""]
}

func (t *personalDataTracer) visitPath(path *Path) {
	if path.IsUnknown {
		t.unknownPaths = append(t.unknownPaths, path)
		return
	}
	key := ColumnRef{path.Node, strings.ToLower(path.Column)}
	if t.visited[key] {
		return
	}
	t.visited[key] = true
	level := t.classifyColumn(key.Node, key.Column)
	if level != sensitivityCleared {
		t.queue = append(t.queue, path)
	}
	if level == sensitivityUntagged && t.graph.FindRangeOfNode(path.Node).Kind != model.KindJob {
		f := t.addFinding(rulePersonalDataUntagged, path.Node, "gets personal data and is not tagged").attachPath(t.graph, path)
		if path.Column != AllColumns {
			f.Column = path.Column
		}
	}
}

// addUnknownFindings records where tracing stops for lack of column lineage: at the first node that is not a job, unless that
// node is itself tagged.
func (t *personalDataTracer) addUnknownFindings() {
	jobs, reported, visitedJobEdges := t.graph.FindKindRange(model.KindJob), model.NewNodeSet(t.graph.Len()), map[model.Arc]bool{}
	for i := 0; i < len(t.unknownPaths); i++ {
		path := t.unknownPaths[i]
		switch n := path.Node; {
		case jobs.Contains(n) && t.graph.Downstream.RowLen(n) > 0:
			input := path.previous
			for jobs.Contains(input.Node) && input.previous != nil {
				input = input.previous
			}
			if step := (model.Arc{From: input.Node, To: n}); !visitedJobEdges[step] {
				visitedJobEdges[step] = true
				t.queueJobOutputs(path, input.Node, reported)
			}
		case reported.Add(n) && t.classifyColumn(n, "") == sensitivityUntagged:
			suffix := ""
			if t.graph.Downstream.RowLen(n) > 0 {
				suffix = " and pass it on"
			}
			t.addFinding(rulePersonalDataUnknown, n, "may get personal data%s, as column lineage is unknown", suffix).attachPath(t.graph, path)
		}
	}
}

// queueJobOutputs queues an unknown flow to each output of the job at the end of path. It skips outputs that have a direct edge
// from input, because that edge is more precise.
func (t *personalDataTracer) queueJobOutputs(path *Path, input model.NodeIndex, reported model.NodeSet) {
	for _, output := range t.graph.Downstream.Row(path.Node) {
		if output != input && !reported.Has(output) && t.graph.ListOpsBetween(input, output) == 0 && t.graph.ListOpsBetween(path.Node, output) != model.OpDelete {
			t.unknownPaths = append(t.unknownPaths, &Path{Flow{ColumnRef{Node: output}, true}, path})
		}
	}
}
