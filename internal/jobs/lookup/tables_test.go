package lookup_test

import (
	"strings"
	"testing"
	"time"

	"riffle/importer/connection"
	"riffle/internal/ingest"
	"riffle/internal/jobs/lookup"
	"riffle/internal/jobs/query"
)

func TestMatchTablesToConnections(t *testing.T) {
	text := `{"type":"snapshot","version":1}` + "\n"
	for _, key := range []string{
		"postgres://a.invalid:5432/sea.public.boats", "postgres://a.invalid:5432/sea.port.boats", "postgres://a.invalid:5432/sea.port.docks",
		"postgres://a.invalid:5432/land.public.boats", "postgres://b.invalid:5432/sea.public.boats", `postgres://b.invalid:5432/sea.port.\"Old Nets\"`,
		"mysql://a.invalid:3306/shop.order", "hive://metastore.invalid/lake.trips", "snowflake://acme/sea.port.quays",
	} {
		text += `{"type":"node","id":"table:` + key + `"}` + "\n"
	}
	c, _, err := ingest.WritableStore{Now: time.Now}.LoadInMemory(t.Context(), ingest.ImportRequest{Inputs: []ingest.ImportInput{{Paths: []string{"-"}}}, Stdin: strings.NewReader(text)})
	if err != nil {
		t.Fatal(err)
	}
	emptyEnv := func(string) string { return "" }
	connections := connection.Connections{
		"a": {URL: "postgres://a.invalid/sea"}, "b": {URL: "postgres://tunnel.invalid:6543/sea", Host: "b.invalid"}, "shop": {URL: "mysql://a.invalid/shop"},
		"engine": {URL: "trino://engine.invalid/hive"}, "bucket": {URL: "s3://bucket"}, "unset": {URL: "postgres://${HOST}/sea"},
	}
	for name, expected := range map[string]string{
		"sea.port.docks": "a: port.docks", `"Old Nets"`: `b: port."Old Nets"`, "shop.order": "shop: shop.`order`", "trips": "engine: lake.trips", "land.public.boats": "", "quays": "",
	} {
		ref, err := c.Resolve(name)
		got := ""
		if address := lookup.FindConnection(c, ref.Node, connections, emptyEnv); address != nil {
			got = address.Name + ": " + strings.TrimPrefix(lookup.BuildStarterQuery(c, ref, address), "select *\nfrom ")
		}
		if err != nil || got != expected {
			t.Errorf("%s: got %q, %v; expected %q", name, got, err, expected)
		}
	}
	address, _ := connections.Resolve("a", emptyEnv)
	statement, _ := query.Parse(address.Kind, "select * from BOATS join docks on true join absent on true where x = :ds -- from port.boats")
	var tableKeys []string
	for _, n := range lookup.FindTablesRead(c, statement, address) {
		tableKeys = append(tableKeys, c.BuildSummary(n).ID.Key())
	}
	if got := strings.Join(tableKeys, " "); got != "postgres://a.invalid:5432/sea.public.boats postgres://a.invalid:5432/sea.port.docks" {
		t.Errorf("got the tables %s", got)
	}
}
