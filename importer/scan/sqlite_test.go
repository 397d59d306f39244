package scan_test

import (
	"database/sql"
	"os"
	"path/filepath"
	"testing"
)

func (c *cliRunner) createSQLiteDatabase(name, script string) string {
	c.Helper()
	path := filepath.Join(c.homeDirectory, name)
	c.requireNoError(os.MkdirAll(filepath.Dir(path), 0o755))
	db, err := sql.Open("sqlite", path)
	c.requireNoError(err)
	defer db.Close()
	_, err = db.ExecContext(c.Context(), script)
	c.requireNoError(err)
	return path
}

func createShopDatabase(t *testing.T) (*cliRunner, string) {
	u := newCLIRunner(t)
	return u, u.createSQLiteDatabase("shop.db", readFixture(t, "sqlite.sql"))
}

const snapshotHeader = `{"type":"snapshot","version":1,"source":"tags"}` + "\n"

func TestScanSQLiteFile(t *testing.T) {
	u, path := createShopDatabase(t)
	before, _ := os.ReadFile(path)
	u.assertContains(u.runCommand("scan", "sqlite://"+path, "--exclude", "tmp_*"), "New source", "Skipped 1: columns that could not be read")
	u.assertShowContains("people", "One row a customer.", "size 3 rows, 4.1 kB", "email text Where we write (PII)", "country varchar(2) Where they live, as a code. phone", "!distinct", "!Sample")
	u.assertShowContains(`"order lines"`, "100 rows", "references main.people")
	u.assertUpstream("spend", "order lines", "people")
	u.assertUpstream("spend#spent", "order lines#total")
	u.assertUpstream("contacts#address", "people#email")
	u.assertUpstream("everything#number", "contacts#number")
	u.runWithStatus(2, "show", "tmp_load")
	u.assertShowContains("words", "body")
	u.runWithStatus(2, "show", "words_content")
	u.assertNotStored("NZ\"", "555-01")
	u.assertContains(u.runCommand("scan", path, "--exclude", "tmp_*"), "Replaced", "0 nodes added, 0 changed, 0 removed")
	if after, _ := os.ReadFile(path); string(before) != string(after) {
		t.Error("the scan changed the database")
	}
}

func TestInvalidScanTargetsAreRejected(t *testing.T) {
	u, path := createShopDatabase(t)
	missing := filepath.Join(u.homeDirectory, "missing.db")
	u.assertContains(u.runWithStatus(1, "scan", "sqlite://"+missing), "missing.db", "no such file")
	if _, err := os.Stat(missing); err == nil {
		t.Error("the missing file was created")
	}
	u.assertContains(u.runWithStatus(1, "scan", "sqlite://"+u.writeFile("notes.txt", "Not a database, though long enough to be taken for one.")), "not a database")
	u.assertContains(u.runWithStatus(1, "scan", path, "--schema", "other"), `no schema matches "other"`)
	u.assertContains(u.runWithStatus(1, "scan", t.TempDir()), "no Parquet files")
	u.assertContains(u.runWithStatus(2, "scan", "warehouse"), "neither a URL nor the name of a connection")
	u.assertContains(u.runWithStatus(2, "scan", "oracle://ann:s3cret@127.0.0.1"), "must start with", "!s3cret")
	u.assertContains(u.runWithStatus(2, "scan", path, "--sample", "5000"), "1000 rows")
	u.assertContains(u.runWithStatus(2, "scan", path, "--values-of", "people"), "no values are read unless")
}

func TestScanStoresProfileAndSample(t *testing.T) {
	u, path := createShopDatabase(t)
	u.runCommand("scan", path, "--profile", "--sample", "2")
	u.assertShowContains("people#country", "country: 1 null (33%), 1 distinct, in 3 rows NZ 2 67% ▇", "!phone:")
	u.assertShowContains(`"order lines"`, "total: no nulls, 100 distinct, 0 to 9.9, in 100 rows 0 to 1 10 10%", "9 to 10 10 10%",
		"2026-01-01 to 2026-04-10", "from 2026-02 28 28%", "0 to 9 10 10%", "Sample id person total day", "1 1 0.1 2026-01-02 (2 bytes)")
	u.runCommand("scan", path, "--profile", "--profile-rows", "30", "--values-of", "order*")
	u.assertShowContains(`"order lines"#id`, "30 distinct, 0 to 29, in the first 30 rows")
	u.assertShowContains("people", "!distinct")
}

