package datahub

import (
	"slices"
	"strings"

	"riffle/model"
)

func isDBT(u urn) bool {
	return strings.HasPrefix(string(u), urnPrefix+"dataset:("+urnPrefix+"dataPlatform:dbt,")
}

// findDBTSibling pairs a dbt dataset with the warehouse table that it represents. DataHub links the two as siblings, or by
// lineage: from the table to a dbt source, or from a dbt model to the table.
func (s *exportState) findDBTSibling(e *entity) {
	if e.isRemoved || e.urn.parseEntityType() != "dataset" {
		return
	}
	var siblings []urn
	for _, upstream := range s.parseAspect(e.urn, "upstreamlineage").GetArray("upstreams") {
		if other := urn(getText(upstream, "dataset")); isDBT(other) != isDBT(e.urn) && s.isSameTable(e.urn, other, getText(upstream, "type") == "COPY") {
			siblings = append(siblings, other)
		}
	}
	for _, other := range append(siblings, getURNs(s.parseAspect(e.urn, "siblings"), "siblings")...) {
		dbt, table := e.urn, other
		if isDBT(other) {
			dbt, table = other, e.urn
		}
		if isDBT(dbt) && !isDBT(table) && table.parseEntityType() == "dataset" && !s.isEphemeral(dbt) {
			s.dbtSiblings[dbt] = table
		}
	}
}

// isSameTable reports whether a and b name the same table. If isCopy is true, either name may start with a platform instance
// that the file does not declare.
func (s *exportState) isSameTable(a, b urn, isCopy bool) bool {
	key, _ := a.parseDatasetKey()
	other, _ := b.parseDatasetKey()
	_, name := s.splitInstance(key)
	_, otherName := s.splitInstance(other)
	getLastParts := func(name string) []string {
		parts := strings.Split(strings.ToLower(name), ".")
		return parts[max(0, len(parts)-2):]
	}
	return key.env == other.env && (strings.EqualFold(name, otherName) || isCopy && slices.Equal(getLastParts(name), getLastParts(otherName)))
}

func (s *exportState) isEphemeral(u urn) bool {
	return getText(s.parseAspect(u, "datasetproperties"), "customProperties", "materialization") == "ephemeral"
}

// identifyDBTDataset gives a dbt dataset the identity of its table. One without a table remains a model.
func (s *exportState) identifyDBTDataset(n *model.Node, u urn, location model.Location, name string) {
	setIdentity(n, kindDBTModel, location, name)
	dbtID, properties := n.ID, s.parseAspect(u, "datasetproperties").Get("customProperties")
	uniqueID, adapter := getText(properties, "dbt_unique_id"), model.ParsePlatform(getText(properties, "manifest_adapter"))
	if uniqueID != "" {
		n.Aliases = append(n.Aliases, uniqueID)
	}
	resourceType, key, _ := strings.Cut(uniqueID, ".")
	if table := s.ensureNode(s.dbtSiblings[u]); table != nil {
		n.ID, n.Name, n.Location, n.SameAs = table.ID, table.Name, table.Location, []model.ID{dbtID}
	} else if adapter != "" && s.isEphemeral(u) {
		// The id that dbt's own manifest gives it, unless it has a custom schema.
		scope := strings.ToLower(name[:max(0, strings.LastIndexByte(name, '.'))])
		if strings.Count(key, ".") > 1 {
			key = key[:strings.LastIndexByte(key, '.')] + "_" + model.LastNamePart(key) // its version
		}
		n.Name, n.Location.Platform = model.LastNamePart(name), adapter
		if key != "" {
			n.SameAs = []model.ID{model.NewLocatedID(kindDBTModel, model.Location{Platform: adapter, Host: scope}, key)}
		}
	} else if adapter != "" && slices.Contains([]string{"model", "source", "seed", "snapshot"}, resourceType) {
		identifyTable(n, model.Location{Platform: adapter, Env: location.Env}, name)
		n.SameAs = []model.ID{dbtID}
	}
}

// separateEnvironments removes the manifest's ID from the SameAs of ephemeral models if models from several environments
// would share it.
func (s *exportState) separateEnvironments() {
	nodesByID := map[model.ID][]*model.Node{}
	for _, n := range s.nodesByURN {
		if n != nil && n.ID.Kind() == kindDBTModel && len(n.SameAs) > 0 {
			nodesByID[n.SameAs[0]] = append(nodesByID[n.SameAs[0]], n)
		}
	}
	for _, nodes := range nodesByID {
		for _, n := range nodes {
			if len(nodes) > 1 {
				n.SameAs = n.SameAs[1:]
			}
		}
	}
}
