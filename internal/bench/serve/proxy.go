//go:build unix

package main

import (
	"net"
	"time"
)

const (
	linkDelay          = 100 * time.Millisecond // each way
	linkBytesPerSecond = 32_000
)

// startSlowProxy listens on loopback and forwards connections to address, simulating a slow link with large buffers.
func startSlowProxy(address string) (net.Listener, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	go func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			upstream, err := net.Dial("tcp", address)
			if err != nil {
				_ = client.Close()
				continue
			}
			go forwardThrottled(client, upstream)
			go forwardThrottled(upstream, client)
		}
	}()
	return listener, nil
}

func forwardThrottled(from, to net.Conn) {
	type packet struct {
		data []byte
		due  time.Time
	}
	packets := make(chan packet, 4096)
	go func() {
		defer to.Close()
		for next := range packets {
			time.Sleep(time.Until(next.due))
			_, _ = to.Write(next.data) // the other direction notices a failure
		}
	}()
	defer close(packets)
	for linkFreeAt := time.Now(); ; {
		data := make([]byte, 1400)
		size, err := from.Read(data)
		if err != nil {
			return
		}
		if now := time.Now(); linkFreeAt.Before(now) {
			linkFreeAt = now
		}
		linkFreeAt = linkFreeAt.Add(time.Duration(size) * time.Second / linkBytesPerSecond)
		packets <- packet{data[:size], linkFreeAt.Add(linkDelay)}
	}
}
