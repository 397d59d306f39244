package querylog

import (
	"cmp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/valyala/fastjson"

	"riffle/importer/sql/lineage"
	"riffle/importer/tabular"
)

// logField identifies an attribute of a logged query. Logs use several column names for each.
type logField = int

const (
	fieldQueryText logField = iota
	fieldPreparedText
	fieldUserName
	fieldStartTime
	fieldQueryID
	fieldSessionID
	fieldSessionInfo
	fieldParentJob
	fieldDatabase
	fieldSchema
	fieldOrganization
	fieldAccount
	fieldStatus
	fieldError
	fieldStatementType
	fieldCalls
	fieldUpstreamTables
	fieldDownstreamTables
	fieldReferencedTables
	fieldDestinationTable
	fieldDestinationProject
	fieldDestinationDataset
	fieldDestinationName
	fieldObjectsAccessed
	fieldObjectsModified
	fieldObjectModifiedByDDL
	fieldTrinoInputs
	fieldTrinoOutput
	fieldCount
)

var fieldLayout = sync.OnceValue(func() tabular.Layout {
	return tabular.Layout{
		fieldQueryText:    tabular.OptionalColumn("query_text", "query", "sql", "sql_text", "statement_text", "statement", "query_string", "querytxt", "query_sql"),
		fieldPreparedText: tabular.OptionalColumn("prepared_query"),
		fieldUserName: tabular.OptionalColumn("user_email", "user_name", "user", "usr", "usename", "rolname", "executed_by", "email", "login", "login_name",
			"db_user", "principal", "user_id"),
		fieldStartTime: tabular.OptionalColumn("creation_time", "start_time", "query_start_time", "create_time", "timestamp", "event_time", "time", "started_at",
			"executed_at", "query_time", "log_time", "created_at", "started", "ts", "datetime", "end_time", "date", "query_date", "day"),
		fieldQueryID:             tabular.OptionalColumn("query_id", "job_id", "statement_id"),
		fieldSessionID:           tabular.OptionalColumn("session_id", "session_info.session_id", "session", "connection_id"),
		fieldSessionInfo:         tabular.OptionalColumn("session_info"),
		fieldParentJob:           tabular.OptionalColumn("parent_job_id"),
		fieldDatabase:            tabular.OptionalColumn("database_name", "database", "default_db", "catalog", "project_id", "datname", "db", "current_database"),
		fieldSchema:              tabular.OptionalColumn("schema_name", "schema", "default_schema"),
		fieldOrganization:        tabular.OptionalColumn("organization_name"),
		fieldAccount:             tabular.OptionalColumn("account_name"),
		fieldStatus:              tabular.OptionalColumn("execution_status", "query_state", "state", "status", "success", "succeeded"),
		fieldError:               tabular.OptionalColumn("error_result", "error_result.reason", "error_result.message", "error_code", "failure_info", "error_message", "error"),
		fieldStatementType:       tabular.OptionalColumn("statement_type"),
		fieldCalls:               tabular.OptionalColumn("calls", "usage_multiplier"),
		fieldUpstreamTables:      tabular.OptionalColumn("upstream_tables"),
		fieldDownstreamTables:    tabular.OptionalColumn("downstream_tables"),
		fieldReferencedTables:    tabular.OptionalColumn("referenced_tables"),
		fieldDestinationTable:    tabular.OptionalColumn("destination_table"),
		fieldDestinationProject:  tabular.OptionalColumn("destination_table.project_id"),
		fieldDestinationDataset:  tabular.OptionalColumn("destination_table.dataset_id"),
		fieldDestinationName:     tabular.OptionalColumn("destination_table.table_id"),
		fieldObjectsAccessed:     tabular.OptionalColumn("direct_objects_accessed", "base_objects_accessed"),
		fieldObjectsModified:     tabular.OptionalColumn("objects_modified"),
		fieldObjectModifiedByDDL: tabular.OptionalColumn("object_modified_by_ddl"),
		fieldTrinoInputs:         tabular.OptionalColumn("accessed_metadata", "inputs_json", "ioMetadata.inputs"),
		fieldTrinoOutput:         tabular.OptionalColumn("output_json", "ioMetadata.output"),
	}
})

