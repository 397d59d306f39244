// Package hadoop imports the job configuration files that Hadoop keeps in its job history.
package hadoop

import (
	"bytes"
	"cmp"
	"context"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"riffle/importer"
	"riffle/importer/sql/lineage"
	"riffle/importer/sql/sqlimport"
	"riffle/model"
)

const formatName = "hadoop"

// Format reads job configuration XML. Each directory or file given on the command line is one source.
var Format = importer.Format{
	Name:       formatName,
	Recognize:  recognizeFile,
	GroupFiles: importer.GroupByRoot,
	Read:       readBatch,
}

// recognizeFile distinguishes a job's configuration from a cluster's, such as core-site.xml.
func recognizeFile(f *importer.File) bool {
	if head := bytes.TrimSpace(f.Head()); !bytes.HasPrefix(head, []byte("<")) || !bytes.Contains(head, []byte("<configuration")) || !bytes.Contains(head, []byte("<property")) {
		return false
	}
	name := f.Name()
	return name == "job.xml" || strings.HasPrefix(name, "job_") || !strings.HasSuffix(name, "-default.xml") && f.HasLine(func(line []byte) bool {
		return slices.ContainsFunc([]string{"mapreduce.job.name", "mapred.job.name", "hive.query.string", "fileinputformat.inputdir", "mapred.input.dir"},
			func(key string) bool { return bytes.Contains(line, []byte(key)) })
	})
}

// jobRun is one execution of a job.
type jobRun struct {
	file            *importer.File
	name, user      string
	submitTime      time.Time // zero if unknown
	inputs, outputs []string
	sql, database   string
	unresolvedPaths []string // paths with a variable that has no value
}

func readBatch(ctx context.Context, batch []*importer.File, env *importer.Env) ([]*model.Source, error) {
	root := batch[0].RootPath
	info := model.SourceInfo{Name: env.ResolveSourceName("", root), Format: formatName, Path: root}
	if !batch[0].IsExplicit() {
		info.Name = env.ResolveSourceName("", formatName+":"+root)
	}
	builder := jobBuilder{scope: sqlimport.Scope{
		Dialect: lineage.Hive, Schema: sqlimport.ParseNamePart(cmp.Or(env.Schema, env.Database)), Catalog: sqlimport.NewColumnCatalog(env.Sources, info.Name),
	}}
	runs, err := readRuns(ctx, batch)
	if err != nil {
		return nil, err
	}
	jobs := map[string][]*jobRun{}
	for _, r := range runs {
		if r.submitTime.After(info.SnapshotTime) {
			info.SnapshotTime = r.submitTime
		}
		r.name = builder.deriveJobName(r)
		jobs[r.name] = append(jobs[r.name], r)
	}
	for _, name := range slices.Sorted(maps.Keys(jobs)) {
		builder.addJob(name, jobs[name])
	}
	return importer.FinalizeSource(info, &builder.Builder)
}

// readRuns reads the files in parallel, since XML decoding dominates an import. It returns the error of the first file
// that fails.
func readRuns(ctx context.Context, batch []*importer.File) ([]*jobRun, error) {
	runs, errs := make([]*jobRun, len(batch)), make([]error, len(batch))
	importer.ForEachParallel(ctx, len(batch), func(i int) {
		runs[i], errs[i] = readRun(batch[i])
		batch[i].DropHead()
	})
	return runs, cmp.Or(ctx.Err(), cmp.Or(errs...))
}

type jobBuilder struct {
	model.Builder
	scope sqlimport.Scope
}

func (builder *jobBuilder) parseQuery(r *jobRun) (sqlimport.Scope, lineage.Script) {
	scope := builder.scope
	scope.Schema = cmp.Or(sqlimport.ParseNamePart(r.database), scope.Schema)
	return scope, scope.Parse(r.sql)
}

