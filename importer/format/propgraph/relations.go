package propgraph

import (
	"cmp"
	"slices"
	"strings"

	"riffle/importer"
	"riffle/importer/tabular"
	"riffle/model"
)

// Default relationship types for edges without one.
const (
	DefaultDirectedType   = "feeds"
	DefaultUndirectedType = "related"
)

// relationRule is the relation for a relationship type, before it is adjusted for the kinds of the endpoints.
type relationRule struct {
	rel          model.Rel
	isReversed   bool
	op           model.Op
	isKnown      bool
	literalRel   model.Rel // used between nodes of unknown kinds, where a type such as WRITTEN_BY is not lineage
	isConfigured bool      // configured types are not adjusted for the endpoints
}

// Provisional relations, which adjustForEndpoints resolves from the kinds of the endpoints.
const (
	relUses       model.Rel = "uses"
	relAssociated model.Rel = "associated"
)

// relationSynonyms lists, separated by spaces, the normalized types that have the direction of rel and those that have the
// opposite one.
type relationSynonyms struct {
	rel                         model.Rel
	forwardNames, backwardNames string
}

func listRelationSynonyms() []relationSynonyms {
	return []relationSynonyms{
		{model.RelFeeds,
			"feeds feed feedsinto flowsto flowsinto lineage directed upstreamof hasdownstream downstream inputto inputof sourceof dependencyof " +
				"writes write writesto wrote produces produced outputs output hasoutput generates loads loadsinto populates builds updates inserts " +
				"publishesto transformsto transformedinto precedes triggers usedin tableofdashboard insert delete readdelta",
			"fedby downstreamof hasupstream upstream dependson depends dependsupon requires derivedfrom wasderivedfrom derivesfrom sourcedfrom builtfrom " +
				"basedon createdfrom hasinput writtenby producedby generatedby wasgeneratedby loadedby populatedby outputof triggeredby dashboardwithtable"},
		{relUses,
			"consumed consumes consume viewed views read reads readsfrom selectsfrom queried queries uses used accessed visited",
			"consumedby viewedby readby queriedby usedby accessedby"},
		{model.RelCreated, "created creates authored authorof creatorof", "createdby authoredby hasauthor hascreator"},
		{model.RelOwns, "owns own owned ownerof maintains", "ownedby owner hasowner maintainedby"},
		{model.RelFavorited, "favorited favourited favorite favourite favorites favourites liked likes starred bookmarked follow", "favoritedby favouritedby likedby"},
		{model.RelPinned, "pinned pins", "pinnedby"},
		{model.RelMemberOf, "memberof ismemberof worksin", "hasmember"},
		{model.RelPartOf,
			"partof ispartof belongsto containedin in inschema tableof columnof chartof schemaof",
			"contains includes haspart hastable hascolumn haschart hastask table column"},
		{model.RelReplicaOf, "replicaof", "hasreplica"},
		{relAssociated, "associated associatedwith", ""},
		{DefaultUndirectedType, "undirected", ""},
	}
}

func (m *Mapping) getRelationRule(relationship string) relationRule {
	rule, isCached := m.relationCache[relationship]
	if !isCached {
		rule = m.resolveRelationRule(relationship)
		m.relationCache[strings.Clone(relationship)] = rule
	}
	return rule
}

func (m *Mapping) resolveRelationRule(relationship string) relationRule {
	key := tabular.NormalizeKey(relationship)
	if setting := m.relationships[key]; setting != "" {
		word, reversed := strings.CutSuffix(setting, " reversed")
		return relationRule{rel: model.Rel(cmp.Or(toSnakeCase(word), DefaultUndirectedType)), isReversed: reversed, isKnown: true, isConfigured: true}
	}
	op, _ := model.ParseOp(toSnakeCase(relationship))
	for _, entry := range listRelationSynonyms() {
		if backward := slices.Contains(strings.Fields(entry.backwardNames), key); backward || slices.Contains(strings.Fields(entry.forwardNames), key) {
			rule := relationRule{rel: entry.rel, isReversed: backward, op: op, isKnown: true}
			if entry.rel == model.RelFeeds && strings.HasSuffix(key, "by") {
				rule.literalRel = model.Rel(toSnakeCase(relationship))
			}
			return rule
		}
	}
	return relationRule{rel: model.Rel(cmp.Or(toSnakeCase(relationship), DefaultUndirectedType))}
}

