package intercept

import (
	"strconv"
	"time"
)

// The local zone is UTC here, as in Argo CD's container, so that a plan does not
// depend on the machine that makes it.

func (c *site) Now() (time.Time, error) {
	now, err := generate(c, c.session.clock.standIn, "now")
	return now.UTC(), err
}

func (c *site) Date(layout string, date any) (string, error) {
	return c.DateInZone(layout, date, "UTC")
}

func (c *site) HtmlDate(date any) (string, error) { return c.DateInZone(time.DateOnly, date, "UTC") }

func (c *site) HtmlDateInZone(date any, zone string) (string, error) {
	return c.DateInZone(time.DateOnly, date, zone)
}

func (c *site) DateInZone(layout string, date any, zone string) (string, error) {
	moment, isTime := timeOf(date)
	if !isTime {
		// Sprig takes anything else for the present, a number from YAML included.
		var err error
		if moment, err = c.Now(); err != nil {
			return "", err
		}
	}
	location, err := time.LoadLocation(zone)
	if err != nil || location == time.Local {
		location = time.UTC
	}
	return c.SplicedFormat(moment.In(location), layout), nil
}

func timeOf(date any) (time.Time, bool) {
	switch date := date.(type) {
	case time.Time:
		return date, true
	case int64:
		return time.Unix(date, 0).UTC(), true
	case int:
		return timeOf(int64(date))
	case int32:
		return timeOf(int64(date))
	}
	return time.Time{}, false
}

// SplicedFormat is a time's own Format.
func (c *site) SplicedFormat(moment time.Time, layout string) string {
	if placeholder, found := c.session.clock.placeholderOf(moment); found {
		return placeholder
	}
	return moment.Format(layout)
}

func (c *site) UnixEpoch(moment time.Time) string {
	if placeholder, found := c.session.clock.placeholderOf(moment); found {
		return placeholder
	}
	return strconv.FormatInt(moment.Unix(), 10)
}

func (c *site) Ago(date any) (string, error) {
	moment, isTime := timeOf(date)
	if !isTime {
		return "0s", nil
	}
	return c.generateText("ago", moment)
}

// DurationRound reads the clock only if it is given a time.
func (c *site) DurationRound(duration any) (string, error) {
	if moment, isTime := duration.(time.Time); isTime {
		return c.generateText("durationRound", moment)
	}
	return sprigFunctions["durationRound"].(func(any) string)(duration), nil
}

func (c *site) ToDate(layout, text string) time.Time {
	moment, _ := c.MustToDate(layout, text)
	return moment
}

func (*site) MustToDate(layout, text string) (time.Time, error) {
	return time.ParseInLocation(layout, text, time.UTC)
}
