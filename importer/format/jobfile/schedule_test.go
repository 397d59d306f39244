package jobfile

import (
	"strings"
	"testing"
)

func TestDescribeSchedule(t *testing.T) {
	for text, expected := range map[string]string{
		"0 6 * * *":        "every day at 06:00",
		"30 6,18 * * 1-5":  "on Monday to Friday at 06:30 and 18:30",
		"0 0 * * sat,sun":  "on Saturday and Sunday at 00:00",
		"@yearly":          "on day 1 of the month in January at 00:00",
		"@hourly":          "every hour at :00",
		"*/15 9-17 * * *":  "every 15 minutes in the hours 9 to 17",
		"5 */2 * * 1":      "every 2 hours at :05 on Monday",
		"*/25 * * * *":     "every hour at :00, :25 and :50",
		"0 6 1,15 * fri":   "on day 1 and 15 of the month and on Friday at 06:00",
		"0 6 1-31 6-8 fri": "every day in June to August at 06:00",
	} {
		if schedule, err := ParseSchedule(text); err != nil || schedule.Describe() != expected {
			t.Errorf("%s: got %q, %v; expected %q", text, schedule.Describe(), err, expected)
		}
	}
}

func TestScheduleErrorsNameFieldAndValue(t *testing.T) {
	for text, expected := range map[string]string{
		"0 24 * * *":      `the hour must be from 0 to 23, not "24"`,
		"5/15 * * * *":    "a step must follow * or a range",
		"0 0 ? * *":       `the day "?" must be a value, a range or *`,
		"*/60 * * * *":    "the minute's step must be from 1 to 59, not 60",
		"0 0 * * fri-mon": "the weekday range fri-mon must start below its end",
		"0 0 * * 7-1":     "the weekday range 7-1 must start below its end",
		"0 0 30 feb mon":  "day 30 does not occur in month feb",
		"0 0 */2 * 1":     "restricts both the day and the weekday",
	} {
		if _, err := ParseSchedule(text); err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("%s: got %v, expected %q", text, err, expected)
		}
	}
}
