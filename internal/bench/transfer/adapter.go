//go:build servers && unix

package main

import (
	"context"
	"log"
	"slices"
	"testing"
)

// testingAdapter implements the methods of testing.TB that package testserver calls.
type testingAdapter struct {
	testing.TB
	ctx      context.Context
	cleanups []func()
}

func (adapter *testingAdapter) Helper()                           {}
func (adapter *testingAdapter) Context() context.Context          { return adapter.ctx }
func (adapter *testingAdapter) Cleanup(f func())                  { adapter.cleanups = append(adapter.cleanups, f) }
func (adapter *testingAdapter) Fatal(args ...any)                 { log.Panic(args...) }
func (adapter *testingAdapter) Fatalf(format string, args ...any) { log.Panicf(format, args...) }

func (adapter *testingAdapter) runCleanups() {
	for _, f := range slices.Backward(adapter.cleanups) {
		f()
	}
}
