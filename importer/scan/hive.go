package scan

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"strconv"
	"strings"

	"riffle/importer/connection"
	"riffle/importer/sql/sqlimport"
	"riffle/model"
)

const propLocation = "location"

// The metastore's tables, from Hive 1.2 on. PostgreSQL needs their names quoted.
const (
	hiveCatalogsQuery  = `SELECT d."DB_ID", d."CTLG_NAME" FROM "DBS" d` // from Hive 3 on
	hiveDatabasesQuery = `SELECT "DB_ID", "NAME", "DESC", "OWNER_NAME", "OWNER_TYPE" FROM "DBS"`
	hiveTablesQuery    = `SELECT t."TBL_ID", t."DB_ID", t."TBL_NAME", t."TBL_TYPE", t."OWNER", t."CREATE_TIME",
		s."LOCATION", s."INPUT_FORMAT", t."VIEW_EXPANDED_TEXT", t."VIEW_ORIGINAL_TEXT"
		FROM "TBLS" t LEFT JOIN "SDS" s ON s."SD_ID" = t."SD_ID" ORDER BY 1`
	hiveGroupOwnersQuery = `SELECT t."TBL_ID", t."OWNER" FROM "TBLS" t WHERE t."OWNER_TYPE" IN ('ROLE', 'GROUP')` // from Hive 3 on
	hiveColumnsQuery     = `SELECT t."TBL_ID", c."COLUMN_NAME", c."TYPE_NAME", c."COMMENT"
		FROM "TBLS" t JOIN "SDS" s ON s."SD_ID" = t."SD_ID" JOIN "COLUMNS_V2" c ON c."CD_ID" = s."CD_ID" ORDER BY c."INTEGER_IDX"`
	hivePartitionKeysQuery = `SELECT "TBL_ID", "PKEY_NAME", "PKEY_TYPE", "PKEY_COMMENT" FROM "PARTITION_KEYS" ORDER BY "INTEGER_IDX"`
	hiveParametersQuery    = `SELECT "TBL_ID", "PARAM_KEY", "PARAM_VALUE" FROM "TABLE_PARAMS"
		WHERE "PARAM_KEY" IN ('comment', 'numRows', 'totalSize', 'numFiles', 'transient_lastDdlTime', 'table_type', 'spark.sql.sources.provider')
		OR "PARAM_KEY" LIKE 'spark.sql.sources.schema%'`
	hivePartitionsQuery     = `SELECT "TBL_ID", count(*), max("CREATE_TIME") FROM "PARTITIONS" GROUP BY "TBL_ID"`
	hivePartitionSizesQuery = `SELECT p."TBL_ID", v."PARAM_KEY", count(*), sum(CAST(v."PARAM_VALUE" AS DECIMAL(20, 0))), max(CAST(v."PARAM_VALUE" AS DECIMAL(20, 0)))
		FROM "PARTITIONS" p JOIN "PARTITION_PARAMS" v ON v."PART_ID" = p."PART_ID"
		WHERE v."PARAM_KEY" IN ('numRows', 'totalSize', 'numFiles') AND v."PARAM_VALUE" NOT LIKE '-%' GROUP BY p."TBL_ID", v."PARAM_KEY"`
)

func lookupHiveSizeProp(parameter string) string {
	return map[string]string{"numRows": model.PropRows, "totalSize": model.PropBytes, "numFiles": model.PropFiles}[parameter]
}

// metastoreLister lists a Hive metastore. Its tables are keyed by TBL_ID.
type metastoreLister struct {
	*Scan
	*queryRunner
	byID tablesByKey[string]
}

// convertQuotes converts the identifier quotes in query for the metastore's database.
func (m *metastoreLister) convertQuotes(query string) string {
	if m.address.Kind == connection.MySQL {
		return strings.ReplaceAll(query, `"`, "`")
	}
	return query
}

func (s *Scan) listHive(q *queryRunner) error {
	m := &metastoreLister{s, q, tablesByKey[string]{}}
	m.listTables()
	q.tryForEachRow("", m.convertQuotes(hiveGroupOwnersQuery), func(row []string) { m.byID.getOrPlaceholder(row[0]).owner = newOwnerID(row[1], true) })
	q.forEachRow(m.convertQuotes(hiveColumnsQuery), func(row []string) { m.byID.getOrPlaceholder(row[0]).addColumn(row[1], row[2], row[3]) })
	parameters := map[*scannedTable]map[string]string{}
	q.forEachRow(m.convertQuotes(hiveParametersQuery), func(row []string) {
		t := m.byID.getOrPlaceholder(row[0])
		if parameters[t] == nil {
			parameters[t] = map[string]string{}
		}
		parameters[t][row[1]] = row[2]
	})
	for _, t := range s.tables {
		applyHiveParameters(t, parameters[t])
	}
	m.listPartitions()
	m.linkStorageLocations()
	return q.err
}

