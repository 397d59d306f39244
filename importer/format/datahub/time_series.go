package datahub

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/valyala/fastjson"

	"riffle/importer"
	"riffle/model"
)

// usageBucket is the usage of a resource in one period, or its running total if period is empty.
type usageBucket struct {
	startTime time.Time
	period    string
	body      string
}

// readTimeSeries reads an entity's usage, its newest profile and its last write.
func (r entityReader) readTimeSeries(series []*aspectChange, parser *fastjson.Parser) {
	var buckets []usageBucket
	var newestProfileMillis int64
	for _, c := range series {
		v, _ := parser.Parse(c.body) // cannot fail: it was parsed when it was read
		eventMillis, scope := getNumber(v, "timestampMillis"), getText(v, "partitionSpec", "type")
		switch {
		case c.aspect == "operation":
			if written := convertMillis(cmp.Or(getNumber(v, "lastUpdatedTimestamp"), eventMillis)); written.After(r.node.UpdatedAt) {
				r.node.UpdatedAt = written
			}
		case c.aspect == "datasetprofile":
			// A sampled profile still counts the entire table; a partition's does not.
			if eventMillis >= newestProfileMillis && scope != "PARTITION" {
				newestProfileMillis = eventMillis
				r.setCount(model.PropRows, v.Get("rowCount"))
				r.setCount(model.PropBytes, v.Get("sizeInBytes"))
			}
		case strings.HasSuffix(c.aspect, "usagestatistics"):
			period := getText(v, "eventGranularity", "unit")
			if c.aspect == "datasetusagestatistics" { // never a running total
				period = cmp.Or(period, "DAY")
			}
			buckets = append(buckets, usageBucket{convertMillis(eventMillis), period, c.body})
		}
	}
	for _, b := range deduplicateBuckets(buckets) {
		v, _ := parser.Parse(b.body)
		if b.period == "" {
			r.addUsage(v, model.UndatedDay)
		} else if !b.startTime.IsZero() {
			r.addUsage(v, model.DayOf(b.startTime))
		}
	}
}

func (r entityReader) setCount(key string, v *fastjson.Value) {
	if count, declared := importer.ParseCount(v); declared {
		r.node.Props.SetInt(key, count)
	}
}

// deduplicateBuckets keeps the newest running total, and the last record for each period. Periods of different lengths would
// count the same usage twice, so days take precedence.
func deduplicateBuckets(buckets []usageBucket) []usageBucket {
	slices.Reverse(buckets)
	slices.SortStableFunc(buckets, func(a, b usageBucket) int {
		return cmp.Or(cmp.Compare(a.period, b.period), b.startTime.Compare(a.startTime))
	})
	buckets = slices.CompactFunc(buckets, func(a, b usageBucket) bool {
		return a.period == b.period && (a.period == "" || a.startTime.Equal(b.startTime))
	})
	periodByDay, hasShortPeriod := map[model.Day]string{}, false
	return slices.DeleteFunc(buckets, func(b usageBucket) bool {
		if b.period == "" {
			return false
		}
		day := model.DayOf(b.startTime)
		periodByDay[day] = cmp.Or(periodByDay[day], b.period) // DAY sorts first
		isLong := b.period == "WEEK" || b.period == "MONTH" || b.period == "QUARTER" || b.period == "YEAR"
		hasShortPeriod = hasShortPeriod || !isLong
		return periodByDay[day] != b.period || isLong && hasShortPeriod
	})
}

// resolveUser returns the user of a usage count, or nil for DataHub's unknown user without an email address.
func (s *exportState) resolveUser(usage *fastjson.Value) *model.Node {
	userURN, email := urn(getText(usage, "user")), strings.ToLower(getText(usage, "userEmail"))
	if !strings.Contains(email, "@") {
		email = ""
	}
	if userURN.decodeName() == "unknown" {
		userURN = urn(urnPrefix + "corpuser:" + email)
	}
	user := s.ensureNode(userURN)
	if user != nil && user.Props.Text(model.PropEmail) == "" {
		user.Props.SetText(model.PropEmail, email)
	}
	return user
}

func (r entityReader) addUsage(v *fastjson.Value, day model.Day) {
	count := func(v *fastjson.Value, keys ...string) (maximum uint64) {
		for _, key := range keys {
			maximum = max(maximum, min(uint64(getNumber(v, key)), model.MaxUsageCount))
		}
		return maximum
	}
	total, attributed := count(v, "totalSqlQueries", "viewsCount", "executionsCount"), uint64(0)
	for _, usage := range v.GetArray("userCounts") {
		if user := r.resolveUser(usage); user != nil {
			n := count(usage, "count", "usageCount", "viewsCount", "executionsCount")
			r.builder.AddUsage(model.Usage{User: user.ID, Resource: r.node.ID, Day: day, Count: n})
			attributed += n
		}
	}
	if total > attributed || attributed == 0 {
		r.builder.AddUsage(model.Usage{Resource: r.node.ID, Day: day, Count: total - attributed})
	}
	for _, field := range v.GetArray("fieldCounts") {
		if column := parseColumnName(getText(field, "fieldPath")); column != "" {
			r.builder.AddUsage(model.Usage{Resource: r.node.ID, Column: column, Day: day, Count: count(field, "count")})
		}
	}
}
