package main

import (
	"crypto/sha256"
	"fmt"
	"testing"
)

// Published figures name only a scale and a seed, so the output for them must never change.
func TestOutputIsStable(t *testing.T) {
	for seed, expected := range map[uint64]string{
		1: "eb7b8ff6578e8218469c1c30e9ecf7e8a4247d4e2d30fc1210a314196ec2bd7b",
		2: "62b72221df69637417d0fd684c54dd642c023e093380e24d108188119a5c8362",
	} {
		hash := sha256.New()
		if err := writeCompany(hash, 0.004, seed); err != nil {
			t.Fatal(err)
		}
		if got := fmt.Sprintf("%x", hash.Sum(nil)); got != expected {
			t.Errorf("the SHA-256 for seed %d is %s, expected %s", seed, got, expected)
		}
	}
}
