package lineage

import (
	"fmt"
	"slices"
	"strings"

	"riffle/importer/sql/syntax"
	"riffle/model"
)

// Dialect is a SQL dialect. The zero value is LenientDialect.
type Dialect uint8

// The dialects.
const (
	LenientDialect Dialect = iota // accepts the syntax of all the others, and ignores letter case
	Snowflake
	BigQuery
	Postgres
	Redshift
	Hive
	Spark
	Trino
	MySQL
	TSQL
	DuckDB
	ClickHouse
	SQLite
)

// resolutionRules is a set of name resolution rules on which dialects differ.
type resolutionRules uint32

const (
	lateralAliases            resolutionRules = 1 << iota // a select list item can refer to earlier aliases
	aliasesShadowColumns                                  // an alias shadows a column throughout its SELECT
	implicitRecursion                                     // a CTE can read itself without RECURSIVE
	structFields                                          // a.b may be a field of the column a
	rowValues                                             // a table's alias is a value: the whole row
	arrayPathSources                                      // FROM t, t.list
	useSetsDatabase                                       // USE x names a database that holds schemas
	twoPartNames                                          // names have two parts at most
	renameUsesDefaultSchema                               // RENAME TO x puts the table in the default schema
	columnsNamedAfterFunction                             // SELECT max(x) yields a column max
	joinedTargets                                         // in UPDATE t … FROM t, both names refer to the same table instance
	aliasedTargets                                        // joinedTargets applies even if FROM gives t an alias
	whereAliases                                          // WHERE can refer to the select list's aliases
	implicitLateral                                       // a subquery in FROM can refer to the preceding sources
	databaseIsCatalog                                     // USE DATABASE x names the first of three parts
	definitionsMatchByName                                // CREATE TABLE t (a int) AS SELECT matches columns by name
	unnestExpandsStructs                                  // UNNEST yields a struct's fields, and FROM t JOIN t.list ON … unnests too
	unpivotLabelsLast                                     // UNPIVOT puts values before their names
	pivotMeasureFirst                                     // PIVOT names a column measure_label
	pivotOmitsSingleMeasure                               // PIVOT with one measure names columns by label alone
	numbersUnnamedSeparately                              // the numbering of unnamed columns skips the named ones
)

func (r resolutionRules) has(rule resolutionRules) bool { return r&rule != 0 }

type dialectConfig struct {
	name                string
	synonyms            string
	platform            model.Platform
	grammar             syntax.Grammar
	resolutionRules     resolutionRules
	defaultSchema       string
	unnamedColumnFormat string // the format of an unnamed column's name, given its index
	valuesColumnPrefix  string // the prefix of the columns of VALUES, if it is not "column"
	valuesStartAtZero   bool
	pseudoColumns       []string // columns that exist without being defined by a table
}

const (
	postgresGrammar = syntax.DollarQuotes | syntax.NestedComments | syntax.SelectIntoTable | syntax.JSONArrows
	hiveGrammar     = syntax.DoubleQuotedStrings | syntax.BackslashEscapes
)

