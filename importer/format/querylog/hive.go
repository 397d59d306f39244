package querylog

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/valyala/fastjson"

	"riffle/importer"
	"riffle/importer/sql/lineage"
)

// findHiveLineage returns the offset of LineageLogger's JSON object in a line of a Hive log, or -1.
func findHiveLineage(line []byte) int {
	if offset := bytes.Index(line, []byte(`{"version"`)); offset >= 0 && bytes.Contains(line[offset:], []byte(`"queryText"`)) {
		return offset
	}
	return -1
}

// isHiveLog reports whether f contains LineageLogger output. It reads past the head only if the file name or head
// suggests a Hive log.
func isHiveLog(f *importer.File) bool {
	head := f.Head()
	if f.StartsWithJSONObject() {
		return f.HeadHasKey("queryText", '"') && f.HeadHasKey("vertices", '[')
	}
	isLineage := func(line []byte) bool { return findHiveLineage(line) >= 0 }
	return isLineage(head) || (strings.Contains(f.Name(), "hive") || bytes.Contains(head, []byte("ql.Driver"))) && f.HasLine(isLineage)
}

func readHiveLog(ctx context.Context, in *fileImport) error {
	finder := findHiveLineage
	if in.file.StartsWithJSONObject() && findHiveLineage(in.file.Head()) < 0 { // reformatted JSON, with different white space
		finder = nil
	}
	return in.readObjects(ctx, finder, func() objectParser { return parseHiveRecord })
}

func parseHiveRecord(v *fastjson.Value) (rec queryRecord, isFinished bool, err error) {
	rec = queryRecord{user: readJSONString(v, "user"), sql: readJSONString(v, "queryText"), database: readJSONString(v, "database")}
	if principal, realm, _ := strings.Cut(rec.user, "@"); realm == strings.ToUpper(realm) { // a Kerberos principal, not an email address
		rec.user, _, _ = strings.Cut(principal, "/")
	}
	if seconds := v.Get("timestamp"); seconds != nil {
		rec.startedAt, err = parseOptionalTime(strings.Trim(seconds.String(), `"`))
		if err != nil {
			return rec, false, err
		}
	}
	vertices := map[int]lineage.Column{}
	for _, vertex := range v.GetArray("vertices") {
		vertices[vertex.GetInt("id")] = parseHiveVertex(readJSONString(vertex, "vertexId"), readJSONString(vertex, "vertexType"))
	}
	r := &engineReport{isAuthoritative: true}
	for _, edge := range v.GetArray("edges") {
		if err := r.addHiveEdge(edge, vertices); err != nil {
			return rec, false, err
		}
	}
	for i := range r.Writes {
		r.Writes[i].IsComplete = true
	}
	rec.setReport(r)
	return rec, true, nil
}

// parseHiveVertex parses a vertex label. The outputs of a SELECT, such as a.key and _c2, have no table.
func parseHiveVertex(label, kind string) lineage.Column {
	switch parts := strings.SplitN(label, ".", 3); {
	case strings.Contains(label, "_dummy_table"), strings.Contains(label, "values__tmp__table"): // placeholders for constants
	case kind == "TABLE":
		return lineage.Column{Table: newExactTable(parts...)}
	case len(parts) == 3:
		return lineage.Column{Table: newExactTable(parts[:2]...), Name: parts[2]}
	}
	return lineage.Column{}
}

func (r *engineReport) addHiveEdge(edge *fastjson.Value, vertices map[int]lineage.Column) error {
	var endpoints [2][]lineage.Column
	for i, key := range []string{"sources", "targets"} {
		for _, id := range edge.GetArray(key) {
			vertex, found := vertices[id.GetInt()]
			if !found {
				return fmt.Errorf("an edge refers to vertex %.20s, which the record does not define", id)
			} else if len(vertex.Table.Name) > 0 {
				endpoints[i] = append(endpoints[i], vertex)
			}
		}
	}
	for _, to := range endpoints[1] {
		r.addWrite(to.Table)
	}
	for _, from := range endpoints[0] {
		r.addRead(from.Table, strings.Fields(from.Name)...)
		for _, to := range endpoints[1] {
			e, pair := r.ensureEdge(from.Table, to.Table), lineage.ColumnPair{From: from.Name, To: to.Name}
			e.IsComplete = true
			switch {
			case from.Name == "":
			case readJSONString(edge, "edgeType") != "PREDICATE":
				e.Columns = append(e.Columns, pair)
			case !slices.Contains(e.IndirectColumns, from.Name):
				e.IndirectColumns = append(e.IndirectColumns, from.Name)
			}
		}
	}
	return nil
}
