//go:build unix

package harness

import (
	"bufio"
	"context"
	"crypto/ed25519"
	"crypto/rand"
	"encoding/json"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"golang.org/x/crypto/ssh"
)

// Server is a `riffle serve` process that listens for SSH and HTTP on free loopback ports.
type Server struct {
	PID
	SSHAddress string `json:"ssh"`
	URL        string `json:"http"`
	HostKey    string `json:"host_key"` // the SHA-256 fingerprint
	Token      string `json:"-"`

	cmd       *exec.Cmd
	clientKey ssh.Signer
}

// NewStoreCommand returns a command that runs binary on the store in storeDir, without the user's configuration.
func NewStoreCommand(ctx context.Context, binary, storeDir string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, binary, args...)
	cmd.Env = append(os.Environ(), "RIFFLE_STORE="+storeDir, "XDG_CONFIG_HOME="+storeDir, "RIFFLE_CONFIG=")
	return cmd
}

// StartServer serves the store in storeDir until Stop is called or ctx is done. It writes authorized_keys into the parent of storeDir.
func StartServer(ctx context.Context, binary, storeDir string) *Server {
	_, privateKey, err := ed25519.GenerateKey(nil)
	PanicOnError(err)
	s := &Server{Token: rand.Text(), clientKey: Must(ssh.NewSignerFromKey(privateKey))}
	keysPath := filepath.Join(filepath.Dir(storeDir), "authorized_keys")
	PanicOnError(os.WriteFile(keysPath, ssh.MarshalAuthorizedKey(s.clientKey.PublicKey()), 0o600))

	s.cmd = NewStoreCommand(ctx, binary, storeDir, "serve", "--json", "--ssh", "127.0.0.1:0", "--http", "127.0.0.1:0", "--authorized-keys", keysPath)
	s.cmd.Env = append(s.cmd.Env, "RIFFLE_TOKEN="+s.Token)
	logLines := bufio.NewScanner(Must(s.cmd.StderrPipe()))
	PanicOnError(s.cmd.Start())
	s.PID = PID(s.cmd.Process.Pid)
	for lastLine := ""; s.URL == "" || s.SSHAddress == ""; lastLine = logLines.Text() {
		if !logLines.Scan() {
			log.Panicf("the server did not start: %v: %s", s.cmd.Wait(), lastLine)
		}
		_ = json.Unmarshal(logLines.Bytes(), s) // only the "listening" lines hold addresses
	}
	go func() {
		for logLines.Scan() {
			if !strings.Contains(logLines.Text(), `"level":"INFO"`) {
				log.Print("server: ", logLines.Text())
			}
		}
	}()
	return s
}

// Stop interrupts the server and waits for it to exit.
func (s *Server) Stop() {
	_ = s.cmd.Process.Signal(os.Interrupt) // it may have exited already
	if err := s.cmd.Wait(); err != nil {
		log.Print("the server exited with ", err)
	}
}
