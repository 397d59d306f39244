package querylog

import (
	"cmp"
	"context"
	"path"
	"strings"

	"github.com/valyala/fastjson"

	"riffle/importer/sql/lineage"
)

// addBigQueryFields reads the columns of INFORMATION_SCHEMA.JOBS.
func (rec *queryRecord) addBigQueryFields(row logRow) error {
	referenced, referencedErr := row.parseJSON(fieldReferencedTables)
	destination, destinationErr := row.parseJSON(fieldDestinationTable)
	session, sessionErr := row.parseJSON(fieldSessionInfo)
	if rec.schema == "_SESSION" { // DataHub's placeholder for no schema
		rec.schema = ""
	}
	rec.setBigQuerySession(row.readText(fieldStatementType), cmp.Or(readJSONString(session, "session_id"), rec.sessionID, row.readText(fieldParentJob)))
	r := new(engineReport)
	for _, table := range referenced.GetArray() {
		r.addRead(parseBigQueryTable(table))
	}
	table := parseBigQueryTable(destination)
	if destination == nil { // a CSV export has one column for each field of a nested record
		table = newPersistentTable(row.readText(fieldDestinationProject), row.readText(fieldDestinationDataset), row.readText(fieldDestinationName))
	}
	r.addDestination(table, row.readText(fieldStatementType))
	rec.setReport(r)
	return cmp.Or(referencedErr, destinationErr, sessionErr)
}

// setBigQuerySession assigns a script and its child statements to the same session. Any other job without a session
// gets its own.
func (rec *queryRecord) setBigQuerySession(statementType, session string) {
	rec.sessionID = cmp.Or(session, rec.queryID)
	if statementType == "SCRIPT" {
		rec.flags |= eventScript
	}
}

// parseBigQueryTable parses a table reference in snake_case, camelCase or resource path form.
func parseBigQueryTable(v *fastjson.Value) lineage.Table {
	project := readJSONString(v, "project_id") + readJSONString(v, "projectId")
	dataset, table := readJSONString(v, "dataset_id")+readJSONString(v, "datasetId"), readJSONString(v, "table_id")+readJSONString(v, "tableId")
	if parts := strings.Split(readJSONString(v), "/"); len(parts) == 6 { // projects/P/datasets/D/tables/T
		project, dataset, table = parts[1], parts[3], parts[5]
	}
	return newPersistentTable(project, dataset, table)
}

// newPersistentTable returns the named table, or the zero Table if it holds the temporary results of a query or script.
func newPersistentTable(project, dataset, table string) lineage.Table {
	hash := strings.TrimPrefix(strings.TrimPrefix(dataset, "_"), "script")
	isTemporary := strings.HasPrefix(dataset, "_") &&
		(strings.HasPrefix(table, "anon") || dataset == "_SESSION" || len(hash) >= 32 && strings.Trim(hash, "0123456789abcdef") == "")
	if isTemporary || table == "" {
		return lineage.Table{}
	}
	return newExactTable(project, dataset, table)
}

func (r *engineReport) addDestination(table lineage.Table, statementType string) {
	switch {
	case len(table.Name) == 0, strings.HasPrefix(statementType, "ALTER"):
	case strings.HasPrefix(statementType, "DROP"):
		r.Drops = append(r.Drops, table)
	default:
		r.destination = &table
		r.addWrite(table)
		r.connectTables()
	}
}

// readAuditLog reads Cloud Logging entries in the BigQueryAuditMetadata format or the older AuditData format.
func readAuditLog(ctx context.Context, in *fileImport) error {
	return in.readObjects(ctx, nil, func() objectParser {
		return func(entry *fastjson.Value) (queryRecord, bool, error) {
			payload := entry.Get("protoPayload")
			job := cmp.Or(payload.Get("metadata", "jobChange", "job"), payload.Get("metadata", "jobInsertion", "job"),
				payload.Get("serviceData", "jobCompletedEvent", "job"))
			if job == nil || isUnfinishedStatus(strings.ToLower(readJSONString(job, "jobStatus", "jobState")+readJSONString(job, "jobStatus", "state"))) {
				return queryRecord{}, false, nil
			}
			rec := parseAuditJob(job)
			rec.user = readJSONString(payload, "authenticationInfo", "principalEmail")
			var err error
			rec.startedAt, err = parseOptionalTime(cmp.Or(readJSONString(job, "jobStats", "createTime"), readJSONString(job, "jobStatistics", "createTime"), readJSONString(entry, "timestamp")))
			return rec, true, err
		}
	})
}

func parseAuditJob(job *fastjson.Value) queryRecord {
	findConfig := func(currentKey, legacyKey string) *fastjson.Value {
		return cmp.Or(job.Get("jobConfig", currentKey), job.Get("jobConfiguration", legacyKey))
	}
	query, load, tableCopy, extract := findConfig("queryConfig", "query"), findConfig("loadConfig", "load"), findConfig("tableCopyConfig", "tableCopy"), findConfig("extractConfig", "extract")
	rec := queryRecord{queryID: readJSONString(job, "jobName", "jobId"), database: readJSONString(job, "jobName", "projectId"), sql: readJSONString(query, "query"), isTruncated: query.GetBool("queryTruncated")}
	if parts := strings.Split(readJSONString(job, "jobName"), "/"); len(parts) >= 4 { // projects/P/jobs/J
		rec.database, rec.queryID = parts[1], parts[len(parts)-1]
	}
	if dataset := readJSONString(query, "defaultDataset"); dataset != "" {
		rec.schema = path.Base(dataset)
	}
	if job.Exists("jobStatus", "errorResult") || job.GetInt("jobStatus", "error", "code") != 0 {
		rec.flags = eventFailed
	}
	parent := readJSONString(job, "jobStats", "parentJobName")
	rec.setBigQuerySession(readJSONString(query, "statementType"), parent[strings.LastIndexByte(parent, '/')+1:])

	r := new(engineReport)
	for _, tables := range [][]*fastjson.Value{
		job.GetArray("jobStats", "queryStats", "referencedTables"), job.GetArray("jobStatistics", "referencedTables"),
		tableCopy.GetArray("sourceTables"), {extract.Get("sourceTable")},
	} {
		for _, table := range tables {
			r.addRead(parseBigQueryTable(table))
		}
	}
	for _, url := range load.GetArray("sourceUris") {
		r.addRead(newFileTable(readJSONString(url)))
	}
	for _, url := range extract.GetArray("destinationUris") {
		r.addWrite(newFileTable(readJSONString(url)))
	}
	r.addDestination(parseBigQueryTable(cmp.Or(query, load, tableCopy).Get("destinationTable")), readJSONString(query, "statementType"))
	r.connectTables()
	rec.setReport(r)
	return rec
}
