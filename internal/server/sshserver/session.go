package sshserver

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"charm.land/ssh"
	"github.com/anmitsu/go-shlex"

	"riffle/tui"
)

// Larger terminal sizes are clamped to these.
const (
	maxWidth  = 1000
	maxHeight = 300
)

// MaxInputBytes is the maximum number of bytes that a command reads from a pipe.
const MaxInputBytes = 16 << 20

// Session is a user's command and its input and output streams.
type Session struct {
	User        string // as named in the authorized keys file
	Args        []string
	In          io.Reader
	Out, Err    io.Writer
	Getenv      func(string) string // the client's variables, limited to those that describe its terminal
	WindowSizes <-chan tui.Size     // nil without a terminal
	// ThrottledOut is Out for an explorer: it blocks while the client has not acknowledged earlier output.
	ThrottledOut io.Writer
}

// SessionRunner serves a session, and returns its exit status.
type SessionRunner func(context.Context, Session) int

var (
	errRevoked      = errors.New("your key is no longer listed")
	errDisconnected = errors.New("the client disconnected")
)

func (s *Server) handleSession(channel ssh.Session) {
	ctx, cancel := context.WithCancelCause(s.ctx)
	defer cancel(nil)
	session := Session{In: &limitedReader{channel, MaxInputBytes}, Out: channel, Err: channel.Stderr(), Getenv: newTerminalGetenv(channel.Environ())}
	stored, _ := s.terminalRequests.LoadAndDelete(channel)
	if pty := stored.(terminalRequest); pty.windowSizes != nil {
		session.Getenv = newTerminalGetenv(append(channel.Environ(), "TERM="+pty.name))
		session.In, session.WindowSizes, session.ThrottledOut = channel, watchWindowSizes(pty.windowSizes, cancel), newThrottledWriter(channel)
		session.Err = channel // on a separate stream, a final message could arrive before the alternate screen is left
	}
	startTime := time.Now()
	status, err := s.runSession(ctx, cancel, channel, &session)
	logger := s.Logger.With("user", session.User, "from", channel.RemoteAddr().String(), "status", status, "took", time.Since(startTime).Round(time.Millisecond))
	if err != nil {
		logger = logger.With("why", err)
		fmt.Fprintf(session.Err, "riffle: %v\n", err)
	}
	logger.Info("ssh session ended")
	_ = channel.Exit(status) // fails only if the client has disconnected
}

func (s *Server) runSession(ctx context.Context, cancel context.CancelCauseFunc, channel ssh.Session, session *Session) (status int, err error) {
	defer s.sessionCount.Add(-1)
	if s.sessionCount.Add(1) > int64(s.MaxSessions) {
		return 1, fmt.Errorf("the server has its limit of %d sessions; try again later", s.MaxSessions)
	}
	var isAuthorized bool
	session.User, isAuthorized = s.AuthorizedKeys.LookupAccount(channel.PublicKey())
	if !isAuthorized {
		return 1, errRevoked
	}
	session.Args, err = shlex.Split(channel.RawCommand(), true)
	if err != nil {
		return 2, errors.New("the command has an unclosed quote; your shell removes one layer of quotes, so a name with a quote or a space needs two")
	}
	s.Logger.Info("ssh session", "user", session.User, "from", channel.RemoteAddr().String(), "command", fmt.Sprintf("%.200s", channel.RawCommand()))
	defer s.activeSessions.add(&activeSession{channel, session.User, cancel})()
	go func() {
		select {
		case <-channel.Context().Done():
			cancel(errDisconnected)
		case <-ctx.Done():
		}
	}()
	return s.RunSession(ctx, *session), context.Cause(ctx)
}

// watchWindowSizes returns a channel that holds only the latest size in windows, so that a resize never blocks the
// session's other requests. It calls cancel when windows is closed.
func watchWindowSizes(windows <-chan ssh.Window, cancel context.CancelCauseFunc) <-chan tui.Size {
	sizes := make(chan tui.Size, 1)
	go func() {
		defer cancel(errDisconnected)
		for window := range windows {
			select {
			case <-sizes:
			default:
			}
			sizes <- tui.Size{Width: min(window.Width, maxWidth), Height: min(window.Height, maxHeight)}
		}
	}()
	return sizes
}

// newTerminalGetenv returns a lookup function for the variables in environment that describe the terminal. The last
// definition wins.
func newTerminalGetenv(environment []string) func(string) string {
	return func(name string) string {
		if !slices.Contains([]string{"TERM", "COLORTERM", "COLORFGBG", "NO_COLOR", "TMUX", "RIFFLE_THEME"}, name) {
			return ""
		}
		for _, variable := range slices.Backward(environment) {
			if value, found := strings.CutPrefix(variable, name+"="); found {
				return value
			}
		}
		return ""
	}
}

// limitedReader returns an error after remainingBytes, where io.LimitReader would silently truncate the input.
type limitedReader struct {
	io.Reader
	remainingBytes int
}

func (r *limitedReader) Read(buffer []byte) (int, error) {
	count, err := r.Reader.Read(buffer)
	r.remainingBytes -= count
	if r.remainingBytes < 0 {
		return 0, fmt.Errorf("the input is over the limit of %d MiB", MaxInputBytes>>20)
	}
	return count, err
}
