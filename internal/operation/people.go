package operation

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"riffle/internal/analysis/people"
	"riffle/internal/catalog"
	"riffle/internal/notes"
	"riffle/internal/report"
	"riffle/internal/report/pagereport"
	"riffle/internal/report/peoplereport"
	"riffle/model"
)

func definePeopleOperations() []Operation {
	return []Operation{defineHome(), defineAlerts(), definePerson(), defineTeam(), defineExperts(), defineMetrics()}
}

// DeclareUser declares --user, which is the person who runs the command unless given.
func (s *ParameterSet) DeclareUser(target *catalog.Author, usage string) {
	var name string
	s.DeclareText(&name, "user", "", usage).Complete = completeKind(model.KindUser)
	s.addResolver(func(env *Env, _ []string) (err error) {
		*target, err = resolveUser(env.Catalog, name, env.User)
		return err
	})
}

// resolveUser returns the person or team with name, or without one the person with account. It rejects somebody whom
// neither the catalog nor a note knows, because an empty list of alerts would read as good news.
func resolveUser(c *catalog.Catalog, name, account string) (catalog.Author, error) {
	user := c.ResolveAuthor(cmp.Or(name, account))
	if user.IsKnown || len(notes.ListFollows(c, user))+len(notes.ListFavorites(c, user))+len(notes.ListRecentViews(c, user)) > 0 {
		return user, nil
	} else if name == "" {
		return user, catalog.RequestErrorf("%q is not a person in the catalog; give --user, or set user in the configuration", user.Name)
	}
	n, err := c.ResolveInKind(name, model.KindGroup)
	if err != nil {
		n, err = c.ResolveInKind(name, model.KindUser)
	}
	if err != nil {
		return user, err
	}
	return c.ResolveNodeAuthor(n), nil
}

// DeclareSectionLimit declares the --limit of each list on a page. Unless it is given, only a terminal has one.
func (s *ParameterSet) DeclareSectionLimit(target *int) {
	const interactiveLimit = 10
	limit := s.DeclareCount(target, "limit", 0, "how many of each list to print; 0 for all (default: 10 on a terminal)")
	s.addResolver(func(env *Env, _ []string) error {
		if !limit.IsSet && env.Printer.IsInteractive() {
			*target = interactiveLimit
		}
		return nil
	})
}

func defineHome() Operation {
	type params struct{ user catalog.Author }
	return &Definition[params, peoplereport.HomePage]{
		Name:            "home",
		Summary:         "Print your alerts, favourites, recent pages and recommendations",
		Example:         "  riffle home\n  riffle home --user kwame.boateng --json",
		RemoteFrontEnds: FrontEndSSH,
		Declare: func(s *ParameterSet, p *params) {
			s.DeclareUser(&p.user, "the person whose home to print (default: you)")
		},
		Run: func(_ context.Context, env *Env, p *params) (peoplereport.HomePage, error) {
			return peoplereport.NewHomePage(env.Catalog, p.user, env.StaleSettings, env.Now()), nil
		},
		Print: func(env *Env, _ *params, home peoplereport.HomePage) error {
			return peoplereport.PrintHome(env.Printer, home, env.Now())
		},
	}
}

func defineAlerts() Operation {
	const allTopics people.AlertTopic = "all"
	type params struct {
		user  catalog.Author
		topic people.AlertTopic
	}
	return &Definition[params, catalog.ResultList[peoplereport.AlertRow]]{
		Name:    "alerts",
		Summary: "Print your alerts, for cron or chat",
		Description: `Print the alerts of the home screen, one a line: failures at or upstream of what you own, made
or follow; your tables that have gone unread; what the teams that you follow pinned this week;
and a word of recognition. With nothing to tell it prints nothing, so cron sends no mail.`,
		Example: "  riffle alerts\n  riffle alerts --user finance --topic trouble --format markdown",
		Formats: []report.Format{report.FormatText, report.FormatJSON, report.FormatMarkdown}, RemoteFrontEnds: FrontEndSSH,
		Declare: func(s *ParameterSet, p *params) {
			s.DeclareUser(&p.user, "the person, or team, whose alerts to print (default: you)")
			s.DeclareChoice(&p.topic, "topic", "print only these", allTopics, people.TopicUnhealthy, people.TopicUnread, people.TopicPinned, people.TopicMostViewed)
		},
		Run: func(_ context.Context, env *Env, p *params) (catalog.ResultList[peoplereport.AlertRow], error) {
			alerts := peoplereport.ListAlerts(env.Catalog, p.user, env.StaleSettings, env.Now())
			return catalog.NewList(slices.DeleteFunc(alerts, func(alert peoplereport.AlertRow) bool { return p.topic != allTopics && p.topic != alert.Topic })), nil
		},
		Print: func(env *Env, p *params, alerts catalog.ResultList[peoplereport.AlertRow]) error {
			return peoplereport.PrintAlerts(env.Printer, p.user, alerts)
		},
	}
}

type profileParams struct {
	nameWords []string
	limit     int
}

