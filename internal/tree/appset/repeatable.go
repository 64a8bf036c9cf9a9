package appset

import (
	"errors"
	"maps"
	"slices"
	"strings"
	"text/template"
	"time"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
)

var errUnrepeatable = hint.With(errors.New("it gives another result each time, "+
	"so apply would not do what the plan shows"),
	"Put a fixed value into the generator instead, or derive one from the row, as with sha256sum.")

// makeRepeatable takes chance, the clock, the time zone and the order of maps out of Sprig's functions.
func makeRepeatable(all template.FuncMap) {
	unrepeatable := []string{"now", "ago", "uuidv4", "shuffle", "bcrypt", "htpasswd", "encryptAES"}
	for name := range all {
		if strings.HasPrefix(name, "rand") || strings.HasPrefix(name, "gen") || slices.Contains(unrepeatable, name) {
			all[name] = func(...any) (string, error) { return "", errUnrepeatable }
		}
	}

	roundDuration := all["durationRound"].(func(any) string)
	maps.Copy(all, template.FuncMap{
		"keys":           sortedKeys,
		"values":         valuesByKey,
		"date":           func(layout string, date any) (string, error) { return formatDate(layout, date, "UTC") },
		"dateInZone":     formatDate,
		"date_in_zone":   formatDate,
		"htmlDate":       func(date any) (string, error) { return formatDate(time.DateOnly, date, "UTC") },
		"htmlDateInZone": func(date any, zone string) (string, error) { return formatDate(time.DateOnly, date, zone) },
		"mustToDate":     parseDate,
		"toDate": func(layout, text string) time.Time {
			date, _ := parseDate(layout, text)
			return date
		},
		"durationRound": func(duration any) (string, error) {
			if _, isSinceNow := duration.(time.Time); isSinceNow {
				return "", errUnrepeatable
			}
			return roundDuration(duration), nil
		},
	})
}

func sortedKeys(dicts ...map[string]any) []string {
	keys := []string{}
	for _, dict := range dicts {
		keys = append(keys, slices.Sorted(maps.Keys(dict))...)
	}
	return keys
}

func valuesByKey(dict map[string]any) []any {
	values := []any{}
	for _, key := range sortedKeys(dict) {
		values = append(values, dict[key])
	}
	return values
}

func parseDate(layout, text string) (time.Time, error) {
	return time.ParseInLocation(layout, text, time.UTC)
}

// formatDate refuses what is no time, for which Sprig would take the present.
func formatDate(layout string, date any, zone string) (string, error) {
	var moment time.Time
	switch date := date.(type) {
	case time.Time:
		moment = date
	case int:
		moment = time.Unix(int64(date), 0)
	case int64:
		moment = time.Unix(date, 0)
	default:
		return "", errUnrepeatable
	}
	location, err := time.LoadLocation(zone)
	if err != nil || zone == "Local" {
		location = time.UTC
	}
	return moment.In(location).Format(layout), nil
}
