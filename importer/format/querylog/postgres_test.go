//go:build servers && unix

package querylog_test

import (
	"path/filepath"
	"strings"
	"testing"
	"time"

	"riffle/importer"
	"riffle/importer/importertest"
	"riffle/internal/testutil/testserver"
)

const postgresWriteScript = `
CREATE SCHEMA port;
CREATE TABLE port.trips (id int, km int, crew text);
CREATE TABLE port.boats (id int, name text);
CREATE TABLE port.fares (trip int, fee int);
INSERT INTO port.trips VALUES (1, 10, 'hunter2planted');
SET search_path TO 'port';
CREATE TEMP TABLE w AS SELECT id, km * 2 AS fee
  FROM trips WHERE crew <> 'x"y';
INSERT INTO fares SELECT * FROM w;
INSERT INTO fares SELECT id, 1 / 0 FROM boats;
SELEC 1;
BEGIN;
CREATE TABLE kept AS SELECT name FROM boats;
SAVEPOINT s;
DROP TABLE fares;
ROLLBACK TO SAVEPOINT s;
COMMIT;
BEGIN;
CREATE TABLE never AS SELECT km FROM trips;
SELECT * FROM missing;
COMMIT;
ALTER TABLE kept RENAME TO fleet;
`

const postgresReadScript = `
SELECT * FROM port.fares;
SELECT fee FROM port.fares WHERE trip = 1;
SELECT nothing FROM port.trips;
PREPARE names (int) AS SELECT name FROM port.boats WHERE id = $1;
EXECUTE names (1);
EXECUTE names (2);
\dt port.*
`

func TestRealPostgresLog(t *testing.T) {
	for _, setting := range []string{"log_statement=all", "log_min_duration_statement=0"} {
		t.Run(setting, func(t *testing.T) {
			server := testserver.StartPostgres(t, setting, "logging_collector=on", "log_destination=csvlog", "log_rotation_age=0", "log_disconnections=on")
			server.RunPsql("postgres", "postgres", "CREATE DATABASE sea; CREATE ROLE mira LOGIN SUPERUSER PASSWORD 'hunter2planted'; CREATE ROLE etl LOGIN SUPERUSER;")
			server.RunPsql("etl", "sea", postgresWriteScript)
			server.RunPsql("mira", "sea", postgresReadScript)
			server.RunClient("pgbench", "\\set id 1\nSELECT km FROM port.trips WHERE id = :id;", "-n", "-M", "prepared", "-t", "3", "-f", "-", server.URL("mira", "sea"))
			server.Stop()

			env := &importer.Env{Now: time.Now()}
			plan := importer.FindFiles(t.Context(), []string{filepath.Join(server.DataDirectory, "log")}, nil, []importer.Format{testFormat})
			sources, err := testFormat.Read(t.Context(), plan.Batches[0].Files, env)
			if err != nil {
				t.Fatal(err)
			}
			const portPrefix = "sea.port."
			assertLineageAndUsage(t, sources, portPrefix+"trips > "+portPrefix+"fares id:trip km:fee crew:", portPrefix+"boats > "+portPrefix+"fleet name:name",
				"mira "+portPrefix+"fares 2", "mira "+portPrefix+"fares#fee 2", "mira "+portPrefix+"fares#trip 2",
				"mira "+portPrefix+"boats 2", "mira "+portPrefix+"boats#id 2", "mira "+portPrefix+"boats#name 2",
				"mira "+portPrefix+"trips 3", "mira "+portPrefix+"trips#id 3", "mira "+portPrefix+"trips#km 3")
			for skip := range sources[0].DecodeSkips() {
				t.Errorf("skipped %+v", skip)
			}
			if strings.Contains(decompressState(t, sources[0]), importertest.SecretValue) {
				t.Error("the state contains a literal")
			}
		})
	}
}
