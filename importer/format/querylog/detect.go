package querylog

import (
	"bytes"
	"context"
	"encoding/json/jsontext"
	"fmt"
	"slices"
	"strings"

	"riffle/importer"
	"riffle/importer/sql/lineage"
	"riffle/importer/tabular"
)

// logFormat describes one type of log.
type logFormat struct {
	readFile     func(context.Context, *fileImport) error // nil if the file is not a log
	dialect      lineage.Dialect
	isNative     bool // only that warehouse writes these fields, so --dialect does not apply
	isCumulative bool // each row counts all executions of a query so far
}

func (f logFormat) groupKey() string { return fmt.Sprint(f.dialect, f.isCumulative) }

func detectFormat(f *importer.File) logFormat {
	if f.StartsWithJSONObject() {
		keys, hasCompleteRecord := readHeadKeys(f.Head())
		if slices.Contains(keys, "protoPayload") && bytes.Contains(f.Head(), []byte("bigquery.googleapis.com")) {
			return logFormat{readFile: readAuditLog, dialect: lineage.BigQuery, isNative: true}
		}
		if dialect := detectDialectByLeadingKeys(keys); !hasCompleteRecord && dialect != lineage.LenientDialect {
			return logFormat{readFile: readJSONLog, dialect: dialect, isNative: true}
		}
		if format, isLog := detectFormatByColumns(keys); isLog && !slices.Contains(keys, "vertices") {
			format.readFile = readJSONLog
			return format
		}
	}
	var format logFormat
	if detectCsvlogSeparator(f.Head()) != 0 { // checked first: a csvlog with a header would match as a generic log by its query column
		format = logFormat{readFile: readPostgresLog, dialect: lineage.Postgres, isNative: true}
	} else if header, found := tabular.FindHeader(f, isLogHeader); found {
		format, _ = detectFormatByColumns(header.Headings)
		format.readFile = readCSVLog
	} else if isHiveLog(f) {
		format = logFormat{readFile: readHiveLog, dialect: lineage.Hive, isNative: true}
	} else if f.IsExplicit() {
		format.readFile = newMissingColumnReader(f)
	}
	return format
}

// newMissingColumnReader returns a reader that fails with the name of the one required column that f lacks, or nil if f
// does not resemble a log.
func newMissingColumnReader(f *importer.File) func(context.Context, *fileImport) error {
	for missing, other := range map[logField]logField{fieldUserName: fieldStartTime, fieldStartTime: fieldUserName} {
		otherColumns := tabular.Layout{tabular.RequiredColumn(fieldLayout()[fieldQueryText].Names...), tabular.RequiredColumn(fieldLayout()[other].Names...)}
		if header, found := tabular.FindHeader(f, otherColumns.MatchesHeadings); found {
			return func(context.Context, *fileImport) error {
				return f.Errorf(header.Line, "a query log needs one of the columns %s", strings.Join(fieldLayout()[missing].Names, ", "))
			}
		}
	}
	return nil
}

func isLogHeader(headings []string) bool { _, isLog := detectFormatByColumns(headings); return isLog }

// detectFormatByColumns identifies a log by its CSV headings or JSON keys.
func detectFormatByColumns(headings []string) (format logFormat, isLog bool) {
	if !fieldLayout()[fieldQueryText].MatchesAny(headings) && !fieldLayout()[fieldObjectsAccessed].MatchesAny(headings) { // most rows return here, without allocating
		return format, false
	}
	keys := make([]string, len(headings))
	for i, heading := range headings {
		keys[i] = tabular.NormalizeKey(heading)
	}
	hasColumn := func(names ...string) bool {
		return slices.ContainsFunc(names, func(name string) bool { return slices.Contains(keys, tabular.NormalizeKey(name)) })
	}
	hasField := func(f logField) bool { return hasColumn(fieldLayout()[f].Names...) }
	nativeFormat := func(dialect lineage.Dialect) (logFormat, bool) {
		return logFormat{dialect: dialect, isNative: true}, true
	}
	switch {
	case hasField(fieldObjectsAccessed) && hasField(fieldUserName) && hasField(fieldStartTime):
		return nativeFormat(lineage.Snowflake)
	case !hasField(fieldQueryText):
		return format, false
	case hasColumn("calls") && hasColumn("queryid", "userid", "dbid", "total_exec_time", "total_time", "rolname", "datname") && !hasField(fieldStartTime):
		return logFormat{dialect: lineage.Postgres, isNative: true, isCumulative: true}, true
	case !hasField(fieldUserName):
		return format, false
	case hasField(fieldTrinoInputs), hasColumn("ioMetadata"), hasColumn("query_state") && hasColumn("catalog"):
		return nativeFormat(lineage.Trino)
	case !hasField(fieldStartTime):
		return format, false
	case hasColumn("referenced_tables", "destination_table") && hasColumn("job_id"), hasColumn("user_email") && hasColumn("creation_time"):
		return nativeFormat(lineage.BigQuery)
	case hasColumn("query_text") && hasColumn("execution_status", "warehouse_name", "role_name") && hasColumn("user_name"):
		return nativeFormat(lineage.Snowflake)
	case hasColumn("query_text") && hasColumn("query_id") && hasColumn("user_name") && hasColumn("start_time"):
		return logFormat{dialect: lineage.Snowflake}, true
	}
	return format, true
}

// detectDialectByLeadingKeys identifies a log by the first keys of a record that is longer than the file's head, as
// records with a query plan often are.
func detectDialectByLeadingKeys(keys []string) lineage.Dialect {
	switch hasBoth := func(a, b string) bool { return slices.Contains(keys, a) && slices.Contains(keys, b) }; {
	case hasBoth("metadata", "queryId"):
		return lineage.Trino
	case hasBoth("creation_time", "job_id"):
		return lineage.BigQuery
	case hasBoth("QUERY_ID", "QUERY_TEXT"), hasBoth("QUERY_ID", "DIRECT_OBJECTS_ACCESSED"):
		return lineage.Snowflake
	}
	return lineage.LenientDialect
}

// isWrapperKey reports whether the fields nested under key count as fields of the record itself.
func isWrapperKey(key string) bool {
	return key == "metadata" || key == "context" || key == "ioMetadata" || key == "extra_info" || key == "eventPayload"
}

// readHeadKeys returns the keys of the first few JSON records in head, and whether head contains the complete first
// record.
func readHeadKeys(head []byte) (keys []string, hasCompleteRecord bool) {
	const maxRecords = 20
	decoder := jsontext.NewDecoder(bytes.NewReader(head), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	if decoder.PeekKind() == '[' {
		_, _ = decoder.ReadToken() // PeekKind has seen the token
	}
	var readObject func() bool
	readObject = func() bool {
		token, err := decoder.ReadToken()
		if err != nil || token.Kind() != '{' {
			return err == nil && token.Kind() == 'n'
		}
		for decoder.PeekKind() != '}' {
			token, err = decoder.ReadToken()
			if err != nil {
				return false
			}
			key := token.String()
			keys = append(keys, key)
			if isWrapperKey(key) && !readObject() || !isWrapperKey(key) && decoder.SkipValue() != nil {
				return false
			}
		}
		_, err = decoder.ReadToken()
		return err == nil
	}
	recordCount := 0
	for recordCount < maxRecords && decoder.PeekKind() != ']' && readObject() {
		recordCount++
	}
	return keys, recordCount > 0
}
