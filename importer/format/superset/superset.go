// Package superset reads Superset's export bundles: databases, datasets, charts and dashboards as YAML.
package superset

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"riffle/importer"
	"riffle/importer/sql/sqlimport"
	"riffle/importer/yamldoc"
	"riffle/model"
)

const formatName = "superset"

// Format reads each bundle as one source.
var Format = importer.Format{
	Name:                formatName,
	Recognize:           func(f *importer.File) bool { return detectAssetType(f.Head()) != noAsset },
	NewCompanionMatcher: newCompanionFilter,
	GroupFiles: func(files []*importer.File) [][]*importer.File {
		return importer.GroupByKey(files, findBundleDirectory)
	},
	Read: readBundle,
}

// bundleReader holds the state of importing one export.
type bundleReader struct {
	model.Builder
	env             *importer.Env
	knownTables     *sqlimport.ColumnCatalog
	exportTime      time.Time
	databases       map[string]*databaseInfo
	datasets        map[string]*datasetInfo
	virtualDatasets []*datasetInfo
	titles          [dashboardAsset + 1]map[string]string // by asset type, then UUID
	hasVersionKey   bool                                  // some file has the version key, which Superset writes last
}

// assetDocument is one parsed file.
type assetDocument struct {
	yamldoc.Value
	file *importer.File
	uuid string
}

func (d assetDocument) formatPosition(key string) string {
	return d.file.FormatLocation(d.Get(key).Line())
}

func readBundle(ctx context.Context, batch []*importer.File, env *importer.Env) ([]*model.Source, error) {
	// Ignore the columns from earlier Superset exports, which this one may correct.
	others := slices.DeleteFunc(slices.Clone(env.Sources), func(s *model.Source) bool { return s.Format == formatName })
	b := &bundleReader{env: env, knownTables: sqlimport.NewColumnCatalog(others, ""), databases: map[string]*databaseInfo{}, datasets: map[string]*datasetInfo{}}
	path := findBundleDirectory(batch[0])
	var files [dashboardAsset + 1][]*importer.File
	for _, f := range batch {
		_, typeByDirectory := locateInBundle(f.AbsPath)
		kind := cmp.Or(detectAssetType(f.Head()), typeByDirectory)
		files[kind] = append(files[kind], f)
		f.DropHead()
	}
	for kind := metadataAsset; kind <= dashboardAsset; kind++ {
		b.titles[kind] = map[string]string{}
		for _, f := range files[kind] {
			if err := cmp.Or(ctx.Err(), b.readFile(f, kind)); err != nil {
				return nil, err
			}
		}
	}
	for _, d := range b.virtualDatasets { // after the columns of all physical tables are known
		b.addVirtualDataset(d)
	}
	return b.finalizeSource(batch, path)
}

func (b *bundleReader) readFile(f *importer.File, kind assetType) error {
	data, err := f.ReadAtMost(yamldoc.MaxSize)
	if err != nil {
		return err
	}
	value, err := yamldoc.Parse(f, data)
	if err != nil {
		return err
	}
	if kind == metadataAsset {
		b.exportTime, _ = importer.ParseTime(value.Text("timestamp")) // the timestamp is optional
		return nil
	}
	d := assetDocument{value, f, readUUID(value, "uuid")}
	required := [...][]string{
		databaseAsset: {"database_name", "uuid"}, datasetAsset: {"table_name", "uuid", "database_uuid"},
		chartAsset: {"slice_name", "uuid", "dataset_uuid"}, dashboardAsset: {"dashboard_title", "uuid"},
	}[kind]
	if kind == dashboardAsset && b.hasVersionKey {
		required = append(required, "version")
	}
	for i, key := range required {
		if d.Get(key).Line() == 0 || i > 0 && d.Text(key) == "" {
			return f.Errorf(importer.FindLineNumber(data, len(data)-1), "this %s has no %s; the file may be cut off", kind, key)
		}
	}
	if _, isDuplicate := b.titles[kind][d.uuid]; isDuplicate {
		b.AddSkip(model.Skip{Location: d.formatPosition("uuid"), Reason: "a second file with the same UUID", Text: d.uuid})
		return nil
	}
	b.titles[kind][d.uuid], b.hasVersionKey = maskTemplates(d.Text(required[0])), b.hasVersionKey || d.Text("version") != ""
	switch kind {
	case databaseAsset:
		b.databases[d.uuid] = parseDatabase(d.Text("sqlalchemy_uri"), d.Text("database_name"))
	case datasetAsset:
		b.addDataset(d)
	case chartAsset:
		b.addChart(d)
	default:
		b.addDashboard(d)
	}
	return nil
}

func readUUID(v yamldoc.Value, path ...string) string {
	return strings.ToLower(strings.TrimSpace(v.Text(path...)))
}

func newAssetID(kind model.Kind, uuid string) model.ID {
	return model.NewLocatedID(kind, model.Location{Platform: formatName}, uuid)
}

// newNode returns a node with the attributes that charts, dashboards and datasets have in common.
func (d assetDocument) newNode(kind model.Kind, title string) model.Node {
	n := model.Node{
		ID: newAssetID(kind, d.uuid), Name: maskTemplates(d.Text(title)), Description: strings.TrimSpace(d.Text("description")),
		Location: model.Location{Platform: formatName}, Aliases: []string{d.uuid}, Tags: d.ListTexts("tags"),
	}
	if certifier := cmp.Or(d.Text("certified_by"), d.Get("extra").DecodeEmbeddedJSON().Text("certification", "certified_by")); certifier != "" {
		n.Tags = append(n.Tags, model.TagCertified)
		n.Props.SetText("certified_by", certifier)
	}
	n.Props.SetText(model.PropURL, d.Text("external_url"))
	return n
}
