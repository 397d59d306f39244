// Package sqlfiles imports SQL scripts, and the data products that conventions find among them.
package sqlfiles

import (
	"bytes"
	"cmp"
	"context"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"riffle/importer"
	"riffle/importer/sql/lineage"
	"riffle/importer/sql/sqlimport"
	"riffle/model"
)

const formatName = "sql"

// Format returns the importer of SQL files. The configured conventions apply to directories without a conventions file.
func Format(configured Conventions) importer.Format {
	return importer.Format{
		Name:       formatName,
		Recognize:  func(f *importer.File) bool { return isSQLFile(f) || isConventionsFile(f) },
		GroupFiles: importer.GroupAll, // a view may read a table that any other file defines
		Read: func(ctx context.Context, batch []*importer.File, env *importer.Env) ([]*model.Source, error) {
			return readProjects(ctx, batch, env, configured)
		},
	}
}

var sqlStartPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?is)^(?:\s|--[^\n]*\n|/\*.*?\*/|\{\{.*?\}\}|\()*(?:` +
		`(?:create|alter|drop)\s+(?:\w+\s+){0,5}(?:table|view|schema|database|procedure|function)\s|(?:insert|merge)\s+(?:into|overwrite)\s|` +
		`delete\s+from\s|update\s+\S+\s+(?:\w+\s+){0,2}set\s|select\s.*\sfrom\s|with\s.*?\sas\s*\(|(?:use|set|begin|truncate|copy|declare)\b[^;]*;)`)
})

// isSQLFile recognizes a file by its extension. Only a file that the user named is also recognized by its content,
// because prose in a directory may start like SQL.
func isSQLFile(f *importer.File) bool {
	switch filepath.Ext(f.Name()) {
	case ".sql", ".hql", ".ddl", ".psql", ".pgsql", ".bqsql":
		return len(bytes.TrimSpace(f.Head())) > 0 && bytes.IndexByte(f.Head(), 0) < 0
	}
	return f.IsExplicit() && sqlStartPattern().Match(f.Head())
}

// project is a directory or a single file that the user named. It becomes one source.
type project struct {
	info            model.SourceInfo
	scripts         []*sqlScript
	conventionsFile *importer.File
}

// sqlScript is one file of SQL.
type sqlScript struct {
	lineage.Script
	file          *importer.File
	path          string // relative to its project, with forward slashes
	text          string
	lookedUpNames map[string]bool // the lowercase last part of each table name whose columns it looked up
	parseCount    int

	definitions map[model.ID]string // CREATE statements by table; built on first use
}

func (s *sqlScript) formatLocation(line int) string { return s.file.FormatLocation(line) }

func readProjects(ctx context.Context, batch []*importer.File, env *importer.Env, configured Conventions) ([]*model.Source, error) {
	projects, scripts, err := loadProjects(batch, env)
	if err != nil {
		return nil, err
	}
	scope, err := sqlimport.NewScope(env, "")
	if err != nil {
		return nil, batch[0].WrapReadError(0, err)
	}
	scope.Catalog = sqlimport.NewColumnCatalog(slices.DeleteFunc(slices.Clone(env.Sources), func(old *model.Source) bool {
		return slices.ContainsFunc(projects, func(p *project) bool { return p.info.Name == old.Name })
	}), "")
	if err := resolveScripts(ctx, scope, scripts); err != nil {
		return nil, err
	}
	var sources []*model.Source
	types := collectColumnTypes(scope, scripts)
	for _, p := range projects {
		rules, err := p.loadRules(configured)
		if err != nil {
			return nil, err
		}
		w := sourceWriter{scope: scope, types: types}
		w.addProject(p, rules)
		finalized, err := importer.FinalizeSource(p.info, &w.Builder)
		if err != nil {
			return nil, err
		}
		sources = append(sources, finalized...)
	}
	return sources, nil
}

func loadProjects(batch []*importer.File, env *importer.Env) (projects []*project, scripts []*sqlScript, err error) {
	batch = slices.Clone(batch)
	slices.SortFunc(batch, func(a, b *importer.File) int {
		return cmp.Or(cmp.Compare(a.RootPath, b.RootPath), cmp.Compare(a.AbsPath, b.AbsPath))
	})
	for _, f := range batch {
		if len(projects) == 0 || projects[len(projects)-1].info.Path != f.RootPath {
			name := f.RootPath
			if !f.IsExplicit() {
				name = formatName + ":" + name // other formats may also import files from this directory
			}
			projects = append(projects, &project{info: model.SourceInfo{Name: env.ResolveSourceName("", name), Format: formatName, Path: f.RootPath}})
		}
		p := projects[len(projects)-1]
		switch {
		case isSQLFile(f):
			s, err := loadScript(f)
			if err != nil {
				return nil, nil, err
			}
			p.scripts, scripts = append(p.scripts, s), append(scripts, s)
		case f.IsExplicit():
			return nil, nil, f.Errorf(0, "a conventions file cannot be imported alone; import the directory that contains it and its SQL files")
		case p.conventionsFile != nil:
			return nil, nil, f.Errorf(0, "the directory already has the conventions file %s; import each project directory separately", p.conventionsFile.Path)
		default:
			p.conventionsFile = f
		}
	}
	return projects, scripts, nil
}

func loadScript(f *importer.File) (*sqlScript, error) {
	data, err := f.ReadAll()
	path := cmp.Or(strings.TrimPrefix(f.AbsPath, f.RootPath), filepath.Base(f.AbsPath))
	// Old scripts often have comments in another encoding. Replacing invalid bytes there does not affect lineage.
	text := strings.ReplaceAll(strings.ToValidUTF8(string(data), "\ufffd"), "\r\n", "\n")
	text = strings.ReplaceAll(text, "\r", "\n")
	return &sqlScript{file: f, path: strings.TrimPrefix(filepath.ToSlash(path), "/"), text: text}, err
}
