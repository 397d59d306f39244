package incidentreport

import (
	"strings"

	"riffle/internal/analysis/incident"
	"riffle/internal/catalog"
	"riffle/internal/catalog/ownership"
	"riffle/internal/report"
	"riffle/internal/textformat"
)

func formatPeopleCount(count *int) string {
	if count == nil {
		return "unknown"
	}
	return report.FormatNumber(*count)
}

// NewImpactTable returns a table of affected nodes.
func NewImpactTable(rows []ImpactRow) report.Table {
	return report.NewNodeTable(rows, func(r *ImpactRow) *catalog.Summary { return &r.Summary },
		[]report.Column{{Title: "depth", IsNumeric: true}, {Title: "people", IsNumeric: true}, {Title: "columns"}, {Title: "how"}, {Title: "health"}, {Title: "group"}},
		func(r *ImpactRow) []string {
			return []string{report.FormatNumber(r.Depth), formatPeopleCount(r.PeopleCount), strings.Join(r.Columns, ", "), report.DescribeRowUncertainty(&r.LineageRow), string(r.Health), r.Group}
		})
}

// NewAudienceTable returns a table of the people to notify: the owners, each with their affected resources, and then the
// consumers. It names up to resourceLimit resources for each owner, or all if resourceLimit is zero.
func NewAudienceTable(c *catalog.Catalog, audience *incident.Audience, resourceLimit int) report.Table {
	return report.Table{
		Columns: []report.Column{
			{Title: "id", IsScriptOnly: true}, {Title: "role"}, {Title: "name"}, {Title: "email"}, {Title: "chat"},
			{Title: "affected", IsNumeric: true}, {Title: "resources"},
		},
		Len: len(audience.Owners) + len(audience.Consumers),
		FormatRow: func(i int) []string {
			if i < len(audience.Owners) {
				owner, contact := audience.Owners[i], ownership.ReadContact(c, audience.Owners[i].Node)
				names := textformat.JoinTruncated(owner.Resources, resourceLimit, c.Name)
				return []string{string(contact.ID), "owner", contact.Name, contact.Email, contact.Chat, report.FormatNumber(len(owner.Resources)), names}
			}
			consumer := audience.Consumers[i-len(audience.Owners)]
			contact := ownership.ReadContact(c, consumer.Node)
			role := "consumer" + report.FormatIf(", has left", contact.IsDeactivated)
			return []string{string(contact.ID), role, contact.Name, contact.Email, contact.Chat, report.FormatNumber(consumer.ResourceCount), ""}
		},
	}
}

// NewCauseTable returns a table of root cause candidates.
func NewCauseTable(rows []CauseRow) report.Table {
	return report.NewNodeTable(rows, func(r *CauseRow) *catalog.Summary { return &r.Summary },
		[]report.Column{{Title: "depth", IsNumeric: true}, {Title: "health"}, {Title: "root"}, {Title: "symptoms", IsNumeric: true}, {Title: "reason"}},
		func(r *CauseRow) []string {
			return []string{report.FormatNumber(r.Depth), string(r.Health), report.FormatIf("root", r.IsRoot), report.FormatNumber(r.SymptomCount), r.Reason}
		})
}

// NewPathTable returns a table of the steps of one path.
func NewPathTable(rows []PathRow) report.Table {
	return report.NewNodeTable(rows, func(r *PathRow) *catalog.Summary { return &r.Summary },
		[]report.Column{{Title: "depth", IsNumeric: true}, {Title: "column"}, {Title: "how"}, {Title: "via"}, {Title: "critical"}, {Title: "health"}},
		func(r *PathRow) []string {
			return []string{report.FormatNumber(r.Depth), r.Column, report.DescribeRowUncertainty(&r.LineageRow), strings.Join(r.ViaJobs, ", "), report.FormatIf("critical", r.IsCritical), string(r.Health)}
		})
}

// NewStageTable returns a table of the nodes to rerun, stage by stage.
func NewStageTable(stages [][]RerunRow) report.Table {
	type stageRow struct {
		*RerunRow
		stage int
	}
	var rows []stageRow
	for stage := range stages {
		for i := range stages[stage] {
			rows = append(rows, stageRow{&stages[stage][i], stage + 1})
		}
	}
	return report.NewNodeTable(rows, func(r *stageRow) *catalog.Summary { return &r.Summary },
		[]report.Column{{Title: "wave", IsNumeric: true}, {Title: "views", IsNumeric: true}, {Title: "jobs"}, {Title: "note"}},
		func(r *stageRow) []string {
			return []string{report.FormatNumber(r.stage), report.FormatIf(report.FormatNumber(r.RecentViewCount), r.IsUsageKnown()), strings.Join(r.Jobs, ", "), r.Note}
		})
}

// NewEffectTable returns a table of the nodes that would lose inputs.
func NewEffectTable(rows []EffectRow) report.Table {
	return report.NewNodeTable(rows, func(r *EffectRow) *catalog.Summary { return &r.Summary },
		[]report.Column{{Title: "column"}, {Title: "loses"}, {Title: "depth", IsNumeric: true}, {Title: "people", IsNumeric: true}, {Title: "how"}},
		func(r *EffectRow) []string {
			return []string{r.Column, string(r.InputLoss), report.FormatNumber(r.Depth), formatPeopleCount(r.PeopleCount), report.FormatIf(report.DescribeRowUncertainty(&r.LineageRow), !r.IsUnknown)}
		})
}
