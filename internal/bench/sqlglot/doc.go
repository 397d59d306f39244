// Package sqlglot compares the SQL parser with sqlglot, for results and for speed, on compiled dbt models:
//
//	python oracle.py DBT_DIRECTORY > oracle.jsonl
//	go test -v -bench . -oracle oracle.jsonl
//
// With -disagreements, the test lists every table and column on which the two differ.
package sqlglot
