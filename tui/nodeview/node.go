package nodeview

import (
	"strings"
	"time"
	"unicode/utf8"

	"riffle/internal/catalog"
	"riffle/internal/catalog/ownership"
	"riffle/internal/report"
	"riffle/internal/textformat"
	"riffle/model"
	"riffle/tui/render"
	"riffle/tui/screen"
	"riffle/tui/widget"
)

// DrawName draws a node's name, with a table's qualifiers muted so that the last part stands out.
func DrawName(s *catalog.Summary) render.Line {
	qualifierEnd := strings.LastIndexByte(s.Name, '.') + 1
	if s.Kind != model.KindTable {
		qualifierEnd = 0
	}
	return render.NewText(render.StyleMuted, s.Name[:qualifierEnd]).Add(render.StylePlain, s.Name[qualifierEnd:])
}

// TruncateName shortens name to width. A title with spaces is truncated at its end. A qualified name loses its qualifiers
// and then its middle, because the layer prefix and the suffix are the most informative parts.
func TruncateName(name render.Line, s *catalog.Summary, width int) render.Line {
	if s.Kind != model.KindTable && strings.Contains(s.Name, " ") {
		return name.Truncate(width)
	}
	for s.Kind == model.KindTable && name.Width() > width {
		qualifier, _, isQualified := strings.Cut(name.String(), ".")
		if !isQualified {
			break
		}
		name = name.Cut(render.NewText(render.StylePlain, qualifier).Width()+1, name.Width())
	}
	if name.Width() <= width {
		return name
	}
	return name.Cut(0, width/3).Join(name.Cut(width/3, name.Width()).TruncateStart(width - width/3))
}

// DrawMarkers draws the markers that follow a name: bad health, deprecation, certification, or a deactivated user.
func DrawMarkers(s *catalog.Summary) render.Line {
	var line render.Line
	switch s.Health {
	case "":
	case catalog.HealthLate:
		line = render.NewText(render.StyleWarn, " ! late")
	case catalog.HealthTestsFailing:
		line = render.NewText(render.StyleFailed, " ✗ tests")
	default:
		line = render.NewText(render.StyleFailed, " ✗ "+string(s.Health))
	}
	switch {
	case s.Flags.HasAny(model.FlagDeprecated):
		line = line.Add(render.StyleWarn, " deprecated")
	case s.Flags.HasAny(model.FlagCertified) && s.Health == "": // a check mark beside a cross would read as "fixed"
		line = line.Add(render.StyleOK, " ✓")
	case s.Flags.HasAny(model.FlagDeactivated):
		line = line.Add(render.StyleMuted, " (former)")
	}
	return line
}

// DrawNode draws a node, or its column if column is not empty, with its markers in at most width cells.
func DrawNode(s *catalog.Summary, column string, width int) render.Line {
	markers := DrawMarkers(s)
	if column != "" {
		markers = render.NewText(render.StyleLink, "#"+column).Truncate(width * 2 / 3).Join(markers)
	}
	return TruncateName(DrawName(s), s, width-markers.Width()).Join(markers)
}

// DrawKind draws the display name of kind in its color.
func DrawKind(kind model.Kind) render.Line {
	return render.NewText(render.NewKindStyle(kind), kind.DisplayName())
}

// DrawKindColumn is DrawKind padded to a fixed width.
func DrawKindColumn(kind model.Kind) render.Line {
	return DrawKind(kind).Fit(len(model.KindExperiment))
}

// DrawViews draws the view count. It returns nil if usage is unknown, so that unknown is never mistaken for unused.
func DrawViews(s *catalog.Summary) render.Line {
	switch {
	case !s.IsUsageKnown():
		return nil
	case s.RecentViewCount == 1:
		return render.NewText(render.StyleMuted, "1 view ")
	}
	return render.NewText(render.StyleMuted, textformat.FormatCompactNumber(s.RecentViewCount)+" views")
}

// ChooseAgeStyle returns the warning style for data that a daily import should already have replaced.
func ChooseAgeStyle(age time.Duration) render.Style {
	if age > 48*time.Hour {
		return render.StyleWarn
	}
	return render.StyleMuted
}

// NewNodeRow returns a row that opens a node. At its right are the kind and, if width allows, note.
func NewNodeRow(s catalog.Summary, note render.Line, width int) widget.Row {
	rightColumn := DrawKind(s.Kind)
	if s.Kind == model.KindTable && width < 50 && len(s.Name) > 24 { // omit the most common kind to leave space for the name
		rightColumn = nil
	}
	if len(note) > 0 && width >= 44 {
		rightColumn = DrawKindColumn(s.Kind).Join(note)
	}
	return widget.Row{Line: DrawNode(&s, "", width-rightColumn.Width()-1), RightLine: rightColumn, Ref: widget.NewNodeRef(s.Node)}
}

