//go:build unix

package main

import (
	"database/sql"
	"os"
	"path/filepath"

	_ "riffle/importer/connection" // for its SQLite driver
	"riffle/internal/bench/harness"
)

type inputCase struct {
	name  string
	count int
	unit  string
	write func(d *inputDirectory, n int)
}

func listInputCases() []inputCase {
	return []inputCase{
		{"edges", 300_000, "edges", func(d *inputDirectory, n int) {
			d.writeFile("edges.csv", newSegment("from,to\n"), fileSegment{"sea.port.trips_{j},sea.port.trips_{i}\n", n})
		}},
		{"neo4j-csv", 100_000, "tables", func(d *inputDirectory, n int) {
			d.writeFile("nodes.csv", newSegment("id:ID,name,schema,:LABEL\n"), fileSegment{"{i},trips_{i},port,Table\n", n})
			d.writeFile("edges.csv", newSegment(":START_ID,:END_ID,:TYPE\n"), fileSegment{"{j},{i},FEEDS\n{k},{i},FEEDS\n", n})
		}},
		{"neo4j-json", 100_000, "tables", func(d *inputDirectory, n int) {
			d.writeFile("graph.jsonl", fileSegment{`{"type":"node","id":"{i}","labels":["Table"],"properties":{"name":"port.trips_{i}"}}` + "\n", n},
				fileSegment{`{"type":"relationship","id":"{i}","label":"FEEDS","start":{"id":"{j}"},"end":{"id":"{i}"}}` + "\n", n})
		}},
		{"graphml", 100_000, "tables", func(d *inputDirectory, n int) {
			d.writeFile("graph.graphml", newSegment(`<graphml><key id="d0" for="node" attr.name="name"/><graph edgedefault="directed">`),
				fileSegment{`<node id="n{i}"><data key="d0">port.trips_{i}</data></node><edge source="n{j}" target="n{i}"/>` + "\n", n}, newSegment("</graph></graphml>"))
		}},
		{"amundsen", 50_000, "tables", writeAmundsen},
		{"datahub", 50_000, "tables", writeDataHub},
		{"openlineage", 50_000, "jobs", func(d *inputDirectory, n int) {
			d.writeFile("events.jsonl", fileSegment{`{"eventTime":"2026-12-01T04:00:00Z","eventType":"COMPLETE","run":{"runId":"r{i}"},"job":{"namespace":"air","name":"load_{i}"},` +
				`"inputs":[{"namespace":"postgres://db","name":"sea.port.trips_{j}"}],"outputs":[{"namespace":"postgres://db","name":"sea.port.trips_{i}"}]}` + "\n", n})
		}},
		{"dbt", 20_000, "models", writeDbt},
		{"sql", 20_000, "statements", func(d *inputDirectory, n int) {
			d.writeFile("load.sql", fileSegment{"CREATE TABLE port.trips_{i} AS " + queryTemplate + ";\n", n})
		}},
		{"sql-files", 5_000, "files", func(d *inputDirectory, n int) {
			d.writeNumberedFiles(n, "{s}/load_{i}.sql", "CREATE TABLE port.trips_{i} AS "+queryTemplate)
		}},
		{"query-log", 50_000, "queries", func(d *inputDirectory, n int) {
			d.writeFile("log.csv", newSegment("user,time,query\n"), fileSegment{`user{s},2026-12-13 10:00:00,"` + queryTemplate + "\"\n", n})
		}},
		{"hadoop", 500, "jobs of 1,000 properties", writeHadoop},
		{"tableau", 5_000, "worksheets", writeTableau},
		{"superset", 3_000, "charts", writeSuperset},
		{"posts", 3_000, "posts", func(d *inputDirectory, n int) {
			d.writeNumberedFiles(n, "post_{i}.kp/knowledge.md", "---\ntitle: Fares {i}\nauthors: [user{s}]\ntags: [fares]\ncreated_at: 2026-12-01\ntldr: Who pays.\n---\n```sql\n"+queryTemplate+"\n```\n",
				fileSegment{"Ferries pay the most, and tugs the least.\n", 100})
		}},
		{"people", 50_000, "people, and their views", func(d *inputDirectory, n int) {
			d.writeFile("people.csv", newSegment("name,email,login,team\n"), fileSegment{"Ann Lee {i},ann{i}@example.org,ann{i},Team {s}\n", n})
			d.writeFile("views.csv", newSegment("user,resource,date,count\n"), fileSegment{"ann{i},dashboard:harbour_{j},2026-12-01,{s}\n", n})
		}},
		{"sqlite", 5_000, "tables, scanned", writeSQLite},
	}
}

const queryTemplate = "SELECT a.id, a.km + b.km AS km FROM port.trips_{j} a JOIN port.trips_{k} b ON a.id = b.id WHERE a.km > {s}"

func writeAmundsen(d *inputDirectory, n int) {
	d.writeFile("tables.csv", newSegment("database,cluster,schema,name,description,tags,is_view\n"), fileSegment{"hive,gold,port,trips_{i},One row a trip,core,false\n", n})
	d.writeFile("columns.csv", newSegment("name,description,col_type,sort_order,database,cluster,schema,table_name\n"),
		fileSegment{"id,,int,1,hive,gold,port,trips_{i}\nkm,Length,int,2,hive,gold,port,trips_{i}\n", n})
	d.writeFile("lineage.csv", newSegment("source_table_key,target_table_key\n"), fileSegment{"hive://gold.port/trips_{j},hive://gold.port/trips_{i}\n", n})
}

