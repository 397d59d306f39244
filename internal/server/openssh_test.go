//go:build servers && unix

package server_test

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"strings"
	"testing"
)

func TestOpenSSHDrivesTheExplorerInTmux(t *testing.T) {
	s := newServerFixture(t)
	s.generateKey("stranger")
	s.writeFile("keys", formatKeyLine(s.adaKey, "ada@example.com")+formatKeyLine(s.generateKey("bob"), "bob"))
	host, port, _ := net.SplitHostPort(s.startServer().sshAddress)
	hostKey, err := os.ReadFile(s.joinPath("store/serve/host_key.pub"))
	requireNoError(t, err)
	knownHostsPath := s.writeFile("known_hosts", fmt.Sprintf("[%s]:%s %s", host, port, hostKey))
	formatSSHCommand := func(key string) string {
		return fmt.Sprintf("ssh -F /dev/null -o BatchMode=yes -o IdentitiesOnly=yes -o IdentityAgent=none -o UserKnownHostsFile=%s -i %s -p %s -t %s", knownHostsPath, s.joinPath(key), port, host)
	}
	socket := fmt.Sprint("riffle-test-", os.Getpid())
	runTmux := func(args ...string) string {
		out, err := exec.Command("tmux", append([]string{"-u", "-f", "/dev/null", "-L", socket}, args...)...).CombinedOutput()
		if err != nil {
			t.Fatalf("tmux %v: %v: %s", args, err, out)
		}
		return string(out)
	}
	start := func(name, width, command string) func() string {
		runTmux("new-session", "-d", "-s", name, "-x", width, "-y", "24", "sh", "-c", command+`; echo "exit $?"; read -r _`)
		return func() string { return runTmux("capture-pane", "-p", "-t", name) }
	}

	ada := start("ada", "120", "TERM=xterm-256color "+formatSSHCommand("ada")+" -- --theme light")
	defer runTmux("kill-server")
	bob := start("bob", "60", "TERM=vt100 "+formatSSHCommand("bob")+" -- --ascii core.orders")
	unauthorized := start("stranger", "80", formatSSHCommand("stranger"))
	waitForText(t, "Permission denied (publickey)", unauthorized)
	waitForText(t, "One row per order.", bob)
	before := runTmux("capture-pane", "-e", "-p", "-t", "bob")

	waitForText(t, "7 nodes", ada)
	for _, step := range [][2]string{{"T", "Theme:"}, {"/", "riffle"}, {"revenue", "marts.revenue"}, {"Enter", "Overview"}, {"u", "raw.orders"}} {
		runTmux("send-keys", "-t", "ada", step[0])
		waitForText(t, step[1], ada)
	}
	if after := runTmux("capture-pane", "-e", "-p", "-t", "bob"); after != before || strings.Contains(after, "38;5;") {
		t.Errorf("Bob's screen was\n%s\nand is\n%s", before, after)
	}
	runTmux("send-keys", "-t", "ada", "q")
	waitForText(t, "exit 0", ada)
}