// logRow is a CSV row or a JSON object.
type logRow interface {
	readText(logField) string
	parseTime(logField) (time.Time, error)
	parseCount(logField) (uint64, error)
	// parseJSON returns the field's JSON value, which may be embedded in a string, or nil. The value is valid until the
	// next row is read.
	parseJSON(logField) (*fastjson.Value, error)
}

// queryRecord is a log entry for one execution of a query.
type queryRecord struct {
	line                          int
	queryID, user, sessionID, sql string
	database, schema              string
	account                       string
	startedAt                     time.Time
	executionCount                uint64 // the number of executions, if the row aggregates several
	flags                         eventFlags
	isTruncated                   bool
	report                        *engineReport
}

// readRecord converts a row to a record. isFinished is false if the query was still running.
func readRecord(r logRow, format logFormat) (rec queryRecord, isFinished bool, err error) {
	rec = queryRecord{
		queryID: r.readText(fieldQueryID), user: r.readText(fieldUserName), sessionID: r.readText(fieldSessionID), sql: cmp.Or(r.readText(fieldPreparedText), r.readText(fieldQueryText)),
		database: r.readText(fieldDatabase), schema: r.readText(fieldSchema),
	}
	rec.startedAt, err = r.parseTime(fieldStartTime)
	if err != nil {
		return rec, false, err
	}
	rec.executionCount, err = r.parseCount(fieldCalls)
	if err != nil {
		return rec, false, err
	}
	switch state := strings.ToLower(r.readText(fieldStatus)); {
	case isUnfinishedStatus(state):
		return rec, false, nil
	case isFailureStatus(state), isErrorValue(r.readText(fieldError)):
		rec.flags = eventFailed
	}
	if format.isCumulative && strings.Trim(rec.user, "0123456789.") == "" {
		rec.user, rec.sessionID = "", rec.user // an OID identifies no user, but distinguishes the rows
	}
	switch format.dialect {
	case lineage.Snowflake:
		err = rec.addSnowflakeFields(r)
	case lineage.BigQuery:
		err = rec.addBigQueryFields(r)
	case lineage.Trino:
		err = rec.addTrinoFields(r)
	default:
	}
	if err == nil {
		err = rec.addDeclaredLineage(r, format.dialect)
	}
	return rec, true, err
}

func isUnfinishedStatus(state string) bool {
	switch state {
	case "running", "queued", "pending", "blocked", "resuming_warehouse", "waiting_for_resources", "dispatching", "planning", "starting", "finishing":
		return true
	}
	return false
}

func isFailureStatus(state string) bool {
	return state == "false" || state == "no" || state == "f" || slices.ContainsFunc(
		[]string{"fail", "error", "incident", "cancel", "abort", "exception", "timeout", "timed", "killed"},
		func(word string) bool { return strings.Contains(state, word) })
}

func isErrorValue(text string) bool {
	switch strings.ToLower(text) {
	case "", "0", "0.0", "00000", "false", "none", "nan", "ok", "success":
		return false
	}
	if text[0] == '{' {
		if value, err := fastjson.Parse(text); err == nil {
			return !isBlank(value)
		}
	}
	return true
}

// isBlank reports whether value contains only nulls and empty strings, which is how exports write a null record.
func isBlank(value *fastjson.Value) bool {
	switch value.Type() {
	case fastjson.TypeObject:
		allBlank := true
		value.GetObject().Visit(func(_ []byte, inner *fastjson.Value) { allBlank = allBlank && isBlank(inner) })
		return allBlank
	case fastjson.TypeString:
		return readJSONString(value) == ""
	default:
		return value.Type() == fastjson.TypeNull
	}
}
