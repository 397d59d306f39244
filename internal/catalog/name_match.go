package catalog

import (
	"slices"
	"strings"
	"uuid"

	"riffle/importer/format/jobfile"
	"riffle/model"
)

// findBestMatches returns the nodes that best match text, as an ID, a name, a UUID or kind:name, in that order.
func findBestMatches(c *Catalog, text string) []model.NodeIndex {
	if n, found := c.Graph.Find(model.ID(text)); found {
		return []model.NodeIndex{n}
	}
	if nodes := FindByName(c, text, model.KindRange{End: model.NodeIndex(c.Len())}); len(nodes) > 0 {
		return addShadowedTables(c, text, nodes)
	}
	if id, err := uuid.Parse(text); err == nil {
		if n, found := c.FindByUUID(id); found {
			return []model.NodeIndex{n}
		}
	}
	if id := model.ID(text); id.IsValid() { // such as table:orders
		return FindByName(c, id.Key(), c.Graph.FindKindRange(id.Kind()))
	}
	return nil
}

func isTable(c *Catalog, n model.NodeIndex) bool { return c.Kind(n) == model.KindTable }

// isJobFileOnly reports whether n is a job, workflow, report or owner that only job files define.
func isJobFileOnly(c *Catalog, n model.NodeIndex) bool {
	for _, m := range c.Graph.Members.Row(n) {
		if c.Graph.Sources[m.SourceIndex].Format != jobfile.FormatName {
			return false
		}
	}
	return !isTable(c, n)
}

// addShadowedTables adds the tables that match text to nodes, if all of nodes are defined only by job files. A job or its
// report is often named after its table, and must not shadow the table's unqualified name. If only some of the
// candidates have the letter case of text, it returns those.
func addShadowedTables(c *Catalog, text string, nodes []model.NodeIndex) []model.NodeIndex {
	if slices.ContainsFunc(nodes, func(n model.NodeIndex) bool { return !isJobFileOnly(c, n) }) {
		return nodes
	}
	nodes = append(nodes, FindByName(c, text, c.Graph.FindKindRange(model.KindTable))...)
	caseMatches := slices.DeleteFunc(slices.Clone(nodes), func(n model.NodeIndex) bool {
		if isTable(c, n) { // in SQL, a lowercase name matches any letter case
			return text != strings.ToLower(text) && !strings.HasSuffix(c.Name(n), text)
		}
		return c.Name(n) != text
	})
	if len(caseMatches) > 0 {
		return caseMatches
	}
	return nodes
}

// matchScore rates how well a text matches a node's name. Lower is better.
type matchScore uint8

const (
	matchExact matchScore = iota
	matchSQLName
	matchIgnoringCase
	matchSuffix
	matchSuffixIgnoringCase
	matchNone
)

// FindByName returns the nodes in kindRange whose names or aliases best match text.
func FindByName(c *Catalog, text string, kindRange model.KindRange) []model.NodeIndex {
	var nodes []model.NodeIndex
	bestScore := matchNone
	candidates := slices.Concat(c.Graph.FindNameCandidates(text), c.Graph.FindNameCandidates(model.LastNamePart(text)))
	slices.Sort(candidates)
	for _, n := range slices.Compact(candidates) {
		if !kindRange.Contains(n) {
			continue
		}
		if score := scoreNodeMatch(c, n, text); score < bestScore {
			bestScore, nodes = score, []model.NodeIndex{n}
		} else if score == bestScore && score != matchNone {
			nodes = append(nodes, n)
		}
	}
	return nodes
}

// scoreNodeMatch returns the best score of text against the names and aliases that any source gives n.
func scoreNodeMatch(c *Catalog, n model.NodeIndex, text string) matchScore {
	var statement model.Node
	var platform model.Platform
	bestScore, names := matchNone, []string{c.Graph.Names.At(n)}
	for _, m := range c.Graph.Members.Row(n) {
		source := c.Graph.Sources[m.SourceIndex]
		if location, _ := source.ID(m.LocalID).SplitLocation(); location.Platform != "" {
			platform = location.Platform
		}
		source.ForEachIdentity(m.LocalID, &statement, func() {
			names = append(names, statement.Name)
			if statement.Location.Platform != "" {
				platform = model.ParsePlatform(string(statement.Location.Platform))
			}
			for _, alias := range statement.Aliases {
				if alias == text {
					bestScore = matchExact
				} else if strings.EqualFold(alias, text) {
					bestScore = min(bestScore, matchIgnoringCase)
				}
			}
		})
		names = append(names, source.ID(m.LocalID).DefaultName())
	}
	for _, name := range slices.Compact(names) {
		bestScore = min(bestScore, scoreNameMatch(platform, name, text))
	}
	return bestScore
}

// scoreNameMatch scores text against name, under the identifier rules of platform.
func scoreNameMatch(platform model.Platform, name, text string) matchScore {
	nameParts, _ := platform.ParseName(name) // nil unless name is a valid SQL name
	textParts, _ := platform.ParseName(text)
	isFoldedSuffix := len(textParts) > 0 && len(textParts) <= len(nameParts)
	for i := 1; isFoldedSuffix && i <= len(textParts); i++ {
		isFoldedSuffix = strings.EqualFold(textParts[len(textParts)-i].Text, nameParts[len(nameParts)-i].Text)
	}
	switch isSameLength := len(textParts) == len(nameParts); {
	case name == "":
		return matchNone
	case name == text:
		return matchExact
	case isFoldedSuffix && isSameLength && platform.IsSameName(nameParts, textParts):
		return matchSQLName
	case isFoldedSuffix && isSameLength, strings.EqualFold(name, text):
		return matchIgnoringCase
	case isFoldedSuffix && platform.IsSameName(nameParts, textParts), strings.HasSuffix(name, "."+text):
		return matchSuffix
	case isFoldedSuffix:
		return matchSuffixIgnoringCase
	}
	return matchNone
}
