{{- /* Steps are views, never WITH: Spark fails to find a cached table whose query has one, and reads the input again. */ -}}

{{- define "options" -}}
USING parquet OPTIONS (
  compression 'zstd', 'parquet.writer.version' 'v2', 'parquet.enable.dictionary' 'false',
  'parquet.block.size' '{{.RowGroupBytes}}', 'parquet.page.row.count.limit' '2048', 'parquet.page.size.row.check.max' '512',
  'parquet.writer.max-padding' '0', 'parquet.page.write-checksum.enabled' 'true', 'parquet.statistics.truncate.length' '1024',
  'parquet.size.statistics.enabled' 'false', maxRecordsPerFile '0'
) PARTITIONED BY (part)
{{- end}}

{{- define "id" -}}
CASE
    WHEN {{.}} RLIKE r'(?U)^[a-z][a-z0-9]*(?:_[a-z0-9]+)*:[^\s/#\x{FFFD}][^\x{FFFD}]*(?<!\s)\z'
      AND NOT (contains({{.}}, '/') AND (contains({{.}}, '@') OR contains({{.}}, '='))) THEN CASE
      WHEN {{.}}_kind NOT IN ('table', 'user', '') OR {{.}}_kind = 'user' AND NOT contains({{.}}, '@')
        THEN concat({{.}}_kind, substring({{.}}, instr({{.}}, ':')))
      WHEN {{.}}_kind = 'user' AND {{.}} RLIKE r'^[^:]+:{{template "email"}}\z' THEN concat('user', lower(substring({{.}}, instr({{.}}, ':'))))
      WHEN {{.}}_kind = 'table' AND {{.}} RLIKE r'^[^:]+:{{template "name"}}\z' THEN concat('table', substring({{.}}, instr({{.}}, ':'))) END
    WHEN {{.}} RLIKE r'^{{template "name"}}\z' THEN concat('table:', {{.}})
    WHEN {{.}} RLIKE r'^{{template "email"}}\z' THEN concat('user:', lower({{.}}))
  END
{{- end}}
{{- define "name"}}[\p{L}\p{Nd}_*-]+(?:\.[\p{L}\p{Nd}_*-]+)*{{end}}
{{- define "email"}}[\w.%+-]+@[\w-]+(?:\.[\w-]+)+{{end}}

{{- define "input" -}}
USING parquet OPTIONS (path {{quotePath .Path}}{{if not .IsPartitioned}}, recursiveFileLookup 'true'{{end}});
{{- end -}}

-- Builds a riffle lake. Run it with spark-sql -f, and then publish the build:
--   riffle lake publish {{.OutputLocation}} {{.BuildName}}
SET spark.sql.variable.substitute = false;
SET spark.sql.parser.escapedStringLiterals = false;
SET spark.sql.caseSensitive = true;
SET spark.sql.files.ignoreCorruptFiles = false;
SET spark.sql.files.ignoreMissingFiles = false;
SET spark.sql.sources.partitionColumnTypeInference.enabled = false;
SET spark.sql.shuffle.partitions = {{.ShuffleTaskCount}};
SET spark.sql.inMemoryColumnarStorage.compressed = false;
SET spark.sql.adaptive.coalescePartitions.parallelismFirst = false;
{{range $i, $t := .Edges}}
CREATE OR REPLACE TEMPORARY VIEW edge_file_{{$i}} {{template "input" $t}}
SELECT assert_true(count(*) = {{.RowCount}}, concat('riffle: Spark finds ', count(*), ' rows in ', {{quote .DisplayName}}, ' and riffle finds {{.RowCount}}')) FROM edge_file_{{$i}};
{{- if .IsConverted}}
CREATE OR REPLACE TEMPORARY VIEW edge_list_{{$i}} AS SELECT source, target, rel, weight FROM edge_file_{{$i}};
{{- else}}

-- Ids and relations are spelled as riffle import spells them. A row that needs more than these rules stops the job.
CREATE OR REPLACE TEMPORARY VIEW edge_texts_{{$i}} AS
  SELECT CAST({{.Source}} AS STRING) AS s, CAST({{.Target}} AS STRING) AS t,
    coalesce(nullif(CAST({{.Rel}} AS STRING), ''), 'feeds') AS word, {{.Weight}} AS w
  FROM edge_file_{{$i}};
CREATE OR REPLACE TEMPORARY VIEW edge_kinds_{{$i}} AS
  SELECT *, {{$.Keywords.BuildKindExpression "s"}} AS s_kind,
  {{$.Keywords.BuildKindExpression "t"}} AS t_kind FROM edge_texts_{{$i}};
