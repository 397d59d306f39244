package catalog

import (
	"errors"
	"fmt"
)

// RequestError reports an invalid request, as opposed to an internal failure.
type RequestError struct{ Message string }

func (e *RequestError) Error() string { return e.Message }

// RequestErrorf returns a *RequestError with a formatted message.
func RequestErrorf(format string, args ...any) error {
	return &RequestError{fmt.Sprintf(format, args...)}
}

// RefError reports that the text Ref matches no node, or more than one.
type RefError struct {
	Ref         string    `json:"ref"`
	IsAmbiguous bool      `json:"ambiguous"`
	MatchCount  int       `json:"total"`
	Candidates  []Summary `json:"candidates"` // the best-ranked matches, or else suggestions

	IsIDLookup bool `json:"-"` // names were not searched, because the back end has no name index
}

func (e *RefError) Error() string {
	if e.IsAmbiguous {
		return fmt.Sprintf("%q fits %d nodes", e.Ref, e.MatchCount)
	} else if e.IsIDLookup {
		return fmt.Sprintf("the lake has no node %q; it is looked up by exact id", e.Ref)
	}
	return fmt.Sprintf("nothing is called %q", e.Ref)
}

// UnsupportedError reports that a back end lacks a capability that Feature needs.
type UnsupportedError struct{ Feature string }

func (e *UnsupportedError) Error() string {
	return e.Feature + " is not available on a lake, which is read-only and read a part at a time; " +
		"take a slice with `riffle --lake URL export ID --depth 2 -o slice.jsonl`, and import that or query it with --from"
}

// Unwrap makes the error a *RequestError too.
func (e *UnsupportedError) Unwrap() error { return &RequestError{Message: e.Error()} }

// ErrLake is in the chain of every failure to read a lake.
var ErrLake = errors.New("the lake could not be read")
