package sqlfiles

import (
	"slices"
	"strings"

	"riffle/importer/sql/lineage"
	"riffle/importer/sql/sqlimport"
	"riffle/model"
)

// propPath is the prop that holds a script's path inside its project.
const propPath = "path"

// sourceWriter builds the source of one project.
type sourceWriter struct {
	model.Builder
	scope sqlimport.Scope
	types columnTypes
}

func (w *sourceWriter) addProject(p *project, rules *conventionRules) {
	products := findProducts(p, rules, w.scope)
	for _, s := range p.scripts {
		for _, target := range s.Targets {
			if target.Op == lineage.OpCreate && target.Table.Kind == lineage.StoredTable {
				w.addDefinition(s, target)
			}
		}
		switch {
		case products != nil && isDefinitionOnly(s):
			w.addViews(s)
		case isJobScript(s):
			products.linkJob(w, s, w.addJob(s))
		default:
			sqlimport.AddSkips(&w.Builder, s.Issues, s.formatLocation)
		}
		if len(s.Targets) == 0 && s.Result != nil {
			w.AddSkip(model.Skip{Location: s.formatLocation(1), Reason: "a script that only reads", Text: s.path})
		}
	}
	products.writeMembers(w)
}

// isJobScript reports whether s changes rows or creates something from a query. A script that only creates empty tables
// is not a job.
func isJobScript(s *sqlScript) bool {
	return slices.ContainsFunc(s.Statements, func(statement lineage.Statement) bool { return statement.Kind == lineage.WriteStatement }) && len(s.Targets) > 0
}

// isDefinitionOnly reports whether s creates only views and empty tables.
func isDefinitionOnly(s *sqlScript) bool {
	return !slices.ContainsFunc(s.Statements, func(statement lineage.Statement) bool {
		return statement.Kind == lineage.WriteStatement && slices.ContainsFunc(statement.Writes, func(t lineage.WriteTarget) bool { return !t.IsView })
	})
}

func (w *sourceWriter) addDefinition(s *sqlScript, target lineage.WriteTarget) {
	node := w.scope.BuildTableNode(target.Table)
	node.Priority = model.PriorityDefinition
	for _, name := range w.scope.BuildParseOptions().Columns(target.Table.Name) {
		node.Columns = append(node.Columns, model.Column{Name: name, Type: w.types.lookupType(node.ID, name)})
	}
	node.Props.SetText(model.PropSQL, truncateSQL(s.findDefinition(w.scope, node.ID)))
	node.Props.SetText(propPath, s.path)
	if target.IsVirtual {
		node.Props.SetText(model.PropType, "view")
	}
	w.AddNode(&node)
	if target.Location != "" {
		files := sqlimport.NewFileNode(target.Location)
		w.AddNode(&files)
		w.AddLink(files.ID, model.RelFeeds, node.ID)
	}
}

// findDefinition returns the text of the last statement in s that creates the table id.
func (s *sqlScript) findDefinition(scope sqlimport.Scope, id model.ID) string {
	if s.definitions == nil {
		s.definitions = map[model.ID]string{}
		for _, statement := range s.Statements {
			for _, target := range statement.Writes {
				if target.Op == lineage.OpCreate {
					s.definitions[scope.BuildTableID(target.Table)] = statement.Text
				}
			}
		}
	}
	return s.definitions[id]
}

func (w *sourceWriter) addJob(s *sqlScript) model.ID {
	// The first target distinguishes scripts with the same path in different projects. Unlike an absolute path, it
	// keeps the ID stable when the directory moves.
	first := w.scope.Dialect.FormatTable(s.Targets[0].Table)
	job := model.Node{ID: model.NewID(model.KindJob, s.path+"@"+first), Name: s.path}
	job.Props.SetText(model.PropSQL, truncateSQL(s.text))
	w.scope.AddScript(&w.Builder, &job, s.Script, s.formatLocation)
	w.AddNode(&job)
	return job.ID
}

// addViews adds the inputs and issues of a data product's views. The platform runs such views itself, so their script
// is not a job.
func (w *sourceWriter) addViews(s *sqlScript) {
	for _, edge := range s.Edges {
		w.scope.AddTableReference(&w.Builder, edge.From)
	}
	issuesOf := sqlimport.IndexIssuesByTarget(s.Script)
	for _, target := range s.Targets {
		if target.IsView && !target.IsComplete {
			node := w.scope.BuildTableNode(target.Table)
			sqlimport.AddUnresolvedIssues(&node, issuesOf(target.Table))
			w.AddNode(&node)
		}
	}
	sqlimport.AddSkips(&w.Builder, s.Issues, s.formatLocation)
}

// truncateSQL limits the SQL stored on a node to 1 MiB, because a dump can be far longer.
func truncateSQL(sql string) string {
	const maxBytes = 1 << 20
	if len(sql) <= maxBytes {
		return strings.TrimSpace(sql)
	}
	return sql[:strings.LastIndexByte(sql[:maxBytes], '\n')+1] + "-- The rest is left out, as the script is longer than 1 MiB."
}
