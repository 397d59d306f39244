package tui

import (
	"fmt"
	"runtime/debug"

	"riffle/model/integrity"
)

// panicError holds a recovered panic and its stack until the terminal has been restored and can show them.
type panicError struct {
	value any
	stack []byte
}

func (e *panicError) Error() string { return fmt.Sprintf("%v\n\n%s", e.value, e.stack) }

// runGuarded runs work. It returns store corruption as its error, and any other panic as a *panicError.
func runGuarded(work func()) (err error) {
	defer func() {
		if panicValue := recover(); panicValue != nil {
			err = &panicError{panicValue, debug.Stack()}
		}
	}()
	return integrity.RunGuarded(func() error {
		work()
		return nil
	})
}
