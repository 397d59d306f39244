// Package people reads two generic CSV formats: an employee directory, and view counts per user and resource.
package people

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"golang.org/x/text/unicode/norm"

	"riffle/importer"
	"riffle/importer/tabular"
	"riffle/model"
)

// DirectoryFormat is the format of an employee directory: a list of people with their teams.
var DirectoryFormat = importer.Format{Name: "people", Recognize: recognizeDirectory, Read: readDirectory}

const (
	emailColumn = iota
	loginColumn
	nameColumn
	firstNameColumn
	lastNameColumn
	teamColumn
	chatColumn
	activeColumn
	roleColumn
	managerColumn
	serviceColumn
)

var directoryLayout = sync.OnceValue(func() tabular.Layout {
	return tabular.Layout{
		emailColumn:     tabular.OptionalColumn("email", "email address", "work email", "mail", "user email", "primary email"),
		loginColumn:     tabular.OptionalColumn("login", "username", "ldap", "user", "uid"),
		nameColumn:      tabular.OptionalColumn("name", "full name", "display name", "employee name"),
		firstNameColumn: tabular.OptionalColumn("first name", "given name"),
		lastNameColumn:  tabular.OptionalColumn("last name", "surname", "family name"),
		teamColumn:      tabular.OptionalColumn("team", "teams", "team name", "department", "group", "groups"),
		chatColumn:      tabular.OptionalColumn("chat", "slack", "slack id", "slack handle", "chat handle"),
		activeColumn:    tabular.OptionalColumn("active", "is active", "employment status", "status"),
		roleColumn:      tabular.OptionalColumn("role", "title", "job title"),
		managerColumn:   tabular.OptionalColumn("manager", "manager email"),
		serviceColumn:   tabular.OptionalColumn("service", "is service", "service account"),
	}
})

func recognizeDirectory(f *importer.File) bool {
	_, found := findDirectoryHeader(f)
	return found
}

// findDirectoryHeader is stricter for a file that was not named on the command line, since names and emails could also be a
// customer list.
func findDirectoryHeader(f *importer.File) (tabular.Header, bool) {
	layout := directoryLayout()
	return tabular.FindHeader(f, func(headings []string) bool {
		hasColumn := func(columns ...int) bool {
			return slices.ContainsFunc(columns, func(column int) bool { return layout[column].MatchesAny(headings) })
		}
		return len(headings) > 1 && hasColumn(emailColumn, loginColumn) && hasColumn(nameColumn, firstNameColumn, teamColumn, chatColumn) &&
			!isViewsHeader(headings) && !isQueryLogHeader(headings) && !isAmundsenHeader(headings) &&
			(f.IsExplicit() || hasColumn(teamColumn, chatColumn) || hasColumn(activeColumn) && layout.CountUnknownHeadings(headings) == 0)
	})
}

func isAmundsenHeader(headings []string) bool {
	return tabular.Layout{tabular.RequiredColumn("email"), tabular.RequiredColumn("github_username", "employee_type"), tabular.RequiredColumn("team_name")}.MatchesHeadings(headings)
}

func isQueryLogHeader(headings []string) bool {
	return tabular.OptionalColumn("query", "query text", "sql", "statement").MatchesAny(headings)
}

func readDirectory(ctx context.Context, batch []*importer.File, env *importer.Env) ([]*model.Source, error) {
	f := batch[0]
	header, _ := findDirectoryHeader(f)
	rows, err := directoryLayout().OpenWithHeader(f, header)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	var builder model.Builder
	teams := map[string]model.ID{} // by name in lower case
	err = rows.ForEach(ctx, func() error {
		person, err := readPerson(rows)
		if err != nil {
			return err
		} else if person.ID == "" {
			builder.AddSkip(model.Skip{Location: rows.FileLine(), Reason: "a person with neither email nor login", Text: person.Name})
			return nil
		}
		builder.AddNode(&person)
		// A comma may be part of a team's name.
		for name := range strings.SplitSeq(rows.CellText(teamColumn), ";") {
			name = norm.NFC.String(strings.TrimSpace(name))
			if name == "" {
				continue
			}
			key := strings.ToLower(name)
			if teams[key] == "" {
				teams[key] = model.NewID(model.KindGroup, name)
				builder.AddNode(&model.Node{ID: teams[key]})
			}
			builder.AddLink(person.ID, model.RelMemberOf, teams[key])
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return importer.FinalizeSource(env.NewSourceInfo(f), &builder)
}

func readPerson(rows *tabular.Rows) (model.Node, error) {
	n := model.Node{Name: cmp.Or(rows.CellText(nameColumn), strings.TrimSpace(rows.CellText(firstNameColumn)+" "+rows.CellText(lastNameColumn)))}
	address := importer.ExtractEmailAddress(rows.CellText(emailColumn))
	if address != "" && !strings.Contains(address, "@") {
		return n, rows.WrapCellError(emailColumn, fmt.Errorf("%.60q is not an email address; put logins in a column headed login", address))
	}
	if account := cmp.Or(address, rows.CellText(loginColumn)); account != "" {
		n.ID = model.NewAccountID(account)
	}
	if rows.CellText(loginColumn) != "" && address != "" {
		n.Aliases = []string{rows.CellText(loginColumn)}
	}
	n.Props.SetText(model.PropEmail, strings.ToLower(address))
	n.Props.SetText(model.PropLogin, rows.CellText(loginColumn))
	n.Props.SetText(model.PropChat, rows.CellText(chatColumn))
	n.Props.SetText("role", rows.CellText(roleColumn))
	n.Props.SetText("manager", rows.CellText(managerColumn))
	isActive, isSet, activeError := readActive(rows)
	if isSet {
		n.Props.SetBool(model.PropActive, isActive)
	}
	isService, _, serviceError := rows.ParseBool(serviceColumn)
	if isService {
		n.Props.SetBool(model.PropService, true)
	}
	return n, errors.Join(activeError, serviceError)
}

func readActive(rows *tabular.Rows) (value, isSet bool, err error) {
	switch tabular.NormalizeKey(rows.CellText(activeColumn)) {
	case "active", "current", "employed", "enabled", "onleave":
		return true, true, nil
	case "inactive", "former", "left", "terminated", "disabled", "deactivated":
		return false, true, nil
	}
	return rows.ParseBool(activeColumn)
}