CREATE OR REPLACE TEMPORARY VIEW edge_ids_{{$i}} AS
  SELECT *, {{template "id" "s"}} AS source, {{template "id" "t"}} AS target FROM edge_kinds_{{$i}};
CREATE OR REPLACE TEMPORARY VIEW edge_ends_{{$i}} AS
  SELECT *, substring_index(source, ':', 1) AS from_kind, substring_index(target, ':', 1) AS to_kind FROM edge_ids_{{$i}};
CREATE OR REPLACE TEMPORARY VIEW edge_rels_{{$i}} AS
  SELECT *, CASE
    {{- if $.Keywords.ConfiguredRels}}
    WHEN replace(lower(word), '_', '') IN {{quoteList $.Keywords.ConfiguredRels}} THEN NULL
    {{- end}}
    WHEN word = 'feeds' THEN if(from_kind = 'user' AND to_kind NOT IN ('user', 'group'), 'related', 'feeds')
    WHEN word IN ('owns', 'created', 'favorited', 'pinned') AND from_kind IN ('user', 'group')
      OR word = 'member_of' AND from_kind IN ('user', 'group') AND to_kind = 'group'
      OR word = 'part_of' AND from_kind NOT IN ('user', 'group', 'chart') OR word = 'replica_of' THEN word
    WHEN word RLIKE r'^(?:[a-z0-9]+(?:_[a-z0-9]+)*|[A-Z0-9]+(?:_[A-Z0-9]+)*)\z'
      AND replace(lower(word), '_', '') NOT IN {{quoteList $.Keywords.Rels}} THEN lower(word)
  END AS rel,
  {{if .WeightIsText -}}
  CASE WHEN coalesce(w, '') = '' THEN 1D WHEN w RLIKE r'^-?\d{1,30}(?:\.\d+)?\z' THEN CAST(w AS DOUBLE) END
  {{- else -}}
  CASE WHEN w IS NULL THEN 1D WHEN abs(CAST(w AS DOUBLE)) < double('infinity') THEN CAST(w AS DOUBLE) END
  {{- end}} AS weight FROM edge_ends_{{$i}};
CREATE OR REPLACE TEMPORARY VIEW edge_list_{{$i}} AS
SELECT source, target, rel, if(source IS NULL OR target IS NULL OR rel IS NULL OR weight IS NULL,
  raise_error(concat('riffle: unusual row in ', {{quote .DisplayName}}, ': ', to_json(named_struct('source', s, 'target', t, 'rel', word, 'weight', w)))),
  weight) AS weight
FROM edge_rels_{{$i}};
{{- end}}
{{end}}
{{- range $i, $t := .Nodes}}
CREATE OR REPLACE TEMPORARY VIEW node_file_{{$i}} {{template "input" $t}}
SELECT assert_true(count(*) = {{.RowCount}}, concat('riffle: Spark finds ', count(*), ' rows in ', {{quote .DisplayName}}, ' and riffle finds {{.RowCount}}')) FROM node_file_{{$i}};
{{- if .IsConverted}}
CREATE OR REPLACE TEMPORARY VIEW node_list_{{$i}} AS SELECT id AS node, metadata FROM node_file_{{$i}};
{{- else}}
CREATE OR REPLACE TEMPORARY VIEW node_texts_{{$i}} AS
  SELECT CAST({{.ID}} AS STRING) AS n, to_json(named_struct(
    'name', nullif(trim(CAST({{.Name}} AS STRING)), ''), 'description', nullif(trim(CAST({{.Description}} AS STRING)), '')
    {{- if .Props}},
    'props', named_struct({{range $j, $p := .Props}}{{if $j}}, {{end}}{{quote .Key}}, {{.Column}}{{end}}){{end}}), map('ignoreNullFields', 'true')) AS metadata
  FROM node_file_{{$i}};
CREATE OR REPLACE TEMPORARY VIEW node_kinds_{{$i}} AS
  SELECT *, {{$.Keywords.BuildKindExpression "n"}} AS n_kind FROM node_texts_{{$i}};
CREATE OR REPLACE TEMPORARY VIEW node_ids_{{$i}} AS
  SELECT *, {{template "id" "n"}} AS node FROM node_kinds_{{$i}};
-- Text that may hold a password is left for riffle to clean.
CREATE OR REPLACE TEMPORARY VIEW node_list_{{$i}} AS
SELECT if(node IS NULL OR metadata RLIKE r'(?i)/[^\s\x22]*[@=]|passw|secret|credential',
  raise_error(concat('riffle: unusual row in ', {{quote .DisplayName}}, ': ', to_json(named_struct('id', n)))), node) AS node, metadata
