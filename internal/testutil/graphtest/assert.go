package graphtest

import "testing"

// AssertEqual stops the test unless got equals expected.
func AssertEqual[T comparable](t testing.TB, got, expected T) {
	t.Helper()
	if got != expected {
		t.Fatalf("got      %v\nexpected %v", got, expected)
	}
}
