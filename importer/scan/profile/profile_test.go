package profile_test

import (
	"database/sql"
	"fmt"
	"math"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"
	"time"

	"riffle/importer/scan/profile"
	"riffle/model"
)

func computeDistribution(dataType string, values ...string) model.ColumnDistribution {
	c := profile.New(model.Column{Type: dataType})
	for _, value := range values {
		c.AddValue(sql.NullString{String: value, Valid: value != "NULL"})
	}
	return c.BuildDistribution(model.SampleAllRows)
}

func TestBuildDistribution(t *testing.T) {
	for _, c := range []struct{ dataType, values, expected string }{
		{"int", "10 9 9 NULL", "1 2 9 10 [{9 2} {10 1}]"},
		{"varchar", "10 9 10", "0 2   [{10 2} {9 1}]"},
		{"", "1 2 x", "0 3   [{1 1} {2 1} {x 1}]"},
		{"text", "a b c d e f g h i j k k", "0 11   [{k 2}]"},
		{"float", "NaN 1 Infinity", "0 3 1 1 [{NaN 1} {1 1} {Infinity 1}]"},
		{"int", "-5 -4 -3 -2 -1 0 1 2 3 4 40", "0 11 -5 40 [{-5 to -1 5} {0 to 4 5} {5 to 9 0} {10 to 14 0} {15 to 19 0} {20 to 24 0} {25 to 29 0} {30 to 34 0} {35 to 39 0} {40 to 44 1}]"},
		{"text", "https://ann:s3cret@host/ \xff", "0 2   [{(1 bytes) 1} {https://host/ 1}]"},
	} {
		d := computeDistribution(c.dataType, strings.Fields(c.values)...)
		if got := fmt.Sprintln(d.NullCount, d.DistinctCount, d.Min, d.Max, d.Histogram); got != c.expected+"\n" {
			t.Errorf("%s: got %s", c.values, got)
		}
	}
}

func TestBucketCountsMatchLabels(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 1000 {
		exponent, offset, valueRange := random.IntN(16)-10, random.IntN(2000)-1000, 50+random.IntN(1<<random.IntN(20))
		var values []string
		var numbers []float64
		isInteger := true
		for range 60 {
			text := fmt.Sprintf("%de%d", offset+random.IntN(valueRange), exponent)
			number, _ := strconv.ParseFloat(text, 64)
			values, numbers, isInteger = append(values, text), append(numbers, number), isInteger && number == math.Trunc(number)
		}
		bars, total := computeDistribution("numeric", values...).Histogram, int64(0)
		for _, bar := range bars {
			var start, end float64
			if _, err := fmt.Sscanf(bar.Label, "%g to %g", &start, &end); err != nil {
				t.Fatal(bar.Label, err)
			}
			expectedCount := int64(0)
			for _, number := range numbers {
				if number >= start && (number < end || isInteger && number == end) {
					expectedCount++
				}
			}
			total += expectedCount
			if expectedCount != bar.Count {
				t.Fatalf("%v holds %d of %v", bar, expectedCount, values)
			}
		}
		if total != 60 || len(bars) > 11 {
			t.Fatalf("%v holds %d of %v", bars, total, values)
		}
	}
}

func TestTimeBucketCountIsBounded(t *testing.T) {
	for step := int64(1); step < 5e9; step *= 3 {
		var values []string
		for i := range int64(40) {
			values = append(values, time.Unix(i*step, 0).UTC().Format("2006-01-02 15:04:05-07"))
		}
		bars, total := computeDistribution("timestamp", values...).Histogram, int64(0)
		for _, bar := range bars {
			total += bar.Count
		}
		if total != 40 || len(bars) < 2 || len(bars) > 12 {
			t.Errorf("every %d s: %v", step, bars)
		}
	}
}
