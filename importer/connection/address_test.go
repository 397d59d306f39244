package connection_test

import (
	"database/sql"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"riffle/importer/connection"
)

func fakeGetenv(name string) string {
	return map[string]string{"PW": "s3cret/@#? x", "WHOLE": "mysql://ann:s3cret@db/shop"}[name]
}

func mustResolveURL(t *testing.T, url string) *connection.Address {
	t.Helper()
	a, err := connection.Connections{}.Resolve(url, fakeGetenv)
	if err != nil {
		t.Fatal(err)
	}
	return a
}

func TestAddressStringAndLocation(t *testing.T) {
	for url, expected := range map[string]string{
		"postgresql+psycopg2://ann:s3cret@DB/shop?sslmode=require": "postgres://DB/shop at postgres db:5432",
		"jdbc:postgresql://db:6432/shop?user=ann&password=s3cret":  "postgres://db:6432/shop at postgres db:6432",
		"postgres://ann:${PW}@db/shop":                             "postgres://db/shop at postgres db:5432",
		"redshift://ann:s3cret@x@cluster/dev":                      "redshift://cluster/dev at redshift cluster:5439",
		"${WHOLE}":                                                 "mysql://db/shop at mysql db:3306",
		"MariaDB://[::1]":                                          "mysql://[::1] at mysql [::1]:3306",
		"hive+mysql://db/metastore":                                "hive+mysql://db/metastore at hive db:3306/metastore",
		"trino+https://ann@trino:8443/hive/":                       "trino+https://trino:8443/hive at trino trino:8443",
		"sqlite:////data/a b.db":                                   "sqlite:///data/a b.db at sqlite data/a b.db",
	} {
		a := mustResolveURL(t, url)
		if got := fmt.Sprint(a, " at ", a.BuildLocation()); got != expected {
			t.Errorf("%s: got %s, expected %s", url, got, expected)
		}
	}
}

func TestParseErrorsOmitPassword(t *testing.T) {
	for _, url := range []string{
		"postgres://ann:s3cret/x@db/shop", "postgres://ann:12/s3cret@db/shop", "postgres://ann:12?s3cret@db", "mysql://ann:12#s3cret@db",
		"mysql://ann:s3cret%zz@db", "ann:s3cret@tcp(db)/shop", "host=db password=s3cret", "oracle://ann:s3cret@db", "postgres://ann:${UNSET}@db", "trino:///s3cret",
	} {
		if _, err := (connection.Connections{}).Resolve(url, fakeGetenv); err == nil || strings.Contains(err.Error(), "s3cret") {
			t.Errorf("%s: %v", url, err)
		}
	}
}

func TestCredentialsRequireTLSOrExplicitHTTP(t *testing.T) {
	for url, isAllowed := range map[string]bool{
		"airflow://a:b@far:8080": false, "airflow+http://a:b@far:8080": true, "airflow://a:b@far": true, "trino://a:b@127.0.0.1:8080": true, "trino://a@far:8080": true,
	} {
		if _, err := mustResolveURL(t, url).ResolveCredentials(); (err == nil) != isAllowed {
			t.Errorf("%s: %v", url, err)
		}
	}
}

func TestSQLiteReaderNeitherCreatesNorWrites(t *testing.T) {
	directory := t.TempDir()
	a, err := connection.Connections{"local": {URL: "sqlite:a #1.db", BaseDirectory: directory}}.Resolve("local", fakeGetenv)
	if err != nil {
		t.Fatal(err)
	}
	if _, err := a.OpenReader(t.Context()); !os.IsNotExist(err) {
		t.Fatalf("a missing file returned %v", err)
	}
	db, err := a.OpenWriter(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	if _, err := db.ExecContext(t.Context(), "CREATE TABLE t (a)"); err != nil {
		t.Fatal(err)
	}
	reader, err := a.OpenReader(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	defer reader.Close()
	if err := reader.ForEachRow(t.Context(), "INSERT INTO t VALUES (1)", func([]sql.NullString) {}); err == nil || !strings.Contains(err.Error(), "readonly") {
		t.Errorf("a write returned %v", err)
	}
	if _, err := os.Stat(filepath.Join(directory, "a #1.db")); err != nil {
		t.Error(err)
	}
}