var dialectConfigs = [...]dialectConfig{
	LenientDialect: {
		name: "lenient", synonyms: "ansi generic sql",
		grammar: syntax.DialectUnknown | syntax.DollarQuotes | syntax.DashedNames | syntax.DottedQuotedNames | syntax.LambdaArrows | syntax.JSONArrows |
			syntax.LeadingTimeUnit | syntax.TrailingTimeUnit | syntax.StageReferences | syntax.SelectIntoTable | syntax.VersionedComments,
		resolutionRules: lateralAliases | implicitRecursion | structFields | rowValues | arrayPathSources | joinedTargets | aliasedTargets | databaseIsCatalog,
		pseudoColumns:   []string{"_table_suffix", "_partitiontime", "_partitiondate"},
	},
	Snowflake: {
		name: "snowflake", platform: "snowflake", defaultSchema: "public",
		grammar: syntax.BackslashEscapes | syntax.SlashComments | syntax.DollarQuotes | syntax.ColonPaths | syntax.LambdaArrows |
			syntax.LeadingTimeUnit | syntax.StageReferences | syntax.QuotedPivotLabels | syntax.PositionalColumns | syntax.DeclareSections | syntax.ExpressionBodies,
		resolutionRules: lateralAliases | implicitRecursion | useSetsDatabase | databaseIsCatalog | renameUsesDefaultSchema | whereAliases,
		pseudoColumns:   []string{"metadata$filename", "metadata$file_row_number", "metadata$action", "metadata$isupdate", "metadata$row_id"},
	},
	BigQuery: {
		name: "bigquery", synonyms: "bq googlesql", platform: "bigquery", unnamedColumnFormat: "f%d_",
		grammar:         hiveGrammar | syntax.HashComments | syntax.TripleQuotes | syntax.DashedNames | syntax.DottedQuotedNames | syntax.TrailingTimeUnit,
		resolutionRules: structFields | rowValues | arrayPathSources | unnestExpandsStructs | unpivotLabelsLast | pivotMeasureFirst | numbersUnnamedSeparately,
		pseudoColumns:   []string{"_table_suffix", "_partitiontime", "_partitiondate", "_file_name"},
	},
	Postgres: {
		name: "postgres", synonyms: "postgresql pg psql greenplum alloydb timescaledb cockroachdb materialize risingwave",
		platform: "postgres", defaultSchema: "public",
		grammar:         postgresGrammar,
		resolutionRules: rowValues | columnsNamedAfterFunction,
		pseudoColumns:   []string{"user", "ctid", "xmin", "xmax", "tableoid"},
	},
	Redshift: {
		name: "redshift", platform: "redshift", defaultSchema: "public",
		grammar:         postgresGrammar | syntax.BackslashEscapes | syntax.LeadingTimeUnit | syntax.LeadingConvertType,
		resolutionRules: lateralAliases | structFields | arrayPathSources | columnsNamedAfterFunction | joinedTargets | whereAliases,
		pseudoColumns:   []string{"user"},
	},
	Hive: {
		name: "hive", synonyms: "hiveql hql impala", platform: "hive", unnamedColumnFormat: "_c%d", valuesColumnPrefix: "col",
		grammar:         hiveGrammar | syntax.DottedQuotedNames | syntax.LambdaArrows,
		resolutionRules: structFields | twoPartNames | renameUsesDefaultSchema,
		pseudoColumns:   []string{"input__file__name", "block__offset__inside__file"},
	},
	Spark: {
		name: "spark", synonyms: "databricks sparksql spark_sql glue", platform: "spark", valuesColumnPrefix: "col",
		grammar:         hiveGrammar | syntax.NestedComments | syntax.DollarQuotes | syntax.LambdaArrows | syntax.ColonPaths | syntax.LeadingTimeUnit,
		resolutionRules: lateralAliases | structFields | pivotOmitsSingleMeasure,
		pseudoColumns:   []string{"_metadata"},
	},
	Trino: {
		name: "trino", synonyms: "presto prestodb prestosql athena awsathena starburst", platform: "trino", unnamedColumnFormat: "_col%d",
		grammar:         syntax.LambdaArrows,
		resolutionRules: structFields,
		pseudoColumns:   []string{"$path", "$partition", "$file_size", "$file_modified_time"},
	},
	MySQL: {
		name: "mysql", synonyms: "mariadb tidb singlestore starrocks doris", platform: "mysql", valuesColumnPrefix: "column_", valuesStartAtZero: true,
		grammar:         hiveGrammar | syntax.HashComments | syntax.JSONArrows | syntax.LeadingTimeUnit | syntax.VersionedComments | syntax.PartitionNames,
		resolutionRules: twoPartNames | renameUsesDefaultSchema | joinedTargets | definitionsMatchByName,
		pseudoColumns:   []string{"utc_timestamp", "utc_date", "utc_time"},
	},
	TSQL: {
		name: "tsql", synonyms: "t-sql transact-sql sqlserver sql_server mssql azuresql synapse fabric", platform: "mssql", defaultSchema: "dbo",
		grammar: syntax.BracketNames | syntax.NestedComments | syntax.AssignedAliases | syntax.BatchStatements | syntax.LeadingTimeUnit |
			syntax.LeadingConvertType | syntax.SelectIntoTable,
		resolutionRules: implicitRecursion | useSetsDatabase | joinedTargets | aliasedTargets | unpivotLabelsLast,
		pseudoColumns:   []string{"user"},
	},
	DuckDB: {
		name: "duckdb", synonyms: "motherduck", platform: "duckdb", defaultSchema: "main", valuesColumnPrefix: "col", valuesStartAtZero: true,
		grammar:         postgresGrammar | syntax.LambdaArrows | syntax.PrefixAliases | syntax.MethodCalls,
		resolutionRules: lateralAliases | structFields | rowValues | whereAliases | implicitLateral,
		pseudoColumns:   []string{"rowid"},
	},
	ClickHouse: {
		name: "clickhouse", synonyms: "clickhousedb", platform: "clickhouse",
		grammar: syntax.BackslashEscapes | syntax.HashComments | syntax.DollarQuotes | syntax.LambdaArrows | syntax.LeadingTimeUnit |
			syntax.InlineAliases | syntax.TableAsInOperand,
		resolutionRules: lateralAliases | aliasesShadowColumns | whereAliases | structFields | twoPartNames | renameUsesDefaultSchema | definitionsMatchByName,
		pseudoColumns:   []string{"_part", "_partition_id", "_table", "_path", "_file"},
	},
	SQLite: {
		name: "sqlite", synonyms: "sqlite3", platform: "sqlite",
		grammar:         syntax.BracketNames | syntax.JSONArrows | syntax.TableAsInOperand,
		resolutionRules: implicitRecursion | twoPartNames | whereAliases,
		pseudoColumns:   []string{"rowid"},
	},
}

