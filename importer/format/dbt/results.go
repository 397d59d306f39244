package dbt

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/valyala/fastjson"

	"riffle/model"
)

// resourceResult is the entry for one resource in a catalog, in run results or in a freshness check.
type resourceResult struct {
	uniqueID string
	relation string // the table's name, or a test's SQL; empty if the artifact omits it

	status, message        string
	startedAt, endedAt     time.Time
	rowCount, failureCount int64

	node model.Node // the catalog's fields, or the time at which a source was last loaded
}

func (r *resourceResult) isTest() bool {
	return strings.HasPrefix(r.uniqueID, "test.") || strings.HasPrefix(r.uniqueID, "unit_test.")
}

func readResult(v *fastjson.Value) resourceResult {
	f := resourceResult{
		uniqueID: getText(v, "unique_id"), status: strings.ToLower(getText(v, "status")),
		message:  strings.TrimSpace(cmp.Or(getText(v, "message"), getText(v, "error"))),
		rowCount: max(0, v.GetInt64("adapter_response", "rows_affected")), failureCount: v.GetInt64("failures"),
	}
	switch {
	case strings.HasPrefix(f.uniqueID, "test."):
		f.relation = getText(v, "compiled_code")
	case !f.isTest():
		f.relation = getText(v, "relation_name")
	}
	for _, step := range getItems(v, "timing") {
		f.startedAt, f.endedAt = cmp.Or(f.startedAt, getTime(step, "started_at")), maxTime(f.endedAt, getTime(step, "completed_at"))
	}
	f.endedAt = cmp.Or(getTime(v, "snapshotted_at"), f.endedAt)
	if loaded := getTime(v, "max_loaded_at"); loaded.Year() > 1 { // an empty table is dated to the year 1
		f.node.UpdatedAt = loaded
	}
	return f
}

// mapStatus converts the status of a build, a test or a freshness check. It returns "" if nothing was executed.
func (r *resourceResult) mapStatus() model.Status {
	switch r.status {
	case "success", "pass", "reused":
		return model.StatusOK
	case "warn":
		return model.StatusWarn
	case "error", "fail", "partial success":
		return model.StatusFailed
	case "skipped":
		return model.StatusSkipped
	}
	return ""
}

// isExecution reports whether run results come from a command that executed in the warehouse. After dbt compile, every
// result has the status success, even a test's, although nothing ran.
func (a *artifact) isExecution() bool {
	switch a.command {
	case "build", "run", "test", "seed", "snapshot", "clone", "retry":
		return true
	case "":
		return !slices.ContainsFunc(a.results, func(f resourceResult) bool { return f.isTest() && f.status == "success" })
	}
	return false
}

func readCatalogEntry(uniqueID string, v *fastjson.Value) resourceResult {
	metadata := v.Get("metadata")
	f := resourceResult{uniqueID: uniqueID, relation: strings.TrimLeft(getText(metadata, "database")+"."+getText(metadata, "schema")+"."+getText(metadata, "name"), ".")}
	n := &f.node
	n.Description = strings.TrimSpace(getText(metadata, "comment"))
	n.UpdatedAt = getTime(v, "stats", "last_modified", "value")
	n.Props.SetText("table_type", strings.ToLower(getText(metadata, "type")))
	setStatistic := func(prop string, names ...string) {
		for _, name := range names {
			value := v.Get("stats", name)
			digits, _, _ := strings.Cut(getText(value, "value"), " ") // Spark says "935 rows"
			if number, err := strconv.ParseFloat(digits, 64); err == nil && number >= 0 && number < 1<<63 && getText(value, "include") != "false" {
				n.Props.SetInt(prop, int64(number))
			}
		}
	}
	setStatistic(model.PropRows, "rows", "row_count", "num_rows")
	setStatistic(model.PropBytes, "size", "bytes", "num_bytes")

	type indexedColumn struct {
		model.Column
		index int
	}
	var columns []indexedColumn
	v.GetObject("columns").Visit(func(key []byte, c *fastjson.Value) {
		column := model.Column{Name: cmp.Or(getText(c, "name"), string(key)), Type: getText(c, "type"), Description: strings.TrimSpace(getText(c, "comment"))}
		columns = append(columns, indexedColumn{column, c.GetInt("index")})
	})
	slices.SortStableFunc(columns, func(a, b indexedColumn) int { return a.index - b.index })
	for _, c := range columns {
		n.Columns = append(n.Columns, c.Column)
	}
	return f
}
