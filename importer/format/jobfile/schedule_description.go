package jobfile

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Describe describes the schedule in English, such as "every day at 06:00".
func (s Schedule) Describe() string {
	monthDays, weekdays, months := listSetBits(s.monthDays), listSetBits(s.weekdays), listSetBits(s.months)
	var days []string
	if len(monthDays) < 31 {
		days = append(days, "on day "+formatList(monthDays, strconv.Itoa)+" of the month")
	}
	if len(weekdays) < 7 {
		if weekdays[0] == 0 { // the week ends with Sunday
			weekdays = append(weekdays[1:], 7)
		}
		days = append(days, "on "+formatList(weekdays, func(day int) string { return time.Weekday(day % 7).String() }))
	}
	timeText, dayText := s.describeTimes(), strings.Join(days, " ")
	if s.matchesEitherDay && len(days) < 2 {
		dayText = ""
	} else if s.matchesEitherDay {
		dayText = strings.Join(days, " and ")
	}
	if dayText == "" && strings.HasPrefix(timeText, "at ") {
		dayText = "every day"
	}
	if len(months) < 12 {
		dayText += " in " + formatList(months, func(month int) string { return time.Month(month).String() })
	}
	if !strings.HasPrefix(timeText, "at ") {
		dayText, timeText = timeText, dayText
	}
	return strings.Join(strings.Fields(dayText+" "+timeText), " ")
}

func (s Schedule) describeTimes() string {
	minutes, hours := listSetBits(s.minutes), listSetBits(s.hours)
	if len(minutes)*len(hours) <= 4 {
		var times []int
		for _, hour := range hours {
			for _, minute := range minutes {
				times = append(times, 100*hour+minute)
			}
		}
		return "at " + formatList(times, func(t int) string { return fmt.Sprintf("%02d:%02d", t/100, t%100) })
	}
	text := "every hour at " + formatList(minutes, func(minute int) string { return fmt.Sprintf(":%02d", minute) })
	switch step := findUniformStep(minutes, 60); {
	case step == 1:
		text = "every minute"
	case step > 1:
		text = fmt.Sprintf("every %d minutes", step)
	case findUniformStep(hours, 24) > 1:
		return strings.Replace(text, "hour", fmt.Sprint(findUniformStep(hours, 24), " hours"), 1)
	}
	if len(hours) < 24 {
		text += " in the hours " + formatList(hours, strconv.Itoa)
	}
	return text
}

func listSetBits(set uint64) (values []int) {
	for v := range 64 {
		if set&(1<<v) != 0 {
			values = append(values, v)
		}
	}
	return values
}

// findUniformStep returns n if values are exactly the multiples of n below period and n divides period. Otherwise it
// returns 0.
func findUniformStep(values []int, period int) int {
	step := period / len(values)
	if len(values) < 2 || period%len(values) != 0 || slices.ContainsFunc(values, func(v int) bool { return v%step != 0 }) {
		return 0
	}
	return step
}

// formatList formats ascending values as an English list, collapsing three or more consecutive values into a range.
func formatList(values []int, formatValue func(int) string) string {
	var parts []string
	for i := 0; i < len(values); i++ {
		last := i
		for last+1 < len(values) && values[last+1] == values[last]+1 {
			last++
		}
		parts = append(parts, formatValue(values[i]))
		if last >= i+2 {
			parts[len(parts)-1], i = formatValue(values[i])+" to "+formatValue(values[last]), last
		}
	}
	if last := len(parts) - 1; last > 0 {
		return strings.Join(parts[:last], ", ") + " and " + parts[last]
	}
	return parts[0]
}