FROM node_ids_{{$i}};
{{- end}}
{{end}}
SELECT 'riffle: Summing parallel edges';
CACHE TABLE riffle_edges OPTIONS ('storageLevel' 'DISK_ONLY') AS
SELECT source, target, rel, sum(weight) AS weight
FROM ({{range $i, $_ := .Edges}}{{if $i}} UNION ALL {{end}}SELECT * FROM edge_list_{{$i}}{{end}})
GROUP BY source, target, rel;

CREATE OR REPLACE TEMPORARY VIEW both_ways AS
SELECT if(direction = 'out', source, target) AS node, direction, rel, if(direction = 'out', target, source) AS neighbour, weight
FROM riffle_edges LATERAL VIEW explode(array('in', 'out')) AS direction;

-- Each task counts its own rows first, so a hub reaches the next stage as one row a task.
SELECT 'riffle: Counting degrees';
CREATE OR REPLACE TEMPORARY VIEW degrees AS
  SELECT node, count_if(direction = 'in') AS in_degree, count_if(direction = 'out') AS out_degree FROM both_ways GROUP BY node;
{{- if .Nodes}}
CREATE OR REPLACE TEMPORARY VIEW statements AS
  SELECT node, array_join(array_sort(collect_set(metadata)), '\n') AS metadata
  FROM ({{range $i, $_ := .Nodes}}{{if $i}} UNION ALL {{end}}SELECT * FROM node_list_{{$i}}{{end}}) GROUP BY node;
{{- end}}
CACHE TABLE riffle_nodes OPTIONS ('storageLevel' 'DISK_ONLY') AS
SELECT node, 'about' AS direction, '' AS rel, '' AS neighbour, 0D AS weight,
  coalesce(in_degree, 0L) AS in_degree, coalesce(out_degree, 0L) AS out_degree, {{if .Nodes}}coalesce(metadata, ''){{else}}''{{end}} AS metadata
FROM degrees{{if .Nodes}} FULL JOIN statements USING (node){{end}};

CACHE TABLE riffle_hubs AS
SELECT /*+ REPARTITION(1) */ node, way AS direction, edges, CAST(least(ceil(edges / {{.HubEdges}}), {{.Partitions}}) AS INT) AS pieces
FROM riffle_nodes LATERAL VIEW stack(2, 'in', in_degree, 'out', out_degree) AS way, edges
WHERE edges > {{.HubEdges}};

SELECT 'riffle: Sorting and writing the graph';
CREATE TABLE {{.FormatTableName "graph"}} {{template "options" .}}
LOCATION {{quote (print .BuildURL "/graph")}} AS
SELECT * FROM (
  SELECT *, CAST(crc32(node) % {{.Partitions}} AS INT) AS part FROM riffle_nodes
  UNION ALL
  SELECT /*+ BROADCAST(riffle_hubs) */ node, direction, rel, neighbour, weight, 0L, 0L, '',
    CAST((crc32(node) + if(pieces IS NULL, 0, crc32(neighbour) % pieces)) % {{.Partitions}} AS INT)
  FROM both_ways LEFT JOIN riffle_hubs USING (node, direction)
) DISTRIBUTE BY part SORT BY part, node, direction, rel, neighbour;
DROP TABLE {{.FormatTableName "graph"}};

SELECT 'riffle: Shuffling the nodes for samples';
CREATE TABLE {{.FormatTableName "nodes"}} {{template "options" .}}
LOCATION {{quote (print .BuildURL "/nodes")}} AS
SELECT *, CAST(pmod(xxhash64(node), {{.NodeFileCount}}) AS INT) AS part FROM riffle_nodes
DISTRIBUTE BY part SORT BY part, xxhash64(node);
DROP TABLE {{.FormatTableName "nodes"}};

-- The summary comes last: a build without one cannot be published.
CREATE TABLE {{.FormatTableName "summary"}} USING json OPTIONS (compression 'none')
LOCATION {{quote (print .BuildURL "/summary")}} AS
SELECT /*+ REPARTITION(1) */ * FROM (
  SELECT 'hub' AS `of`, node AS name, edges AS count, direction, pieces FROM riffle_hubs
  UNION ALL SELECT 'kind', substring_index(node, ':', 1), count(*), NULL, NULL FROM riffle_nodes GROUP BY substring_index(node, ':', 1)
  UNION ALL SELECT 'unnamed', '', count(*), NULL, NULL FROM riffle_nodes WHERE NOT (metadata RLIKE {{quote displayMetadataPattern}})
  UNION ALL SELECT 'rel', rel, count(*), NULL, NULL FROM riffle_edges GROUP BY rel
  UNION ALL SELECT 'partitions', '', {{.Partitions}}, NULL, NULL
);
DROP TABLE {{.FormatTableName "summary"}};
