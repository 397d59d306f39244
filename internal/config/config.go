// Package config reads riffle's optional configuration file.
package config

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"

	"riffle/importer"
	"riffle/importer/scan"
	"riffle/internal/analysis/governance"
	"riffle/internal/analysis/governance/rules"
	"riffle/internal/ingest"
	"riffle/internal/tomlfile"
)

// Config is the configuration file. docs/reference/configuration.md describes each key.
type Config struct {
	Store             string   `toml:"store"`
	Theme             string   `toml:"theme"`
	UseASCII          bool     `toml:"ascii"`
	User              string   `toml:"user"`
	ShouldRecordViews bool     `toml:"record_views"`
	Sources           []Source `toml:"sources"`
	Jobs              string   `toml:"jobs"`
	ingest.Settings
	Stale governance.StaleSettings `toml:"stale"`
	Check rules.Settings           `toml:"check"`

	Path string `toml:"-"` // of the configuration file, which need not exist
	Dir  string `toml:"-"` // contains the configuration file and the user's themes
}

// Source is an entry of [[sources]], which `riffle import` refreshes when it is given no path.
type Source struct {
	Name     string `toml:"name"`
	Path     string `toml:"path"`
	Dialect  string `toml:"dialect"`
	Database string `toml:"database"`
	Schema   string `toml:"schema"`

	Scan string `toml:"scan"` // a connection's name or a URL, in place of Path
	ScanOptions
}

// ScanOptions are the keys that only a scan has.
type ScanOptions = scan.Options

func (s Source) validate() error {
	switch {
	case s.Path == "" && s.Scan == "":
		return errors.New("has no path or scan")
	case s.Path != "" && (s.Scan != "" || s.ReadsValues() || len(s.ExcludePatterns) > 0):
		return errors.New("has a path, so it cannot have the keys of a scan")
	case s.Scan != "" && s.Dialect+s.Database != "":
		return errors.New("is a scan, whose URL gives its dialect and database")
	}
	if err := s.Validate(); err != nil {
		return fmt.Errorf("is invalid: %w", err)
	}
	return nil
}

// NewScanRequest returns the scan request for s, whose Scan must be set.
func (c *Config) NewScanRequest(s Source, getenv func(string) string) ingest.ScanRequest {
	return ingest.ScanRequest{URL: s.Scan, BaseDirectory: c.Dir, Options: s.ScanOptions, Source: s.Name, Schema: s.Schema, Getenv: getenv}
}

// ImportOptions returns the source's options for an import.
func (s Source) ImportOptions() importer.Options {
	return importer.Options{Source: s.Name, Dialect: s.Dialect, Database: s.Database, Schema: s.Schema}
}

// Load reads the configuration file at path, or else at $RIFFLE_CONFIG, or else the user's default file if it exists.
// The store directory is $RIFFLE_STORE, or else the configured one, or else under the XDG data directory.
func Load(path string, getenv func(string) string) (*Config, error) {
	home := cmp.Or(getenv("HOME"), getenv("USERPROFILE"))
	explicitPath := cmp.Or(path, getenv("RIFFLE_CONFIG"))
	path = cmp.Or(explicitPath, filepath.Join(cmp.Or(getenv("XDG_CONFIG_HOME"), filepath.Join(home, ".config")), "riffle", "config.toml"))

	c := &Config{Path: path, Dir: filepath.Dir(path), ShouldRecordViews: true}
	text, err := tomlfile.ReadFile(path)
	if err == nil {
		err = tomlfile.Decode(path, text, c)
	}
	if err != nil && (explicitPath != "" || !errors.Is(err, fs.ErrNotExist)) {
		return nil, err
	}
	for i, source := range c.Sources {
		if err := source.validate(); err != nil {
			return nil, fmt.Errorf("%s: entry %d of [[sources]] %w", path, i+1, err)
		}
		c.Sources[i].Path = c.resolvePath(source.Path, home)
	}
	c.PersonalTags = c.Check.PersonalTags
	if err := c.Identity.Validate(); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	for name, connection := range c.Connections {
		if connection.URL == "" {
			return nil, fmt.Errorf("%s: [connections.%s] has no url", path, name)
		}
		connection.BaseDirectory = c.Dir
		c.Connections[name] = connection
	}
	c.User = cmp.Or(getenv("RIFFLE_USER"), c.User)
	if err := c.Stale.Validate(); err != nil {
		return nil, fmt.Errorf("%s: [stale] %w", path, err)
	} else if err := c.Check.Validate(); err != nil {
		return nil, fmt.Errorf("%s: [check] %w", path, err)
	}
	c.Check.BaselinePath = c.resolvePath(c.Check.BaselinePath, home)
	c.Jobs = c.resolvePath(cmp.Or(c.Jobs, "jobs"), home)
	dataDirectory := cmp.Or(getenv("XDG_DATA_HOME"), filepath.Join(home, ".local", "share"))
	c.Store = cmp.Or(getenv("RIFFLE_STORE"), c.resolvePath(c.Store, home), filepath.Join(dataDirectory, "riffle"))
	return c, nil
}

// resolvePath expands a leading ~/ in path to home, and resolves a relative path against the configuration directory.
func (c *Config) resolvePath(path, home string) string {
	if rest, ok := strings.CutPrefix(path, "~/"); ok {
		return filepath.Join(home, rest)
	} else if path == "" || filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(c.Dir, path)
}
