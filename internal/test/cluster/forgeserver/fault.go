package forgeserver

import (
	"net/http"
	"strconv"
	"time"
)

// Fault answers a request in the server's place. A nil Fault lets the request through.
type Fault func(Kind, http.ResponseWriter)

// Next gives the next count requests to fault, after those that earlier calls have claimed.
func (s *Server) Next(count int, fault Fault) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	for range count {
		s.faults = append(s.faults, fault)
	}
}

// Fail answers with a status.
func Fail(status int) Fault {
	return func(kind Kind, w http.ResponseWriter) {
		kind.announceQuota(w.Header())
		refuse(w, status, http.StatusText(status))
	}
}

// RateLimit says that the quota is used up, for a whole number of seconds. Gitea
// has no limit of its own, and answers as a proxy in front of it would.
func RateLimit(resetIn time.Duration) Fault {
	return func(kind Kind, w http.ResponseWriter) {
		kind.setQuota(w.Header(), 0, resetIn)
		if kind == GitHub {
			refuse(w, http.StatusForbidden, "API rate limit exceeded for user ID 1.")
			return
		}
		w.Header().Set("Retry-After", strconv.Itoa(int(resetIn.Seconds())))
		http.Error(w, "Retry later", http.StatusTooManyRequests)
	}
}

// SecondaryRateLimit is GitHub's answer to a burst of requests, with quota to spare.
func SecondaryRateLimit(retryAfter time.Duration) Fault {
	return func(kind Kind, w http.ResponseWriter) {
		kind.announceQuota(w.Header())
		w.Header().Set("Retry-After", strconv.Itoa(int(retryAfter.Seconds())))
		refuse(w, http.StatusForbidden,
			"You have exceeded a secondary rate limit. Please wait a few minutes before you try again.")
	}
}

const quota = 5000

func (k Kind) announceQuota(header http.Header) { k.setQuota(header, quota-1, time.Hour) }

func (k Kind) setQuota(header http.Header, remaining int, resetIn time.Duration) {
	prefix, hasQuota := map[Kind]string{GitHub: "X-RateLimit-", GitLab: "RateLimit-"}[k]
	if !hasQuota {
		return
	}
	now := time.Now()
	header.Set("Date", now.UTC().Format(http.TimeFormat))
	header.Set(prefix+"Limit", strconv.Itoa(quota))
	header.Set(prefix+"Remaining", strconv.Itoa(remaining))
	header.Set(prefix+"Reset", strconv.FormatInt(now.Add(resetIn).Unix(), 10))
}
