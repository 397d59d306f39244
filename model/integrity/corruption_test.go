package integrity

import "testing"

func TestRunGuardedPropagatesOtherPanics(t *testing.T) {
	defer func() {
		if got := recover(); got != "other" {
			t.Errorf("recovered %v", got)
		}
	}()
	t.Error("caught as", RunGuarded(func() error { panic("other") }))
}
