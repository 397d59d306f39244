package querylog

import (
	"runtime/debug"
	"testing"
)

func TestOverlappingImportsRestoreGCPercent(t *testing.T) {
	defer debug.SetGCPercent(debug.SetGCPercent(100))
	first, second := lowerGCPercent(), lowerGCPercent()
	first()
	second()
	if percent := debug.SetGCPercent(100); percent != 100 {
		t.Errorf("GC percent is %d, expected 100", percent)
	}
}
