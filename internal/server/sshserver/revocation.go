package sshserver

import (
	"context"
	"io"
	"maps"
	"slices"
	"sync"
	"time"

	"charm.land/ssh"
)

// activeSession is a running session and the user that its key belonged to at login.
type activeSession struct {
	channel ssh.Session
	user    string
	cancel  context.CancelCauseFunc
}

type sessionRegistry struct {
	mutex    sync.Mutex
	sessions map[*activeSession]bool
}

func (r *sessionRegistry) add(session *activeSession) (remove func()) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if r.sessions == nil {
		r.sessions = map[*activeSession]bool{}
	}
	r.sessions[session] = true
	return func() {
		r.mutex.Lock()
		defer r.mutex.Unlock()
		delete(r.sessions, session)
	}
}

func (r *sessionRegistry) list() []*activeSession {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	return slices.Collect(maps.Keys(r.sessions))
}

// closeRevokedSessions checks every two seconds for sessions whose key has been removed or reassigned to another user,
// and closes them.
func (s *Server) closeRevokedSessions() {
	ticker := time.NewTicker(2 * time.Second)
	defer ticker.Stop()
	for {
		select {
		case <-s.ctx.Done():
			return
		case <-ticker.C:
		}
		for _, session := range s.activeSessions.list() {
			if user, _ := s.AuthorizedKeys.LookupAccount(session.channel.PublicKey()); user != session.user {
				session.cancel(errRevoked)
				time.AfterFunc(time.Second, func() { closeConnection(session.channel) })
			}
		}
	}
}

// closeConnection closes the connection of channel, which unblocks any pending write.
func closeConnection(channel ssh.Session) {
	if conn, ok := channel.Context().Value(ssh.ContextKeyConn).(io.Closer); ok {
		_ = conn.Close() // it may be closed already
	}
}
