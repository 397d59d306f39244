package connection

import "testing"

func TestJobMarkerPreservesComment(t *testing.T) {
	for _, expected := range []string{"", "Revenue.", " Revenue.\nBy day.\n"} {
		if got, job := CutJobMarker(SetJobMarker(SetJobMarker(expected, "first"), "second")); got != expected || job != "second" {
			t.Errorf("%q became %q, by %q", expected, got, job)
		}
	}
	if got, job := CutJobMarker(SetJobMarker("Revenue.", "daily") + "\nAsk finance."); got != "Revenue.\nAsk finance." || job != "daily" {
		t.Errorf("got %q, by %q", got, job)
	}
}
