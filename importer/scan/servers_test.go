//go:build servers && unix

package scan_test

import (
	"database/sql"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"riffle/importer/connection"
	"riffle/internal/testutil/testserver"
)

// assertReadOnly asserts that a Reader rejects statements that its database user is permitted to run.
func (c *cliRunner) assertReadOnly(url string, statements ...string) {
	c.Helper()
	address, err := connection.Connections{}.Resolve(url, func(name string) string { return c.env[name] })
	c.requireNoError(err)
	reader, err := address.OpenReader(c.Context())
	c.requireNoError(err)
	defer reader.Close()
	for _, statement := range statements {
		err := reader.ForEachRow(c.Context(), statement, func([]sql.NullString) {})
		if err == nil || !strings.Contains(strings.ReplaceAll(strings.ToLower(err.Error()), "-", " "), "read only") {
			c.Errorf("%s: %v", statement, err)
		}
	}
}

func TestScanPostgresServer(t *testing.T) {
	t.Parallel()
	server := testserver.StartPostgres(t, "timezone=UTC")
	server.RunClient("psql", "CREATE DATABASE shop; CREATE DATABASE hive;", "-X", server.URL("postgres", "postgres"))
	server.RunClient("psql", readFixture(t, "postgres.sql"), "-X", "-vON_ERROR_STOP=1", server.URL("postgres", "shop"))
	rules := "host all reader 127.0.0.1/32 scram-sha-256\nhost all postgres 127.0.0.1/32 trust\n"
	newCLIRunner(t).requireNoError(os.WriteFile(filepath.Join(server.DataDirectory, "pg_hba.conf"), []byte(rules), 0o600))
	server.RunPsql("postgres", "shop", "SELECT pg_reload_conf(), pg_sleep(0.2)")
	const password = "p@ss/w0rd s3cret"
	url := server.URL("reader", "shop")

	t.Run("tables and views", func(t *testing.T) {
		u := newCLIRunner(t)
		u.env["PGPASSWORD"] = password
		u.assertContains(u.runCommand("scan", url), "New source postgres://"+server.Address()+"/shop (postgres)")
		u.assertShowContains("public.people", "One row a customer.", "owner finance", "2 rows", "id integer email text Personal data. country character(2)", "!gone")
		u.assertShowContains("group:finance", "owns")
		u.assertShowContains(`shop."Mart"."People"`, `a"b; DROP text`)
		u.assertShowContains("orders", "20,000 rows", "3 partitions", "largest partition", "references shop.public.people")
		u.assertShowContains("locked", "0 rows")
		u.runWithStatus(2, "show", "orders_low")
		u.assertUpstream("spend#spent", "orders#total")
		u.assertUpstream("spend#land", "people#country")
		u.assertUpstream("early", "People", "orders")
		u.assertUpstream("early#other", "People#ID")
		u.assertContains(u.runCommand("scan", url), "0 nodes added, 0 changed, 0 removed")
		u.assertContains(u.runCommand("scan", url, "--schema", "mart"), "New source", "shop#mart")
		u.assertReadOnly(url, "DELETE FROM people", "SELECT nextval('counter')")
	})
	t.Run("values", func(t *testing.T) {
		u := newCLIRunner(t)
		u.env["PGPASSWORD"] = password
		u.runCommand("scan", url, "--profile", "--sample", "3")
		u.assertShowContains("orders", "total: no nulls, 100 distinct, 0.00 to 99.00, in 20,000 rows 0 to 9 2,000 10%", "from 2026-02 4,032")
		u.assertShowContains("public.people", "email: withheld", "false 1 50%", "2 NULL false")
		u.assertShowContains("contacts", "address: withheld")
		u.assertShowContains(`"Mart"."People"`, "red", "!\x1b")
		u.assertContains(u.runCommand("sources", "skipped"), "permission denied", "failing", "writing", "!NZ")
		u.assertContains(server.RunPsql("postgres", "shop", "SELECT is_called FROM counter"), "f")
		u.assertNotStored("example.org", password)
		u.runCommand("scan", url, "--profile", "--profile-rows", "5000", "--values-of", "orders")
		u.assertShowContains("orders#id", "in a random")
	})
	t.Run("passwords", func(t *testing.T) {
		u := newCLIRunner(t)
		u.assertContains(u.runWithStatus(1, "scan", server.URL("reader:wrong-s3cret", "shop")), "password authentication failed", "!s3cret")
		u.assertContains(u.runWithStatus(1, "scan", server.URL("reader:wrong-s3cret", "shop")+"&connect_timeout=soon", "--json"), "soon", "!s3cret")
		u.assertContains(u.runCommand("scan", server.URL("reader:p%40ss%2Fw0rd%20s3cret", "shop")), "!s3cret")
		u.assertContains(u.runCommand("scan", url+"&passfile="+u.writeFile("pgpass", "*:*:shop:reader:"+password)), "Replaced")
		u.env["SHOP"] = password
		u.writeConfig(fmt.Sprintf("[connections.shop]\nurl = %q", server.URL("reader:${SHOP}", "shop")))
		u.assertContains(u.runCommand("scan", "shop"), "New source shop")
		u.assertNotStored("s3cret")
	})
	t.Run("Redshift's queries", func(t *testing.T) {
		server.RunClient("psql", `CREATE TABLE pg_catalog.svv_table_info AS SELECT 'people'::regclass::oid AS table_id, 3::bigint AS size, 9::numeric AS estimated_visible_rows`,
			"-X", "-vON_ERROR_STOP=1", server.URL("postgres", "shop")+"&options=-callow_system_table_mods%3Don")
		u := newCLIRunner(t)
		u.assertContains(u.runCommand("scan", strings.Replace(server.URL("postgres", "shop"), "postgres", "redshift", 1)), "(redshift)", "external tables that could not be read")
		u.assertShowContains("public.people", "9 rows, 3.1 MB")
		u.assertUpstream("contacts#address", "people#email")
	})
	t.Run("a metastore", func(t *testing.T) {
		server.RunClient("psql", readFixture(t, "metastore.sql"), "-X", "-vON_ERROR_STOP=1", server.URL("postgres", "hive"))
		assertMetastoreScan(newCLIRunner(t), "hive+"+server.URL("postgres", "hive"))
	})
}

