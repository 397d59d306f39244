// Package scan reads table and job metadata from a live system, without modifying it. Each back end lists tables;
// Scan.BuildSource converts them to records and resolves the lineage of views.
package scan

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"riffle/importer"
	"riffle/importer/connection"
	"riffle/importer/scan/airflow"
	"riffle/model"
)

// Options select the tables to exclude, and whether to read table data.
type Options struct {
	ExcludePatterns    []string `toml:"exclude"`      // glob patterns of table names
	ShouldProfile      bool     `toml:"profile"`      // compute value distributions
	ProfileRowCount    int      `toml:"profile_rows"` // row limit for a profile; zero means DefaultProfileRows
	SampleRowCount     int      `toml:"sample"`       // number of sample rows to store per table
	ValueTablePatterns []string `toml:"values_of"`    // if set, data is read only from tables that match these patterns
}

// Row limits for reading table data.
const (
	DefaultProfileRows = 100_000
	MaxProfileRows     = 10_000_000
	MaxSampleRows      = 1000
)

// ReadsValues reports whether the options request a profile or a sample.
func (o Options) ReadsValues() bool { return o.ShouldProfile || o.SampleRowCount > 0 }

// Validate rejects out-of-range limits, invalid patterns, and options that have no effect.
func (o Options) Validate() error {
	switch {
	case o.SampleRowCount < 0 || o.SampleRowCount > MaxSampleRows:
		return fmt.Errorf("the sample size must be from 0 to %d rows, got %d", MaxSampleRows, o.SampleRowCount)
	case o.ProfileRowCount < 0 || o.ProfileRowCount > MaxProfileRows:
		return fmt.Errorf("the profile row limit must be from 1 to %d rows, got %d", MaxProfileRows, o.ProfileRowCount)
	case len(o.ValueTablePatterns) > 0 && !o.ReadsValues(), o.ProfileRowCount > 0 && !o.ShouldProfile:
		return errors.New("no values are read unless a profile or a sample is asked for")
	}
	for _, pattern := range slices.Concat(o.ExcludePatterns, o.ValueTablePatterns) {
		if _, err := path.Match(pattern, ""); err != nil {
			return fmt.Errorf("invalid table pattern %q: %w", pattern, err)
		}
	}
	return nil
}

// Scan holds the metadata read from one system, and the open connection for reading its data.
type Scan struct {
	Options
	address      *connection.Address
	env          *importer.Env
	location     model.Location
	canonicalURL string // the canonical form of the address

	reader     *connection.Reader
	schemas    []*scannedSchema
	tables     []*scannedTable
	skips      []model.Skip
	jobBuilder *model.Builder // set instead of tables when the system is a scheduler
}

// Start connects to address and lists its tables. If env.Schema is set, only matching schemas are listed.
func Start(ctx context.Context, address *connection.Address, options Options, env *importer.Env) (*Scan, error) {
	s := &Scan{Options: options, address: address, env: env, location: address.BuildLocation(), canonicalURL: address.String()}
	if err := s.listMetadata(ctx); err != nil {
		return nil, address.WrapError(errors.Join(err, s.Close()))
	}
	return s, nil
}

func (s *Scan) listMetadata(ctx context.Context) (err error) {
	if s.ReadsValues() && (s.address.IsMetastore || s.address.Kind == connection.Airflow) {
		return errors.New("a metastore or scheduler holds no table data, so there is nothing to profile or sample")
	}
	switch s.address.Kind {
	case connection.Airflow:
		s.jobBuilder, err = airflow.ScanServer(ctx, s.address, s.env, s.buildSourceName(), func(dag string) bool { return !matchesAnyPattern(s.ExcludePatterns, dag) })
		return err
	case connection.S3, connection.Directory:
		return s.listDatasets(ctx)
	}
	s.reader, err = s.address.OpenReader(ctx)
	if err != nil {
		return err
	}
	switch q := (&queryRunner{ctx: ctx, scan: s}); {
	case s.address.IsMetastore:
		err = s.listHive(q)
	case s.address.Kind == connection.MySQL:
		err = s.listMySQL(q)
	case s.address.Kind == connection.SQLite:
		err = s.listSQLite(q)
	case s.address.Kind == connection.Trino:
		err = s.listTrino(q)
	default:
		err = s.listPostgres(q)
	}
	if err == nil && s.env.Schema != "" && len(s.schemas) == 0 {
		return fmt.Errorf("no schema matches %q", s.env.Schema)
	}
	return err
}

// Close closes the connection.
func (s *Scan) Close() error {
	if s.reader == nil {
		return nil
	}
	return s.reader.Close()
}

// buildSourceName returns the source name. It includes env.Schema, so that scans of different schemas do not replace each other.
func (s *Scan) buildSourceName() string {
	name := cmp.Or(s.address.Name, s.canonicalURL)
	if s.env.Schema != "" {
		name += "#" + s.env.Schema
	}
	return s.env.ResolveSourceName(name, "")
}

// matchesAnyPattern reports whether any pattern matches the dot-joined name or a suffix of its parts, ignoring case.
func matchesAnyPattern(patterns []string, name ...string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		for i := range name {
			if isMatch, _ := path.Match(strings.ToLower(strings.TrimSpace(pattern)), strings.ToLower(strings.Join(name[i:], "."))); isMatch {
				return true
			}
		}
		return false
	})
}

func (s *Scan) addSkip(location, reason, text string) {
	s.skips = append(s.skips, model.Skip{Location: location, Reason: reason, Text: text})
}
