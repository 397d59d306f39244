package governancereport

import (
	"cmp"
	"math"
	"strconv"

	"riffle/internal/analysis/governance"
	"riffle/internal/textformat"
)

// FormatSizeAndCost formats a size with its monthly storage cost, or returns "" if byteCount is zero.
func FormatSizeAndCost(settings governance.StaleSettings, byteCount float64) string {
	if byteCount == 0 {
		return ""
	}
	return textformat.FormatBytes(byteCount) + ", " + FormatMoney(settings, settings.ComputeMonthlyCost(byteCount)) + " a month"
}

// FormatMoney formats amount in the currency of settings: "$1,204", "$3.20", "<$0.01".
func FormatMoney(settings governance.StaleSettings, amount float64) string {
	currency := cmp.Or(settings.Currency, "$")
	switch {
	case amount >= 10 || amount == 0:
		return currency + textformat.FormatCount(int64(math.Round(amount)))
	case amount < 0.01:
		return "<" + currency + "0.01"
	}
	return currency + strconv.FormatFloat(amount, 'f', 2, 64)
}
