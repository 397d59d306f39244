package operation

import (
	"context"
	"slices"

	"riffle/internal/analysis/governance"
	"riffle/internal/analysis/governance/rules"
	"riffle/internal/catalog"
	"riffle/internal/report"
	"riffle/internal/report/governancereport"
	"riffle/internal/sliceutil"
	"riffle/internal/textformat"
	"riffle/model"
)

func defineGovernanceOperations() []Operation {
	return []Operation{defineStale(), defineCritical(), defineCheck()}
}

// filterKinds returns the items whose node has one of kinds, or all of them for no kinds.
func filterKinds[T any](c *catalog.Catalog, kinds []model.Kind, items []T, nodeOf func(T) model.NodeIndex) []T {
	if len(kinds) == 0 {
		return items
	}
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool { return !slices.Contains(kinds, c.Kind(nodeOf(item))) })
}

// streamedList is a result that may have hundreds of thousands of rows, so that both its forms make them as they are written.
type streamedList struct {
	report.StreamedList
	table                  report.Table
	shownCount, totalCount int
}

func (l streamedList) print(env *Env) error {
	defer env.Printer.NotifyOmitted(l.shownCount, l.totalCount)
	return env.Printer.PrintStreamed(l.StreamedList, l.table)
}

func defineStale() Operation {
	type params struct {
		kinds             []model.Kind
		days, limit       int
		daysFlag          *Parameter
		listsUnknownUsage bool
	}
	type result struct {
		streamedList
		stale *governance.StaleReport
	}
	return &Definition[params, result]{
		Name:    "stale",
		Summary: "List what nobody reads, in a safe order of deletion",
		Description: `List what nobody has consumed for some days and that feeds nothing consumed, chain by
chain, with readers before what they read. Days count back from each source's newest day
of usage. Where usage does not cover a node, or anything downstream of it, for all of the
days, its use is unknown and it is not listed.`,
		Example: "  riffle stale --days 30\n  riffle stale --format csv > deletions.csv\n  riffle stale --unknown",
		Formats: report.ListFormats(), RemoteFrontEnds: FrontEndSSH,
		Declare: func(s *ParameterSet, p *params) {
			s.DeclareKinds(&p.kinds)
			p.daysFlag = s.DeclareInt(&p.days, "days", "for how many days (default: days under [stale], else 90)")
			s.DeclareCount(&p.limit, "limit", 0, limitUsage)
			s.DeclareBool(&p.listsUnknownUsage, "unknown", "list the nodes whose use is unknown instead, with the reason")
		},
		Run: func(_ context.Context, env *Env, p *params) (result, error) {
			c, settings := env.Catalog, env.StaleSettings
			if p.daysFlag.IsSet {
				settings.Days = p.days
				if p.days == 0 || settings.Validate() != nil {
					return result{}, catalog.RequestErrorf("--days must be from 1 to %d", governance.MaxStaleDays)
				}
			}
			stale := governance.FindStaleNodes(c, settings)
			if p.listsUnknownUsage {
				all := filterKinds(c, p.kinds, stale.ListUnknownUsage(), func(u governance.UnknownUsage) model.NodeIndex { return u.Node })
				shown := sliceutil.Head(all, p.limit)
				document := governancereport.NewUnknownUsageDocument(c, stale, shown, len(all))
				return result{streamedList{document, governancereport.NewUnknownUsageTable(c, shown), len(shown), len(all)}, stale}, nil
			}
			all := filterKinds(c, p.kinds, stale.Nodes, func(node governance.StaleNode) model.NodeIndex { return node.Node })
			shown := sliceutil.Head(all, p.limit)
			document := governancereport.NewStaleDocument(c, stale, shown, len(all))
			return result{streamedList{document, governancereport.NewStaleTable(c, shown, settings, env.Printer.IsInteractive()), len(shown), len(all)}, stale}, nil
		},
		Print: func(env *Env, p *params, r result) error {
			if !p.listsUnknownUsage {
				env.Printer.PrintHeading(governancereport.FormatStaleSummaryLine(r.stale))
			}
			defer governancereport.PrintStaleCaveats(env.Printer, r.stale, p.listsUnknownUsage)
			return r.print(env)
		},
	}
}

