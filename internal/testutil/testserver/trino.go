//go:build servers && unix

package testserver

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

// Trino is a running Trino server with the catalogs memory and tpch, and no authentication.
type Trino struct{ *serverProcess }

// StartTrino starts the server as conda-forge packages it. It stops when the test ends.
func StartTrino(t testing.TB) *Trino {
	t.Helper()
	bin := filepath.Dir(findProgramOrSkip(t, "trino-server"))
	home, s := filepath.Join(bin, "..", "opt", "trino-server"), &Trino{newServerProcess(t, "")}
	requireNoError(t, os.Mkdir(filepath.Join(s.directory, "plugin"), 0o755))
	for _, catalog := range []string{"memory", "tpch"} {
		s.writeFile("etc/catalog/"+catalog+".properties", "connector.name="+catalog)
		requireNoError(t, os.Symlink(filepath.Join(home, "plugin", catalog), filepath.Join(s.directory, "plugin", catalog)))
	}
	config := s.writeFile("etc/config.properties", fmt.Sprintf(
		"node.environment=test\nnode.bind-ip=%s\nnode.internal-address=%[1]s\nhttp-server.http.port=%d\ndiscovery.uri=http://%s\n", Host, s.Port, s.Address()))
	args := []string{"-Xmx2G", "-XX:TieredStopAtLevel=1", "-Djdk.attach.allowAttachSelf=true", "-Dconfig=" + config, "-cp", filepath.Join(home, "lib", "*"), "io.trino.server.TrinoServer"}
	s.startProcess(filepath.Join(bin, "java"), args, syscall.SIGKILL, func() bool {
		return strings.Contains(s.fetchBody("/v1/info"), `"starting":false`) && s.executeStatement("SELECT count(*) FROM tpch.tiny.nation") == nil
	})
	return s
}

// RunSQL runs statements, which must succeed.
func (t *Trino) RunSQL(statements ...string) {
	t.t.Helper()
	for _, statement := range statements {
		requireNoError(t.t, t.executeStatement(statement))
	}
}

func (t *Trino) executeStatement(statement string) error {
	for method, uri := http.MethodPost, "http://"+t.Address()+"/v1/statement"; uri != ""; method, statement = http.MethodGet, "" {
		request, err := http.NewRequestWithContext(t.t.Context(), method, uri, strings.NewReader(statement))
		requireNoError(t.t, err)
		request.Header.Set("X-Trino-User", "admin")
		response, err := http.DefaultClient.Do(request)
		requireNoError(t.t, err)
		var page struct {
			NextURI string
			Error   struct{ Message string }
		}
		requireNoError(t.t, json.NewDecoder(response.Body).Decode(&page))
		response.Body.Close()
		uri = page.NextURI
		if page.Error.Message != "" {
			return fmt.Errorf("trino: %s", page.Error.Message)
		}
	}
	return nil
}
