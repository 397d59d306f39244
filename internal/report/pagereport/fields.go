package pagereport

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"riffle/internal/catalog"
	"riffle/internal/sliceutil"
	"riffle/internal/textformat"
	"riffle/model"
)

// PageField is one labeled line of a page. The explorer and `riffle show` share its wording.
type PageField struct {
	Label    string
	Node     *catalog.Summary // shown before Text, if not nil
	Text     string
	Status   model.Status
	IsMinor  bool // a preview omits it
	IsDetail bool // a page shows it after the lineage
}

// ListFields returns the overview of the page. Of consecutive fields with the same label, only the first keeps it.
func (p *Page) ListFields(now time.Time) []PageField {
	var fields fieldList
	fields.addNodes("owner", p.Owners)
	fields.addNodes("creator", p.Creators)
	if len(fields) == 0 && p.Kind != model.KindUser && p.Kind != model.KindGroup {
		fields.addText("owner", "unknown")
	}
	fields.addExperts(p.Experts)
	fields = append(p.listTrustFields(now), fields...)
	for _, producer := range p.Producers {
		fields = append(fields, PageField{Label: "job", Node: &producer.Summary, Text: describeRun(producer.Status, producer.LastRun, now), Status: producer.Status})
		fields.addNodes("workflow", producer.Workflows)
	}
	if p.Status != "" {
		fields = append(fields, PageField{Label: "last run", Text: describeRun(p.Status, getLatestRun(p.Runs), now), Status: p.Status})
	}
	if !p.UpdatedAt.IsZero() || p.Kind == model.KindTable {
		fields.addText("updated", textformat.FormatTimestampWithAge(p.UpdatedAt, now))
	}
	fields = append(fields, p.buildFreshnessField(), p.buildTestsField())
	fields.addText("size", p.DescribeSize())
	fields.addText("tags", strings.Join(p.Tags, ", "))
	for _, location := range p.listReplicas() {
		fields.addText("copy", location)
	}
	majorCount := len(fields)
	if !p.CreatedAt.IsZero() {
		fields.addText("created", textformat.FormatTimestampWithAge(p.CreatedAt, now))
	}
	if note := p.DescriptionNote; note != nil {
		fields.addText("described", "by "+note.AuthorName+", "+textformat.FormatRelativeTime(note.CreatedAt, now))
	}
	fields.addText("place", p.Location.String())
	fields.addText("link", p.Props.Text(model.PropURL))
	for _, prop := range p.Props {
		if !slices.Contains(dedicatedPropKeys, prop.Key) && (p.Kind != model.KindUser || prop.Key != model.PropActive) {
			fields.addText(strings.ReplaceAll(prop.Key, "_", " "), prop.Value)
		}
	}
	for i := majorCount; i < len(fields); i++ {
		fields[i].IsMinor = p.Kind != model.KindUser
		fields[i].IsDetail = fields[i].IsMinor && fields[i].Label != "link"
	}
	for _, reason := range p.UnresolvedReasons {
		fields = append(fields, PageField{Label: "unknown", Text: reason, Status: model.StatusWarn})
	}
	return fields.normalize()
}

// dedicatedPropKeys are the properties that have their own field or section.
var dedicatedPropKeys = []string{
	model.PropRows, model.PropBytes, model.PropFiles, model.PropPartitions, model.PropLargestPartition, model.PropFormat,
	model.PropURL, model.PropSQL, model.PropRawSQL, model.PropStatus,
}

type fieldList []PageField

func (f *fieldList) addText(label, text string) { *f = append(*f, PageField{Label: label, Text: text}) }

func (f *fieldList) addNodes(label string, nodes []catalog.Summary) {
	for i := range nodes {
		field := PageField{Label: label, Node: &nodes[i]}
		if nodes[i].Flags.HasAny(model.FlagDeactivated) {
			field.Text = "former employee"
		}
		*f = append(*f, field)
	}
}

// normalize removes the empty fields, and clears each label that repeats the previous one.
func (f fieldList) normalize() []PageField {
	f = slices.DeleteFunc(f, func(field PageField) bool { return field.Node == nil && field.Text == "" })
	for i := len(f) - 1; i > 0; i-- {
		if f[i].Label == f[i-1].Label {
			f[i].Label = ""
		}
	}
	return f
}

