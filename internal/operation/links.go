package operation

import (
	"cmp"
	"strings"

	"riffle/internal/catalog"
	"riffle/internal/notes"
	"riffle/model"
)

func defineLinkOperations() []Operation {
	return []Operation{
		defineOwn(), definePin(),
		defineLink(false, Spec{
			Name: "link", Usage: "FROM [REL] TO",
			Summary:     "Add an edge that the sources miss",
			Description: "Add an edge that the sources miss: FROM feeds TO, unless another relation is named. `riffle unlink` removes it.",
			Example:     "  riffle link raw.weather marts.cafe_daily\n  riffle link callum.reid@example.com member_of finance",
		}),
		defineLink(true, Spec{
			Name: "unlink", Usage: "FROM [REL] TO", Summary: "Hide an edge that is wrong",
			Description: "Hide an edge that is wrong, whichever sources declare it. `riffle link` restores it.",
			Example:     "  riffle unlink staging.stg_refunds core.fct_payments",
		}),
	}
}

func definePin() Operation {
	type params struct {
		editParams
		team     string
		position int
	}
	return editDefinition[params]{
		Name: "pin", Usage: "REF [TEAM]",
		Summary:     "Pin a node to a team's page",
		Description: "Pin a node to a team's page. Without TEAM it is your one team, or your own page if you are in none.",
		Example:     "  riffle pin 'Daily revenue' finance --place 1",
		Declare: func(s *ParameterSet, p *params) {
			p.declare(s, 1, 2, "unpin it")
			s.DeclareText(&p.team, "team", "", "the same as `TEAM`")
			s.DeclareInt(&p.position, "place", "put it, or move it, to this `position` from 1 (default: last)")
		},
		PlanEdits: func(env *Env, p *params) ([]notes.Edit, error) {
			c, author := env.Catalog, env.resolveCurrentAuthor()
			ref, err := c.Resolve(p.args[0])
			if err != nil {
				return nil, err
			}
			if len(p.args) == 2 {
				p.team = p.args[1]
			}
			edit := notes.Edit{Action: model.ActionPin, Ref: ref, IsRemoval: p.isRemoval, Position: p.position}
			switch pinOwners := notes.ListPinOwners(c, author); {
			case p.team != "":
				edit.RelatedNode = new(model.NodeIndex)
				*edit.RelatedNode, err = c.ResolveUserOrGroup(p.team)
			case len(pinOwners) == 0:
				edit.NewRelatedID = author.ID
			case len(pinOwners) == 1:
				edit.RelatedNode = &pinOwners[0]
			default:
				err = &catalog.RefError{Ref: "your team", IsAmbiguous: true, MatchCount: len(pinOwners), Candidates: c.ListSummaries(pinOwners)}
			}
			if err == nil && edit.RelatedNode != nil && p.position > 0 && !p.isRemoval && c.HasEdge(*edit.RelatedNode, model.RelPinned, ref.Node) {
				edit.Action = model.ActionReorder
			}
			return []notes.Edit{edit}, err
		},
	}.build()
}

func defineOwn() Operation {
	type params struct {
		editParams
		keepsOtherOwners, isNew bool
	}
	return editDefinition[params]{
		Name: "own", Usage: "REF [OWNER]",
		Summary:     "Set the person or team that owns a node",
		Description: "Set the person or team that owns a node, in place of those that the sources name. Without OWNER it is you.",
		Example:     "  riffle own core.sailing_lookup operations\n  riffle own core.sailing_lookup callum.reid@example.com --add",
		Declare: func(s *ParameterSet, p *params) {
			p.declare(s, 1, 2, "remove OWNER, or without one restore the sources' owners")
			s.DeclareBool(&p.keepsOtherOwners, "add", "keep the other owners")
			s.DeclareBool(&p.isNew, "new", "OWNER is a login, an email or a group:NAME that no source knows")
			s.MarkExclusive("add", "remove")
			s.MarkExclusive("new", "remove")
		},
		PlanEdits: func(env *Env, p *params) ([]notes.Edit, error) {
			ref, err := env.Catalog.Resolve(p.args[0])
			edit := notes.Edit{Action: model.ActionSetOwner, Ref: ref, IsRemoval: p.isRemoval}
			if err != nil || p.isRemoval && len(p.args) == 1 {
				return []notes.Edit{edit}, err
			}
			if p.keepsOtherOwners || p.isRemoval {
				edit.Action, edit.Rel = model.ActionLink, model.RelOwns
			}
			switch author := env.resolveCurrentAuthor(); {
			case len(p.args) == 2:
				edit.RelatedNode, edit.NewRelatedID, err = resolveOwner(env.Catalog, p.args[1], p.isNew)
			case author.IsKnown:
				edit.RelatedNode = &author.Node
			default:
				edit.NewRelatedID = author.ID
			}
			return []notes.Edit{edit}, err
		},
	}.build()
}

// resolveOwner returns the person or team that text names. If there is none and mayBeNew is set, it returns the id to give them.
func resolveOwner(c *catalog.Catalog, text string, mayBeNew bool) (owner *model.NodeIndex, newID model.ID, err error) {
	n, err := c.ResolveUserOrGroup(text)
	if err == nil || !mayBeNew {
		return &n, "", err
	}
	if id := model.ID(text); id.Kind() == model.KindGroup && id.IsValid() {
		return nil, id, nil
	}
	return nil, c.ResolveAuthor(text).ID, nil
}

// defineLink declares link or, if hides is set, unlink.
func defineLink(hides bool, spec Spec) Operation {
	type params struct {
		args     []string
		relation string
	}
	return editDefinition[params]{
		Spec: spec,
		Declare: func(s *ParameterSet, p *params) {
			s.DeclareArgs(&p.args, Arguments{MinCount: 2, MaxCount: 3, Complete: completeRef})
			s.DeclareText(&p.relation, "rel", string(model.RelFeeds), "the same as `REL`")
		},
		PlanEdits: func(env *Env, p *params) ([]notes.Edit, error) {
			if len(p.args) == 3 {
				p.relation = p.args[1]
			}
			from, fromErr := resolveNode(env.Catalog, p.args[0])
			to, toErr := resolveNode(env.Catalog, p.args[len(p.args)-1])
			edit := notes.Edit{Action: model.ActionLink, IsRemoval: hides, RelatedNode: &from, Rel: model.Rel(strings.ToLower(p.relation)), Ref: catalog.Ref{Node: to}}
			return []notes.Edit{edit}, cmp.Or(fromErr, toErr)
		},
	}.build()
}
