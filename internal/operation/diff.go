package operation

import (
	"context"
	"os"
	"strconv"

	"riffle/importer"
	"riffle/internal/analysis/diff"
	"riffle/internal/catalog"
	"riffle/internal/report"
	"riffle/internal/report/diffreport"
	"riffle/internal/textformat"
)

// The values of diff's --fail-on.
const (
	failNever      = "never"
	failOnBreaking = "breaking"
	failOnChange   = "change"
)

func defineDiff() Operation {
	type params struct {
		versions []string
		failOn   string
		omitsSQL bool
	}
	return &Definition[params, diffreport.Document]{
		Name: "diff", Usage: "[OLD [NEW]]",
		Summary: "Show what changed, and what that breaks",
		Description: `Show the nodes, edges, columns, types and SQL that changed, each with its impact.

OLD and NEW are each a file or directory, or else a generation number, date or time of the store.
NEW is the store as it is now, unless given. With neither, the last two imports are compared.
A change is breaking if a node or column that is still read was removed or retyped.`,
		Example: "  riffle diff\n  riffle diff 2027-01-01\n  riffle diff prod-artifacts/ target/ --fail-on breaking --format markdown",
		Formats: []report.Format{report.FormatText, report.FormatJSON, report.FormatMarkdown}, RemoteFrontEnds: FrontEndSSH, SkipsCatalog: true,
		Declare: func(s *ParameterSet, p *params) {
			s.DeclareArgs(&p.versions, Arguments{MaxCount: 2, RemoteHelp: "It compares the last two imports; D in the explorer compares others."})
			s.DeclareChoice(&p.failOn, "fail-on", "when to exit with 3", failNever, failOnBreaking, failOnChange).RestrictTo(FrontEndCommandLine)
			s.DeclareBool(&p.omitsSQL, "no-sql", "leave the changed lines of SQL out of the text").RestrictTo(FrontEndCommandLine)
		},
		Run: func(ctx context.Context, env *Env, p *params) (diffreport.Document, error) {
			changes, err := compareVersions(ctx, env, p.versions)
			if err != nil {
				return diffreport.Document{}, err
			}
			return diffreport.NewDocument(changes), nil
		},
		Print: func(env *Env, p *params, document diffreport.Document) (err error) {
			switch env.Printer.Format {
			case report.FormatJSON:
				err = env.Printer.PrintJSON(document)
			case report.FormatMarkdown:
				err = env.Printer.PrintText(diffreport.FormatMarkdown(document.Diff, diffreport.MaxCommentBytes))
			default:
				err = diffreport.WriteText(env.Printer.Out, document.Diff, !p.omitsSQL)
			}
			if err == nil && (p.failOn == failOnBreaking && document.BreakingCount > 0 || p.failOn == failOnChange && len(document.Diff.GroupChanges()) > 0) {
				return ErrFindings
			}
			return err
		},
	}
}

// compareVersions compares OLD and NEW, OLD and the selected catalog, or with no versions the last two imports.
func compareVersions(ctx context.Context, env *Env, versions []string) (*diff.Diff, error) {
	switch store := env.Host.Store(); {
	case env.Host.Origin() != FromStore && len(versions) != 1:
		return nil, catalog.RequestErrorf("with --from, --at or --demo there is no earlier import to compare with; on the local command line, give OLD as the only argument")
	case len(versions) == 2 && versions[0] == importer.StdinPath && versions[1] == importer.StdinPath:
		return nil, catalog.RequestErrorf("only one of OLD and NEW can be standard input")
	case len(versions) == 0:
		previous, latest, err := store.FindLastImports()
		if err != nil {
			return nil, err
		}
		env.Printer.PrintNotice("From generation %d (%s) to %d (%s).", previous.Number, textformat.FormatTimestamp(previous.CreatedAt), latest.Number, textformat.FormatTimestamp(latest.CreatedAt))
		return diff.CompareGenerations(store, previous, latest)
	}
	before, err := openVersion(ctx, env.Host, versions[0])
	if err != nil {
		return nil, err
	}
	defer before.Close()
	var after *catalog.Catalog
	if len(versions) == 2 {
		after, err = openVersion(ctx, env.Host, versions[1])
	} else {
		after, err = env.Host.OpenCatalog(ctx)
	}
	if err != nil {
		return nil, err
	}
	defer after.Close()
	if len(versions) == 1 && len(catalog.ListSourceInfos(after)) == 0 {
		return nil, catalog.RequestErrorf("the store at %s is empty; give NEW as well", env.Host.Store().Dir)
	}
	return diff.CompareCatalogs(before, after), nil
}

// openVersion opens a generation if text is a number or a time and no file has that name. Otherwise it loads the file.
func openVersion(ctx context.Context, host Host, text string) (*catalog.Catalog, error) {
	_, numberErr := strconv.Atoi(text)
	_, timeErr := importer.ParseTime(text)
	if _, statErr := os.Stat(text); statErr != nil && (numberErr == nil || timeErr == nil) {
		return host.Store().OpenAt(text)
	}
	return host.LoadFiles(ctx, text)
}
