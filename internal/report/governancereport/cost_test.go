package governancereport

import (
	"testing"

	"riffle/internal/analysis/governance"
)

func TestFormatMoney(t *testing.T) {
	for _, testCase := range []struct {
		currency string
		amount   float64
		expected string
	}{{"", 0, "$0"}, {"", 0.004, "<$0.01"}, {"", 3.2, "$3.20"}, {"", 1203.6, "$1,204"}, {"€", 10, "€10"}} {
		if got := FormatMoney(governance.StaleSettings{Currency: testCase.currency}, testCase.amount); got != testCase.expected {
			t.Errorf("%v: got %q, expected %q", testCase.amount, got, testCase.expected)
		}
	}
}
