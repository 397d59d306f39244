package hadoop

import (
	"bytes"
	"cmp"
	"encoding/xml"
	"net/url"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"riffle/importer"
)

// jobConfig holds a job's properties. It is never stored, since it may contain passwords.
type jobConfig map[string]string

func readJobConfig(f *importer.File) (jobConfig, error) {
	input, err := f.Open()
	if err != nil {
		return nil, err
	}
	defer input.Close()
	c, decoder := jobConfig{}, importer.NewXMLDecoder(input)
	if err := c.decodeProperties(decoder); err != nil {
		return nil, f.WrapXMLError(decoder, err)
	}
	return c, nil
}

// decodeProperties reads each <property> child of the root. The name and value may be elements or attributes.
func (c jobConfig) decodeProperties(decoder *importer.XMLDecoder) error {
	const propertyDepth, fieldDepth = 2, 3
	var name, value []byte
	fields := map[string]*[]byte{"name": &name, "value": &value}
	for destination := (*[]byte)(nil); ; {
		token, err := decoder.Token()
		switch token := token.(type) {
		case xml.StartElement:
			destination = fields[token.Name.Local]
			if decoder.Depth() != propertyDepth {
				continue
			}
			name, value = name[:0], value[:0]
			for _, attribute := range token.Attr {
				if field := fields[attribute.Name.Local]; field != nil {
					*field = append(*field, attribute.Value...)
				}
			}
		case xml.CharData:
			if destination != nil && decoder.Depth() == fieldDepth {
				*destination = append(*destination, token...)
			}
		case xml.EndElement:
			if decoder.Depth() == 0 {
				return nil
			} else if decoder.Depth() < propertyDepth && token.Name.Local == "property" {
				c[string(bytes.TrimSpace(name))] = string(bytes.TrimSpace(value))
			}
		case nil:
			return err
		}
	}
}

var variablePattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\$\{[^${}\s]+\}`) })

// lookupProperty returns the first non-empty property among names, with ${variables} expanded up to Hadoop's depth limit.
func (c jobConfig) lookupProperty(names ...string) (value string) {
	const maxDepth, maxExpandedSize = 20, 16 << 20
	for _, name := range names {
		value = cmp.Or(value, c[name])
	}
	for depth, remainingCapacity := 0, maxExpandedSize; depth < maxDepth && strings.Contains(value, "${"); depth++ {
		value = variablePattern().ReplaceAllStringFunc(value, func(reference string) string {
			if replacement, ok := c[reference[2:len(reference)-1]]; ok && len(replacement) < remainingCapacity {
				remainingCapacity -= len(replacement)
				return replacement
			}
			return reference
		})
	}
	return value
}

func readRun(f *importer.File) (*jobRun, error) {
	c, err := readJobConfig(f)
	if err != nil {
		return nil, err
	}
	r := &jobRun{
		file: f, name: c.lookupProperty("mapreduce.job.name", "mapred.job.name"), user: c.lookupProperty("mapreduce.job.user.name", "user.name"),
		sql: c["hive.query.string"], database: c.lookupProperty("hive.current.database"), submitTime: c.findSubmitTime(f),
	}
	c["user.name"] = cmp.Or(c["user.name"], r.user)
	// Hive URL-encodes the query so that any character can be stored in XML.
	if decoded, err := url.QueryUnescape(r.sql); err == nil && !strings.ContainsAny(r.sql, " \t\n") {
		r.sql = decoded
	}
	inputs := splitPaths(c.lookupProperty("mapreduce.input.fileinputformat.inputdir", "mapred.input.dir"))
	for _, pair := range splitPaths(c.lookupProperty("mapreduce.input.multipleinputs.dir.formats", "mapred.input.dir.formats")) {
		path, _, _ := strings.Cut(pair, ";") // the rest is the input format class
		inputs = append(inputs, path)
	}
	r.inputs = c.resolveDatasetPaths(r, inputs)
	r.outputs = c.resolveDatasetPaths(r, []string{c.lookupProperty("mapreduce.output.fileoutputformat.outputdir", "mapred.output.dir")})
	return r, nil
}

var historyDirectoryPattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`/(\d{4}/\d\d/\d\d)/\d{6}/[^/]+$`) })

// findSubmitTime returns the submission time from the properties or from the history server's directory name, or zero. The
// timestamp in a job ID is not used: it is the cluster's start time.
func (c jobConfig) findSubmitTime(f *importer.File) time.Time {
	if millis, err := strconv.ParseInt(c.lookupProperty("pig.job.submitted.timestamp", "mapreduce.job.submit.time"), 10, 43); err == nil && millis > 0 {
		return time.UnixMilli(millis).UTC()
	}
	if found := historyDirectoryPattern().FindStringSubmatch(filepath.ToSlash(f.AbsPath)); found != nil {
		day, _ := time.Parse("2006/01/02", found[1]) // zero if the date is invalid
		return day
	}
	return time.Time{}
}

// resolveDatasetPaths qualifies paths as Hadoop does, and reduces them to distinct dataset paths. Paths with undefined variables
// are added to r.
func (c jobConfig) resolveDatasetPaths(r *jobRun, paths []string) (datasets []string) {
	for _, path := range paths {
		switch {
		case path == "":
			continue
		case strings.Contains(path, "${"):
			r.unresolvedPaths = append(r.unresolvedPaths, path)
			continue
		case !strings.HasPrefix(path, "/") && !strings.Contains(path, ":/"):
			if directory := c.lookupProperty("mapreduce.job.working.dir", "mapred.working.dir"); directory != "" {
				path = strings.TrimRight(directory, "/") + "/" + path
			}
		}
		if strings.HasPrefix(path, "/") {
			path = strings.TrimRight(c.lookupProperty("fs.defaultFS", "fs.default.name"), "/") + path
		}
		datasets = append(datasets, trimPartitions(path))
	}
	slices.Sort(datasets)
	return slices.Compact(datasets)
}
