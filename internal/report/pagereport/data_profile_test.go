package pagereport

import "testing"

func TestFormatPercentageNeverRoundsToZeroOrHundred(t *testing.T) {
	for count, expected := range map[int64]string{0: "0%", 1: "<1%", 500: "50%", 999: ">99%", 1000: "100%"} {
		if got := formatPercentage(count, 1000); got != expected {
			t.Errorf("%d of 1000: got %q, expected %q", count, got, expected)
		}
	}
}
