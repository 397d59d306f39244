package ingest

import (
	"context"
	"io"
	"slices"
	"strings"

	"riffle/importer"
	"riffle/importer/sql/lineage"
	"riffle/importer/sql/sqlimport"
	"riffle/internal/catalog"
	"riffle/internal/sliceutil"
	"riffle/model"
	"riffle/model/redact"
)

// ParseRequest names a SQL script, and the schema files that list its tables' columns.
type ParseRequest struct {
	Path        string
	SchemaPaths []string
	Stdin       io.Reader
	importer.Options
}

// ParseResult is the net lineage of a script. A column is written table.column, or without a table in the output of a plain
// SELECT.
type ParseResult struct {
	Sources         []string     `json:"sources"`
	Targets         []string     `json:"targets"`
	Edges           [][2]string  `json:"edges"`
	Columns         [][2]string  `json:"columns"`
	IndirectColumns [][2]string  `json:"indirect"` // a column that filters or joins, and table.* for the table that it affects
	Unparsed        []ParseIssue `json:"unparsed"`
	Unresolved      []ParseIssue `json:"unresolved,omitempty"` // table lineage is correct, but a column edge may be missing
}

// ParseIssue is a part of a script that could not be parsed or resolved.
type ParseIssue struct {
	Line   int    `json:"line"`
	Reason string `json:"reason"`
}

// ParseScript returns the lineage of the script in request. It does not modify the store.
func (s WritableStore) ParseScript(ctx context.Context, request ParseRequest) (*ParseResult, error) {
	scope, err := sqlimport.NewScope(&importer.Env{Options: request.Options}, "")
	if err != nil {
		return nil, &catalog.RequestError{Message: err.Error()}
	}
	if request.Path == importer.StdinPath && slices.Contains(request.SchemaPaths, importer.StdinPath) {
		return nil, &catalog.RequestError{Message: "the script and its schema cannot both come from standard input"}
	}
	scope.Catalog, err = s.readSchemas(ctx, request, scope.Dialect)
	if err != nil {
		return nil, err
	}
	sql, err := readScript(request.Path, request.Stdin)
	if err != nil {
		return nil, err
	}
	return newParseResult(scope.Parse(string(sql)), scope.Dialect), nil
}

func readScript(path string, stdin io.Reader) ([]byte, error) {
	file, err := importer.OpenPath(path, stdin)
	if err != nil {
		return nil, err
	}
	text, err := file.ReadAll()
	if nulIndex := slices.Index(text, 0); nulIndex >= 0 {
		return nil, file.Errorf(importer.FindLineNumber(text, nulIndex), "this is binary data, not SQL")
	}
	return text, err
}

func newParseResult(script lineage.Script, dialect lineage.Dialect) *ParseResult {
	result := &ParseResult{Sources: []string{}, Targets: []string{}, Unparsed: []ParseIssue{}}
	formatTable := func(table lineage.Table) string {
		if table.Kind == lineage.StageTable {
			return "@" + dialect.FormatTable(table)
		}
		return redact.URLs(dialect.FormatTable(table))
	}
	for _, table := range script.Sources {
		result.Sources = append(result.Sources, formatTable(table))
	}
	for _, target := range script.Targets {
		result.Targets = append(result.Targets, formatTable(target.Table))
	}
	for _, edge := range script.Edges {
		result.Edges = append(result.Edges, [2]string{formatTable(edge.From), formatTable(edge.To)})
		result.addColumns(edge, formatTable(edge.From)+".", formatTable(edge.To)+".")
	}
	for _, statement := range script.Statements {
		if statement.Result != nil && len(script.Targets) == 0 {
			for _, edge := range statement.Result.Edges {
				result.addColumns(edge, formatTable(edge.From)+".", "")
			}
		}
	}
	for _, issue := range script.Issues {
		list := &result.Unparsed
		if issue.Kind == lineage.UnresolvedColumn {
			list = &result.Unresolved
		}
		*list = append(*list, ParseIssue{issue.Line, redact.Text(issue.Reason)})
	}
	result.Edges, result.Columns, result.IndirectColumns = deduplicatePairs(result.Edges), deduplicatePairs(result.Columns), deduplicatePairs(result.IndirectColumns)
	return result
}

func (r *ParseResult) addColumns(edge lineage.Edge, fromPrefix, toPrefix string) {
	for _, pair := range edge.Columns {
		r.Columns = append(r.Columns, [2]string{fromPrefix + pair.From, toPrefix + pair.To})
	}
	if edge.HasWildcard {
		r.Columns = append(r.Columns, [2]string{fromPrefix + "*", toPrefix + "*"})
	}
	for _, column := range edge.IndirectColumns {
		r.IndirectColumns = append(r.IndirectColumns, [2]string{fromPrefix + column, toPrefix + "*"})
	}
}

func deduplicatePairs(pairs [][2]string) [][2]string {
	seen := map[[2]string]bool{}
	return sliceutil.OrEmpty(slices.DeleteFunc(pairs, func(pair [2]string) bool {
		isDuplicate := seen[pair]
		seen[pair] = true
		return isDuplicate
	}))
}

// readSchemas returns the columns that the request's schema files define. A file that no import format recognizes is
// read as a plain column list.
func (s WritableStore) readSchemas(ctx context.Context, request ParseRequest, dialect lineage.Dialect) (*sqlimport.ColumnCatalog, error) {
	run, reader := s.newImportRun(ImportRequest{Stdin: request.Stdin, IsForced: true}), &columnListReader{}
	run.formats = append(run.formats, reader.listFormats()...)
	run.Inputs = []ImportInput{{Paths: request.SchemaPaths, Options: request.Options}}
	if err := run.readInputs(ctx); err != nil {
		return nil, err
	} else if len(run.report.Failures) > 0 {
		return nil, run.report.Failures[0]
	}
	known := sqlimport.NewColumnCatalog(run.env.Sources, "")
	for _, table := range reader.tables {
		name, err := dialect.Platform().ParseName(table.name)
		if err != nil {
			name = model.NewQuotedName(strings.Split(table.name, ".")...)
		}
		if len(name) > 0 {
			known.DefineTable(model.Location{}, name, table.columns)
		}
	}
	return known, nil
}
