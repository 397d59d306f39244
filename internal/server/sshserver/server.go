// Package sshserver is the SSH server. It accepts authorized keys, and passes each session to a SessionRunner.
// It provides no shell, subsystems or port forwarding.
package sshserver

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"os"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"charm.land/ssh"
	"charm.land/wish/v2"
	gossh "golang.org/x/crypto/ssh"

	"riffle/internal/server/access"
)

const loginTimeout = 30 * time.Second

// Options configure a Server.
type Options struct {
	AuthorizedKeys *access.AuthorizedKeys
	HostKeyPath    string // path of the private key, which is generated if it is missing
	MaxSessions    int
	RunSession     SessionRunner
	Logger         *slog.Logger
}

// Server is an SSH server.
type Server struct {
	Options
	sshServer *ssh.Server

	ctx    context.Context // canceled when the server stops
	cancel context.CancelCauseFunc

	terminalRequests              sync.Map // ssh.Session to terminalRequest, from prepareSession until handleSession
	activeSessions                sessionRegistry
	connectionCount, sessionCount atomic.Int64
}

// New loads or generates the host key, and returns a server that is not yet listening.
func New(options Options) (_ *Server, err error) {
	s := &Server{Options: options}
	if info, err := os.Stat(options.HostKeyPath); err == nil && runtime.GOOS != "windows" && info.Mode().Perm()&0o077 != 0 {
		return nil, fmt.Errorf("the host key must be private to its owner: chmod 600 %s", options.HostKeyPath)
	}
	s.sshServer, err = wish.NewServer(wish.WithHostKeyPath(options.HostKeyPath), wish.WithPublicKeyAuth(s.isAuthorized), wish.WithVersion("riffle"))
	if err != nil {
		return nil, fmt.Errorf("the host key %s: %w", options.HostKeyPath, err)
	}
	s.sshServer.Handler, s.sshServer.ConnCallback, s.sshServer.SessionRequestCallback = s.handleSession, s.acceptConnection, s.prepareSession
	s.sshServer.ConnectionFailedCallback = func(conn net.Conn, err error) {
		s.Logger.Info("ssh connection rejected", "from", conn.RemoteAddr().String(), "why", err)
	}
	s.ctx, s.cancel = context.WithCancelCause(context.Background())
	return s, nil
}

// Fingerprint returns the SHA-256 fingerprint of the host key, as ssh shows it on a first connection.
func (s *Server) Fingerprint() string {
	return gossh.FingerprintSHA256(s.sshServer.HostSigners[0].PublicKey())
}

// Serve accepts connections until Shutdown.
func (s *Server) Serve(listener net.Listener) error {
	go s.closeRevokedSessions()
	err := s.sshServer.Serve(listener)
	if s.ctx.Err() == nil {
		return err
	}
	return nil
}

// Shutdown cancels the sessions, and waits up to two seconds for them to restore their terminals.
func (s *Server) Shutdown(ctx context.Context) error {
	s.cancel(errors.New("the server is shutting down"))
	ctx, cancel := context.WithTimeout(ctx, 2*time.Second)
	defer cancel()
	if s.sshServer.Shutdown(ctx) != nil { // a client may keep its connection after its last session
		return s.sshServer.Close()
	}
	return nil
}

func (s *Server) isAuthorized(ctx ssh.Context, key ssh.PublicKey) bool {
	_, isAuthorized := s.AuthorizedKeys.LookupAccount(key)
	if !isAuthorized {
		s.Logger.Debug("ssh key not listed", "from", ctx.RemoteAddr().String(), "key", gossh.FingerprintSHA256(key))
	}
	return isAuthorized
}

// acceptConnection limits the number of connections and applies loginTimeout. The limit is higher than MaxSessions,
// because only a session can be sent the reason for its rejection.
func (s *Server) acceptConnection(ctx ssh.Context, conn net.Conn) net.Conn {
	if s.connectionCount.Add(1) > int64(2*s.MaxSessions+16) {
		s.connectionCount.Add(-1)
		fmt.Fprint(conn, "riffle: too many connections; try again later\r\n")
		return nil
	}
	loginTimer := time.AfterFunc(loginTimeout, func() {
		if ctx.Value(ssh.ContextKeyConn) == nil {
			_ = conn.Close() // aborts the handshake
		}
	})
	go func() {
		<-ctx.Done()
		loginTimer.Stop()
		s.connectionCount.Add(-1)
	}()
	return conn
}

// terminalRequest describes a session's pseudo-terminal. It is zero if the client requested none.
type terminalRequest struct {
	name        string // the client's TERM
	windowSizes <-chan ssh.Window
}

// prepareSession rejects subsystems such as sftp, and records the session's terminal. Calling Pty at any later time
// would race with the library's handling of a resize.
func (s *Server) prepareSession(session ssh.Session, requestType string) bool {
	if requestType == "subsystem" {
		return false
	}
	pty, windows, _ := session.Pty()
	s.terminalRequests.Store(session, terminalRequest{pty.Term, windows})
	return true
}
