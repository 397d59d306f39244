package superset

import (
	"cmp"
	"slices"
	"strings"

	"riffle/importer/sql/sqlimport"
	"riffle/importer/yamldoc"
	"riffle/model"
)

// controlRole is how a chart uses the values of one of its controls.
type controlRole uint8

const (
	roleOther controlRole = iota
	roleOutputColumns
	roleOutputMetrics
	roleFilterColumns // columns used to filter or sort
	roleSortMetrics
	roleOrderings // pairs of a name and a direction, as JSON
	roleCondition // SQL
)

// classifyControl returns the role of a control of the built-in charts. The controls of a second query end in _b.
func classifyControl(control string) controlRole {
	switch strings.TrimSuffix(control, "_b") {
	case "all_columns", "columns", "column", "groupby", "groupbyColumns", "groupbyRows", "x_axis", "series", "series_columns", "entity",
		"all_columns_x", "all_columns_y", "source", "target", "source_category", "target_category", "id", "parent", "name",
		"start_time", "end_time", "y_axis", "tooltip_columns":
		return roleOutputColumns
	case "metric", "metrics", "metric_2", "secondary_metric", "percent_metrics", "x", "y", "size", "tooltip_metrics":
		return roleOutputMetrics
	case "adhoc_filters", "adhoc_custom", "filters", "granularity_sqla":
		return roleFilterColumns
	case "timeseries_limit_metric", "series_limit_metric", "orderby":
		return roleSortMetrics
	case "order_by_cols":
		return roleOrderings
	case "where", "having":
		return roleCondition
	}
	return roleOther
}

// hasKnownControls reports whether classifyControl covers vizType. Maps and plugins have their own controls.
func hasKnownControls(vizType string) bool {
	return strings.HasPrefix(vizType, "echarts_timeseries") || slices.Contains(strings.Fields(
		`table ag-grid-table pivot_table pivot_table_v2 big_number big_number_total pop_kpi echarts_area mixed_timeseries line area bar dist_bar
		dual_line pie funnel gauge_chart radar box_plot bubble bubble_v2 heatmap heatmap_v2 histogram histogram_v2 sankey sankey_v2 sunburst
		sunburst_v2 treemap treemap_v2 tree_chart graph_chart waterfall word_cloud world_map country_map handlebars cal_heatmap gantt_chart`), vizType)
}

func (b *bundleReader) addChart(d assetDocument) {
	n, params := d.newNode(model.KindChart, "slice_name"), d.Get("params").DecodeEmbeddedJSON()
	vizType := cmp.Or(d.Text("viz_type"), params.Text("viz_type"))
	n.Props.SetText(model.PropType, vizType)
	var uses sqlimport.ColumnUsage
	q := b.newColumnTracer(readUUID(d.Value, "dataset_uuid"), &n, &uses, d.formatPosition("dataset_uuid"))
	n.Columns = q.traceControls(params, vizType)
	if len(n.Columns) == 0 || !hasKnownControls(vizType) || q.hasUnknownReferences(params) {
		q.markIncomplete()
	}
	if q.alwaysFiltersByTime {
		q.traceColumn(q.timeColumn, "")
	}
	uses.AddEdges(&b.Builder, n.ID)
	b.addLayers(&n, params)
	b.AddNode(&n)
}

// traceControls traces each control that affects the chart's query, and returns the chart's columns.
func (t *columnTracer) traceControls(params yamldoc.Value, vizType string) (columns []model.Column) {
	mode := params.Text("query_mode")
	if mode == "" && vizType == "table" && len(params.ListItems("all_columns")) > 0 {
		mode = "raw"
	}
	seenLabels := map[string]bool{"": true}
	for control, value := range params.Entries() {
		role := classifyControl(control)
		if role == roleOther || isInactiveInMode(control, mode) {
			continue
		}
		for _, item := range value.ListItems() {
			switch label := formatLabel(item); role {
			case roleOutputColumns, roleOutputMetrics:
				if !seenLabels[label] {
					columns, seenLabels[label] = append(columns, model.Column{Name: label}), true
				}
				t.traceControlValue(item, label, role == roleOutputMetrics)
			case roleOrderings:
				if ordering := item.DecodeEmbeddedJSON().ListItems(); len(ordering) > 0 {
					t.traceControlValue(ordering[0], "", false)
				}
			case roleCondition:
				t.traceExpression(item.Text(), "")
			default:
				t.traceControlValue(item, "", role == roleSortMetrics)
			}
		}
	}
	return columns
}

// isInactiveInMode reports whether control is unused in mode. A table chart retains its raw-mode controls in aggregate
// mode, and vice versa.
func isInactiveInMode(control, mode string) bool {
	switch control {
	case "all_columns", "order_by_cols":
		return mode == "aggregate"
	case "groupby", "metrics", "percent_metrics", "timeseries_limit_metric":
		return mode == "raw"
	}
	return false
}

// hasUnknownReferences reports whether an unrecognized control, such as one from a newer Superset, appears to name a column or
// metric.
func (t *columnTracer) hasUnknownReferences(params yamldoc.Value) bool {
	for control, value := range params.Entries() {
		if classifyControl(control) != roleOther || slices.ContainsFunc([]string{"title", "header", "label", "x_axis_sort", "_type"},
			func(word string) bool { return strings.Contains(control, word) }) {
			continue
		}
		for _, item := range value.ListItems() {
			name := cmp.Or(item.Text(), item.Text("dimension"))
			if t.hasColumn(name) || t.metrics[name] != "" || item.Text("expressionType") != "" {
				return true
			}
		}
	}
	return false
}

// addLayers links the charts that n displays as layers. Most exports identify them by a server-specific number, which
// is reported as unresolved.
func (b *bundleReader) addLayers(n *model.Node, params yamldoc.Value) {
	layers := params.ListTexts("deck_slices")
	for _, layer := range params.ListItems("annotation_layers") {
		if source := layer.Text("sourceType"); source == "line" || source == "table" {
			layers = append(layers, readUUID(layer, "value"))
		}
	}
	for _, layer := range layers {
		if strings.Count(layer, "-") == 4 {
			sqlimport.AddAllColumnsEdge(&b.Builder, newAssetID(model.KindChart, layer), n.ID)
		} else {
			sqlimport.AddUnresolvedReason(n, "it also shows chart number "+layer+", which a bundle does not identify")
		}
	}
}