func defineCritical() Operation {
	type params struct {
		kinds []model.Kind
		limit int
	}
	return &Definition[params, streamedList]{
		Name: "critical", Aliases: []string{"spof"},
		Summary: "List single points of failure, by the people who depend on them",
		Description: `List what others are built from, by the number of people who used it, or anything
downstream of it, in 28 days.`,
		Example: "  riffle critical --limit 20\n  riffle critical --kind job --format csv",
		Formats: report.ListFormats(), RemoteFrontEnds: FrontEndSSH,
		Declare: func(s *ParameterSet, p *params) {
			s.DeclareKinds(&p.kinds)
			s.DeclareCount(&p.limit, "limit", 0, limitUsage)
		},
		Run: func(_ context.Context, env *Env, p *params) (streamedList, error) {
			c := env.Catalog
			all := filterKinds(c, p.kinds, governance.ListCriticalNodes(c), func(node governance.CriticalNode) model.NodeIndex { return node.Node })
			shown := sliceutil.Head(all, p.limit)
			return streamedList{governancereport.NewCriticalDocument(c, shown, len(all)), governancereport.NewCriticalTable(c, shown), len(shown), len(all)}, nil
		},
		Print: func(env *Env, _ *params, list streamedList) error {
			if env.Catalog.HasUsage() {
				env.Printer.PrintHeading(textformat.FormatQuantity(list.totalCount, "node") + " that people depend on")
			} else {
				env.Printer.PrintNotice("No source has usage, so who depends on what is unknown.")
			}
			return list.print(env)
		},
	}
}

type checkParams struct {
	selectedRules            []string
	failOn                   rules.Severity
	baseline, newBaseline    string
	limit                    int
	showsOnlyOutcomes        bool
	failOnFlag, baselineFlag *Parameter
	limitFlag                *Parameter
}

func defineCheck() Operation {
	return &Definition[checkParams, governancereport.CheckDocument]{
		Name:    "check",
		Summary: "Check data products, data set health, personal data and identity",
		Description: `Check the rules for data products, the health of data sets, personal data and identity.
Each rule passes, fails, or has no data to check. Any finding gives exit status 3, unless
--fail-on raises the severity that does. Severities, exceptions and thresholds are under
[check] in the configuration.`,
		Example: `  riffle check --rule personal-data --limit 0   # exits with 3 if it finds anything
  riffle check --write-baseline accepted.jsonl
  riffle check --baseline accepted.jsonl --fail-on warning`,
		Formats: report.ListFormats(), RemoteFrontEnds: FrontEndSSH,
		Declare: func(s *ParameterSet, p *checkParams) {
			p.failOnFlag = s.DeclareChoice(&p.failOn, "fail-on", "the least severity that gives exit status 3", rules.SeverityInfo, rules.SeverityWarning, rules.SeverityError, rules.SeverityOff)
			s.DeclareCommaList(&p.selectedRules, "rule", "run only the rule or group with this `name`; repeatable").Choices = rules.ListNames()
			p.baselineFlag = s.DeclarePath(&p.baseline, "baseline", "leave out the findings that this `file` accepts")
			s.DeclarePath(&p.newBaseline, "write-baseline", "accept every finding, by writing them to this `file`")
			p.limitFlag = s.DeclareCount(&p.limit, "limit", 0, "how many findings of each rule to list; 0 for all (default: all, but 10 on a terminal)")
			s.DeclareBool(&p.showsOnlyOutcomes, "rules", "list each rule's outcome, without its findings")
			s.MarkExclusive("write-baseline", "rule") // the other rules' accepted findings would be lost
		},
		Run: runCheck,
		Print: func(env *Env, p *checkParams, document governancereport.CheckDocument) error {
			if p.newBaseline != "" {
				return governancereport.WriteBaseline(env.Printer, env.Catalog, document.Report, p.newBaseline)
			}
			if err := governancereport.PrintCheck(env.Printer, env.Catalog, document); err != nil || !document.Report.IsFailure() {
				return err
			}
			return ErrFindings
		},
	}
}

func runCheck(_ context.Context, env *Env, p *checkParams) (governancereport.CheckDocument, error) {
	const interactiveLimit = 10 // findings of each rule, once there are many
	for _, name := range p.selectedRules {
		if err := rules.ValidateName(name); err != nil {
			return governancereport.CheckDocument{}, catalog.RequestErrorf("%s", err)
		}
	}
	request := rules.Request{Settings: env.CheckSettings, SelectedRules: p.selectedRules}
	if p.failOnFlag.IsSet {
		request.FailOn = p.failOn
	}
	if p.newBaseline != "" {
		request.BaselinePath = ""
	} else if p.baselineFlag.IsSet {
		request.BaselinePath = p.baseline
	}
	checked, err := governance.CheckRules(env.Catalog, request)
	if err != nil {
		return governancereport.CheckDocument{}, err
	}
	limit := p.limit
	if !p.limitFlag.IsSet && env.Printer.IsInteractive() && len(checked.Findings) > 4*interactiveLimit {
		limit = interactiveLimit
	}
	return governancereport.NewCheckDocument(env.Catalog, checked, limit, p.showsOnlyOutcomes), nil
}
