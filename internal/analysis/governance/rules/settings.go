package rules

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
)

// Settings is the [check] section of the configuration file. The zero value selects the defaults.
type Settings struct {
	FailOn            Severity            `toml:"fail_on"`
	BaselinePath      string              `toml:"baseline"`
	SeverityOverrides map[string]Severity `toml:"severity"` // by rule or group
	Exceptions        []Exception         `toml:"except"`

	HeavyUsePeopleCount Threshold `toml:"heavy_people"`
	HeavyUseViewCount   Threshold `toml:"heavy_views"`
	MinFileMB           Threshold `toml:"min_file_mb"`
	MaxFileMB           Threshold `toml:"max_file_mb"`
	MaxPartitionSkew    Threshold `toml:"partition_skew"`
	ColumnarThresholdGB Threshold `toml:"columnar_gb"`
	ViewReaderThreshold Threshold `toml:"view_readers"`
	PersonalTags        []string  `toml:"personal_tags"`
	ClearedTags         []string  `toml:"cleared_tags"`
}

// Threshold is a positive limit of a rule. Zero selects the default.
type Threshold float64

// UnmarshalTOML rejects values that are not positive. An explicit zero would silently select the default.
func (t *Threshold) UnmarshalTOML(value any) error {
	switch number := value.(type) {
	case int64:
		*t = Threshold(number)
	case float64:
		*t = Threshold(number)
	}
	if *t > 0 {
		return nil
	}
	return fmt.Errorf("a threshold must be a number above zero, not %#v", value)
}

// Exception exempts some nodes from a rule, or a group of rules.
type Exception struct {
	Rule         string   `toml:"rule"`
	NodePatterns []string `toml:"nodes"` // glob patterns of names or IDs, optionally with #column
	Reason       string   `toml:"reason"`
}

func (s Settings) withDefaults() Settings {
	s.FailOn = cmp.Or(s.FailOn, SeverityInfo)
	s.HeavyUsePeopleCount, s.HeavyUseViewCount = cmp.Or(s.HeavyUsePeopleCount, 10), cmp.Or(s.HeavyUseViewCount, 500)
	s.MinFileMB, s.MaxFileMB = cmp.Or(s.MinFileMB, 50), cmp.Or(s.MaxFileMB, 500)
	s.MaxPartitionSkew, s.ColumnarThresholdGB, s.ViewReaderThreshold = cmp.Or(s.MaxPartitionSkew, 10), cmp.Or(s.ColumnarThresholdGB, 1), cmp.Or(s.ViewReaderThreshold, 5)
	if s.PersonalTags == nil {
		s.PersonalTags = []string{"pii", "pii:*", "pii.*", "pii=*", "contains?pii", "phi", "personal", "personal?data"}
	}
	if s.ClearedTags == nil {
		s.ClearedTags = []string{"anonymised", "anonymized", "not?pii", "non?pii", "pii?false", "pii?none", "pii?no"}
	}
	return s
}

// Validate rejects unknown rule names, exceptions without nodes, and a min_file_mb above max_file_mb.
func (s Settings) Validate() error {
	for _, name := range slices.Sorted(maps.Keys(s.SeverityOverrides)) {
		if err := ValidateName(name); err != nil {
			return fmt.Errorf("severity: %w", err)
		}
	}
	for i, exception := range s.Exceptions {
		if err := ValidateName(exception.Rule); err != nil {
			return fmt.Errorf("exception %d: %w", i+1, err)
		} else if len(exception.NodePatterns) == 0 {
			return fmt.Errorf("exception %d: nodes must not be empty; to disable a rule, set its severity to off", i+1)
		}
	}
	s = s.withDefaults()
	if s.MinFileMB > s.MaxFileMB {
		return fmt.Errorf("min_file_mb (%v) must not exceed max_file_mb (%v)", s.MinFileMB, s.MaxFileMB)
	}
	return nil
}
