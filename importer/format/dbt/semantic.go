package dbt

import (
	"cmp"
	"strings"

	"github.com/valyala/fastjson"

	"riffle/importer"
	"riffle/model"
)

const propDefinition = "definition"

// metricDefinition is a metric's formula. The formula of its measure is in a semantic model, which may be read later.
type metricDefinition struct{ measure, suffix string }

func (m *metricDefinition) formatFormula(parents []*resource) string {
	for _, parent := range parents {
		if formula := parent.measures[m.measure]; formula != "" {
			return formula + m.suffix
		}
	}
	return m.measure + m.suffix
}

func readMetric(v *fastjson.Value) *metricDefinition {
	params := v.Get("type_params")
	if params == nil {
		return &metricDefinition{suffix: formatLegacyMetric(v)}
	}
	m := &metricDefinition{measure: getText(params, "measure", "name")}
	cumulative, conversion := params.Get("cumulative_type_params"), params.Get("conversion_type_params")
	switch getText(v, "type") {
	case "ratio":
		m.suffix = formatMetricInput(params.Get("numerator")) + " / " + formatMetricInput(params.Get("denominator"))
	case "derived":
		m.suffix = strings.TrimSpace(getText(params, "expr"))
		for _, input := range getItems(params, "metrics") {
			if formatted := formatMetricInput(input); formatted != getText(input, "name") || getText(input, "alias") != "" {
				m.suffix += "; " + cmp.Or(getText(input, "alias"), getText(input, "name")) + " is " + formatted
			}
		}
	case "conversion":
		getInputName := func(name string) string {
			return cmp.Or(getText(conversion, name+"_measure", "name"), getText(conversion, name+"_metric", "name"))
		}
		m.suffix = getInputName("base") + " converted to " + getInputName("conversion") + formatClause(" by ", getText(conversion, "entity")) + formatClause(" within ", formatPeriod(conversion.Get("window")))
	case "cumulative":
		m.suffix = getText(cumulative, "metric", "name") + ", accumulated" +
			formatClause(" over ", cmp.Or(formatPeriod(cumulative.Get("window")), formatPeriod(params.Get("window")))) +
			formatClause(" within each ", cmp.Or(getText(cumulative, "grain_to_date"), getText(params, "grain_to_date")))
	default:
		if aggregation := params.Get("metric_aggregation_params"); getText(aggregation, "agg") != "" {
			m.measure, m.suffix = "", getText(aggregation, "agg")+"("+cmp.Or(getText(aggregation, "expr"), getText(params, "expr"), getText(v, "name"))+")"
		}
	}
	m.suffix += formatWhereClause(params.Get("measure", "filter"), v.Get("filter"))
	return m
}

// formatLegacyMetric returns the formula of a metric from dbt 1.5 or earlier.
func formatLegacyMetric(v *fastjson.Value) string {
	method, formula := cmp.Or(getText(v, "calculation_method"), getText(v, "type")), strings.TrimSpace(cmp.Or(getText(v, "expression"), getText(v, "sql")))
	if method != "derived" && method != "expression" {
		formula = method + "(" + formula + ")"
	}
	var filters []string
	for _, filter := range getItems(v, "filters") {
		filters = append(filters, getText(filter, "field")+" "+getText(filter, "operator")+" "+getText(filter, "value"))
	}
	return formula + formatClause(" over ", formatPeriod(v.Get("window"))) + formatClause(" where ", strings.Join(filters, " and "))
}

func formatMetricInput(v *fastjson.Value) string {
	qualifiers := formatClause(" offset by ", formatPeriod(v.Get("offset_window"))) + formatClause(" at the start of the ", getText(v, "offset_to_grain")) + formatWhereClause(v.Get("filter"))
	if qualifiers == "" {
		return getText(v, "name")
	}
	return "(" + getText(v, "name") + qualifiers + ")"
}

func formatPeriod(v *fastjson.Value) string {
	count, unit := getText(v, "count"), cmp.Or(getText(v, "granularity"), getText(v, "period"))
	switch count {
	case "":
		return ""
	case "1":
		return "1 " + unit
	}
	return count + " " + unit + "s"
}

func formatWhereClause(filters ...*fastjson.Value) string {
	var conditions []string
	for _, filter := range filters {
		for _, condition := range append(getItems(filter, "where_filters"), filter) {
			conditions = importer.AppendUnique(conditions, strings.TrimSpace(getText(condition, "where_sql_template")))
		}
	}
	if len(conditions) > 1 {
		return " where (" + strings.Join(conditions, ") and (") + ")"
	}
	return formatClause(" where ", strings.Join(conditions, ""))
}

func formatClause(prefix, content string) string {
	if content == "" {
		return ""
	}
	return prefix + content
}

// readSemanticModel returns the entities, dimensions and measures as columns, and each measure's formula.
func readSemanticModel(v *fastjson.Value) ([]model.Column, map[string]string) {
	var columns []model.Column
	measures := map[string]string{}
	for _, section := range [...][2]string{{"entities", "entity"}, {"dimensions", "dimension"}, {"measures", "measure"}} {
		for _, field := range getItems(v, section[0]) {
			name, method := getText(field, "name"), getText(field, "agg")
			columns = append(columns, model.Column{
				Name: name, Type: strings.TrimSpace(cmp.Or(method, getText(field, "type")) + " " + section[1]),
				Description: strings.TrimSpace(getText(field, "description")),
			})
			if method != "" {
				measures[name] = method + "(" + strings.TrimSpace(cmp.Or(getText(field, "expr"), name)) + ")"
			}
		}
	}
	return columns, measures
}

func formatSavedQuery(v *fastjson.Value) string {
	query := v.Get("query_params")
	return strings.Join(appendTexts(nil, query, "metrics"), ", ") + formatClause(" by ", strings.Join(appendTexts(nil, query, "group_by"), ", ")) + formatWhereClause(query.Get("where"))
}