// deriveJobName returns a name that is the same for all runs of a job. Hive names a job after its query text, including
// literals, so a Hive job is named after its tables instead.
func (builder *jobBuilder) deriveJobName(r *jobRun) string {
	if r.sql == "" {
		return cmp.Or(maskDates(strings.Join(strings.Fields(r.name), " ")), strings.Join(r.outputs, ", "), strings.TrimSuffix(filepath.Base(r.file.AbsPath), "_conf.xml"))
	}
	scope, script := builder.parseQuery(r)
	verb, tables := "query of ", script.Sources
	if len(script.Targets) > 0 {
		verb, tables = "load of ", nil
	}
	for _, target := range script.Targets {
		tables = append(tables, target.Table)
	}
	names := make([]string, len(tables))
	for i, table := range tables {
		names[i] = scope.BuildTableNode(table).Name
		if table.Kind == lineage.FileTable {
			names[i] = trimPartitions(names[i])
		}
	}
	slices.Sort(names)
	return "Hive " + verb + cmp.Or(strings.Join(names, ", "), "unknown tables")
}

// addJob adds a job with the lineage of its runs in the 30 days up to the latest, so that inputs that are no longer
// used expire.
func (builder *jobBuilder) addJob(name string, runs []*jobRun) {
	slices.SortStableFunc(runs, func(a, b *jobRun) int { return a.submitTime.Compare(b.submitTime) })
	latest := runs[len(runs)-1]
	job := model.Node{ID: model.NewLocatedID(model.KindJob, model.Location{Platform: formatName}, name), Name: name, UpdatedAt: latest.submitTime}
	job.Props.SetText(model.PropSQL, lineage.RedactLiterals(latest.sql, lineage.Hive))
	for _, r := range runs {
		if !r.submitTime.IsZero() && r.submitTime.Before(latest.submitTime.AddDate(0, 0, -30)) {
			continue
		}
		if r.user != "" {
			builder.AddLink(model.NewID(model.KindUser, strings.ToLower(r.user)), model.RelCreated, job.ID)
		}
		if r.sql != "" { // its paths are Hive's scratch directories
			builder.addQuery(&job, r)
		} else {
			builder.addPaths(&job, r)
		}
	}
	builder.AddNode(&job)
}

func (builder *jobBuilder) addQuery(job *model.Node, r *jobRun) {
	scope, script := builder.parseQuery(r)
	position := sqlimport.NewFixedLocator(r.file.FormatLocation(0))
	if len(script.Targets) == 0 && script.Result != nil {
		scope.AddSelect(&builder.Builder, job, script, position)
		job.Columns = nil
		return
	}
	collapsePartitions := func(table *lineage.Table) {
		if table.Kind == lineage.FileTable {
			table.Name = model.NewQuotedName(trimPartitions(table.Name[0].Text))
		}
	}
	for i := range script.Edges {
		collapsePartitions(&script.Edges[i].From)
		collapsePartitions(&script.Edges[i].To)
	}
	for i := range script.Targets {
		collapsePartitions(&script.Targets[i].Table)
	}
	scope.AddScript(&builder.Builder, job, script, position)
}

func (builder *jobBuilder) addPaths(job *model.Node, r *jobRun) {
	addFileNode := func(path string) model.ID {
		node := sqlimport.NewFileNode(path)
		builder.AddNode(&node)
		return node.ID
	}
	for _, path := range r.inputs {
		edge := model.Edge{From: addFileNode(path), Rel: model.RelFeeds, To: job.ID, Op: model.OpRead}
		if slices.Contains(r.outputs, path) { // an incremental job reads its own earlier partitions
			edge.Op = model.OpReadDelta
		}
		builder.AddEdge(&edge)
	}
	for _, path := range r.outputs {
		builder.AddEdge(&model.Edge{From: job.ID, Rel: model.RelFeeds, To: addFileNode(path), Op: model.OpInsert})
	}
	for _, path := range r.unresolvedPaths {
		const reason = "a path with a variable that has no value"
		builder.AddSkip(model.Skip{Location: r.file.FormatLocation(0), Reason: reason, Text: path})
		sqlimport.AddUnresolvedReason(job, reason)
	}
}
