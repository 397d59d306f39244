package rank_test

import "flag"

// Property tests use a fixed seed unless -rapid.seed is set.
func init() {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
}