func (m *metastoreLister) listTables() {
	catalogs, schemas := map[string]string{}, map[string]*scannedSchema{}
	m.tryForEachRow("", m.convertQuotes(hiveCatalogsQuery), func(row []string) { catalogs[row[0]] = row[1] })
	m.forEachRow(m.convertQuotes(hiveDatabasesQuery), func(row []string) {
		name := []string{row[1]}
		if catalog := catalogs[row[0]]; catalog != "hive" && catalog != "" {
			name = []string{catalog, row[1]}
		}
		if added := m.addSchema(name...); added != nil {
			schemas[row[0]], added.Description, added.owner = added, row[2], newOwnerID(row[3], row[4] == "ROLE" || row[4] == "GROUP")
		}
	})
	m.forEachRow(m.convertQuotes(hiveTablesQuery), func(row []string) {
		t := m.addTable(schemas[row[1]], row[2])
		m.byID[row[0]], t.owner, t.CreatedAt = t, newOwnerID(row[4], false), parseUnixTime(row[5])
		t.Props.SetText(model.PropType, map[string]string{"EXTERNAL_TABLE": "external table", "VIRTUAL_VIEW": "view", "MATERIALIZED_VIEW": "materialized view"}[row[3]])
		if row[3] != "VIRTUAL_VIEW" {
			t.Props.SetText(propLocation, row[6])
			t.Props.SetText(model.PropFormat, detectStorageFormat(row[7]))
		}
		if strings.HasSuffix(row[3], "_VIEW") && t.isIncluded() {
			t.view = &viewDefinition{sql: cmp.Or(row[8], row[9]), schema: t.nameParts[len(t.nameParts)-2]}
			parseTrinoView(t, row[9])
		}
	})
}

// parseTrinoView parses a view created by Trino, which stores it as base64-encoded JSON inside a SQL comment.
func parseTrinoView(t *scannedTable, text string) {
	head, encoded, _ := strings.Cut(strings.TrimSuffix(text, " */"), ": ")
	decoded, _ := base64.StdEncoding.DecodeString(encoded) // a decoding error makes json.Unmarshal fail below
	var stored struct{ OriginalSQL, Catalog, Schema string }
	if strings.HasPrefix(head, "/* Presto ") && json.Unmarshal(decoded, &stored) == nil {
		t.view = &viewDefinition{sql: stored.OriginalSQL, dialect: "trino", database: stored.Catalog, schema: stored.Schema}
	}
}

func detectStorageFormat(class string) string {
	for _, format := range []string{"parquet", "orc", "avro", "sequencefile", "rcfile", "iceberg", "text"} {
		if strings.Contains(strings.ToLower(class), format) {
			return format
		}
	}
	return ""
}

func applyHiveParameters(t *scannedTable, parameters map[string]string) {
	t.Description = parameters["comment"]
	if t.view != nil && t.view.dialect == "trino" { // Trino stores a dummy column and comment
		t.Columns, t.Description = nil, ""
	}
	t.UpdatedAt = parseUnixTime(parameters["transient_lastDdlTime"])
	for _, parameter := range []string{"numRows", "totalSize", "numFiles"} {
		t.setCount(lookupHiveSizeProp(parameter), parameters[parameter])
	}
	t.Props.SetText(model.PropFormat, strings.ToLower(cmp.Or(parameters["table_type"], parameters["spark.sql.sources.provider"])))
	if len(t.Columns) != 1 || t.Columns[0].Name != "col" || t.Columns[0].Type != "array<string>" {
		return
	}
	// That column is Spark's placeholder. The real schema is stored as JSON, in numbered parts if it is long.
	const key = "spark.sql.sources.schema"
	var text strings.Builder
	text.WriteString(parameters[key])
	for i := 0; parameters[key+".part."+strconv.Itoa(i)] != ""; i++ {
		text.WriteString(parameters[key+".part."+strconv.Itoa(i)])
	}
	var stored struct {
		Fields []struct {
			Name     string
			Type     json.RawMessage
			Metadata struct{ Comment string }
		}
	}
	if json.Unmarshal([]byte(text.String()), &stored) != nil {
		return
	}
	t.Columns = nil
	for _, field := range stored.Fields {
		var nested struct{ Type string }
		if json.Unmarshal(field.Type, &nested) != nil {
			nested.Type = strings.Trim(string(field.Type), `"`)
		}
		t.addColumn(field.Name, nested.Type, field.Metadata.Comment)
	}
}

func (m *metastoreLister) listPartitions() {
	m.forEachRow(m.convertQuotes(hivePartitionKeysQuery), func(row []string) {
		t := m.byID.getOrPlaceholder(row[0])
		t.addPartitionKey(model.Column{Name: row[1], Type: row[2], Description: row[3]})
		t.Props.SetInt(model.PropPartitions, 0)
	})
	m.forEachRow(m.convertQuotes(hivePartitionsQuery), func(row []string) {
		t := m.byID.getOrPlaceholder(row[0])
		t.setCount(model.PropPartitions, row[1])
		if parseUnixTime(row[2]).After(t.UpdatedAt) {
			t.UpdatedAt = parseUnixTime(row[2])
		}
	})
	m.tryForEachRow("sizes of partitions", m.convertQuotes(hivePartitionSizesQuery)+" ORDER BY 1, 2", func(row []string) {
		if t := m.byID.getOrPlaceholder(row[0]); row[2] == t.Props.Text(model.PropPartitions) { // only if every partition has the statistic
			t.setCount(lookupHiveSizeProp(row[1]), row[3])
			if lookupHiveSizeProp(row[1]) == model.PropBytes {
				t.setCount(model.PropLargestPartition, row[4])
			}
		}
	})
}

// linkStorageLocations declares each table identical to its storage directory, which is the name that Spark and Hadoop report,
// unless several tables share that directory.
func (m *metastoreLister) linkStorageLocations() {
	tablesByDirectory := map[model.ID][]*scannedTable{}
	for _, t := range m.tables {
		if location := t.Props.Text(propLocation); location != "" {
			if path, isLocal := strings.CutPrefix(location, "file:"); isLocal {
				location = "/" + strings.TrimLeft(path, "/")
			}
			directory := sqlimport.NewFileNode(location).ID
			tablesByDirectory[directory] = append(tablesByDirectory[directory], t)
		}
	}
	for directory, tables := range tablesByDirectory {
		if len(tables) == 1 {
			tables[0].SameAs = []model.ID{directory}
		}
	}
}