func TestScanMariaDBServer(t *testing.T) {
	t.Parallel()
	server := testserver.StartMariaDB(t)
	server.RunSQL(readFixture(t, "mariadb.sql"))
	const password = "p@ss#w0rd s3cret"

	t.Run("tables, views and values", func(t *testing.T) {
		u := newCLIRunner(t)
		u.env["MYSQL_PWD"] = password
		u.assertContains(u.runCommand("scan", server.URL("reader", ""), "--profile", "--sample", "2"), "(mysql)", "0 skipped")
		u.assertShowContains("shop.people", "One row a customer.", "2 rows", "country char(2) Où ils vivent", "email: withheld", "2 NULL")
		u.assertShowContains("shop.People", "a`b: no nulls, 1 distinct")
		u.assertShowContains("orders", "references shop.people", "from 2026-02 28")
		u.assertShowContains("clicks", "4 partitions")
		u.assertShowContains("contacts", "owner root", "address: withheld", "!VIEW")
		u.assertUpstream("spend#spent", "orders#total")
		u.assertUpstream("spend#land", "people#country")
		u.assertNotStored("example.org", "s3cret")
		u.assertReadOnly(server.URL("reader", "shop"), "DELETE FROM orders", "DROP TABLE clicks")
	})
	t.Run("a view that the login may not see into", func(t *testing.T) {
		u := newCLIRunner(t)
		u.runCommand("scan", server.URL("blind", "mart"), "--sample", "2")
		u.assertShowContains("contacts", "may not see the view's SQL", "!Sample")
		u.assertNotStored("example.org")
	})
	t.Run("passwords", func(t *testing.T) {
		u := newCLIRunner(t)
		u.assertContains(u.runWithStatus(1, "scan", server.URL("reader:wrong-s3cret", "shop")), "Access denied", "!s3cret")
		u.writeFile(".my.cnf", "[mysql]\nno-beep\n[client]\nuser = reader\npassword = \""+password+"\"\n")
		u.runCommand("scan", "mariadb://"+server.Address()+"/shop")
		u.runWithStatus(2, "show", "spend")
	})
	t.Run("a metastore", func(t *testing.T) {
		server.RunSQL("CREATE DATABASE hive; USE hive; SET sql_mode = 'ANSI_QUOTES';\n" + readFixture(t, "metastore.sql"))
		assertMetastoreScan(newCLIRunner(t), "hive+"+server.URL("root", "hive"))
	})
}

func TestScanS3Bucket(t *testing.T) {
	t.Parallel()
	server := testserver.StartS3(t)
	for name, content := range buildLakeFiles(t) {
		server.PutObject("raw/"+name, content)
	}
	const root = "s3://" + testserver.S3Bucket + "/raw"
	u := newCLIRunner(t)
	u.env["AWS_ENDPOINT_URL"] = "http://" + server.Address()
	u.env["AWS_SHARED_CREDENTIALS_FILE"] = u.writeFile("credentials", "[work]\naws_access_key_id = "+testserver.S3Key+"\naws_secret_access_key = "+testserver.S3Secret)
	u.assertContains(u.runWithStatus(1, "scan", root), "no AWS credentials")
	u.assertContains(u.runWithStatus(1, "scan", root+"?credentials=none"), "Access Denied")
	u.assertContains(u.runWithStatus(1, "scan", "s3://absent?profile=work"), "bucket does not exist")
	u.env["AWS_PROFILE"] = "work"
	assertLakeScan(u, root)

	u.env["AWS_ACCESS_KEY_ID"], u.env["AWS_SECRET_ACCESS_KEY"] = testserver.S3Key, "wrong-s3cret"
	u.assertContains(u.runWithStatus(1, "scan", root), "signature", "!s3cret")
	u.env["AWS_SECRET_ACCESS_KEY"] = testserver.S3Secret
	u.assertContains(u.runCommand("scan", root), "Replaced")
	u.assertNotStored(testserver.S3Secret)
}
