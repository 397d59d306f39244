package sshserver

import (
	"sync"

	"charm.land/ssh"
)

// ackIntervalBytes is the number of bytes written between two acknowledgment requests. At most two intervals are in flight:
// a quarter of a second at 256 kbit/s.
const ackIntervalBytes = 4 << 10

// throttledWriter blocks while the client has not acknowledged earlier output. Network buffers hold megabytes, so on a
// slow link a held key would otherwise keep scrolling long after its release.
type throttledWriter struct {
	mutex             sync.Mutex
	channel           ssh.Session
	bytesSinceRequest int           // written since the last keepalive request
	ackSignal         chan struct{} // closed when the client has replied to that request
}

func newThrottledWriter(channel ssh.Session) *throttledWriter {
	w := &throttledWriter{channel: channel, ackSignal: make(chan struct{})}
	close(w.ackSignal)
	return w
}

func (w *throttledWriter) Write(data []byte) (int, error) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	written, err := w.channel.Write(data)
	w.bytesSinceRequest += written
	if w.bytesSinceRequest >= ackIntervalBytes {
		<-w.ackSignal
		acknowledged := make(chan struct{})
		w.bytesSinceRequest, w.ackSignal = 0, acknowledged
		go func() {
			defer close(acknowledged)
			// A client must reply to a request, even to reject it, and does so after reading all earlier output.
			_, _ = w.channel.SendRequest("keepalive@openssh.com", true, nil)
		}()
	}
	return written, err
}
