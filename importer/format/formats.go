// Package format lists every format that riffle imports.
package format

import (
	"riffle/importer"
	"riffle/importer/connection"
	"riffle/importer/format/amundsen"
	"riffle/importer/format/datahub"
	"riffle/importer/format/dbt"
	"riffle/importer/format/edgelist"
	"riffle/importer/format/graphml"
	"riffle/importer/format/hadoop"
	"riffle/importer/format/jobfile"
	"riffle/importer/format/knowledge"
	"riffle/importer/format/neo4j"
	"riffle/importer/format/openlineage"
	"riffle/importer/format/people"
	"riffle/importer/format/propgraph"
	"riffle/importer/format/querylog"
	"riffle/importer/format/snapshot"
	"riffle/importer/format/sqlfiles"
	"riffle/importer/format/superset"
	"riffle/importer/format/tableau"
)

// Settings are the parts of the configuration file that formats read.
type Settings struct {
	Graph     propgraph.Settings   `toml:"graph"`
	Products  sqlfiles.Conventions `toml:"products"`
	QueryLogs querylog.Settings    `toml:"query_logs"`

	JobConnections connection.Connections `toml:"-"` // the connections that job files refer to
}

// ListFormats returns the formats in the order in which they are tried and read: those
// that describe tables come before those that look up columns to resolve SQL.
func ListFormats(s Settings) []importer.Format {
	return []importer.Format{
		snapshot.Format,
		dbt.Format,
		datahub.Format,
		openlineage.Format,
		amundsen.Format,
		neo4j.NewCSVFormat(s.Graph),
		graphml.Format(s.Graph),
		neo4j.NewJSONFormat(s.Graph),
		edgelist.Format(s.Graph),
		knowledge.Format, // before SQL files, some of which belong to a post
		sqlfiles.Format(s.Products),
		jobfile.Format(s.JobConnections),
		superset.Format,
		tableau.Format,
		hadoop.Format,
		querylog.Format(s.QueryLogs),
		people.DirectoryFormat,
		people.ViewsFormat, // last, so that it can count the resources that no source defines
	}
}