func writeDataHub(d *inputDirectory, n int) {
	const urn = `"urn:li:dataset:(urn:li:dataPlatform:postgres,sea.port.trips_`
	const change = `{"entityType":"dataset","entityUrn":` + urn + `{i},PROD)","changeType":"UPSERT","aspectName":"upstreamLineage",` +
		`"aspect":{"json":{"upstreams":[{"dataset":` + urn + `{j},PROD)","type":"TRANSFORMED"}]}}}`
	d.writeFile("export.json", newSegment("[\n"), fileSegment{change + ",\n", n}, newSegment(change+"]"))
}

func writeDbt(d *inputDirectory, n int) {
	const model = `"model.port.trips_{i}":{"unique_id":"model.port.trips_{i}","resource_type":"model","package_name":"port","name":"trips_{i}","schema":"port",` +
		`"relation_name":"port.trips_{i}","original_file_path":"models/trips_{i}.sql","compiled_code":"` + queryTemplate + `",` +
		`"depends_on":{"nodes":["model.port.trips_{j}","model.port.trips_{k}"]}}`
	d.writeFile("manifest.json", newSegment(`{"metadata":{"dbt_schema_version":"https://schemas.getdbt.com/dbt/manifest/v12.json","project_name":"port","adapter_type":"postgres"},"nodes":{`),
		fileSegment{model + ",\n", n}, newSegment(model+"}}"))
}

func writeHadoop(d *inputDirectory, n int) {
	d.writeNumberedFiles(n, "job_1_{i}_conf.xml", `<configuration><property><name>mapreduce.job.name</name><value>tally t{i}x</value></property>
<property><name>mapred.input.dir</name><value>/logs/t{j}x</value></property><property><name>mapred.output.dir</name><value>/logs/t{i}x</value></property>`,
		fileSegment{"<property><name>yarn.nodemanager.setting-{i}</name><value>{j}</value><final>false</final><source>yarn-default.xml</source></property>\n", 1000}, newSegment("</configuration>"))
}

func writeTableau(d *inputDirectory, n int) {
	d.writeFile("Harbour.twb", newSegment(`<workbook version='18.1'><datasources>`),
		fileSegment{`<datasource name='d{i}'><connection class='postgres' dbname='sea' server='db'><relation name='t' table='[port].[trips_{i}]' type='table'/>` +
			`<cols><map key='[km]' value='[t].[km]'/></cols></connection><column name='[miles]'><calculation class='tableau' formula='[km] / 1.852'/></column></datasource>` + "\n", n},
		newSegment("</datasources><worksheets>"),
		fileSegment{`<worksheet name='Sheet {i}'><table><view><datasources><datasource name='d{i}'/></datasources>` +
			`<datasource-dependencies datasource='d{i}'><column name='[miles]'/></datasource-dependencies></view><rows>[d{i}].[miles]</rows></table></worksheet>` + "\n", n},
		newSegment("</worksheets><dashboards>"), fileSegment{`<dashboard name='Board {i}'><zones><zone name='Sheet {i}'/><zone name='Sheet {j}'/></zones></dashboard>` + "\n", n},
		newSegment("</dashboards></workbook>"))
}

func writeSuperset(d *inputDirectory, n int) {
	d.writeFile("metadata.yaml", newSegment("version: 1.0.0\ntype: Slice\ntimestamp: '2027-01-01T06:00:00+00:00'\n"))
	d.writeFile("databases/port.yaml", newSegment("database_name: Port\nsqlalchemy_uri: postgresql://db/sea\nuuid: d\nversion: 1.0.0\n"))
	d.writeNumberedFiles(n, "datasets/port/trips_{i}.yaml", "table_name: trips_{i}\nschema: port\nuuid: a{i}\nversion: 1.0.0\ndatabase_uuid: d\ncolumns:\n",
		fileSegment{"- column_name: km_{i}\n  type: INTEGER\n  groupby: true\n", 20})
	d.writeNumberedFiles(n, "charts/paid_{i}.yaml", "slice_name: Paid {i}\nviz_type: table\nuuid: c{i}\nversion: 1.0.0\ndataset_uuid: a{j}\n"+
		`params: '{"query_mode": "raw", "all_columns": ["km_1", "km_2"], "order_by_cols": ["[\"km_3\", false]"], "row_limit": 1000}'`+"\n")
}

func writeSQLite(d *inputDirectory, n int) {
	harness.PanicOnError(os.MkdirAll(d.path, 0o755))
	path := filepath.Join(d.path, "port.db")
	db := harness.Must(sql.Open("sqlite", path))
	tx := harness.Must(db.Begin())
	for i := range n {
		harness.Must(tx.Exec(expandTemplate(placeholderReplacer.Replace("CREATE TABLE trips_{i} (id integer PRIMARY KEY, km real, boat integer REFERENCES trips_{j})"), i)))
	}
	harness.PanicOnError(tx.Commit())
	harness.PanicOnError(db.Close())
	d.size = harness.Must(os.Stat(path)).Size()
}