// NewNodeRows returns a row for each of nodes, with its view count.
func NewNodeRows(host screen.Host, nodes []model.NodeIndex) widget.Rows {
	c := host.Catalog()
	return widget.Rows{
		Count: len(nodes),
		RowAt: func(i, width int) widget.Row {
			s := c.BuildSummary(nodes[i])
			PrefetchRecord(host, s.Node)
			return AddDescription(host, NewNodeRow(s, DrawViewsColumn(host, &s), width), width)
		},
		TextAt: func(i int) string { return FormatFilterText(c, catalog.Ref{Node: nodes[i]}) },
	}
}

// AddDescription appends the first line of the node's description to r, if width leaves space for it.
func AddDescription(host screen.Host, r widget.Row, width int) widget.Row {
	const nameWidth = 36
	if availableWidth := width - r.RightLine.Width() - max(nameWidth, r.Line.Width()); availableWidth >= 24 {
		description, _, _ := strings.Cut(strings.TrimSpace(host.Catalog().Description(r.Ref.Node)), "\n")
		r.Line = r.Line.Fit(max(nameWidth, r.Line.Width())).Add(render.StyleMuted, "  "+description)
	}
	return r
}

// DrawViewsColumn is DrawViews aligned to a fixed width, or nil if the catalog has no usage data.
func DrawViewsColumn(host screen.Host, s *catalog.Summary) render.Line {
	if !host.Catalog().HasUsage() {
		return nil
	}
	return DrawViews(s).AlignRight(11)
}

// NewUsageRows returns a row for each of uses, with its count in units of noun. The first must have the largest count.
func NewUsageRows(host screen.Host, uses []model.UsageTotal, noun string) widget.Rows {
	c := host.Catalog()
	return widget.Rows{
		Count: len(uses),
		RowAt: func(i, width int) widget.Row {
			count := render.NewText(render.StyleMuted, textformat.FormatQuantity(uses[i].Count, noun)).AlignRight(13)
			if width >= 64 {
				count = render.NewSpaces(1).Join(render.DrawGauge(float64(uses[i].Count)/float64(uses[0].Count), 6), count)
			}
			return NewNodeRow(c.BuildSummary(uses[i].Node), count, width)
		},
		TextAt: func(i int) string { return c.Name(uses[i].Node) },
	}
}

// Capitalize returns text with its first letter in upper case.
func Capitalize(text string) string {
	_, size := utf8.DecodeRuneInString(text)
	return strings.ToUpper(text[:size]) + text[size:]
}

// FormatFilterText returns the text that a list's filter matches for ref.
func FormatFilterText(c *catalog.Catalog, ref catalog.Ref) string {
	return c.FormatRef(ref) + " " + c.Kind(ref.Node).DisplayName()
}

// FormatShortName returns a node's name without a table's qualifiers.
func FormatShortName(s *catalog.Summary) string {
	if s.Kind == model.KindTable {
		return model.LastNamePart(s.Name)
	}
	return s.Name
}

// FormatKindTitle returns the capitalized plural of kind, or "All" for the empty kind.
func FormatKindTitle(kind model.Kind) string {
	if kind == "" {
		return "All"
	}
	return Capitalize(model.Pluralize(kind.DisplayName()))
}

// NewContactRow returns a row for a person or a team, with its addresses.
func NewContactRow(contact ownership.Contact, note string, width int) widget.Row {
	rightColumn := render.NewText(render.StyleMuted, note)
	name := DrawNode(&contact.Summary, "", width/2)
	name = name.Fit(max(name.Width(), min(22, width/4))).Add(render.StyleLink, "  "+strings.Join(contact.ListAddresses(), "  "))
	return widget.Row{Line: name, RightLine: rightColumn, Ref: widget.NewNodeRef(contact.Node)}
}

// DrawDescription draws description, or a placeholder if it is empty.
func DrawDescription(description string) render.Line {
	if description == "" {
		return render.NewText(render.StyleMuted, "Not described.")
	}
	return render.NewText(render.StylePlain, description)
}

// DrawOwners draws the first owners, or a placeholder if there is none.
func DrawOwners(owners []catalog.Summary) render.Line {
	if len(owners) == 0 {
		return render.NewText(render.StyleMuted, "owner unknown")
	}
	return render.NewText(render.StyleMuted, "by "+textformat.JoinTruncated(owners, 2, func(s catalog.Summary) string { return report.FormatNameWithStatus(&s) }))
}
