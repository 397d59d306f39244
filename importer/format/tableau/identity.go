package tableau

import (
	"cmp"
	"fmt"
	"hash/crc32"
	"net/url"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"riffle/importer"
	"riffle/model"
)

// fileIdentity identifies the workbook or data source in a file, independently of the file's path.
type fileIdentity struct {
	location        model.Location
	key             string
	title           string
	publishedName   string
	isWorkbook      bool
	dataSourceNames []string // the generated names of its data sources, which are stable across versions
}

// serverLocation is the location of a workbook or data source on a server.
type serverLocation struct{ host, key, id string }

// parseServerLocation parses a repository-location element, whose path has a form such as /t/site/workbooks.
func parseServerLocation(location *xmlElement, directory string) serverLocation {
	p := serverLocation{host: parseHost(location.getAttribute("derived-from")), id: location.getAttribute("id")}
	site := location.getAttribute("site")
	if rest, found := strings.CutPrefix(location.getAttribute("path"), "/t/"); found {
		site, _, _ = strings.Cut(rest, "/")
	}
	if p.id != "" {
		p.key = strings.TrimPrefix(site+"/"+directory+"/"+p.id, "/")
	}
	return p
}

// parseHost returns the host of the URL address, or "" for localhost, which a server writes for itself in downloaded
// files.
func parseHost(address string) string {
	if parsed, err := url.Parse(address); err == nil && parsed.Hostname() != "localhost" {
		return strings.ToLower(parsed.Hostname())
	}
	return ""
}

// resolveSourcePath returns the path of the file, or of the .twbx or .tdsx package that contains it.
func (fr *fileReader) resolveSourcePath() string {
	if archive := fr.file.Archive(); archive != nil && slices.Contains([]string{".twbx", ".tdsx"}, filepath.Ext(archive.Name())) {
		return archive.AbsPath
	}
	return fr.file.AbsPath
}

var (
	fileSuffixPattern = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)( \(\d+\))?(\.(twbx?|tdsx?|xml))?(\.gz|\.zst)?$`) // browsers add " (2)" to a repeated download
	})
	dateStampPattern = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`[ _.-]*20\d\d-?[01]\d-?[0-3]\d([T_ -]?[\d:.-]{4,8}Z?)?`)
	})
)

func (fr *fileReader) resolveIdentity(root *xmlElement) {
	fr.title = cmp.Or(fileSuffixPattern().ReplaceAllString(filepath.Base(fr.resolveSourcePath()), ""), root.tag)
	published := parseServerLocation(root.findFirst("repository-location"), root.tag+"s")
	fr.location, fr.isWorkbook = model.Location{Platform: formatName, Host: cmp.Or(parseHost(root.getAttribute("base")), published.host)}, root.tag == "workbook"
	fr.key, fr.publishedName = published.key, published.id
	if fr.key != "" {
		return
	}
	for _, source := range fr.pendingSources {
		fr.dataSourceNames = append(fr.dataSourceNames, source.name)
	}
	slices.Sort(fr.dataSourceNames)
	fr.location.Host = ""
	stem := root.tag + "s/" + dateStampPattern().ReplaceAllString(fr.title, "") + "-"
	fr.key = cmp.Or(fr.findPreviousKey(stem), fmt.Sprintf("%s%08x", stem, crc32.ChecksumIEEE([]byte(strings.Join(fr.dataSourceNames, "\n")))))
}

// findPreviousKey returns the key of an existing source that has the same stem and either the same path or a data source
// in common.
func (fr *fileReader) findPreviousKey(stem string) string {
	for _, source := range fr.env.Sources {
		key := strings.TrimPrefix(source.Name, formatName+":")
		if source.Format != formatName || !strings.HasPrefix(key, stem) || len(key) != len(stem)+2*crc32.Size {
			continue
		}
		if source.Path == fr.resolveSourcePath() || slices.ContainsFunc(strings.Split(string(source.State.All()), "\n"), func(name string) bool { return slices.Contains(fr.dataSourceNames, name) }) {
			return key
		}
	}
	return ""
}

func (fr *fileReader) buildSourceName() string {
	return formatName + ":" + strings.TrimPrefix(fr.location.Host+"/"+fr.key, "/")
}

// newPublishedSourceNode returns the node of a published data source. If this file or another omits the host, the two nodes
// are declared identical, unless a second server has a data source with the same key.
func (fr *fileReader) newPublishedSourceNode(host, key string) model.Node {
	location := model.Location{Platform: formatName, Host: host}
	n := model.Node{ID: model.NewLocatedID(importer.KindDataset, location, key), Location: location}
	hostlessID := model.NewLocatedID(importer.KindDataset, model.Location{Platform: formatName}, key)
	prefix, matchingIDs := strings.TrimSuffix(string(hostlessID), key), map[model.ID]bool{n.ID: true}
	for _, source := range fr.env.Sources {
		if source.Format != formatName {
			continue
		}
		for local, _ := source.IDs.Search(prefix); int(local) < source.IDs.Len(); local++ {
			rest, found := strings.CutPrefix(source.IDs.At(local), prefix)
			if !found {
				break
			}
			// A first component with a dot is a host. Otherwise it is a site name, which is part of the key.
			if server, tail, _ := strings.Cut(rest, "/"); rest == key || tail == key && strings.Contains(server, ".") {
				matchingIDs[source.ID(local)] = true
			}
		}
	}
	if len(matchingIDs) == 2 && matchingIDs[hostlessID] {
		for id := range matchingIDs {
			if id != n.ID {
				n.SameAs = []model.ID{id}
			}
		}
	}
	return n
}
