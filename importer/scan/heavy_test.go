//go:build servers && heavy && unix

package scan_test

import (
	"testing"

	"riffle/internal/testutil/testserver"
)

func TestScanAirflowServer(t *testing.T) {
	t.Parallel()
	server := testserver.StartAirflow(t, readFixture(t, "dags.py"), "nightly")
	u, url := newCLIRunner(t), "airflow://"+testserver.AirflowUser+"@"+server.Address()
	u.env["AIRFLOW_PASSWORD"] = "wrong-s3cret"
	u.assertContains(u.runWithStatus(1, "scan", url), "401", "!s3cret")

	u.env["AIRFLOW_PASSWORD"] = testserver.AirflowPassword
	u.assertContains(u.runCommand("scan", url+"?namespace=prod"), "(airflow)", "0 skipped")
	u.assertShowContains("workflow:prod/nightly", "Loads the shop.", "schedule 0 4 * * *", "last run failed", "tags core", "ann")
	u.assertShowContains("job:prod/nightly.extract", "Dumps the orders.", "last run ok", "operator BashOperator", "owner ann", "precedes nightly.check")
	u.assertShowContains("nightly.check", "last run failed")
	u.assertShowContains("nightly.load", "last run skipped", "owner data-team")
	u.assertShowContains("workflow:prod/spare_2", "!last run", "schedule Never", "paused true")
	u.assertContains(u.runCommand("path", "nightly.extract", "table:postgres://db.invalid:5432/shop.public.orders"), "s3://lake/raw/orders", "nightly.load")
	u.assertShowContains("public.orders", "triggers report")
	u.assertNotStored(testserver.AirflowPassword)
}

func TestScanTrinoServer(t *testing.T) {
	t.Parallel()
	server := testserver.StartTrino(t)
	server.RunSQL(
		"CREATE SCHEMA memory.shop",
		"CREATE TABLE memory.shop.people (id bigint, email varchar COMMENT 'PII', tags array(varchar))",
		"COMMENT ON TABLE memory.shop.people IS 'One row a customer.'",
		"INSERT INTO memory.shop.people VALUES (1, 'ann@example.org', ARRAY['new']), (9007199254740993, NULL, NULL)",
		"CREATE VIEW memory.shop.contacts AS SELECT p.id, lower(email) AS address, n.name AS land FROM memory.shop.people p JOIN tpch.tiny.nation n ON n.nationkey = p.id",
	)
	u, url := newCLIRunner(t), "trino://"+server.Address()
	u.assertContains(u.runCommand("scan", url, "--schema", "shop,tiny", "--profile", "--profile-rows", "5000", "--sample", "2", "--values-of", "shop.*,orders"), "(trino)", "0 skipped")
	u.assertShowContains("people", "One row a customer.", "email varchar PII", "email: withheld", `1 ["new"]`, "9007199254740993 NULL")
	u.assertShowContains("tiny.orders", "15,000 rows", "in the first 5,000 rows", "from 1993")
	u.assertShowContains("contacts", "address: withheld", "ARGENTINA")
	u.assertUpstream("contacts#land", "nation#name")
	u.assertNotStored("example.org")
	u.assertContains(u.runCommand("scan", url+"/memory/shop"), "New source")
	u.assertContains(u.runWithStatus(1, "scan", url+"/absent"), "absent")
	u.assertReadOnly(url, "INSERT INTO memory.shop.people (id) VALUES (3)")
}
