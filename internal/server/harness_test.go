package server_test

import (
	"bytes"
	"context"
	"crypto/ed25519"
	"encoding/pem"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"golang.org/x/crypto/ssh"

	"riffle/internal/cli"
)

// TestMain lets the test binary act as riffle, so that a server can run as a process and be killed.
func TestMain(m *testing.M) {
	if os.Getenv("RIFFLE_TEST_MAIN") != "" {
		os.Exit(cli.Main())
	}
	os.Exit(m.Run())
}

const companySnapshot = `{"type":"snapshot","version":1,"taken":"2027-01-01T06:00:00Z"}
{"type":"node","id":"table:core.orders","name":"core.orders","description":"One row per order.","columns":[{"name":"id"}]}
{"type":"node","id":"table:raw.orders","name":"raw.orders","props":{"status":"failed"}}
{"type":"node","id":"user:ada@example.com","name":"Ada Lovelace"}
{"type":"edge","from":"table:raw.orders","rel":"feeds","to":"table:core.orders","op":"insert","columns":[["order_id","id"]]}
{"type":"edge","from":"file:s3://lake/a b","rel":"feeds","to":"table:raw.orders"}
{"type":"edge","from":"table:core.orders","rel":"feeds","to":"table:marts.revenue"}
{"type":"edge","from":"table:core.orders","rel":"feeds","to":"table:marts.refunds"}
{"type":"edge","from":"table:marts.revenue","rel":"feeds","to":"chart:takings"}
{"type":"edge","from":"user:ada@example.com","rel":"owns","to":"table:core.orders"}
{"type":"edge","from":"user:ada@example.com","rel":"consumed","to":"table:core.orders","day":"2027-01-01","count":3}
`

const tokenFileContent = "ada@example.com read,write both\nviewer read reading\nairflow write writing\n"

// serverFixture is a temporary directory with a store, Ada's key and some tokens, and optionally a running server.
type serverFixture struct {
	t                   *testing.T
	dir                 string
	adaKey              ssh.Signer
	log                 *syncBuffer
	sshAddress, baseURL string
	stop                func()
}

// syncBuffer is a buffer that is safe for concurrent use.
type syncBuffer struct {
	mutex  sync.Mutex
	buffer bytes.Buffer
}

func (b *syncBuffer) Write(data []byte) (int, error) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	return b.buffer.Write(data)
}

func (b *syncBuffer) String() string {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	return b.buffer.String()
}

func requireNoError(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// waitForText polls getText until its result contains expected.
func waitForText(t *testing.T, expected string, getText func() string) {
	t.Helper()
	for deadline := time.Now().Add(20 * time.Second); !strings.Contains(getText(), expected); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("timed out waiting for %q in:\n%s", expected, getText())
		}
	}
}

func assertContains(t *testing.T, got string, expectedTexts ...string) {
	t.Helper()
	for _, expected := range expectedTexts {
		if !strings.Contains(got, expected) {
			t.Errorf("%q is not in:\n%s", expected, got)
		}
	}
}

func newServerFixture(t *testing.T) *serverFixture {
	t.Parallel()
	s := &serverFixture{t: t, dir: t.TempDir()}
	s.adaKey = s.generateKey("ada")
	s.writeFile("keys", formatKeyLine(s.adaKey, "ada@example.com laptop"))
	s.writeFile("tokens", tokenFileContent)
	s.runRiffle("import", s.writeFile("company.jsonl", companySnapshot), "--source", "company")
	return s
}

func (s *serverFixture) joinPath(name string) string { return filepath.Join(s.dir, name) }

func (s *serverFixture) writeFile(name, text string) string {
	requireNoError(s.t, os.WriteFile(s.joinPath(name+".new"), []byte(text), 0o600))
	requireNoError(s.t, os.Rename(s.joinPath(name+".new"), s.joinPath(name)))
	return s.joinPath(name)
}

func (s *serverFixture) generateKey(name string) ssh.Signer {
	_, key, err := ed25519.GenerateKey(nil)
	requireNoError(s.t, err)
	block, err := ssh.MarshalPrivateKey(key, "")
	requireNoError(s.t, err)
	s.writeFile(name, string(pem.EncodeToMemory(block)))
	signer, err := ssh.NewSignerFromKey(key)
	requireNoError(s.t, err)
	return signer
}