func TestPersonalValuesAreNeverRead(t *testing.T) {
	u, path := createShopDatabase(t)
	// Another source overrides the column comment, and tags a same-named table at a different location.
	u.runCommand("import", u.writeFile("tags.jsonl", snapshotHeader+
		`{"type":"node","id":"table:main.people","columns":[{"name":"email","description":"An address."}]}`+"\n"+
		`{"type":"node","id":"table:postgres://db/shop.main.people","columns":[{"name":"PHONE","tags":["contains_pii"]}]}`))
	u.runCommand("scan", path, "--profile", "--sample", "5")
	u.assertShowContains("everything", "address: withheld", "number: withheld", "who: no nulls, 3 distinct")
	u.assertShowContains("spend", "NZ 1 100%")
	u.assertNotStored("ann@example.org", "555-0101", "hash-1")
}

func TestExportOmitsValues(t *testing.T) {
	u, path := createShopDatabase(t)
	u.runCommand("scan", path, "--profile", "--sample", "5")
	u.assertContains(u.runCommand("export"), "main.people", `!"NZ"`, "!555-0101", `!"values"`)
	u.assertContains(u.runCommand("export", "--with-values"), `"NZ"`, "555-0101")
	u.assertContains(u.runCommand("export", "people"), "main.people", "!555-0101")
	u.assertContains(u.runCommand("export", "people", "--with-values"), "555-0101")

	other := newCLIRunner(t)
	other.runCommand("import", u.writeFile("all.jsonl", u.runCommand("export", "--with-values")))
	other.assertShowContains("people", "NZ 2 67%", "555-0101")

	u.runCommand("import", u.writeFile("tags.jsonl", snapshotHeader+`{"type":"node","id":"table:main.people","columns":[{"name":"phone","tags":["PII"]}]}`))
	u.assertContains(u.runCommand("export", "--with-values"), `"NZ"`, "!555-0101")
	u.assertContains(u.runCommand("show", "contacts", "--json"), "!555-0101")
}

func TestImportRefreshesScans(t *testing.T) {
	u := newCLIRunner(t)
	path := u.createSQLiteDatabase(".config/riffle/shop.db", readFixture(t, "sqlite.sql"))
	u.writeFile(".config/riffle/tags.jsonl", snapshotHeader+`{"type":"node","id":"table:main.people","columns":[{"name":"phone","tags":["pii"]}]}`)
	u.writeConfig(`
		[connections.shop]
		url = "sqlite:shop.db"
		env = "prod"
		[[sources]]
		scan = "shop"
		sample = 3
		exclude = ["tmp_*"]
		[[sources]]
		path = "tags.jsonl"`)
	u.assertContains(u.runCommand("import"), "New source shop (sqlite)", "New source tags")
	u.assertShowContains("people", "phone: withheld", "shop.db prod")
	u.assertNotStored("555-0101")

	u.requireNoError(os.Remove(path))
	u.assertContains(u.runWithStatus(1, "import"), "Replaced tags", "riffle: shop:", "no such file")
	u.assertShowContains("people", "3 rows")

	u.writeConfig("[[sources]]\npath = 'x'\nprofile = true")
	u.assertContains(u.runWithStatus(1, "import"), "entry 1", "cannot have the keys of a scan")
}

func TestReplicasMergeIntoOneNode(t *testing.T) {
	u := newCLIRunner(t)
	const shared = "CREATE TABLE orders (id);"
	main, standby := u.createSQLiteDatabase("a.db", shared), u.createSQLiteDatabase("b.db", shared+"CREATE VIEW report AS SELECT id FROM orders")
	u.runCommand("import", u.writeFile("vague.jsonl", snapshotHeader+`{"type":"edge","from":"table:raw.feed","rel":"feeds","to":"table:main.orders"}`))
	u.writeConfig("[[identity.replicas]]\noriginal = { host = 'Main' }\ncopies = [{ host = 'standby' }, { host = 'far', env = 'dr' }]")
	u.runCommand("scan", main, "--host", "main:5432", "--env", "prod")
	u.runCommand("scan", standby, "--host", "standby:5432")
	u.assertShowContains("orders", "copy sqlite standby:5432", "id table:sqlite+prod://main:5432/main.orders")
	u.assertShowContains("report", "!copy")
	u.assertContains(u.runCommand("upstream", "report"), "raw.feed")

	u.runCommand("scan", u.createSQLiteDatabase("c.db", shared), "--host", "far") // without --env, this does not match the replica in env dr
	u.runWithStatus(2, "show", "orders")

	u.writeConfig("[[identity.replicas]]\noriginal = { host = 'a', env = 'prod' }\ncopies = [{ env = 'production' }]")
	u.assertContains(u.runWithStatus(1, "sources"), "both an original and a copy")
}

