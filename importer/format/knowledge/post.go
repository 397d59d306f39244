package knowledge

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"riffle/importer"
	"riffle/importer/sql/lineage"
	"riffle/importer/sql/sqlimport"
	"riffle/importer/yamldoc"
	"riffle/model"
)

type post struct {
	model.Node
	authors   []string
	isPrivate bool
	queries   []postQuery
	skips     []model.Skip
}

// postQuery is SQL from a post or one of its attachments.
type postQuery struct {
	file *importer.File
	line int // zero in a notebook
	sql  string
}

func (q postQuery) formatPosition(line int) string {
	if q.line == 0 {
		return q.file.Path
	}
	return q.file.FormatLocation(q.line + line - 1)
}

// cutFrontMatter splits text into its YAML front matter and body. The header includes the opening --- so that line numbers
// stay correct.
func cutFrontMatter(text string) (header, body string, isClosed bool) {
	offset, isOpened := 0, false
	for line := range strings.Lines(text) {
		switch trimmed := strings.TrimRight(line, " \t\r\n"); {
		case isOpened && (trimmed == "---" || trimmed == "..."):
			return text[:offset], text[offset+len(line):], true
		case trimmed == "---":
			isOpened = true
		case !isOpened && trimmed != "":
			return "", text, false
		}
		offset += len(line)
	}
	return text, "", false
}

func readPost(f *importer.File, attachments []*importer.File) (*post, error) {
	data, err := f.ReadAll()
	if err != nil {
		return nil, err
	}
	text := strings.ReplaceAll(string(data), "\r\n", "\n")
	if isNotebook(data) {
		text, err = convertNotebook(f, data)
		if err != nil {
			return nil, err
		}
	}
	headerText, body, isClosed := cutFrontMatter(text)
	if !isClosed {
		return nil, f.Errorf(importer.FindLineNumber(data, len(data)-1), "the post's header has no closing ---; the file may be cut off")
	}
	header, err := yamldoc.Parse(f, []byte(headerText))
	if err != nil {
		return nil, err
	}
	p := newPost(f, header)
	for _, found := range findSQL(body, strings.Count(headerText, "\n")+2) {
		if isNotebook(data) {
			found.line = 0
		}
		p.queries = append(p.queries, postQuery{f, found.line, found.text})
	}
	for _, attachment := range attachments {
		sql, err := attachment.ReadAll()
		if err != nil {
			return nil, err
		}
		p.queries = append(p.queries, postQuery{attachment, 1, string(sql)})
	}
	return p, nil
}

func newPost(f *importer.File, header yamldoc.Value) *post {
	p := &post{isPrivate: header.IsTrue("private")}
	for _, authors := range header.ListTexts("authors") {
		p.authors = append(p.authors, splitList(authors)...)
	}
	for _, tags := range header.ListTexts("tags") {
		p.Tags = append(p.Tags, splitList(tags)...)
	}
	p.CreatedAt, p.UpdatedAt = p.parseDate(f, header.Get("created_at")), p.parseDate(f, header.Get("updated_at"))
	p.UpdatedAt = cmp.Or(p.UpdatedAt, p.CreatedAt)
	name := strings.TrimSuffix(f.Name(), filepath.Ext(f.Name()))
	if directory, isPackage := strings.CutSuffix(filepath.Base(f.Directory()), ".kp"); isPackage {
		name = directory
	}
	// The ID does not depend on the repository's path.
	key := slices.Concat(p.authors[:min(1, len(p.authors))], []string{p.CreatedAt.Format(time.DateOnly), name})
	p.ID = model.NewLocatedID(model.KindPost, model.Location{Platform: formatName}, strings.Join(key, "/"))
	p.Name = cmp.Or(strings.TrimSpace(header.Text("title")), name)
	if !p.isPrivate {
		p.Description = strings.TrimSpace(header.Text("tldr"))
	}
	return p
}

func splitList(text string) (items []string) {
	for item := range strings.SplitSeq(text, ",") {
		item = strings.TrimSpace(item)
		if item != "" {
			items = append(items, item)
		}
	}
	return items
}

func (p *post) parseDate(f *importer.File, value yamldoc.Value) time.Time {
	timestamp, err := importer.ParseTime(value.Text())
	if err != nil && value.Text() != "" {
		p.skips = append(p.skips, model.Skip{Location: f.FormatLocation(value.Line()), Reason: "a date that could not be read", Text: err.Error()})
	}
	return timestamp
}

func (p *post) addRecords(b *model.Builder, scope sqlimport.Scope) {
	for _, author := range p.authors {
		b.AddLink(model.NewAccountID(author), model.RelCreated, p.ID)
	}
	for _, skip := range p.skips {
		b.AddSkip(skip)
	}
	var uses sqlimport.ColumnUsage
	var texts []string
	session := lineage.NewSession(scope.BuildParseOptions()) // a later query may read an earlier one's temporary table
	for _, q := range p.queries {
		texts = append(texts, strings.Trim(q.sql, "; \t\r\n"))
		for _, statement := range session.Analyze(q.sql) {
			addInputTables(b, scope, statement, &uses)
			sqlimport.AddUnresolvedIssues(&p.Node, statement.Issues)
			sqlimport.AddSkips(b, statement.Issues, q.formatPosition)
		}
	}
	if len(p.DetailsOrZero().UnresolvedReasons) > 0 {
		uses.MarkIncomplete()
	}
	if !p.isPrivate {
		p.Props.SetText(model.PropSQL, strings.Join(texts, ";\n\n"))
	}
	uses.AddEdges(b, p.ID)
	b.AddNode(&p.Node)
}

// addInputTables records every table that statement reads as an input of the post. Writes are ignored, since they may be
// only examples.
func addInputTables(b *model.Builder, scope sqlimport.Scope, statement lineage.Statement, uses *sqlimport.ColumnUsage) {
	edges := statement.Edges
	if statement.Result != nil {
		edges = statement.Result.Edges
	}
	for _, edge := range edges {
		scope.AddTableReference(b, edge.From)
		uses.MergeEdge(scope.ConvertEdge(edge, ""))
	}
}
