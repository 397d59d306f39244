package peoplereport

import (
	"cmp"
	"fmt"
	"io"
	"strings"
	"time"

	"riffle/internal/catalog"
	"riffle/internal/catalog/ownership"
	"riffle/internal/report"
	"riffle/internal/textformat"
)

// PrintHome writes a user's home page.
func PrintHome(p *report.Printer, home HomePage, now time.Time) error {
	if p.IsJSON() {
		return p.PrintJSON(home)
	}
	w := report.NewPageWriter(p.Out)
	w.WriteLine(home.Name)
	writeSection(w, "Teams", catalog.NewList(home.Teams), func(team catalog.Summary) []string { return []string{team.Name} })
	writeSection(w, "Alerts", catalog.NewList(home.Alerts), func(alert AlertRow) []string { return []string{alert.Message} })
	writeSection(w, "Favourites", catalog.NewList(home.Favorites), formatNodeCells)
	writeSection(w, "Recent", catalog.NewList(home.RecentViews), func(view PageView) []string {
		return append(formatNodeCells(view.Summary), textformat.FormatRelativeTime(view.ViewedAt, now))
	})
	writeSection(w, "Recommended", catalog.NewList(home.Recommendations), func(r RecommendationRow) []string { return append(formatNodeCells(r.Summary), r.Reason) })
	return w.Flush()
}

// PrintAlerts writes the alerts of user, one on each line. Text that does not go to a terminal is escaped for a chat.
func PrintAlerts(p *report.Printer, user catalog.Author, alerts catalog.ResultList[AlertRow]) error {
	if p.IsJSON() {
		return p.PrintJSON(alerts)
	} else if alerts.TotalCount == 0 && p.IsTerminal {
		p.PrintNotice("No alert is on record for %s.", user.Name)
	}
	formatLine := report.EscapeChat
	if p.Format == report.FormatMarkdown {
		formatLine = func(message string) string { return "- " + report.EscapeMarkdown(message) }
	} else if p.IsTerminal {
		formatLine = textformat.SanitizeLine
	}
	for _, alert := range alerts.Results {
		if err := p.PrintText(formatLine(alert.Message) + "\n"); err != nil {
			return err
		}
	}
	return nil
}

// PrintPerson writes a person's page.
func PrintPerson(p *report.Printer, person PersonPage) error {
	if p.IsJSON() {
		return p.PrintJSON(person)
	}
	w := startProfile(p.Out, &person.Contact, person.Description)
	w.WriteLine("teams", cmp.Or(textformat.JoinTruncated(person.Teams, 0, func(team catalog.Summary) string { return team.Name }), "none known"))
	writeSection(w, "Uses most", person.UsedResources, func(use catalog.Consumer) []string {
		return append(formatNodeCells(use.Summary), textformat.FormatQuantity(use.Count, "view"))
	})
	writeSection(w, "Owns", person.OwnedResources, formatNodeCells)
	writeSection(w, "Created", person.CreatedResources, formatNodeCells)
	writeSection(w, "Favourites", person.Favorites, formatNodeCells)
	return w.Flush()
}

// PrintTeam writes a team's page.
func PrintTeam(p *report.Printer, team TeamPage) error {
	if p.IsJSON() {
		return p.PrintJSON(team)
	}
	w := startProfile(p.Out, &team.Contact, team.Description)
	writeSection(w, "Pinned", catalog.NewList(team.Pins), func(pin PinPreview) []string { return append(formatNodeCells(pin.Summary), pin.Description) })
	writeSection(w, "Popular", team.PopularResources, func(row PopularRow) []string {
		if row.MemberCount == 0 {
			return formatNodeCells(row.Summary)
		}
		return append(formatNodeCells(row.Summary), textformat.FormatQuantity(row.MemberCount, "member")+", "+textformat.FormatQuantity(row.ViewCount, "view"))
	})
	writeSection(w, "Members", team.Members, func(member ownership.Contact) []string {
		return append([]string{report.FormatNameWithStatus(&member.Summary)}, member.ListAddresses()...)
	})
	writeSection(w, "Owns", team.OwnedResources, formatNodeCells)
	return w.Flush()
}

// startProfile returns a writer to which it has written the name, description and addresses of a person or team.
func startProfile(out io.Writer, contact *ownership.Contact, description string) report.PageWriter {
	w := report.NewPageWriter(out)
	w.WriteLine(contact.Name + "  (" + strings.Join(append([]string{contact.Kind.DisplayName()}, report.ListBadges(&contact.Summary)...), ", ") + ")")
	if description != "" {
		fmt.Fprintln(w, textformat.SanitizeText(description))
	}
	w.WriteLine()
	w.WriteLine("contact", cmp.Or(strings.Join(contact.ListAddresses(), ", "), contact.Email, "unknown"))
	return w
}

// formatNodeCells returns a node's kind, and its name with its badges.
func formatNodeCells(node catalog.Summary) []string {
	if badges := report.ListBadges(&node); len(badges) > 0 {
		node.Name += " (" + strings.Join(badges, ", ") + ")"
	}
	return []string{node.Kind.DisplayName(), node.Name}
}

// writeSection writes a titled list, unless it is empty.
func writeSection[T any](w report.PageWriter, title string, list catalog.ResultList[T], formatCells func(T) []string) {
	if list.TotalCount == 0 {
		return
	}
	w.StartSection(title)
	for _, item := range list.Results {
		cells := formatCells(item)
		cells[0] = "  " + cells[0]
		w.WriteLine(cells...)
	}
	if omittedCount := list.TotalCount - len(list.Results); omittedCount > 0 {
		w.WriteLine("  and " + textformat.FormatCount(omittedCount) + " more; --limit 0 lists all")
	}
}