func assertMetastoreScan(u *cliRunner, url string) {
	u.Helper()
	u.assertContains(u.runCommand("scan", url, "--host", "metastore:9083"), "(hive)", "0 skipped")
	u.assertShowContains("web.clicks", "One row a click.", "owner analysts", "size 5.0 GB, 7 files, 2 partitions, orc, largest partition 3.0 GB", "updated 2026-12-24",
		"at timestamp url string The page. ds string The day.", "id table:hive://metastore:9083/web.clicks")
	u.assertShowContains("file:s3://lake/web/clicks", "One row a click.")
	u.assertShowContains("web.pages", "size delta", "title string As shown. words array")
	u.assertUpstream("web.visits#page", "clicks#url")
	u.assertUpstream("web.links#link", "clicks#url")
	u.assertShowContains("web.links", "!dummy", "!Presto")
	u.assertNotStored("hush-hush", "lakehouse")
	u.assertContains(u.runWithStatus(1, "scan", url, "--profile"), "nothing to profile")
}

func TestMetastoreInSQLite(t *testing.T) {
	u := newCLIRunner(t)
	assertMetastoreScan(u, "hive+sqlite://"+u.createSQLiteDatabase("hive.db", readFixture(t, "metastore.sql")))

	older := u.createSQLiteDatabase("hive2.db", readFixture(t, "metastore.sql")+"ALTER TABLE DBS DROP CTLG_NAME; ALTER TABLE TBLS DROP OWNER_TYPE")
	u = newCLIRunner(t)
	u.runCommand("scan", "hive+sqlite://"+older)
	u.assertShowContains("web.clicks", "web.clicks (table)", "/web.clicks uuid")
}

func TestNotesMarkPersonalValues(t *testing.T) {
	u, path := createShopDatabase(t)
	u.runCommand("scan", path)
	u.writeConfig("[check]\npersonal_tags = ['class-?']")
	u.runCommand("tag", "people#phone", "class-3")
	u.runCommand("tag", `"order lines"`, "pii")
	u.runCommand("scan", path)
	u.runCommand("scan", path, "--sample", "5")
	u.assertShowContains("spend", "spent: withheld", "Sample country NZ")
	u.assertNotStored("555-0101", "2026-01-02")
}

func TestViewsOfUnknownTablesAreNotRead(t *testing.T) {
	u, path := createShopDatabase(t)
	u.assertContains(u.runCommand("scan", path, "--exclude", "people", "--sample", "5"), "whose lineage is not fully known")
	u.assertShowContains("everything", "!Sample")
	u.assertNotStored("ann@example.org")
}

func TestAttachedFilesAreSchemas(t *testing.T) {
	u := newCLIRunner(t)
	u.createSQLiteDatabase(".config/riffle/reports.db", "CREATE TABLE people (other)")
	u.createSQLiteDatabase(".config/riffle/shop.db", readFixture(t, "sqlite.sql"))
	u.writeConfig("[connections.local]\nurl = 'sqlite:reports.db'\nattach = { shop = 'shop.db' }")
	u.runCommand("scan", "local", "--profile")
	u.assertShowContains("main.people", "other", "!email")
	u.assertShowContains("shop.people", "One row a customer.", "size 3 rows, 4.1 kB", "!other")
	u.assertShowContains(`"order lines"`, "references shop.people")
	u.assertContains(u.runCommand("upstream", "contacts#address"), "shop.people", "!main.people")
	u.runWithStatus(2, "show", "words_content")
	u.runCommand("scan", "local", "--schema", "shop")
}
