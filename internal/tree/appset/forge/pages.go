package forge

import (
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"strconv"
	"strings"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
)

const (
	pageSize = 100
	maxPages = 1000
)

// allPages reads a list to its end. It takes only the number from a link to the
// next page, so every request goes to the configured address.
func allPages[Item any](read func(page int) ([]Item, http.Header, error)) ([]Item, error) {
	var all []Item
	for page := 1; page <= maxPages; page++ {
		items, header, err := read(page)
		if page > 1 && isNotFound(err) {
			// Callers must not take this for a list that does not exist.
			return nil, hint.With(errors.New(withoutRequestLine(err).Error()), "The list changed while it was read. Run again.")
		}
		if err != nil {
			return nil, err
		}
		all = append(all, items...)

		next, announced := nextPage(header)
		if announced && next != strconv.Itoa(page+1) {
			return nil, fmt.Errorf("page %d of a list does not lead to page %d", page, page+1)
		}
		// Some of Gitea's lists have a total and no links.
		total, _ := strconv.Atoi(header.Get("X-Total-Count"))
		if !announced && (len(all) >= total || len(items) == 0) {
			return all, nil
		}
	}
	return nil, hint.With(fmt.Errorf("a list has more than %d pages", maxPages),
		"Narrow the query, as by state, labels or topic.")
}

var nextLink = regexp.MustCompile(`<([^>]*)>\s*;\s*rel="?next\b`)

func nextPage(header http.Header) (number string, announced bool) {
	if number := header.Get("X-Next-Page"); number != "" {
		return number, true
	}
	match := nextLink.FindStringSubmatch(strings.Join(header.Values("Link"), ","))
	if match == nil {
		return "", false
	}
	link, err := url.Parse(match[1])
	if err != nil {
		return "", true
	}
	return link.Query().Get("page"), true
}

func convert[From, To any](items []From, one func(From) To) []To {
	var converted []To
	for _, item := range items {
		converted = append(converted, one(item))
	}
	return converted
}
