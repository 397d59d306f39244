package querylog

import (
	"fmt"
	"slices"
	"strings"

	"riffle/importer/sql/lineage"
	"riffle/model"
)

// engineReport lists what a query read and wrote according to the engine that executed it.
type engineReport struct {
	lineage.Statement
	destination     *lineage.Table // the table that receives the rows of a plain SELECT
	isAuthoritative bool           // overrides the SQL even if the SQL resolves completely
}

func newExactTable(parts ...string) lineage.Table {
	return lineage.Table{Name: model.NewQuotedName(parts...)}
}

func newFileTable(url string) lineage.Table {
	return lineage.Table{Name: model.NewQuotedName(url), Kind: lineage.FileTable}
}

func isSameTable(a, b lineage.Table) bool { return a.Kind == b.Kind && slices.Equal(a.Name, b.Name) }

func (r *engineReport) addRead(table lineage.Table, columns ...string) {
	if len(table.Name) == 0 {
		return
	}
	if !slices.ContainsFunc(r.Reads, func(other lineage.Table) bool { return isSameTable(table, other) }) {
		r.Reads = append(r.Reads, table)
	}
	for _, column := range columns {
		r.Columns = append(r.Columns, lineage.Column{Table: table, Name: column})
	}
}

func (r *engineReport) addWrite(table lineage.Table) {
	if len(table.Name) > 0 && !slices.ContainsFunc(r.Writes, func(other lineage.WriteTarget) bool { return isSameTable(table, other.Table) }) {
		r.Writes = append(r.Writes, lineage.WriteTarget{Table: table, Op: lineage.OpInsert})
	}
}

// ensureEdge returns the edge between two tables, adding it if needed. The pointer is valid until the next call.
func (r *engineReport) ensureEdge(from, to lineage.Table) *lineage.Edge {
	i := slices.IndexFunc(r.Edges, func(e lineage.Edge) bool { return isSameTable(e.From, from) && isSameTable(e.To, to) })
	if i < 0 {
		i, r.Edges = len(r.Edges), append(r.Edges, lineage.Edge{From: from, To: to, Op: lineage.OpInsert})
	}
	return &r.Edges[i]
}

// connectTables adds an edge from each input that has none to every output. It adds no self-edges, because engines list
// the target of a write among its inputs.
func (r *engineReport) connectTables() {
	for _, from := range r.Reads {
		if slices.ContainsFunc(r.Edges, func(e lineage.Edge) bool { return isSameTable(e.From, from) }) {
			continue
		}
		for _, to := range r.Writes {
			if !isSameTable(from, to.Table) {
				r.ensureEdge(from, to.Table)
			}
		}
	}
}

// setReport attaches r to the record, unless r is empty.
func (rec *queryRecord) setReport(r *engineReport) {
	r.Kind = lineage.QueryStatement
	if len(r.Writes)+len(r.Drops)+len(r.Renames) > 0 {
		r.Kind = lineage.WriteStatement
	}
	if r.Kind == lineage.WriteStatement || len(r.Reads) > 0 {
		rec.report = r
	}
}

// addDeclaredLineage reads DataHub's upstream and downstream table lists, which override the SQL only if both are
// present.
func (rec *queryRecord) addDeclaredLineage(row logRow, dialect lineage.Dialect) error {
	if row.readText(fieldUpstreamTables) == "" || row.readText(fieldDownstreamTables) == "" {
		return nil
	}
	r := &engineReport{isAuthoritative: true}
	for _, f := range []logField{fieldUpstreamTables, fieldDownstreamTables} {
		list, err := row.parseJSON(f)
		if err != nil {
			return err
		}
		for _, item := range list.GetArray() {
			name, err := dialect.Platform().ParseName(parseDatasetName(readJSONString(item)))
			if err != nil {
				return fmt.Errorf("%s: %w", fieldLayout()[f].Names[0], err)
			}
			if f == fieldUpstreamTables {
				r.addRead(lineage.Table{Name: name})
			} else {
				r.addWrite(lineage.Table{Name: name})
			}
		}
	}
	r.connectTables()
	if len(r.Reads) > 0 && len(r.Writes) > 0 {
		rec.setReport(r)
	}
	return nil
}

// parseDatasetName returns the name in urn:li:dataset:(platform,name,environment), or text if it is not such a URN.
func parseDatasetName(text string) string {
	if parts := strings.Split(text, ","); len(parts) == 3 && strings.HasPrefix(text, "urn:li:dataset:") {
		return parts[1]
	}
	return text
}
