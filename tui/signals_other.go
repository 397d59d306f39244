//go:build !unix

package tui

import (
	"errors"
	"os"
	"time"
)

func canSuspend() bool { return false }

func suspendProcess() error { return errors.ErrUnsupported }

// watchResizes returns a channel that receives a value after the terminal is resized, until stop is called.
// It polls readSize, because this platform has no signal for a resize.
func watchResizes(readSize func() Size) (_ <-chan os.Signal, stop func()) {
	resizes, stopped, lastSize := make(chan os.Signal), make(chan struct{}), readSize()
	go func() {
		for ticks := time.Tick(250 * time.Millisecond); ; {
			var changed chan os.Signal // nil while the size is lastSize
			size := readSize()
			if size != lastSize {
				changed = resizes
			}
			select {
			case <-stopped:
				return
			case changed <- nil:
				lastSize = size
			case <-ticks:
			}
		}
	}()
	return resizes, func() { close(stopped) }
}
