//go:build !linux

package store

func preallocateFile(string, int64) error { return nil }

func prefaultPages(string, int64) {}
