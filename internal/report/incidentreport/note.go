package incidentreport

import (
	"fmt"
	"slices"
	"strings"

	"riffle/internal/analysis/incident"
	"riffle/internal/catalog"
	"riffle/internal/catalog/ownership"
	"riffle/internal/report"
	"riffle/internal/sliceutil"
	"riffle/internal/textformat"
	"riffle/model"
)

// Limits that keep a note short enough to send. A list that exceeds its limit ends with a count of the omitted items.
const (
	maxNoteItems    = 10 // in each section but the owners
	maxNamesPerItem = 4  // resources or people in one item
	maxNoteOwners   = 25
)

// Note is an incident note: the broken nodes, the nodes that they affect, and the people to notify.
type Note struct {
	title    string
	summary  []string
	sections []noteSection
}

type noteSection struct {
	heading string
	items   []noteItem
}

type noteItem struct{ subject, text string }

// NewNote returns the incident note for impact.
func NewNote(c *catalog.Catalog, impact *incident.Impact) *Note {
	n := &Note{title: "Data incident: " + DescribeRefs(c, impact.BrokenRefs)}
	n.summary = append([]string{"Affected: " + FormatImpactSummaryLine(impact) + "."}, ListImpactCaveats(impact)...)
	if oldest, newest := c.ComputeSnapshotTimeRange(); textformat.FormatTimestamp(oldest) != textformat.FormatTimestamp(newest) {
		n.summary = append(n.summary, fmt.Sprintf("From metadata taken between %s and %s.", textformat.FormatTimestamp(oldest), textformat.FormatTimestamp(newest)))
	} else if !newest.IsZero() {
		n.summary = append(n.summary, "From metadata taken "+textformat.FormatTimestamp(newest)+".")
	}
	addSection(n, "Broken", impact.BrokenRefs, maxNoteItems, func(ref catalog.Ref) noteItem {
		failure := DescribeFailure(c, ref.Node)
		return noteItem{c.FormatRef(ref), " (" + c.Kind(ref.Node).DisplayName() + ")" + report.FormatIf(": "+failure, failure != "")}
	})
	addSection(n, "Most affected", impact.AffectedNodes, maxNoteItems, func(node incident.AffectedNode) noteItem {
		summary := c.BuildSummary(node.Node)
		kind := report.FormatIf("company ", summary.Kind == model.KindMetric && summary.Flags.HasAny(model.FlagCompanyMetric)) + summary.Kind.DisplayName()
		usage := report.FormatIf(": "+textformat.FormatQuantity(int(node.PeopleCount), "person"), node.PeopleCount > 0)
		return noteItem{summary.Name, " (" + kind + report.FormatIf(", may not be affected", node.IsUnknown) + ")" + usage}
	})
	addSection(n, "Owners", impact.Owners, maxNoteOwners, func(owner incident.Owner) noteItem {
		return newContactItem(ownership.ReadContact(c, owner.Node), textformat.JoinTruncated(owner.Resources, maxNamesPerItem, c.Name))
	})
	if len(impact.UnownedNodes) > 0 {
		n.sections = append(n.sections, noteSection{"No known owner", []noteItem{{text: textformat.JoinTruncated(impact.UnownedNodes, maxNoteItems, c.Name)}}})
	}
	n.addConsumers(c, impact)
	return n
}

// DescribeRefs names the first few of some refs, and counts the rest.
func DescribeRefs(c *catalog.Catalog, refs []catalog.Ref) string {
	const maxNames = 3
	return report.JoinFirstItems(refs, maxNames, c.FormatRef)
}

// addSection adds a section with up to limit of values to n, unless values is empty.
func addSection[T any](n *Note, heading string, values []T, limit int, newItem func(T) noteItem) {
	added := noteSection{heading: heading}
	for _, value := range sliceutil.Head(values, limit) {
		added.items = append(added.items, newItem(value))
	}
	if len(values) > limit {
		added.items = append(added.items, noteItem{text: "and " + textformat.FormatCount(len(values)-limit) + " more"})
	}
	if len(values) > 0 {
		n.sections = append(n.sections, added)
	}
}

func newContactItem(contact ownership.Contact, text string) noteItem {
	addresses := contact.ListAddresses()
	return noteItem{contact.Name, report.FormatIf(" ("+strings.Join(addresses, ", ")+")", len(addresses) > 0) + ": " + text}
}

// addConsumers adds the consumers by team, and then those who are in no team.
func (n *Note) addConsumers(c *catalog.Catalog, impact *incident.Impact) {
	formatName := func(person model.NodeIndex) string {
		summary := c.BuildSummary(person)
		return summary.Name + report.FormatIf(" (has left)", summary.Flags.HasAny(model.FlagDeactivated))
	}
	formatMembers := func(people []model.NodeIndex) string {
		return textformat.JoinTruncated(people, maxNamesPerItem, formatName)
	}
	teamMembers := model.NewNodeSet(c.Len())
	for _, team := range impact.Teams {
		for _, person := range team.Members {
			teamMembers.Add(person)
		}
	}
	var peopleWithoutTeam []model.NodeIndex
	for _, consumer := range impact.Consumers {
		peopleWithoutTeam = append(peopleWithoutTeam, consumer.Node)
	}
	addSection(n, "Consumers", impact.Teams, maxNoteItems, func(team incident.ConsumerTeam) noteItem {
		return newContactItem(ownership.ReadContact(c, team.Node), formatMembers(team.Members))
	})
	peopleWithoutTeam = slices.DeleteFunc(peopleWithoutTeam, teamMembers.Has)
	if len(peopleWithoutTeam) > 0 {
		heading := "Consumers" + report.FormatIf(" in no known team", len(impact.Teams) > 0)
		n.sections = append(n.sections, noteSection{heading, []noteItem{{text: textformat.JoinTruncated(peopleWithoutTeam, maxNoteItems, formatName)}}})
	}
}

// FormatMarkdown formats the note for a ticket or a pull request.
func (n *Note) FormatMarkdown() string {
	formatBold := func(text string) string {
		return report.FormatIf("**"+report.EscapeMarkdown(strings.TrimSpace(text))+"**", strings.TrimSpace(text) != "")
	}
	return n.render(report.EscapeMarkdown, formatBold, "## %s\n", "\n### %s\n\n")
}

// FormatText formats the note for email or chat.
func (n *Note) FormatText() string {
	return n.render(textformat.SanitizeLine, textformat.SanitizeLine, "%s\n", "\n%s:\n")
}

func (n *Note) render(escape, formatSubject func(string) string, titleFormat, headingFormat string) string {
	var out strings.Builder
	fmt.Fprintf(&out, titleFormat+"\n", escape(n.title))
	for _, line := range n.summary {
		out.WriteString(escape(line) + "\n")
	}
	for _, s := range n.sections {
		fmt.Fprintf(&out, headingFormat, s.heading)
		for _, item := range s.items {
			out.WriteString("- " + formatSubject(item.subject) + escape(item.text) + "\n")
		}
	}
	return out.String()
}
