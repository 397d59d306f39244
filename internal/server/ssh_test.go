package server_test

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"testing"

	vt "charm.land/cvt"
	"golang.org/x/crypto/ssh"
)

func (s *serverFixture) dial(key ssh.Signer) (*ssh.Client, error) {
	text, err := os.ReadFile(s.joinPath("store/serve/host_key"))
	requireNoError(s.t, err)
	host, err := ssh.ParsePrivateKey(text)
	requireNoError(s.t, err)
	return ssh.Dial("tcp", s.sshAddress, &ssh.ClientConfig{User: "root", Auth: []ssh.AuthMethod{ssh.PublicKeys(key)}, HostKeyCallback: ssh.FixedHostKey(host.PublicKey())})
}

func (s *serverFixture) openSession(key ssh.Signer) (*ssh.Client, *ssh.Session) {
	s.t.Helper()
	client, err := s.dial(key)
	requireNoError(s.t, err)
	s.t.Cleanup(func() { _ = client.Close() })
	session, err := client.NewSession()
	requireNoError(s.t, err)
	return client, session
}

// runOverSSH returns what a command prints, and its status if that is not zero.
func (s *serverFixture) runOverSSH(key ssh.Signer, commandLine string, input ...string) string {
	s.t.Helper()
	client, session := s.openSession(key)
	defer client.Close()
	session.Stdin = strings.NewReader(strings.Join(input, "\n"))
	out, err := session.CombinedOutput(commandLine)
	if exit, ok := errors.AsType[*ssh.ExitError](err); ok {
		return fmt.Sprint(string(out), "exit ", exit.ExitStatus())
	}
	requireNoError(s.t, err)
	return string(out)
}

// explorerClient is an SSH session that runs the explorer in a terminal emulator.
type explorerClient struct {
	*ssh.Session
	t              *testing.T
	stdin          io.Writer
	receivedOutput *syncBuffer
	terminal       *vt.Emulator
	processedBytes int // the number of received bytes that the emulator has processed
}

func (s *serverFixture) startExplorer(key ssh.Signer, terminalName, commandLine string) *explorerClient {
	s.t.Helper()
	_, session := s.openSession(key)
	client := &explorerClient{Session: session, t: s.t, receivedOutput: new(syncBuffer), terminal: vt.NewEmulator(120, 24)}
	var err error
	session.Stdout, session.Stderr = client.receivedOutput, client.receivedOutput
	client.stdin, err = session.StdinPipe()
	requireNoError(s.t, errors.Join(err, session.RequestPty(terminalName, 24, 80, nil), session.Start(commandLine)))
	return client
}

func (c *explorerClient) readScreen() string {
	newOutput := c.receivedOutput.String()[c.processedBytes:]
	c.processedBytes += len(newOutput)
	_, _ = c.terminal.WriteString(strings.ReplaceAll(newOutput, "\x1b]11;?\a", "")) // the emulator would block on its reply to this query
	return c.terminal.String()
}

func (c *explorerClient) waitForScreen(text string) *explorerClient {
	c.t.Helper()
	waitForText(c.t, text, c.readScreen)
	return c
}

func (c *explorerClient) sendKeys(keys string) *explorerClient {
	_, err := io.WriteString(c.stdin, keys)
	requireNoError(c.t, err)
	return c
}

func TestCommandsOverSSH(t *testing.T) {
	s := newServerFixture(t).startServer()
	if got, expected := s.runOverSSH(s.adaKey, "impact core.orders --json"), s.runRiffle("impact", "core.orders", "--json"); got != expected {
		t.Errorf("got %s, expected %s", got, expected)
	}
	assertContains(t, s.runOverSSH(s.adaKey, "impact", "marts.revenue"), "chart:takings")
	assertContains(t, s.runOverSSH(s.adaKey, "show 'file:s3://lake/a b'"), "1 directly downstream")
	assertContains(t, s.runOverSSH(s.adaKey, "show 'a"), "unclosed quote", "exit 2")
	assertContains(t, s.runOverSSH(s.adaKey, "show orders"), "fits 2 nodes", "exit 2")
	assertContains(t, s.runOverSSH(s.adaKey, "import "+s.joinPath("company.jsonl")), "not available over SSH", "exit 2")
	assertContains(t, s.runOverSSH(s.adaKey, "core.orders"), "ssh -t", "exit 2")
	assertContains(t, s.runOverSSH(s.adaKey, "home --json"), "ada@example.com")
}

func TestForwardingAndSubsystemsAreRejected(t *testing.T) {
	s := newServerFixture(t).startServer()
	client, session := s.openSession(s.adaKey)
	_, localForwardErr := client.Dial("tcp", strings.TrimPrefix(s.baseURL, "http://"))
	_, remoteForwardErr := client.Listen("tcp", "127.0.0.1:0")
	if subsystemErr := session.RequestSubsystem("sftp"); localForwardErr == nil || remoteForwardErr == nil || subsystemErr == nil {
		t.Errorf("got %v, %v, %v", localForwardErr, remoteForwardErr, subsystemErr)
	}
}

