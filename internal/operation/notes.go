package operation

import (
	"context"
	"errors"
	"io/fs"
	"strings"

	"riffle/internal/catalog"
	"riffle/internal/notes"
	"riffle/internal/report"
	"riffle/internal/sliceutil"
	"riffle/internal/textformat"
	"riffle/model"
)

func defineNoteOperations() []Operation { return []Operation{defineListNotes(), defineUndo()} }

// editParams are the parameters that operations which write notes have in common.
type editParams struct {
	args      []string
	isRemoval bool
}

// declare declares the arguments, which start with a REF, and --remove.
func (p *editParams) declare(s *ParameterSet, minArgs, maxArgs int, removeUsage string) {
	s.DeclareArgs(&p.args, Arguments{MinCount: minArgs, MaxCount: maxArgs, Complete: completeRef})
	s.DeclareBool(&p.isRemoval, "remove", removeUsage)
}

// editDefinition declares an operation that writes notes. PlanEdits turns its parameters into the edits to write.
type editDefinition[P any] struct {
	Spec
	Declare   func(s *ParameterSet, p *P)
	PlanEdits func(env *Env, p *P) ([]notes.Edit, error)
}

// editResult is the node of the last note that was written, with that note's id.
type editResult struct {
	catalog.Summary
	NoteID string `json:"note"`

	rows []report.NoteRow
}

func (d editDefinition[P]) build() Operation {
	d.WritesStore = true
	return &Definition[P, editResult]{
		Spec: d.Spec, Declare: d.Declare,
		Run: func(ctx context.Context, env *Env, p *P) (editResult, error) {
			edits, err := d.PlanEdits(env, p)
			if err != nil {
				return editResult{}, err
			}
			return writeEdits(ctx, env, edits)
		},
		Print: func(env *Env, _ *P, result editResult) error {
			if env.Printer.IsJSON() {
				return env.Printer.PrintJSON(result)
			}
			lines := sliceutil.Map(result.rows, func(row report.NoteRow) string {
				return textformat.SanitizeLine(row.SubjectName+": "+row.ActionText) + "\n"
			})
			return env.Printer.PrintText(strings.Join(lines, ""))
		},
	}
}

func writeEdits(ctx context.Context, env *Env, edits []notes.Edit) (editResult, error) {
	written, err := notes.Write(env.Catalog, env.resolveCurrentAuthor(), env.Now(), edits...)
	if err != nil {
		return editResult{}, err
	}
	c := written.Catalog
	defer c.Close()
	if !c.PersistsNotes() {
		env.Printer.PrintNotice("Not kept: with --demo or --from, notes last only for this command.")
	} else if err := env.Host.Store().CompactNotes(ctx, c, written.Notes...); err != nil && !errors.Is(err, fs.ErrPermission) {
		env.Printer.PrintNotice("The note is saved, but could not be compacted into the store: %v", err)
	}
	rows := report.NewNoteRows(c, written.Notes)
	last := rows[len(rows)-1]
	node := catalog.Summary{ID: last.Node, Kind: last.Node.Kind(), Name: last.SubjectName, Aliases: []string{}}
	if last.Endpoints.SubjectIndex != model.NoNode {
		node = c.BuildSummary(last.Endpoints.SubjectIndex)
	}
	return editResult{node, last.ID, rows}, nil
}

// resolveCurrentAuthor returns the person who runs the operation.
func (env *Env) resolveCurrentAuthor() catalog.Author { return env.Catalog.ResolveAuthor(env.User) }

func defineListNotes() Operation {
	type params struct {
		refs              []string
		author            string
		showsOnlyOwnNotes bool
		limit             int
		filter            notes.Filter
	}
	return &Definition[params, catalog.ResultList[report.NoteRow]]{
		Name: "notes", Usage: "[REF]",
		Summary: "List what people have written, newest first",
		Example: "  riffle notes core.fct_payments\n  riffle notes --orphans",
		Formats: report.ListFormats(), RemoteFrontEnds: FrontEndSSH,
		Declare: func(s *ParameterSet, p *params) {
			s.DeclareArgs(&p.refs, Arguments{MaxCount: 1, Complete: completeRef})
			s.DeclareText(&p.author, "by", "", "only those of this `person`")
			s.DeclareBool(&p.showsOnlyOwnNotes, "mine", "only yours")
			s.DeclareInt(&p.limit, "limit", "the maximum number of notes")
			s.DeclareBool(&p.filter.SelectsOnlyOrphans, "orphans", "only those whose node or column no longer exists")
			s.DeclareBool(&p.filter.IncludeUndone, "all", "include undone notes, and the notes that undo them")
			s.MarkExclusive("by", "mine")
		},
		Run: func(_ context.Context, env *Env, p *params) (catalog.ResultList[report.NoteRow], error) {
			c, filter := env.Catalog, p.filter
			if p.showsOnlyOwnNotes {
				filter.Author = new(env.resolveCurrentAuthor())
			} else if p.author != "" {
				filter.Author = new(resolveAuthor(c, p.author))
			}
			if len(p.refs) == 1 {
				ref, err := c.Resolve(p.refs[0])
				if err != nil {
					return catalog.ResultList[report.NoteRow]{}, err
				}
				filter.Subject = &ref
			}
			all := notes.List(c, filter)
			return catalog.ResultList[report.NoteRow]{TotalCount: len(all), Results: report.NewNoteRows(c, sliceutil.Head(all, p.limit))}, nil
		},
		Print: func(env *Env, _ *params, list catalog.ResultList[report.NoteRow]) error {
			return printPage(env, list, report.NewNoteTable(list.Results))
		},
	}
}

// resolveAuthor returns the person or team that text names, or else the author with that account, who need not be in the catalog.
func resolveAuthor(c *catalog.Catalog, text string) catalog.Author {
	if n, err := c.ResolveUserOrGroup(text); err == nil {
		return c.ResolveNodeAuthor(n)
	}
	return c.ResolveAuthor(text)
}

func defineUndo() Operation {
	type params struct{ noteIDs []string }
	return editDefinition[params]{
		Name: "undo", Usage: "[NOTE…]",
		Summary:     "Undo your last note, or the notes with these ids",
		Description: "Undo your last note, or the notes with the ids that `riffle notes` lists. Both stay in the history.",
		Declare: func(s *ParameterSet, p *params) {
			emptyCompleter := func(context.Context, *catalog.Catalog, string) []string { return nil }
			s.DeclareArgs(&p.noteIDs, Arguments{MaxCount: UnlimitedArguments, Complete: emptyCompleter})
		},
		PlanEdits: func(env *Env, p *params) ([]notes.Edit, error) {
			if len(p.noteIDs) == 0 {
				last, found := notes.FindLastNote(env.Catalog, env.resolveCurrentAuthor())
				if !found {
					return nil, catalog.RequestErrorf("you (%s) have no note to undo", env.User)
				}
				p.noteIDs = []string{last.ID}
			}
			return sliceutil.Map(p.noteIDs, func(id string) notes.Edit { return notes.Edit{Action: model.ActionUndo, Text: id} }), nil
		},
	}.build()
}