func describeRun(status model.Status, run model.Run, now time.Time) string {
	text := string(status)
	if run.Status != status {
		return text
	}
	if !run.LatestTime().IsZero() {
		text += " " + textformat.FormatRelativeTime(run.LatestTime(), now)
	}
	if run.Day != model.UndatedDay {
		text += ", for " + run.Day.String()
		if status == model.StatusOK {
			text += ": " + textformat.FormatQuantity(run.RowCount, "row") + " in " + textformat.FormatDuration(run.EndedAt.Sub(run.StartedAt))
		}
	}
	if message, _, _ := strings.Cut(run.Message, "\n"); message != "" && status != model.StatusOK {
		text += ": " + message
	}
	return text
}

// DescribeSize describes the row count, byte size, file count, partitions and format, as far as they are known.
func (p *Page) DescribeSize() string {
	var parts []string
	addProp := func(key string, format func(float64) string) {
		if number, ok := p.Props.ParseNumber(key); ok {
			parts = append(parts, format(number))
		} else if text := p.Props.Text(key); text != "" {
			parts = append(parts, key+" "+text)
		}
	}
	newCountFormatter := func(noun string) func(float64) string {
		return func(n float64) string { return textformat.FormatQuantity(int64(n), noun) }
	}
	addProp(model.PropRows, newCountFormatter("row"))
	addProp(model.PropBytes, textformat.FormatBytes)
	addProp(model.PropFiles, newCountFormatter("file"))
	addProp(model.PropPartitions, newCountFormatter("partition"))
	if format := p.Props.Text(model.PropFormat); format != "" {
		parts = append(parts, format)
	}
	addProp(model.PropLargestPartition, func(bytes float64) string { return "largest partition " + textformat.FormatBytes(bytes) })
	return strings.Join(parts, ", ")
}

func (p *Page) buildFreshnessField() PageField {
	freshness, field := p.Freshness, PageField{Label: "freshness"}
	switch {
	case freshness == model.Freshness{}:
		return field
	case p.Flags.HasAny(model.FlagLate):
		field.Text, field.Status = "late", cmp.Or(freshness.Status, model.StatusWarn)
	case freshness.Status == model.StatusOK, freshness.Status == "" && !p.UpdatedAt.IsZero() && freshness.WarnAfter+freshness.ErrorAfter > 0:
		field.Text, field.Status = "on time", model.StatusOK
	default:
		field.Text = "unknown"
	}
	if limit := cmp.Or(freshness.WarnAfter, freshness.ErrorAfter); limit > 0 {
		field.Text += ", due every " + textformat.FormatDuration(limit.Duration())
	}
	if freshness.Message != "" {
		field.Text += ": " + freshness.Message
	}
	return field
}

func (p *Page) buildTestsField() PageField {
	field, counts := PageField{Label: "tests"}, map[model.Status]int{}
	for _, test := range p.Tests {
		counts[test.Status]++
	}
	var parts []string
	for _, outcome := range []struct {
		status model.Status
		verb   string
	}{{model.StatusFailed, "failed"}, {model.StatusWarn, "warned"}, {model.StatusOK, "passed"}, {model.StatusSkipped, "skipped"}} {
		if count := counts[outcome.status]; count > 0 {
			parts, field.Status = append(parts, strconv.Itoa(count)+" "+outcome.verb), cmp.Or(field.Status, outcome.status)
			delete(counts, outcome.status)
		}
	}
	unknownCount := 0
	for _, count := range counts {
		unknownCount += count
	}
	if unknownCount > 0 {
		parts = append(parts, fmt.Sprintf("%d with no known result", unknownCount))
	}
	field.Text = strings.Join(parts, ", ")
	return field
}

// addExperts adds a field for each of the first few experts.
func (f *fieldList) addExperts(experts []ExpertRow) {
	const maxExperts = 3
	for i, expert := range sliceutil.Head(experts, maxExperts) {
		text := expert.Reason
		if expert.IsDeactivated {
			text = "former employee, " + text
		}
		*f = append(*f, PageField{Label: "ask", Node: &experts[i].Summary, Text: "(" + text + ")", IsMinor: true})
	}
}
