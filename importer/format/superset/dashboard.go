package superset

import (
	"cmp"

	"riffle/importer/sql/sqlimport"
	"riffle/importer/yamldoc"
	"riffle/model"
)

func (b *bundleReader) addDashboard(d assetDocument) {
	n := d.newNode(model.KindDashboard, "dashboard_title")
	n.Props.SetText("slug", d.Text("slug"))
	if d.Text("published") != "" {
		n.Props.SetBool("published", d.IsTrue("published"))
	}
	for _, entry := range d.Get("position").DecodeEmbeddedJSON().Entries() {
		if entry.Text("type") == "CHART" {
			b.linkChart(&n, entry.Get("meta"), d.file.FormatLocation(entry.Line()))
		}
	}
	var uses sqlimport.ColumnUsage
	metadata := d.Get("metadata").DecodeEmbeddedJSON()
	for _, filter := range append(metadata.ListItems("native_filter_configuration"), metadata.ListItems("chart_customization_config")...) {
		for _, target := range filter.ListItems("targets") {
			if uuid := readUUID(target, "datasetUuid"); uuid != "" {
				b.newColumnTracer(uuid, &n, &uses, d.file.FormatLocation(target.Line())).traceFilter(filter, target.Text("column", "name"))
			}
		}
	}
	uses.AddEdges(&b.Builder, n.ID)
	b.AddNode(&n)
}

// linkChart links a chart to dashboard by UUID. The chartId is not used, since it changes with every import into a
// server.
func (b *bundleReader) linkChart(dashboard *model.Node, meta yamldoc.Value, position string) {
	uuid, name := readUUID(meta, "uuid"), maskTemplates(meta.Text("sliceName"))
	if _, isExported := b.titles[chartAsset][uuid]; !isExported {
		b.AddSkip(model.Skip{Location: position, Reason: "a dashboard's chart that is not in the bundle", Text: name})
		sqlimport.AddUnresolvedReason(dashboard, "the chart "+cmp.Or(name, uuid, meta.Text("chartId"))+" is not in its bundle")
		if uuid == "" {
			return
		}
		b.AddNode(&model.Node{ID: newAssetID(model.KindChart, uuid), Priority: model.PriorityMention, Name: name, Aliases: []string{uuid}})
	}
	sqlimport.AddAllColumnsEdge(&b.Builder, newAssetID(model.KindChart, uuid), dashboard.ID)
}

// traceFilter traces the query that populates a dashboard filter's values.
func (t *columnTracer) traceFilter(filter yamldoc.Value, column string) {
	if column != "" {
		t.traceName(column, "", false)
	} else {
		t.markIncomplete()
	}
	t.traceExpression(t.filterPredicate, "")
	for _, control := range []string{"adhoc_filters", "granularity_sqla", "sortMetric"} {
		for _, item := range filter.ListItems(control) {
			t.traceControlValue(item, "", control == "sortMetric")
		}
	}
}
