//go:build unix

package tui

import (
	"os"
	"os/signal"

	"golang.org/x/sys/unix"
)

// canSuspend reports whether a shell could resume the process. There is none in `ssh -t HOST riffle`, where the system
// ignores SIGTSTP and suspendProcess would wait forever.
func canSuspend() bool {
	session, _ := unix.Getsid(0) // cannot fail for the calling process
	group, _ := unix.Getpgid(0)
	return session != group
}

// suspendProcess stops the process group, and returns when the shell continues it.
func suspendProcess() error {
	continued := make(chan os.Signal, 1)
	signal.Notify(continued, unix.SIGCONT)
	defer signal.Stop(continued)
	if err := unix.Kill(0, unix.SIGTSTP); err != nil {
		return err
	}
	<-continued
	return nil
}

// watchResizes returns a channel that receives a value after the terminal is resized, until stop is called.
func watchResizes(func() Size) (_ <-chan os.Signal, stop func()) {
	resizes := make(chan os.Signal, 1)
	signal.Notify(resizes, unix.SIGWINCH)
	return resizes, func() { signal.Stop(resizes) }
}
