// Package integrity detects corruption in stored data, and converts it into an error.
//
// Stored arrays are verified lazily, inside accessors that return no error, so a checksum mismatch panics with a
// *CorruptionError. RunGuarded recovers that panic at the boundary of an operation.
package integrity

import "runtime/debug"

// CorruptionError reports stored data that does not match its checksum or cannot be read. Section names the array or file.
type CorruptionError struct{ Section string }

func (e *CorruptionError) Error() string { return "the store is damaged in " + e.Section }

// RunGuarded calls run and returns its error. If run reads stored data that is
// corrupt, RunGuarded recovers the panic and returns it as an error instead.
func RunGuarded(run func() error) (err error) {
	// Reading a mapped file faults if the file was truncated or its disk is failing. This makes that a panic, not a fatal error.
	debug.SetPanicOnFault(true)
	defer recoverCorruption(&err)
	return run()
}

// recoverCorruption must be deferred. It stores in *err a *CorruptionError for a corruption panic or a memory fault, and
// re-panics with any other value.
func recoverCorruption(err *error) {
	switch recovered := recover().(type) {
	case nil:
	case *CorruptionError:
		*err = recovered
	case interface{ Addr() uintptr }:
		*err = &CorruptionError{Section: "a file that can no longer be read"}
	default:
		panic(recovered)
	}
}