func definePerson() Operation {
	return &Definition[profileParams, peoplereport.PersonPage]{
		Name: "person", Usage: "[NAME]",
		Summary:         "Print a person's contact, teams, and what they use, own and made",
		Description:     "Print a person's contact and teams, and what they use most, own, created and favourited.\nNAME is their name, id, login or email, whose domain may be left out. Without it, the person is you.",
		Example:         "  riffle person amara.okafor\n  riffle person 'Gordon Baird' --json",
		RemoteFrontEnds: FrontEndSSH,
		Declare: func(s *ParameterSet, p *profileParams) {
			s.DeclareArgs(&p.nameWords, Arguments{MaxCount: UnlimitedArguments, Complete: completeKind(model.KindUser)})
			s.DeclareSectionLimit(&p.limit)
		},
		Run: func(_ context.Context, env *Env, p *profileParams) (peoplereport.PersonPage, error) {
			n, err := env.Catalog.ResolveInKind(cmp.Or(strings.Join(p.nameWords, " "), env.User), model.KindUser)
			if err != nil {
				return peoplereport.PersonPage{}, err
			}
			return peoplereport.NewPersonPage(env.Catalog, n, p.limit), nil
		},
		Print: func(env *Env, _ *profileParams, person peoplereport.PersonPage) error {
			return peoplereport.PrintPerson(env.Printer, person)
		},
	}
}

func defineTeam() Operation {
	return &Definition[profileParams, peoplereport.TeamPage]{
		Name: "team", Usage: "NAME",
		Summary:         "Print a team's members, its pins, and what it uses most",
		Example:         "  riffle team finance",
		RemoteFrontEnds: FrontEndSSH,
		Declare: func(s *ParameterSet, p *profileParams) {
			s.DeclareArgs(&p.nameWords, Arguments{MinCount: 1, MaxCount: UnlimitedArguments, Complete: completeKind(model.KindGroup)})
			s.DeclareSectionLimit(&p.limit)
		},
		Run: func(_ context.Context, env *Env, p *profileParams) (peoplereport.TeamPage, error) {
			n, err := env.Catalog.ResolveInKind(strings.Join(p.nameWords, " "), model.KindGroup)
			if err != nil {
				return peoplereport.TeamPage{}, err
			}
			return peoplereport.NewTeamPage(env.Catalog, n, p.limit), nil
		},
		Print: func(env *Env, _ *profileParams, team peoplereport.TeamPage) error {
			return peoplereport.PrintTeam(env.Printer, team)
		},
	}
}

func defineExperts() Operation {
	type params struct{ refs []catalog.Ref }
	return &Definition[params, catalog.ResultList[pagereport.ExpertRow]]{
		Name: "experts", Usage: "REF",
		Summary: "List whom to ask about a node, and why",
		Description: `List whom to ask about a node: who created or owns it or its job, and its five heaviest
users. Former employees come last, and service accounts are left out.

` + refHelp,
		Example: "  riffle experts core.fct_payments",
		Formats: report.ListFormats(), RemoteFrontEnds: FrontEndSSH,
		Declare: func(s *ParameterSet, p *params) {
			s.DeclareNodeRefs(&p.refs)
			s.Arguments.MinCount, s.Arguments.MaxCount = 1, 1
		},
		Run: func(_ context.Context, env *Env, p *params) (catalog.ResultList[pagereport.ExpertRow], error) {
			if len(p.refs) > 1 { // standard input may hold several
				return catalog.ResultList[pagereport.ExpertRow]{}, catalog.RequestErrorf("experts takes one node, and got %d", len(p.refs))
			}
			return catalog.NewList(pagereport.ListExperts(env.Catalog, p.refs[0].Node)), nil
		},
		Print: func(env *Env, p *params, experts catalog.ResultList[pagereport.ExpertRow]) error {
			if experts.TotalCount == 0 {
				env.Printer.PrintNotice("No person is known to have created, owned or used %s.", env.Catalog.Name(p.refs[0].Node))
			}
			return env.Printer.PrintList(experts, peoplereport.NewExpertTable(experts.Results))
		},
	}
}

func defineMetrics() Operation {
	return &Definition[struct{}, catalog.ResultList[peoplereport.MetricRow]]{
		Name:        "metrics",
		Summary:     "List the company's metrics, with their latest value and health",
		Description: "List the metrics that have the tag \"company\", with their definition, owner, latest value,\nand health: their own, and that of all that is upstream.",
		Formats:     report.ListFormats(), RemoteFrontEnds: FrontEndSSH,
		Run: func(_ context.Context, env *Env, _ *struct{}) (catalog.ResultList[peoplereport.MetricRow], error) {
			return catalog.NewList(peoplereport.NewMetricRows(env.Catalog, people.ListCompanyMetrics(env.Catalog))), nil
		},
		Print: func(env *Env, _ *struct{}, metrics catalog.ResultList[peoplereport.MetricRow]) error {
			if metrics.TotalCount == 0 {
				env.Printer.PrintNotice("No metric has the tag \"company\".")
			}
			return env.Printer.PrintList(metrics, peoplereport.NewMetricTable(metrics.Results, env.Printer.IsInteractive()))
		},
	}
}
