package forgeserver

import (
	"fmt"
	"net/http"
	"strconv"
	"strings"
)

type page struct {
	number, size, total int
}

func (p page) last() int { return max((p.total+p.size-1)/p.size, 1) }

func (p page) of(items []fields) []fields {
	start := min((p.number-1)*p.size, p.total)
	return items[start:min(start+p.size, p.total)]
}

func (s *Server) pageOf(r *http.Request, total int) page {
	positive := func(name string, fallback int) int {
		if value, err := strconv.Atoi(r.URL.Query().Get(name)); err == nil && value > 0 {
			return value
		}
		return fallback
	}
	size := positive("per_page", 30)
	if s.Kind == Gitea {
		size = min(positive("limit", 30), 50)
	}
	return page{number: positive("page", 1), size: min(size, s.pageSize), total: total}
}

func (s *Server) replyPage(w http.ResponseWriter, r *http.Request, items []fields) {
	p, header := s.pageOf(r, len(items)), w.Header()
	var links []string
	link := func(relation string, number int) {
		query := r.URL.Query()
		query.Set("page", strconv.Itoa(number))
		links = append(links, fmt.Sprintf("<%s%s?%s>; rel=%q", s.URL, r.URL.EscapedPath(), query.Encode(), relation))
	}
	next := ""
	if p.number > 1 {
		link("prev", p.number-1)
		link("first", 1)
	}
	if p.number < p.last() {
		next = strconv.Itoa(p.number + 1)
		link("next", p.number+1)
		link("last", p.last())
	}
	if len(links) > 0 {
		header.Set("Link", strings.Join(links, ", "))
	}
	switch s.Kind {
	case GitLab:
		// GitLab leaves out X-Total and X-Total-Pages for long lists, so a client must do without.
		header.Set("X-Page", strconv.Itoa(p.number))
		header.Set("X-Per-Page", strconv.Itoa(p.size))
		header.Set("X-Next-Page", next)
	case Gitea:
		header.Set("X-Total-Count", strconv.Itoa(p.total))
	}
	reply(w, http.StatusOK, p.of(items))
}
