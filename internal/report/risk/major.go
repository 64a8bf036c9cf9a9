package risk

import (
	"regexp"
	"strconv"
)

// A number alone counts only if it is short, as in postgres:17. A longer one is a build, a date or a commit.
var leadingNumber = regexp.MustCompile(`^v?(?:(\d{1,3})\.\d|(\d{1,2})(?:[-@]|$))`)

// IsMajor reports whether a chart's version or an image's tag goes to another major version, up or down.
// A version that starts with a year has none.
func IsMajor(before, after string) bool {
	was, hadMajor := majorOf(before)
	now, hasMajor := majorOf(after)
	return hadMajor && hasMajor && was != now
}

func majorOf(version string) (major int, found bool) {
	match := leadingNumber.FindStringSubmatch(version)
	if match == nil {
		return 0, false
	}
	major, err := strconv.Atoi(match[1] + match[2])
	return major, err == nil
}
