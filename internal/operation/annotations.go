package operation

import (
	"riffle/internal/catalog"
	"riffle/internal/notes"
	"riffle/internal/sliceutil"
	"riffle/model"
)

func defineAnnotationOperations() []Operation {
	return []Operation{
		defineDescribe(), defineComment(), defineTag(), defineCertify(), defineDeprecate(),
		defineToggle(model.ActionFavorite, "Keep nodes on your home screen", "remove them from your favourites", "favourite"),
		defineToggle(model.ActionFollow, "Follow nodes, people or teams in your alerts", "stop following them"),
	}
}

func defineDescribe() Operation {
	return editDefinition[editParams]{
		Name: "describe", Usage: "REF [TEXT]",
		Summary: "Write the description of a node or a column",
		Description: `Write the description of a node, or of REF#column. It wins over every source's, and no
import overwrites it. Without TEXT, $VISUAL or $EDITOR opens; "-" reads standard input.`,
		Example: "  riffle describe core.sailing_lookup 'One row per sailing.'\n  echo 'How it was paid.' | riffle describe 'core.fct_payments#method' -",
		Declare: func(s *ParameterSet, p *editParams) {
			p.declare(s, 1, UnlimitedArguments, "restore the sources' description")
		},
		PlanEdits: func(env *Env, p *editParams) ([]notes.Edit, error) {
			ref, err := env.Catalog.Resolve(p.args[0])
			edit := notes.Edit{Action: model.ActionDescribe, Ref: ref, IsRemoval: p.isRemoval}
			if err == nil && !p.isRemoval {
				edit.Text, err = env.Host.ReadText(p.args[1:], catalog.ReadDescription(env.Catalog, ref))
			}
			return []notes.Edit{edit}, err
		},
	}.build()
}

func defineComment() Operation {
	return editDefinition[editParams]{
		Name: "comment", Usage: "REF [TEXT]",
		Summary:     "Leave a comment on a node or a column",
		Description: `Leave a comment on a node, or on REF#column. Without TEXT, $VISUAL or $EDITOR opens; "-" reads standard input.`,
		Example:     "  riffle comment core.fct_payments 'Amounts before 2024 are in cents.'",
		Declare: func(s *ParameterSet, p *editParams) {
			p.declare(s, 1, UnlimitedArguments, "remove your last comment on it")
		},
		PlanEdits: func(env *Env, p *editParams) ([]notes.Edit, error) {
			ref, err := env.Catalog.Resolve(p.args[0])
			if err != nil {
				return nil, err
			} else if !p.isRemoval {
				text, err := env.Host.ReadText(p.args[1:], "")
				return []notes.Edit{{Action: model.ActionComment, Ref: ref, Text: text}}, err
			}
			comments := notes.List(env.Catalog, notes.Filter{Subject: &ref, Author: new(env.resolveCurrentAuthor()), Action: model.ActionComment})
			if len(comments) == 0 {
				return nil, catalog.RequestErrorf("you have no comment on %s", env.Catalog.FormatRef(ref))
			}
			return []notes.Edit{{Action: model.ActionUndo, Text: comments[0].ID}}, nil
		},
	}.build()
}

func defineTag() Operation {
	return editDefinition[editParams]{
		Name: "tag", Usage: "REF TAG…",
		Summary: "Tag a node or a column",
		Example: "  riffle tag 'marts.campaign_audience#contact' pii",
		Declare: func(s *ParameterSet, p *editParams) {
			p.declare(s, 2, UnlimitedArguments, "remove the tags, including those from a source")
		},
		PlanEdits: func(env *Env, p *editParams) ([]notes.Edit, error) {
			ref, err := env.Catalog.Resolve(p.args[0])
			return sliceutil.Map(p.args[1:], func(tag string) notes.Edit {
				return notes.Edit{Action: model.ActionTag, Ref: ref, Text: tag, IsRemoval: p.isRemoval}
			}), err
		},
	}.build()
}

// bulkParams are the parameters of an operation that makes the same edit to each of several refs.
type bulkParams struct {
	refs              []catalog.Ref
	isRemoval         bool
	reason, successor string
}

func (p *bulkParams) declare(s *ParameterSet, removeUsage string) {
	s.DeclareRefs(&p.refs)
	s.DeclareBool(&p.isRemoval, "remove", removeUsage)
}

func (p *bulkParams) declareReason(s *ParameterSet) {
	s.DeclareText(&p.reason, "reason", "", "the reason, as free `text`")
}

func (p *bulkParams) planEdits(action model.Action, other *model.NodeIndex) []notes.Edit {
	return sliceutil.Map(p.refs, func(ref catalog.Ref) notes.Edit {
		return notes.Edit{Action: action, Ref: ref, IsRemoval: p.isRemoval, Text: p.reason, RelatedNode: other}
	})
}

func defineToggle(action model.Action, summary, removeUsage string, aliases ...string) Operation {
	return editDefinition[bulkParams]{
		Name: string(action), Usage: "REF…", Aliases: aliases, Summary: summary,
		Declare:   func(s *ParameterSet, p *bulkParams) { p.declare(s, removeUsage) },
		PlanEdits: func(_ *Env, p *bulkParams) ([]notes.Edit, error) { return p.planEdits(action, nil), nil },
	}.build()
}

func defineCertify() Operation {
	return editDefinition[bulkParams]{
		Name: "certify", Usage: "REF…",
		Summary: "Mark nodes as trusted, which lifts them in search",
		Declare: func(s *ParameterSet, p *bulkParams) {
			p.declare(s, "remove the certification")
			p.declareReason(s)
		},
		PlanEdits: func(_ *Env, p *bulkParams) ([]notes.Edit, error) { return p.planEdits(model.ActionCertify, nil), nil },
	}.build()
}

func defineDeprecate() Operation {
	return editDefinition[bulkParams]{
		Name: "deprecate", Usage: "REF…",
		Summary: "Mark nodes as no longer to be used, which lowers them in search",
		Example: "  riffle deprecate marts.revenue_monthly_v1 --successor marts.revenue_daily --reason 'Stops loading in March.'",
		Declare: func(s *ParameterSet, p *bulkParams) {
			p.declare(s, "remove the deprecation")
			p.declareReason(s)
			s.DeclareText(&p.successor, "successor", "", "the `REF` to use in its place")
			s.MarkExclusive("remove", "successor")
		},
		PlanEdits: func(env *Env, p *bulkParams) ([]notes.Edit, error) {
			if p.successor == "" {
				return p.planEdits(model.ActionDeprecate, nil), nil
			}
			successor, err := resolveNode(env.Catalog, p.successor)
			return p.planEdits(model.ActionDeprecate, &successor), err
		},
	}.build()
}

// resolveNode resolves a REF that may not be a column.
func resolveNode(c *catalog.Catalog, text string) (model.NodeIndex, error) {
	ref, err := c.Resolve(text)
	if err == nil && ref.Column != "" {
		err = catalog.RequestErrorf("%s is a column; name its node alone", c.FormatRef(ref))
	}
	return ref.Node, err
}
