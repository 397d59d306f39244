package dbt

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"path"
	"strconv"
	"strings"
	"time"

	"github.com/valyala/fastjson"

	"riffle/importer"
)

// artifactKind is the artifact's name in the URL of its schema.
type artifactKind string

const (
	manifestKind  artifactKind = "manifest"
	catalogKind   artifactKind = "catalog"
	resultsKind   artifactKind = "run-results"
	freshnessKind artifactKind = "sources"
)

// getSupportedVersions returns the schema versions of dbt 1.1 to 2.0, or zeros for an artifact that riffle does not read.
func (k artifactKind) getSupportedVersions() (oldest, newest int) {
	switch k {
	case manifestKind:
		return 5, 12
	case catalogKind:
		return 1, 1
	case resultsKind:
		return 4, 6
	case freshnessKind:
		return 3, 3
	}
	return 0, 0
}

// artifact holds the fields that riffle uses from one file. The metadata that gives its kind may come last, so all kinds are
// read the same way.
type artifact struct {
	file         *importer.File
	kind         artifactKind
	generatedAt  time.Time
	invocationID string

	projectName, projectID, adapter string
	resources                       []*resource
	parseQueue                      *parseQueue
	disabledIDs                     []string
	macroPackages                   map[string]bool // the packages that define macros

	command string
	results []resourceResult
}

func isResourceSection(key string) bool {
	switch key {
	case "nodes", "sources", "exposures", "metrics", "groups", "semantic_models", "saved_queries", "unit_tests", "functions":
		return true
	}
	return false
}

func readArtifact(ctx context.Context, file *importer.File) (*artifact, error) {
	switch head := file.Head(); {
	case len(bytes.TrimSpace(head)) == 0:
		return nil, file.Errorf(1, "the file is empty")
	case bytes.IndexByte(head, 0) >= 0 && findFirstKey(head) == "":
		return nil, file.Errorf(1, "this is binary data, not a dbt artifact")
	}
	r, err := file.Open()
	if err != nil {
		return nil, err
	}
	defer r.Close()
	a := &artifact{file: file, macroPackages: map[string]bool{}, parseQueue: newParseQueue()}
	s, hasBody := &streamScanner{file: file, reader: r, beforeRefill: a.parseQueue.enqueueWindow}, false
	err = s.forEachMember('{', func(section string) error {
		hasBody = hasBody || section == "nodes" || section == "results"
		return a.readSection(ctx, s, section)
	})
	var parseError error
	a.resources, parseError = a.parseQueue.drain(s)
	if parseError != nil || err != nil {
		return nil, cmp.Or(parseError, err)
	}
	switch _, hasTrailingText := s.peekByte(); {
	case hasTrailingText:
		return nil, s.newErrorAt(s.position, errors.New("text after the end of the JSON"))
	case !errors.Is(s.readError, io.EOF):
		return nil, s.newEndOfInputError()
	case a.kind == "":
		return nil, file.Errorf(1, "no metadata.dbt_schema_version; riffle reads the artifacts of dbt 1.1 to 2.0")
	case !hasBody:
		return nil, file.Errorf(1, "this dbt %s artifact has neither nodes nor results", a.kind)
	}
	return a, nil
}

func (a *artifact) readSection(ctx context.Context, s *streamScanner, section string) error {
	if section == "metadata" || section == "args" {
		s.peekByte()
		line := s.precedingLineCount + importer.FindLineNumber(s.window, s.position)
		v, err := s.readValue(1)
		if err == nil && section == "metadata" {
			return a.readMetadata(v, line)
		}
		a.command = cmp.Or(getText(v, "which"), getText(v, "command"))
		return err
	}
	open, _ := s.peekByte()
	switch {
	case section == "results":
		open = '['
	case isResourceSection(section):
		open = '{'
	case open != '{':
		_, err := s.readValue(1)
		return err
	}
	return s.forEachMember(open, func(key string) error { return cmp.Or(ctx.Err(), a.readEntry(s, section, key)) })
}

func (a *artifact) readEntry(s *streamScanner, section, key string) error {
	if section != "results" && !isResourceSection(section) {
		switch section {
		case "disabled":
			a.disabledIDs = append(a.disabledIDs, key)
		case "macros":
			a.macroPackages[parsePackageName(key)] = true
		}
		_, err := s.skipValue(2)
		return err
	}
	raw, err := s.skipValue(2)
	if err != nil {
		return err
	}
	start := s.position - len(raw)
	if section == "results" || a.kind != manifestKind {
		v, err := s.parseObjectAt(start, s.position)
		switch {
		case err != nil:
			return err
		case section == "results":
			a.results = append(a.results, readResult(v))
			return nil
		case a.kind == catalogKind || v.Exists("stats"):
			a.results = append(a.results, readCatalogEntry(key, v))
			return nil
		}
	}
	a.parseQueue.entries = append(a.parseQueue.entries, entrySpan{key, start, s.position})
	return nil
}

func (a *artifact) readMetadata(v *fastjson.Value, line int) error {
	schema := getText(v, "dbt_schema_version")
	if schema == "" {
		return nil
	}
	// https://schemas.getdbt.com/dbt/manifest/v12.json, or …/v12/manifest.json
	kind, number := path.Base(path.Dir(schema)), strings.TrimSuffix(path.Base(schema), ".json")
	if strings.HasPrefix(kind, "v") {
		kind, number = number, kind
	}
	a.kind = artifactKind(kind)
	version, err := strconv.Atoi(strings.TrimPrefix(number, "v"))
	switch oldest, newest := a.kind.getSupportedVersions(); {
	case err != nil || newest == 0:
		return a.file.Errorf(line, "%q is not the schema of a dbt manifest, catalog, run results or source freshness", schema)
	case version < oldest:
		return a.file.Errorf(line, "dbt %s v%d is too old: riffle reads v%d and later; write it again with dbt 1.1 or later", kind, version, oldest)
	case version > newest:
		return a.file.Errorf(line, "dbt %s v%d is too new: this riffle reads up to v%d; upgrade riffle", kind, version, newest)
	}
	a.generatedAt, a.invocationID = getTime(v, "generated_at"), getText(v, "invocation_id")
	a.projectName, a.projectID, a.adapter = getText(v, "project_name"), getText(v, "project_id"), getText(v, "adapter_type")
	return nil
}

// parsePackageName returns the second part of a unique_id.
func parsePackageName(uniqueID string) string {
	_, rest, _ := strings.Cut(uniqueID, ".")
	name, _, _ := strings.Cut(rest, ".")
	return name
}
