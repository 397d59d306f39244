// Package querylog imports the query logs of warehouses and databases.
//
// The reader for each log format converts rows to records. A record becomes an event: which user ran which query
// shape, when, and in which session. A shape is the text of a query without its literals, together with its effect
// when analyzed in isolation. The events are stored as the source's State, and every import derives the source's
// lineage and usage from all of them again, so neither the order of the files nor their overlap affects the result.
package querylog

import (
	"cmp"
	"context"
	"maps"
	"path/filepath"
	"runtime/debug"
	"slices"

	"riffle/importer"
	"riffle/importer/sql/lineage"
	"riffle/importer/sql/sqlimport"
	"riffle/model"
	"riffle/model/parallel"
)

const formatName = "query-log"

// Settings are the [query_logs] section of the configuration.
type Settings struct {
	ServiceAccounts []string            `toml:"service_accounts"` // glob patterns, in addition to the defaults
	People          []string            `toml:"people"`           // glob patterns of users that are never service accounts
	Locations       map[string]Location `toml:"places"`           // by source name
}

// Location is the host and environment of a log's tables, which few logs record.
type Location struct {
	Host string `toml:"host"`
	Env  string `toml:"env"`
}

// Format returns the importer format for query logs.
func Format(settings Settings) importer.Format {
	return importer.Format{
		Name:      formatName,
		Recognize: func(f *importer.File) bool { return detectFormat(f).readFile != nil },
		GroupFiles: func(files []*importer.File) [][]*importer.File {
			return importer.GroupByKey(files, func(f *importer.File) string { return detectFormat(f).groupKey() })
		},
		Read: func(ctx context.Context, batch []*importer.File, env *importer.Env) ([]*model.Source, error) {
			return (&batchImport{Settings: settings, env: env, sources: map[string]*sourceImport{}}).readFiles(ctx, batch)
		},
	}
}

// batchImport is the import of one batch of files.
type batchImport struct {
	Settings
	env     *importer.Env
	sources map[string]*sourceImport // by source name
}

// sourceImport is the state of one source during an import.
type sourceImport struct {
	*eventState
	info    model.SourceInfo
	scope   sqlimport.Scope // each query's own dialect and defaults override those here
	files   []fileRowRange
	builder model.Builder
}

func (b *batchImport) readFiles(ctx context.Context, batch []*importer.File) ([]*model.Source, error) {
	defer lowerGCPercent()()
	for _, f := range batch {
		if err := b.readFile(ctx, f); err != nil {
			return nil, err
		}
	}
	var sources []*model.Source
	for _, name := range slices.Sorted(maps.Keys(b.sources)) {
		source, err := b.sources[name].buildSource(ctx, newAccountClassifier(b.Settings), model.DayOf(b.env.Now.UTC())+1)
		if err != nil {
			return nil, err
		}
		sources = append(sources, source)
	}
	return sources, nil
}

// lowerGCPercent makes garbage collection more frequent until restore is called. A million shapes are hundreds of
// megabytes of live data, and by default the heap would grow to twice that.
func lowerGCPercent() (restore func()) {
	const gcPercent = 35
	previous := debug.SetGCPercent(gcPercent)
	if previous <= gcPercent { // set by the user, or by a concurrent import that will restore it
		debug.SetGCPercent(previous)
		return func() {}
	}
	return func() { debug.SetGCPercent(previous) }
}

func (b *batchImport) readFile(ctx context.Context, f *importer.File) error {
	requestedDialect, err := lineage.ParseDialect(b.env.Dialect)
	if err != nil {
		return f.WrapReadError(0, err)
	}
	format := detectFormat(f)
	if !format.isNative && requestedDialect != lineage.LenientDialect {
		format.dialect = requestedDialect
	}
	in := &fileImport{batch: b, file: f, logFormat: format}
	err = format.readFile(ctx, in)
	if err == nil {
		err = in.commitEvents()
	}
	importer.SetErrorSource(err, b.buildSourceName(format, in.account))
	return err
}

// buildSourceName returns the source name for a log. The name contains no path, so that each day's export adds to the
// same source wherever it was saved.
func (b *batchImport) buildSourceName(format logFormat, account string) string {
	name := "queries"
	if format.isCumulative {
		name = "totals"
	}
	if platform := format.dialect.Platform(); platform != "" {
		name = string(platform) + "-" + name
	}
	if account != "" {
		name += "@" + account
	}
	return b.env.ResolveSourceName(name, "")
}

// openSource returns the source that a file adds to, with its stored events loaded.
func (b *batchImport) openSource(in *fileImport) (*sourceImport, error) {
	name := b.buildSourceName(in.logFormat, in.account)
	if l := b.sources[name]; l != nil {
		l.info.Path = filepath.Dir(in.file.AbsPath)
		return l, nil
	}
	scope, err := sqlimport.NewScope(b.env, name)
	scope.Location = model.Location{Host: b.Locations[name].Host, Env: b.Locations[name].Env}
	l := &sourceImport{eventState: newEventState(), scope: scope, info: model.SourceInfo{Name: name, Format: formatName, Path: in.file.AbsPath, IsEventSource: !in.isCumulative}}
	if existing := b.env.FindSource(name); existing != nil && existing.Format == formatName && existing.IsEventSource {
		if in.isCumulative {
			return nil, in.file.Errorf(0, "cumulative query statistics cannot be added to the query log source %q; use a different --source", name)
		}
		err = cmp.Or(err, l.unmarshalState(existing.State.All()))
	}
	if err != nil {
		return nil, in.file.Errorf(0, "the source %q: %w", name, err)
	}
	b.sources[name] = l
	return l, nil
}

func (si *sourceImport) buildSource(ctx context.Context, classifier accountClassifier, today model.Day) (*model.Source, error) {
	si.deduplicateEvents()
	definitions := si.resolveEvents(ctx)
	si.shapes.ids, si.names.ids = nil, nil // nothing is interned after this point
	si.addSkips()
	window := si.pruneEvents(today)
	si.info.SnapshotTime = window.latestEventTime
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	var state []byte
	var err error
	parallel.Run(func() {
		if si.info.IsEventSource {
			state, err = si.marshalState()
		}
	}, func() {
		history := si.buildHistory()
		history.addUsage(window, classifier)
		history.addLineage(definitions)
	})
	if err != nil {
		return nil, err
	}
	isLarge := len(si.events) > 200_000
	si.eventState = nil // release the memory before finalizing the source
	sources, err := importer.FinalizeSourceWithState(si.info, state, &si.builder)
	if err != nil {
		return nil, err
	}
	si.builder = model.Builder{}
	if isLarge { // the store is about to map files as large as the source
		debug.FreeOSMemory()
	}
	return sources[0], nil
}
