package searchscreen

import (
	"slices"
	"strings"

	"riffle/internal/report/pagereport"
	"riffle/internal/textformat"
	"riffle/tui/nodeview"
	"riffle/tui/render"
	"riffle/tui/widget"
)

// drawCard draws a result on two lines: its name, views and age, then its kind, matched text, owner and consumers.
func (s *searchScreen) drawCard(i, width int) widget.Row {
	hit := s.results.Hits[i]
	card := pagereport.NewNodePreview(s.host.Catalog(), hit.Node)
	highlight := func(line render.Line) render.Line {
		for _, span := range s.results.Query.FindHighlights(line.String()) {
			line = line.Restyle(span.Start, span.End, render.StyleMatch)
		}
		return line
	}
	right, age := nodeview.DrawViews(&card.Summary), render.Line(nil)
	if !card.UpdatedAt.IsZero() {
		age = render.NewText(render.StyleMuted, textformat.FormatAge(card.UpdatedAt, s.host.Now()))
	}
	details := []render.Line{nodeview.DrawKind(card.Kind), render.NewText(render.NewLayerStyle(card.Layer), card.Layer)}
	if width >= 64 {
		right = render.DrawGauge(float64(101-card.RankPosition.TopPercent)/100, 5).Join(nodeview.DrawViewsColumn(s.host, &card.Summary), age.AlignRight(8))
	} else {
		right, details = nil, append(details, render.NewText(render.StyleMuted, strings.TrimSpace(right.String())), age)
	}
	if !hit.Tier.IsNameMatch() {
		match := s.host.Catalog().BuildSearchMatch(s.results.Query, hit)
		details = slices.Insert(details, 1, render.NewText(render.StyleMuted, match.Tier+" ").Join(highlight(render.NewText(render.StylePlain, match.Snippet))))
	}
	if len(card.Owners) > 0 {
		details = append(details, render.NewText(render.StyleMuted, card.Owners[0].Name))
	}
	var users []string
	for _, consumer := range card.Consumers {
		users = append(users, consumer.Name)
	}
	if len(users) > 0 {
		details = append(details, render.NewText(render.StyleMuted, "used by "+strings.Join(users, ", ")))
	}
	markers := nodeview.DrawMarkers(&card.Summary)
	name := nodeview.TruncateName(highlight(nodeview.DrawName(&card.Summary)), &card.Summary, width-right.Width()-markers.Width()-1)
	return widget.Row{Line: name.Join(markers), RightLine: right, SecondLine: render.NewSpaces(2).Join(render.JoinWithDots(details...)), Ref: widget.NewNodeRef(hit.Node)}
}
