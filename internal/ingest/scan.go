package ingest

import (
	"cmp"
	"context"
	"io"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"riffle/importer"
	"riffle/importer/connection"
	"riffle/importer/merge"
	"riffle/importer/scan"
	"riffle/internal/catalog"
	"riffle/internal/catalog/privacy"
	"riffle/model"
)

// ScanRequest specifies a live system to scan, and the scan's options.
type ScanRequest struct {
	// Connection.URL may also be the name of a configured connection, or the path of a directory or file.
	connection.Connection
	scan.Options
	Source, Schema string
	Getenv         func(string) string
}

// ScanInput returns an ImportInput that scans the live system in request.
func (s WritableStore) ScanInput(request ScanRequest) ImportInput {
	return ImportInput{
		Source: request.Source, Schema: request.Schema,
		Read: func(ctx context.Context, env *importer.Env) ([]*model.Source, error) {
			source, err := s.scanSource(ctx, request, env)
			if err != nil {
				return nil, err
			}
			return []*model.Source{source}, nil
		},
	}
}

func (s WritableStore) scanSource(ctx context.Context, request ScanRequest, env *importer.Env) (*model.Source, error) {
	if err := request.Validate(); err != nil {
		return nil, &catalog.RequestError{Message: err.Error()}
	}
	address, err := s.resolveScanAddress(request)
	if err != nil {
		return nil, &catalog.RequestError{Message: err.Error()}
	}
	scanner, err := scan.Start(ctx, address, request.Options, env)
	if err != nil {
		return nil, err
	}
	defer scanner.Close()
	source, err := scanner.BuildSource()
	if err != nil || !request.ReadsValues() {
		return source, err
	}
	// Sensitive columns are known only after the scanned tables are merged with the other sources and the notes.
	merged, err := s.mergeWithNotes(withSource(env.Sources, source), env)
	if err != nil {
		return nil, err
	}
	if err := scanner.ReadValues(ctx, privacy.NewSourceGuard(merged, source).IsRedacted); err != nil {
		return nil, err
	}
	return scanner.BuildSource()
}

// resolveScanAddress resolves request.URL, which is a connection name, a local path or a URL.
func (s WritableStore) resolveScanAddress(request ScanRequest) (address *connection.Address, err error) {
	path := request.URL
	if !filepath.IsAbs(path) {
		path = filepath.Join(request.BaseDirectory, path)
	}
	_, isNamed := s.Settings.Connections[request.URL]
	if _, err := os.Stat(path); !isNamed && !strings.Contains(request.URL, "://") && err == nil {
		request.URL = detectPathScheme(path) + ":" + url.PathEscape(request.URL)
	}
	if isNamed || !strings.ContainsAny(request.URL, ":$") {
		address, err = s.Settings.Connections.Resolve(request.URL, request.Getenv)
	} else {
		address, err = request.ParseAddress(request.Getenv)
	}
	if err != nil {
		return nil, err
	}
	address.Host, address.Env = cmp.Or(request.Host, address.Host), cmp.Or(request.Env, address.Env)
	return address, nil
}

// detectPathScheme returns the URL scheme for the local path: SQLite for a SQLite database, and otherwise that of a
// directory.
func detectPathScheme(path string) string {
	const magic = "SQLite format 3\x00"
	if file, err := os.Open(path); err == nil {
		defer file.Close()
		if header, _ := io.ReadAll(io.LimitReader(file, int64(len(magic)))); string(header) == magic {
			return string(connection.SQLite)
		}
	}
	return string(connection.Directory)
}

// mergeWithNotes merges sources and applies the store's notes. The result has no rank and no search index.
func (s WritableStore) mergeWithNotes(sources []*model.Source, env *importer.Env) (*catalog.Catalog, error) {
	stored, err := s.Open()
	if err != nil {
		return nil, err
	}
	defer stored.Close()
	g, err := merge.BuildGraph(sources, s.Settings.Identity, env.Now)
	if err != nil {
		return nil, err
	}
	g = g.WithNotes(slices.Concat(collectNotes(stored).notes, env.Notes))
	return catalog.NewInMemory(&catalog.StoreContents{Graph: g, PersonalTags: s.Settings.PersonalTags}), nil
}
