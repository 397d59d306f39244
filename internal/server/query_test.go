package server_test

import (
	"net/http"
	"strings"
	"testing"
)

func TestServerGivesNoDatabaseAccess(t *testing.T) {
	s := newServerFixture(t)
	s.writeFile("shop.db", "")
	config := s.writeFile("config.toml", "[connections.shop]\nurl = \"sqlite://shop.db\"\n")
	job := s.writeFile("ones.toml", "name = \"make_ones\"\nfrom = \"shop\"\ntarget = \"ones\"\nsql = \"select 1 as one\"\n")
	s.runRiffle("job", "run", job, "--config", config)
	s.startServer("--config", config)

	for _, line := range []string{"query shop 'select 1'", "query --history", "job list", "job run make_ones", "job backfill make_ones"} {
		assertContains(t, s.runOverSSH(s.adaKey, line), "not available over SSH", "exit 2")
	}
	for _, name := range []string{"main.ones", "make_ones"} {
		v := s.startExplorer(s.adaKey, "xterm", name).waitForScreen(name).sendKeys("QRba").waitForScreen("edit the tags")
		for _, word := range []string{"query", "Query", "backfill", "Backfill", "run the job"} {
			if strings.Contains(v.receivedOutput.String(), word) {
				t.Errorf("the page of %s offers %q:\n%s", name, word, v.readScreen())
			}
		}
	}
	for _, path := range []string{"query", "query?sql=select+1", "jobs", "jobs/make_ones/run"} {
		if got := s.getAPI(path); got.StatusCode != http.StatusNotFound {
			t.Errorf("%s returned %s", path, got)
		}
	}
}