func formatKeyLine(key ssh.Signer, comment string) string {
	return strings.TrimSpace(string(ssh.MarshalAuthorizedKey(key.PublicKey()))) + " " + comment + "\n"
}

func (s *serverFixture) newShell(out, stderr io.Writer) cli.Shell {
	variables := map[string]string{"RIFFLE_STORE": s.joinPath("store"), "XDG_CONFIG_HOME": s.dir, "USER": "operator"}
	return cli.Shell{In: strings.NewReader(""), Out: out, Err: stderr, Now: time.Now, Getenv: func(name string) string { return variables[name] }}
}

// runRiffle runs a command on the server's machine.
func (s *serverFixture) runRiffle(args ...string) string {
	s.t.Helper()
	var out, stderr strings.Builder
	if status := cli.Run(s.t.Context(), args, s.newShell(&out, &stderr)); status != 0 {
		s.t.Fatalf("riffle %v: exit %d: %s", args, status, &stderr)
	}
	return out.String()
}

func (s *serverFixture) buildServeArgs(extraArgs []string) []string {
	s.log = new(syncBuffer)
	return append([]string{"serve", "--ssh", "0", "--http", "0", "--authorized-keys", s.joinPath("keys"), "--tokens", s.joinPath("tokens"), "--fold-every", "0"}, extraArgs...)
}

func (s *serverFixture) waitForServer() {
	waitForText(s.t, "listening http=", s.log.String)
	match := regexp.MustCompile(`(?s)listening ssh=(\S+).*listening http=(\S+)`).FindStringSubmatch(s.log.String())
	s.sshAddress, s.baseURL = match[1], match[2]
}

func (s *serverFixture) startServer(extraArgs ...string) *serverFixture {
	ctx, cancel := context.WithCancel(context.Background())
	args, exitStatus := s.buildServeArgs(extraArgs), make(chan int)
	go func() { exitStatus <- cli.Run(ctx, args, s.newShell(io.Discard, s.log)) }()
	s.stop = sync.OnceFunc(func() {
		http.DefaultClient.CloseIdleConnections()
		cancel()
		if <-exitStatus != 0 {
			s.t.Errorf("the server did not stop cleanly:\n%s", s.log)
		}
	})
	s.t.Cleanup(s.stop)
	s.waitForServer()
	return s
}

// startServerProcess runs the server as a separate process, which s.stop kills.
func (s *serverFixture) startServerProcess(extraArgs ...string) {
	s.startProcess(exec.Command(os.Args[0], s.buildServeArgs(extraArgs)...))
}

func (s *serverFixture) startProcess(server *exec.Cmd) *os.Process {
	server.Env, server.Stderr = append(os.Environ(), "RIFFLE_TEST_MAIN=1", "RIFFLE_STORE="+s.joinPath("store"), "XDG_CONFIG_HOME="+s.dir), s.log
	requireNoError(s.t, server.Start())
	s.stop = sync.OnceFunc(func() { _, _ = server.Process.Kill(), server.Wait() })
	s.t.Cleanup(s.stop)
	s.waitForServer()
	return server.Process
}

type httpResponse struct {
	*http.Response
	body string
}

func (r httpResponse) String() string { return fmt.Sprint(r.StatusCode, " ", r.body) }

func (s *serverFixture) tryRequest(method, path, token, body string, headers ...string) (httpResponse, error) {
	request, err := http.NewRequest(method, s.baseURL+path, strings.NewReader(body))
	if err != nil {
		return httpResponse{}, err
	}
	if token != "" {
		request.Header.Set("Authorization", "Bearer "+token)
	}
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return httpResponse{}, err
	}
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	return httpResponse{response, string(text)}, err
}

// sendRequest makes a request, and validates its response against the OpenAPI document.
func (s *serverFixture) sendRequest(method, path, token, body string, headers ...string) httpResponse {
	s.t.Helper()
	response, err := s.tryRequest(method, path, token, body, headers...)
	requireNoError(s.t, err)
	validateAgainstOpenAPI(s.t, response)
	return response
}

func (s *serverFixture) getAPI(path string) httpResponse {
	s.t.Helper()
	return s.sendRequest("GET", "/api/v1/"+path, "reading", "")
}

func (s *serverFixture) postAPI(path, body string, headers ...string) httpResponse {
	s.t.Helper()
	return s.sendRequest("POST", "/api/v1/"+path, "both", body, headers...)
}

func skipOnWindows(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows has no file modes")
	}
}
