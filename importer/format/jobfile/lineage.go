package jobfile

import (
	"cmp"
	"slices"
	"strings"

	"riffle/importer/connection"
	"riffle/importer/sql/lineage"
	"riffle/importer/sql/sqlimport"
	"riffle/importer/sql/syntax"
	"riffle/model"
)

// ConnectionInfo holds what is needed to resolve table names on a connection. The zero value is an unknown connection.
type ConnectionInfo struct {
	Location     model.Location  `json:"place,omitzero"`
	Kind         connection.Kind `json:"kind,omitempty"` // the server's kind, which may differ from Location.Platform
	Database     string          `json:"database,omitempty"`
	Schemas      []string        `json:"schemas,omitempty"` // the search path for unqualified names; new tables go in the first
	IsFromServer bool            `json:"asked,omitempty"`   // reported by the server, not derived from the URL
}

// ResolveConnection derives the ConnectionInfo of the connection called name from its configuration. It needs no
// password, and does not connect.
func ResolveConnection(connections connection.Connections, name string, getenv func(string) string) ConnectionInfo {
	if _, isConfigured := connections[name]; !isConfigured {
		return ConnectionInfo{}
	}
	const unsetPlaceholder = "unset-variable"
	address, err := connections.Resolve(name, getenv)
	if err != nil {
		address, err = connections.Resolve(name, func(variable string) string {
			if strings.Contains(connections[name].URL, "${"+variable+"}") {
				return cmp.Or(getenv(variable), unsetPlaceholder)
			}
			return getenv(variable)
		})
	}
	if err != nil {
		return ConnectionInfo{}
	}
	info := ConnectionInfo{Location: address.BuildLocation(), Kind: address.Kind}
	if address.IsMetastore {
		info.Kind = connection.Kind(info.Location.Platform)
	}
	if strings.Contains(info.Location.Host+address.Path(), unsetPlaceholder) {
		return ConnectionInfo{Location: model.Location{Platform: info.Location.Platform}, Kind: info.Kind}
	}
	schemas := address.Path()
	switch address.Kind {
	case connection.SQLite:
		schemas = "main," + strings.Join(address.ListAttachedSchemas(), ",")
	case connection.Postgres, connection.Redshift:
		info.Database, schemas = address.Path(), cmp.Or(address.QueryParameter("search_path"), "public")
	case connection.Trino:
		info.Database, schemas, _ = strings.Cut(address.Path(), "/")
	}
	info.Schemas = strings.FieldsFunc(schemas, func(r rune) bool { return r == ',' })
	return info
}

// Dialect returns the connection's SQL dialect.
func (c ConnectionInfo) Dialect() lineage.Dialect {
	dialect, _ := lineage.ParseDialect(cmp.Or(string(c.Kind), string(c.Location.Platform))) // an unknown name yields the generic dialect
	return dialect
}

// qualifyName adds the database and schema to name, as the server would. If known is nil, name is treated as a new
// table.
func (c ConnectionInfo) qualifyName(name model.TableName, known *sqlimport.ColumnCatalog) model.TableName {
	if len(name) == 1 && len(c.Schemas) > 0 {
		inSchema := func(schema string) model.TableName { return append(model.NewQuotedName(c.Database, schema), name[0]) }
		if i := slices.IndexFunc(c.Schemas, func(schema string) bool { return known.LookupColumns(c.Location, inSchema(schema)) != nil }); i >= 0 {
			return inSchema(c.Schemas[i])
		} else if !c.IsFromServer && known.LookupColumns(c.Location, name) != nil { // the server's search path may be longer than the URL specifies
			return name
		}
		return inSchema(c.Schemas[0])
	} else if len(name) == 2 {
		return append(model.NewQuotedName(c.Database), name...)
	}
	return name
}

// ListCandidateInputs returns the tables that sql reads. An unqualified name yields one candidate per schema in the
// search path.
func (c ConnectionInfo) ListCandidateInputs(sql string) (ids []model.ID) {
	for _, table := range lineage.Parse(sql, lineage.Options{Dialect: c.Dialect()}).Sources {
		for first := range max(1, len(c.Schemas)) {
			narrowed := ConnectionInfo{Location: c.Location, Database: c.Database, Schemas: c.Schemas[first:]}
			ids = append(ids, model.NewTableID(c.Location, narrowed.qualifyName(table.Name, nil)))
		}
	}
	return ids
}

// ResolvedJob is a job with its source and target connections resolved.
type ResolvedJob struct {
	Job  Job            `json:"job"`
	From ConnectionInfo `json:"from"`
	To   ConnectionInfo `json:"to"`
}