// IsKnownRelationship reports whether a relationship type has a meaning, configured or by default.
func (m *Mapping) IsKnownRelationship(relationship string) bool {
	return m.getRelationRule(relationship).isKnown
}

// InferEndpointKinds returns the kinds that relationship implies for endpoints without a label: an owner is a user, and only a group
// has members.
func (m *Mapping) InferEndpointKinds(relationship string) (from, to model.Kind) {
	rule := m.getRelationRule(relationship)
	switch rule.rel {
	case model.RelOwns, model.RelFavorited, model.RelPinned:
		from = model.KindUser
	case model.RelMemberOf:
		from, to = model.KindUser, model.KindGroup
	}
	if rule.isReversed {
		return to, from
	}
	return from, to
}

// BuildEdge returns the edge for a relationship, whose Rel may be model.RelConsumed. It returns false if the type is
// configured as "ignore".
func (m *Mapping) BuildEdge(from model.ID, relationship string, to model.ID) (model.Edge, bool) {
	rule := m.getRelationRule(relationship)
	if rule.literalRel != "" && !from.Kind().IsKnown() && !to.Kind().IsKnown() {
		rule = relationRule{rel: rule.literalRel}
	}
	e := model.Edge{From: from, Rel: rule.rel, To: to}
	if rule.isReversed {
		e.From, e.To = to, from
	}
	if !rule.isConfigured {
		adjustForEndpoints(&e)
		if e.Rel == model.RelFeeds {
			e.Op = rule.op
		}
	}
	return e, rule.rel != ignoreSetting
}

// adjustForEndpoints adjusts the relation and direction of e for the kinds of its endpoints. For example, a user who reads a
// table consumes it, but a job that reads a table is fed by it.
func adjustForEndpoints(e *model.Edge) {
	from, to := e.From.Kind(), e.To.Kind()
	set := func(rel model.Rel, reversed bool) {
		e.Rel = rel
		if reversed {
			e.From, e.To = e.To, e.From
		}
	}
	switch isGrouping := e.Rel == model.RelPartOf || e.Rel == relAssociated; {
	case e.Rel == relUses && isUserOrGroup(from) != isUserOrGroup(to):
		set(model.RelConsumed, isUserOrGroup(to))
	case e.Rel == relUses && !isUserOrGroup(from):
		set(model.RelFeeds, to != model.KindJob || from == model.KindJob)
	case e.Rel == model.RelCreated && from == model.KindJob:
		set(model.RelFeeds, false)
	case isGrouping && isUserOrGroup(from) && isUserOrGroup(to) && from != to:
		set(model.RelMemberOf, from == model.KindGroup)
	case e.Rel == model.RelPartOf && from == model.KindChart && getPipelineStage(to) > getPipelineStage(from):
		set(model.RelFeeds, false)
	case e.Rel == relAssociated && getPipelineStage(from) > 0 && getPipelineStage(to) > 0 && getPipelineStage(from) != getPipelineStage(to):
		set(model.RelFeeds, getPipelineStage(from) > getPipelineStage(to))
	case slices.Contains([]model.Rel{model.RelOwns, model.RelCreated, model.RelFavorited, model.RelPinned}, e.Rel) && isUserOrGroup(to) && !isUserOrGroup(from):
		set(e.Rel, true)
	case e.Rel == model.RelFeeds && from == model.KindUser && !isUserOrGroup(to): // "wrote" a post, "updates" a table
		set(DefaultUndirectedType, false)
	}
}

func isUserOrGroup(kind model.Kind) bool { return kind == model.KindUser || kind == model.KindGroup }

// getPipelineStage returns the position of kind among those between which data flows in only one direction, or zero for other
// kinds.
func getPipelineStage(kind model.Kind) int {
	return 1 + slices.Index([]model.Kind{model.KindTable, importer.KindDataset, model.KindMetric, model.KindChart, model.KindDashboard, model.KindWorkbook, model.KindPost}, kind)
}

// IsOrganizational reports whether rel expresses containment, ownership or curation, and so is no evidence that two nodes are
// similar.
func IsOrganizational(rel model.Rel) bool {
	return slices.Contains([]model.Rel{model.RelPartOf, model.RelMemberOf, model.RelCreated, model.RelOwns, model.RelFavorited, model.RelPinned}, rel)
}