// ParseDialect returns the dialect with the given name, synonym or dbt adapter name, ignoring case. The empty name
// gives LenientDialect. An unknown name gives LenientDialect and an error that lists the dialects.
func ParseDialect(name string) (Dialect, error) {
	normalized := strings.ToLower(strings.Join(strings.Fields(name), ""))
	for d, config := range dialectConfigs {
		if normalized == "" || normalized == config.name || slices.Contains(strings.Fields(config.synonyms), normalized) {
			return Dialect(d), nil
		}
	}
	return LenientDialect, fmt.Errorf("unknown SQL dialect %q; the dialects are %s", name, strings.Join(ListDialectNames(), ", "))
}

// ListDialectNames lists the dialects other than LenientDialect, in alphabetical order.
func ListDialectNames() []string {
	var names []string
	for _, config := range dialectConfigs[1:] {
		names = append(names, config.name)
	}
	slices.Sort(names)
	return names
}

func (d Dialect) String() string { return dialectConfigs[d].name }

// Platform returns the platform whose rules for names the dialect follows. LenientDialect has none.
func (d Dialect) Platform() model.Platform { return dialectConfigs[d].platform }

// Grammar returns the dialect's syntax features, which [syntax.Tokenize] takes.
func (d Dialect) Grammar() syntax.Grammar { return dialectConfigs[d].grammar }

// chooseCaseFoldingPlatform returns a platform whose rules for comparing names match the dialect's.
func (d Dialect) chooseCaseFoldingPlatform() model.Platform {
	if d == LenientDialect {
		return SQLite.Platform()
	}
	return d.Platform()
}

// FormatTable returns the normalized name of table, which is equal for all names that the dialect treats as equal. For a
// file, it returns the path.
func (d Dialect) FormatTable(table Table) string {
	if table.Kind == FileTable {
		return table.Name[0].Text
	}
	return d.chooseCaseFoldingPlatform().FormatName(table.Name)
}

// RedactLiterals returns sql on one line, without comments, and with ? in place of each literal and each IN list of literals.
// LenientDialect treats text in double quotes as an identifier, and keeps it.
func RedactLiterals(sql string, dialect Dialect) string {
	return syntax.RedactLiterals(sql, dialectConfigs[dialect].grammar)
}