func TestUnlistedAndRevokedKeysAreRejected(t *testing.T) {
	s := newServerFixture(t).startServer()
	bob := s.generateKey("bob")
	assertRejected := func(key ssh.Signer) {
		t.Helper()
		if client, err := s.dial(key); err == nil {
			t.Error("an unauthorized key was accepted", client.Close())
		}
	}
	assertRejected(bob)
	s.writeFile("keys", `from="192.0.2.1" `+formatKeyLine(bob, "bob")+"nonsense\n"+formatKeyLine(s.adaKey, "ada"))
	assertRejected(bob)
	assertContains(t, s.log.String(), "cannot enforce", "keys:2")

	ada := s.startExplorer(s.adaKey, "xterm", "").waitForScreen("riffle")
	s.writeFile("keys", "restrict "+formatKeyLine(bob, "bob"))
	assertRejected(s.adaKey)
	assertContains(t, s.runOverSSH(bob, "top"), "core.orders")
	ada.waitForScreen("your key is no longer listed")
}

func TestHostKeyIsGeneratedOnceAndPrivate(t *testing.T) {
	skipOnWindows(t)
	s := newServerFixture(t).startServer()
	first := s.readStoreFiles("serve")
	s.stop()
	info, err := os.Stat(s.startServer().joinPath("store/serve/host_key"))
	requireNoError(t, err)
	if info.Mode().Perm() != 0o600 || s.readStoreFiles("serve") != first {
		t.Errorf("the mode is %v, or the key changed", info.Mode())
	}
}

func TestSSHExplorerUsesClientTERMForColors(t *testing.T) {
	s := newServerFixture(t).startServer()
	for terminalName, expectsColor := range map[string]bool{"xterm-256color": true, "vt100": false} {
		output := s.startExplorer(s.adaKey, terminalName, "core.orders").waitForScreen("One row per order.").receivedOutput.String()
		if hasColor := strings.Contains(output, "38;5;"); hasColor != expectsColor {
			t.Errorf("TERM=%s: the output has 256 colors: %t, expected %t", terminalName, hasColor, expectsColor)
		}
	}
}

func TestSSHSessionsUseTheServersGlobalFlags(t *testing.T) {
	s := newServerFixture(t)
	otherStore := s.joinPath("other-store")
	s.runRiffle("import", s.joinPath("company.jsonl"), "--store", otherStore, "--source", "company")
	s.runRiffle("import", s.writeFile("next.jsonl", companySnapshot+`{"type":"node","id":"table:core.added"}`+"\n"), "--store", otherStore, "--source", "company")
	s.startServer("--store", otherStore, "--host-key", s.joinPath("store/serve/host_key"))
	assertContains(t, s.runOverSSH(s.adaKey, "diff"), "From generation 1", "core.added")
	s.stop()

	// A server of the demo must not reveal the history of the default store.
	s.startServer("--demo", "--host-key", s.joinPath("store/serve/host_key"))
	assertContains(t, s.runOverSSH(s.adaKey, "history"), "only a store has a history", "exit 2")
}

func TestExplorersAreIsolatedAndReloadTheStore(t *testing.T) {
	s := newServerFixture(t)
	bob := s.generateKey("bob")
	s.writeFile("keys", formatKeyLine(s.adaKey, "ada@example.com")+formatKeyLine(bob, "bob"))
	s.startServer()
	colorClient := s.startExplorer(s.adaKey, "xterm-256color", "core.orders").waitForScreen("One row per order.")
	monochromeClient := s.startExplorer(bob, "vt100", "--ascii core.orders").waitForScreen("One row per order.")

	colorClient.sendKeys("y").waitForScreen("clipboard")
	assertContains(t, colorClient.receivedOutput.String(), "\x1b]52;c;", "38;5;")
	s.runRiffle("describe", "core.orders", "Said again.")
	colorClient.waitForScreen("Said again.")
	monochromeClient.waitForScreen("Said again.").sendKeys("F")
	waitForText(t, `"author":"user:bob","action":"favorite"`, s.readNoteLogs)
	if text := monochromeClient.receivedOutput.String(); strings.Contains(text, "]52;") || strings.Contains(text, "38;5;") || strings.ContainsAny(text, "─│") {
		t.Errorf("another session's settings appear in %q", text)
	}

	monochromeClient.sendKeys("d").waitForScreen("marts.revenue")
	s.postAPI("lineage", formatEvent("fresh"))
	monochromeClient.waitForScreen("make_fresh")
	requireNoError(t, monochromeClient.WindowChange(5, 30))
	monochromeClient.waitForScreen("Too small").sendKeys("q")
	requireNoError(t, monochromeClient.Wait())

	s.stop()
	colorClient.waitForScreen("the server is shutting down")
}
