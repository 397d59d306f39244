package dbt

import (
	"strings"

	"riffle/model"
)

// resourceIndex maps a manifest's unique_ids to its nodes.
type resourceIndex struct {
	nodesByUniqueID map[string][]*model.Node          // a test maps to each node that it checks
	priorities      map[model.ID]model.SourcePriority // the highest source priority of each node
}

func newResourceIndex(size int) resourceIndex {
	return resourceIndex{make(map[string][]*model.Node, size), make(map[model.ID]model.SourcePriority, size)}
}

// addNode indexes a statement from manifestPart.
func (r resourceIndex) addNode(n *model.Node) {
	if priority, known := r.priorities[n.ID]; !known || n.Priority < priority {
		r.priorities[n.ID] = n.Priority
	}
	for _, uniqueID := range n.Aliases {
		r.nodesByUniqueID[uniqueID] = append(r.nodesByUniqueID[uniqueID], n)
	}
	for _, test := range n.DetailsOrZero().Tests {
		r.nodesByUniqueID[test.ID] = append(r.nodesByUniqueID[test.ID], n)
	}
}

func indexStoredSource(source *model.Source) resourceIndex {
	s := newResourceIndex(source.IDs.Len())
	for localID := range uint32(source.IDs.Len()) {
		for _, n := range source.DecodeStatements(localID) {
			if n.Part == manifestPart {
				s.addNode(&n)
			}
		}
	}
	return s
}

// matchScore measures how well a report matches a manifest.
type matchScore struct {
	knownCount                      int // results for the project's own resources
	sameTableCount, otherTableCount int // results that name the resource's table, and those that name another
}

func (s matchScore) isOtherTarget() bool { return s.otherTableCount > s.sameTableCount }

func (r resourceIndex) scoreReport(report *artifact) (f matchScore) {
	for i := range report.results {
		result := &report.results[i]
		nodes := r.nodesByUniqueID[result.uniqueID]
		if len(nodes) == 0 || nodes[0].Priority == model.PriorityMention && !result.isTest() {
			continue
		}
		// Every target reads the same sources, so only the tables that the project builds distinguish targets.
		f.knownCount++
		switch {
		case result.relation == "" || nodes[0].Priority != model.PriorityDefinition || nodes[0].ID.Kind() != model.KindTable:
		case mentionsTable(result.relation, nodes[0].Name):
			f.sameTableCount++
		case !result.isTest() || mentionsTable(result.relation, model.LastNamePart(nodes[0].Name)):
			f.otherTableCount++
		}
	}
	return f
}

// mentionsTable reports whether sql contains the name of table. Either name may have more qualifiers than the other.
func mentionsTable(sql, table string) bool {
	normalize := func(text string) string {
		return strings.ToLower(strings.Map(func(r rune) rune {
			if r == '"' || r == '`' || r == '[' || r == ']' {
				return -1
			}
			return r
		}, text))
	}
	table = "." + normalize(table)
	if qualified := "." + normalize(sql); strings.HasSuffix(table, qualified) || strings.HasSuffix(qualified, table) {
		return true
	}
	for word := range strings.FieldsFuncSeq(normalize(sql), func(r rune) bool { return r <= ' ' || strings.ContainsRune("(),;", r) }) {
		if strings.HasSuffix("."+word, table) {
			return true
		}
	}
	return false
}
