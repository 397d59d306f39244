package people

import (
	"context"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"riffle/importer"
	"riffle/importer/merge"
	"riffle/importer/tabular"
	"riffle/model"
	"riffle/model/flatdata"
)

// ViewsFormat is the format of view counts by user, resource and day.
var ViewsFormat = importer.Format{
	Name:       "views",
	Recognize:  func(f *importer.File) bool { _, found := tabular.FindHeader(f, isViewsHeader); return found },
	GroupFiles: func(files []*importer.File) [][]*importer.File { return importer.GroupByKey(files, deriveFeedName) },
	Read:       readViews,
}

const (
	resourceColumn = iota
	viewerColumn
	dayColumn
	countColumn
	kindColumn
)

var viewsLayout = sync.OnceValue(func() tabular.Layout {
	return tabular.Layout{
		resourceColumn: tabular.RequiredColumn("resource", "resource id", "resource url", "resource name", "asset", "url", "chart", "dashboard", "workbook", "table"),
		viewerColumn:   tabular.OptionalColumn("user", "user email", "email", "username", "login", "viewer", "user id"),
		dayColumn:      tabular.OptionalColumn("date", "day", "view date", "viewed at", "timestamp", "time"),
		countColumn:    tabular.OptionalColumn("count", "views", "view count", "visits", "hits"),
		kindColumn:     tabular.OptionalColumn("kind", "resource kind", "resource type"),
	}
})

// isViewsHeader requires a resource column and two of the viewer, day and count columns.
func isViewsHeader(headings []string) bool {
	if len(headings) < 3 {
		return false
	}
	layout := viewsLayout()
	hasColumn := func(column int) bool { return layout[column].MatchesAny(headings) }
	return hasColumn(resourceColumn) && (hasColumn(viewerColumn) && (hasColumn(dayColumn) || hasColumn(countColumn)) || hasColumn(dayColumn) && hasColumn(countColumn)) &&
		!isQueryLogHeader(headings)
}

var datePattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(^|\D)20\d\d[-_./\\]?(?:0[1-9]|1[0-2])(?:[-_./\\]?[0-3]\d(?:[T_-]?\d{4,6})?)?(\D|$)`)
})

// deriveFeedName returns the path of f with each date replaced by *, which is the same for all daily files of one feed.
func deriveFeedName(f *importer.File) string {
	path := datePattern().ReplaceAllString(f.AbsPath, "$1*$2")
	if path == f.AbsPath {
		return path
	}
	return strings.TrimSuffix(strings.TrimSuffix(path, ".gz"), ".zst") // log rotation compresses old files
}

type viewsReader struct {
	skips      model.Builder
	latestTime time.Time // the latest timestamp that is not in the future
	now        time.Time
}

func readViews(ctx context.Context, batch []*importer.File, env *importer.Env) ([]*model.Source, error) {
	batch = importer.SortByPath(batch)
	r := &viewsReader{now: env.Now}
	source, err := r.readFiles(ctx, batch)
	if err != nil {
		return nil, err
	}
	info := model.SourceInfo{Name: env.ResolveSourceName("", deriveFeedName(batch[0])), Path: batch[len(batch)-1].AbsPath, SnapshotTime: r.latestTime}
	if old := env.FindSource(info.Name); old != nil && old.SnapshotTime.After(info.SnapshotTime) {
		info.SnapshotTime = old.SnapshotTime // the old version's later days are carried over
	}
	others := slices.DeleteFunc(slices.Clone(env.Sources), func(other *model.Source) bool { return other.Name == info.Name })
	for _, unmatched := range merge.FindUnmatchedResources(source, others, env.Identity) {
		skip := model.Skip{Location: batch[len(batch)-1].Path, Reason: "views of an id that no other source has", Text: string(unmatched.ID)}
		if unmatched.ID.Kind() == model.KindReference {
			_, skip.Text = unmatched.ID.SplitReference()
			skip.Reason = "views of something unknown; they count once it is imported"
		}
		if unmatched.IsAmbiguous {
			skip.Reason = "views of a name that several things have; add a kind column, or use an id or URL"
		}
		r.skips.AddSkip(skip)
	}
	source.SourceInfo = info
	source.AddSkips(&r.skips)
	return []*model.Source{source}, nil
}

// readFiles lets a later file replace the counts that it repeats, as importing the files in sequence would.
func (r *viewsReader) readFiles(ctx context.Context, files []*importer.File) (*model.Source, error) {
	if len(files) == 1 {
		return r.readFile(ctx, files[0])
	}
	earlier, err := r.readFiles(ctx, files[:len(files)/2])
	if err != nil {
		return nil, err
	}
	later, err := r.readFiles(ctx, files[len(files)/2:])
	if err != nil {
		return nil, err
	}
	return merge.MigrateHistory(earlier, later)
}

func (r *viewsReader) readFile(ctx context.Context, f *importer.File) (*model.Source, error) {
	header, _ := tabular.FindHeader(f, isViewsHeader)
	rows, err := viewsLayout().OpenWithHeader(f, header)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	var builder model.Builder
	var references flatdata.Interner
	defaultKind := model.Kind(tabular.NormalizeKey(rows.Headings[rows.CellIndex(resourceColumn)]))
	if !defaultKind.IsKnown() {
		defaultKind = ""
	}
	err = rows.ForEach(ctx, func() error {
		usage, err := r.readRow(rows, defaultKind)
		if usage.Resource == "" || err != nil {
			return err
		}
		builder.AddUsage(usage)
		if referenceCount := references.Strings.Len(); usage.Resource.Kind() == model.KindReference && int(references.Intern(string(usage.Resource))) == referenceCount {
			builder.AddNode(&model.Node{ID: usage.Resource, Priority: model.PriorityDeleted})
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return model.Finalize(model.SourceInfo{}, &builder)
}

// readRow returns a Usage with an empty Resource for a skipped row.
func (r *viewsReader) readRow(rows *tabular.Rows, defaultKind model.Kind) (model.Usage, error) {
	usage := model.Usage{Count: 1}
	timestamp, err := rows.ParseTime(dayColumn)
	if err == nil && rows.HasColumn(countColumn) {
		usage.Count, err = rows.ParseCount(countColumn)
	}
	if err != nil {
		return usage, err
	}
	for _, column := range [...]int{resourceColumn, dayColumn, countColumn} {
		if rows.HasColumn(column) && rows.CellText(column) == "" {
			r.skips.AddSkip(model.Skip{Location: rows.FileLine(), Reason: "a row without its " + strings.ToLower(rows.Headings[rows.CellIndex(column)])})
			return usage, nil
		}
	}
	if rows.HasColumn(dayColumn) {
		usage.Day = model.DayOf(timestamp)
		if timestamp.After(r.latestTime) && !timestamp.After(r.now) {
			r.latestTime = timestamp.UTC()
		}
	}
	if account := importer.ExtractEmailAddress(strings.TrimPrefix(rows.CellText(viewerColumn), "user:")); account != "" {
		usage.User = model.NewAccountID(account)
	}
	if declaredKind := rows.CellText(kindColumn); declaredKind != "" {
		defaultKind = model.Kind(tabular.NormalizeKey(declaredKind))
	}
	usage.Resource = parseResourceID(defaultKind, rows.CellText(resourceColumn))
	return usage, nil
}

func parseResourceID(kind model.Kind, text string) model.ID {
	// A space after the colon, as in "Metric: churn", indicates a name rather than an ID.
	if id := model.ID(text); id.IsValid() && id.Kind().IsKnown() && id.Key()[0] != ' ' && !strings.HasPrefix(id.Key(), "//") {
		return id
	}
	return model.NewReferenceID(kind, text)
}
