package intercept

import (
	"regexp"
	"strconv"
	"time"
)

// shownClock makes the times of a shown render. They are true times, so that all
// arithmetic works on them. Each time is recognised by its nanoseconds, which such
// arithmetic keeps, or else by its seconds.
type shownClock struct {
	byNanosecond, bySecond map[int64]string
}

// standIn returns a time in the year 2100, which no reader takes for the present.
func (c *shownClock) standIn(placeholder string) time.Time {
	const start, year = 4102444800, 365 * 24 * 60 * 60
	number := numberOf(placeholder)
	// The last digit is not 0, so that all nine are printed.
	nanosecond := int64(number/year%1e8)*10 + 1
	second := start + int64(number%year)
	if c.bySecond == nil {
		c.byNanosecond, c.bySecond = map[int64]string{}, map[int64]string{}
	}
	c.byNanosecond[nanosecond] = placeholder
	c.bySecond[second] = placeholder
	return time.Unix(second, nanosecond)
}

func (c *shownClock) placeholderOf(moment time.Time) (string, bool) {
	placeholder, found := c.byNanosecond[int64(moment.Nanosecond())]
	if !found {
		placeholder, found = c.bySecond[moment.Unix()]
	}
	return placeholder, found
}

// printedTime matches a time as text or JSON, or as a number of seconds or finer units.
var printedTime = regexp.MustCompile(`\d{4}-\d\d-\d\d[ T]\d\d:\d\d:\d\d\.(\d{9})(?:Z| \+0000 UTC)|(\d{10})\d*`)

// WithTimesMasked puts placeholders where a template's output has a shown time
// that went through none of the date functions.
func (s *Session) WithTimesMasked(output string) string {
	if len(s.clock.bySecond) == 0 {
		return output
	}
	return printedTime.ReplaceAllStringFunc(output, func(printed string) string {
		match := printedTime.FindStringSubmatch(printed)
		digits, known := match[1], s.clock.byNanosecond
		if digits == "" {
			digits, known = match[2], s.clock.bySecond
		}
		if number, err := strconv.ParseInt(digits, 10, 64); err == nil && known[number] != "" {
			return known[number]
		}
		return printed
	})
}
