package governance

import (
	"cmp"
	"fmt"
)

// StaleSettings is the [stale] section of the configuration file. The zero value selects the defaults.
type StaleSettings struct {
	Days       int      `toml:"days"`
	PricePerTB *float64 `toml:"price_per_tb"` // monthly price of storing 10^12 bytes
	Currency   string   `toml:"currency"`
}

// Validate rejects a Days or PricePerTB that is out of range.
func (s StaleSettings) Validate() error {
	switch {
	case s.Days < 0 || s.Days > MaxStaleDays:
		return fmt.Errorf("days must be from 1 to %d, got %d", MaxStaleDays, s.Days)
	case s.PricePerTB != nil && !(*s.PricePerTB >= 0 && *s.PricePerTB <= 1e12):
		return fmt.Errorf("price_per_tb must be a number from 0 to 1e12, got %v", *s.PricePerTB)
	}
	return nil
}

// ThresholdDays returns Days or its default: how long a node must be unread to be stale.
func (s StaleSettings) ThresholdDays() int { return cmp.Or(s.Days, defaultStaleDays) }

// ComputeMonthlyCost returns the price of storing bytes for a month.
func (s StaleSettings) ComputeMonthlyCost(bytes float64) float64 {
	if s.PricePerTB == nil {
		return bytes * defaultPricePerTB / 1e12
	}
	return bytes * *s.PricePerTB / 1e12
}

const (
	defaultStaleDays  = 90
	defaultPricePerTB = 23
)

// MaxStaleDays is the upper limit of StaleSettings.Days.
const MaxStaleDays = 36500
