package web

import (
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"
)

func TestBackoff(t *testing.T) {
	for name, c := range map[string]struct {
		retryAfter time.Duration
		retries    int
		waited     time.Duration
	}{
		"about half a minute":       {0, 9, 32500 * time.Millisecond},
		"Retry-After past a minute": {90 * time.Second, 3, 270 * time.Second},
		"an hour is not waited for": {time.Hour, 0, 0},
	} {
		var b backoff
		retries := 0
		for _, goesOn := b.next(c.retryAfter); goesOn; _, goesOn = b.next(c.retryAfter) {
			retries++
		}
		if retries != c.retries || b.waited != c.waited {
			t.Errorf("%s: %d retries in %s, want %d in %s", name, retries, b.waited, c.retries, c.waited)
		}
	}
}

func TestWhichErrorsPass(t *testing.T) {
	for name, c := range map[string]struct {
		err  error
		want bool
	}{
		"dropped":      {io.EOF, true},
		"reset":        {&net.OpError{Op: "read", Err: syscall.ECONNRESET}, true},
		"refused":      {&net.OpError{Op: "dial", Err: syscall.ECONNREFUSED}, true},
		"unknown host": {&net.OpError{Op: "dial", Err: &net.DNSError{IsNotFound: true}}, false},
		"no network":   {&net.OpError{Op: "dial", Err: syscall.ENETUNREACH}, false},
		"silent":       {&net.OpError{Op: "read", Err: syscall.ETIMEDOUT}, false},
	} {
		if got := FaultOfError(c.err) != nil; got != c.want {
			t.Errorf("%s passes: %t, want %t", name, got, c.want)
		}
	}
}

func TestClientRetries(t *testing.T) {
	send := func(status int, body, length string) http.HandlerFunc {
		return func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Length", length)
			w.WriteHeader(status)
			_, _ = io.WriteString(w, body)
		}
	}
	drop := func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }
	whole, half := send(200, "abcd", "4"), send(200, "ab", "4")
	for name, c := range map[string]struct {
		answers []http.HandlerFunc
		want    string
		fails   bool
	}{
		"a dropped connection and a 502": {[]http.HandlerFunc{drop, send(502, "", "0"), whole}, "abcd", false},
		"a download that breaks off":     {[]http.HandlerFunc{half, send(200, "a", "4"), whole}, "abcd", false},
		"two contents are not spliced":   {[]http.HandlerFunc{half, send(200, "wxyz", "4")}, "ab", true},
		"a refused login":                {[]http.HandlerFunc{send(401, "no", "2")}, "no", false},
	} {
		t.Run(name, func(t *testing.T) {
			var requests atomic.Int64
			server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				c.answers[min(int(requests.Add(1)), len(c.answers))-1](w, r)
			}))
			defer server.Close()
			client, _ := NewClient(Trust{}, DefaultSilence)
			response, err := client.Get(server.URL)
			if err != nil {
				t.Fatal(err)
			}
			defer func() { _ = response.Body.Close() }()
			body, err := io.ReadAll(response.Body)
			if string(body) != c.want || (err != nil) != c.fails || int(requests.Load()) != len(c.answers) {
				t.Errorf("got %q, %v in %d requests", body, err, requests.Load())
			}
		})
	}
}

func TestRateLimitIsWaitedOutWhileOthersAreServed(t *testing.T) {
	var retrier Retrier
	attempts := 0
	_ = retrier.Do(t.Context(), t.Name(), func() *Fault {
		attempts++
		if attempts == 15 {
			return nil
		}
		_ = retrier.Do(t.Context(), t.Name(), func() *Fault { return nil })
		return &Fault{IsRateLimit: true}
	})
	if attempts != 15 {
		t.Errorf("gave up after %d attempts", attempts)
	}
}

func TestServerThatIsDownIsNotWaitedForAgain(t *testing.T) {
	var retrier Retrier
	attempts := 0
	fail := func() *Fault {
		attempts++
		return &Fault{}
	}
	_ = retrier.Do(t.Context(), t.Name(), fail)
	downUntil := &retrier.servers.Of(t.Name()).downUntil
	if downUntil.Load() == 0 {
		t.Fatal("the server does not count as down")
	}
	downUntil.Add(int64(time.Hour))
	attempts = 0
	_ = retrier.Do(t.Context(), t.Name(), fail)
	if attempts != 1 {
		t.Errorf("%d attempts, want 1", attempts)
	}
}

func TestRequestsToOneHostAreCapped(t *testing.T) {
	var running atomic.Int64
	var callers sync.WaitGroup
	for range 5 * requestsPerHost {
		callers.Go(func() {
			_ = new(Retrier).Do(t.Context(), t.Name(), func() *Fault {
				defer running.Add(-1)
				if now := running.Add(1); now > requestsPerHost {
					t.Errorf("%d requests at once", now)
				}
				time.Sleep(time.Millisecond)
				return nil
			})
		})
	}
	callers.Wait()
}
