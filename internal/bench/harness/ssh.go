//go:build unix

package harness

import (
	"errors"
	"fmt"
	"net"
	"slices"
	"time"

	"golang.org/x/crypto/ssh"
	"golang.org/x/sync/errgroup"
)

// RemoteExplorer is an explorer session over its own SSH connection.
type RemoteExplorer struct {
	*Terminal
	client *ssh.Client
}

// Close closes the connection.
func (e *RemoteExplorer) Close() error { return e.client.Close() }

// DialExplorer opens the explorer at address, which is s.SSHAddress or a proxy for it, and waits until the home screen is complete.
func (s *Server) DialExplorer(address string, width, height int) (*RemoteExplorer, error) {
	client, err := ssh.Dial("tcp", address, &ssh.ClientConfig{
		Auth: []ssh.AuthMethod{ssh.PublicKeys(s.clientKey)},
		HostKeyCallback: func(_ string, _ net.Addr, key ssh.PublicKey) error {
			if fingerprint := ssh.FingerprintSHA256(key); fingerprint != s.HostKey {
				return fmt.Errorf("the host key is %s, expected %s", fingerprint, s.HostKey)
			}
			return nil
		},
	})
	if err != nil {
		return nil, err
	}
	session, err := client.NewSession()
	if err != nil {
		return nil, err
	}
	input, err := session.StdinPipe()
	terminal := newTerminal(input)
	session.Stdout = terminal
	if err := errors.Join(err, session.RequestPty(terminalType, height, width, nil), session.Shell()); err != nil {
		return nil, err
	}
	if err := terminal.WaitForText(homeScreenText); err != nil {
		return nil, err
	}
	terminal.WaitUntilIdle(500 * time.Millisecond)
	return &RemoteExplorer{terminal, client}, nil
}

// DialExplorers opens count sessions at 160×45.
func (s *Server) DialExplorers(count int) ([]*RemoteExplorer, error) {
	explorers := make([]*RemoteExplorer, count)
	var group errgroup.Group
	group.SetLimit(25)
	for i := range explorers {
		group.Go(func() (err error) {
			explorers[i], err = s.DialExplorer(s.SSHAddress, 160, 45)
			return err
		})
	}
	return explorers, group.Wait()
}

// TerminalSizes are the small and the large terminal that the SSH benchmarks use.
var TerminalSizes = []struct{ Width, Height int }{{80, 24}, {200, 50}}

// KeyCost is the mean number of bytes that the server sends for each key of an action.
type KeyCost struct {
	Action    string
	ByteCount int64
}

// MeasureKeyCosts opens a session of the given size, then searches, opens a lineage tree and scrolls it.
func (s *Server) MeasureKeyCosts(width, height int) []KeyCost {
	explorer := Must(s.DialExplorer(s.SSHAddress, width, height))
	defer explorer.Close()
	costs := []KeyCost{{"first screen", explorer.ByteCount()}}
	measureAction := func(action string, keys ...string) {
		before := explorer.ByteCount()
		for _, key := range keys {
			explorer.TimeResponse(key, 300*time.Millisecond) // a key at the end of a list has no response
			explorer.WaitUntilIdle(60 * time.Millisecond)
		}
		costs = append(costs, KeyCost{action, (explorer.ByteCount() - before) / int64(len(keys))})
	}
	measureAction("typing", ListSearchKeys()...)
	measureAction("next result", slices.Repeat([]string{KeyDown}, 30)...)
	measureAction("page down", KeyPageDown, KeyPageDown)
	measureAction("changing screen", KeyCtrlU, "\r", "d", "*")
	measureAction("moving in a tree", slices.Repeat([]string{"j"}, height)...)
	measureAction("scrolling a tree", slices.Repeat([]string{"j"}, 20)...)
	return costs
}
