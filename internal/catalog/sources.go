package catalog

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"riffle/model"
)

// SourceSummary describes one source of the catalog.
type SourceSummary struct {
	model.SourceInfo
	NodeCount        int               `json:"nodes"`
	EdgeCount        int               `json:"edges"`
	TableCount       int               `json:"tables"`
	SharedTableCount int               `json:"joined"` // tables that another source also has
	SkippedCount     int               `json:"skipped"`
	UsageWindow      model.UsageWindow `json:"usage,omitzero"`
}

// ListSourceInfos returns the metadata of each imported source. Unlike SummarizeSources, it reads no nodes.
func ListSourceInfos(c *Catalog) []model.SourceInfo {
	infos := []model.SourceInfo{}
	for _, source := range c.ListImportedSources() {
		infos = append(infos, source.SourceInfo)
	}
	return infos
}

// SummarizeSources returns the summary of each imported source, by name.
func SummarizeSources(c *Catalog) []SourceSummary {
	summaries, tables := make([]SourceSummary, len(c.Graph.Sources)), c.Graph.FindKindRange(model.KindTable)
	for i, source := range c.Graph.Sources {
		s := &summaries[i]
		*s = SourceSummary{SourceInfo: source.SourceInfo, EdgeCount: source.Edges.Values.Len(), SkippedCount: source.SkipCount(), UsageWindow: c.Graph.UsageWindows[i]}
		isFromOtherSource := func(m model.NodeMember) bool {
			return int(m.SourceIndex) != i && !c.Graph.Sources[m.SourceIndex].IsInternal()
		}
		seen := model.NewNodeSet(c.Len())
		for _, n := range c.Graph.NodeByLocalID[i].All() {
			if n == model.NoNode || !seen.Add(n) {
				continue
			}
			s.NodeCount++
			if !tables.Contains(n) {
				continue
			}
			s.TableCount++
			if len(summaries) > 1 && slices.ContainsFunc(c.Graph.Members.Row(n), isFromOtherSource) {
				s.SharedTableCount++
			}
		}
	}
	return slices.DeleteFunc(summaries, func(s SourceSummary) bool {
		return s.Format == model.FormatPageViews || s.Format == model.FormatQueryHistory
	})
}

// SkippedRecord is a record that the import of Source skipped.
type SkippedRecord struct {
	Source string `json:"source"`
	model.Skip
}

// ListSkips returns the skipped records of the sources in names, or of all if names is empty, by file and line.
func ListSkips(c *Catalog, names ...string) ([]SkippedRecord, error) {
	sources, err := SelectSources(c, names)
	skips := []SkippedRecord{}
	for _, source := range sources {
		start := len(skips)
		for skip := range source.DecodeSkips() {
			skips = append(skips, SkippedRecord{source.Name, skip})
		}
		slices.SortStableFunc(skips[start:], func(a, b SkippedRecord) int {
			file, line := splitLocation(a.Location)
			otherFile, otherLine := splitLocation(b.Location)
			return cmp.Or(cmp.Compare(file, otherFile), line-otherLine)
		})
	}
	return skips, err
}

// splitLocation splits a location of the form file:line. The line is zero if there is none.
func splitLocation(location string) (string, int) {
	colon := strings.LastIndexByte(location, ':')
	if line, err := strconv.Atoi(location[colon+1:]); err == nil && colon >= 0 {
		return location[:colon], line
	}
	return location, 0
}

// SelectSources returns the imported sources in names, or all of them if names is empty.
func SelectSources(c *Catalog, names []string) ([]*model.Source, error) {
	if len(names) == 0 {
		return c.ListImportedSources(), nil
	}
	sources := make([]*model.Source, len(names))
	for i, name := range names {
		var err error
		sources[i], err = FindSource(c.ListImportedSources(), name)
		if err != nil {
			return nil, err
		}
	}
	return sources, nil
}

// FindSource returns the source whose name is name, or is the absolute form of the path name.
func FindSource(sources []*model.Source, name string) (*model.Source, error) {
	absolutePath, _ := filepath.Abs(name) // on an error, only name can match
	for _, candidate := range []string{name, absolutePath} {
		if i := slices.IndexFunc(sources, func(s *model.Source) bool { return s.Name == candidate }); i >= 0 {
			return sources[i], nil
		}
	}
	return nil, &RequestError{fmt.Sprintf("no source is named %q; `riffle sources` lists them", name)}
}

// ListImportedSources returns the sources other than the internal ones, which hold page views and query history.
func (c *Catalog) ListImportedSources() []*model.Source {
	return slices.DeleteFunc(slices.Clone(c.Graph.Sources), (*model.Source).IsInternal)
}