// Lineage is what a job reads and writes.
type Lineage struct {
	Inputs []Input
	Target model.Node // without an ID if the job only reports
	// Columns are those that the query returns, or nil unless all are known.
	Columns  []model.Column
	Issues   []lineage.Issue
	IsParsed bool // the SQL contains a query, so Inputs are known
}

// Input is a table that a job reads.
type Input struct {
	Table           model.Node
	Edge            model.Edge // to the job's output; its To field is empty
	HasKnownColumns bool       // some source lists the table's columns
	Columns         []string   // set if HasKnownColumns
}

// QualifyTargetName returns the target's full name, or nil if there is none.
func (j *ResolvedJob) QualifyTargetName() model.TableName {
	name, err := j.To.Location.Platform.ParseName(j.Job.Target)
	if err != nil {
		return nil
	}
	return j.To.qualifyName(name, nil)
}

// replaceRunDate replaces each :ds in sql, with any DATE or TIMESTAMP before it on the same line, by NULL.
// The lineage parser would otherwise treat it as a column.
func replaceRunDate(sql string, dialect lineage.Dialect) string {
	var out strings.Builder
	var keyword, colon syntax.Token // the two tokens before the current one
	end := 0
	for token := range syntax.Tokenize(sql, dialect.Grammar()) {
		if colon.Text == ":" && colon.End == token.Start && strings.EqualFold(token.Text, "ds") {
			start := colon.Start
			isTypeName := strings.EqualFold(keyword.Text, "date") || strings.EqualFold(keyword.Text, "timestamp")
			if isTypeName && strings.Trim(sql[keyword.End:start], " \t") == "" {
				start = keyword.Start
			}
			out.WriteString(sql[end:start] + " NULL ")
			end = token.End
		}
		keyword, colon = colon, token
	}
	return out.String() + sql[end:]
}

// TraceLineage computes the job's lineage, using the columns of the known tables.
func (j *ResolvedJob) TraceLineage(known *sqlimport.ColumnCatalog) Lineage {
	scope := sqlimport.Scope{Dialect: j.From.Dialect(), Location: j.From.Location}
	lookupColumns := func(name model.TableName) []string {
		return known.LookupColumns(j.From.Location, j.From.qualifyName(name, known))
	}
	script := lineage.Parse(replaceRunDate(j.Job.SQL, scope.Dialect), lineage.Options{Dialect: scope.Dialect, Columns: lookupColumns})
	result := Lineage{Issues: script.Issues, IsParsed: script.Result != nil}
	if name := j.QualifyTargetName(); name != nil {
		result.Target = sqlimport.Scope{Dialect: j.To.Dialect(), Location: j.To.Location}.BuildTableNode(lineage.Table{Name: name})
	}
	if !result.IsParsed {
		if len(script.Issues) == 0 {
			result.Issues = []lineage.Issue{{Line: 1, Kind: lineage.SkippedClause, Reason: "the SQL holds no query"}}
		}
		return result
	}
	result.Columns = sqlimport.ConvertColumns(script.Result.Columns)
	for _, edge := range script.Result.Edges {
		knownColumns := lookupColumns(edge.From.Name)
		edge.From.Name = j.From.qualifyName(edge.From.Name, known)
		input := Input{Table: scope.BuildTableNode(edge.From), Edge: scope.ConvertEdge(edge, result.Target.ID), HasKnownColumns: knownColumns != nil, Columns: knownColumns}
		input.Edge.To, input.Edge.Via = "", j.Job.ID()
		result.Inputs = append(result.Inputs, input)
	}
	return result
}

// TraceLineages computes the lineage of jobs that may read each other's targets, and adds those targets to known.
func TraceLineages(jobs []*ResolvedJob, known *sqlimport.ColumnCatalog) []Lineage {
	lineages := make([]Lineage, len(jobs))
	// Iterate to a fixed point: each pass propagates the columns of SELECT * through at least one more job.
	for changed := true; changed; {
		changed = false
		for i, job := range jobs {
			if lineages[i].Columns != nil {
				continue
			}
			lineages[i] = job.TraceLineage(known)
			if name := job.QualifyTargetName(); name != nil && lineages[i].Columns != nil {
				names := sqlimport.ExtractColumnNames(lineages[i].Columns)
				for _, existing := range known.LookupColumns(job.To.Location, name) { // the table may have columns that the job does not write
					if !slices.ContainsFunc(names, func(name string) bool { return strings.EqualFold(name, existing) }) {
						names = append(names, existing)
					}
				}
				known.DefineTable(job.To.Location, name, names)
				changed = true
			}
		}
	}
	for i, job := range jobs {
		lineages[i] = job.TraceLineage(known)
	}
	return lineages
}
