// Package tableau reads Tableau's workbooks and data sources.
package tableau

import (
	"context"
	"regexp"
	"slices"
	"strings"
	"sync"

	"riffle/importer"
	"riffle/importer/sql/sqlimport"
	"riffle/model"
)

const formatName = "tableau"

// queryKind is the node kind for custom SQL.
const queryKind model.Kind = "query"

// Format reads each workbook or data source file as one source.
var Format = importer.Format{Name: formatName, Recognize: recognizeFile, Read: readFile}

// rootTagPattern captures the attributes or children that distinguish Tableau's root element from the same-named roots
// in spreadsheet and application server files.
var rootTagPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?:\s|<\?[^>]*>|<!--(?s:.*?)-->)*<(?:workbook|datasource)(` +
		`\s(?:[^>]*\s)?(?:source-build|source-platform|formatted-name|inline|version|xmlns:user)\s*=|[^>]*>\s*<(?:datasources|worksheets|connection\s+class)\b)?`)
})

func recognizeFile(f *importer.File) bool {
	if head := f.Head(); !slices.Contains(head[:min(len(head), 100)], '<') {
		return false
	}
	match := rootTagPattern().FindSubmatch(f.Head())
	return match != nil && (len(match[1]) > 0 || strings.HasSuffix(f.Name(), ".twb") || strings.HasSuffix(f.Name(), ".tds"))
}

// fileReader holds the state of importing one workbook or data source file.
type fileReader struct {
	model.Builder
	fileIdentity
	file           *importer.File
	env            *importer.Env
	knownTables    *sqlimport.ColumnCatalog
	pendingSources []*dataSource          // buffered until the file's identity is known
	dataSources    map[string]*dataSource // by their internal names
	views          map[string]model.ID    // worksheets and dashboards, which share one namespace
	embeddedViews  [][2]string            // pairs of an outer view's name and an embedded view's name
}

func readFile(ctx context.Context, batch []*importer.File, env *importer.Env) ([]*model.Source, error) {
	b := &fileReader{file: batch[0], env: env, knownTables: sqlimport.NewColumnCatalog(env.Sources, ""), dataSources: map[string]*dataSource{}, views: map[string]model.ID{}}
	root, err := readXML(b.file, func(root, part *xmlElement) error {
		b.addPart(root, part)
		return ctx.Err()
	})
	if err != nil {
		return nil, err
	}
	if root.tag == "datasource" {
		b.addPart(root, root)
	}
	b.flushDataSources(root)
	if root.tag == "workbook" {
		b.addWorkbook()
	}
	return importer.FinalizeSourceWithState(model.SourceInfo{Name: env.ResolveSourceName(b.buildSourceName(), ""), Path: b.resolveSourcePath()}, []byte(strings.Join(b.dataSourceNames, "\n")), &b.Builder)
}

func (fr *fileReader) addPart(root, part *xmlElement) {
	switch part.tag {
	case "datasource":
		if part.getAttribute("name") != parametersSourceName {
			fr.pendingSources = append(fr.pendingSources, readDataSource(part))
		}
	case "worksheet":
		fr.flushDataSources(root)
		fr.addWorksheet(part)
	case "dashboard":
		fr.flushDataSources(root)
		fr.addDashboard(part)
	}
}

// flushDataSources determines the file's identity and adds the pending data sources. They precede all views in the file, and
// distinguish unpublished workbooks with the same name.
func (fr *fileReader) flushDataSources(root *xmlElement) {
	if fr.key == "" {
		fr.resolveIdentity(root)
	}
	for _, source := range fr.pendingSources {
		fr.dataSources[source.name] = source
		fr.addDataSource(source, root.tag == "datasource")
	}
	fr.pendingSources = nil
}

// newPartNode returns a node for a component of the file, and links it to the workbook if there is one.
func (fr *fileReader) newPartNode(kind model.Kind, key, name string) model.Node {
	n := model.Node{ID: model.NewLocatedID(kind, fr.location, fr.key+"/"+key), Name: name, Location: fr.location}
	if fr.isWorkbook {
		n.Props.SetText("workbook", fr.title)
		fr.AddLink(n.ID, model.RelPartOf, fr.buildWorkbookID())
	}
	return n
}

func (fr *fileReader) buildWorkbookID() model.ID {
	return model.NewLocatedID(model.KindWorkbook, fr.location, fr.key)
}

func (fr *fileReader) addView(kind model.Kind, name string) model.Node {
	n := fr.newPartNode(kind, name, name)
	fr.views[name] = n.ID
	return n
}

func (fr *fileReader) addDashboard(dashboard *xmlElement) {
	n := fr.addView(model.KindDashboard, dashboard.getAttribute("name"))
	dashboard.traverse(func(e *xmlElement) bool {
		// A zone of another type, such as a legend or filter, names its sheet without displaying it.
		if kind := e.getAttribute("type-v2") + e.getAttribute("type"); e.tag == "zone" && (kind == "" || kind == "worksheet") {
			fr.embeddedViews = append(fr.embeddedViews, [2]string{n.Name, e.getAttribute("name")})
		} else if e.tag == "story-point" {
			fr.embeddedViews = append(fr.embeddedViews, [2]string{n.Name, e.getAttribute("captured-sheet")})
		}
		return true
	})
	fr.AddNode(&n)
}

// addWorkbook adds the workbook and makes the top-level views feed it, since Tableau Server counts usage by workbook.
func (fr *fileReader) addWorkbook() {
	isEmbedded := map[string]bool{}
	for _, pair := range fr.embeddedViews {
		if inner := fr.views[pair[1]]; inner != "" && pair[0] != pair[1] {
			sqlimport.AddAllColumnsEdge(&fr.Builder, inner, fr.views[pair[0]])
			isEmbedded[pair[1]] = true
		}
	}
	for name, id := range fr.views {
		if !isEmbedded[name] {
			sqlimport.AddAllColumnsEdge(&fr.Builder, id, fr.buildWorkbookID())
		}
	}
	n := model.Node{ID: fr.buildWorkbookID(), Name: fr.title, Location: fr.location}
	if fr.publishedName != "" && fr.publishedName != fr.title {
		n.Aliases = []string{fr.publishedName}
	}
	fr.AddNode(&n)
}
